#include "manifest.h"

#include "cli/base/map.h"
#include "cli/base/paths.h"
#include "cli/files/outputs.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Modules past this many bytes are read again whenever they are needed. */
enum { RESIDENT_BYTE_LIMIT = 256 << 20 };

static bool is_same_file(const char *left, const char *right)
{
    struct os_file a = os_inspect(left), b = os_inspect(right);
    return a.volume == b.volume && a.index == b.index;
}

struct module *manifest_module(struct manifest *manifest, const char *path)
{
    json_t *known = json_object_get(manifest->module_index, path);
    if (known)
        return manifest->modules[json_integer_value(known)];

    char *joined = path_join(manifest->folder, path), *place = path_normalize(joined);
    size_t index = manifest->module_count;
    if ((known = json_object_get(manifest->module_index, place))) {
        index = (size_t)json_integer_value(known);
        free(place);
    } else {
        manifest->modules = with_room(manifest->modules, index, sizeof *manifest->modules);
        manifest->places = with_room(manifest->places, index, sizeof *manifest->places);
        manifest->modules[index] = module_create(joined);
        manifest->places[manifest->module_count++] = place;
        map_put(manifest->module_index, place, json_integer((json_int_t)index));
    }
    /* With a symbolic link, "a/../b.spv" need not be "b.spv". */
    bool is_other = known && !is_same_file(joined, manifest->modules[index]->path);
    free(joined);
    if (is_other)
        return NULL;
    map_put(manifest->module_index, path, json_integer((json_int_t)index));
    return manifest->modules[index];
}

struct loading {
    struct module **modules;
    atomic_size_t bytes;
};

static void load_module(void *user, size_t index)
{
    struct loading *loading = user;
    struct module *module = loading->modules[index];
    if (module_load(module) && module->file.kind == OS_FILE &&
        atomic_fetch_add(&loading->bytes, module->word_count * sizeof(uint32_t)) >
            RESIDENT_BYTE_LIMIT)
        module_release_words(module);
}

void manifest_load_modules(struct manifest *manifest)
{
    struct loading loading = {.modules = manifest->modules};
    os_parallel_for(manifest->module_count, manifest->threads, load_module, &loading);
    for (size_t i = 0; i < manifest->module_count; i++)
        protect_input(manifest->modules[i]->path, manifest->modules[i]->file);
}

struct listed_pipeline *manifest_add_pipeline(struct manifest *manifest, char *name, size_t line)
{
    manifest->pipelines =
        with_room(manifest->pipelines, manifest->pipeline_count, sizeof *manifest->pipelines);
    struct listed_pipeline *listed = &manifest->pipelines[manifest->pipeline_count++];
    *listed = (struct listed_pipeline){.line = line};
    listed->name = name;
    return listed;
}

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
        if (!is_overridden(&shared->specs[i], settings->specs, own_count))
            settings_add_spec(settings, shared->specs[i]);
    }
    for (size_t i = 0; i < shared->keep_count; i++) {
        if (pipeline_stage(pipeline, shared->keeps[i].stage))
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

int manifest_open(struct manifest *manifest, const struct arguments *arguments,
                  struct messages *messages)
{
    const char *sharing = arguments->sharing;
    uint32_t threads = os_processor_count();
    *manifest = (struct manifest){.module_index = map_create()};
    if (arguments->jobs && (!parse_number(arguments->jobs, SIZE_MAX, &threads) || !threads))
        return usage_error("-j expects a number of threads, not \"%s\"", arguments->jobs);
    if (sharing && strcmp(sharing, "keep") != 0 && strcmp(sharing, "split") != 0)
        return usage_error("--sharing expects keep or split, not \"%s\"", sharing);
    manifest->threads = threads;

    bool ok = read_source(manifest, arguments, messages);
    if (ok) {
        manifest->splits = sharing ? strcmp(sharing, "split") == 0 : manifest->splits;
        settings_merge(&manifest->shared, &arguments->settings);
        resolve_pipelines(manifest, messages);
    }
    return messages_flush(messages);
}

void manifest_close(struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        pipeline_free(&manifest->pipelines[i].pipeline);
        free(manifest->pipelines[i].name);
    }
    for (size_t i = 0; i < manifest->module_count; i++) {
        module_destroy(manifest->modules[i]);
        free(manifest->places[i]);
    }
    for (size_t i = 0; i < manifest->searched_count; i++)
        free(manifest->searched[i]);
    free(manifest->searched);
    free(manifest->pipelines);
    free(manifest->modules);
    free(manifest->places);
    json_decref(manifest->module_index);
    settings_free(&manifest->shared);
    free(manifest->folder);
    free(manifest->path);
}

struct batching {
    size_t count, size;
    void (*work)(void *user, size_t index);
    void *user;
};

static void work_on_batch(void *user, size_t batch)
{
    const struct batching *batching = user;
    size_t first = batch * batching->size;
    for (size_t i = first; i < first + batching->size && i < batching->count; i++)
        batching->work(batching->user, i);
}

/* Neighbours tend to share modules, so they go to one thread; two would both validate them. */
void manifest_for_each_pipeline(const struct manifest *manifest,
                                void (*work)(void *user, size_t index), void *user)
{
    enum { BATCHES_PER_THREAD = 64 };
    size_t count = manifest->pipeline_count;
    struct batching batching = {count, count / manifest->threads / BATCHES_PER_THREAD + 1, work,
                                user};
    os_parallel_for((count + batching.size - 1) / batching.size, manifest->threads, work_on_batch,
                    &batching);
}

static void print_error(const struct manifest *manifest, const struct listed_pipeline *listed,
                        const struct message *message)
{
    char *own_place = listed->line ? format("%s:%zu", manifest->path, listed->line) : NULL;
    char *text = format("pipeline \"%s\": %s", listed->name, message->text);
    print_message(SEVERITY_ERROR, message->place ? message->place : own_place, text);
    free(text);
    free(own_place);
}

size_t manifest_print_messages(struct manifest *manifest)
{
    json_t *printed = map_create();
    size_t failed = 0;
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        const struct listed_pipeline *listed = &manifest->pipelines[i];
        const struct messages *messages = &listed->pipeline.messages;
        failed += messages->failed;
        for (size_t j = 0; j < messages->count; j++) {
            const struct message *message = &messages->items[j];
            char *key = format("%s\n%s", message->place ? message->place : "", message->text);
            if (message->severity == SEVERITY_ERROR)
                print_error(manifest, listed, message);
            else if (map_add(printed, key))
                print_message(message->severity, message->place, message->text);
            free(key);
        }
    }
    json_decref(printed);
    return failed;
}
