/* All that the shaders read. Only the original shapes it, and both sides get the same bytes. */
#ifndef VERIFY_INPUTS_H
#define VERIFY_INPUTS_H

#include "recipe.h"
#include "shape.h"

enum { VF_ATTRIBUTE_BYTES = 16 }; /* each location has this much of a vertex */

/* What stands behind one resource. */
struct vf_contents {
    struct vf_layout layout; /* of a buffer */
    struct vf_image items[VF_DISTINCT_DESCRIPTORS];
    uint32_t count;
};

/* What stands behind every address of one type. */
struct vf_pointee {
    struct vf_block pointer;
    struct vf_layout layout;
    struct vf_buffer buffer;
};

struct vf_inputs {
    const struct vf_resources *resources;
    const struct vf_shape *shape;
    struct vf_contents *contents; /* by binding */
    struct vf_pointee *pointees;
    uint32_t pointee_count;
    struct vf_layout push_layout;
    uint8_t *push_constants;
    struct vf_buffer vertices, probe;
    uint32_t stride;
    VkPipelineLayout pipeline_layout;
    VkDescriptorSet set;
};

/* inputs.c */
void vf_create_inputs(struct vf_inputs *inputs, const struct vf_resources *resources,
                      const struct vf_shape *shape);
void vf_generate_inputs(const struct vf_inputs *inputs, const struct vf_recipe *recipe);
/* Records the commands that undo whatever a draw wrote. */
void vf_restore_inputs(const struct vf_inputs *inputs);
bool vf_is_writable(const struct vf_resource *resource);

/* descriptors.c */
void vf_create_descriptors(struct vf_inputs *inputs);

#endif
