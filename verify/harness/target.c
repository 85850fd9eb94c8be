#include "target.h"

enum { CAPTURE_BYTES = 1 << 17, BOTH_VIEWS = 3, CLEAR_INTEGER = 0x5a5a5a5 };

/* Values that a shader is unlikely to write. */
static const float clear_colour = -0.3217F;
const float vf_clear_depth = 0.98761F;

struct attachments {
    VkAttachmentDescription descriptions[VF_MAX_ATTACHMENTS];
    VkImageView views[VF_MAX_ATTACHMENTS];
};

uint32_t vf_clear_bits(enum vf_base base)
{
    return base == VF_FLOAT ? vf_bits_of(clear_colour) : CLEAR_INTEGER;
}

static void create_attachment(struct vf_image *image, const struct vf_target *target,
                              struct vf_format format, uint32_t samples)
{
    image->info = (struct vf_image_info){.format = format,
                                         .shape = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                         .side = target->inputs->shape->side,
                                         .layers = target->inputs->shape->layers,
                                         .levels = 1,
                                         .samples = samples,
                                         .usage = image == &target->depth
                                                      ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                      : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    vf_create_image(image);
}

/* An attachment without a clear value keeps its contents. */
static uint32_t attach(struct vf_target *target, struct attachments *list,
                       const struct vf_image *image, const VkClearValue *clear)
{
    uint32_t index = target->attachment_count++;
    VkAttachmentLoadOp load = clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;

    if (index == VF_MAX_ATTACHMENTS)
        vf_fail("reads too many input attachments");
    list->descriptions[index] =
        (VkAttachmentDescription){.format = image->info.format.vk,
                                  .samples = (VkSampleCountFlagBits)image->info.samples,
                                  .loadOp = load,
                                  .stencilLoadOp = load,
                                  .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                  .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    list->views[index] = image->view;
    if (clear)
        target->clears[index] = *clear;
    return index;
}

static void attach_colours(struct vf_target *target, struct attachments *list,
                           VkAttachmentReference *references)
{
    const struct vf_shape *shape = target->inputs->shape;

    for (uint32_t i = 0; i < shape->colour_count; i++) {
        struct vf_format format = vf_full_format(shape->colours[i].base);
        uint32_t bits = vf_clear_bits(shape->colours[i].base);

        if (!shape->colours[i].mask)
            continue;
        if (shape->is_timed && shape->colours[i].base == VF_FLOAT)
            format = vf_storage_format(SpvImageFormatRgba8, VF_FLOAT);
        create_attachment(&target->colours[i], target, format, target->samples);
        if (target->samples > 1)
            create_attachment(&target->resolved[i], target, format, 1);
        references[i].attachment =
            attach(target, list, &target->colours[i],
                   &(VkClearValue){.color.uint32 = {bits, bits, bits, bits}});
    }
}

/* Returns one past the highest index. */
static uint32_t attach_inputs(struct vf_target *target, struct attachments *list,
                              VkAttachmentReference *references)
{
    const struct vf_resources *resources = target->inputs->resources;
    uint32_t limit =
        vf_min(VF_MAX_ATTACHMENTS, vf_gpu.properties.limits.maxPerStageDescriptorInputAttachments);
    uint32_t count = 0;

    for (uint32_t i = 0; i < resources->count; i++) {
        const struct vf_resource *resource = &resources->items[i];

        if (resource->key.type != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
            continue;
        if (resource->attachment >= limit || resource->count > limit - resource->attachment)
            vf_fail("reads an input attachment whose index is missing or too high");
        for (uint32_t element = 0; element < resource->count; element++) {
            VkAttachmentReference *reference = &references[resource->attachment + element];

            reference->attachment =
                element < VF_DISTINCT_DESCRIPTORS
                    ? attach(target, list, &target->inputs->contents[i].items[element], NULL)
                    : reference[-VF_DISTINCT_DESCRIPTORS].attachment;
        }
        count = vf_max(count, resource->attachment + resource->count);
    }
    return count;
}

static void create_pass(struct vf_target *target)
{
    static const uint32_t view_mask = BOTH_VIEWS;
    static const VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = 1,
        .pViewMasks = &view_mask};
    const struct vf_shape *shape = target->inputs->shape;
    struct attachments list;
    VkAttachmentReference writes[VF_MAX_ATTACHMENTS];
    VkAttachmentReference reads[VF_MAX_ATTACHMENTS];
    VkAttachmentReference depth = {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpass = {.pInputAttachments = reads,
                                    .colorAttachmentCount = shape->colour_count,
                                    .pColorAttachments = writes,
                                    .pDepthStencilAttachment = &depth};

    for (uint32_t i = 0; i < VF_MAX_ATTACHMENTS; i++)
        writes[i] = reads[i] = depth;
    attach_colours(target, &list, writes);
    depth.attachment =
        attach(target, &list, &target->depth, &(VkClearValue){.depthStencil = {vf_clear_depth, 0}});
    subpass.inputAttachmentCount = attach_inputs(target, &list, reads);

    const VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                         .pNext = shape->multiview ? &multiview : NULL,
                                         .attachmentCount = target->attachment_count,
                                         .pAttachments = list.descriptions,
                                         .subpassCount = 1,
                                         .pSubpasses = &subpass};

    VF_CALL(vkCreateRenderPass, vf_gpu.device, &pass, NULL, &target->pass);

    const VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = target->pass,
                                                 .attachmentCount = target->attachment_count,
                                                 .pAttachments = list.views,
                                                 .width = shape->side,
                                                 .height = shape->side,
                                                 .layers = shape->multiview ? 1 : shape->layers};

    VF_CALL(vkCreateFramebuffer, vf_gpu.device, &framebuffer, NULL, &target->framebuffer);
}

struct vf_target *vf_create_target(const struct vf_inputs *inputs, uint32_t samples)
{
    const struct vf_shape *shape = inputs->shape;
    struct vf_target *target = vf_allocate(1, sizeof *target);
    bool has_stencil = shape->writes_stencil && samples == 1;

    target->inputs = inputs;
    target->samples = samples;
    if (shape->lone_kind)
        return target;
    create_attachment(&target->depth, target,
                      has_stencil ? vf_depth_stencil_format : vf_depth_format, samples);
    if (has_stencil)
        vf_create_buffer(&target->stencil, shape->side * shape->side * shape->layers);
    for (uint32_t i = 0; shape->captures && i < VF_CAPTURE_BUFFERS; i++)
        vf_create_buffer(&target->captures[i], CAPTURE_BYTES);
    if (shape->captures)
        vf_create_buffer(&target->capture_counts, VF_CAPTURE_BUFFERS * sizeof(uint32_t));
    create_pass(target);
    return target;
}
