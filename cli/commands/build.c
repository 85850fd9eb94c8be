/* spvlink build: runs one way of sharing, then writes what describes the whole build. */
#include "cli/base/paths.h"
#include "cli/build/documents.h"
#include "cli/build/history.h"
#include "cli/build/manifest_open.h"
#include "cli/build/sharing.h"
#include "cli/present/present.h"
#include "commands.h"

/* Finds at once what would otherwise show only when all is linked. */
static bool reserve_destination(struct build *build, const char *target, struct messages *messages)
{
    const struct arguments *arguments = build->arguments;
    const char *documents[] = {target, arguments->report, arguments->html, arguments->depfile,
                               arguments->header};
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        outputs_expect(&build->outputs, documents[i]);
    outputs_reserve(&build->outputs, arguments->output);
    return !outputs_have_failed(&build->outputs) || outputs_commit(&build->outputs, messages);
}

static void screen_pipelines(struct build *build)
{
    for (size_t i = 0; i < build->manifest.pipeline_count; i++) {
        struct listed_pipeline *listed = &build->manifest.pipelines[i];
        for (size_t j = 0; j < listed->pipeline.input_count && !is_utf8(listed->name); j++)
            build_check_name(&listed->pipeline, listed->pipeline.inputs[j].module->path);
        /* Drawing forks, which is not safe while other threads run. */
        if (listed->pipeline.settings.flags & SETTING_VERIFY) {
            build->manifest.threads = 1;
            build->to_draw++;
        }
    }
}

static void report_dropped(const struct build *build, struct messages *messages)
{
    const struct manifest *manifest = &build->manifest;
    manifest_number_entries(manifest, 0);
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        const struct pipeline *pipeline = &manifest->pipelines[i].pipeline;
        for (size_t j = 0; j < pipeline->stage_count; j++)
            pipeline->entries[j]->number = 1;
    }
    for (size_t i = 0; i < manifest->module_count; i++)
        report_dropped_entries(manifest->modules[i], build->arguments->quiet, messages);
}

static void conclude(const struct build *build, const struct history *history,
                     const struct totals *totals, struct messages *messages)
{
    const struct arguments *arguments = build->arguments;
    FILE *stream = summary_stream(arguments);
    bool is_whole = totals->built == build->manifest.pipeline_count;
    size_t removed = arguments->clean && is_whole ? history_clean(history, messages) : 0;
    if (arguments->clean && !is_whole)
        messages_add(messages, SEVERITY_NOTE, NULL, "nothing is removed, since a pipeline failed");
    report_dropped(build, messages);
    if (arguments->verbose)
        draw_grids(build, stream);
    if (arguments->quiet)
        return;
    note_sharing_losses(build, messages);
    print_totals(build, totals, stream);
    if (arguments->clean)
        say(stream, "removed %zu module%s of earlier builds\n", removed, plural(removed));
}

static int run_build(struct build *build, const char *target, struct messages *messages)
{
    size_t count = build->manifest.pipeline_count;
    struct history history;
    build->records = allocate(count, sizeof *build->records);
    build->lock = checked(os_mutex_create());
    screen_pipelines(build);
    name_outputs(&build->manifest);
    history_reuse(&history, build);
    build_keeping_shared(build);
    build_split(build);

    for (size_t i = 0; i < count; i++) {
        if (build->manifest.pipelines[i].pipeline.messages.failed)
            build_record_failure(build, i);
    }
    size_t failed = manifest_print_messages(&build->manifest);
    struct totals totals = add_up(build);
    if (!outputs_have_failed(&build->outputs))
        add_documents(build, &totals, target, messages);
    build->outputs.skips_unchanged = true;
    if (totals.built && !outputs_have_failed(&build->outputs))
        history_save(&history);
    if (outputs_commit(&build->outputs, messages))
        conclude(build, &history, &totals, messages);

    history_close(&history);
    for (size_t i = 0; i < count; i++)
        record_free(&build->records[i]);
    free(build->rivalries);
    free(build->records);
    map_clear(&build->stored);
    os_mutex_destroy(build->lock);
    return failed ? EXIT_REFUSED : EXIT_DONE;
}

int command_build(const struct arguments *arguments)
{
    struct build build = {.arguments = arguments, .outputs.skips_unchanged = true};
    struct messages messages = {0};
    char *target = path_join(arguments->output, MANIFEST_NAME);
    int status = manifest_open(&build.manifest, arguments, &messages);
    if (status == EXIT_DONE && reserve_destination(&build, target, &messages))
        status = run_build(&build, target, &messages);
    manifest_close(&build.manifest);
    free(target);
    int flushed = messages_flush(&messages);
    return status == EXIT_DONE ? flushed : status;
}
