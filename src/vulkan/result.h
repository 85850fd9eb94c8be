/* What pipelines and shader objects share: gathering stages, linking them, owning memory. */
#ifndef SPVLINK_VULKAN_RESULT_H
#define SPVLINK_VULKAN_RESULT_H

#include <spvlink/vulkan.h>

enum { SLVK_MAX_STAGES = 5, SLVK_MAX_TARGETS = 32 };

struct spvlink_vk_result {
    spvlink_vk_options given;
    VkAllocationCallbacks callbacks;
    spvlink_allocator allocator;
    union slvk_block *blocks;

    spvlink_options options;
    spvlink_color_target targets[SLVK_MAX_TARGETS];
    spvlink_stage stages[SLVK_MAX_STAGES];
    spvlink_stage_options stage_options[SLVK_MAX_STAGES];
    uint32_t origins[SLVK_MAX_STAGES]; /* each stage's index in the caller's array */
    bool prepares;
    spvlink_result *linked;
    spvlink_vk_link details;

    VkShaderModule modules[SLVK_MAX_STAGES];
    size_t module_count;
    const VkPipelineShaderStageCreateInfo *pipeline_stages;
    const void *shader_infos;

    spvlink_status status;
    char message[160]; /* empty: the link's own */
};

/* Creates the result and checks the options. */
spvlink_status slvk_begin(const spvlink_vk_options *options, spvlink_vk_result **result);

#ifdef __GNUC__
__attribute__((format(printf, 3, 4)))
#endif
spvlink_status
slvk_fail(spvlink_vk_result *result, spvlink_status status, const char *format, ...);

/* The members of an indirect execution set must agree on their fragment outputs and on whether
 * they write depth, stencil and the sample mask. Linked one by one, they may not. */
spvlink_status slvk_refuse_indirect(spvlink_vk_result *result);

/* Memory that lives as long as the result, copied from `source` unless that is NULL.
 * Running out fails the result. */
void *slvk_allocate(spvlink_vk_result *result, const void *source, size_t size);

spvlink_status slvk_add_stage(spvlink_vk_result *result, uint32_t origin,
                              VkShaderStageFlagBits stage, spvlink_vk_code code, const char *entry,
                              const VkSpecializationInfo *specialization);

/* layout.c: tells the stage what the pipeline layout shows to it. */
spvlink_status slvk_read_layout(spvlink_vk_result *result, VkShaderStageFlagBits stage,
                                spvlink_stage_options *options);

/* link.c: links, prepares or specializes the stages that were added. */
spvlink_status slvk_link(spvlink_vk_result *result);

spvlink_vk_code slvk_linked_code(const spvlink_vk_result *result, size_t stage);

bool slvk_stage_changed(const spvlink_vk_result *result, size_t stage);

#endif
