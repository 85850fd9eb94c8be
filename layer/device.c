#include "device.h"

#include "vulkan/chain.h"

#include <stdatomic.h>

struct table *dispatchables(void)
{
    static struct table *_Atomic shared;

    if (!shared) {
        struct table *none = NULL, *table = table_create();
        if (!atomic_compare_exchange_strong(&shared, &none, table))
            table_destroy(table, NULL);
    }
    return shared;
}

uint64_t dispatch_key(const void *handle)
{
    return (uintptr_t) * (void *const *)handle;
}

struct device *device_of(VkDevice handle)
{
    return table_find(dispatchables(), dispatch_key(handle));
}

const VkAllocationCallbacks *choose_allocator(const struct device *device,
                                              const VkAllocationCallbacks *given)
{
    return given ? given : device->allocator.pfnAllocation ? &device->allocator : NULL;
}

void *allocate_with(const VkAllocationCallbacks *allocator, size_t size,
                    VkSystemAllocationScope scope)
{
    if (!allocator)
        return malloc(size);
    return allocator->pfnAllocation(allocator->pUserData, size, SLVK_ALIGNMENT, scope);
}

void release_with(const VkAllocationCallbacks *allocator, void *memory)
{
    if (allocator)
        allocator->pfnFree(allocator->pUserData, memory);
    else
        free(memory);
}
