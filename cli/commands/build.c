/* spvlink build: runs one way of sharing, then writes what describes the whole build. */
#include "cli/base/paths.h"
#include "cli/build/documents.h"
#include "cli/build/manifest_open.h"
#include "cli/build/sharing.h"
#include "cli/present/present.h"
#include "commands.h"

/* Finds at once what would otherwise show only when all is linked. */
static bool reserve_destination(struct build *build, const char *target, struct messages *messages)
{
    const struct arguments *arguments = build->arguments;
    const char *documents[] = {target, arguments->report, arguments->html, arguments->depfile};
    for (size_t i = 0; i < COUNT_OF(documents); i++)
        outputs_expect(&build->outputs, documents[i]);
    outputs_reserve(&build->outputs, arguments->output);
    return !outputs_have_failed(&build->outputs) || outputs_commit(&build->outputs, messages);
}

static int run_build(struct build *build, const char *target, struct messages *messages)
{
    const struct arguments *arguments = build->arguments;
    size_t count = build->manifest.pipeline_count;
    build->records = allocate(count, sizeof *build->records);
    build->lock = checked(os_mutex_create());
    for (size_t i = 0; i < count; i++) {
        struct listed_pipeline *listed = &build->manifest.pipelines[i];
        for (size_t j = 0; j < listed->pipeline.input_count && !is_utf8(listed->name); j++)
            build_check_name(&listed->pipeline, listed->pipeline.inputs[j].module->path);
        /* Drawing forks, which is not safe while other threads run. */
        if (listed->pipeline.settings.flags & SETTING_VERIFY)
            build->manifest.threads = 1;
    }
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
    if (outputs_commit(&build->outputs, messages)) {
        if (arguments->verbose)
            draw_grids(build, summary_stream(arguments));
        if (!arguments->quiet)
            print_totals(build, &totals, summary_stream(arguments));
    }

    for (size_t i = 0; i < count; i++) {
        free(build->records[i].listing);
        free(build->records[i].report);
        free(build->records[i].page);
        free(build->records[i].grids);
    }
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
