/* The descriptors that the original pipeline uses.
 *
 * Both sides are rebound to one set, in which a resource's index is its binding.
 * Bindless shaders see one binding as arrays of many types; each of those views
 * is a resource of its own, so that it can hold data of its type.
 */
#ifndef VERIFY_RESOURCES_H
#define VERIFY_RESOURCES_H

#include "module.h"

#include <vulkan/vulkan_core.h>

/* The length of an unsized array of descriptors; longer arrays repeat this many contents. */
enum { VF_DISTINCT_DESCRIPTORS = 4 };

/* What sets a resource apart. Has no padding. */
struct vf_resource_key {
    uint32_t set, binding;
    VkDescriptorType type;
    uint32_t bindless_stride;
    uint32_t dimension, arrayed, multisampled, base, format;
};

/* A stage's view of a buffer. */
struct vf_block {
    const struct vf_module *module;
    uint32_t type;
};

struct vf_blocks {
    struct vf_block *items;
    uint32_t count;
};

struct vf_resource {
    struct vf_resource_key key;
    uint32_t count;
    uint32_t attachment; /* its input attachment index, or VF_NONE */
    bool compared, sampled;
    struct vf_blocks blocks;
};

struct vf_resources {
    struct vf_resource *items;
    uint32_t count;
    struct vf_blocks push_constants, shader_record;
    bool is_bindless, has_scene;
};

void vf_find_resources(struct vf_resources *resources, const struct vf_stages *original);

/* The binding of a variable that is used. Fails if the original has no such resource. */
uint32_t vf_binding_of(const struct vf_resources *resources, const struct vf_module *m,
                       uint32_t variable);

#endif
