/* A render pass with its attachments, the pipelines for it, and drawing into it. */
#ifndef VERIFY_TARGET_H
#define VERIFY_TARGET_H

#include "inputs.h"
#include "picture.h"

enum { VF_CAPTURE_BUFFERS = 4, VF_MAX_ATTACHMENTS = 32 };

struct vf_target {
    const struct vf_inputs *inputs;
    uint32_t samples;
    struct vf_image colours[VF_MAX_COLOURS], resolved[VF_MAX_COLOURS], depth;
    struct vf_buffer stencil;
    struct vf_buffer captures[VF_CAPTURE_BUFFERS], capture_counts;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkClearValue clears[VF_MAX_ATTACHMENTS];
    uint32_t attachment_count;
};

/* One state in which both sides are compiled and drawn. */
struct vf_variant {
    const struct vf_target *target;
    struct vf_specialization constants;
    bool points; /* in place of the shape's primitives */
    bool grid;   /* the stages hold the probe */
    bool from_libraries;
    VkPipelineCreateFlags flags;
};

/* target.c */
struct vf_target *vf_create_target(const struct vf_inputs *inputs, uint32_t samples);
/* What an attachment holds where nothing is drawn. */
uint32_t vf_clear_bits(enum vf_base base);
extern const float vf_clear_depth;

/* planes.c: room for what a draw of the variant produces. */
struct vf_picture vf_create_picture(const struct vf_variant *variant);

/* pipeline.c */
VkPipeline vf_compile(const struct vf_variant *variant, const struct vf_stages *stages);

/* rays.c. `stages` start with the one that generates rays. */
VkPipeline vf_compile_rays(const struct vf_inputs *inputs, const struct vf_stages *stages,
                           const VkPipelineShaderStageCreateInfo *shaders);
void vf_trace_rays(const struct vf_inputs *inputs, VkPipeline pipeline);

/* draw.c. The first two record commands. */
void vf_reset_target(const struct vf_target *target);
void vf_begin_pass(const struct vf_target *target);
void vf_draw(const struct vf_variant *variant, VkPipeline pipeline, const struct vf_recipe *recipe,
             const struct vf_picture *picture);

#endif
