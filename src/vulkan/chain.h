/* Searching Vulkan's pNext chains. */
#ifndef SPVLINK_VULKAN_CHAIN_H
#define SPVLINK_VULKAN_CHAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan_core.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Enough for any type, as malloc's is. Microsoft's C has no max_align_t. */
enum { SLVK_ALIGNMENT = 16 };

static inline const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *item = chain;

    while (item && item->sType != type)
        item = item->pNext;
    return item;
}

/* The first structure whose type is not among `known`, or NULL. */
static inline const VkBaseInStructure *chain_find_other(const void *chain,
                                                        const VkStructureType *known, size_t count)
{
    for (const VkBaseInStructure *item = chain; item; item = item->pNext) {
        size_t i = 0;

        while (i < count && known[i] != item->sType)
            i++;
        if (i == count)
            return item;
    }
    return NULL;
}

#endif
