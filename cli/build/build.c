#include "build.h"

#include "cli/present/present.h"
#include "report/linked.h"
#include "report/report.h"

#include <inttypes.h>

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
    json_t *stages = pipeline->is_lone ? report_string(outputs[0]) : json_array();
    for (size_t i = 0; i < pipeline->input_count && !pipeline->is_lone; i++) {
        json_t *user = json_object_get(json_array_get(listed->stage_users, i), "user");
        for (size_t j = 0; j < pipeline->stage_count; j++) {
            if (pipeline->sources[j] != &pipeline->inputs[i])
                continue;
            json_t *file = report_string(outputs[j]);
            json_array_append_new(stages,
                                  user ? json_pack("{so sO}", "file", file, "user", user) : file);
        }
    }
    json_t *listing = json_pack("{so so ss* sO*}", "name", report_string(listed->name),
                                pipeline->is_lone ? "file" : "stages", stages, "sharing",
                                listed->has_own_sharing ? sharing_name(listed->splits) : NULL,
                                "user", listed->user);
    if (json_object_size(state))
        json_object_set(listing, "options", state);
    json_decref(state);
    return listing;
}

static void record_reports(struct record *record, const struct arguments *arguments,
                           const struct listed_pipeline *listed, json_t *report,
                           char *const *outputs)
{
    const char *name = listed->name;
    if (arguments->html)
        record->page = page_record(name, report, NULL);
    if (arguments->verbose)
        record->grids = to_text(grids_of(report));
    if (arguments->report) {
        size_t i;
        json_t *stage, *named = json_pack("{so ss sO*}", "name", report_string(name), "sharing",
                                          sharing_name(listed->splits), "user", listed->user);
        json_array_foreach (json_object_get(report, "stages"), i, stage)
            json_object_set_new(stage, "output", report_string(outputs[i]));
        json_object_update(named, report);
        json_object_del(named, "format");
        if (listed->pipeline.is_lone)
            json_object_set_new(named, "alone", json_true());
        if (record->loss)
            json_object_set_new(named, "sharing_cost", json_loads(record->loss, 0, NULL));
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

bool build_note_module(struct build *build, const char *name, const char *digest, const void *data,
                       size_t size)
{
    size_t held = build->arguments->header ? size : 0;
    struct stored_module *module = allocate(1, sizeof *module + held);
    memcpy(module->digest, digest, DIGEST_SIZE);
    module->size = size;
    memcpy(module->words, data, held);

    os_lock(build->lock);
    bool is_new = map_add(&build->stored, name);
    if (is_new) {
        map_item(&build->stored, name)->value = module;
        build->byte_count += size;
    }
    os_unlock(build->lock);
    if (!is_new)
        free(module);
    return is_new;
}

bool build_verify(struct build *build, const struct linkage *linkage, size_t pipeline)
{
    const struct listed_pipeline *listed =
        (const struct listed_pipeline *)linkage->pipelines[pipeline];
    struct text verdicts = {0};
    bool is_alike = linkage_verify(linkage, pipeline, build->arguments, &verdicts) == EXIT_DONE;
    if (verdicts.data) {
        FILE *stream = summary_stream(build->arguments);
        build->drawn++;
        build->drawn_alike += is_alike;
        if (!build->arguments->quiet)
            say(stream, "[%zu/%zu] %s: %s\n", build->drawn, build->to_draw, listed->name,
                verdicts.data);
        fflush(stream);
    }
    free(verdicts.data);
    return is_alike;
}

static char *hashes_of(const struct linkage *linkage, const spvlink_pipeline *view)
{
    json_t *list = json_array();
    for (size_t i = 0; i < view->stage_count; i++) {
        uint64_t hashes[2];
        checked(report_interface_hashes(linkage->result, view->stages[i], hashes) ? hashes : NULL);
        for (size_t side = 0; side < COUNT_OF(hashes); side++)
            json_array_append_new(list, json_sprintf("%016" PRIx64, hashes[side]));
    }
    return to_text(list);
}

/* What the pipeline would cost alone is found by linking it so. */
static char *loss_of(const struct build *build, const struct linkage *linkage, size_t pipeline)
{
    const struct listed_pipeline *listed =
        (const struct listed_pipeline *)linkage->pipelines[pipeline];
    const struct rivalry *rivalry = &build->rivalries[listed - build->manifest.pipelines];
    if (!rivalry->cancelled)
        return NULL;
    struct messages unheard = {0};
    struct linkage alone = {.pipelines = &linkage->pipelines[pipeline],
                            .pipeline_count = 1,
                            .flags = SPVLINK_DESCRIBE,
                            .is_check = true};
    json_t *loss = linkage_run(&alone, &unheard)
                       ? sharing_loss(listed, rivalry, cost_of_pipeline(linkage, pipeline),
                                      cost_of_pipeline(&alone, 0))
                       : NULL;
    linkage_close(&alone);
    messages_clear(&unheard);
    return loss ? to_text(loss) : NULL;
}

void build_record(struct build *build, const struct linkage *linkage, size_t pipeline,
                  char *const *outputs)
{
    const struct arguments *arguments = build->arguments;
    const struct listed_pipeline *listed =
        (const struct listed_pipeline *)linkage->pipelines[pipeline];
    const spvlink_pipeline *view = &linkage->views[pipeline];
    struct record *record = &build->records[listed - build->manifest.pipelines];

    json_t *files = json_array();
    for (size_t i = 0; i < view->stage_count; i++) {
        spvlink_stage stage = linkage_output(linkage, view->stages[i]);
        size_t size = stage.word_count * sizeof *stage.words;
        char digest[DIGEST_SIZE];
        bytes_digest(stage.words, size, digest);
        if (build_note_module(build, outputs[i], digest, stage.words, size))
            outputs_add(&build->outputs, arguments->output, outputs[i], stage.words, size);
        json_array_append_new(files, report_string(outputs[i]));
    }
    record->files = to_text(files);
    record->hashes = arguments->header ? hashes_of(linkage, view) : NULL;
    record->loss = linkage->pipeline_count > 1 ? loss_of(build, linkage, pipeline) : NULL;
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
        record_reports(record, arguments, listed, linkage_report(linkage, pipeline), outputs);
}

void build_record_failure(struct build *build, size_t index)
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

void record_free(struct record *record)
{
    free(record->listing);
    free(record->files);
    free(record->report);
    free(record->page);
    free(record->grids);
    free(record->hashes);
    free(record->loss);
}
