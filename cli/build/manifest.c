#include "manifest.h"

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

struct module *manifest_add_module(struct manifest *manifest, const char *path)
{
    size_t index = manifest->module_count++;
    manifest->modules = with_room(manifest->modules, index, sizeof *manifest->modules);
    manifest->places = with_room(manifest->places, index, sizeof *manifest->places);
    manifest->places[index] = path_normalize(path);
    return manifest->modules[index] = module_create(path);
}

struct module *manifest_module(struct manifest *manifest, const char *path)
{
    const struct map_item *known = map_find(&manifest->module_index, path);
    if (known)
        return manifest->modules[known->number];

    char *joined = path_join(manifest->folder, path), *place = path_normalize(joined);
    size_t index = manifest->module_count;
    if ((known = map_find(&manifest->module_index, place))) {
        index = known->number;
    } else {
        manifest_add_module(manifest, joined);
        map_item(&manifest->module_index, place)->number = index;
    }
    free(place);
    /* With a symbolic link, "a/../b.spv" need not be "b.spv". */
    bool is_other = known && !is_same_file(joined, manifest->modules[index]->path);
    free(joined);
    if (is_other)
        return NULL;
    map_item(&manifest->module_index, path)->number = index;
    return manifest->modules[index];
}

struct loading {
    size_t limit;
    struct module **modules;
    atomic_size_t bytes;
};

static void load_module(void *user, size_t index)
{
    struct loading *loading = user;
    struct module *module = loading->modules[index];
    if (module_load(module) && module->file.kind == OS_FILE &&
        atomic_fetch_add(&loading->bytes, module->word_count * sizeof(uint32_t)) > loading->limit)
        module_release_words(module);
}

void manifest_load_modules(struct manifest *manifest)
{
    struct loading loading = {.limit = manifest->was_built ? 0 : RESIDENT_BYTE_LIMIT,
                              .modules = manifest->modules};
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

void manifest_close(struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        pipeline_free(&manifest->pipelines[i].pipeline);
        free(manifest->pipelines[i].name);
        json_decref(manifest->pipelines[i].user);
        json_decref(manifest->pipelines[i].stage_users);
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
    map_clear(&manifest->module_index);
    settings_free(&manifest->shared);
    free(manifest->folder);
    free(manifest->path);
    json_decref(manifest->user);
}

size_t manifest_count_sharing(const struct manifest *manifest, bool splits)
{
    size_t count = 0;
    for (size_t i = 0; i < manifest->pipeline_count; i++)
        count += manifest->pipelines[i].splits == splits;
    return count;
}

void manifest_number_entries(const struct manifest *manifest, size_t number)
{
    for (size_t i = 0; i < manifest->module_count; i++) {
        const struct module *module = manifest->modules[i];
        for (size_t j = 0; module->entries && j <= module->entry_count; j++)
            module->entries[j].number = number;
    }
}

struct listed_pipeline *manifest_find(const struct manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        if (strcmp(manifest->pipelines[i].name, name) == 0)
            return &manifest->pipelines[i];
    }
    return NULL;
}

const char *sharing_name(bool splits)
{
    return splits ? "split" : "keep";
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
    char *text = listed->name ? format("pipeline \"%s\": %s", listed->name, message->text)
                              : copy_string(message->text);
    print_message(SEVERITY_ERROR, message->place ? message->place : own_place, text);
    free(text);
    free(own_place);
}

size_t manifest_print_messages(struct manifest *manifest)
{
    struct map printed = {0};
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
            else if (map_add(&printed, key))
                print_message(message->severity, message->place, message->text);
            free(key);
        }
    }
    map_clear(&printed);
    return failed;
}
