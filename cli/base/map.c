#include "map.h"

#include "allocation.h"

json_t *map_create(void)
{
    return checked(json_object());
}

void map_put(json_t *map, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(map, key, value) != 0)
        checked(NULL);
}

bool map_add(json_t *map, const char *key)
{
    if (json_object_get(map, key))
        return false;
    map_put(map, key, json_true());
    return true;
}
