#include "pipeline.h"

#include "cli/base/paths.h"
#include "cli/files/outputs.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_ENTRY_LIMIT = 40 };

void pipeline_add_input(struct pipeline *pipeline, struct input input)
{
    pipeline->inputs = with_room(pipeline->inputs, pipeline->input_count, sizeof input);
    pipeline->inputs[pipeline->input_count++] = input;
}

static bool offers(const struct input *input, const struct entry *entry)
{
    return (!input->kind || input->kind == entry->kind) &&
           (!input->entry || strcmp(input->entry, entry->name) == 0);
}

/* Bit n: the input offers an entry point of kind n. */
static unsigned kinds_offered(const struct input *input)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < input->module->entry_count; i++) {
        if (offers(input, &input->module->entries[i]))
            kinds |= 1U << input->module->entries[i].kind;
    }
    return kinds;
}

static bool has_several(unsigned bits)
{
    return bits & (bits - 1);
}

/* Adds an error that ends with the module's entry points, and frees `problem`. */
static bool fail_listing(struct pipeline *pipeline, const struct module *module, char *problem)
{
    struct text list = {0};
    for (size_t i = 0; i < module->entry_count && i < LISTED_ENTRY_LIMIT; i++) {
        text_add(&list, "%s%s=%s", i ? ", " : "", spvlink_stage_name(module->entries[i].kind),
                 module->entries[i].name);
    }
    fail(&pipeline->messages, "%s: %s; it has %s%s", module->path, problem, list.data,
         module->entry_count > LISTED_ENTRY_LIMIT ? " and more" : "");
    free(list.data);
    free(problem);
    return false;
}

/* How many of an input's entry points could be this stage; `*match` is one of them. */
static size_t count_matches(const struct pipeline *pipeline, const struct input *input,
                            spvlink_stage_kind kind, struct entry **match)
{
    const char *name = input->entry ? input->entry : pipeline->settings.entries[kind];
    size_t count = 0;
    for (size_t i = 0; i < input->module->entry_count; i++) {
        struct entry *entry = &input->module->entries[i];
        if (entry->kind == kind && offers(input, entry) && (!name || !strcmp(name, entry->name))) {
            *match = entry;
            count++;
        }
    }
    return count;
}

/* The kinds that a file of several stages does not supply unasked: those that another file is
 * there for, and those that the settings rule out. */
static unsigned kinds_passed_over(const struct pipeline *pipeline)
{
    const unsigned mesh_family = 1U << SPVLINK_STAGE_TASK | 1U << SPVLINK_STAGE_MESH;
    const unsigned vertex_family = (1U << SPVLINK_STAGE_TASK) - (1U << SPVLINK_STAGE_VERTEX);
    unsigned taken = 0, named = 0;
    for (size_t i = 0; i < pipeline->input_count; i++) {
        unsigned kinds = kinds_offered(&pipeline->inputs[i]);
        taken |= has_several(kinds) ? 0 : kinds;
    }
    for (unsigned kind = 0; kind < STAGE_KIND_COUNT; kind++)
        named |= pipeline->settings.entries[kind] ? 1U << kind : 0;

    /* A stage that is a pipeline by itself is taken when it is named, or when there is no other. */
    const unsigned graphics = (2U << SPVLINK_STAGE_FRAGMENT) - 1;
    if (named & ~graphics)
        return ~named;
    taken |= ~graphics;

    bool wants_mesh = (taken | named) & mesh_family, wants_vertex = (taken | named) & vertex_family;
    if (wants_mesh != wants_vertex)
        taken |= wants_mesh ? vertex_family : mesh_family;
    if (pipeline->settings.flags & SPVLINK_NO_FRAGMENT)
        taken |= 1U << SPVLINK_STAGE_FRAGMENT;
    return taken;
}

static bool choose_stage(struct pipeline *pipeline, spvlink_stage_kind kind, unsigned passed_over)
{
    const char *stage = spvlink_stage_name(kind);
    struct input *chosen = NULL, *unmatched = NULL;
    struct entry *entry = NULL;
    for (size_t i = 0; i < pipeline->input_count; i++) {
        struct input *input = &pipeline->inputs[i];
        unsigned kinds = kinds_offered(input);
        if (!((has_several(kinds) ? kinds & ~passed_over : kinds) >> kind & 1))
            continue;
        size_t count = count_matches(pipeline, input, kind, &entry);
        if (count > 1) {
            return fail_listing(
                pipeline, input->module,
                format("several %s entry points; choose one with --entry %s=NAME", stage, stage));
        }
        if (count && chosen) {
            return fail(&pipeline->messages, "the %s stage is repeated: both %s and %s supply it",
                        stage, chosen->module->path, input->module->path);
        }
        *(count ? &chosen : &unmatched) = input;
    }
    if (unmatched && !chosen) {
        return fail_listing(
            pipeline, unmatched->module,
            format("no %s entry point is called \"%s\"", stage, pipeline->settings.entries[kind]));
    }
    if (chosen) {
        pipeline->sources[pipeline->stage_count] = chosen;
        pipeline->entries[pipeline->stage_count++] = entry;
    }
    return true;
}

/* Turns an input's own specialization values into values for the stages that it supplies. */
static bool adopt_specs(struct pipeline *pipeline, const struct input *input)
{
    bool is_used = false;
    for (size_t stage = 0; stage < pipeline->stage_count; stage++) {
        if (pipeline->sources[stage] != input)
            continue;
        is_used = true;
        for (size_t i = 0; i < input->spec_count; i++) {
            spvlink_spec spec = input->specs[i];
            if (spec.stage && spec.stage != pipeline->entries[stage]->kind)
                continue;
            spec.stage = pipeline->entries[stage]->kind;
            settings_add_spec(&pipeline->settings, spec);
        }
    }
    return is_used || fail_listing(pipeline, input->module,
                                   format("each of its stages is repeated or ruled out"));
}

/* Asks the library why a module has no entry point that it can link. */
static bool fail_without_stage(struct pipeline *pipeline, struct module *module)
{
    struct stages stages;
    spvlink_result *result = NULL;
    if (stages_open(&stages, &module->entries, 1, &pipeline->messages)) {
        spvlink_status status = spvlink_link(stages.items, 1, NULL, &result);
        if (status == SPVLINK_OK)
            fail(&pipeline->messages, "%s: it has no entry point of a known kind", module->path);
        else
            fail(&pipeline->messages, "%s", spvlink_result_message(result));
    }
    spvlink_result_destroy(result);
    stages_close(&stages);
    return false;
}

static void check_input(struct pipeline *pipeline, const struct input *input)
{
    struct module *module = input->module;
    if (module->error) {
        fail(&pipeline->messages, "%s", module->error);
    } else if (pipeline->is_lone) {
        return;
    } else if (!module->entries[0].kind) {
        fail_without_stage(pipeline, module);
    } else if (!kinds_offered(input)) {
        fail_listing(pipeline, module,
                     format("no entry point matches %s=%s",
                            input->kind ? spvlink_stage_name(input->kind) : "*",
                            input->entry ? input->entry : "*"));
    }
}

/* Several compute or ray-tracing entry points, of which none is chosen, stay together. */
static bool is_library(const struct pipeline *pipeline)
{
    const struct input *input = pipeline->inputs;
    bool is_so = pipeline->input_count == 1 && !input->kind && !input->entry &&
                 input->module->entry_count > 1;
    for (size_t i = 0; is_so && i < input->module->entry_count; i++) {
        spvlink_stage_kind kind = input->module->entries[i].kind;
        is_so = !is_graphics(kind) && !pipeline->settings.entries[kind];
    }
    return is_so;
}

bool pipeline_resolve(struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->input_count; i++)
        check_input(pipeline, &pipeline->inputs[i]);
    if (pipeline->messages.failed)
        return false;

    if ((pipeline->is_lone |= is_library(pipeline))) {
        pipeline->sources[0] = pipeline->inputs;
        pipeline->entries[pipeline->stage_count++] = module_whole(pipeline->inputs->module);
        for (size_t i = 0; i < pipeline->inputs->spec_count; i++)
            settings_add_spec(&pipeline->settings, pipeline->inputs->specs[i]);
        return true;
    }
    unsigned passed_over = kinds_passed_over(pipeline);
    for (spvlink_stage_kind kind = SPVLINK_STAGE_VERTEX; kind <= SPVLINK_STAGE_CALLABLE; kind++) {
        if (!choose_stage(pipeline, kind, passed_over))
            return false;
    }
    for (size_t i = 0; i < pipeline->input_count; i++) {
        if (!adopt_specs(pipeline, &pipeline->inputs[i]))
            return false;
    }
    return true;
}

struct entry *pipeline_stage(const struct pipeline *pipeline, spvlink_stage_kind kind)
{
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        if (pipeline->entries[i]->kind == kind)
            return pipeline->entries[i];
    }
    return NULL;
}

bool pipeline_check_entries(struct pipeline *pipeline, const struct settings *settings)
{
    for (spvlink_stage_kind kind = SPVLINK_STAGE_VERTEX; kind <= SPVLINK_STAGE_CALLABLE; kind++) {
        if (settings->entries[kind] && !pipeline_stage(pipeline, kind)) {
            return fail(&pipeline->messages,
                        "entry point %s=%s is asked for, but the pipeline has no such stage",
                        spvlink_stage_name(kind), settings->entries[kind]);
        }
    }
    return true;
}

void report_dropped_entries(const struct module *module, bool quiet, struct messages *messages)
{
    struct text list = {0};
    size_t dropped = 0;
    bool is_surprise = false;
    for (size_t i = 0; i < module->entry_count && !module_whole(module)->number; i++) {
        const struct entry *entry = &module->entries[i];
        if (entry->number)
            continue;
        is_surprise |= !is_graphics(entry->kind);
        if (dropped++ < LISTED_ENTRY_LIMIT)
            text_add(&list, "%s%s=%s", list.size ? ", " : "", spvlink_stage_name(entry->kind),
                     entry->name);
    }
    if (dropped && dropped < module->entry_count && (is_surprise || !quiet))
        messages_add(messages, is_surprise ? SEVERITY_WARNING : SEVERITY_NOTE, NULL,
                     "%s: no result has its entry point%s %s%s; \"spvlink opt\" keeps them all",
                     module->path, plural(dropped), list.data,
                     dropped > LISTED_ENTRY_LIMIT ? " and more" : "");
    free(list.data);
}

void pipeline_free(struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->input_count; i++) {
        free(pipeline->inputs[i].entry);
        free(pipeline->inputs[i].specs);
    }
    free(pipeline->inputs);
    settings_free(&pipeline->settings);
    messages_clear(&pipeline->messages);
}

char *pipeline_output_name(const struct pipeline *pipeline, size_t stage)
{
    const struct entry *entry = pipeline->entries[stage];
    const char *name = path_name(entry->module->path);
    size_t supplied = 0;
    for (size_t i = 0; i < pipeline->stage_count; i++)
        supplied += pipeline->entries[i]->module == entry->module;
    if (supplied == 1)
        return copy_string(name);
    char *stem = path_stem(name);
    char *output = format("%s.%s.spv", stem, spvlink_stage_name(entry->kind));
    free(stem);
    return output;
}

bool stages_open(struct stages *stages, struct entry *const *entries, size_t count,
                 struct messages *messages)
{
    stages->items = allocate(count, sizeof *stages->items);
    stages->copies = allocate(count, sizeof *stages->copies);
    stages->count = count;
    for (size_t i = 0; i < count; i++) {
        const struct module *module = entries[i]->module;
        stages->items[i] = (spvlink_stage){
            .words = module_words(module, &stages->copies[i], messages),
            .word_count = module->word_count,
            .entry = entries[i]->is_only ? NULL : entries[i]->name,
            .kind = entries[i]->is_whole ? SPVLINK_STAGE_ANY : entries[i]->kind,
            .options = &module->stage_options,
        };
        if (!stages->items[i].words)
            return false;
    }
    return true;
}

void stages_close(struct stages *stages)
{
    for (size_t i = 0; i < stages->count; i++)
        free(stages->copies[i]);
    free(stages->copies);
    free(stages->items);
}

bool loaded_open(struct loaded *loaded, char *const *paths, size_t count,
                 const struct settings *settings)
{
    struct pipeline *pipeline = &loaded->pipeline;
    *loaded = (struct loaded){0};
    settings_merge(&pipeline->settings, settings);
    for (size_t i = 0; i < count; i++) {
        struct module *module = module_create(paths[i]);
        pipeline_add_input(pipeline, (struct input){.module = module});
        module_load(module);
        protect_input(module->path, module->file);
    }
    if (!pipeline_resolve(pipeline) || !pipeline_check_entries(pipeline, settings))
        return false;
    loaded->options = settings_options(&pipeline->settings);
    return stages_open(&loaded->stages, pipeline->entries, pipeline->stage_count,
                       &pipeline->messages);
}

int loaded_close(struct loaded *loaded)
{
    int status = messages_flush(&loaded->pipeline.messages);
    stages_close(&loaded->stages);
    for (size_t i = 0; i < loaded->pipeline.input_count; i++)
        module_destroy(loaded->pipeline.inputs[i].module);
    pipeline_free(&loaded->pipeline);
    return status;
}
