/* The commands that link one pipeline: link, analyze and eliminate. */
#include "cli/base/paths.h"
#include "cli/files/depfile.h"
#include "cli/files/outputs.h"
#include "cli/link/linkage.h"
#include "cli/link/live_report.h"
#include "cli/present/present.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>

/* Adds the report and the page, where they are asked for. */
static void add_reports(struct outputs *outputs, const char *report_path, const char *page_path,
                        const struct pipeline *pipeline, const json_t *report)
{
    if (report_path) {
        struct text text = {0};
        text_add_json(&text, report, JSON_INDENT(2));
        text_add(&text, "\n");
        outputs_add_named(outputs, report_path, text);
    }
    if (page_path) {
        struct text name = {0}, page = {0};
        for (size_t i = 0; i < pipeline->input_count; i++)
            text_add(&name, "%s%s", i ? " + " : "", path_name(pipeline->inputs[i].module->path));
        char *record = page_record(name.data, report, NULL);
        page_begin(&page, name.data, NULL);
        page_add(&page, record);
        page_end(&page);
        outputs_add_named(outputs, page_path, page);
        free(record);
        free(name.data);
    }
}

static void draw_grids(FILE *stream, const json_t *report)
{
    json_t *grids = grids_of(report);
    print_grids(stream, grids);
    if (json_array_size(grids))
        print_grid_legend(stream);
    json_decref(grids);
}

/* Writes `outputs` together with the reports, and prints the summary. */
static void finish(const struct linkage *linkage, struct outputs *outputs,
                   const struct arguments *arguments)
{
    struct pipeline *pipeline = linkage->pipelines[0];
    json_t *report = linkage_report(linkage, 0);
    add_reports(outputs, arguments->report, arguments->html, pipeline, report);
    if (outputs_commit(outputs, &pipeline->messages)) {
        messages_flush(&pipeline->messages);
        if (arguments->verbose)
            draw_grids(summary_stream(arguments), report);
        if (!arguments->quiet)
            print_summary(summary_stream(arguments), report);
    }
    json_decref(report);
}

static bool have_distinct_names(struct pipeline *pipeline, char *const *names)
{
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcmp(names[i], names[j]) == 0) {
                return fail(&pipeline->messages,
                            "%s and %s would both be written under the file name %s; rename one, "
                            "or use \"spvlink build\", which keeps folders",
                            pipeline->entries[j]->module->path, pipeline->entries[i]->module->path,
                            names[i]);
            }
        }
    }
    return true;
}

static struct text make_depfile(struct pipeline *pipeline, const char *folder, char *const *names)
{
    struct depfile depfile = {0};
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        char *path = path_join(folder, names[i]);
        depfile_add_target(&depfile, path, &pipeline->messages);
        free(path);
    }
    for (size_t i = 0; i < pipeline->input_count; i++)
        depfile_add_input(&depfile, pipeline->inputs[i].module->path, &pipeline->messages);
    return depfile_finish(&depfile);
}

/* Returns what --verify said. */
static int link_and_write(struct pipeline *pipeline, const struct arguments *arguments)
{
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = SPVLINK_DESCRIBE};
    char *names[STAGE_KIND_COUNT] = {NULL};
    int verdict = EXIT_DONE;
    for (size_t i = 0; i < pipeline->stage_count; i++)
        names[i] = pipeline_output_name(pipeline, i);

    if (have_distinct_names(pipeline, names) && linkage_run(&linkage, &pipeline->messages) &&
        (verdict = linkage_verify(&linkage, 0, arguments, NULL)) == EXIT_DONE) {
        struct outputs outputs = {0};
        for (size_t i = 0; i < pipeline->stage_count; i++) {
            spvlink_stage linked = linkage_output(&linkage, i);
            (i ? outputs_add : outputs_add_seal)(&outputs, arguments->output, names[i],
                                                 linked.words,
                                                 linked.word_count * sizeof *linked.words);
        }
        if (arguments->depfile)
            outputs_add_named(&outputs, arguments->depfile,
                              make_depfile(pipeline, arguments->output, names));
        for (size_t i = 0; i < pipeline->stage_count; i++)
            pipeline->entries[i]->number = 1;
        for (size_t i = 0; i < pipeline->input_count; i++)
            report_dropped_entries(pipeline->inputs[i].module, arguments->quiet,
                                   &pipeline->messages);
        finish(&linkage, &outputs, arguments);
    }
    for (size_t i = 0; i < pipeline->stage_count; i++)
        free(names[i]);
    linkage_close(&linkage);
    return verdict;
}

int command_link(const struct arguments *arguments)
{
    struct loaded loaded;
    int verdict = EXIT_DONE;
    if (loaded_open(&loaded, arguments->operands, arguments->operand_count, &arguments->settings))
        verdict = link_and_write(&loaded.pipeline, arguments);
    int status = loaded_close(&loaded);
    return verdict == EXIT_DONE ? status : verdict;
}

int command_analyze(const struct arguments *arguments)
{
    struct loaded loaded;
    struct pipeline *pipeline = &loaded.pipeline;
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = SPVLINK_DESCRIBE | SPVLINK_PARTIAL};
    if (loaded_open(&loaded, arguments->operands, arguments->operand_count, &arguments->settings) &&
        linkage_run(&linkage, &pipeline->messages)) {
        const char *path = arguments->report ? arguments->report : arguments->output;
        struct outputs outputs = {0};
        json_t *report = linkage_report(&linkage, 0);
        add_reports(&outputs, path ? path : "-", arguments->html, pipeline, report);
        if (outputs_commit(&outputs, &pipeline->messages) && arguments->verbose)
            draw_grids(stderr, report);
        json_decref(report);
    }
    linkage_close(&linkage);
    return loaded_close(&loaded);
}

static void eliminate(struct pipeline *pipeline, const struct arguments *arguments)
{
    struct live_report live;
    struct linkage linkage = {
        .pipelines = &pipeline,
        .pipeline_count = 1,
        .flags = SPVLINK_DESCRIBE | SPVLINK_PARTIAL,
    };
    protect_input(arguments->live, os_inspect(arguments->live));
    if (live_report_open(&live, arguments->live, pipeline->entries[0]->kind, &pipeline->messages)) {
        /* Without a consumer, the producer's end is open and all its outputs stay. */
        linkage.consumer = live.left_alone ? NULL : &live.consumer;
        if (live.left_alone) {
            messages_add(&pipeline->messages, SEVERITY_WARNING, NULL,
                         "%s: every output stays, as the consumer was not understood: %s",
                         arguments->live, live.left_alone);
        }
        if (linkage_run(&linkage, &pipeline->messages)) {
            spvlink_stage linked = linkage_output(&linkage, 0);
            struct outputs outputs = {0};
            struct text bytes = {0};
            text_append(&bytes, (const char *)linked.words,
                        linked.word_count * sizeof *linked.words);
            outputs_add_named(&outputs, arguments->output, bytes);
            finish(&linkage, &outputs, arguments);
        }
    }
    linkage_close(&linkage);
    live_report_close(&live);
}

/* Of a file with several stages, the producer is the one that --entry names. */
static bool choose_producer(struct pipeline *pipeline)
{
    size_t named = 0;
    for (size_t i = 0; i < pipeline->stage_count && pipeline->stage_count > 1; i++) {
        if (pipeline->settings.entries[pipeline->entries[i]->kind])
            pipeline->entries[named++] = pipeline->entries[i];
    }
    if (pipeline->stage_count > 1 && named != 1) {
        return fail(&pipeline->messages,
                    "%s: it has several stages; choose the producer with --entry STAGE=NAME",
                    pipeline->inputs[0].module->path);
    }
    pipeline->stage_count = 1;
    return true;
}

int command_eliminate(const struct arguments *arguments)
{
    if (!arguments->live)
        return usage_error(
            "eliminate needs --live REPORT.json, from \"spvlink analyze CONSUMER.spv\"");
    if (arguments->settings.flags & SPVLINK_NO_FRAGMENT)
        return usage_error("--no-fragment contradicts --live, which describes the next stage");
    struct loaded loaded;
    if (loaded_open(&loaded, arguments->operands, 1, &arguments->settings) &&
        choose_producer(&loaded.pipeline))
        eliminate(&loaded.pipeline, arguments);
    return loaded_close(&loaded);
}
