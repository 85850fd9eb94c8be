/* The Vulkan 1.3 set-up that a program needs to draw without a window and read the result back.
 * Nothing here is particular to spvlink. Any failure ends the program. */
#ifndef HEADLESS_H
#define HEADLESS_H

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan.h>

#define CHECK_VK(call) check_vk(call, #call)

#define COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

/* The images are two colour attachments, then depth. */
enum { IMAGE_SIDE = 64, COLOR_COUNT = 2, IMAGE_COUNT = 3, MAX_STAGES = 5 };

struct picture {
    uint32_t pixels[IMAGE_COUNT][IMAGE_SIDE * IMAGE_SIDE];
};

struct device_extension {
    const char *name;
    void *features; /* its feature structure, or NULL; all that is supported gets enabled */
};

struct headless_request {
    const char *const *layers;
    uint32_t layer_count;
    const struct device_extension *extensions;
    uint32_t extension_count; /* at most 8 */
};

struct headless {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkPipelineLayout layout; /* empty */
    VkImage images[IMAGE_COUNT];
    VkImageView views[IMAGE_COUNT];
    VkBuffer readback;
    VkDeviceMemory memory[IMAGE_COUNT + 1];
};

void check_vk(VkResult result, const char *call);

/* Opens the first device. False if it lacks one of the extensions. */
bool headless_open(struct headless *headless, const struct headless_request *request);
void headless_close(struct headless *headless);

/* Starts recording, and clears the images. They stay in the general layout. */
void headless_begin(const struct headless *headless);

/* Begins rendering to depth and the first `color_count` colour images. */
void headless_begin_rendering(const struct headless *headless, uint32_t color_count);

/* Runs the commands and reads the images. */
void headless_finish(const struct headless *headless, struct picture *picture);

/* Reads a SPIR-V file. The caller frees the words. */
uint32_t *read_spirv(const char *path, size_t *word_count);
VkShaderModule create_module(VkDevice device, const uint32_t *words, size_t word_count);

/* A create info with everything that it points to. Not to be copied. */
struct pipeline_state {
    VkGraphicsPipelineCreateInfo info;
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    VkPipelineVertexInputStateCreateInfo vertex_input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkViewport viewport;
    VkRect2D scissor;
    VkPipelineViewportStateCreateInfo viewports;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineDepthStencilStateCreateInfo depth;
    VkPipelineColorBlendAttachmentState attachments[COLOR_COUNT];
    VkPipelineColorBlendStateCreateInfo blend;
    VkFormat formats[COLOR_COUNT];
    VkPipelineRenderingCreateInfo rendering;
};

/* Opaque triangles with depth, for dynamic rendering; no stages yet. */
void pipeline_state_init(struct pipeline_state *state, VkPipelineLayout layout,
                         uint32_t color_count);
void pipeline_state_add_stage(struct pipeline_state *state, VkShaderStageFlagBits stage,
                              VkShaderModule module);

#endif
