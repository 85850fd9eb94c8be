/* Records and runs one draw, and reads back what it changed. */
#include "instrument/instrument.h"
#include "target.h"

/* Keeps these choices apart from the recipe's own. */
enum { PRIMITIVE_COUNT = 50, INSTANCE_COUNT };

static void prepare(const struct vf_target *target)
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
}

static void bind(const struct vf_inputs *inputs, VkPipeline pipeline)
{
    const VkDeviceSize start = 0;

    vkCmdBindPipeline(vf_gpu.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(vf_gpu.commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                            inputs->pipeline_layout, 0, 1, &inputs->set, 0, NULL);
    if (inputs->push_layout.size)
        vkCmdPushConstants(vf_gpu.commands, inputs->pipeline_layout, VK_SHADER_STAGE_ALL, 0,
                           inputs->push_layout.size, inputs->push_constants);
    if (inputs->stride)
        vkCmdBindVertexBuffers(vf_gpu.commands, 0, 1, &inputs->vertices.handle, &start);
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

void vf_draw(const struct vf_variant *variant, VkPipeline pipeline, const struct vf_recipe *recipe,
             const struct vf_picture *picture)
{
    const struct vf_target *target = variant->target;
    const VkRenderPassBeginInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = target->pass,
        .framebuffer = target->framebuffer,
        .renderArea.extent = {VERIFY_TARGET_SIZE, VERIFY_TARGET_SIZE},
        .clearValueCount = target->attachment_count,
        .pClearValues = target->clears};

    vf_begin_commands();
    prepare(target);
    vf_barrier();
    vkCmdBeginRenderPass(vf_gpu.commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    bind(target->inputs, pipeline);
    if (target->inputs->shape->captures)
        issue_and_capture(variant, recipe);
    else
        issue(variant, recipe);
    vkCmdEndRenderPass(vf_gpu.commands);
    vf_barrier();
    download(target);
    vf_finish_commands();
    for (uint32_t i = 0; i < picture->count; i++)
        memcpy(picture->planes[i].words, picture->planes[i].source,
               picture->planes[i].count * sizeof(uint32_t));
}
