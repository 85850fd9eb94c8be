#include "memory.h"

enum {
    MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    MAX_TOTAL_MEGABYTES = 1024
};

static uint32_t memory_type(uint32_t allowed, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory;

    vkGetPhysicalDeviceMemoryProperties(vf_gpu.physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && (memory.memoryTypes[i].propertyFlags & flags) == flags)
            return i;
    return VF_NONE;
}

static VkDeviceMemory allocate(const VkMemoryRequirements *needs, VkMemoryPropertyFlags required,
                               VkMemoryPropertyFlags preferred)
{
    static VkDeviceSize total;
    const VkMemoryAllocateFlagsInfo address = {.sType =
                                                   VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                               .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = vf_gpu.features.v12.bufferDeviceAddress ? &address : NULL,
        .allocationSize = needs->size,
        .memoryTypeIndex = vf_or(memory_type(needs->memoryTypeBits, required | preferred),
                                 memory_type(needs->memoryTypeBits, required))};
    VkDeviceMemory memory = VK_NULL_HANDLE;

    total += needs->size;
    if (total >> 20 > MAX_TOTAL_MEGABYTES)
        vf_conclude(VERIFY_CANNOT_JUDGE, "the resources take more than %d MiB",
                    MAX_TOTAL_MEGABYTES);
    if (info.memoryTypeIndex == VF_NONE)
        vf_conclude(VERIFY_CANNOT_JUDGE, "the device has no suitable type of memory");
    VF_CALL(vkAllocateMemory, vf_gpu.device, &info, NULL, &memory);
    return memory;
}

static void map(struct vf_buffer *buffer, VkDeviceMemory memory, uint32_t size)
{
    buffer->size = size;
    buffer->initial = vf_allocate(size, 1);
    VF_CALL(vkMapMemory, vf_gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
}

static void create_buffer(struct vf_buffer *buffer, uint32_t size, VkMemoryPropertyFlags preferred)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = (vf_max(size, 1) + 15) / 16 * 16,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    VkMemoryRequirements needs;

    if (vf_gpu.features.v12.bufferDeviceAddress)
        info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (vf_gpu.features.feedback.transformFeedback)
        info.usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                      VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
    if (vf_gpu.features.structures.accelerationStructure)
        info.usage |= VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                      VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    if (vf_gpu.features.rays.rayTracingPipeline)
        info.usage |= VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
    VF_CALL(vkCreateBuffer, vf_gpu.device, &info, NULL, &buffer->handle);
    vkGetBufferMemoryRequirements(vf_gpu.device, buffer->handle, &needs);

    VkDeviceMemory memory = allocate(&needs, MAPPABLE, preferred);

    VF_CALL(vkBindBufferMemory, vf_gpu.device, buffer->handle, memory, 0);
    map(buffer, memory, (uint32_t)info.size);
}

void vf_create_buffer(struct vf_buffer *buffer, uint32_t size)
{
    create_buffer(buffer, size, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

void vf_create_device_buffer(struct vf_buffer *buffer, uint32_t size)
{
    create_buffer(buffer, size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

void vf_restore(const struct vf_buffer *buffer)
{
    if (buffer->mapped)
        memcpy(buffer->mapped, buffer->initial, buffer->size);
}

VkDeviceAddress vf_address_of(const struct vf_buffer *buffer)
{
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer->handle};

    return vkGetBufferDeviceAddress(vf_gpu.device, &info);
}

static VkImageType type_of(VkImageViewType shape)
{
    if (shape == VK_IMAGE_VIEW_TYPE_1D || shape == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return shape == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

/* Returns the size of all levels, packed. */
static uint32_t lay_out_levels(struct vf_image *image)
{
    const struct vf_image_info *info = &image->info;
    VkImageType type = type_of(info->shape);
    bool has_stencil = info->format.vk == vf_depth_stencil_format.vk;
    VkImageAspectFlags aspect = has_stencil || info->format.vk == vf_depth_format.vk
                                    ? VK_IMAGE_ASPECT_DEPTH_BIT
                                    : VK_IMAGE_ASPECT_COLOR_BIT;
    uint32_t size = 0;

    image->range = (VkImageSubresourceRange){
        aspect | (has_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0), 0, info->levels, 0, info->layers};
    for (uint32_t level = 0; level < info->levels; level++) {
        uint32_t side = info->side >> level;
        VkExtent3D extent = {side, type == VK_IMAGE_TYPE_1D ? 1 : side,
                             type == VK_IMAGE_TYPE_3D ? side : 1};

        image->copies[level] =
            (VkBufferImageCopy){.bufferOffset = size,
                                .imageSubresource = {aspect, level, 0, info->layers},
                                .imageExtent = extent};
        size += side * extent.height * extent.depth * info->layers * info->format.channels *
                info->format.scalar.width / 8;
    }
    return size;
}

static void check_supported(const VkImageCreateInfo *info)
{
    VkImageFormatProperties properties;

    if (vkGetPhysicalDeviceImageFormatProperties(vf_gpu.physical, info->format, info->imageType,
                                                 info->tiling, info->usage, info->flags,
                                                 &properties) < 0 ||
        !(properties.sampleCounts & info->samples))
        vf_conclude(VERIFY_CANNOT_JUDGE,
                    "the device lacks a needed image of VkFormat %u with %u samples", info->format,
                    info->samples);
}

static void create_view(struct vf_image *image)
{
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image->handle,
                                  .viewType = image->info.shape,
                                  .format = image->info.format.vk,
                                  .subresourceRange = image->range};

    /* One array of textures may serve comparisons and plain samples alike. */
    if (view.format == vf_depth_format.vk && image->info.usage == VK_IMAGE_USAGE_SAMPLED_BIT)
        view.components.g = view.components.b = view.components.a = VK_COMPONENT_SWIZZLE_R;
    VF_CALL(vkCreateImageView, vf_gpu.device, &view, NULL, &image->view);
}

void vf_create_image(struct vf_image *image)
{
    const struct vf_image_info *info = &image->info;
    uint32_t size = lay_out_levels(image);
    bool is_cube =
        info->shape == VK_IMAGE_VIEW_TYPE_CUBE || info->shape == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    /* No copy can reach single samples, but a software driver keeps them as plain texels. */
    bool maps_samples =
        info->samples > 1 && vf_gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    const VkImageCreateInfo create = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                      .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                                      .imageType = type_of(info->shape),
                                      .format = info->format.vk,
                                      .extent = image->copies[0].imageExtent,
                                      .mipLevels = info->levels,
                                      .arrayLayers = info->layers,
                                      .samples = (VkSampleCountFlagBits)info->samples,
                                      .usage = info->usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                               VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;

    check_supported(&create);
    VF_CALL(vkCreateImage, vf_gpu.device, &create, NULL, &image->handle);
    vkGetImageMemoryRequirements(vf_gpu.device, image->handle, &needs);

    VkDeviceMemory memory =
        allocate(&needs, maps_samples ? MAPPABLE : 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);

    VF_CALL(vkBindImageMemory, vf_gpu.device, image->handle, memory, 0);
    if (maps_samples)
        map(&image->texels, memory, (uint32_t)needs.size);
    else
        vf_create_buffer(&image->texels, size);
    create_view(image);
}

void vf_discard_contents(const struct vf_image *image)
{
    const VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                           VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .image = image->handle,
                                          .subresourceRange = image->range};

    if (image->handle)
        vkCmdPipelineBarrier(vf_gpu.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void vf_upload(const struct vf_image *image)
{
    VkClearColorValue first_texel;

    vf_restore(&image->texels);
    vf_discard_contents(image);
    if (!image->handle || !image->texels.handle)
        return;
    if (image->info.samples == 1) {
        vkCmdCopyBufferToImage(vf_gpu.commands, image->texels.handle, image->handle,
                               VK_IMAGE_LAYOUT_GENERAL, image->info.levels, image->copies);
        return;
    }
    memcpy(&first_texel, image->texels.initial, sizeof first_texel);
    vkCmdClearColorImage(vf_gpu.commands, image->handle, VK_IMAGE_LAYOUT_GENERAL, &first_texel, 1,
                         &image->range);
}

void vf_download(const struct vf_image *image)
{
    if (image->handle && image->info.samples == 1)
        vkCmdCopyImageToBuffer(vf_gpu.commands, image->handle, VK_IMAGE_LAYOUT_GENERAL,
                               image->texels.handle, image->info.levels, image->copies);
}

void vf_download_stencil(const struct vf_image *image, const struct vf_buffer *buffer)
{
    VkBufferImageCopy copy = image->copies[0];

    copy.imageSubresource.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
    vkCmdCopyImageToBuffer(vf_gpu.commands, image->handle, VK_IMAGE_LAYOUT_GENERAL, buffer->handle,
                           1, &copy);
}
