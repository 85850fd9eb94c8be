/* Each file is first written beside its place. Only when all are whole are they renamed. */
#include "outputs.h"

#include "map.h"
#include "paths.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct output {
    char *path, *temporary, *owned;
    const void *data;
    size_t size;
    bool is_stream; /* written through, as it cannot be replaced */
};

static json_t *inputs; /* paths by identity */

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
    if (!inputs)
        inputs = map_create();
    if (file.kind == OS_FILE)
        map_put(inputs, identity_of(file).key, json_string_nocheck(path));
}

bool may_write(const char *path, struct messages *messages)
{
    if (is_standard_output(path))
        return true;
    struct os_file file = os_inspect(path);
    const json_t *input = json_object_get(inputs, identity_of(file).key);
    if (file.kind == OS_FILE && input) {
        return fail(messages, "%s: writing it would overwrite the input %s; choose another place",
                    path, json_string_value(input));
    }
    return file.kind != OS_FOLDER || fail(messages, "%s: cannot write it: it is a folder", path);
}

bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static void add(struct outputs *outputs, struct output output)
{
    outputs->items = with_room(outputs->items, outputs->count, sizeof output);
    outputs->items[outputs->count++] = output;
}

void outputs_add(struct outputs *outputs, const char *folder, const char *name, const void *data,
                 size_t size)
{
    add(outputs, (struct output){.path = path_join(folder, name), .data = data, .size = size});
}

void outputs_add_named(struct outputs *outputs, const char *path, struct text text)
{
    struct os_file file = os_inspect(path);
    add(outputs,
        (struct output){
            .path = copy_string(path),
            .owned = text.data,
            .data = text.data,
            .size = text.size,
            .is_stream = is_standard_output(path) || file.kind == OS_DEVICE || file.is_link,
        });
}

static bool check_places(const struct outputs *outputs, struct messages *messages)
{
    json_t *places = map_create();
    for (size_t i = 0; i < outputs->count && !messages->failed; i++) {
        const char *path = outputs->items[i].path;
        char *place = path_normalize(path);
        if (!map_add(places, place))
            fail(messages, "%s: two outputs would be written to it", path);
        else
            may_write(path, messages);
        free(place);
    }
    json_decref(places);
    return !messages->failed;
}

static bool is_unchanged(const struct output *output)
{
    struct os_file file = os_inspect(output->path);
    void *data;
    size_t size;
    if (file.kind != OS_FILE || file.size != output->size ||
        os_read_file(output->path, output->size, &data, &size) != 0)
        return false;
    bool same = size == output->size && memcmp(data, output->data, size) == 0;
    free(data);
    return same;
}

static bool succeeded(int error, const struct output *output, struct messages *messages)
{
    return !error || fail(messages, "%s: cannot write it: %s", output->path, strerror(error));
}

static bool write_temporary(struct output *output, struct messages *messages)
{
    char *folder = path_folder(output->path);
    int error = *folder ? os_make_folders(folder) : 0;
    if (error)
        fail(messages, "%s: cannot make the folder: %s", folder, strerror(error));
    free(folder);
    if (error)
        return false;
    if (strlen(path_name(output->path)) > 255) /* only the rename would find out */
        return succeeded(ENAMETOOLONG, output, messages);
    return succeeded(os_write_beside(output->path, output->data, output->size, &output->temporary),
                     output, messages);
}

static bool write_stream(const struct output *output, struct messages *messages)
{
    FILE *file = is_standard_output(output->path) ? stdout : os_open(output->path, "wb");
    bool whole =
        file && fwrite(output->data, 1, output->size, file) == output->size && !fflush(file);
    int error = whole ? 0 : errno;
    if (file && file != stdout)
        fclose(file);
    return succeeded(error, output, messages);
}

bool outputs_commit(struct outputs *outputs, struct messages *messages)
{
    struct output *const begin = outputs->items;
    bool ok = check_places(outputs, messages);
    outputs->written = 0;

    for (size_t i = 0; ok && i < outputs->count; i++) {
        if (!begin[i].is_stream && !(outputs->skips_unchanged && is_unchanged(&begin[i])))
            ok = write_temporary(&begin[i], messages);
    }
    for (size_t i = 0; ok && i < outputs->count; i++) {
        if (begin[i].is_stream)
            ok = write_stream(&begin[i], messages);
    }

    os_hold_signals(true);
    for (size_t i = 0; i < outputs->count; i++) {
        struct output *output = &begin[i];
        if (output->temporary) {
            ok = ok && succeeded(os_rename(output->temporary, output->path), output, messages);
            outputs->written += ok;
            if (!ok)
                os_remove(output->temporary);
        }
        free(output->temporary);
        free(output->owned);
        free(output->path);
    }
    os_hold_signals(false);

    free(outputs->items);
    outputs->items = NULL;
    outputs->count = 0;
    return ok;
}
