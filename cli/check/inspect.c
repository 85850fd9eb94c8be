/* Each pipeline is first linked alone, which shows the faults of its sources. What depends on the
 * result, such as a budget, is judged as a build would make it: a shared stage in its set. */
#include "inspect.h"

#include "cli/build/groups.h"
#include "cli/build/sharing_cost.h"
#include "cli/files/spirv_tools.h"
#include "cli/present/progress.h"
#include "report/linked.h"
#include "waste.h"

#include <stdlib.h>
#include <string.h>

struct inspection {
    struct manifest *manifest;
    struct progress progress;
    struct groups groups;
    struct rivalry *rivalries;
    struct os_mutex *lock; /* over `waste` */
    struct waste waste;

    /* By pipeline. A link in a set replaces the findings of the result. */
    struct findings *of_sources, *of_result;
    struct cost *alone;
};

/* A linked stage, and where its findings go. */
struct linked {
    const spvlink_result *result;
    size_t index;
    const struct entry *entry;
    const struct settings *settings;
    struct findings *findings;
};

static struct linked linked_stage(const struct linkage *linkage, size_t pipeline, size_t stage,
                                  struct findings *findings)
{
    const struct pipeline *own = linkage->pipelines[pipeline];
    return (struct linked){linkage->result, linkage->views[pipeline].stages[stage],
                           own->entries[stage], &own->settings, findings};
}

static void add(struct linked stage, struct finding finding, spvlink_source source)
{
    finding.module = stage.entry->module->path;
    finding.stage = finding.code == CODE_INVALID ? SPVLINK_STAGE_ANY : stage.entry->kind;
    findings_add(stage.findings, stage.settings, finding, source);
}

static void find_diagnostics(const struct linkage *linkage, struct findings *findings)
{
    static const enum code codes[] = {[SPVLINK_DIAGNOSTIC_MISMATCH] = CODE_MISMATCH,
                                      [SPVLINK_DIAGNOSTIC_BENT_MATCH] = CODE_INEXACT_MATCH,
                                      [SPVLINK_DIAGNOSTIC_UNWRITTEN] = CODE_UNWRITTEN,
                                      [SPVLINK_DIAGNOSTIC_LEFT_ALONE] = CODE_LEFT_ALONE};
    const spvlink_diagnostic *found;
    for (size_t i = 0; (found = spvlink_result_diagnostic(linkage->result, i)); i++) {
        struct finding finding = {.code = codes[found->kind],
                                  .message = copy_string(found->message)};
        if (found->location != SPVLINK_NONE)
            finding.subject = format("location %u", (unsigned)found->location);
        if (found->producer != SPVLINK_NONE)
            finding.partner = linkage->entries[found->producer]->module->path;
        add(linked_stage(linkage, 0, found->stage, findings), finding, found->source);
    }
}

static void find_invalid(struct linked stage, const spvlink_stage *input)
{
    if (stage.settings->flags & SETTING_NO_VALIDATE ||
        settings_level(stage.settings, CODE_INVALID) == LEVEL_OFF)
        return;
    const char *problem = validation_problem(input, stage.settings->target_env);
    if (problem)
        add(stage,
            (struct finding){.code = CODE_INVALID,
                             .message = format("it fails validation: %s", problem)},
            (spvlink_source){0});
}

static void find_over_budget(struct linked stage)
{
    spvlink_stage_kind kind = stage.entry->kind;
    struct cost cost = cost_of_stage(spvlink_result_stage(stage.result, stage.index));
    for (size_t what = 0; what < COST_COUNT; what++) {
        struct budget budget = stage.settings->budgets[kind][what];
        /* A fragment stage reads no more varyings than were counted for its producer. */
        if (!budget.is_set && (kind != SPVLINK_STAGE_FRAGMENT || what >= COST_INSTRUCTIONS))
            budget = stage.settings->budgets[SPVLINK_STAGE_ANY][what];
        if (!budget.is_set || cost.of[what] <= budget.limit)
            continue;
        add(stage,
            (struct finding){.code = CODE_BUDGET,
                             .subject = copy_string(cost_names[what]),
                             .amount = cost.of[what],
                             .message =
                                 format("the linked %s stage has %zu %s, over its budget of %u",
                                        spvlink_stage_name(kind), cost.of[what], cost_names[what],
                                        (unsigned)budget.limit)},
            (spvlink_source){0});
    }
}

static void find_unused_attributes(struct linked stage)
{
    const spvlink_variable *input;
    for (size_t i = 0; (input = spvlink_result_variable(stage.result, stage.index, i)); i++) {
        if (input->is_output || input->builtin || input->live)
            continue;
        add(stage,
            (struct finding){.code = CODE_UNUSED_ATTRIBUTE,
                             .subject = variable_subject(stage.result, stage.index, input),
                             .message = format("attribute %s%s%s at location %u is not needed",
                                               input->type, *input->name ? " " : "", input->name,
                                               (unsigned)input->location)},
            input->source);
    }
}

static void find_unused_bindings(struct linked stage)
{
    const spvlink_binding *binding;
    for (size_t i = 0; (binding = spvlink_result_binding(stage.result, stage.index, i)); i++) {
        if (binding->used)
            continue;
        char *place =
            binding->binding == SPVLINK_NONE
                ? copy_string("push constants")
                : format("set %u, binding %u", (unsigned)binding->set, (unsigned)binding->binding);
        add(stage,
            (struct finding){.code = CODE_UNUSED_BINDING,
                             .subject = place,
                             .message = format("the %s stage does not use %s%s%s",
                                               spvlink_stage_name(stage.entry->kind), binding->name,
                                               *binding->name ? ": " : "", place)},
            (spvlink_source){0});
    }
}

static struct findings judge_result(const struct linkage *linkage, size_t pipeline)
{
    struct findings findings = {0};
    for (size_t i = 0; i < linkage->views[pipeline].stage_count; i++) {
        struct linked stage = linked_stage(linkage, pipeline, i, &findings);
        if (!spvlink_result_stage(stage.result, stage.index))
            continue;
        find_over_budget(stage);
        find_unused_bindings(stage);
        if (stage.entry->kind == SPVLINK_STAGE_VERTEX)
            find_unused_attributes(stage);
        if (report_is_empty(stage.result, stage.index))
            add(stage,
                (struct finding){
                    .code = CODE_EMPTY_FRAGMENT,
                    .message = copy_string(
                        "the linked frag stage does nothing, so the pipeline can do without it")},
                (spvlink_source){0});
    }
    return findings;
}

static void inspect_alone(void *user, size_t index)
{
    struct inspection *inspection = user;
    struct pipeline *pipeline = &inspection->manifest->pipelines[index].pipeline;
    struct findings *findings = &inspection->of_sources[index];
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = SPVLINK_DESCRIBE, .is_check = true};
    bool is_linked = !pipeline->messages.failed && linkage_run(&linkage, &pipeline->messages);
    if (linkage.result)
        find_diagnostics(&linkage, findings);
    if (is_linked) {
        for (size_t i = 0; i < pipeline->stage_count; i++)
            find_invalid(linked_stage(&linkage, 0, i, findings), &linkage.stages.items[i]);
        inspection->of_result[index] = judge_result(&linkage, 0);
        inspection->alone[index] = cost_of_pipeline(&linkage, 0);
        os_lock(inspection->lock);
        waste_note(&inspection->waste, &linkage, index);
        os_unlock(inspection->lock);
    }
    /* Even if its mismatch is accepted, a build leaves it out. */
    pipeline->messages.failed |= !is_linked;
    linkage_close(&linkage);
    progress_advance(&inspection->progress, 1);
}

static void find_sharing_cost(struct inspection *inspection, size_t index, struct cost shared)
{
    const struct listed_pipeline *listed = &inspection->manifest->pipelines[index];
    const struct rivalry *rivalry = &inspection->rivalries[index];
    json_t *loss =
        rivalry->cancelled ? sharing_loss(listed, rivalry, shared, inspection->alone[index]) : NULL;
    if (!loss)
        return;
    const char *option = json_string_value(json_array_get(json_object_get(loss, "cancelled"), 0));
    findings_add(&inspection->of_result[index], &listed->pipeline.settings,
                 (struct finding){.code = CODE_SHARING_COST,
                                  .module = rivalry->entry->module->path,
                                  .stage = rivalry->entry->kind,
                                  .subject = copy_string(option),
                                  .message = describe_sharing_loss(loss)},
                 (spvlink_source){0});
    json_decref(loss);
}

static void inspect_group(void *user, size_t index)
{
    struct inspection *inspection = user;
    const struct group *group = &inspection->groups.items[index];
    struct messages messages = {0};
    struct linkage linkage = {.pipelines = group->pipelines,
                              .pipeline_count = group->count,
                              .flags = SPVLINK_DESCRIBE,
                              .is_check = true};
    if (group->count < 2)
        return;
    bool is_linked = linkage_run(&linkage, &messages);
    for (size_t i = 0; i < group->count; i++) {
        size_t listed = (size_t)((struct listed_pipeline *)group->pipelines[i] -
                                 inspection->manifest->pipelines);
        if (!is_linked) {
            fail(&group->pipelines[i]->messages, "%s",
                 messages.count ? messages.items[0].text : spvlink_result_message(linkage.result));
            continue;
        }
        findings_free(&inspection->of_result[listed]);
        inspection->of_result[listed] = judge_result(&linkage, i);
        find_sharing_cost(inspection, listed, cost_of_pipeline(&linkage, i));
    }
    linkage_close(&linkage);
    messages_clear(&messages);
}

/* A message starts with the file that it is about, if it is about one. */
static const char *module_at_fault(const struct pipeline *pipeline, const char *text)
{
    for (size_t i = 0; i < pipeline->input_count; i++) {
        const char *path = pipeline->inputs[i].module->path;
        if (strncmp(text, path, strlen(path)) == 0)
            return path;
    }
    return pipeline->inputs[0].module->path;
}

/* Turns the errors among a pipeline's messages into findings, and prints the rest. */
static void find_refusals(const struct manifest *manifest, struct listed_pipeline *listed,
                          struct findings *findings)
{
    struct pipeline *pipeline = &listed->pipeline;
    for (size_t i = 0; i < pipeline->messages.count; i++) {
        const struct message *message = &pipeline->messages.items[i];
        if (message->severity != SEVERITY_ERROR) {
            print_message(message->severity, message->place, message->text);
            continue;
        }
        findings_add(
            findings, &pipeline->settings,
            (struct finding){.code = CODE_REFUSED,
                             .module = module_at_fault(pipeline, message->text),
                             .subject = copy_string(message->text),
                             .message = copy_string(message->text)},
            (spvlink_source){listed->line ? manifest->path : NULL, (uint32_t)listed->line});
    }
    messages_clear(&pipeline->messages);
}

struct findings inspect_manifest(struct manifest *manifest, bool quiet)
{
    size_t count = manifest->pipeline_count;
    struct inspection inspection = {
        .manifest = manifest,
        .lock = checked(os_mutex_create()),
        .of_sources = allocate(count, sizeof *inspection.of_sources),
        .of_result = allocate(count, sizeof *inspection.of_result),
        .alone = allocate(count, sizeof *inspection.alone),
    };
    progress_start(&inspection.progress, "checking", count, quiet || count == 1);
    manifest_for_each_pipeline(manifest, inspect_alone, &inspection);
    inspection.rivalries = find_rivalries(manifest);
    inspection.groups = groups_form(manifest, false);
    os_parallel_for(inspection.groups.count, manifest->threads, inspect_group, &inspection);
    progress_finish(&inspection.progress);

    waste_finish(&inspection.waste, manifest, inspection.of_sources);
    for (size_t i = 0; i < count; i++) {
        find_refusals(manifest, &manifest->pipelines[i], &inspection.of_sources[i]);
        findings_move(&inspection.of_sources[i], &inspection.of_result[i]);
    }
    struct findings findings = findings_merge(inspection.of_sources, count);
    groups_free(&inspection.groups);
    os_mutex_destroy(inspection.lock);
    free(inspection.rivalries);
    free(inspection.alone);
    free(inspection.of_result);
    free(inspection.of_sources);
    return findings;
}
