/* spvlink build: runs one way of sharing, then writes what describes the whole build. */
#include "build.h"

#include "cli/base/map.h"
#include "cli/base/paths.h"
#include "cli/files/depfile.h"
#include "cli/files/outputs.h"
#include "cli/present/present.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

enum { BEFORE, AFTER };

/* Frees the tree. */
static char *to_text(json_t *value)
{
    struct text text = {0};
    text_add_json(&text, value, 0);
    json_decref(value);
    return checked(realloc(text.data, text.size + 1));
}

/* A pipeline's state, less the specialization values that its results no longer need. */
static json_t *remaining_state(const struct linkage *linkage, const spvlink_pipeline *view)
{
    spvlink_options options = *view->options;
    struct settings open = {0};
    for (size_t i = 0; i < view->stage_count && options.spec_count; i++) {
        spvlink_stage linked = linkage_output(linkage, view->stages[i]);
        size_t count;
        uint32_t *ids = words_spec_ids(linked.words, linked.word_count, &count);
        for (size_t j = 0; j < options.spec_count; j++) {
            spvlink_spec spec = options.specs[j];
            if ((!spec.stage || spec.stage == linked.kind) && has_id(ids, count, spec.id))
                settings_add_spec(&open, spec);
        }
        free(ids);
    }
    options.specs = open.specs;
    options.spec_count = open.spec_count;
    json_t *state = report_state(&options);
    settings_free(&open);
    return state;
}

/* The stages are listed in the order of the inputs that they came from. */
static json_t *listing_of(const struct listed_pipeline *listed, json_t *state, char *const *outputs)
{
    const struct pipeline *pipeline = &listed->pipeline;
    json_t *stages = json_array();
    for (size_t i = 0; i < pipeline->input_count; i++) {
        for (size_t j = 0; j < pipeline->stage_count; j++) {
            if (pipeline->sources[j] == &pipeline->inputs[i])
                json_array_append_new(stages, report_string(outputs[j]));
        }
    }
    json_t *listing = json_pack("{so so}", "name", report_string(listed->name), "stages", stages);
    if (json_object_size(state))
        json_object_set(listing, "options", state);
    json_decref(state);
    return listing;
}

static void record_reports(struct record *record, const struct arguments *arguments,
                           const char *name, json_t *report, char *const *outputs)
{
    if (arguments->html)
        record->page = page_record(name, report, NULL);
    if (arguments->verbose)
        record->grids = to_text(grids_of(report));
    if (arguments->report) {
        size_t i;
        json_t *stage, *named = json_pack("{so}", "name", report_string(name));
        json_array_foreach (json_object_get(report, "stages"), i, stage)
            json_object_set_new(stage, "output", report_string(outputs[i]));
        json_object_update(named, report);
        json_object_del(named, "format");
        record->report = to_text(named);
    }
    json_decref(report);
}

void build_check_name(struct pipeline *pipeline, const char *name)
{
    if (!is_utf8(name) && !pipeline->messages.failed)
        fail(&pipeline->messages,
             "%s: the name is not UTF-8, so " MANIFEST_NAME
             " cannot hold it; rename the file or its folder",
             name);
}

static void store(struct build *build, const char *name, spvlink_stage stage)
{
    size_t size = stage.word_count * sizeof *stage.words;
    os_lock(build->lock);
    bool is_new = map_add(build->stored, name);
    build->byte_count += is_new ? size : 0;
    os_unlock(build->lock);
    if (is_new)
        outputs_add(&build->outputs, build->arguments->output, name, stage.words, size);
}

void build_record(struct build *build, const struct linkage *linkage, size_t pipeline,
                  char *const *outputs)
{
    const struct arguments *arguments = build->arguments;
    const struct listed_pipeline *listed =
        (const struct listed_pipeline *)linkage->pipelines[pipeline];
    const spvlink_pipeline *view = &linkage->views[pipeline];
    struct record *record = &build->records[listed - build->manifest.pipelines];

    for (size_t i = 0; i < view->stage_count; i++)
        store(build, outputs[i], linkage_output(linkage, view->stages[i]));
    record->listing = to_text(listing_of(listed, remaining_state(linkage, view), outputs));
    size_t producers = view->stage_count - !(view->options->flags & SPVLINK_NO_FRAGMENT);
    for (size_t i = 0; i < producers; i++) {
        const spvlink_stage_info *info = spvlink_result_stage(linkage->result, view->stages[i]);
        record->locations[BEFORE] += info->before->output_locations;
        record->locations[AFTER] += info->after->output_locations;
        record->components[BEFORE] += info->before->output_components;
        record->components[AFTER] += info->after->output_components;
    }
    if (arguments->report || arguments->html || arguments->verbose)
        record_reports(record, arguments, listed->name, linkage_report(linkage, pipeline), outputs);
}

static void record_failure(struct build *build, size_t index)
{
    const struct listed_pipeline *listed = &build->manifest.pipelines[index];
    const struct messages *messages = &listed->pipeline.messages;
    struct text errors = {0};
    for (size_t i = 0; i < messages->count; i++) {
        if (messages->items[i].severity == SEVERITY_ERROR)
            text_add(&errors, "%s%s", errors.size ? "\n" : "", messages->items[i].text);
    }
    build->records[index].page = page_record(listed->name, NULL, errors.data);
    build->records[index].report = to_text(json_pack("{so so}", "name", report_string(listed->name),
                                                     "error", report_string(errors.data)));
    free(errors.data);
}

struct totals {
    size_t built, written, modules[2], bytes[2], locations[2], components[2];
};

static struct totals add_up(const struct build *build)
{
    struct totals totals = {.modules[AFTER] = json_object_size(build->stored),
                            .bytes[AFTER] = build->byte_count,
                            .written = build->outputs.written};
    json_t *counted = map_create();
    for (size_t i = 0; i < build->manifest.pipeline_count; i++) {
        const struct pipeline *pipeline = &build->manifest.pipelines[i].pipeline;
        if (pipeline->messages.failed)
            continue;
        totals.built++;
        for (int side = BEFORE; side <= AFTER; side++) {
            totals.locations[side] += build->records[i].locations[side];
            totals.components[side] += build->records[i].components[side];
        }
        for (size_t j = 0; j < pipeline->input_count; j++) {
            const struct module *module = pipeline->inputs[j].module;
            if (map_add(counted, module->path)) {
                totals.modules[BEFORE]++;
                totals.bytes[BEFORE] += module->word_count * sizeof(uint32_t);
            }
        }
    }
    json_decref(counted);
    return totals;
}

static void begin_document(struct text *text, const struct build *build)
{
    text_add(text, "{\"format\": %d,\n \"sharing\": \"%s\",\n", REPORT_FORMAT,
             build->manifest.splits ? "split" : "keep");
}

/* Ends a document with one line for each pipeline that has a listing, or a report. */
static void end_document(struct text *text, const struct build *build, bool with_reports)
{
    const char *separator = "";
    text_add(text, " \"pipelines\": [");
    for (size_t i = 0; i < build->manifest.pipeline_count; i++) {
        const char *line = with_reports ? build->records[i].report : build->records[i].listing;
        if (line) {
            text_add(text, "%s\n  ", separator);
            text_append(text, line, strlen(line));
            separator = ",";
        }
    }
    text_add(text, "\n ]}\n");
}

static struct text make_report(const struct build *build, const struct totals *totals)
{
    struct text text = {0};
    begin_document(&text, build);
    for (int side = BEFORE; side <= AFTER; side++) {
        text_add(&text,
                 " \"%s\": {\"modules\": %zu, \"bytes\": %zu, \"locations\": %zu, \"components\": "
                 "%zu},\n",
                 side == BEFORE ? "before" : "after", totals->modules[side], totals->bytes[side],
                 totals->locations[side], totals->components[side]);
    }
    end_document(&text, build, true);
    return text;
}

static struct text make_page(const struct build *build, const struct totals *totals)
{
    struct text page = {0};
    page_begin(&page, build->arguments->operands[0], totals->bytes);
    for (size_t i = 0; i < build->manifest.pipeline_count; i++)
        page_add(&page, build->records[i].page);
    page_end(&page);
    return page;
}

/* The depfile's target is the resulting manifest. `*is_stale` says whether that is older than an
 * input: then it must be written even if it is unchanged, or Make would never be content. */
static struct text make_depfile(const struct build *build, const char *target, bool failed,
                                bool *is_stale, struct messages *messages)
{
    const struct manifest *manifest = &build->manifest;
    struct depfile depfile = {.is_incomplete = failed};
    size_t source_count = manifest->path ? 1 : manifest->searched_count;
    char *const *sources = manifest->path ? &manifest->path : manifest->searched;
    uint64_t written = os_inspect(target).modified;
    json_t *named = map_create();

    depfile_add_target(&depfile, target, messages);
    for (size_t i = 0; i < source_count + manifest->module_count; i++) {
        const char *path =
            i < source_count ? sources[i] : manifest->modules[i - source_count]->path;
        depfile_add_input(&depfile, path, messages);
        *is_stale |= os_inspect(path).modified > written;
    }
    if (!build->arguments->inputs_only) {
        for (size_t i = 0; i < manifest->pipeline_count; i++) {
            json_t *listing = json_loads(build->records[i].listing, 0, NULL), *name;
            size_t j;
            json_array_foreach (json_object_get(listing, "stages"), j, name) {
                char *path = path_join(build->arguments->output, json_string_value(name));
                if (map_add(named, path)) {
                    depfile_add_byproduct(&depfile, path, messages);
                    *is_stale |= build->outputs.written || os_inspect(path).modified > written;
                }
                free(path);
            }
            json_decref(listing);
        }
    }
    json_decref(named);
    return depfile_finish(&depfile);
}

static void add_documents(struct build *build, const struct totals *totals, const char *target,
                          struct messages *messages)
{
    const struct arguments *arguments = build->arguments;
    struct outputs *outputs = &build->outputs;
    struct text listing = {0};
    bool is_stale = false, failed = totals->built < build->manifest.pipeline_count;
    struct text depfile = arguments->depfile
                              ? make_depfile(build, target, failed, &is_stale, messages)
                              : (struct text){0};
    outputs->skips_unchanged = !is_stale;
    if (arguments->report)
        outputs_add_named(outputs, arguments->report, make_report(build, totals));
    if (arguments->html)
        outputs_add_named(outputs, arguments->html, make_page(build, totals));
    if (arguments->depfile)
        outputs_add_named(outputs, arguments->depfile, depfile);
    if (failed && !totals->built)
        return; /* no module changes, so an earlier manifest stays true */
    begin_document(&listing, build);
    end_document(&listing, build, false);
    outputs_add_seal(outputs, arguments->output, MANIFEST_NAME, listing.data, listing.size);
    free(listing.data);
}

static void draw_grids(const struct build *build, FILE *stream)
{
    for (size_t i = 0; i < build->manifest.pipeline_count; i++) {
        if (!build->records[i].grids)
            continue;
        json_t *grids = json_loads(build->records[i].grids, 0, NULL);
        say(stream, "pipeline \"%s\"\n", build->manifest.pipelines[i].name);
        print_grids(stream, grids);
        json_decref(grids);
    }
    print_grid_legend(stream);
}

static void print_totals(const struct build *build, const struct totals *totals, FILE *stream)
{
    size_t count = build->manifest.pipeline_count;
    say(stream, "built %zu of %zu pipeline%s: ", totals->built, count, plural(count));
    print_change(stream, totals->locations[BEFORE], totals->locations[AFTER], "locations");
    say(stream, ", ");
    print_change(stream, totals->components[BEFORE], totals->components[AFTER], "components");
    say(stream, "\n%zu -> %zu modules, ", totals->modules[BEFORE], totals->modules[AFTER]);
    print_change(stream, totals->bytes[BEFORE], totals->bytes[AFTER], "bytes");
    say(stream, "; %zu written, %zu unchanged\n", totals->written,
        totals->modules[AFTER] - totals->written);
}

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
    build->stored = map_create();
    for (size_t i = 0; i < count; i++) {
        struct listed_pipeline *listed = &build->manifest.pipelines[i];
        for (size_t j = 0; j < listed->pipeline.input_count && !is_utf8(listed->name); j++)
            build_check_name(&listed->pipeline, listed->pipeline.inputs[j].module->path);
        /* Drawing forks, which is not safe while other threads run. */
        if (listed->pipeline.settings.flags & SETTING_VERIFY)
            build->manifest.threads = 1;
    }
    (build->manifest.splits ? build_split : build_keeping_shared)(build);

    for (size_t i = 0; i < count; i++) {
        if (build->manifest.pipelines[i].pipeline.messages.failed)
            record_failure(build, i);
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
    json_decref(build->stored);
    os_mutex_destroy(build->lock);
    return failed ? EXIT_REFUSED : EXIT_DONE;
}

int build_all(const struct arguments *arguments)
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
