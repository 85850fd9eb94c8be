/* The captured manifest.
 *
 * Programs often end without destroying their device, so the file is whole
 * after every pipeline: one write puts a new line over the closing brackets,
 * and the brackets after it.
 */
#define _DEFAULT_SOURCE

#include "record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <sys/file.h>
#include <unistd.h>
#endif

#define HEAD "{\"format\": 1, \"sharing\": \"split\", \"pipelines\": ["
#define TAIL "\n]}\n"

enum { MANIFEST_SIZE_LIMIT = 1 << 30 };

/* Waits until no other thread or process holds the lock. Closing the file frees it,
 * unless a child was started meanwhile, so it is also freed by hand. */
static int lock_file(FILE *file, bool lock)
{
#ifdef _WIN32
    /* A byte far past the end, since Windows keeps readers out of a locked range. */
    OVERLAPPED place = {.OffsetHigh = 1};
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file));
    BOOL done = lock ? LockFileEx(handle, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place)
                     : UnlockFileEx(handle, 0, 1, 0, &place);

    return done ? 0 : EACCES;
#else
    while (flock(fileno(file), lock ? LOCK_EX : LOCK_UN) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
#endif
}

static int write_at(FILE *file, size_t offset, const char *text)
{
    size_t length = strlen(text);

    if (fseek(file, (long)offset, SEEK_SET) == 0 && fwrite(text, 1, length, file) == length)
        return 0;
    return errno ? errno : EIO;
}

static void restore_tail(FILE *file, size_t offset)
{
#ifdef _WIN32
    int error = _chsize(_fileno(file), (long)offset);
#else
    int error = ftruncate(fileno(file), (off_t)offset);
#endif
    if (!error && offset)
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
    int error = lock_file(file, true);
    if (!error)
        error = os_read_file(path, MANIFEST_SIZE_LIMIT, &old, &size);

    const char *fault = error ? strerror(error) : extend(file, old, size, entry);
    free(old);
    lock_file(file, false);
    fclose(file);
    return fault;
}
