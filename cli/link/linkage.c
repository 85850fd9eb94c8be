#include "linkage.h"

#include "cli/files/outputs.h"
#include "cli/files/spirv_tools.h"
#include "drawing.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

/* Lists each entry once, and gives each pipeline its indices. */
static size_t gather(struct linkage *linkage)
{
    size_t uses = 0, count = 0;
    for (size_t i = 0; i < linkage->pipeline_count; i++)
        uses += linkage->pipelines[i]->stage_count;
    linkage->entries = allocate(uses, sizeof *linkage->entries);
    linkage->options = allocate(linkage->pipeline_count, sizeof *linkage->options);
    linkage->views = allocate(linkage->pipeline_count, sizeof *linkage->views);
    uint32_t *next = linkage->indices = allocate(uses, sizeof *linkage->indices);

    for (size_t i = 0; i < linkage->pipeline_count; i++) {
        const struct pipeline *pipeline = linkage->pipelines[i];
        linkage->options[i] = settings_options(&pipeline->settings);
        linkage->options[i].flags |= linkage->flags;
        linkage->views[i] = (spvlink_pipeline){next, pipeline->stage_count, &linkage->options[i]};
        for (size_t j = 0; j < pipeline->stage_count; j++) {
            struct entry *entry = pipeline->entries[j];
            size_t index = count;
            if (linkage->pipeline_count > 1) {
                if (entry->number >= count || linkage->entries[entry->number] != entry)
                    entry->number = count;
                index = entry->number;
            }
            if (index == count)
                linkage->entries[count++] = entry;
            *next++ = (uint32_t)index;
        }
    }
    return count;
}

/* What --check-passes and --dump-passes need while the library runs. */
struct watch {
    const struct linkage *linkage;
    struct settings settings;
    struct messages *messages;
    unsigned step;
};

static void dump_pass(struct watch *watch, size_t stage, const char *pass, const uint32_t *words,
                      size_t word_count)
{
    const char *kind = spvlink_stage_name(watch->linkage->entries[stage]->kind);
    char *binary = format("%04u-%zu.%s-%s.spv", ++watch->step, stage, kind, pass);
    char *assembly = format("%sasm", binary);
    struct outputs outputs = {0};
    struct text text = {0};
    outputs_add(&outputs, watch->settings.dump_folder, binary, words, word_count * sizeof *words);
    if (disassemble(words, word_count, &text))
        outputs_add(&outputs, watch->settings.dump_folder, assembly, text.data, text.size);
    outputs_commit(&outputs, watch->messages);
    free(text.data);
    free(assembly);
    free(binary);
}

/* A valid input must stay valid. `when` completes the message. */
static bool check_output(const spvlink_stage *input, const uint32_t *words, size_t word_count,
                         const struct settings *settings, const char *when,
                         struct messages *messages)
{
    const char *env = settings->target_env;
    spvlink_stage output = {.words = words, .word_count = word_count, .options = input->options};
    const char *problem =
        settings->flags & SETTING_NO_VALIDATE ? NULL : validation_problem(&output, env);
    if (problem && settings->flags & SPVLINK_LEGALIZE_HLSL)
        return fail(messages, "%s: it is not valid after legalizing: %s", input->options->name,
                    problem);
    return !problem || validation_problem(input, env) ||
           fail(messages,
                "%s: the module was valid, but is not after %s: %s\n"
                "This is a bug in spvlink, so nothing was written. Please report it.",
                input->options->name, when, problem);
}

static void after_pass(void *user, size_t stage, const char *pass, const uint32_t *words,
                       size_t word_count)
{
    struct watch *watch = user;
    if (watch->settings.dump_folder)
        dump_pass(watch, stage, pass, words, word_count);
    if (watch->settings.flags & SPVLINK_CHECK_PASSES && !watch->messages->failed) {
        check_output(&watch->linkage->stages.items[stage], words, word_count, &watch->settings,
                     pass, watch->messages);
    }
}

/* The passes of a set are watched and switched off as any of its pipelines asks. */
static struct settings pass_settings(const struct linkage *linkage)
{
    struct settings merged = {0};
    for (size_t i = 0; i < linkage->pipeline_count; i++) {
        const struct settings *own = &linkage->pipelines[i]->settings;
        struct settings wanted = {
            .flags =
                own->flags & (SPVLINK_CHECK_PASSES | SETTING_NO_VALIDATE | SPVLINK_LEGALIZE_HLSL),
            .target_env = own->target_env,
            .disabled_passes = own->disabled_passes,
            .dump_folder = merged.dump_folder ? NULL : own->dump_folder,
        };
        settings_merge(&merged, &wanted);
    }
    return merged;
}

static spvlink_status call_library(struct linkage *linkage, struct messages *messages)
{
    const struct stages *stages = &linkage->stages;
    struct watch watch = {linkage, pass_settings(linkage), messages, 0};
    bool is_set = linkage->pipeline_count > 1;
    spvlink_options options = is_set ? settings_options(&watch.settings) : linkage->options[0];
    options.flags |= linkage->flags;
    if (watch.settings.dump_folder || watch.settings.flags & SPVLINK_CHECK_PASSES) {
        options.pass_hook = after_pass;
        options.pass_hook_user = &watch;
    }

    spvlink_status status;
    if (linkage->consumer) {
        status = spvlink_eliminate(stages->items, linkage->consumer, &options, &linkage->result);
    } else if (linkage->pipelines[0]->is_lone) {
        status = spvlink_optimize(stages->items, &options, &linkage->result);
    } else if (is_set) {
        status = spvlink_link_set(stages->items, stages->count, linkage->views,
                                  linkage->pipeline_count, &options, &linkage->result);
    } else {
        status = spvlink_link(stages->items, stages->count, &options, &linkage->result);
    }
    settings_free(&watch.settings);
    return status;
}

char *source_place(spvlink_source source, const char *otherwise)
{
    return source.file ? format("%s:%u", source.file, (unsigned)source.line)
                       : copy_string(otherwise);
}

/* Returns whether one of them is a mismatch. */
static bool add_diagnostics(const struct linkage *linkage, struct messages *messages)
{
    bool is_strict =
        linkage->pipeline_count == 1 && linkage->pipelines[0]->settings.flags & SETTING_STRICT;
    bool mismatched = false;
    const spvlink_diagnostic *found;
    for (size_t i = 0; (found = spvlink_result_diagnostic(linkage->result, i)); i++) {
        bool is_error = found->kind == SPVLINK_DIAGNOSTIC_MISMATCH ||
                        (found->kind == SPVLINK_DIAGNOSTIC_BENT_MATCH && is_strict);
        char *place = source_place(found->source, NULL);
        messages_add(messages, is_error ? SEVERITY_ERROR : SEVERITY_WARNING, place, "%s",
                     found->message);
        mismatched |= found->kind == SPVLINK_DIAGNOSTIC_MISMATCH;
        free(place);
    }
    return mismatched;
}

static void check_input(const spvlink_stage *input, const struct settings *settings,
                        struct messages *messages, struct map *seen)
{
    if (settings->flags & SPVLINK_LEGALIZE_HLSL || !map_add(seen, input->options->name))
        return;
    const char *problem = validation_problem(input, settings->target_env);
    if (problem && settings->flags & SETTING_STRICT) {
        fail(messages, "%s: it fails validation: %s", input->options->name, problem);
    } else if (problem) {
        messages_add(messages, SEVERITY_WARNING, NULL,
                     "%s: it fails validation, so its result is not validated: %s",
                     input->options->name, problem);
    }
}

/* A result that is its input, byte for byte, shows no fault of ours. Where validating it would take
 * long, a caller that trusts its inputs goes without the warning. */
static spvlink_stage result_to_validate(const struct linkage *linkage,
                                        const struct settings *settings, size_t index)
{
    enum { QUICK_WORDS = 4096 };
    const spvlink_stage *input = &linkage->stages.items[index];
    spvlink_stage output = linkage_output(linkage, index);
    bool is_trusted =
        linkage->trusts_inputs && !(settings->flags & SPVLINK_LEGALIZE_HLSL) &&
        output.word_count > QUICK_WORDS && output.word_count == input->word_count &&
        memcmp(output.words, input->words, output.word_count * sizeof *output.words) == 0;
    return is_trusted ? (spvlink_stage){0} : output;
}

/* Validation takes most of a build's time, so there an input is validated only to explain a bad
 * result, or if the settings are strict. */
static bool needs_validation(const struct linkage *linkage, const struct settings *settings,
                             spvlink_stage output)
{
    return !linkage->trusts_inputs || settings->flags & SETTING_STRICT ||
           (output.words && validation_problem(&output, settings->target_env));
}

/* Only fills the cache of verdicts. */
static void validate_result(void *user, size_t index)
{
    const struct linkage *linkage = user;
    const struct settings *settings = &linkage->pipelines[0]->settings;
    spvlink_stage output = result_to_validate(linkage, settings, index);
    if (output.words && !(settings->flags & SETTING_NO_VALIDATE))
        validation_problem(&output, settings->target_env);
}

static void validate_stages(struct linkage *linkage, struct messages *messages)
{
    if (linkage->threads > 1)
        os_parallel_for(linkage->stages.count, linkage->threads, validate_result, linkage);
    bool *is_done = allocate(linkage->stages.count, sizeof *is_done);
    struct map seen = {0};
    for (size_t i = 0; i < linkage->pipeline_count; i++) {
        const struct settings *settings = &linkage->pipelines[i]->settings;
        for (size_t j = 0; j < linkage->views[i].stage_count; j++) {
            size_t index = linkage->views[i].stages[j];
            const spvlink_stage *input = &linkage->stages.items[index];
            if (is_done[index] || settings->flags & SETTING_NO_VALIDATE)
                continue;
            is_done[index] = true;
            spvlink_stage output = result_to_validate(linkage, settings, index);
            if (needs_validation(linkage, settings, output))
                check_input(input, settings, messages, &seen);
            if (output.words)
                check_output(input, output.words, output.word_count, settings, "linking", messages);
        }
    }
    map_clear(&seen);
    free(is_done);
}

bool linkage_run(struct linkage *linkage, struct messages *messages)
{
    size_t count = gather(linkage);
    if (!stages_open(&linkage->stages, linkage->entries, count, messages))
        return false;
    spvlink_status status = call_library(linkage, messages);
    if (linkage->is_check && (status == SPVLINK_OK || status == SPVLINK_ERROR_MISMATCH))
        return status == SPVLINK_OK && !messages->failed;
    bool mismatched = linkage->result && !linkage->is_check && add_diagnostics(linkage, messages);
    if (status != SPVLINK_OK) {
        if (!mismatched || status != SPVLINK_ERROR_MISMATCH)
            fail(messages, "%s", spvlink_result_message(checked(linkage->result)));
        return false;
    }
    /* After the library's reader, which is the one that is hardened against any bytes. */
    validate_stages(linkage, messages);
    return !messages->failed;
}

void linkage_close(struct linkage *linkage)
{
    spvlink_result_destroy(linkage->result);
    stages_close(&linkage->stages);
    free(linkage->indices);
    free(linkage->views);
    free(linkage->options);
    free(linkage->entries);
}

spvlink_stage linkage_output(const struct linkage *linkage, size_t index)
{
    spvlink_stage stage = linkage->stages.items[index];
    stage.words = spvlink_result_words(linkage->result, index, &stage.word_count);
    return stage;
}

json_t *linkage_report(const struct linkage *linkage, size_t pipeline)
{
    return checked(
        report_pipeline(linkage->result, linkage->stages.items, &linkage->views[pipeline]));
}

int linkage_verify(const struct linkage *linkage, size_t pipeline,
                   const struct arguments *arguments, struct text *verdicts)
{
    const spvlink_pipeline *view = &linkage->views[pipeline];
    struct pipeline *own = linkage->pipelines[pipeline];
    if (!(own->settings.flags & SETTING_VERIFY))
        return EXIT_DONE;
    spvlink_stage original[STAGE_KIND_COUNT], linked[STAGE_KIND_COUNT];
    for (size_t i = 0; i < view->stage_count; i++) {
        original[i] = linkage->stages.items[view->stages[i]];
        linked[i] = linkage_output(linkage, view->stages[i]);
    }
    verify_request request = {original, linked, view->stage_count, view->options, {0}};
    int status = EXIT_DONE;
    for (size_t i = 0; i < drawing_count(own) && status == EXIT_DONE; i++) {
        drawing_choose(own, i, original, linked);
        status = verify_linked(arguments, request, &own->messages, verdicts);
    }
    return status;
}
