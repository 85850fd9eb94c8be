/* Linking shader objects.
 *
 * Those created with LINK_STAGE must be bound together, with no stage between
 * them. All other state is dynamic, and any stage may be bound at an open end.
 */
#include "newer.h"
#include "result.h"

#ifdef VK_EXT_shader_object

static spvlink_status link_shaders(spvlink_vk_result *result, const VkShaderCreateInfoEXT *infos,
                                   uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const VkShaderCreateInfoEXT *info = &infos[i];
        spvlink_vk_code code = {info->pCode, info->codeSize / sizeof(uint32_t)};

        if (!(info->flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) &&
            (count > 1 || info->stage != VK_SHADER_STAGE_COMPUTE_BIT))
            continue;
        if (info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT)
            return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "the shaders are driver binaries");
        if (info->flags & SLVK_SHADER_INDIRECT_BINDABLE)
            return slvk_refuse_indirect(result);
        if (slvk_add_stage(result, i, info->stage, code, info->pName, info->pSpecializationInfo) !=
            SPVLINK_OK)
            return result->status;
    }
    if (!result->details.stage_count)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "no shader has the LINK_STAGE flag");

    result->options.flags |= SPVLINK_PARTIAL;
    if (slvk_link(result) != SPVLINK_OK)
        return result->status;

    VkShaderCreateInfoEXT *linked = slvk_allocate(result, infos, count * sizeof *linked);
    for (size_t i = 0; linked && i < result->details.stage_count; i++) {
        spvlink_vk_code code = slvk_linked_code(result, i);

        linked[result->origins[i]].pCode = code.words;
        linked[result->origins[i]].codeSize = code.word_count * sizeof(uint32_t);
    }
    result->shader_infos = linked;
    return result->status;
}

spvlink_status spvlink_vk_link_shaders(const VkShaderCreateInfoEXT *infos, uint32_t count,
                                       const spvlink_vk_options *options,
                                       spvlink_vk_result **result)
{
    spvlink_status status = slvk_begin(options, result);

    if (status != SPVLINK_OK)
        return status;
    if (!infos)
        return slvk_fail(*result, SPVLINK_ERROR_ARGUMENT, "the create infos are NULL");
    return link_shaders(*result, infos, count);
}

const VkShaderCreateInfoEXT *spvlink_vk_shaders(const spvlink_vk_result *result)
{
    return result ? result->shader_infos : NULL;
}

#endif
