/* The objects that pipelines name. */
#ifndef SPVLINK_LAYER_OBJECTS_H
#define SPVLINK_LAYER_OBJECTS_H

#include "device.h"

extern const struct command object_commands[];

/* Fills in what `options` can learn from the modules and render passes seen so far. */
void describe_objects(struct device *device, const VkGraphicsPipelineCreateInfo *info,
                      spvlink_vk_options *options);

/* Frees the record of an object that the program never destroyed. */
void abandon_object(struct record *record);

#endif
