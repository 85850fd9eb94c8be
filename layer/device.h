/* What the layer knows about a device. */
#ifndef SPVLINK_LAYER_DEVICE_H
#define SPVLINK_LAYER_DEVICE_H

#include "cache.h"
#include "manifest.h"
#include "settings.h"
#include "table.h"

#include <spvlink/vulkan.h>

#ifdef VK_EXT_shader_object
#define SHADER_OBJECT_COMMANDS(X) X(CreateShadersEXT) X(DestroyShaderEXT)
#else
#define SHADER_OBJECT_COMMANDS(X)
#endif

/* What the layer calls below itself. */
#define NEXT_COMMANDS(X)                                                                           \
    X(DestroyDevice)                                                                               \
    X(CreateShaderModule)                                                                          \
    X(DestroyShaderModule)                                                                         \
    X(CreateRenderPass)                                                                            \
    X(CreateRenderPass2)                                                                           \
    X(CreateRenderPass2KHR)                                                                        \
    X(DestroyRenderPass)                                                                           \
    X(CreateGraphicsPipelines)                                                                     \
    X(CreateComputePipelines)                                                                      \
    X(CreateRayTracingPipelinesKHR)                                                                \
    X(CreateDescriptorSetLayout)                                                                   \
    X(DestroyDescriptorSetLayout)                                                                  \
    X(CreatePipelineLayout)                                                                        \
    X(DestroyPipelineLayout)                                                                       \
    X(DestroyPipeline)                                                                             \
    SHADER_OBJECT_COMMANDS(X)

/* A command that the layer intercepts. A list of them ends with {0}. */
struct command {
    const char *name;
    PFN_vkVoidFunction function;
};

#define COMMAND(name) "vk" #name, (PFN_vkVoidFunction)layer_##name

struct device {
    struct record record;
    const struct layer_settings *settings; /* the instance's */
    VkAllocationCallbacks allocator;       /* zero-filled if the program gave none */
    bool stands_aside;                     /* nothing is linked or remembered */
    struct table *modules, *render_passes, *set_layouts, *layouts;
    struct cache *cache;
    struct manifest *manifest;
    struct {
#define DECLARE(name) PFN_vk##name name;
        NEXT_COMMANDS(DECLARE)
        DECLARE(GetDeviceProcAddr)
#undef DECLARE
    } next;
};

/* Instances and devices, by dispatch key. Made at the first call, and kept. NULL without memory. */
struct table *dispatchables(void);

/* A dispatchable object starts with its dispatch table, which its children share. */
uint64_t dispatch_key(const void *handle);

struct device *device_of(VkDevice handle);

/* Memory from the command's allocator, or else the device's, or else malloc. */
const VkAllocationCallbacks *choose_allocator(const struct device *device,
                                              const VkAllocationCallbacks *given);
void *allocate_with(const VkAllocationCallbacks *allocator, size_t size,
                    VkSystemAllocationScope scope);
void release_with(const VkAllocationCallbacks *allocator, void *memory);

#endif
