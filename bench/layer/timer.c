/* Stands in for the layer's library, and wraps it above and below to time it in any program.
 *
 * For each vkCreateGraphicsPipelines it adds a line to the file that SPVLINK_TIMES names, with
 * three CPU times of the calling thread, in nanoseconds: the driver on the program's own create
 * infos; the driver on the linked ones; and all else that the layer added, which includes its
 * temporary modules and the modules that it has copied since the last line. One device at a time.
 * With SPVLINK_TIME_ONCE set, the program ends after its first line.
 */
#define _POSIX_C_SOURCE 200809L

#include "platform/platform.h"
#include "vulkan/chain.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vk_layer.h>

struct commands {
    PFN_vkGetDeviceProcAddr get;
    PFN_vkCreateShaderModule create_module;
    PFN_vkCreateGraphicsPipelines create_pipelines;
};

static struct commands layer, driver;
static PFN_vkGetInstanceProcAddr layer_get_instance_command;
static FILE *times;

static _Thread_local long long driver_module_time, driver_pipeline_time, copying_time;

static long long clock_cost;

/* Leaves out the time of reading the clock, which is a system call. Ten readings fall within what
 * the layer adds to a pipeline, and only one within the driver's work. */
static long long now(void)
{
    static _Thread_local long long spent_reading;
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    spent_reading += clock_cost;
    return time.tv_sec * 1000000000LL + time.tv_nsec - spent_reading;
}

/* The least of many, so that no more is left out than a reading takes. */
static long long measure_clock(void)
{
    long long least = LLONG_MAX;

    for (int i = 0; i < 1000; i++) {
        long long start = now();
        long long time = now() - start;

        least = time < least ? time : least;
    }
    return least;
}

static VKAPI_ATTR VkResult VKAPI_CALL module_below(VkDevice device,
                                                   const VkShaderModuleCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkShaderModule *module)
{
    long long start = now();
    VkResult result = driver.create_module(device, info, allocator, module);

    driver_module_time = now() - start;
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL module_above(VkDevice device,
                                                   const VkShaderModuleCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkShaderModule *module)
{
    static _Thread_local bool is_warm;

    /* As for pipelines, the first call pays for loading code. */
    if (!is_warm && layer.create_module(device, info, allocator, module) == VK_SUCCESS)
        ((PFN_vkDestroyShaderModule)layer.get(device, "vkDestroyShaderModule"))(device, *module,
                                                                                allocator);
    is_warm = true;

    long long start = now();
    VkResult result = layer.create_module(device, info, allocator, module);

    copying_time += now() - start - driver_module_time;
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL pipelines_below(VkDevice device, VkPipelineCache cache,
                                                      uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *pipelines)
{
    long long start = now();
    VkResult result =
        driver.create_pipelines(device, VK_NULL_HANDLE, count, infos, allocator, pipelines);

    (void)cache; /* it would spare the second of the two compilations */
    driver_pipeline_time = now() - start;
    return result;
}

/* Returns the time that the creation took. */
static long long create_and_destroy(PFN_vkCreateGraphicsPipelines create, VkDevice device,
                                    uint32_t count, const VkGraphicsPipelineCreateInfo *infos)
{
    PFN_vkDestroyPipeline destroy = (PFN_vkDestroyPipeline)driver.get(device, "vkDestroyPipeline");
    VkPipeline *pipelines = calloc(count, sizeof *pipelines);

    if (!pipelines)
        abort();
    long long start = now();
    create(device, VK_NULL_HANDLE, count, infos, NULL, pipelines);
    long long time = now() - start;

    for (uint32_t i = 0; i < count; i++)
        destroy(device, pipelines[i], NULL);
    free(pipelines);
    return time;
}

/* A process pays once for loading code. The driver pays for a larger heap whenever it has more
 * pipelines than before, which would slow only the side that came to it first. */
static void warm_up(VkDevice device, uint32_t count, const VkGraphicsPipelineCreateInfo *infos)
{
    static _Thread_local bool is_warm;

    if (!is_warm)
        create_and_destroy(layer.create_pipelines, device, count, infos);
    is_warm = true;
    create_and_destroy(driver.create_pipelines, device, count, infos);
}

static VKAPI_ATTR VkResult VKAPI_CALL pipelines_above(VkDevice device, VkPipelineCache cache,
                                                      uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *pipelines)
{
    warm_up(device, count, infos);

    /* The driver gets faster as it repeats a pipeline, so the original goes before and after. It
     * also pushes the layer out of the caches, as it does between any two calls. */
    long long before = create_and_destroy(driver.create_pipelines, device, count, infos);
    long long whole = create_and_destroy(layer.create_pipelines, device, count, infos);
    long long linked = driver_pipeline_time;
    long long after = create_and_destroy(driver.create_pipelines, device, count, infos);

    fprintf(times, "%lld %lld %lld\n", (before + after) / 2, linked, whole - linked + copying_time);
    fflush(times);
    copying_time = 0;
    if (getenv("SPVLINK_TIME_ONCE"))
        _Exit(0);
    return layer.create_pipelines(device, cache, count, infos, allocator, pipelines);
}

/* Keeps the command that `inner` has, and returns its wrapper if there is one. */
static PFN_vkVoidFunction wrap(struct commands *inner, struct commands wrappers, VkDevice device,
                               const char *name)
{
    PFN_vkVoidFunction command = inner->get(device, name);

    if (strcmp(name, "vkCreateShaderModule") == 0) {
        inner->create_module = (PFN_vkCreateShaderModule)command;
        return (PFN_vkVoidFunction)wrappers.create_module;
    }
    if (strcmp(name, "vkCreateGraphicsPipelines") == 0) {
        inner->create_pipelines = (PFN_vkCreateGraphicsPipelines)command;
        return (PFN_vkVoidFunction)wrappers.create_pipelines;
    }
    return strcmp(name, "vkGetDeviceProcAddr") == 0 ? (PFN_vkVoidFunction)wrappers.get : command;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_below(VkDevice device, const char *name)
{
    return wrap(&driver, (struct commands){get_below, module_below, pipelines_below}, device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_above(VkDevice device, const char *name)
{
    return wrap(&layer, (struct commands){get_above, module_above, pipelines_above}, device, name);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDevice *device)
{
    const VkLayerDeviceCreateInfo *link = (const void *)info;

    do
        link = chain_find(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link->function != VK_LAYER_LINK_INFO);
    driver.get = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo->pfnNextGetDeviceProcAddr = get_below;
    return ((PFN_vkCreateDevice)layer_get_instance_command(NULL, "vkCreateDevice"))(
        physical, info, allocator, device);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_command(VkInstance instance,
                                                                     const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_command;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    return layer_get_instance_command(instance, name);
}

OS_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    void *library = os_load_library(LAYER_FILE);
    const char *path = getenv("SPVLINK_TIMES");

    if (!times && path) {
        times = os_open(path, "a");
        clock_cost = measure_clock();
    }
    if (!library || !times)
        return VK_ERROR_INITIALIZATION_FAILED;

    VkResult result = ((PFN_vkNegotiateLoaderLayerInterfaceVersion)os_find_function(
        library, __func__))(pVersionStruct);
    layer_get_instance_command = pVersionStruct->pfnGetInstanceProcAddr;
    layer.get = pVersionStruct->pfnGetDeviceProcAddr;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_command;
    pVersionStruct->pfnGetDeviceProcAddr = get_above;
    return result;
}
