/* The names that the layer and `spvlink run` agree on. */
#ifndef SPVLINK_LAYER_NAMES_H
#define SPVLINK_LAYER_NAMES_H

#define LAYER_NAME "VK_LAYER_SPVLINK_optimize"
#define LAYER_MANIFEST "VkLayer_SPVLINK_optimize.json"
#define LAYER_VARIABLE_PREFIX "VK_SPVLINK_OPTIMIZE_"
#define LAYER_CAPTURE_MANIFEST "pipelines.json"

#endif
