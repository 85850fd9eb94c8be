/* Each file is first written beside its place. Only when all are whole are they renamed.
 *
 * A path is judged by its place: where it will lead once its missing folders have been made.
 */
#include "outputs.h"

#include "cli/base/paths.h"
#include "temporaries.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_LENGTH_LIMIT = 255 };

struct output {
    char *path, *place;
    struct temporary *temporary; /* NULL if the file is unchanged, or a stream */
    struct temporary *aside;     /* for the seal alone: where the old one waits */
    struct text stream;          /* written through, as a device cannot be replaced */
};

static struct os_mutex *lock; /* over `folders` and every struct outputs */
static struct map inputs;     /* paths by identity */
static struct map folders;    /* places by spelling; a place is swept when first counted */

void outputs_start(void)
{
    lock = checked(os_mutex_create());
}

struct identity {
    char key[40];
};

static struct identity identity_of(struct os_file file)
{
    struct identity identity;
    snprintf(identity.key, sizeof identity.key, "%" PRIx64 ":%" PRIx64, file.volume, file.index);
    return identity;
}

void protect_input(const char *path, struct os_file file)
{
    if (file.kind == OS_FILE && map_add(&inputs, identity_of(file).key))
        map_item(&inputs, identity_of(file).key)->value = copy_string(path);
}

bool is_protected_input(struct os_file file)
{
    return map_find(&inputs, identity_of(file).key);
}

bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* Takes over `error`, which may be NULL, and returns whether it was. */
static bool note_error(struct outputs *outputs, char *error)
{
    if (!error)
        return true;
    os_lock(lock);
    if (outputs->error)
        free(error);
    else
        outputs->error = error;
    os_unlock(lock);
    return false;
}

static char *write_error(const char *path, int error)
{
    return error ? format("%s: cannot write it: %s", path, strerror(error)) : NULL;
}

bool outputs_have_failed(struct outputs *outputs)
{
    os_lock(lock);
    bool failed = outputs->error;
    os_unlock(lock);
    return failed;
}

/* A link in the last position is not followed: the output replaces it. */
static char *place_of(const char *path)
{
    char *folder = path_folder(path);
    os_lock(lock);
    struct map_item *known = map_item(&folders, folder);
    if (!known->value) {
        os_unlock(lock);
        char *resolved = path_resolve(folder);
        bool is_littered = temporaries_may_be_left(resolved);
        os_lock(lock);
        free(known->value);
        known->value = resolved;
        if (map_item(&folders, resolved)->number++ == 0 && is_littered)
            temporaries_sweep(resolved);
    }
    char *place = path_join(known->value, path_name(path));
    os_unlock(lock);
    free(folder);
    return place;
}

/* Why nothing may be written there, or NULL. */
static char *objection(const char *path, const char *place)
{
    struct os_file file = os_inspect(place);
    const struct map_item *input = map_find(&inputs, identity_of(file).key);
    if (file.kind == OS_FILE && input) {
        return format("%s: writing it would overwrite the input %s; choose another place", path,
                      (const char *)input->value);
    }
    if (file.kind == OS_FOLDER || !*path_name(path))
        return format("%s: cannot write it: it is a folder", path);
    return write_error(path, strlen(path_name(place)) > NAME_LENGTH_LIMIT ? ENAMETOOLONG : 0);
}

void outputs_expect(struct outputs *outputs, const char *path)
{
    if (!path || is_standard_output(path))
        return;
    char *place = path_resolve(path);
    note_error(outputs, objection(path, place));
    free(place);
}

/* False if another output has the place, or one has failed. */
static bool take_place(struct outputs *outputs, const char *path, const char *place)
{
    char *key = copy_string(place);
    for (char *at = key; OS_IGNORES_CASE && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    os_lock(lock);
    bool is_new = map_add(&outputs->places, key), has_failed = outputs->error;
    os_unlock(lock);
    free(key);
    return !has_failed &&
           (is_new || note_error(outputs, format("%s: two outputs would be written to it", path)));
}

static bool claim(struct outputs *outputs, const char *path, const char *place)
{
    return take_place(outputs, path, place) && note_error(outputs, objection(path, place));
}

static bool make_folder(struct outputs *outputs, const char *folder)
{
    os_lock(lock);
    int error = temporary_folders(&outputs->made, folder);
    os_unlock(lock);
    return !error ||
           note_error(outputs, format("%s: cannot make the folder: %s", folder, strerror(error)));
}

void outputs_reserve(struct outputs *outputs, const char *folder)
{
    if (!outputs_have_failed(outputs) && make_folder(outputs, folder))
        os_reserve_folder(folder);
}

static bool holds(const char *place, const void *wanted, size_t wanted_size)
{
    struct os_file file = os_inspect(place);
    void *data;
    size_t size;
    if (file.kind != OS_FILE || file.size != wanted_size ||
        os_read_inspected(place, file, wanted_size, &data, &size) != 0)
        return false;
    bool same = size == wanted_size && memcmp(data, wanted, size) == 0;
    free(data);
    return same;
}

static struct temporary *name_temporary(struct outputs *outputs, const char *place)
{
    os_lock(lock);
    struct temporary *temporary = temporary_beside(&outputs->made, place);
    os_unlock(lock);
    return temporary;
}

static void append(struct outputs *outputs, struct output output)
{
    os_lock(lock);
    outputs->items = with_room(outputs->items, outputs->count, sizeof output);
    outputs->items[outputs->count++] = output;
    outputs->written += output.temporary != NULL;
    os_unlock(lock);
}

/* Takes over the output's strings. */
static void stage(struct outputs *outputs, struct output output, const void *data, size_t size)
{
    char *folder = path_folder(output.path);
    if (claim(outputs, output.path, output.place) && make_folder(outputs, folder) &&
        !(outputs->skips_unchanged && holds(output.place, data, size))) {
        output.temporary = name_temporary(outputs, output.place);
        note_error(outputs,
                   write_error(output.path, temporary_write(output.temporary, data, size)));
    }
    free(folder);
    append(outputs, output);
}

void outputs_add(struct outputs *outputs, const char *folder, const char *name, const void *data,
                 size_t size)
{
    char *path = path_join(folder, name);
    stage(outputs, (struct output){.path = path, .place = place_of(path)}, data, size);
}

void outputs_keep(struct outputs *outputs, const char *folder, const char *name)
{
    char *path = path_join(folder, name), *place = place_of(path);
    take_place(outputs, path, place);
    free(place);
    free(path);
}

void outputs_add_seal(struct outputs *outputs, const char *folder, const char *name,
                      const void *data, size_t size)
{
    char *path = path_join(folder, name), *place = place_of(path);
    struct output seal = {.path = path, .place = place, .aside = name_temporary(outputs, place)};
    stage(outputs, seal, data, size);
}

/* "/dev/stdout" may lead to a plain file, which the shell has opened and still writes to. */
static bool is_stream(const char *path)
{
    return is_standard_output(path) || os_inspect(path).kind == OS_DEVICE ||
           strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           strncmp(path, "/proc/self/fd/", strlen("/proc/self/fd/")) == 0;
}

void outputs_add_named(struct outputs *outputs, const char *path, struct text text)
{
    struct output output = {.path = copy_string(path)};
    if (is_stream(path)) {
        text_append(&text, "", 0);
        output.stream = text;
        if (is_standard_output(path))
            claim(outputs, path, "/dev/stdout");
        else
            outputs_expect(outputs, path);
        append(outputs, output);
        return;
    }
    char *target = path_resolve(path), *own = place_of(path);
    output.place = place_of(target);
    if (strcmp(own, output.place) != 0)
        claim(outputs, path, own);
    stage(outputs, output, text.data, text.size);
    free(own);
    free(target);
    free(text.data);
}

void outputs_add_json(struct outputs *outputs, const char *path, json_t *value)
{
    struct text text = {0};
    text_add_json(&text, checked(value), JSON_INDENT(2));
    text_add(&text, "\n");
    outputs_add_named(outputs, path, text);
    json_decref(value);
}

static int write_stream(const struct output *output)
{
    const struct text *text = &output->stream;
    FILE *file = is_standard_output(output->path) ? stdout : os_open(output->path, "ab");
    bool whole = file && fwrite(text->data, 1, text->size, file) == text->size && !fflush(file);
    int error = whole ? 0 : errno;
    if (file && file != stdout)
        fclose(file);
    return error;
}

static int put_in_place(struct temporary *temporary, const char *place)
{
    int error = os_rename(temporary->path, place);
    temporary->exists = error != 0;
    return error;
}

/* Returns 0, or an errno value and the output at fault. Runs with signals held. */
static int rename_all(const struct outputs *outputs, const struct output *seal, bool replaces,
                      const struct output **culprit)
{
    int error = seal && replaces ? os_rename(seal->place, seal->aside->path) : ENOENT;
    *culprit = seal;
    if (error && error != ENOENT)
        return error;
    struct temporary *old_seal = error ? NULL : seal->aside;
    if (old_seal)
        old_seal->exists = true;

    for (size_t i = 0, done = 0; i < outputs->count; i++) {
        const struct output *output = *culprit = &outputs->items[i];
        if (output == seal || !output->temporary)
            continue;
        if ((error = put_in_place(output->temporary, output->place))) {
            if (old_seal && !done)
                put_in_place(old_seal, seal->place);
            return error;
        }
        done++;
    }
    *culprit = seal;
    struct temporary *new_seal = seal && seal->temporary ? seal->temporary : old_seal;
    return new_seal ? put_in_place(new_seal, seal->place) : 0;
}

static void publish(struct outputs *outputs)
{
    const struct output *seal = NULL, *culprit;
    bool replaces = false;
    for (size_t i = 0; i < outputs->count && !outputs->error; i++) {
        const struct output *output = &outputs->items[i];
        seal = output->aside ? output : seal;
        if (output->temporary) {
            enum os_file_kind kind = os_inspect(output->place).kind;
            replaces |= kind != OS_MISSING && !output->aside;
            if (kind == OS_FOLDER) /* made since, for another output */
                note_error(outputs, objection(output->path, output->place));
        }
    }
    for (size_t i = 0; i < outputs->count && !outputs->error; i++) {
        const struct output *output = &outputs->items[i];
        if (output->stream.data)
            note_error(outputs, write_error(output->path, write_stream(output)));
    }
    if (outputs->error)
        return;
    os_hold_signals(true);
    int error = rename_all(outputs, seal, replaces, &culprit);
    os_hold_signals(false);
    if (error)
        note_error(outputs, write_error(culprit->path, error));
}

bool outputs_commit(struct outputs *outputs, struct messages *messages)
{
    if (!messages->failed)
        publish(outputs);
    if (outputs->error)
        fail(messages, "%s", outputs->error);
    temporaries_remove(&outputs->made, !messages->failed);
    for (size_t i = 0; i < outputs->count; i++) {
        free(outputs->items[i].path);
        free(outputs->items[i].place);
        free(outputs->items[i].stream.data);
    }
    free(outputs->items);
    free(outputs->error);
    map_clear(&outputs->places);
    *outputs = (struct outputs){0};
    return !messages->failed;
}
