#include "mock_driver.h"

#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

enum { MODULE_LIMIT = 256 };

struct mock mock;

/* A handle is its slot plus one, and the lowest free slot is reused at once. */
static atomic_size_t module_sizes[MODULE_LIMIT];

/* Each points to what stands for its dispatch table. */
static void *instance = &instance, *device = &device;

static VkNegotiateLayerInterface layer;

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const void *info, const void *allocator,
                                                      VkInstance *handle)
{
    (void)info, (void)allocator;
    *handle = (VkInstance)&instance;
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(void *physical, const void *info,
                                                    const void *allocator, VkDevice *handle)
{
    (void)physical, (void)info, (void)allocator;
    *handle = (VkDevice)&device;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_dispatchable(void *handle, const void *allocator)
{
    (void)handle, (void)allocator;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_shader(VkDevice handle,
                                                    const VkShaderModuleCreateInfo *info,
                                                    const void *allocator, VkShaderModule *module)
{
    (void)handle, (void)allocator;
    for (size_t i = 0; i < MODULE_LIMIT && !mock.refuses_modules; i++) {
        size_t size = 0;

        if (atomic_compare_exchange_strong(&module_sizes[i], &size, info->codeSize) ||
            (mock.shares_handles && size == info->codeSize)) {
            *module = (VkShaderModule)(i + 1);
            mock.live_modules++;
            return VK_SUCCESS;
        }
    }
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_shader(VkDevice handle, VkShaderModule module,
                                                 const void *allocator)
{
    (void)handle, (void)allocator;
    if (!mock.shares_handles)
        module_sizes[(size_t)module - 1] = 0;
    mock.live_modules--;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache,
                                                       uint32_t count,
                                                       const VkGraphicsPipelineCreateInfo *infos,
                                                       const void *allocator, VkPipeline *pipelines)
{
    VkResult result = mock.next_result;

    (void)handle, (void)cache, (void)allocator;
    mock.pipeline_calls++;
    if (result != VK_SUCCESS) {
        mock.next_result = VK_SUCCESS;
        pipelines[--count] = VK_NULL_HANDLE;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct mock_pipeline *pipeline = calloc(1, sizeof *pipeline);

        for (uint32_t j = 0; j < infos[i].stageCount; j++)
            pipeline->sizes[j] = module_sizes[(size_t)infos[i].pStages[j].module - 1];
        pipelines[i] = (VkPipeline)(uintptr_t)pipeline;
        mock.live_pipelines++;
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice handle, VkPipelineCache cache,
                                                     uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const void *allocator, VkPipeline *pipelines)
{
    for (uint32_t i = 0; i < count; i++) {
        const VkGraphicsPipelineCreateInfo info = {.stageCount = 1, .pStages = &infos[i].stage};

        CHECK_VK(create_pipelines(handle, cache, 1, &info, allocator, &pipelines[i]));
    }
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_rays(VkDevice handle, VkDeferredOperationKHR deferred,
                                                  VkPipelineCache cache, uint32_t count,
                                                  const VkRayTracingPipelineCreateInfoKHR *infos,
                                                  const void *allocator, VkPipeline *pipelines)
{
    const VkGraphicsPipelineCreateInfo info = {.stageCount = infos->stageCount,
                                               .pStages = infos->pStages};

    (void)deferred;
    ck_assert_uint_eq(count, 1);
    return create_pipelines(handle, cache, 1, &info, allocator, pipelines);
}

struct mock_pipeline mock_take_pipeline(VkPipeline pipeline)
{
    struct mock_pipeline *stored = (void *)(uintptr_t)pipeline, taken = *stored;

    free(stored);
    mock.live_pipelines--;
    return taken;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice handle, VkPipeline pipeline,
                                                   const void *allocator)
{
    (void)handle, (void)allocator;
    mock_take_pipeline(pipeline);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pass(VkDevice handle, const void *info,
                                                  const void *allocator, VkRenderPass *pass)
{
    (void)handle, (void)info, (void)allocator;
    *pass = (VkRenderPass)1;
    return VK_SUCCESS;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_command(VkDevice handle,
                                                                   const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } commands[] = {
        {"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
        {"vkDestroyInstance", (PFN_vkVoidFunction)destroy_dispatchable},
        {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
        {"vkDestroyDevice", (PFN_vkVoidFunction)destroy_dispatchable},
        {"vkCreateShaderModule", (PFN_vkVoidFunction)create_shader},
        {"vkDestroyShaderModule", (PFN_vkVoidFunction)destroy_shader},
        {"vkCreateGraphicsPipelines", (PFN_vkVoidFunction)create_pipelines},
        {"vkCreateComputePipelines", (PFN_vkVoidFunction)create_compute},
        {"vkCreateRayTracingPipelinesKHR", (PFN_vkVoidFunction)create_rays},
        {"vkDestroyPipeline", (PFN_vkVoidFunction)destroy_pipeline},
        {"vkCreateRenderPass2", (PFN_vkVoidFunction)create_pass},
    };

    (void)handle;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return commands[i].function;
    return NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_command(VkInstance handle,
                                                                     const char *name)
{
    (void)handle;
    return get_device_command(NULL, name);
}

#define INSTANCE_COMMAND(name) ((PFN_##name)layer.pfnGetInstanceProcAddr(NULL, #name))

void mock_open(const char *extension, const void *settings)
{
    VkLayerInstanceLink below_instance = {.pfnNextGetInstanceProcAddr = get_instance_command};
    VkLayerDeviceLink below_device = {NULL, get_instance_command, get_device_command};
    VkLayerInstanceCreateInfo instance_link = {VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                               settings,
                                               VK_LAYER_LINK_INFO,
                                               {&below_instance}};
    VkLayerDeviceCreateInfo device_link = {
        VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, NULL, VK_LAYER_LINK_INFO, {&below_device}};
    VkInstanceCreateInfo instance_info = {.pNext = &instance_link};
    VkDeviceCreateInfo device_info = {.pNext = &device_link,
                                      .enabledExtensionCount = extension != NULL,
                                      .ppEnabledExtensionNames = &extension};
    void *library = os_load_library(LAYER_FILE);
    VkInstance handle;

    ck_assert_ptr_nonnull(library);
    layer.loaderLayerInterfaceVersion = 2;
    CHECK_VK(((PFN_vkNegotiateLoaderLayerInterfaceVersion)os_find_function(
        library, "vkNegotiateLoaderLayerInterfaceVersion"))(&layer));
    for (size_t i = 0; i < MODULE_LIMIT; i++)
        module_sizes[i] = 0;
    mock = (struct mock){.get_command = layer.pfnGetDeviceProcAddr};
    CHECK_VK(INSTANCE_COMMAND(vkCreateInstance)(&instance_info, NULL, &handle));
    CHECK_VK(INSTANCE_COMMAND(vkCreateDevice)((VkPhysicalDevice)handle, &device_info, NULL,
                                              &mock.device));
    ck_assert_ptr_null(instance_link.u.pLayerInfo);
    ck_assert_ptr_null(device_link.u.pLayerInfo);
}

void mock_close(void)
{
    LAYER_COMMAND(vkDestroyDevice)(mock.device, NULL);
    INSTANCE_COMMAND(vkDestroyInstance)((VkInstance)&instance, NULL);
}

VkShaderModule mock_create_module(spvlink_vk_code code, const VkAllocationCallbacks *allocator)
{
    VkShaderModuleCreateInfo info = shader_module_info(code);
    VkShaderModule module;

    CHECK_VK(LAYER_COMMAND(vkCreateShaderModule)(mock.device, &info, allocator, &module));
    return module;
}

void mock_destroy_module(VkShaderModule module, const VkAllocationCallbacks *allocator)
{
    LAYER_COMMAND(vkDestroyShaderModule)(mock.device, module, allocator);
}
