#include "paths.h"

#include "text.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

char *path_join(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (!length || os_root_length(path))
        return copy_string(path);
    struct text joined = {0};
    text_append(&joined, folder, length);
    text_append(&joined, "/", folder[length - 1] != '/');
    text_append(&joined, path, strlen(path));
    return joined.data;
}

/* The command never changes it. "" if it has been removed. */
static const char *current_folder(void)
{
    static char *_Atomic known;
    if (!known) {
        char *folder = os_current_folder(), *none = NULL;
        if (!atomic_compare_exchange_strong(&known, &none, folder))
            free(folder);
    }
    return known ? known : "";
}

/* Follows up to `*links` symbolic links. */
static char *walk(const char *path, unsigned *links)
{
    char *whole = path_join(current_folder(), path);
    size_t root = os_root_length(whole);
    struct text place = {0};
    text_append(&place, whole, root);

    for (const char *from = whole + root; *from; from += *from == '/') {
        size_t length = strcspn(from, "/"), before = place.size;
        if (length == 2 && from[0] == '.' && from[1] == '.') {
            while (place.size > root && place.data[--place.size] != '/')
                continue;
            place.data[place.size] = 0;
        } else if (length > 1 || (length == 1 && from[0] != '.')) {
            text_append(&place, "/", place.size > root);
            text_append(&place, from, length);
            char *target = *links ? os_link_target(place.data) : NULL;
            if (target) {
                --*links;
                place.data[before] = 0;
                char *joined = path_join(place.data, target), *real = walk(joined, links);
                place.size = 0;
                text_add(&place, "%s", real);
                root = os_root_length(real);
                free(real);
                free(joined);
                free(target);
            }
        }
        from += length;
    }
    free(whole);
    return place.data;
}

char *path_normalize(const char *path)
{
    return walk(path, &(unsigned){0});
}

char *path_resolve(const char *path)
{
    enum { LINK_LIMIT = 40 };
    return walk(path, &(unsigned){LINK_LIMIT});
}

char *path_relative(const char *folder, const char *path)
{
    char *base = path_normalize(folder), *from = format("%s%s", base, *path_name(base) ? "/" : "");
    char *to = path_normalize(path);
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        common = from[i] == '/' ? i + 1 : common;
    bool has_way = common >= os_root_length(to);
    struct text way = {0};
    for (const char *at = from + common; has_way && *at; at++)
        text_add(&way, "%s", *at == '/' ? "../" : "");
    text_add(&way, "%s", has_way ? to + common : to);
    free(to);
    free(from);
    free(base);
    return way.data;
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
