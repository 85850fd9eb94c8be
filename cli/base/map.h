/* Maps and sets by string. A map is a JSON object whose keys need not be UTF-8. */
#ifndef SPVLINK_CLI_MAP_H
#define SPVLINK_CLI_MAP_H

#include <jansson.h>
#include <stdbool.h>

json_t *map_create(void);
void map_put(json_t *map, const char *key, json_t *value);

/* Adds a key to a map that is used as a set. False if it was there already. */
bool map_add(json_t *map, const char *key);

#endif
