/* All that the shaders read. Only the original shapes it, and both sides get the same bytes. */
#ifndef VERIFY_INPUTS_H
#define VERIFY_INPUTS_H

#include "recipe.h"
#include "scene.h"
#include "shape.h"

enum { VF_ATTRIBUTE_BYTES = 16 }; /* each location has this much of a vertex */

enum { VF_TABLE_STRIDE = 4096, VF_TABLE_RECORDS = 3 }; /* of the shader binding table */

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
    struct vf_layout push_layout, record_layout;
    uint8_t *push_constants, *shader_record;
    struct vf_buffer vertices, probe, shader_table;
    struct vf_scene scene;
    uint32_t stride;
    VkPipelineLayout pipeline_layout;
    VkDescriptorSet set;
};

/* inputs.c */
void vf_create_inputs(struct vf_inputs *inputs, const struct vf_resources *resources,
                      const struct vf_shape *shape);
/* The lowest location that holds a float vector, or the `choice`th after it; else VF_NONE. */
uint32_t vf_position_location(const struct vf_interface *attributes, uint32_t choice);
void vf_generate_inputs(const struct vf_inputs *inputs, const struct vf_recipe *recipe);
/* Records the commands that undo whatever a draw wrote. */
void vf_restore_inputs(const struct vf_inputs *inputs);
bool vf_is_writable(const struct vf_resource *resource);

/* descriptors.c */
void vf_create_descriptors(struct vf_inputs *inputs);
/* Records the commands that bind the pipeline, its descriptors and its push constants. */
void vf_bind(const struct vf_inputs *inputs, VkPipeline pipeline);

#endif
