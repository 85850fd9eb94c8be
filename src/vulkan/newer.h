/* What the Vulkan registry has and Debian 12's headers lack. A program may use it whichever headers
 * built us, so it is known by number. */
#ifndef SPVLINK_VULKAN_NEWER_H
#define SPVLINK_VULKAN_NEWER_H

#include <vulkan/vulkan_core.h>

#define SLVK_TYPE_ATTACHMENT_LOCATIONS ((VkStructureType)1000232001)
#define SLVK_TYPE_BINDING_MAPPINGS ((VkStructureType)1000135006)
#define SLVK_TYPE_CREATE_FLAGS_2 ((VkStructureType)1000470005)
#define SLVK_TYPE_INPUT_ATTACHMENT_INDICES ((VkStructureType)1000232002)
#define SLVK_TYPE_LAYERED_DENSITY_MAP ((VkStructureType)1000611002)
#define SLVK_TYPE_PIPELINE_BINARIES ((VkStructureType)1000483002)

#define SLVK_STATE_DEPTH_CLAMP_RANGE 1000582000
#define SLVK_STATE_DISCARD_RECTANGLE_ENABLE 1000099001
#define SLVK_STATE_DISCARD_RECTANGLE_MODE 1000099002
#define SLVK_STATE_EXCLUSIVE_SCISSOR_ENABLE 1000205000
#define SLVK_STATE_FEEDBACK_LOOP_ENABLE 1000524000

#define SLVK_CREATE_INDIRECT_BINDABLE 0x4000000000u
#define SLVK_SHADER_INDIRECT_BINDABLE 0x80u

/* VkPipelineCreateFlags2CreateInfo */
struct slvk_create_flags_2 {
    VkStructureType type;
    const void *next;
    uint64_t flags;
};

/* VkPipelineBinaryInfoKHR and VkShaderDescriptorSetAndBindingMappingInfoEXT */
struct slvk_list {
    VkStructureType type;
    const void *next;
    uint32_t count;
    const void *items;
};

#endif
