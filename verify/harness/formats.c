#include "memory.h"

#define FORMAT(spirv, vulkan, base, width, channels)                                               \
    [SpvImageFormat##spirv] = {VK_FORMAT_##vulkan, {VF_##base, width}, channels}

const struct vf_format vf_depth_format = {VK_FORMAT_D32_SFLOAT, {VF_FLOAT, 32}, 1};
const struct vf_format vf_depth_stencil_format = {VK_FORMAT_D32_SFLOAT_S8_UINT, {VF_FLOAT, 32}, 1};

/* A packed format counts as one channel of random bits. */
static const struct vf_format formats[] = {
    FORMAT(Rgba32f, R32G32B32A32_SFLOAT, FLOAT, 32, 4),
    FORMAT(Rg32f, R32G32_SFLOAT, FLOAT, 32, 2),
    FORMAT(R32f, R32_SFLOAT, FLOAT, 32, 1),
    FORMAT(Rgba16f, R16G16B16A16_SFLOAT, FLOAT, 16, 4),
    FORMAT(Rg16f, R16G16_SFLOAT, FLOAT, 16, 2),
    FORMAT(R16f, R16_SFLOAT, FLOAT, 16, 1),
    FORMAT(R11fG11fB10f, B10G11R11_UFLOAT_PACK32, NORMALIZED, 32, 1),
    FORMAT(Rgb10A2, A2B10G10R10_UNORM_PACK32, NORMALIZED, 32, 1),
    FORMAT(Rgb10a2ui, A2B10G10R10_UINT_PACK32, UNSIGNED, 32, 1),
    FORMAT(Rgba16, R16G16B16A16_UNORM, NORMALIZED, 16, 4),
    FORMAT(Rg16, R16G16_UNORM, NORMALIZED, 16, 2),
    FORMAT(R16, R16_UNORM, NORMALIZED, 16, 1),
    FORMAT(Rgba8, R8G8B8A8_UNORM, NORMALIZED, 8, 4),
    FORMAT(Rg8, R8G8_UNORM, NORMALIZED, 8, 2),
    FORMAT(R8, R8_UNORM, NORMALIZED, 8, 1),
    FORMAT(Rgba16Snorm, R16G16B16A16_SNORM, NORMALIZED, 16, 4),
    FORMAT(Rg16Snorm, R16G16_SNORM, NORMALIZED, 16, 2),
    FORMAT(R16Snorm, R16_SNORM, NORMALIZED, 16, 1),
    FORMAT(Rgba8Snorm, R8G8B8A8_SNORM, NORMALIZED, 8, 4),
    FORMAT(Rg8Snorm, R8G8_SNORM, NORMALIZED, 8, 2),
    FORMAT(R8Snorm, R8_SNORM, NORMALIZED, 8, 1),
    FORMAT(Rgba32i, R32G32B32A32_SINT, SIGNED, 32, 4),
    FORMAT(Rg32i, R32G32_SINT, SIGNED, 32, 2),
    FORMAT(R32i, R32_SINT, SIGNED, 32, 1),
    FORMAT(Rgba16i, R16G16B16A16_SINT, SIGNED, 16, 4),
    FORMAT(Rg16i, R16G16_SINT, SIGNED, 16, 2),
    FORMAT(R16i, R16_SINT, SIGNED, 16, 1),
    FORMAT(Rgba8i, R8G8B8A8_SINT, SIGNED, 8, 4),
    FORMAT(Rg8i, R8G8_SINT, SIGNED, 8, 2),
    FORMAT(R8i, R8_SINT, SIGNED, 8, 1),
    FORMAT(Rgba32ui, R32G32B32A32_UINT, UNSIGNED, 32, 4),
    FORMAT(Rg32ui, R32G32_UINT, UNSIGNED, 32, 2),
    FORMAT(R32ui, R32_UINT, UNSIGNED, 32, 1),
    FORMAT(Rgba16ui, R16G16B16A16_UINT, UNSIGNED, 16, 4),
    FORMAT(Rg16ui, R16G16_UINT, UNSIGNED, 16, 2),
    FORMAT(R16ui, R16_UINT, UNSIGNED, 16, 1),
    FORMAT(Rgba8ui, R8G8B8A8_UINT, UNSIGNED, 8, 4),
    FORMAT(Rg8ui, R8G8_UINT, UNSIGNED, 8, 2),
    FORMAT(R8ui, R8_UINT, UNSIGNED, 8, 1),
};

struct vf_format vf_full_format(enum vf_base base)
{
    if (base == VF_FLOAT)
        return formats[SpvImageFormatRgba32f];
    return formats[base == VF_SIGNED ? SpvImageFormatRgba32i : SpvImageFormatRgba32ui];
}

struct vf_format vf_storage_format(SpvImageFormat declared, enum vf_base base)
{
    if (declared == SpvImageFormatUnknown)
        return vf_full_format(base);
    if ((uint32_t)declared >= VF_COUNT(formats))
        vf_fail("uses storage image format %u, which verify cannot fill", declared);
    return formats[declared];
}
