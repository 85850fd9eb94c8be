/* Links one pipeline, or one stage that stands alone, with what the layer knows of the device. */
#ifndef SPVLINK_LAYER_LINKING_H
#define SPVLINK_LAYER_LINKING_H

#include "device.h"

spvlink_vk_options link_options(const struct device *device, VkDevice handle,
                                const VkAllocationCallbacks *allocator);

/* `info` is NULL for a stage alone. Logs a failure. The caller destroys the result. */
spvlink_vk_result *link_stages(struct device *device, spvlink_vk_options options,
                               const VkGraphicsPipelineCreateInfo *info,
                               const VkPipelineShaderStageCreateInfo *stage);

#endif
