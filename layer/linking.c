/* Under -O, a pipeline with specialization constants is made from a prepared one, even the first
 * time. So its bytes do not depend on what was created before it, and the driver's cache works. */
#include "linking.h"

#include "log.h"
#include "objects.h"
#include "record.h"
#include "vulkan/chain.h"

#include <string.h>
#include <xxhash.h>

spvlink_vk_options link_options(const struct device *device, VkDevice handle,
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
        .find_code = find_code,
        .find_code_user = device->modules,
    };
}

/* A library without shaders, and the link of libraries, ignore their list of stages. */
static bool may_have_stages(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *subsets =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);

    if (subsets)
        return subsets->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    return !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) &&
           !chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
}

/* A description takes a whole link. */
static bool has_variants(const spvlink_vk_options *options,
                         const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    if ((options->flags & (SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE)) != SPVLINK_OPTIMIZE || !stages)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (stages[i].pSpecializationInfo && stages[i].pSpecializationInfo->mapEntryCount)
            return true;
    return false;
}

static uint64_t hash_stage(struct device *device, const VkPipelineShaderStageCreateInfo *stage,
                           uint64_t hash)
{
    const VkShaderModuleCreateInfo *chained =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    spvlink_vk_code code = find_code(device->modules, stage->module);

    if (!code.words && chained)
        code = (spvlink_vk_code){chained->pCode, chained->codeSize / sizeof(uint32_t)};
    hash =
        XXH3_64bits_withSeed(code.words, code.word_count * sizeof(uint32_t), hash + stage->stage);
    return XXH3_64bits_withSeed(stage->pName, stage->pName ? strlen(stage->pName) : 0, hash);
}

static spvlink_status call_hook(const spvlink_vk_options *options,
                                const VkGraphicsPipelineCreateInfo *info,
                                const VkPipelineShaderStageCreateInfo *stage,
                                spvlink_vk_result **result)
{
    return info ? spvlink_vk_link_pipeline(info, NULL, options, result)
                : spvlink_vk_link_stage(stage, NULL, options, result);
}

/* What is prepared outlives the call, and so cannot use its allocator. */
static struct cached *prepare(struct device *device, spvlink_vk_options options, uint64_t key,
                              const VkGraphicsPipelineCreateInfo *info,
                              const VkPipelineShaderStageCreateInfo *stage)
{
    spvlink_vk_result *prepared = NULL;

    options.allocator = NULL;
    if (info)
        spvlink_vk_prepare_pipeline(info, NULL, &options, &prepared);
    else
        spvlink_vk_prepare_stage(stage, NULL, &options, &prepared);
    return cache_add(device->cache, key, prepared);
}

/* An entry may have been prepared for another layout, or for other subsets of a library. */
static spvlink_status link_variant(struct device *device, spvlink_vk_options options, uint64_t key,
                                   const VkGraphicsPipelineCreateInfo *info,
                                   const VkPipelineShaderStageCreateInfo *stage,
                                   spvlink_vk_result **result)
{
    for (;; key++) {
        struct cached *loan = cache_find(device->cache, key);
        bool is_new = !loan;

        if (is_new)
            loan = prepare(device, options, key, info, stage);
        options.prepared = cache_read(loan);

        spvlink_status status = call_hook(&options, info, stage, result);
        cache_give_back(device->cache, loan);
        if (status != SPVLINK_OK || is_new || spvlink_vk_details(*result)->is_variant)
            return status;
        spvlink_vk_destroy(*result);
    }
}

spvlink_vk_result *link_stages(struct device *device, spvlink_vk_options options,
                               const VkGraphicsPipelineCreateInfo *info,
                               const VkPipelineShaderStageCreateInfo *stage)
{
    uint32_t count = 1;
    uint64_t key = 0;
    spvlink_vk_result *result = NULL;
    spvlink_status status;

    if (info) {
        key = describe_objects(device, info, &options);
        count = may_have_stages(info) ? info->stageCount : 0;
        stage = count ? info->pStages : NULL;
    }
    if (has_variants(&options, stage, count)) {
        for (uint32_t i = 0; i < count; i++)
            key = hash_stage(device, &stage[i], key);
        status = link_variant(device, options, key, info, stage, &result);
    } else {
        status = call_hook(&options, info, stage, &result);
    }
    if (status != SPVLINK_OK)
        layer_log(log_of(device->settings), "forwarded a pipeline: %s", spvlink_vk_message(result));
    return result;
}
