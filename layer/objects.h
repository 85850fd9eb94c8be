/* The objects that pipelines name. */
#ifndef SPVLINK_LAYER_OBJECTS_H
#define SPVLINK_LAYER_OBJECTS_H

#include "device.h"

/* Layouts matter only under -O. */
extern const struct command object_commands[], layout_commands[];

/* For spvlink_vk_options. */
spvlink_vk_code find_code(void *modules, VkShaderModule module);

/* Fills in what `options` can learn from the render passes and layouts seen so far. Returns a hash
 * of the layout. */
uint64_t describe_objects(struct device *device, const VkGraphicsPipelineCreateInfo *info,
                          spvlink_vk_options *options);

/* Frees the record of an object that the program never destroyed. */
void abandon_object(struct record *record);

#endif
