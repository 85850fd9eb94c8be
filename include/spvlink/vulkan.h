/* Links a pipeline's stages at the moment of its creation, with the options
 * that its Vulkan state allows. Dynamic or absent state counts as unknown.
 *
 * Every function may be called from any thread. Nothing that is passed in is
 * written to. The linked stages point into the create info, so it has to
 * outlive their use. After any failure, create the pipeline as it was.
 */
#ifndef SPVLINK_VULKAN_H
#define SPVLINK_VULKAN_H

#include <spvlink/spvlink.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvlink_vk_code {
    const uint32_t *words; /* NULL: not at hand */
    size_t word_count;
} spvlink_vk_code;

typedef struct spvlink_vk_result spvlink_vk_result;

/* Works zero-filled. */
typedef struct spvlink_vk_options {
    size_t struct_size;
    /* spvlink_flags, such as SPVLINK_OPTIMIZE. Those that describe state are refused. */
    uint32_t flags;
    /* For all memory, and for the modules. Last called from spvlink_vk_destroy. */
    const VkAllocationCallbacks *allocator;

    /* With these three, linked code becomes modules that the result owns. Without a
     * device it is chained to its stage, which needs maintenance5 or graphics
     * pipeline libraries. Code that came chained stays chained. */
    VkDevice device;
    PFN_vkCreateShaderModule create_module;
    PFN_vkDestroyShaderModule destroy_module;

    /* Asked for the code of each module that the `code` array does not cover. */
    spvlink_vk_code (*find_code)(void *user, VkShaderModule module);
    void *find_code_user;

    /* A render pass is opaque, so its colour outputs all stay unless this is set.
     * Bit n of the mask: colour attachment n of the subpass is not VK_ATTACHMENT_UNUSED. */
    bool knows_subpass;
    uint32_t subpass_color_mask;

    /* The rest need `struct_size` to be set. */

    /* What the pipeline layout was made from, by set; zero-fill a set that is absent. With
     * SPVLINK_OPTIMIZE, a stage may then read any uniform that the layout shows to it. */
    const VkDescriptorSetLayoutCreateInfo *set_layouts;
    const VkPushConstantRange *push_constant_ranges;
    uint32_t set_layout_count, push_constant_range_count;

    /* From spvlink_vk_prepare_pipeline or spvlink_vk_prepare_stage. It is passed over unless the
     * code, the entry points, the flags and the layout are the same. */
    const spvlink_vk_result *prepared;
} spvlink_vk_options;

/* Links the stages of a pipeline or pipeline library. `code[i]` belongs to
 * `info->pStages[i]`; the array may be NULL where code is chained or `find_code`
 * has it. `options` may be NULL. SPVLINK_ERROR_PIPELINE also stands for a create
 * info that has nothing to link, or holds something that is not understood.
 * Unless memory ran out, `*result` is set even on failure. The caller destroys it. */
SPVLINK_API spvlink_status spvlink_vk_link_pipeline(const VkGraphicsPipelineCreateInfo *info,
                                                    const spvlink_vk_code *code,
                                                    const spvlink_vk_options *options,
                                                    spvlink_vk_result **result);

/* The same for a compute pipeline's stage, or for one stage of a ray-tracing pipeline. */
SPVLINK_API spvlink_status spvlink_vk_link_stage(const VkPipelineShaderStageCreateInfo *stage,
                                                 const spvlink_vk_code *code,
                                                 const spvlink_vk_options *options,
                                                 spvlink_vk_result **result);

/* These do once what no specialization constant, topology or attachment changes. The result is good
 * only as `options.prepared`, for any number of threads. It borrows nothing, and makes no module.
 */
SPVLINK_API spvlink_status spvlink_vk_prepare_pipeline(const VkGraphicsPipelineCreateInfo *info,
                                                       const spvlink_vk_code *code,
                                                       const spvlink_vk_options *options,
                                                       spvlink_vk_result **result);
SPVLINK_API spvlink_status spvlink_vk_prepare_stage(const VkPipelineShaderStageCreateInfo *stage,
                                                    const spvlink_vk_code *code,
                                                    const spvlink_vk_options *options,
                                                    spvlink_vk_result **result);

/* What to pass as `pStages`, with the same count and order. NULL after a failure. */
SPVLINK_API const VkPipelineShaderStageCreateInfo *
spvlink_vk_stages(const spvlink_vk_result *result);

/* These two exist if the library, too, was built with headers that have the extension. */
#ifdef VK_EXT_shader_object
/* Links those of `infos` that have VK_SHADER_CREATE_LINK_STAGE_BIT_EXT, or one compute shader. */
SPVLINK_API spvlink_status spvlink_vk_link_shaders(const VkShaderCreateInfoEXT *infos,
                                                   uint32_t count,
                                                   const spvlink_vk_options *options,
                                                   spvlink_vk_result **result);

/* What to pass to vkCreateShadersEXT, with the same count and order. NULL after a failure. */
SPVLINK_API const VkShaderCreateInfoEXT *spvlink_vk_shaders(const spvlink_vk_result *result);
#endif

/* What was handed to spvlink_link, and what it returned. The library may add
 * fields at the end. `stages` borrows the caller's code and entry names. */
typedef struct spvlink_vk_link {
    const spvlink_stage *stages;
    size_t stage_count;
    const spvlink_options *options;
    const spvlink_result *result; /* for <spvlink/describe.h> */
    bool changed;                 /* some stage's code differs from the original */
    bool is_variant;              /* it was made from `options.prepared` */
} spvlink_vk_link;

/* NULL after a failure. */
SPVLINK_API const spvlink_vk_link *spvlink_vk_details(const spvlink_vk_result *result);

/* Why the call failed; "" after success. `result` may be NULL. */
SPVLINK_API const char *spvlink_vk_message(const spvlink_vk_result *result);

/* Call it once the pipeline or shaders are created. `result` may be NULL. */
SPVLINK_API void spvlink_vk_destroy(spvlink_vk_result *result);

#ifdef __cplusplus
}
#endif

#endif
