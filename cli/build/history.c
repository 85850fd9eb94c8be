/* The file is a digest of its other lines, a line with the modules, and a line for each unit: a key
 * and the results. The key is a digest of all that those depend on, and a module counts only while
 * it has the bytes that we wrote. So a stale, damaged or foreign file can only cost time. */
#include "history.h"

#include "cli/base/paths.h"
#include "cli/files/spirv_tools.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HISTORY_SIZE_LIMIT = 1 << 30 };

static void add_field(struct text *key, const char *text)
{
    text_append(key, text ? "+" : "-", 1);
    text_append(key, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_settings(struct text *key, const struct settings *settings)
{
    text_add(key, "%" PRIx64 " %d %zu %zu %zu", settings->flags, (int)settings->topology,
             settings->spec_count, settings->keep_count, settings->color_target_count);
    for (size_t i = 0; i < settings->spec_count; i++) {
        const spvlink_spec *spec = &settings->specs[i];
        text_add(key, " %d %" PRIu32 " %d %" PRIx64, (int)spec->stage, spec->id, (int)spec->kind,
                 spec->as.bits);
    }
    for (size_t i = 0; i < settings->keep_count; i++)
        text_add(key, " %d %" PRIu32, (int)settings->keeps[i].stage, settings->keeps[i].location);
    for (size_t i = 0; i < settings->color_target_count; i++)
        text_add(key, " %" PRIu32 " %" PRIu32, settings->color_targets[i].write_mask,
                 settings->color_targets[i].blends);
    add_field(key, settings->target_env);
    add_field(key, settings->disabled_passes);
}

static void add_pipeline(struct text *key, const struct listed_pipeline *listed)
{
    const struct pipeline *pipeline = &listed->pipeline;
    const json_t *users[] = {listed->user, listed->stage_users};
    add_field(key, listed->name);
    for (size_t i = 0; i < COUNT_OF(users); i++) {
        if (users[i])
            text_add_json(key, users[i], JSON_COMPACT);
        add_field(key, NULL);
    }
    text_add(key, "%d %d %d %zu ", listed->splits, listed->has_own_sharing, pipeline->is_lone,
             pipeline->stage_count);
    add_settings(key, &pipeline->settings);
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        const struct entry *entry = pipeline->entries[i];
        text_add(key, "%d %td", (int)entry->kind, pipeline->sources[i] - pipeline->inputs);
        add_field(key, entry->name);
        add_field(key, entry->output);
        add_field(key, entry->module->path);
        add_field(key, entry->module->digest);
    }
}

/* False for a unit that has to do more than leave its results. */
static bool make_key(const struct history *history, const struct group *unit, char key[DIGEST_SIZE])
{
    const struct arguments *arguments = history->build->arguments;
    struct text text = {0};
    bool is_quiet = true;
    text_add(&text, "%s %s %s %d %d %d %d", history->program, spvlink_version(),
             spirv_tools_version(), !arguments->report, !arguments->html, !arguments->verbose,
             !arguments->header);
    for (size_t i = 0; i < unit->count; i++) {
        const struct settings *settings = &unit->pipelines[i]->settings;
        is_quiet &= !(settings->flags & SETTING_VERIFY) && !settings->dump_folder;
        add_pipeline(&text, (const struct listed_pipeline *)unit->pipelines[i]);
    }
    bytes_digest(text.data, text.size, key);
    free(text.data);
    return is_quiet;
}

static struct record *record_of(const struct history *history, const struct pipeline *pipeline)
{
    const struct build *build = history->build;
    return &build->records[(const struct listed_pipeline *)pipeline - build->manifest.pipelines];
}

/* NULL if some text is not UTF-8. */
static json_t *pack_results(const struct record *record, const struct messages *messages)
{
    json_t *said = json_array();
    for (size_t i = 0; i < messages->count && said; i++) {
        const struct message *message = &messages->items[i];
        if (json_array_append_new(said, json_pack("[i s s]", (int)message->severity,
                                                  message->place ? message->place : "",
                                                  message->text)) != 0) {
            json_decref(said);
            said = NULL;
        }
    }
    return json_pack("[s s s? s? s? s? s? I I I I o]", record->files, record->listing,
                     record->report, record->page, record->grids, record->hashes, record->loss,
                     (json_int_t)record->locations[BEFORE], (json_int_t)record->locations[AFTER],
                     (json_int_t)record->components[BEFORE], (json_int_t)record->components[AFTER],
                     said);
}

static void unpack_results(const json_t *packed, struct record *record, struct messages *messages)
{
    char **texts[] = {&record->files, &record->listing, &record->report, &record->page,
                      &record->grids, &record->hashes,  &record->loss};
    size_t *numbers[] = {&record->locations[BEFORE], &record->locations[AFTER],
                         &record->components[BEFORE], &record->components[AFTER]};
    size_t at = 0, i;
    for (i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = copy_string(json_string_value(json_array_get(packed, at++)));
    for (i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = (size_t)json_integer_value(json_array_get(packed, at++));
    json_t *message;
    json_array_foreach (json_array_get(packed, at), i, message) {
        int severity;
        const char *place, *text;
        if (json_unpack(message, "[i s s]", &severity, &place, &text) == 0)
            messages_add(messages, severity == SEVERITY_NOTE ? SEVERITY_NOTE : SEVERITY_WARNING,
                         *place ? place : NULL, "%s", text);
    }
}

/* Reads a module of an earlier build, if it is in the folder, is as that build wrote it, and is
 * not an input now. */
static bool read_own_module(const struct history *history, const char *name, void **data,
                            size_t *size)
{
    const char *expected = json_string_value(json_object_get(history->files, name));
    char digest[DIGEST_SIZE], *padded = format("/%s/", name);
    path_use_slashes(padded);
    char *path = path_join(history->build->arguments->output, name);
    struct os_file file = os_inspect(path);
    *data = NULL;
    bool is_own = expected && !os_root_length(name) && !strstr(padded, "/../") &&
                  !is_protected_input(file) && file_digest(path, file, digest, data, size) &&
                  strcmp(digest, expected) == 0;
    free(path);
    free(padded);
    return is_own;
}

/* Adds the modules of one pipeline's results; false if one is missing or has changed. */
static bool find_modules(const struct history *history, const json_t *packed, struct map *found)
{
    const char *list = json_string_value(json_array_get(packed, 0));
    json_t *names = list ? json_loads(list, 0, NULL) : NULL;
    bool is_whole = json_array_size(names);
    for (size_t i = 0; is_whole && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        is_whole = name;
        if (name && map_add(found, name)) {
            struct map_item *item = map_item(found, name);
            is_whole = read_own_module(history, name, &item->value, &item->number);
        }
    }
    json_decref(names);
    return is_whole;
}

static void reuse_unit(void *user, size_t index)
{
    struct history *history = user;
    struct build *build = history->build;
    const struct group *unit = &history->units.items[index];
    struct unit_state *state = &history->states[index];
    const struct map_item *known =
        make_key(history, unit, state->key) ? map_find(&history->results, state->key) : NULL;
    json_t *results = known ? json_loads(history->text + known->number, 0, NULL) : NULL;
    struct map found = {0};
    bool holds = json_array_size(results) == unit->count;
    for (size_t i = 0; holds && i < unit->count; i++)
        holds = find_modules(history, json_array_get(results, i), &found);

    if (holds && known) {
        state->results = history->text + known->number;
        map_for_each (module, &found) {
            const char *digest = json_string_value(json_object_get(history->files, module->key));
            if (build_note_module(build, module->key, digest, module->value, module->number))
                outputs_keep(&build->outputs, build->arguments->output, module->key);
        }
        for (size_t i = 0; i < unit->count; i++) {
            ((struct listed_pipeline *)unit->pipelines[i])->is_reused = true;
            unpack_results(json_array_get(results, i), record_of(history, unit->pipelines[i]),
                           &unit->pipelines[i]->messages);
        }
    }
    map_clear(&found);
    json_decref(results);
}

/* Ends the line at `*at`, and moves on to the next. */
static char *take_line(char **at)
{
    char *line = *at, *end = line + strcspn(line, "\n");
    *at = end + (*end != 0);
    *end = 0;
    return line;
}

static void read_history(struct history *history)
{
    char *path = path_join(history->build->arguments->output, HISTORY_NAME), digest[DIGEST_SIZE];
    if (os_inspect(path).kind == OS_FILE &&
        os_read_text(path, HISTORY_SIZE_LIMIT, &history->text) == 0) {
        char *rest = history->text;
        const char *expected = take_line(&rest);
        bytes_digest(rest, strlen(rest), digest);
        if (strcmp(digest, expected) == 0)
            history->files = json_loads(take_line(&rest), 0, NULL);
        while (history->files && *rest) {
            const char *key = take_line(&rest);
            map_item(&history->results, key)->number = (size_t)(take_line(&rest) - history->text);
        }
    }
    free(path);
}

void history_reuse(struct history *history, struct build *build)
{
    *history = (struct history){.build = build, .units = groups_form(&build->manifest, true)};
    history->states = allocate(history->units.count, sizeof *history->states);
    /* Two builds of one version need not give the same results. */
    char *program = os_own_path();
    void *data = NULL;
    size_t size;
    if (program)
        file_digest(program, os_inspect(program), history->program, &data, &size);
    free(data);
    free(program);
    read_history(history);
    os_parallel_for(history->units.count, build->manifest.threads, reuse_unit, history);
}

static void save_unit(const struct history *history, size_t index, struct text *text)
{
    const struct group *unit = &history->units.items[index];
    const struct unit_state *state = &history->states[index];
    if (state->results) {
        text_add(text, "%s\n%s\n", state->key, state->results);
        return;
    }
    json_t *results = json_array();
    for (size_t i = 0; i < unit->count; i++) {
        const struct messages *messages = &unit->pipelines[i]->messages;
        if (!messages->failed)
            json_array_append_new(results,
                                  pack_results(record_of(history, unit->pipelines[i]), messages));
    }
    if (json_array_size(results) == unit->count) {
        text_add(text, "%s\n", state->key);
        text_add_json(text, results, JSON_COMPACT);
        text_add(text, "\n");
    }
    json_decref(results);
}

static bool is_up_to_date(const struct history *history)
{
    bool is_so = map_count(&history->results) == history->units.count &&
                 json_object_size(history->files) == map_count(&history->build->stored);
    for (size_t i = 0; is_so && i < history->units.count; i++)
        is_so = history->states[i].results;
    return is_so;
}

void history_save(struct history *history)
{
    struct build *build = history->build;
    if (is_up_to_date(history)) {
        outputs_keep(&build->outputs, build->arguments->output, HISTORY_NAME);
        return;
    }
    json_t *files = json_object(), *digest;
    const char *name;
    json_object_foreach (history->files, name, digest) {
        char *path = path_join(build->arguments->output, name);
        if (!map_find(&build->stored, name) && os_inspect(path).kind == OS_FILE)
            json_object_set(files, name, digest);
        free(path);
    }
    map_for_each (item, &build->stored)
        json_object_set_new(files, item->key,
                            json_string(((const struct stored_module *)item->value)->digest));

    struct text text = {0};
    text_add(&text, "%*s\n", DIGEST_SIZE - 1, "");
    text_add_json(&text, files, JSON_COMPACT | JSON_SORT_KEYS);
    text_add(&text, "\n");
    for (size_t i = 0; i < history->units.count; i++)
        save_unit(history, i, &text);
    bytes_digest(text.data + DIGEST_SIZE, text.size - DIGEST_SIZE, text.data);
    text.data[DIGEST_SIZE - 1] = '\n';
    outputs_add(&build->outputs, build->arguments->output, HISTORY_NAME, text.data, text.size);
    free(text.data);
    json_decref(files);
}

/* Also removes the folders that this leaves empty, below the output folder. */
static int remove_module(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    int error = os_remove(path);
    const char *inside = path + strlen(path) - strlen(name);
    for (char *slash; !error && (slash = strrchr(inside, '/'));) {
        *slash = 0;
        if (os_inspect(path).is_link || os_remove(path) != 0)
            break;
    }
    free(path);
    return error;
}

size_t history_clean(const struct history *history, struct messages *messages)
{
    const struct build *build = history->build;
    size_t removed = 0, size;
    /* An old name may lead to a new result, through a link or where case does not count. */
    map_for_each (item, &build->stored) {
        char *path = path_join(build->arguments->output, item->key);
        protect_input(path, os_inspect(path));
        free(path);
    }
    const char *name;
    json_t *digest;
    json_object_foreach (history->files, name, digest) {
        char *path = path_join(build->arguments->output, name);
        void *data = NULL;
        if (!os_inspect(path).is_link && read_own_module(history, name, &data, &size)) {
            int error = remove_module(build->arguments->output, name);
            if (error)
                fail(messages, "%s: cannot remove it: %s", path, strerror(error));
            removed += !error;
        }
        free(data);
        free(path);
    }
    return removed;
}

void history_close(struct history *history)
{
    groups_free(&history->units);
    map_clear(&history->results);
    json_decref(history->files);
    free(history->states);
    free(history->text);
}
