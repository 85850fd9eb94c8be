#define uthash_malloc(size) allocate(1, size)
#include "map.h"

#include "allocation.h"

struct map_item *map_find(const struct map *map, const char *key)
{
    struct map_item *item;
    HASH_FIND(hh, map->first, key, (unsigned)strlen(key), item);
    return item;
}

struct map_item *map_item(struct map *map, const char *key)
{
    struct map_item *item = map_find(map, key);
    if (!item) {
        size_t length = strlen(key);
        item = allocate(1, sizeof *item + length + 1);
        memcpy(item->key, key, length + 1);
        HASH_ADD_KEYPTR(hh, map->first, item->key, (unsigned)length, item);
    }
    return item;
}

bool map_add(struct map *map, const char *key)
{
    size_t before = map_count(map);
    map_item(map, key);
    return map_count(map) > before;
}

size_t map_count(const struct map *map)
{
    return HASH_COUNT(map->first);
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char **map_sorted_keys(const struct map *map)
{
    const char **keys = allocate(map_count(map), sizeof *keys), **next = keys;
    map_for_each (item, map)
        *next++ = item->key;
    qsort(keys, map_count(map), sizeof *keys, compare_keys);
    return keys;
}

void map_clear(struct map *map)
{
    struct map_item *next = map->first;
    HASH_CLEAR(hh, map->first);
    for (struct map_item *item; (item = next); free(item)) {
        next = item->hh.next;
        free(item->value);
    }
}
