/* Modules are named by a hash of their code, and a pipeline by a hash of its manifest entry,
 * so names agree between the log, the reports and the capture, and from run to run. */
#include "record.h"

#include "log.h"
#include "names.h"
#include "report/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { STAGE_LIMIT = SPVLINK_STAGE_FRAGMENT, NAME_SIZE = 64 };

struct named_link {
    const spvlink_vk_link *link;
    char name[NAME_SIZE], files[STAGE_LIMIT][NAME_SIZE];
    json_t *entry; /* in the manifest */
};

const char *log_of(const struct layer_settings *settings)
{
    return settings->log ? settings->log_file : NULL;
}

/* The link's options, with each stage's specialization values moved into them. */
static json_t *describe_state(const spvlink_vk_link *link)
{
    spvlink_options options = *link->options;
    size_t total = 0;

    for (size_t i = 0; i < link->stage_count; i++)
        total += link->stages[i].options->spec_count;

    spvlink_spec *specs = calloc(total + 1, sizeof *specs);
    if (!specs)
        return NULL;
    options.specs = specs;
    options.spec_count = 0;
    for (size_t i = 0; i < link->stage_count; i++) {
        const spvlink_stage *stage = &link->stages[i];

        for (size_t j = 0; j < stage->options->spec_count; j++) {
            specs[options.spec_count] = stage->options->specs[j];
            specs[options.spec_count++].stage = stage->kind;
        }
    }

    json_t *state = report_state(&options);
    free(specs);
    return state;
}

static bool name_link(struct named_link *named)
{
    const spvlink_vk_link *link = named->link;
    json_t *stages = json_array();

    for (size_t i = 0; i < link->stage_count; i++) {
        const spvlink_stage *stage = &link->stages[i];

        snprintf(named->files[i], NAME_SIZE, "%016" PRIx64 ".spv",
                 (uint64_t)XXH3_64bits(stage->words, stage->word_count * sizeof(uint32_t)));
        json_array_append_new(stages, json_pack("{ss ss so}", "file", named->files[i], "stage",
                                                spvlink_stage_name(stage->kind), "entry",
                                                report_string(stage->entry)));
    }
    bool is_whole = json_array_size(stages) == link->stage_count;
    named->entry =
        json_pack("{ss so so}", "name", "", "stages", stages, "options", describe_state(link));

    char *text = is_whole && named->entry ? json_dumps(named->entry, JSON_COMPACT) : NULL;
    if (!text)
        return false;
    snprintf(named->name, NAME_SIZE, "%016" PRIx64, (uint64_t)XXH3_64bits(text, strlen(text)));
    free(text);
    return json_object_set_new(named->entry, "name", json_string(named->name)) == 0;
}

static void log_link(const struct layer_settings *settings, const struct named_link *named)
{
    char stages[512] = "";
    size_t length = 0;

    for (size_t i = 0; i < named->link->stage_count; i++) {
        const spvlink_stage_info *info = spvlink_result_stage(named->link->result, i);

        length += (size_t)snprintf(stages + length, sizeof stages - length, "%s %s %u -> %u",
                                   i ? "," : "", spvlink_stage_name(info->kind),
                                   info->before->instructions, info->after->instructions);
        if (info->left_alone)
            layer_log(log_of(settings), "%s: %s is left alone: %s", named->name,
                      spvlink_stage_name(info->kind), info->left_alone);
    }
    layer_log(log_of(settings), "linked %s:%s instructions%s", named->name, stages,
              named->link->changed ? "" : " (unchanged)");
}

static bool write_into(const char *folder, const char *name, const void *data, size_t size)
{
    char path[PATH_SIZE];
    int error = join_path(path, folder, name) ? os_write_file(path, data, size) : ENAMETOOLONG;

    if (error)
        layer_warn("cannot write %s/%s: %s", folder, name, strerror(error));
    return !error;
}

static json_t *build_report(const struct named_link *named)
{
    const spvlink_vk_link *link = named->link;
    spvlink_pipeline pipeline = {.stage_count = link->stage_count, .options = link->options};
    spvlink_stage stages[STAGE_LIMIT];
    spvlink_stage_options options[STAGE_LIMIT];

    for (size_t i = 0; i < link->stage_count; i++) {
        options[i] = (spvlink_stage_options){.name = named->files[i]};
        stages[i] = link->stages[i];
        stages[i].options = &options[i];
    }

    json_t *report = report_pipeline(link->result, stages, &pipeline);
    if (json_object_update_new(report, json_pack("{ss sb sO}", "name", named->name, "changed",
                                                 link->changed, "state",
                                                 json_object_get(named->entry, "options"))) == 0)
        return report;
    json_decref(report);
    return NULL;
}

static void write_report(const char *folder, const struct named_link *named)
{
    static atomic_uint serial;
    char name[2 * NAME_SIZE];
    json_t *report = build_report(named);
    char *text = report ? json_dumps(report, JSON_INDENT(1)) : NULL;

    snprintf(name, sizeof name, "%s-%lu-%u.json", named->name, os_process_id(),
             atomic_fetch_add(&serial, 1));
    if (text) {
        size_t length = strlen(text);
        text[length] = '\n';
        write_into(folder, name, text, length + 1);
    } else {
        layer_warn("no memory for the report of %s", named->name);
    }
    free(text);
    json_decref(report);
}

/* Linked shader objects may hold half of the pair, which no manifest can. */
static bool splits_tessellation(const spvlink_vk_link *link)
{
    bool splits = false;

    for (size_t i = 0; i < link->stage_count; i++)
        splits ^= link->stages[i].kind == SPVLINK_STAGE_TESS_CONTROL ||
                  link->stages[i].kind == SPVLINK_STAGE_TESS_EVALUATION;
    return splits;
}

/* The modules come first, so that the manifest never names a missing file. */
static void capture(struct manifest *manifest, const char *folder, const struct named_link *named)
{
    char path[PATH_SIZE];

    if (splits_tessellation(named->link)) {
        layer_warn("%s is not captured: it has one tessellation stage of two", named->name);
        return;
    }
    for (size_t i = 0; i < named->link->stage_count; i++) {
        const spvlink_stage *stage = &named->link->stages[i];
        size_t size = stage->word_count * sizeof(uint32_t);

        /* Windows refuses the second of two threads that put the same file in place. */
        bool is_there = join_path(path, folder, named->files[i]) &&
                        (os_inspect(path).size == size ||
                         !os_write_file(path, stage->words, size) || os_inspect(path).size == size);
        if (!is_there && !write_into(folder, named->files[i], stage->words, size))
            return;
    }

    char *entry = json_dumps(named->entry, 0);
    const char *fault = entry && join_path(path, folder, LAYER_CAPTURE_MANIFEST)
                            ? manifest_add(manifest, path, entry)
                            : strerror(ENOMEM);
    if (fault)
        layer_warn("cannot add to %s/" LAYER_CAPTURE_MANIFEST ": %s", folder, fault);
    free(entry);
}

void record_link(const struct device *device, const spvlink_vk_link *link)
{
    const struct layer_settings *settings = device->settings;

    if (!settings->log && !settings->report_dir[0] && !settings->capture_dir[0])
        return;

    struct named_link named = {.link = link};
    if (name_link(&named)) {
        if (settings->log)
            log_link(settings, &named);
        if (settings->report_dir[0])
            write_report(settings->report_dir, &named);
        if (settings->capture_dir[0])
            capture(device->manifest, settings->capture_dir, &named);
    } else {
        layer_warn("no memory to record a pipeline");
    }
    json_decref(named.entry);
}
