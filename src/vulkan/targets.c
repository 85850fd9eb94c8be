/* Which colour components anything receives.
 *
 * A component is dead under an absent attachment, a static write mask or a
 * static write enable. An attachment whose channels may mix (advanced blends,
 * logic ops, a dynamic equation) keeps all four. Where outputs may reach other
 * attachments, or be read back, nothing is claimed.
 */
#include "chain.h"
#include "newer.h"
#include "state.h"

enum { ALL_CHANNELS = 0xf };

static const VkStructureType understood_blend_extensions[] = {
    VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_ADVANCED_STATE_CREATE_INFO_EXT,
    VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT,
};

static const VkStructureType understood_multisample_extensions[] = {
    VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_MODULATION_STATE_CREATE_INFO_NV,
    VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_REDUCTION_STATE_CREATE_INFO_NV,
    VK_STRUCTURE_TYPE_PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT,
};

/* Bit n of `*present`: attachment n exists. False if that is unknown. */
static bool find_attachments(const spvlink_vk_options *given,
                             const VkGraphicsPipelineCreateInfo *info, uint32_t *present)
{
    *present = 0;
    if (info->renderPass != VK_NULL_HANDLE) {
        *present = given->subpass_color_mask;
        return given->knows_subpass;
    }

    if (chain_find(info->pNext, SLVK_TYPE_ATTACHMENT_LOCATIONS))
        return false;

    const VkPipelineRenderingCreateInfo *rendering =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    uint32_t count = rendering ? rendering->colorAttachmentCount : 0;

    if (count > SLVK_MAX_TARGETS || (count && !rendering->pColorAttachmentFormats))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (rendering->pColorAttachmentFormats[i] != VK_FORMAT_UNDEFINED)
            *present |= 1u << i;
    return true;
}

static bool reads_alpha_or_second_source(VkBlendFactor factor)
{
    return factor == VK_BLEND_FACTOR_SRC_ALPHA || factor == VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA ||
           factor >= VK_BLEND_FACTOR_SRC_ALPHA_SATURATE;
}

static bool write_is_disabled(const struct slvk_state *state,
                              const VkPipelineColorBlendStateCreateInfo *blend, uint32_t index)
{
    const VkPipelineColorWriteCreateInfoEXT *writes =
        chain_find(blend->pNext, VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT);

    return writes && !(state->dynamic & SLVK_DYNAMIC_WRITE_ENABLE) &&
           index < writes->attachmentCount && !writes->pColorWriteEnables[index];
}

/* `blend` is NULL if its attachments are not to be read. */
static spvlink_color_target derive_target(const struct slvk_state *state,
                                          const VkPipelineColorBlendStateCreateInfo *blend,
                                          uint32_t index)
{
    const spvlink_color_target everything = {ALL_CHANNELS, true}, nothing = {0, false};

    if (!blend || !blend->pAttachments || index >= blend->attachmentCount)
        return everything;

    const VkPipelineColorBlendAttachmentState *attachment = &blend->pAttachments[index];
    uint32_t mask = state->dynamic & SLVK_DYNAMIC_WRITE_MASK
                        ? ALL_CHANNELS
                        : attachment->colorWriteMask & ALL_CHANNELS;

    if (!mask || write_is_disabled(state, blend, index))
        return nothing;
    if ((state->dynamic & SLVK_DYNAMIC_LOGIC_OP) || blend->logicOpEnable)
        return everything;
    if (!(state->dynamic & SLVK_DYNAMIC_BLEND_ENABLE) && !attachment->blendEnable)
        return (spvlink_color_target){mask, false};
    if ((state->dynamic & SLVK_DYNAMIC_BLEND_EQUATION) ||
        attachment->colorBlendOp > VK_BLEND_OP_MAX || attachment->alphaBlendOp > VK_BLEND_OP_MAX)
        return everything;
    return (spvlink_color_target){
        mask, reads_alpha_or_second_source(attachment->srcColorBlendFactor) ||
                  reads_alpha_or_second_source(attachment->dstColorBlendFactor) ||
                  reads_alpha_or_second_source(attachment->srcAlphaBlendFactor) ||
                  reads_alpha_or_second_source(attachment->dstAlphaBlendFactor)};
}

void slvk_derive_targets(spvlink_vk_result *result, const struct slvk_state *state)
{
    const uint32_t whole_attachment =
        SLVK_DYNAMIC_BLEND_ENABLE | SLVK_DYNAMIC_BLEND_EQUATION | SLVK_DYNAMIC_WRITE_MASK;
    const VkGraphicsPipelineCreateInfo *info = state->info;
    uint32_t present;

    if (!state->fragment_output || (state->dynamic & SLVK_DYNAMIC_OUTPUT_USE) ||
        (state->create_flags & VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT) ||
        !find_attachments(&result->given, info, &present))
        return;

    const VkPipelineMultisampleStateCreateInfo *multisample =
        state->dynamic & SLVK_DYNAMIC_ALPHA_TO_COVERAGE ? NULL : info->pMultisampleState;
    if (multisample && chain_find_other(multisample->pNext, understood_multisample_extensions,
                                        COUNT_OF(understood_multisample_extensions)))
        return;

    const VkPipelineColorBlendStateCreateInfo *blend =
        present && (state->dynamic & whole_attachment) != whole_attachment ? info->pColorBlendState
                                                                           : NULL;
    if (blend && (blend->flags || chain_find_other(blend->pNext, understood_blend_extensions,
                                                   COUNT_OF(understood_blend_extensions))))
        return;

    uint32_t count = 0;
    for (; count < SLVK_MAX_TARGETS && present >> count; count++)
        if (present >> count & 1)
            result->targets[count] = derive_target(state, blend, count);
    result->options.color_targets = result->targets;
    result->options.color_target_count = count;
    result->options.flags |= SPVLINK_KNOWN_TARGETS;
    if (!multisample || multisample->alphaToCoverageEnable)
        result->options.flags |= SPVLINK_ALPHA_TO_COVERAGE;
}
