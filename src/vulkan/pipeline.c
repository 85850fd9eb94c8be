/* Linking the stages of a pipeline's create info. */
#include "chain.h"
#include "newer.h"
#include "state.h"

/* Stands in for a fragment stage behind static rasterizer discard. The original
 * would no longer match the linked outputs, and dropping it would change the
 * stage count, which creation feedback has to agree with. */
/* clang-format off */
static const uint32_t empty_fragment_words[] = {
    0x07230203, 0x00010000, 0, 5, 0,
    0x00020011, 1,                   /* OpCapability Shader */
    0x0003000e, 0, 1,                /* OpMemoryModel Logical GLSL450 */
    0x0005000f, 4, 1, 0x6e69616d, 0, /* OpEntryPoint Fragment %1 "main" */
    0x00030010, 1, 7,                /* OpExecutionMode %1 OriginUpperLeft */
    0x00020013, 2,                   /* %2 = OpTypeVoid */
    0x00030021, 3, 2,                /* %3 = OpTypeFunction %2 */
    0x00050036, 2, 1, 0, 3,          /* %1 = OpFunction %2 None %3 */
    0x000200f8, 4,                   /* %4 = OpLabel */
    0x000100fd,                      /* OpReturn */
    0x00010038,                      /* OpFunctionEnd */
};
/* clang-format on */

static const VkShaderModuleCreateInfo *chained_code(const VkPipelineShaderStageCreateInfo *stage)
{
    return chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

static bool names_identifier(const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = chain_find(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);

    return identifier && identifier->identifierSize;
}

static spvlink_vk_code find_code(const spvlink_vk_options *given,
                                 const VkPipelineShaderStageCreateInfo *stage,
                                 const spvlink_vk_code *passed)
{
    const spvlink_vk_code none = {0};
    const VkShaderModuleCreateInfo *chained = chained_code(stage);

    if (names_identifier(stage))
        return none;
    if (passed && passed->words)
        return *passed;
    if (stage->module != VK_NULL_HANDLE)
        return given->find_code ? given->find_code(given->find_code_user, stage->module) : none;
    return chained ? (spvlink_vk_code){chained->pCode, chained->codeSize / sizeof(uint32_t)} : none;
}

/* 0 for a structure that cannot be copied. */
static size_t stage_extension_size(VkStructureType type)
{
    switch ((uint32_t)type) {
    case SLVK_TYPE_BINDING_MAPPINGS:
        return sizeof(struct slvk_list);
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT:
        return sizeof(VkDebugUtilsObjectNameInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT:
        return sizeof(VkPipelineRobustnessCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT:
        return sizeof(VkPipelineShaderStageModuleIdentifierCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO:
        return sizeof(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo);
    case VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT:
        return sizeof(VkShaderModuleValidationCacheCreateInfoEXT);
    default:
        return 0;
    }
}

/* Takes the original code out of our copy of a stage. The chain is the
 * caller's, so whatever stands ahead of the code is copied. */
static spvlink_status unchain_code(spvlink_vk_result *result,
                                   VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *chained = chained_code(stage);
    const VkBaseInStructure *item = stage->pNext;
    VkBaseInStructure head = {0}, *last = &head;

    if (!chained)
        return SPVLINK_OK;
    for (; item != (const void *)chained; item = item->pNext) {
        size_t size = stage_extension_size(item->sType);
        if (!size)
            return slvk_fail(result, SPVLINK_ERROR_PIPELINE,
                             "a stage chains structure type %d ahead of its code, which is not "
                             "understood",
                             (int)item->sType);

        VkBaseInStructure *copy = slvk_allocate(result, item, size);
        if (!copy)
            return result->status;
        last->pNext = copy;
        last = copy;
    }
    last->pNext = item->pNext;
    stage->pNext = head.pNext;
    return SPVLINK_OK;
}

static spvlink_status replace_code(spvlink_vk_result *result,
                                   VkPipelineShaderStageCreateInfo *stage, spvlink_vk_code code)
{
    const spvlink_vk_options *given = &result->given;
    bool came_chained = stage->module == VK_NULL_HANDLE && chained_code(stage);
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = code.word_count * sizeof(uint32_t),
                                       .pCode = code.words};

    if (unchain_code(result, stage) != SPVLINK_OK)
        return result->status;
    if (came_chained || !given->device) {
        module.pNext = stage->pNext;
        stage->module = VK_NULL_HANDLE;
        stage->pNext = slvk_allocate(result, &module, sizeof module);
        return result->status;
    }

    VkResult made = given->create_module(given->device, &module, given->allocator, &stage->module);
    if (made != VK_SUCCESS) {
        bool memory = made == VK_ERROR_OUT_OF_HOST_MEMORY || made == VK_ERROR_OUT_OF_DEVICE_MEMORY;
        return slvk_fail(result, memory ? SPVLINK_ERROR_MEMORY : SPVLINK_ERROR_MODULE,
                         "vkCreateShaderModule returned %d", (int)made);
    }
    result->modules[result->module_count++] = stage->module;
    return SPVLINK_OK;
}

/* `idle_fragment` is the index of a fragment stage that never runs, or SPVLINK_NONE. */
static spvlink_status build_stages(spvlink_vk_result *result,
                                   const VkPipelineShaderStageCreateInfo *given, uint32_t count,
                                   uint32_t idle_fragment)
{
    VkPipelineShaderStageCreateInfo *stages = slvk_allocate(result, given, count * sizeof *stages);

    for (size_t i = 0; i < result->details.stage_count && result->status == SPVLINK_OK; i++) {
        VkPipelineShaderStageCreateInfo *stage = &stages[result->origins[i]];
        bool has_code = stage->module != VK_NULL_HANDLE || chained_code(stage);

        if (!has_code || slvk_stage_changed(result, i))
            replace_code(result, stage, slvk_linked_code(result, i));
    }
    if (idle_fragment != SPVLINK_NONE && result->status == SPVLINK_OK) {
        stages[idle_fragment] =
            (VkPipelineShaderStageCreateInfo){.sType = stages[idle_fragment].sType,
                                              .stage = VK_SHADER_STAGE_FRAGMENT_BIT,
                                              .pName = "main"};
        replace_code(result, &stages[idle_fragment],
                     (spvlink_vk_code){empty_fragment_words, COUNT_OF(empty_fragment_words)});
        result->details.changed = true;
    }
    if (result->status == SPVLINK_OK)
        result->pipeline_stages = stages;
    return result->status;
}

static spvlink_status link_pipeline(spvlink_vk_result *result,
                                    const VkGraphicsPipelineCreateInfo *info,
                                    const spvlink_vk_code *code)
{
    struct slvk_state state;
    VkShaderStageFlags linked = 0;
    uint32_t idle_fragment = SPVLINK_NONE;

    if (slvk_read_state(result, info, &state) != SPVLINK_OK)
        return result->status;
    if (!info->pStages || info->stageCount > SLVK_MAX_STAGES)
        return slvk_fail(result, SPVLINK_ERROR_ARGUMENT, "pStages or stageCount is invalid");

    for (uint32_t i = 0; i < info->stageCount; i++) {
        const VkPipelineShaderStageCreateInfo *stage = &info->pStages[i];
        bool is_fragment = stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT;

        if (!(is_fragment ? state.fragment_shader : state.pre_rasterization))
            continue;
        if (is_fragment && state.discards) {
            idle_fragment = i;
            continue;
        }
        if (slvk_add_stage(result, i, stage->stage,
                           find_code(&result->given, stage, code ? &code[i] : NULL), stage->pName,
                           stage->pSpecializationInfo) != SPVLINK_OK ||
            slvk_read_layout(result, stage->stage,
                             &result->stage_options[result->details.stage_count - 1]) != SPVLINK_OK)
            return result->status;
        linked |= (VkShaderStageFlags)stage->stage;
    }
    if (linked & ~(VkShaderStageFlags)(VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT |
                                       VK_SHADER_STAGE_MESH_BIT_EXT))
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "a stage is not a graphics stage");
    if (!linked)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "no shader stages of its own");

    result->options.topology = slvk_topology(&state, linked);
    if (linked & VK_SHADER_STAGE_FRAGMENT_BIT)
        slvk_derive_targets(result, &state);
    else if (state.fragment_shader)
        result->options.flags |= SPVLINK_NO_FRAGMENT;

    if (slvk_link(result) != SPVLINK_OK || result->prepares)
        return result->status;
    return build_stages(result, info->pStages, info->stageCount, idle_fragment);
}

static spvlink_status link_stage(spvlink_vk_result *result,
                                 const VkPipelineShaderStageCreateInfo *stage,
                                 const spvlink_vk_code *code)
{
    if (slvk_add_stage(result, 0, stage->stage, find_code(&result->given, stage, code),
                       stage->pName, stage->pSpecializationInfo) != SPVLINK_OK)
        return result->status;
    if (result->stages[0].kind < SPVLINK_STAGE_COMPUTE)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE,
                         "a graphics stage is linked with the rest of its pipeline");
    if (slvk_link(result) != SPVLINK_OK || result->prepares)
        return result->status;
    return build_stages(result, stage, 1, SPVLINK_NONE);
}

/* One of `info` and `stage` is meant. */
static spvlink_status serve(const VkGraphicsPipelineCreateInfo *info,
                            const VkPipelineShaderStageCreateInfo *stage,
                            const spvlink_vk_code *code, const spvlink_vk_options *options,
                            bool prepares, spvlink_vk_result **result)
{
    spvlink_status status = slvk_begin(options, result);

    if (status != SPVLINK_OK)
        return status;
    if (!info && !stage)
        return slvk_fail(*result, SPVLINK_ERROR_ARGUMENT, "the create info is NULL");
    (*result)->prepares = prepares;
    return info ? link_pipeline(*result, info, code) : link_stage(*result, stage, code);
}

spvlink_status spvlink_vk_link_pipeline(const VkGraphicsPipelineCreateInfo *info,
                                        const spvlink_vk_code *code,
                                        const spvlink_vk_options *options,
                                        spvlink_vk_result **result)
{
    return serve(info, NULL, code, options, false, result);
}

spvlink_status spvlink_vk_prepare_pipeline(const VkGraphicsPipelineCreateInfo *info,
                                           const spvlink_vk_code *code,
                                           const spvlink_vk_options *options,
                                           spvlink_vk_result **result)
{
    return serve(info, NULL, code, options, true, result);
}

spvlink_status spvlink_vk_link_stage(const VkPipelineShaderStageCreateInfo *stage,
                                     const spvlink_vk_code *code, const spvlink_vk_options *options,
                                     spvlink_vk_result **result)
{
    return serve(NULL, stage, code, options, false, result);
}

spvlink_status spvlink_vk_prepare_stage(const VkPipelineShaderStageCreateInfo *stage,
                                        const spvlink_vk_code *code,
                                        const spvlink_vk_options *options,
                                        spvlink_vk_result **result)
{
    return serve(NULL, stage, code, options, true, result);
}

const VkPipelineShaderStageCreateInfo *spvlink_vk_stages(const spvlink_vk_result *result)
{
    return result ? result->pipeline_stages : NULL;
}
