/* Records and runs one draw, dispatch or trace, and reads back what it changed. */
#include "instrument/instrument.h"
#include "target.h"

/* Keeps these choices apart from the recipe's own. */
enum { PRIMITIVE_COUNT = 50, INSTANCE_COUNT };

void vf_reset_target(const struct vf_target *target)
{
    vf_restore_inputs(target->inputs);
    for (uint32_t i = 0; i < VF_MAX_COLOURS; i++) {
        vf_discard_contents(&target->colours[i]);
        vf_discard_contents(&target->resolved[i]);
    }
    vf_discard_contents(&target->depth);
    for (uint32_t i = 0; i < VF_CAPTURE_BUFFERS; i++)
        vf_restore(&target->captures[i]);
    vf_restore(&target->capture_counts);
    vf_barrier();
}

static void issue(const struct vf_variant *variant, const struct vf_recipe *recipe)
{
    const struct vf_shape *shape = variant->target->inputs->shape;
    uint64_t choice = vf_mix(recipe->seed, PRIMITIVE_COUNT);
    uint32_t vertices = VF_GRID_VERTICES;
    uint32_t instances =
        shape->instanced ? 1 + (uint32_t)(vf_mix(recipe->seed, INSTANCE_COUNT) % VF_MAX_INSTANCES)
                         : 1;

    /* A stage without attributes most often makes one triangle or quad. */
    if (!shape->attributes.count && !variant->grid)
        vertices = vf_min(vertices, shape->primitive_size * VF_PICK(choice, uint32_t, 1, 1, 2, 12));
    if (shape->mesh)
        vkCmdDrawMeshTasksEXT(vf_gpu.commands, 1 + (uint32_t)(choice % 2), 1, 1);
    else
        vkCmdDraw(vf_gpu.commands, vertices, instances, 0, 0);
}

static void issue_and_capture(const struct vf_variant *variant, const struct vf_recipe *recipe)
{
    const struct vf_target *target = variant->target;
    const VkDeviceSize starts[VF_CAPTURE_BUFFERS] = {0};
    VkBuffer buffers[VF_CAPTURE_BUFFERS];
    VkBuffer counters[VF_CAPTURE_BUFFERS];
    VkDeviceSize counter_offsets[VF_CAPTURE_BUFFERS];
    VkDeviceSize sizes[VF_CAPTURE_BUFFERS];

    for (uint32_t i = 0; i < VF_CAPTURE_BUFFERS; i++) {
        buffers[i] = target->captures[i].handle;
        sizes[i] = target->captures[i].size;
        counters[i] = target->capture_counts.handle;
        counter_offsets[i] = i * sizeof(uint32_t);
    }
    vkCmdBindTransformFeedbackBuffersEXT(vf_gpu.commands, 0, VF_CAPTURE_BUFFERS, buffers, starts,
                                         sizes);
    vkCmdBeginTransformFeedbackEXT(vf_gpu.commands, 0, VF_CAPTURE_BUFFERS, counters,
                                   counter_offsets);
    issue(variant, recipe);
    vkCmdEndTransformFeedbackEXT(vf_gpu.commands, 0, VF_CAPTURE_BUFFERS, counters, counter_offsets);
}

static void resolve(const struct vf_target *target)
{
    for (uint32_t i = 0; i < VF_MAX_COLOURS; i++) {
        const struct vf_image *image = &target->resolved[i];
        const VkImageResolve whole = {.srcSubresource = image->copies[0].imageSubresource,
                                      .dstSubresource = image->copies[0].imageSubresource,
                                      .extent = image->copies[0].imageExtent};

        if (image->handle)
            vkCmdResolveImage(vf_gpu.commands, target->colours[i].handle, VK_IMAGE_LAYOUT_GENERAL,
                              image->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
    }
    vf_barrier();
}

static void download(const struct vf_target *target)
{
    const struct vf_inputs *inputs = target->inputs;

    if (target->samples > 1)
        resolve(target);
    for (uint32_t i = 0; i < VF_MAX_COLOURS; i++) {
        vf_download(&target->colours[i]);
        vf_download(&target->resolved[i]);
    }
    vf_download(&target->depth);
    if (target->stencil.handle)
        vf_download_stencil(&target->depth, &target->stencil);
    for (uint32_t i = 0; i < inputs->resources->count; i++)
        if (vf_is_writable(&inputs->resources->items[i]))
            for (uint32_t item = 0; item < inputs->contents[i].count; item++)
                vf_download(&inputs->contents[i].items[item]);
}

void vf_begin_pass(const struct vf_target *target)
{
    uint32_t side = target->inputs->shape->side;
    const VkRenderPassBeginInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        .renderPass = target->pass,
                                        .framebuffer = target->framebuffer,
                                        .renderArea.extent = {side, side},
                                        .clearValueCount = target->attachment_count,
                                        .pClearValues = target->clears};

    vkCmdBeginRenderPass(vf_gpu.commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
}

static void render(const struct vf_variant *variant, const struct vf_recipe *recipe)
{
    const struct vf_inputs *inputs = variant->target->inputs;
    const VkDeviceSize start = 0;

    vf_begin_pass(variant->target);
    if (inputs->stride)
        vkCmdBindVertexBuffers(vf_gpu.commands, 0, 1, &inputs->vertices.handle, &start);
    if (inputs->shape->captures)
        issue_and_capture(variant, recipe);
    else
        issue(variant, recipe);
    vkCmdEndRenderPass(vf_gpu.commands);
}

/* One workgroup cannot race with another; more of them show what their ids are used for. */
static void dispatch(const struct vf_recipe *recipe)
{
    static const uint32_t counts[][3] = {{1, 1, 1}, {2, 1, 1}, {4, 1, 1}, {2, 2, 1}, {3, 2, 2}};
    const uint32_t *count = counts[vf_mix(recipe->seed, PRIMITIVE_COUNT) % VF_COUNT(counts)];

    vkCmdDispatch(vf_gpu.commands, count[0], count[1], count[2]);
}

void vf_draw(const struct vf_variant *variant, VkPipeline pipeline, const struct vf_recipe *recipe,
             const struct vf_picture *picture)
{
    const struct vf_target *target = variant->target;
    const struct vf_shape *shape = target->inputs->shape;

    vf_begin_commands();
    vf_reset_target(target);
    vf_bind(target->inputs, pipeline);
    if (vf_traces_rays(shape))
        vf_trace_rays(target->inputs, pipeline);
    else if (shape->lone_kind)
        dispatch(recipe);
    else
        render(variant, recipe);
    vf_barrier();
    download(target);
    vf_finish_commands();
    for (uint32_t i = 0; i < picture->count; i++)
        memcpy(picture->planes[i].words, picture->planes[i].source,
               picture->planes[i].count * sizeof(uint32_t));
}
