#define VOLK_IMPLEMENTATION
#include "device.h"

#include <ctype.h>
#include <stdio.h>

enum { MAX_DEVICES = 32, MAX_QUEUE_FAMILIES = 32 };

struct vf_gpu vf_gpu;

void vf_check(VkResult result, const char *function)
{
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        vf_conclude(VERIFY_CANNOT_JUDGE, "the driver ran out of memory in %s", function);
    if (result == VK_ERROR_DEVICE_LOST)
        vf_fail("loses the device in %s", function);
    if (result < 0)
        vf_fail("makes %s fail with VkResult %d", function, result);
}

static VkInstance create_instance(void)
{
    static const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                  .pApplicationName = "spvlink verify",
                                                  .apiVersion = VK_API_VERSION_1_3};
    /* The loader lists a driver such as MoltenVK only on request. An old one has no such request.
     */
    static const char *const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    const VkInstanceCreateInfo plain = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application};
    const VkInstanceCreateInfo all = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
                                      .pApplicationInfo = &application,
                                      .enabledExtensionCount = 1,
                                      .ppEnabledExtensionNames = &portability};
    VkInstance instance = VK_NULL_HANDLE;

    if (volkInitialize() < 0)
        vf_conclude(VERIFY_CANNOT_JUDGE, "the Vulkan loader (libvulkan1) is not installed");
    if (vkCreateInstance(&all, NULL, &instance) < 0 &&
        vkCreateInstance(&plain, NULL, &instance) < 0)
        vf_conclude(VERIFY_CANNOT_JUDGE,
                    "no Vulkan driver was found; lavapipe (mesa-vulkan-drivers) needs no GPU");
    volkLoadInstance(instance);
    return instance;
}

static uint32_t graphics_family(VkPhysicalDevice device, uint32_t *timestamp_bits)
{
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;

    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        *timestamp_bits = families[i].timestampValidBits;
        if ((families[i].queueFlags & needed) == needed)
            return i;
    }
    return VF_NONE;
}

static bool contains_ignoring_case(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t i = 0;

        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

static bool is_wanted(const char *wanted, uint32_t index, const char *name)
{
    if (!wanted)
        return true;
    /* Longer numbers are models, such as 4090. */
    if (strlen(wanted) == 1 && isdigit((unsigned char)wanted[0]))
        return index == (uint32_t)(wanted[0] - '0');
    return contains_ignoring_case(name, strcmp(wanted, "lavapipe") == 0 ? "llvmpipe" : wanted);
}

/* 0 if the device will not do. */
static uint32_t rank(VkPhysicalDevice device, const VkPhysicalDeviceProperties *properties)
{
    if (properties->apiVersion < VK_API_VERSION_1_2 ||
        graphics_family(device, &(uint32_t){0}) == VF_NONE)
        return 0;
    if (properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return 1;
    return properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3 : 2;
}

static void choose_device(VkInstance instance, const char *wanted)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    uint32_t best = 0;
    char found[400] = "";

    if (vkEnumeratePhysicalDevices(instance, &count, devices) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        size_t used = strlen(found);

        vkGetPhysicalDeviceProperties(devices[i], &properties);
        snprintf(found + used, sizeof found - used, "%s%u: %s", i ? ", " : "", i,
                 properties.deviceName);
        if (!is_wanted(wanted, i, properties.deviceName) || rank(devices[i], &properties) <= best)
            continue;
        best = rank(devices[i], &properties);
        vf_gpu.physical = devices[i];
        vf_gpu.properties = properties;
    }
    if (!best && wanted)
        vf_conclude(VERIFY_CANNOT_JUDGE, "no Vulkan 1.2 device matches '%s'; found %s", wanted,
                    count ? found : "none");
    if (!best)
        vf_conclude(VERIFY_CANNOT_JUDGE,
                    "no Vulkan 1.2 device was found; lavapipe (mesa-vulkan-drivers) needs no GPU");
}

void vf_open_device(const char *wanted, bool is_robust)
{
    static const float priority = 1;

    choose_device(create_instance(), wanted);

    uint32_t family = graphics_family(vf_gpu.physical, &vf_gpu.timestamp_bits);
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};

    vf_choose_features(&device, is_robust);
    if (vkCreateDevice(vf_gpu.physical, &device, NULL, &vf_gpu.device) < 0)
        vf_conclude(VERIFY_CANNOT_JUDGE, "%s cannot be opened", vf_gpu.properties.deviceName);
    vkGetDeviceQueue(vf_gpu.device, family, 0, &vf_gpu.queue);
    VF_CALL(vkCreateCommandPool, vf_gpu.device, &pool, NULL, &commands.commandPool);
    VF_CALL(vkAllocateCommandBuffers, vf_gpu.device, &commands, &vf_gpu.commands);
}

void vf_begin_commands(void)
{
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};

    VF_CALL(vkBeginCommandBuffer, vf_gpu.commands, &info);
}

void vf_barrier(void)
{
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                      VK_ACCESS_MEMORY_WRITE_BIT |
                                                      VK_ACCESS_HOST_READ_BIT};

    vkCmdPipelineBarrier(vf_gpu.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void vf_finish_commands(void)
{
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &vf_gpu.commands};

    vf_barrier();
    VF_CALL(vkEndCommandBuffer, vf_gpu.commands);
    VF_CALL(vkQueueSubmit, vf_gpu.queue, 1, &submit, VK_NULL_HANDLE);
    VF_CALL(vkQueueWaitIdle, vf_gpu.queue);
}
