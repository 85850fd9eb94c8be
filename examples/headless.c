#include "headless.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXTENSIONS = 8, MAX_QUEUE_FAMILIES = 16 };

static void require(bool condition, const char *fault, const char *subject)
{
    if (condition)
        return;
    fprintf(stderr, "%s: %s\n", subject, fault);
    exit(EXIT_FAILURE);
}

void check_vk(VkResult result, const char *call)
{
    char fault[32];

    snprintf(fault, sizeof fault, "returned %d", (int)result);
    require(result == VK_SUCCESS, fault, call);
}

static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t count = 0;
    bool found = false;

    CHECK_VK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL));
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    require(extensions, "out of memory", name);
    CHECK_VK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        found |= strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return found;
}

static uint32_t graphics_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES, family = 0;

    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
        family++;
    require(family < count, "no graphics queue", "device");
    return family;
}

static bool create_device(struct headless *headless, const struct headless_request *request,
                          uint32_t family)
{
    VkPhysicalDeviceVulkan13Features features_1_3 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &features_1_3};
    const char *names[MAX_EXTENSIONS];

    require(request->extension_count <= MAX_EXTENSIONS, "too many extensions", "device");
    for (uint32_t i = 0; i < request->extension_count; i++) {
        VkBaseOutStructure *more = request->extensions[i].features;

        names[i] = request->extensions[i].name;
        if (!has_extension(headless->physical, names[i]))
            return false;
        if (more) {
            more->pNext = features.pNext;
            features.pNext = more;
        }
    }
    vkGetPhysicalDeviceFeatures2(headless->physical, &features);

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = request->extension_count,
                               .ppEnabledExtensionNames = names};
    CHECK_VK(vkCreateDevice(headless->physical, &info, NULL, &headless->device));
    vkGetDeviceQueue(headless->device, family, 0, &headless->queue);
    return true;
}

static VkDeviceMemory allocate_memory(const struct headless *headless, VkMemoryRequirements needs,
                                      VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties properties;
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs.size};
    VkDeviceMemory memory;

    vkGetPhysicalDeviceMemoryProperties(headless->physical, &properties);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (properties.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        require(++info.memoryTypeIndex < properties.memoryTypeCount, "no fitting memory", "device");
    CHECK_VK(vkAllocateMemory(headless->device, &info, NULL, &memory));
    return memory;
}

static VkImageSubresourceRange whole_image(uint32_t image)
{
    return (VkImageSubresourceRange){
        image < COLOR_COUNT ? VK_IMAGE_ASPECT_COLOR_BIT : VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1};
}

static void create_image(struct headless *headless, uint32_t i)
{
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = i < COLOR_COUNT ? COLOR_FORMAT : DEPTH_FORMAT,
                               .extent = {IMAGE_SIDE, IMAGE_SIDE, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;

    image.usage |= i < COLOR_COUNT ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                   : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    CHECK_VK(vkCreateImage(headless->device, &image, NULL, &headless->images[i]));
    vkGetImageMemoryRequirements(headless->device, headless->images[i], &needs);
    headless->memory[i] = allocate_memory(headless, needs, 0);
    CHECK_VK(vkBindImageMemory(headless->device, headless->images[i], headless->memory[i], 0));

    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = headless->images[i],
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image.format,
                                  .subresourceRange = whole_image(i)};
    CHECK_VK(vkCreateImageView(headless->device, &view, NULL, &headless->views[i]));
}

static void create_readback(struct headless *headless)
{
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = sizeof(struct picture),
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;

    CHECK_VK(vkCreateBuffer(headless->device, &buffer, NULL, &headless->readback));
    vkGetBufferMemoryRequirements(headless->device, headless->readback, &needs);
    headless->memory[IMAGE_COUNT] =
        allocate_memory(headless, needs,
                        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK_VK(
        vkBindBufferMemory(headless->device, headless->readback, headless->memory[IMAGE_COUNT], 0));
}

bool headless_open(struct headless *headless, const struct headless_request *request)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application,
                                     .enabledLayerCount = request->layer_count,
                                     .ppEnabledLayerNames = request->layers};
    uint32_t count = 1;

    CHECK_VK(vkCreateInstance(&instance, NULL, &headless->instance));
    require(vkEnumeratePhysicalDevices(headless->instance, &count, &headless->physical) >= 0 &&
                count,
            "none found", "device");

    uint32_t family = graphics_family(headless->physical);
    if (!create_device(headless, request, family)) {
        vkDestroyInstance(headless->instance, NULL);
        return false;
    }

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    CHECK_VK(vkCreateCommandPool(headless->device, &pool, NULL, &headless->pool));

    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = headless->pool,
                                            .commandBufferCount = 1};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    CHECK_VK(vkAllocateCommandBuffers(headless->device, &commands, &headless->commands));
    CHECK_VK(vkCreatePipelineLayout(headless->device, &layout, NULL, &headless->layout));
    for (uint32_t i = 0; i < IMAGE_COUNT; i++)
        create_image(headless, i);
    create_readback(headless);
    return true;
}

void headless_close(struct headless *headless)
{
    for (uint32_t i = 0; i < IMAGE_COUNT; i++) {
        vkDestroyImageView(headless->device, headless->views[i], NULL);
        vkDestroyImage(headless->device, headless->images[i], NULL);
    }
    vkDestroyBuffer(headless->device, headless->readback, NULL);
    for (uint32_t i = 0; i <= IMAGE_COUNT; i++)
        vkFreeMemory(headless->device, headless->memory[i], NULL);
    vkDestroyPipelineLayout(headless->device, headless->layout, NULL);
    vkDestroyCommandPool(headless->device, headless->pool, NULL);
    vkDestroyDevice(headless->device, NULL);
    vkDestroyInstance(headless->instance, NULL);
}

static void wait_for_everything(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                VK_ACCESS_MEMORY_WRITE_BIT |
                                                VK_ACCESS_HOST_READ_BIT};

    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void headless_begin(const struct headless *headless)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkClearColorValue gray = {.float32 = {0.25f, 0.25f, 0.25f, 0.25f}};
    VkClearDepthStencilValue farthest = {.depth = 1};

    CHECK_VK(vkBeginCommandBuffer(headless->commands, &begin));
    for (uint32_t i = 0; i < IMAGE_COUNT; i++) {
        VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .image = headless->images[i],
                                        .subresourceRange = whole_image(i)};

        vkCmdPipelineBarrier(headless->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
        if (i < COLOR_COUNT)
            vkCmdClearColorImage(headless->commands, barrier.image, barrier.newLayout, &gray, 1,
                                 &barrier.subresourceRange);
        else
            vkCmdClearDepthStencilImage(headless->commands, barrier.image, barrier.newLayout,
                                        &farthest, 1, &barrier.subresourceRange);
    }
    wait_for_everything(headless->commands);
}

void headless_begin_rendering(const struct headless *headless, uint32_t color_count)
{
    VkRenderingAttachmentInfo attachments[IMAGE_COUNT];
    VkRenderingInfo rendering = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                 .renderArea.extent = {IMAGE_SIDE, IMAGE_SIDE},
                                 .layerCount = 1,
                                 .colorAttachmentCount = color_count,
                                 .pColorAttachments = attachments,
                                 .pDepthAttachment = &attachments[COLOR_COUNT]};

    for (uint32_t i = 0; i < IMAGE_COUNT; i++)
        attachments[i] =
            (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = headless->views[i],
                                        .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    vkCmdBeginRendering(headless->commands, &rendering);
}

void headless_finish(const struct headless *headless, struct picture *picture)
{
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &headless->commands};
    void *pixels;

    wait_for_everything(headless->commands);
    for (uint32_t i = 0; i < IMAGE_COUNT; i++) {
        VkBufferImageCopy copy = {.bufferOffset = i * sizeof picture->pixels[i],
                                  .imageSubresource = {whole_image(i).aspectMask, 0, 0, 1},
                                  .imageExtent = {IMAGE_SIDE, IMAGE_SIDE, 1}};

        vkCmdCopyImageToBuffer(headless->commands, headless->images[i], VK_IMAGE_LAYOUT_GENERAL,
                               headless->readback, 1, &copy);
    }
    wait_for_everything(headless->commands);
    CHECK_VK(vkEndCommandBuffer(headless->commands));
    CHECK_VK(vkQueueSubmit(headless->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK_VK(vkQueueWaitIdle(headless->queue));
    CHECK_VK(
        vkMapMemory(headless->device, headless->memory[IMAGE_COUNT], 0, VK_WHOLE_SIZE, 0, &pixels));
    memcpy(picture, pixels, sizeof *picture);
    vkUnmapMemory(headless->device, headless->memory[IMAGE_COUNT]);
}

uint32_t *read_spirv(const char *path, size_t *word_count)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    uint32_t *words = size > 0 ? malloc((size_t)size) : NULL;

    require(words, "cannot be read", path);
    *word_count = (size_t)size / sizeof *words;
    rewind(file);
    require(fread(words, sizeof *words, *word_count, file) == *word_count, "cannot be read", path);
    fclose(file);
    return words;
}

VkShaderModule create_module(VkDevice device, const uint32_t *words, size_t word_count)
{
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = word_count * sizeof *words,
                                     .pCode = words};
    VkShaderModule module;

    CHECK_VK(vkCreateShaderModule(device, &info, NULL, &module));
    return module;
}

void pipeline_state_init(struct pipeline_state *state, VkPipelineLayout layout,
                         uint32_t color_count)
{
    *state = (struct pipeline_state){
        .info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                 .pNext = &state->rendering,
                 .pStages = state->stages,
                 .pVertexInputState = &state->vertex_input,
                 .pInputAssemblyState = &state->assembly,
                 .pViewportState = &state->viewports,
                 .pRasterizationState = &state->rasterization,
                 .pMultisampleState = &state->multisample,
                 .pDepthStencilState = &state->depth,
                 .pColorBlendState = &state->blend,
                 .layout = layout},
        .vertex_input = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .assembly = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                     .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .viewport = {0, 0, IMAGE_SIDE, IMAGE_SIDE, 0, 1},
        .scissor = {.extent = {IMAGE_SIDE, IMAGE_SIDE}},
        .viewports = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                      .viewportCount = 1,
                      .pViewports = &state->viewport,
                      .scissorCount = 1,
                      .pScissors = &state->scissor},
        .rasterization = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                          .lineWidth = 1},
        .multisample = {.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .depth = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                  .depthTestEnable = VK_TRUE,
                  .depthWriteEnable = VK_TRUE,
                  .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL},
        .attachments = {{.colorWriteMask = 0xf}, {.colorWriteMask = 0xf}},
        .blend = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                  .attachmentCount = color_count,
                  .pAttachments = state->attachments},
        .formats = {COLOR_FORMAT, COLOR_FORMAT},
        .rendering = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                      .colorAttachmentCount = color_count,
                      .pColorAttachmentFormats = state->formats,
                      .depthAttachmentFormat = DEPTH_FORMAT},
    };
}

void pipeline_state_add_stage(struct pipeline_state *state, VkShaderStageFlagBits stage,
                              VkShaderModule module)
{
    state->stages[state->info.stageCount++] = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = module,
        .pName = "main"};
}
