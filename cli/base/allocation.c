#include "allocation.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

void *checked(void *pointer)
{
    if (!pointer) {
        fputs("spvlink: error: out of memory\n", stderr);
        os_abandon(EXIT_FAILURE);
    }
    return pointer;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *duplicate(const void *data, size_t size)
{
    void *copy = checked(malloc(size ? size : 1));
    return size ? memcpy(copy, data, size) : copy;
}

void *with_room(void *items, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* the capacity is a power of two */
    return is_full ? checked(realloc(items, (count ? count * 2 : 1) * size)) : items;
}
