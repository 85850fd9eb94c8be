/* What a pipeline layout shows to a stage. The device's limits for each stage count just that, so a
 * stage stays within them whichever of it the stage comes to read. */
#include "result.h"

static bool shows_uniforms(const VkDescriptorSetLayoutBinding *binding, VkShaderStageFlags stage)
{
    return (binding->stageFlags & stage) && binding->descriptorCount &&
           (binding->descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ||
            binding->descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
            binding->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK);
}

spvlink_status slvk_read_layout(spvlink_vk_result *result, VkShaderStageFlagBits stage,
                                spvlink_stage_options *options)
{
    const spvlink_vk_options *given = &result->given;
    size_t room = given->push_constant_range_count;

    if ((given->set_layout_count && !given->set_layouts) || (room && !given->push_constant_ranges))
        return slvk_fail(result, SPVLINK_ERROR_ARGUMENT,
                         "the layout has a count without its array");
    for (uint32_t set = 0; set < given->set_layout_count; set++)
        room += given->set_layouts[set].bindingCount;
    if (!room)
        return SPVLINK_OK;

    spvlink_visible_binding *visible = slvk_allocate(result, NULL, room * sizeof *visible);
    if (!visible)
        return result->status;
    options->visible_bindings = visible;
    for (uint32_t set = 0; set < given->set_layout_count; set++) {
        for (uint32_t i = 0; i < given->set_layouts[set].bindingCount; i++) {
            const VkDescriptorSetLayoutBinding *binding = &given->set_layouts[set].pBindings[i];

            if (shows_uniforms(binding, (VkShaderStageFlags)stage))
                *visible++ = (spvlink_visible_binding){set, binding->binding, 0, 0};
        }
    }
    for (uint32_t i = 0; i < given->push_constant_range_count; i++) {
        const VkPushConstantRange *range = &given->push_constant_ranges[i];

        if (range->stageFlags & (VkShaderStageFlags)stage)
            *visible++ =
                (spvlink_visible_binding){SPVLINK_NONE, SPVLINK_NONE, range->offset, range->size};
    }
    options->visible_binding_count = (size_t)(visible - options->visible_bindings);
    return SPVLINK_OK;
}
