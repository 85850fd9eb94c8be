/* Paths, whole files and folders, alike on every system. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

static bool is_separator(char letter)
{
    return letter == '/' || (OS_HAS_DRIVES && letter == '\\');
}

size_t os_root_length(const char *path)
{
    if (OS_HAS_DRIVES && path[0] && path[1] == ':' && is_separator(path[2]))
        return 3;
    if (!is_separator(path[0]))
        return 0;
    return OS_HAS_DRIVES && is_separator(path[1]) ? 2 : 1;
}

int os_read_file(const char *path, size_t limit, void **data, size_t *size)
{
    return os_read_inspected(path, os_inspect(path), limit, data, size);
}

int os_read_inspected(const char *path, struct os_file info, size_t limit, void **data,
                      size_t *size)
{
    if (info.kind == OS_FOLDER)
        return EISDIR;
    if (info.size > limit)
        return EFBIG;
    FILE *file = os_open(path, "rb");
    if (!file)
        return os_last_errno();
    (void)setvbuf(file, NULL, _IONBF, 0);
    int error = os_read_stream(file, (size_t)info.size, limit, data, size);
    fclose(file);
    return error;
}

int os_read_stream(FILE *file, size_t expected, size_t limit, void **data, size_t *size)
{
    /* A pipe has no size, so the buffer grows until a read falls short of filling it. */
    char *buffer = NULL;
    size_t filled = 0;
    int error = 0;
    for (size_t room = expected + 1; !error; room *= 2) {
        char *grown = realloc(buffer, room);
        if (!grown) {
            error = ENOMEM;
            break;
        }
        buffer = grown;
        filled += fread(buffer + filled, 1, room - filled, file);
        if (ferror(file))
            error = os_last_errno();
        else if (filled > limit)
            error = EFBIG;
        else if (filled < room)
            break;
    }
    if (error) {
        free(buffer);
        return error;
    }
    buffer[filled] = 0;
    *data = buffer;
    *size = filled;
    return 0;
}

int os_read_text(const char *path, size_t limit, char **text)
{
    void *data = NULL;
    size_t size = 0;
    int error = os_read_file(path, limit, &data, &size);
    if (error)
        return error;

    /* Our formats start with an ASCII character, so UTF-16 shows even without its mark. */
    char *read = data;
    bool big_endian = size >= 2 && (!read[0] || memcmp(read, "\xfe\xff", 2) == 0);
    if (big_endian || (size >= 2 && (!read[1] || memcmp(read, "\xff\xfe", 2) == 0))) {
        read = os_utf16_to_utf8(data, size, big_endian, &size);
        free(data);
    }
    if (!read || strlen(read) != size) {
        free(read);
        return EILSEQ;
    }
    if (strncmp(read, "\xef\xbb\xbf", 3) == 0)
        memmove(read, read + 3, size - 2);
    *text = read;
    return 0;
}

#define TEMPORARY_PREFIX ".spvlink-"

char *os_temporary_name(const char *path)
{
    static atomic_uint serial;
    int folder_length = (int)strlen(path);
    while (folder_length && !is_separator(path[folder_length - 1]))
        folder_length--;
    size_t room = (size_t)folder_length + 64;
    char *name = malloc(room);
    if (name) {
        snprintf(name, room, "%.*s" TEMPORARY_PREFIX "%lu-%u.tmp", folder_length, path,
                 os_process_id(), atomic_fetch_add(&serial, 1));
    }
    return name;
}

bool os_is_abandoned(const char *name)
{
    if (strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) != 0)
        return false;
    char *rest;
    unsigned long id = strtoul(name + strlen(TEMPORARY_PREFIX), &rest, 10);
    return id && *rest == '-' && strcmp(rest + 1 + strspn(rest + 1, "0123456789"), ".tmp") == 0 &&
           (id == os_process_id() || !os_process_exists(id));
}

int os_write_file(const char *path, const void *data, size_t size)
{
    char *temporary = os_temporary_name(path);
    if (!temporary)
        return ENOMEM;
    os_remove(temporary);
    int error = os_write_new(temporary, data, size);
    if (!error && (error = os_rename(temporary, path)))
        os_remove(temporary);
    free(temporary);
    return error;
}

int os_make_folders(const char *path)
{
    char prefix[OS_PATH_LIMIT];
    size_t length = strlen(path);
    if (length >= sizeof prefix)
        return ENAMETOOLONG;
    if (os_inspect(path).kind == OS_FOLDER || os_make_folder(path) == 0)
        return 0;

    /* Only the last outcome counts: a drive, a server or another thread may refuse the others. */
    int error = 0;
    for (size_t end = 1; end <= length; end++) {
        if (end < length && !is_separator(path[end]))
            continue;
        memcpy(prefix, path, end);
        prefix[end] = 0;
        int made = os_make_folder(prefix);
        if (made != ENOENT || !error || error == EEXIST)
            error = made;
    }
    if (os_inspect(path).kind == OS_FOLDER)
        return 0;
    return error && error != EEXIST ? error : ENOTDIR;
}
