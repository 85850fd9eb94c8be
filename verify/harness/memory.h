/* Buffers and images that the host fills before a draw and reads after it. */
#ifndef VERIFY_MEMORY_H
#define VERIFY_MEMORY_H

#include "device.h"

enum { VF_MAX_LEVELS = 8, VF_SAMPLES = 4 };

struct vf_buffer {
    VkBuffer handle;
    uint32_t size;
    void *mapped;
    uint8_t *initial; /* what each draw starts from */
};

struct vf_format {
    VkFormat vk;
    struct vf_scalar scalar;
    uint32_t channels;
};

struct vf_image_info {
    struct vf_format format;
    VkImageViewType shape;
    uint32_t side, layers, levels, samples;
    VkImageUsageFlags usage;
};

/* Always in the GENERAL layout. A plain buffer is an image that has only `texels`. */
struct vf_image {
    struct vf_image_info info;
    VkImage handle;
    VkImageView view;
    VkImageSubresourceRange range;
    VkBufferImageCopy copies[VF_MAX_LEVELS];
    struct vf_buffer texels; /* carries them in and out */
};

/* formats.c */
extern const struct vf_format vf_depth_format, vf_depth_stencil_format;
/* Four channels of 32 bits. */
struct vf_format vf_full_format(enum vf_base base);
struct vf_format vf_storage_format(SpvImageFormat declared, enum vf_base base);

/* memory.c */
void vf_create_buffer(struct vf_buffer *buffer, uint32_t size);
/* Quick for the device to read, and slow for the host. */
void vf_create_device_buffer(struct vf_buffer *buffer, uint32_t size);
void vf_restore(const struct vf_buffer *buffer);
VkDeviceAddress vf_address_of(const struct vf_buffer *buffer);
void vf_create_image(struct vf_image *image); /* as its `info` says */

/* These record commands. */
void vf_discard_contents(const struct vf_image *image);
void vf_upload(const struct vf_image *image);
void vf_download(const struct vf_image *image);
void vf_download_stencil(const struct vf_image *image, const struct vf_buffer *buffer);

#endif
