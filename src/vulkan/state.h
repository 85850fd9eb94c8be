/* What a pipeline's create info promises about how its shaders are used.
 *
 * A pointer that Vulkan ignores may dangle, so each one is read only after the
 * subsets, the stages and the dynamic state show that it counts.
 */
#ifndef SPVLINK_VULKAN_STATE_H
#define SPVLINK_VULKAN_STATE_H

#include "result.h"

/* The dynamic states that bear on linking. */
enum slvk_dynamic {
    SLVK_DYNAMIC_TOPOLOGY = 1 << 0,
    SLVK_DYNAMIC_POLYGON_MODE = 1 << 1,
    SLVK_DYNAMIC_DISCARD = 1 << 2,
    SLVK_DYNAMIC_ALPHA_TO_COVERAGE = 1 << 3,
    SLVK_DYNAMIC_BLEND_ENABLE = 1 << 4,
    SLVK_DYNAMIC_BLEND_EQUATION = 1 << 5,
    SLVK_DYNAMIC_LOGIC_OP = 1 << 6,
    SLVK_DYNAMIC_WRITE_MASK = 1 << 7,
    SLVK_DYNAMIC_WRITE_ENABLE = 1 << 8,
    SLVK_DYNAMIC_OUTPUT_USE = 1 << 9 /* a feedback loop, or coverage to colour */
};

struct slvk_state {
    const VkGraphicsPipelineCreateInfo *info;
    uint64_t create_flags;
    uint32_t dynamic;
    /* The subsets that this create info defines itself. */
    bool vertex_input, pre_rasterization, fragment_shader, fragment_output;
    bool discards; /* statically, before the fragment stage */
};

/* Fails the result if the create info cannot be linked. */
spvlink_status slvk_read_state(spvlink_vk_result *result, const VkGraphicsPipelineCreateInfo *info,
                               struct slvk_state *state);

spvlink_topology slvk_topology(const struct slvk_state *state, VkShaderStageFlags stages);

/* Sets the result's colour targets and their flags, if the state fixes them. */
void slvk_derive_targets(spvlink_vk_result *result, const struct slvk_state *state);

#endif
