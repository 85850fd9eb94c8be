#include "paths.h"

#include "text.h"

#include <stdlib.h>
#include <string.h>

char *path_join(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (!length || os_root_length(path))
        return copy_string(path);
    return format("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", path);
}

char *path_normalize(const char *path)
{
    char *current = os_root_length(path) ? NULL : os_current_folder();
    char *whole = path_join(current ? current : "", path);
    free(current);

    char *start = whole + os_root_length(whole), *to = start;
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
    return format("%.*s", (int)(length > os_root_length(path) ? length - 1 : length), path);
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
