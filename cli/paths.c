#include "paths.h"

#include "text.h"

#include <stdlib.h>
#include <string.h>

/* The length of the "/", "C:/" or "//" that an absolute path starts with; otherwise 0. */
static size_t root_length(const char *path)
{
    if (OS_HAS_DRIVES && path[0] && path[1] == ':' && path[2] == '/')
        return 3;
    if (OS_HAS_DRIVES && path[0] == '/' && path[1] == '/')
        return 2;
    return path[0] == '/';
}

bool path_is_absolute(const char *path)
{
    return root_length(path) > 0;
}

char *path_join(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (!length || path_is_absolute(path))
        return copy_string(path);
    return format("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", path);
}

char *path_normalize(const char *path)
{
    char *current = path_is_absolute(path) ? NULL : os_current_folder();
    char *whole = path_join(current ? current : "", path);
    free(current);

    char *start = whole + root_length(whole), *to = start;
    for (const char *from = start; *from; from += *from == '/') {
        size_t length = strcspn(from, "/");
        if (length == 2 && from[0] == '.' && from[1] == '.') {
            while (to > start && *--to != '/')
                continue;
        } else if (length > 1 || (length == 1 && from[0] != '.')) {
            if (to > start)
                *to++ = '/';
            memmove(to, from, length);
            to += length;
        }
        from += length;
    }
    *to = 0;
    return whole;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    return format("%.*s", (int)(length > root_length(path) ? length - 1 : length), path);
}

char *path_stem(const char *path)
{
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot > name ? format("%.*s", (int)(dot - path), path) : copy_string(path);
}

void path_use_slashes(char *path)
{
    for (; OS_HAS_DRIVES && *path; path++) {
        if (*path == '\\')
            *path = '/';
    }
}
