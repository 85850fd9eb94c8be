/* Plays both the loader above the layer and the driver below it, to make the driver's rarer
 * answers happen on demand. */
#ifndef SPVLINK_TESTS_LAYER_MOCK_DRIVER_H
#define SPVLINK_TESTS_LAYER_MOCK_DRIVER_H

#include "support.h"

#include <stdatomic.h>

#define LAYER_COMMAND(name) ((PFN_##name)mock.get_command(mock.device, #name))

/* The code sizes that a pipeline was created from, by stage. */
struct mock_pipeline {
    size_t sizes[2];
};

extern struct mock {
    VkDevice device;
    PFN_vkGetDeviceProcAddr get_command; /* the layer's */
    atomic_int live_modules, live_pipelines, pipeline_calls;
    bool shares_handles;  /* modules of equal size get one handle */
    bool refuses_modules; /* vkCreateShaderModule fails */
    VkResult next_result; /* of one vkCreateGraphicsPipelines, whose last pipeline then fails */
} mock;

/* `extension` is enabled on the device and `settings` is chained to the instance, unless NULL. */
void mock_open(const char *extension, const void *settings);
void mock_close(void);

/* These go through the layer. */
VkShaderModule mock_create_module(spvlink_vk_code code, const VkAllocationCallbacks *allocator);
void mock_destroy_module(VkShaderModule module, const VkAllocationCallbacks *allocator);

/* Destroys the pipeline, and returns what the driver was given for it. */
struct mock_pipeline mock_take_pipeline(VkPipeline pipeline);

#endif
