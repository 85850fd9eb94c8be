/* Programs often end without destroying their device, so the file is whole after every pipeline:
 * one write puts a new line over the closing brackets, and the brackets after it. Only what others
 * have added since the last call is read, so a capture is linear in its pipelines.
 */
#include "manifest.h"

#include "platform/platform.h"
#include "table.h"

#include <errno.h>
#include <jansson.h>
#include <xxhash.h>

#define CLOSING "]}"
#define TAIL "\n" CLOSING "\n"

struct manifest {
    struct os_mutex *mutex;
    char *head;             /* an empty manifest, without its closing brackets */
    struct record *entries; /* by the hash of their line */
    size_t end;             /* of what has been read: where the tail was, or 0 */
};

struct manifest *manifest_create(void)
{
    struct manifest *manifest = calloc(1, sizeof *manifest);
    json_t *empty = json_pack("{si ss s[]}", "format", 1, "sharing", "split", "pipelines");

    if (manifest && (manifest->head = json_dumps(empty, 0)) &&
        (manifest->mutex = os_mutex_create())) {
        manifest->head[strlen(manifest->head) - strlen(CLOSING)] = 0;
    } else {
        manifest_destroy(manifest);
        manifest = NULL;
    }
    json_decref(empty);
    return manifest;
}

static void forget(struct manifest *manifest)
{
    for (struct record *entry; (entry = manifest->entries);) {
        HASH_DEL(manifest->entries, entry);
        free(entry);
    }
    manifest->end = 0;
}

void manifest_destroy(struct manifest *manifest)
{
    if (!manifest)
        return;
    forget(manifest);
    os_mutex_destroy(manifest->mutex);
    free(manifest->head);
    free(manifest);
}

static bool has_entry(const struct manifest *manifest, uint64_t key)
{
    struct record *entry;

    HASH_FIND(hh, manifest->entries, &key, sizeof key, entry);
    return entry != NULL;
}

/* False if memory ran out. */
static bool note_entries(struct manifest *manifest, const char *text, const char *tail)
{
    for (const char *line = strchr(text, '\n'), *end; line < tail; line = end) {
        end = strchr(++line, '\n');

        uint64_t key = XXH3_64bits(line, (size_t)(end - line) - (end[-1] == ','));
        if (has_entry(manifest, key))
            continue;

        struct record *entry = calloc(1, sizeof *entry);
        if (!entry)
            return false;
        entry->key = key;
        HASH_ADD(hh, manifest->entries, key, sizeof key, entry);
        if (!entry->hh.tbl) {
            free(entry);
            return false;
        }
    }
    return true;
}

static const char *read_additions(struct manifest *manifest, FILE *file)
{
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;

    if (size < 0)
        return strerror(errno);
    if ((size_t)size < manifest->end + strlen(TAIL))
        forget(manifest); /* the file is new, or has been replaced */
    if (!size)
        return NULL;

    size_t length = (size_t)size - manifest->end;
    char *text = calloc(length + 1, 1);
    const char *fault = NULL;
    if (!text)
        return strerror(ENOMEM);
    if (fseek(file, (long)manifest->end, SEEK_SET) != 0 || fread(text, 1, length, file) != length)
        fault = strerror(EIO);
    else if (strlen(text) != length || length < strlen(TAIL) ||
             strcmp(text + length - strlen(TAIL), TAIL) != 0 ||
             (!manifest->end && strncmp(text, manifest->head, strlen(manifest->head)) != 0))
        fault = "it is not as the layer wrote it; capture into another folder";
    else if (!note_entries(manifest, text, text + length - strlen(TAIL)))
        fault = strerror(ENOMEM);
    else
        manifest->end = (size_t)size - strlen(TAIL);
    free(text);
    return fault;
}

static int write_at(FILE *file, size_t offset, const char *text)
{
    size_t length = strlen(text);

    if (fseek(file, (long)offset, SEEK_SET) == 0 && fwrite(text, 1, length, file) == length)
        return 0;
    return errno ? errno : EIO;
}

static const char *append(const struct manifest *manifest, FILE *file, const char *entry)
{
    const char *before = !manifest->end ? manifest->head : manifest->entries ? "," : "";
    size_t room = strlen(before) + strlen(entry) + sizeof "\n" TAIL;
    char *text = malloc(room);

    if (!text)
        return strerror(ENOMEM);
    snprintf(text, room, "%s\n%s" TAIL, before, entry);

    int error = write_at(file, manifest->end, text);
    if (error && os_truncate(file, manifest->end) == 0 && manifest->end)
        write_at(file, manifest->end, TAIL);
    free(text);
    return error ? strerror(error) : NULL;
}

const char *manifest_add(struct manifest *manifest, const char *path, const char *entry)
{
    /* Only this mode makes a missing file without emptying one that exists. */
    FILE *file = os_open(path, "ab");

    if (file)
        fclose(file);
    file = file ? os_open(path, "r+b") : NULL;
    if (!file)
        return strerror(errno);
    setvbuf(file, NULL, _IONBF, 0);

    os_lock(manifest->mutex);
    int error = os_lock_file(file, true);
    const char *fault = error ? strerror(error) : read_additions(manifest, file);
    if (!fault && !has_entry(manifest, XXH3_64bits(entry, strlen(entry))))
        fault = append(manifest, file, entry);
    /* Closing the file would not free it if a child has been started meanwhile. */
    os_lock_file(file, false);
    os_unlock(manifest->mutex);
    fclose(file);
    return fault;
}
