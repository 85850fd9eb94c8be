/* The inputs and outputs that have locations. */
#ifndef VERIFY_INTERFACE_H
#define VERIFY_INTERFACE_H

#include "module.h"

/* One scalar or vector of a variable. */
struct vf_leaf {
    uint32_t variable, type;
    uint32_t location, component, lanes;
    uint32_t column; /* of a matrix, or VF_NONE */
    struct vf_scalar scalar;
    bool patch, per_primitive;
    const uint32_t *path; /* the indices that lead to it, without the per-vertex one */
    uint32_t depth;
};

struct vf_interface {
    struct vf_leaf *leaves;
    uint32_t count;
};

struct vf_interface vf_interface_of(const struct vf_module *m, SpvStorageClass storage);

/* Whether the outer array of a variable runs over vertices or primitives. */
bool vf_is_arrayed(const struct vf_module *m, uint32_t variable);

/* Concludes unless the linked stages fit each other, and the application, as the originals do. */
void vf_check_interfaces(const struct vf_stages *original, const struct vf_stages *linked);

const char *vf_stage_name(const struct vf_module *m);

#endif
