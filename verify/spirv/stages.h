/* The stages of one side, and the values of their specialization constants. */
#ifndef VERIFY_STAGES_H
#define VERIFY_STAGES_H

#include "module.h"

#include <vulkan/vulkan_core.h>

/* stages.c. `original` is NULL when the original itself is read. */
void vf_read_stages(struct vf_stages *stages, const verify_request *request,
                    const struct vf_stages *original);
void vf_add_stage(struct vf_stages *stages, const struct vf_module *m);
/* The kind of a compute or ray-tracing stage, which stands alone; 0 for graphics stages. */
spvlink_stage_kind vf_lone_kind(const struct vf_stages *stages);
bool vf_can_draw(const struct vf_stages *stages);
const struct vf_module *vf_find_stage(const struct vf_stages *stages, spvlink_stage_kind kind);
/* The stage that feeds the rasterizer. */
uint32_t vf_last_geometry_stage(const struct vf_stages *stages);
bool vf_uses_builtin(const struct vf_stages *stages, SpvStorageClass storage, SpvBuiltIn builtin);

/* specialize.c */
enum { VF_SPECIALIZATIONS = 3 };

struct vf_specialization {
    VkSpecializationInfo stages[VF_MAX_STAGES];
};

/* Notes the values that the link was told to fix. */
void vf_pin_constants(struct vf_module *m, const spvlink_options *options,
                      const spvlink_stage_options *own);
/* Choice 0 keeps the defaults; the others move each constant that is neither pinned nor a size. */
struct vf_specialization vf_specialize(const struct vf_stages *original, uint32_t choice);
bool vf_same_specialization(const struct vf_specialization *a, const struct vf_specialization *b);

#endif
