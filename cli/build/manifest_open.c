/* Chooses the source of the pipelines, and gives each the settings that it inherits. */
#include "manifest_open.h"

#include "cli/base/paths.h"
#include "cli/files/outputs.h"
#include "sources.h"

static bool declares(const struct pipeline *pipeline, const spvlink_spec *spec)
{
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        const struct entry *entry = pipeline->entries[i];
        if ((!spec->stage || spec->stage == entry->kind) &&
            has_id(entry->module->spec_ids, entry->module->spec_id_count, spec->id))
            return true;
    }
    return false;
}

/* Whether one of the first `count` values already covers all that `spec` would. */
static bool is_overridden(const spvlink_spec *spec, const spvlink_spec *own, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (own[i].id == spec->id && (!own[i].stage || own[i].stage == spec->stage))
            return true;
    }
    return false;
}

/* A pipeline takes those of the shared values and kept outputs that it has a place for. */
static void inherit_lists(struct pipeline *pipeline, const struct settings *shared,
                          bool *spec_is_used)
{
    struct settings *settings = &pipeline->settings;
    size_t own_count = settings->spec_count;
    for (size_t i = 0; i < shared->spec_count; i++) {
        if (!declares(pipeline, &shared->specs[i]))
            continue;
        spec_is_used[i] = true;
        spvlink_spec spec = shared->specs[i];
        if (pipeline->is_lone && pipeline->entries[0]->module->entry_count == 1)
            spec.stage = SPVLINK_STAGE_ANY;
        if (!is_overridden(&spec, settings->specs, own_count) && !(pipeline->is_lone && spec.stage))
            settings_add_spec(settings, spec);
    }
    for (size_t i = 0; i < shared->keep_count; i++) {
        if (!pipeline->is_lone && pipeline_stage(pipeline, shared->keeps[i].stage))
            settings_add_keep(settings, shared->keeps[i]);
    }
}

static bool resolve_pipelines(struct manifest *manifest, struct messages *messages)
{
    const struct settings *shared = &manifest->shared;
    struct settings without_lists = *shared;
    without_lists.spec_count = without_lists.keep_count = 0;
    bool *spec_is_used = allocate(shared->spec_count, sizeof *spec_is_used), all_resolved = true;

    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        struct pipeline *pipeline = &manifest->pipelines[i].pipeline;
        struct settings own = pipeline->settings, *settings = &pipeline->settings;
        *settings = (struct settings){0};
        settings_merge(settings, &without_lists);
        settings_merge(settings, &own);
        if (pipeline_resolve(pipeline) && pipeline_check_entries(pipeline, &own))
            inherit_lists(pipeline, shared, spec_is_used);
        else
            all_resolved = false;
        if (pipeline->is_lone) /* what others say of their outputs does not hold for it */
            settings->flags &= own.flags | ~(uint64_t)(SPVLINK_NO_FRAGMENT | SPVLINK_KNOWN_TARGETS);
        settings_free(&own);

        char *dump_folder = settings->dump_folder;
        settings->dump_folder = dump_folder ? format("%s/%zu", dump_folder, i) : NULL;
        free(dump_folder);
    }
    for (size_t i = 0; all_resolved && i < shared->spec_count; i++) {
        if (!spec_is_used[i]) {
            fail(messages, "%s: no %s%sstage of any pipeline has specialization constant %u",
                 manifest->path ? manifest->path : manifest->folder,
                 spvlink_stage_name(shared->specs[i].stage), shared->specs[i].stage ? " " : "",
                 (unsigned)shared->specs[i].id);
        }
    }
    free(spec_is_used);
    return !messages->failed;
}

static bool leaves_positions_alone(const struct pipeline *pipeline)
{
    const uint64_t wanted = SPVLINK_OPTIMIZE | SPVLINK_FAST_MATH;
    const uint64_t against = SPVLINK_OPTIMIZE_SIZE | SPVLINK_EXACT_POSITION;
    return (pipeline_stage(pipeline, SPVLINK_STAGE_VERTEX) ||
            pipeline_stage(pipeline, SPVLINK_STAGE_TESS_EVALUATION) ||
            pipeline_stage(pipeline, SPVLINK_STAGE_MESH)) &&
           (pipeline->settings.flags & (wanted | against)) != wanted;
}

/* Any two pipelines may be a depth pass and its colour pass, whatever files they name and however
 * they are shared. So all of them regroup their positions, or none does. */
static void agree_on_positions(struct manifest *manifest)
{
    bool is_exact = false;
    for (size_t i = 0; i < manifest->pipeline_count; i++)
        is_exact |= leaves_positions_alone(&manifest->pipelines[i].pipeline);
    for (size_t i = 0; is_exact && i < manifest->pipeline_count; i++) {
        struct settings *settings = &manifest->pipelines[i].pipeline.settings;
        if (settings->flags & SPVLINK_FAST_MATH)
            settings->flags |= SPVLINK_EXACT_POSITION;
    }
}

static bool read_source(struct manifest *manifest, const struct arguments *arguments,
                        struct messages *messages)
{
    const char *source = arguments->operands[0];
    if (os_inspect(source).kind != OS_FOLDER) {
        manifest->path = copy_string(source);
    } else {
        char *inside = path_join(source, MANIFEST_NAME);
        if (os_inspect(inside).kind != OS_FILE) {
            free(inside);
            manifest->folder = copy_string(source);
            return manifest_pair_folder(manifest, arguments, messages);
        }
        manifest->path = inside;
        if (!arguments->quiet)
            messages_add(messages, SEVERITY_NOTE, NULL, "using the manifest %s", inside);
    }
    manifest->folder = path_folder(manifest->path);
    protect_input(manifest->path, os_inspect(manifest->path));
    if (!manifest_read_file(manifest, arguments->output, messages))
        return false;
    if (!manifest->pipeline_count)
        messages_add(messages, SEVERITY_WARNING, NULL, "%s: it lists no pipelines", manifest->path);
    manifest_load_modules(manifest);
    return true;
}

bool names_manifest(const char *path)
{
    enum os_file_kind kind = os_inspect(path).kind;
    const char *extension = strrchr(path, '.');
    if (kind == OS_FOLDER || (extension && strncmp(extension, ".json", strlen(".json")) == 0))
        return true;
    FILE *file = kind == OS_FILE ? os_open(path, "rb") : NULL;
    int first = file ? fgetc(file) : EOF;
    if (file)
        fclose(file);
    return first > 0 && strchr("{\xef\xfe\xff", first);
}

void manifest_of_stages(struct manifest *manifest, char *const *paths, size_t count,
                        const struct settings *settings)
{
    *manifest = (struct manifest){.folder = copy_string(""), .threads = 1};
    struct pipeline *pipeline = &manifest_add_pipeline(manifest, NULL, 0)->pipeline;
    settings_merge(&pipeline->settings, settings);
    for (size_t i = 0; i < count; i++)
        pipeline_add_input(pipeline,
                           (struct input){.module = manifest_add_module(manifest, paths[i])});
    manifest_load_modules(manifest);
    if (pipeline_resolve(pipeline))
        pipeline_check_entries(pipeline, settings);
}

int manifest_open(struct manifest *manifest, const struct arguments *arguments,
                  struct messages *messages)
{
    const char *sharing = arguments->sharing;
    uint32_t threads = os_processor_count();
    *manifest = (struct manifest){0};
    if (arguments->jobs && (!parse_number(arguments->jobs, SIZE_MAX, &threads) || !threads))
        return usage_error("-j expects a number of threads, not \"%s\"", arguments->jobs);
    if (sharing && strcmp(sharing, "keep") != 0 && strcmp(sharing, "split") != 0)
        return usage_error("--sharing expects keep or split, not \"%s\"", sharing);
    manifest->threads = threads;
    char *history = arguments->output ? path_join(arguments->output, HISTORY_NAME) : NULL;
    manifest->was_built = history && os_inspect(history).kind == OS_FILE;
    free(history);

    bool ok = read_source(manifest, arguments, messages);
    if (ok) {
        manifest->splits = sharing ? strcmp(sharing, "split") == 0 : manifest->splits;
        for (size_t i = 0; i < manifest->pipeline_count; i++) {
            if (!manifest->pipelines[i].has_own_sharing)
                manifest->pipelines[i].splits = manifest->splits;
        }
        settings_merge(&manifest->shared, &arguments->settings);
        resolve_pipelines(manifest, messages);
        agree_on_positions(manifest);
    }
    return messages_flush(messages);
}
