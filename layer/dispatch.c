/* The layer's side of the loader interface: instances, devices and command look-up. */
#include "create.h"
#include "log.h"
#include "names.h"
#include "objects.h"
#include "record.h"
#include "vulkan/chain.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

struct instance {
    struct record record;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next_get_command;
    PFN_vkDestroyInstance next_destroy;
    struct layer_settings settings;
};

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateInstance(const VkInstanceCreateInfo *info,
                                                           const VkAllocationCallbacks *allocator,
                                                           VkInstance *handle)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO;
    VkLayerInstanceCreateInfo *link = (void *)chain_find(info->pNext, type);

    while (link && link->function != VK_LAYER_LINK_INFO)
        link = (void *)chain_find(link->pNext, type);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;

    PFN_vkGetInstanceProcAddr get = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    struct instance *instance = malloc(sizeof *instance);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkResult result =
        ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(info, allocator, handle);
    if (result != VK_SUCCESS) {
        free(instance);
        return result;
    }
    instance->handle = *handle;
    instance->next_get_command = get;
    instance->next_destroy = (PFN_vkDestroyInstance)get(*handle, "vkDestroyInstance");
    layer_settings_load(&instance->settings, info);
    if (table_add(dispatchables(), dispatch_key(*handle), &instance->record))
        return VK_SUCCESS;
    instance->next_destroy(*handle, allocator);
    free(instance);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyInstance(VkInstance handle,
                                                        const VkAllocationCallbacks *allocator)
{
    struct instance *instance = handle ? table_remove(dispatchables(), dispatch_key(handle)) : NULL;

    if (instance)
        instance->next_destroy(handle, allocator);
    free(instance);
}

static void free_device(struct device *device)
{
    table_destroy(device->modules, abandon_object);
    table_destroy(device->render_passes, abandon_object);
    table_destroy(device->set_layouts, abandon_object);
    table_destroy(device->layouts, abandon_object);
    cache_destroy(device->cache);
    manifest_destroy(device->manifest);
    free(device);
}

static struct device *allocate_device(void)
{
    struct device *device = calloc(1, sizeof *device);

    if (!device)
        return NULL;
    device->modules = table_create();
    device->render_passes = table_create();
    device->set_layouts = table_create();
    device->layouts = table_create();
    device->cache = cache_create();
    device->manifest = manifest_create();
    if (device->modules && device->render_passes && device->set_layouts && device->layouts &&
        device->cache && device->manifest)
        return device;
    free_device(device);
    return NULL;
}

/* With these a program looks a pipeline up by a key made from its own code, in this run or a later
 * one. The driver has only seen the linked code, so the key would find nothing. */
static const char *find_keying_extension(const VkDeviceCreateInfo *info)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];

        if (strcmp(name, "VK_KHR_pipeline_binary") == 0 ||
            strcmp(name, "VK_EXT_shader_module_identifier") == 0)
            return name;
    }
    return NULL;
}

static void announce(const struct layer_settings *settings, const char *keying_extension)
{
#define STANDING_ASIDE "not linking on this device: it uses %s, whose keys name the unlinked code"
    if (!keying_extension) {
        layer_log(log_of(settings), LAYER_NAME " %s links this device's pipelines%s",
                  spvlink_version(), settings->flags & SPVLINK_OPTIMIZE ? ", with -O" : "");
        return;
    }
    layer_warn(STANDING_ASIDE, keying_extension);
    if (settings->log_file[0])
        layer_log(log_of(settings), STANDING_ASIDE, keying_extension);
}

static void load_commands(struct device *device, VkDevice handle, PFN_vkGetDeviceProcAddr get)
{
#define LOAD(name) device->next.name = (PFN_vk##name)get(handle, "vk" #name);
    NEXT_COMMANDS(LOAD)
#undef LOAD
    device->next.GetDeviceProcAddr = get;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateDevice(VkPhysicalDevice physical,
                                                         const VkDeviceCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkDevice *handle)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    struct instance *instance = table_find(dispatchables(), dispatch_key(physical));
    VkLayerDeviceCreateInfo *link = (void *)chain_find(info->pNext, type);

    while (link && link->function != VK_LAYER_LINK_INFO)
        link = (void *)chain_find(link->pNext, type);
    if (!link || !instance)
        return VK_ERROR_INITIALIZATION_FAILED;

    const VkLayerDeviceLink *below = link->u.pLayerInfo;
    PFN_vkGetDeviceProcAddr get = below->pfnNextGetDeviceProcAddr;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)below->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    struct device *device = allocate_device();
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    link->u.pLayerInfo = below->pNext;

    VkResult result = create(physical, info, allocator, handle);
    if (result != VK_SUCCESS) {
        free_device(device);
        return result;
    }
    load_commands(device, *handle, get);
    device->settings = &instance->settings;
    if (allocator)
        device->allocator = *allocator;

    const char *keying_extension = find_keying_extension(info);
    device->stands_aside = keying_extension != NULL;
    announce(device->settings, keying_extension);
    if (table_add(dispatchables(), dispatch_key(*handle), &device->record))
        return VK_SUCCESS;
    device->next.DestroyDevice(*handle, allocator);
    free_device(device);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyDevice(VkDevice handle,
                                                      const VkAllocationCallbacks *allocator)
{
    struct device *device = handle ? table_remove(dispatchables(), dispatch_key(handle)) : NULL;

    if (!device)
        return;
    device->next.DestroyDevice(handle, allocator);
    free_device(device);
}

static PFN_vkVoidFunction find_command(const struct command *commands, const char *name,
                                       PFN_vkVoidFunction otherwise)
{
    while (commands->name && strcmp(commands->name, name) != 0)
        commands++;
    return commands->name ? commands->function : otherwise;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetDeviceProcAddr(VkDevice handle,
                                                                        const char *name)
{
    static const struct command own[] = {
        {COMMAND(GetDeviceProcAddr)}, {COMMAND(DestroyDevice)}, {0}};
    const struct device *device = handle ? device_of(handle) : NULL;
    PFN_vkVoidFunction found = device ? device->next.GetDeviceProcAddr(handle, name) : NULL;

    if (!found)
        return NULL;
    if (!device->stands_aside)
        found = find_command(creation_commands, name, find_command(object_commands, name, found));
    if (!device->stands_aside && (device->settings->flags & SPVLINK_OPTIMIZE))
        found = find_command(layout_commands, name, found);
    return find_command(own, name, found);
}

/* Device commands are not looked up here: the loader takes them from the device's chain. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetInstanceProcAddr(VkInstance handle,
                                                                          const char *name)
{
    static const struct command own[] = {{COMMAND(GetInstanceProcAddr)}, {COMMAND(CreateInstance)},
                                         {COMMAND(DestroyInstance)},     {COMMAND(CreateDevice)},
                                         {COMMAND(GetDeviceProcAddr)},   {0}};
    PFN_vkVoidFunction found = find_command(own, name, NULL);

    if (found || !handle)
        return found;

    const struct instance *instance = table_find(dispatchables(), dispatch_key(handle));
    return instance ? instance->next_get_command(handle, name) : NULL;
}

OS_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (!dispatchables() || pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = layer_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = layer_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
