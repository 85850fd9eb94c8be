/* Maps and sets by string, in the order of insertion. */
#ifndef SPVLINK_CLI_MAP_H
#define SPVLINK_CLI_MAP_H

#include <stdbool.h>
#include <uthash.h>

struct map_item {
    UT_hash_handle hh;
    void *value; /* freed with the map */
    size_t number;
    char key[];
};

/* Zero-filled is empty. */
struct map {
    struct map_item *first;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared */
#define map_for_each(item, map)                                                                    \
    for (struct map_item *item = (map)->first; (item); (item) = (item)->hh.next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The key's item: NULL if there is none, or else a new one that is zero-filled. */
struct map_item *map_find(const struct map *map, const char *key);
struct map_item *map_item(struct map *map, const char *key);

/* False if the key was there already. */
bool map_add(struct map *map, const char *key);
size_t map_count(const struct map *map);

/* The caller frees the list, but not the keys. */
const char **map_sorted_keys(const struct map *map);
void map_clear(struct map *map);

#endif
