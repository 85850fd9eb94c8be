/* The Vulkan device, with everything enabled that shaders may need. */
#ifndef VERIFY_DEVICE_H
#define VERIFY_DEVICE_H

#include "spirv/module.h"

#include <volk.h>

/* Any extension's feature struct, so that it need not be in the headers at hand. */
struct vf_flags {
    VkBaseOutStructure header;
    VkBool32 has[16];
};

struct vf_features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT float_atomics2;
    VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT interlock;
    VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback;
    VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR barycentric;
    VkPhysicalDeviceFragmentShadingRateFeaturesKHR shading_rate;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures;
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays;
    struct vf_flags ray_query, rays_maintenance, position_fetch, workgroup_layout, derivatives;
    struct vf_flags uniform_flow, libraries, statistics;
    struct vf_flags float_controls2, reconvergence, quad_control, rotate, expect_assume;
    struct vf_flags relaxed_instructions, portability;
    /* Extensions that have no feature struct. */
    VkBool32 stencil_export, viewport_layer, post_depth_coverage, ballot, vote, other;
    VkBool32 always;
};

struct vf_gpu {
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    struct vf_features features;
    VkDevice device;
    VkQueue queue;
    uint32_t timestamp_bits; /* of the queue */
    VkCommandBuffer commands;
};

extern struct vf_gpu vf_gpu; /* filled in the worker alone */

#define VF_CALL(name, ...) vf_check(name(__VA_ARGS__), #name)

/* device.c */
/* Robust access keeps a draw within its buffers, and changes the code that the driver makes. */
void vf_open_device(const char *wanted, bool is_robust);
void vf_check(VkResult result, const char *function);
void vf_begin_commands(void);
void vf_barrier(void);
void vf_finish_commands(void);

/* capabilities.c */
void vf_choose_features(VkDeviceCreateInfo *info, bool is_robust);
void vf_check_capabilities(const struct vf_module *m);

#endif
