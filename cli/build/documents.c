#include "documents.h"

#include "cli/base/paths.h"
#include "cli/files/depfile.h"
#include "cli/present/present.h"
#include "header.h"
#include "report/report.h"

enum { SHOWN_LOSSES = 5 };

struct totals add_up(const struct build *build)
{
    struct totals totals = {.modules[AFTER] = map_count(&build->stored),
                            .bytes[AFTER] = build->byte_count,
                            .written = build->outputs.written};
    struct map counted = {0};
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
            if (map_add(&counted, module->path)) {
                totals.modules[BEFORE]++;
                totals.bytes[BEFORE] += module->word_count * sizeof(uint32_t);
            }
        }
    }
    map_clear(&counted);
    return totals;
}

static json_t *totals_on(const struct totals *totals, int side)
{
    return !totals ? NULL
                   : json_pack("{sI sI sI sI}", "modules", (json_int_t)totals->modules[side],
                               "bytes", (json_int_t)totals->bytes[side], "locations",
                               (json_int_t)totals->locations[side], "components",
                               (json_int_t)totals->components[side]);
}

/* A report lists lone modules among the pipelines, and a manifest apart. */
static void add_list(struct text *text, const struct build *build, bool is_report, bool is_lone)
{
    const char *separator = "";
    text_add(text, "\"%s\": [", is_lone ? "modules" : "pipelines");
    for (size_t i = 0; i < build->manifest.pipeline_count; i++) {
        const char *line = is_report ? build->records[i].report : build->records[i].listing;
        if (line && (is_report || build->manifest.pipelines[i].pipeline.is_lone == is_lone)) {
            text_add(text, "%s\n  %s", separator, line);
            separator = ",";
        }
    }
    text_add(text, "\n ]");
}

static bool has_lone_modules(const struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        if (manifest->pipelines[i].pipeline.is_lone)
            return true;
    }
    return false;
}

/* The resulting manifest or, given totals, the report. jansson writes each member and each
 * pipeline; they are only laid out here, one to a line. */
static struct text make_document(const struct build *build, const struct totals *totals)
{
    json_t *head =
               json_pack("{si ss sO* so* so*}", "format", REPORT_FORMAT, "sharing",
                         sharing_name(build->manifest.splits), "user", build->manifest.user,
                         "before", totals_on(totals, BEFORE), "after", totals_on(totals, AFTER)),
           *value;
    struct text text = {0};
    const char *key;
    text_add(&text, "{");
    json_object_foreach (head, key, value) {
        json_t *member = json_pack("{sO}", key, value);
        text_add_json(&text, member, JSON_EMBED);
        text_add(&text, ",\n ");
        json_decref(member);
    }
    json_decref(head);
    add_list(&text, build, totals, false);
    if (!totals && has_lone_modules(&build->manifest)) {
        text_add(&text, ",\n ");
        add_list(&text, build, false, true);
    }
    text_add(&text, "}\n");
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
    const char **names = map_sorted_keys(&build->stored);

    depfile_add_target(&depfile, target, messages);
    for (size_t i = 0; i < source_count + manifest->module_count; i++) {
        const char *path =
            i < source_count ? sources[i] : manifest->modules[i - source_count]->path;
        depfile_add_input(&depfile, path, messages);
        *is_stale |= os_inspect(path).modified > written;
    }
    for (size_t i = 0; i < map_count(&build->stored) && !build->arguments->depfile_inputs_only;
         i++) {
        char *path = path_join(build->arguments->output, names[i]);
        depfile_add_byproduct(&depfile, path, messages);
        *is_stale |= build->outputs.written || os_inspect(path).modified > written;
        free(path);
    }
    free(names);
    return depfile_finish(&depfile);
}

void add_documents(struct build *build, const struct totals *totals, const char *target,
                   struct messages *messages)
{
    const struct arguments *arguments = build->arguments;
    struct outputs *outputs = &build->outputs;
    bool is_stale = false, failed = totals->built < build->manifest.pipeline_count;
    struct text depfile = arguments->depfile
                              ? make_depfile(build, target, failed, &is_stale, messages)
                              : (struct text){0};
    outputs->skips_unchanged = !is_stale;
    if (arguments->report)
        outputs_add_named(outputs, arguments->report, make_document(build, totals));
    if (arguments->html)
        outputs_add_named(outputs, arguments->html, make_page(build, totals));
    if (arguments->depfile)
        outputs_add_named(outputs, arguments->depfile, depfile);
    if (failed && !totals->built)
        return; /* no module changes, so an earlier manifest stays true */
    if (arguments->header)
        outputs_add_named(outputs, arguments->header, make_header(build));
    struct text listing = make_document(build, NULL);
    outputs_add_seal(outputs, arguments->output, MANIFEST_NAME, listing.data, listing.size);
    free(listing.data);
}

static json_int_t lost_instructions(const json_t *loss)
{
    return (json_int_t)number_at(json_object_get(loss, "shared"), "instructions") -
           (json_int_t)number_at(json_object_get(loss, "alone"), "instructions");
}

void note_sharing_losses(const struct build *build, struct messages *messages)
{
    json_t *losses = json_array();
    for (size_t i = 0; i < build->manifest.pipeline_count; i++) {
        if (build->records[i].loss)
            json_array_append_new(losses, json_loads(build->records[i].loss, 0, NULL));
    }
    size_t count = json_array_size(losses);
    for (size_t shown = 0; shown < count && shown < SHOWN_LOSSES; shown++) {
        size_t worst = 0;
        for (size_t i = 1; i < json_array_size(losses); i++) {
            if (lost_instructions(json_array_get(losses, i)) >
                lost_instructions(json_array_get(losses, worst)))
                worst = i;
        }
        const json_t *loss = json_array_get(losses, worst);
        char *words = describe_sharing_loss(loss);
        messages_add(messages, SEVERITY_NOTE, NULL, "pipeline \"%s\": %s",
                     string_at(loss, "pipeline"), words);
        free(words);
        json_array_remove(losses, worst);
    }
    if (count)
        messages_add(messages, SEVERITY_NOTE, NULL,
                     "sharing cancels an option of %zu pipeline%s; \"sharing\": \"split\" in a "
                     "pipeline gives it modules of its own",
                     count, plural(count));
    json_decref(losses);
}

void draw_grids(const struct build *build, FILE *stream)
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

void print_totals(const struct build *build, const struct totals *totals, FILE *stream)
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
    if (build->to_draw)
        say(stream,
            "verified %zu of %zu pipeline%s: %zu drew the same, %zu did not or could not "
            "be judged\n",
            build->drawn, count, plural(count), build->drawn_alike,
            build->drawn - build->drawn_alike);
}
