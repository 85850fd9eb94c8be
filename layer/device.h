/* What the layer knows about a device, and the commands that it intercepts there. */
#ifndef SPVLINK_LAYER_DEVICE_H
#define SPVLINK_LAYER_DEVICE_H

#include "settings.h"
#include "table.h"

#include <spvlink/vulkan.h>

#ifdef VK_EXT_shader_object
#define SHADER_OBJECT_COMMANDS(X) X(CreateShadersEXT)
#else
#define SHADER_OBJECT_COMMANDS(X)
#endif

#define LINKING_COMMANDS(X)                                                                        \
    X(CreateShaderModule)                                                                          \
    X(DestroyShaderModule)                                                                         \
    X(CreateRenderPass)                                                                            \
    X(CreateRenderPass2)                                                                           \
    X(CreateRenderPass2KHR)                                                                        \
    X(DestroyRenderPass)                                                                           \
    X(CreateGraphicsPipelines)                                                                     \
    SHADER_OBJECT_COMMANDS(X)

struct device {
    struct record record;
    const struct layer_settings *settings; /* the instance's */
    VkAllocationCallbacks allocator;       /* zero-filled if the program gave none */
    bool stands_down;                      /* none of LINKING_COMMANDS is intercepted */
    struct table *modules, *render_passes;
    struct {
#define DECLARE(name) PFN_vk##name name;
        LINKING_COMMANDS(DECLARE)
        DECLARE(GetDeviceProcAddr)
        DECLARE(DestroyDevice)
        DECLARE(DestroyPipeline)
#ifdef VK_EXT_shader_object
        DECLARE(DestroyShaderEXT)
#endif
#undef DECLARE
    } next;
};

struct device *device_of(VkDevice handle);

/* Memory from the command's allocator, or else the device's, or else malloc. */
const VkAllocationCallbacks *choose_allocator(const struct device *device,
                                              const VkAllocationCallbacks *given);
void *allocate_with(const VkAllocationCallbacks *allocator, size_t size,
                    VkSystemAllocationScope scope);
void release_with(const VkAllocationCallbacks *allocator, void *memory);

/* Fills in what `options` can learn from the modules and render passes seen so far. */
void describe_objects(struct device *device, const VkGraphicsPipelineCreateInfo *info,
                      spvlink_vk_options *options);

/* Frees the record of an object that the program never destroyed. */
void abandon_object(struct record *record);

VKAPI_ATTR VkResult VKAPI_CALL layer_CreateShaderModule(VkDevice handle,
                                                        const VkShaderModuleCreateInfo *info,
                                                        const VkAllocationCallbacks *allocator,
                                                        VkShaderModule *module);
VKAPI_ATTR void VKAPI_CALL layer_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                                     const VkAllocationCallbacks *allocator);
VKAPI_ATTR VkResult VKAPI_CALL layer_CreateRenderPass(VkDevice handle,
                                                      const VkRenderPassCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkRenderPass *pass);
VKAPI_ATTR VkResult VKAPI_CALL layer_CreateRenderPass2(VkDevice handle,
                                                       const VkRenderPassCreateInfo2 *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkRenderPass *pass);
VKAPI_ATTR VkResult VKAPI_CALL layer_CreateRenderPass2KHR(VkDevice handle,
                                                          const VkRenderPassCreateInfo2 *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkRenderPass *pass);
VKAPI_ATTR void VKAPI_CALL layer_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                                                   const VkAllocationCallbacks *allocator);
VKAPI_ATTR VkResult VKAPI_CALL
layer_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                              const VkGraphicsPipelineCreateInfo *infos,
                              const VkAllocationCallbacks *allocator, VkPipeline *pipelines);
#ifdef VK_EXT_shader_object
VKAPI_ATTR VkResult VKAPI_CALL layer_CreateShadersEXT(VkDevice handle, uint32_t count,
                                                      const VkShaderCreateInfoEXT *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkShaderEXT *shaders);
#endif

#endif
