/* Creating pipelines and shader objects from linked stages.
 *
 * What cannot be linked goes down as it came. If the driver fails a call that
 * holds linked stages, it gets the program's own call next, and that answer
 * stands. VK_PIPELINE_COMPILE_REQUIRED is no failure.
 */
#include "create.h"

#include "linking.h"
#include "log.h"
#include "record.h"

#include <string.h>

static void log_retry(const struct device *device, VkResult result)
{
    layer_log(log_of(device->settings),
              "forwarded a call: with linked stages the driver returned %d", (int)result);
}

/* One call that creates pipelines of any kind. */
struct batch {
    struct device *device;
    VkDevice handle;
    VkPipelineCache cache;
    uint32_t count;
    const VkAllocationCallbacks *allocator;
    VkPipeline *pipelines;
    size_t info_size, link_count;
    /* Puts the linked stages into one info. Each link that it makes goes through add_link. */
    void (*link)(struct batch *batch, void *info);
    VkResult (*create)(const struct batch *batch, const void *infos);

    spvlink_vk_options options;
    struct batch_link {
        spvlink_vk_result *result;
        uint32_t pipeline;
    } * links;
    VkPipelineShaderStageCreateInfo *stages; /* one for each link */
    size_t links_made;
    uint32_t current;
    bool any_linked;
};

/* Returns the linked stages, or else `stages`. */
static const VkPipelineShaderStageCreateInfo *
add_link(struct batch *batch, const VkGraphicsPipelineCreateInfo *info,
         const VkPipelineShaderStageCreateInfo *stages)
{
    spvlink_vk_result *result = link_stages(batch->device, batch->options, info, stages);

    batch->links[batch->links_made++] = (struct batch_link){result, batch->current};
    if (!spvlink_vk_stages(result))
        return stages;
    batch->any_linked = true;
    return spvlink_vk_stages(result);
}

static VkResult run_batch(struct batch batch, const void *infos)
{
    struct device *device = batch.device;
    size_t infos_size = batch.count * batch.info_size;

    batch.options = link_options(device, batch.handle, batch.allocator);
    char *linked =
        batch.count ? allocate_with(batch.options.allocator,
                                    infos_size + batch.link_count *
                                                     (sizeof *batch.stages + sizeof *batch.links),
                                    VK_SYSTEM_ALLOCATION_SCOPE_COMMAND)
                    : NULL;
    if (!linked)
        return batch.create(&batch, infos);
    memcpy(linked, infos, infos_size);
    batch.stages = (void *)(linked + infos_size);
    batch.links = (void *)(batch.stages + batch.link_count);
    for (; batch.current < batch.count; batch.current++) {
        batch.link(&batch, linked + batch.current * batch.info_size);
        batch.pipelines[batch.current] = VK_NULL_HANDLE;
    }

    VkResult result = batch.create(&batch, batch.any_linked ? linked : infos);
    bool retries = batch.any_linked && result < 0;
    for (size_t i = 0; i < batch.links_made; i++) {
        const spvlink_vk_link *details = spvlink_vk_details(batch.links[i].result);

        if (details && !retries && batch.pipelines[batch.links[i].pipeline])
            record_link(device, details);
        spvlink_vk_destroy(batch.links[i].result);
    }
    release_with(batch.options.allocator, linked);
    if (!retries)
        return result;
    for (uint32_t i = 0; i < batch.count; i++)
        if (batch.pipelines[i])
            device->next.DestroyPipeline(batch.handle, batch.pipelines[i], batch.allocator);
    log_retry(device, result);
    return batch.create(&batch, infos);
}

#define BATCH(links_, link_, create_)                                                              \
    ((struct batch){.device = device_of(handle),                                                   \
                    .handle = handle,                                                              \
                    .cache = cache,                                                                \
                    .count = count,                                                                \
                    .allocator = allocator,                                                        \
                    .pipelines = pipelines,                                                        \
                    .info_size = sizeof *infos,                                                    \
                    .link_count = (links_),                                                        \
                    .link = (link_),                                                               \
                    .create = (create_)})

static void link_graphics(struct batch *batch, void *item)
{
    VkGraphicsPipelineCreateInfo *info = item;

    info->pStages = add_link(batch, info, info->pStages);
}

static VkResult create_graphics(const struct batch *batch, const void *infos)
{
    return batch->device->next.CreateGraphicsPipelines(batch->handle, batch->cache, batch->count,
                                                       infos, batch->allocator, batch->pipelines);
}

static VKAPI_ATTR VkResult VKAPI_CALL
layer_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                              const VkGraphicsPipelineCreateInfo *infos,
                              const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    return run_batch(BATCH(count, link_graphics, create_graphics), infos);
}

static void link_compute(struct batch *batch, void *item)
{
    VkComputePipelineCreateInfo *info = item;

    info->stage = *add_link(batch, NULL, &info->stage);
}

static VkResult create_compute(const struct batch *batch, const void *infos)
{
    return batch->device->next.CreateComputePipelines(batch->handle, batch->cache, batch->count,
                                                      infos, batch->allocator, batch->pipelines);
}

static VKAPI_ATTR VkResult VKAPI_CALL
layer_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                             const VkComputePipelineCreateInfo *infos,
                             const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    return run_batch(BATCH(count, link_compute, create_compute), infos);
}

static void link_rays(struct batch *batch, void *item)
{
    VkRayTracingPipelineCreateInfoKHR *info = item;
    VkPipelineShaderStageCreateInfo *stages = batch->stages + batch->links_made;

    for (uint32_t i = 0; i < info->stageCount; i++)
        stages[i] = *add_link(batch, NULL, &info->pStages[i]);
    info->pStages = info->stageCount ? stages : info->pStages;
}

static VkResult create_rays(const struct batch *batch, const void *infos)
{
    return batch->device->next.CreateRayTracingPipelinesKHR(batch->handle, VK_NULL_HANDLE,
                                                            batch->cache, batch->count, infos,
                                                            batch->allocator, batch->pipelines);
}

/* A deferred call reads its infos after it has returned, when the linked stages would be gone. */
static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateRayTracingPipelinesKHR(
    VkDevice handle, VkDeferredOperationKHR deferral, VkPipelineCache cache, uint32_t count,
    const VkRayTracingPipelineCreateInfoKHR *infos, const VkAllocationCallbacks *allocator,
    VkPipeline *pipelines)
{
    const struct device *device = device_of(handle);
    size_t stage_count = 0;

    if (deferral != VK_NULL_HANDLE) {
        layer_log(log_of(device->settings), "forwarded a call: it is deferred");
        return device->next.CreateRayTracingPipelinesKHR(handle, deferral, cache, count, infos,
                                                         allocator, pipelines);
    }
    for (uint32_t i = 0; i < count; i++)
        stage_count += infos[i].stageCount;
    return run_batch(BATCH(stage_count, link_rays, create_rays), infos);
}

#ifdef VK_EXT_shader_object
static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateShadersEXT(VkDevice handle, uint32_t count,
                                                             const VkShaderCreateInfoEXT *infos,
                                                             const VkAllocationCallbacks *allocator,
                                                             VkShaderEXT *shaders)
{
    struct device *device = device_of(handle);
    PFN_vkCreateShadersEXT create = device->next.CreateShadersEXT;
    spvlink_vk_options options = link_options(device, handle, allocator);
    spvlink_vk_result *link;

    if (spvlink_vk_link_shaders(infos, count, &options, &link) != SPVLINK_OK) {
        layer_log(log_of(device->settings), "forwarded shader objects: %s",
                  spvlink_vk_message(link));
        spvlink_vk_destroy(link);
        return create(handle, count, infos, allocator, shaders);
    }

    memset(shaders, 0, count * sizeof *shaders);
    VkResult result = create(handle, count, spvlink_vk_shaders(link), allocator, shaders);
    if (result == VK_SUCCESS)
        record_link(device, spvlink_vk_details(link));
    spvlink_vk_destroy(link);
    if (result >= 0)
        return result;

    for (uint32_t i = 0; i < count; i++)
        if (shaders[i])
            device->next.DestroyShaderEXT(handle, shaders[i], allocator);
    log_retry(device, result);
    return create(handle, count, infos, allocator, shaders);
}
#endif

const struct command creation_commands[] = {
    {COMMAND(CreateGraphicsPipelines)},
    {COMMAND(CreateComputePipelines)},
    {COMMAND(CreateRayTracingPipelinesKHR)},
#ifdef VK_EXT_shader_object
    {COMMAND(CreateShadersEXT)},
#endif
    {0},
};
