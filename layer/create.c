/* Creating pipelines and shader objects from linked stages.
 *
 * What cannot be linked goes down as it came. If the driver fails a call that
 * holds linked stages, it gets the program's own call next, and that answer
 * stands. VK_PIPELINE_COMPILE_REQUIRED is no failure.
 */
#include "create.h"

#include "log.h"
#include "objects.h"
#include "record.h"

#include <string.h>

static spvlink_vk_options link_options(const struct device *device, VkDevice handle,
                                       const VkAllocationCallbacks *allocator)
{
    const struct layer_settings *settings = device->settings;
    bool describes = settings->report_dir[0] || settings->log;

    return (spvlink_vk_options){
        .struct_size = sizeof(spvlink_vk_options),
        .flags = settings->flags | (describes ? SPVLINK_DESCRIBE : 0u),
        .allocator = choose_allocator(device, allocator),
        .device = handle,
        .create_module = device->next.CreateShaderModule,
        .destroy_module = device->next.DestroyShaderModule,
    };
}

/* Returns whether `info` now has linked stages. */
static bool link_pipeline(struct device *device, spvlink_vk_options options,
                          VkGraphicsPipelineCreateInfo *info, spvlink_vk_result **link)
{
    describe_objects(device, info, &options);
    if (spvlink_vk_link_pipeline(info, NULL, &options, link) != SPVLINK_OK) {
        layer_log(log_of(device->settings), "forwarded a pipeline: %s", spvlink_vk_message(*link));
        return false;
    }
    info->pStages = spvlink_vk_stages(*link);
    return true;
}

static void log_retry(const struct device *device, VkResult result)
{
    layer_log(log_of(device->settings),
              "forwarded a call: with linked stages the driver returned %d", (int)result);
}

static VKAPI_ATTR VkResult VKAPI_CALL
layer_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                              const VkGraphicsPipelineCreateInfo *infos,
                              const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    struct device *device = device_of(handle);
    PFN_vkCreateGraphicsPipelines create = device->next.CreateGraphicsPipelines;
    spvlink_vk_options options = link_options(device, handle, allocator);
    VkGraphicsPipelineCreateInfo *linked =
        count ? allocate_with(options.allocator, count * (sizeof *linked + sizeof(void *)),
                              VK_SYSTEM_ALLOCATION_SCOPE_COMMAND)
              : NULL;

    if (!linked)
        return create(handle, cache, count, infos, allocator, pipelines);

    spvlink_vk_result **links = (spvlink_vk_result **)(linked + count);
    bool any_linked = false;
    for (uint32_t i = 0; i < count; i++) {
        linked[i] = infos[i];
        any_linked |= link_pipeline(device, options, &linked[i], &links[i]);
        pipelines[i] = VK_NULL_HANDLE;
    }

    VkResult result =
        create(handle, cache, count, any_linked ? linked : infos, allocator, pipelines);
    bool retries = any_linked && result < 0;
    for (uint32_t i = 0; i < count; i++) {
        if (pipelines[i] && retries)
            device->next.DestroyPipeline(handle, pipelines[i], allocator);
        else if (pipelines[i] && spvlink_vk_details(links[i]))
            record_link(device, spvlink_vk_details(links[i]));
        spvlink_vk_destroy(links[i]);
    }
    release_with(options.allocator, linked);
    if (!retries)
        return result;
    log_retry(device, result);
    return create(handle, cache, count, infos, allocator, pipelines);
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
#ifdef VK_EXT_shader_object
    {COMMAND(CreateShadersEXT)},
#endif
    {0},
};
