#include "selection.h"

#include "cli/base/paths.h"
#include "cli/base/suggestion.h"
#include "cli/files/outputs.h"
#include "cli/link/linkage.h"
#include "manifest_open.h"

#include <stdlib.h>

static void choose(struct selection *selection, struct listed_pipeline *listed)
{
    selection->chosen = with_room(selection->chosen, selection->count, sizeof listed);
    selection->chosen[selection->count++] = listed;
}

static void choose_by_name(struct selection *selection, const char *source, const char *name,
                           struct messages *messages)
{
    const struct manifest *manifest = &selection->manifest;
    struct listed_pipeline *listed = manifest_find(manifest, name);
    if (listed) {
        choose(selection, listed);
        return;
    }
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < manifest->pipeline_count; i++)
        suggestion_offer(&suggestion, manifest->pipelines[i].name);
    fail(messages, "%s: no pipeline is called \"%s\"%s", source, name,
         suggestion_hint(&suggestion));
}

static int open_quietly(struct manifest *manifest, struct arguments arguments, char *path)
{
    struct messages messages = {0};
    arguments.operands = &path;
    arguments.quiet = "";
    return manifest_open(manifest, &arguments, &messages);
}

static int open_results(struct selection *selection, const struct arguments *arguments)
{
    char *path = path_join(arguments->against, MANIFEST_NAME);
    int status = os_inspect(path).kind == OS_FILE
                     ? open_quietly(&selection->results, (struct arguments){0}, path)
                     : EXIT_DONE;
    free(path);
    return status;
}

int selection_open(struct selection *selection, const struct arguments *arguments,
                   char *const *operands, size_t count)
{
    *selection = (struct selection){.against = arguments->against};
    if (!names_manifest(operands[0])) {
        if (arguments->pipeline)
            return usage_error("--pipeline needs a manifest or a folder");
        manifest_of_stages(&selection->manifest, operands, count, &arguments->settings);
        choose(selection, selection->manifest.pipelines);
        return EXIT_DONE;
    }
    int status = open_quietly(&selection->manifest, *arguments, operands[0]);
    if (status == EXIT_DONE && arguments->against)
        status = open_results(selection, arguments);
    if (status != EXIT_DONE)
        return status;

    struct messages messages = {0};
    if (arguments->pipeline)
        choose_by_name(selection, operands[0], arguments->pipeline, &messages);
    for (size_t i = 1; i < count; i++)
        choose_by_name(selection, operands[0], operands[i], &messages);
    for (size_t i = 0; count == 1 && !arguments->pipeline && i < selection->manifest.pipeline_count;
         i++)
        choose(selection, &selection->manifest.pipelines[i]);
    if (!selection->count && !messages.failed)
        fail(&messages, "%s: there is no pipeline to look at", operands[0]);
    return messages_flush(&messages);
}

int selection_close(struct selection *selection)
{
    size_t failed = 0;
    for (size_t i = 0; i < selection->count; i++) {
        struct manifest one = selection->manifest;
        one.pipelines = selection->chosen[i];
        one.pipeline_count = 1;
        failed += manifest_print_messages(&one);
    }
    manifest_close(&selection->manifest);
    manifest_close(&selection->results);
    free(selection->chosen);
    return failed ? EXIT_REFUSED : EXIT_DONE;
}

/* A link gives each stage of a module its own file; `opt` leaves them in one. */
static char *path_at_top(const char *folder, const struct pipeline *pipeline, size_t stage)
{
    char *name = pipeline_output_name(pipeline, stage);
    char *apart = path_join(folder, name);
    char *together = path_join(folder, path_name(pipeline->entries[stage]->module->path));
    bool is_together = os_inspect(apart).kind != OS_FILE && os_inspect(together).kind == OS_FILE;
    free(name);
    free(is_together ? apart : together);
    return is_together ? together : apart;
}

/* Without a manifest of results, a file lies where its original does, or else at the top. */
static char *guess_path(const struct selection *selection, const struct listed_pipeline *listed,
                        size_t stage)
{
    const char *original = listed->pipeline.entries[stage]->module->path;
    char *relative = path_relative(selection->manifest.folder, original);
    char *path = path_join(selection->against, relative);
    if (!listed->name || *relative == '.' || os_root_length(relative) ||
        os_inspect(path).kind != OS_FILE) {
        free(path);
        path = path_at_top(selection->against, &listed->pipeline, stage);
    }
    free(relative);
    return path;
}

/* NULL after an error. */
static char *linked_path(const struct selection *selection, struct listed_pipeline *listed,
                         size_t stage)
{
    if (!selection->results.path)
        return guess_path(selection, listed, stage);
    spvlink_stage_kind kind = listed->pipeline.entries[stage]->kind;
    const struct listed_pipeline *result = manifest_find(&selection->results, listed->name);
    const struct entry *entry = result ? pipeline_stage(&result->pipeline, kind) : NULL;
    if (result && result->pipeline.messages.failed)
        fail(&listed->pipeline.messages, "%s", result->pipeline.messages.items[0].text);
    else if (!entry)
        fail(&listed->pipeline.messages, "%s has no such pipeline with a %s stage",
             selection->results.path, spvlink_stage_name(kind));
    return entry ? copy_string(entry->module->path) : NULL;
}

/* Stages and options that a link would refuse are refused here, in the same words. */
static bool can_link(struct pipeline *pipeline)
{
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = SPVLINK_MATCH_ONLY | SPVLINK_PARTIAL};
    bool can = !pipeline->messages.failed && linkage_run(&linkage, &pipeline->messages);
    linkage_close(&linkage);
    return can;
}

bool pairing_open(struct pairing *pairing, const struct selection *selection,
                  struct listed_pipeline *listed)
{
    struct pipeline *pipeline = &listed->pipeline;
    *pairing = (struct pairing){.options = settings_options(&pipeline->settings)};
    if (!can_link(pipeline) || !stages_open(&pairing->original, pipeline->entries,
                                            pipeline->stage_count, &pipeline->messages))
        return false;
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        char *path = linked_path(selection, listed, i);
        if (!path)
            return false;
        struct module *module = pairing->modules[i] = module_create(path);
        free(path);
        if (module_load(module))
            protect_input(module->path, module->file);
        else
            fail(&pipeline->messages, "%s", module->error);
        pairing->linked[i] = pairing->original.items[i];
        pairing->linked[i].words = module->words;
        pairing->linked[i].word_count = module->word_count;
        pairing->linked[i].options = &module->stage_options;
    }
    return !pipeline->messages.failed;
}

void pairing_close(struct pairing *pairing)
{
    for (size_t i = 0; i < STAGE_KIND_COUNT && pairing->modules[i]; i++)
        module_destroy(pairing->modules[i]);
    stages_close(&pairing->original);
}
