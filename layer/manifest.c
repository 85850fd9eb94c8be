/* Programs often end without destroying their device, so the file is whole
 * after every pipeline: one write puts a new line over the closing brackets,
 * and the brackets after it.
 */
#include "manifest.h"

#include "platform/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define HEAD "{\"format\": 1, \"sharing\": \"split\", \"pipelines\": ["
#define TAIL "\n]}\n"

enum { MANIFEST_SIZE_LIMIT = 1 << 30 };

static int write_at(FILE *file, size_t offset, const char *text)
{
    size_t length = strlen(text);

    if (fseek(file, (long)offset, SEEK_SET) == 0 && fwrite(text, 1, length, file) == length)
        return 0;
    return errno ? errno : EIO;
}

static void restore_tail(FILE *file, size_t offset)
{
    if (os_truncate(file, offset) == 0 && offset)
        write_at(file, offset, TAIL);
}

static const char *extend(FILE *file, const char *old, size_t size, const char *entry)
{
    if (size && (size < strlen(HEAD TAIL) || strncmp(old, HEAD, strlen(HEAD)) != 0 ||
                 strcmp(old + size - strlen(TAIL), TAIL) != 0))
        return "it is not as the layer wrote it; capture into another folder";
    if (strstr(old, entry))
        return NULL;

    size_t offset = size ? size - strlen(TAIL) : 0, room = strlen(entry) + sizeof HEAD "\n" TAIL;
    char *text = malloc(room);
    if (!text)
        return strerror(ENOMEM);
    snprintf(text, room, "%s\n%s" TAIL, !size ? HEAD : offset > strlen(HEAD) ? "," : "", entry);

    int error = write_at(file, offset, text);
    if (error)
        restore_tail(file, offset);
    free(text);
    return error ? strerror(error) : NULL;
}

const char *manifest_add(const char *path, const char *entry)
{
    /* Only this mode makes a missing file without emptying one that exists. */
    FILE *file = os_open(path, "ab");

    if (file)
        fclose(file);
    file = file ? os_open(path, "r+b") : NULL;
    if (!file)
        return strerror(errno);
    setvbuf(file, NULL, _IONBF, 0);

    void *old = NULL;
    size_t size = 0;
    int error = os_lock_file(file, true);
    if (!error)
        error = os_read_file(path, MANIFEST_SIZE_LIMIT, &old, &size);

    const char *fault = error ? strerror(error) : extend(file, old, size, entry);
    free(old);
    /* Closing the file would not free it if a child has been started meanwhile. */
    os_lock_file(file, false);
    fclose(file);
    return fault;
}
