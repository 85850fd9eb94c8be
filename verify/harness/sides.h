/* The original and the linked pipeline, made ready for one device. */
#ifndef VERIFY_SIDES_H
#define VERIFY_SIDES_H

#include "inputs.h"

struct vf_sides {
    struct vf_stages given[2]; /* by side */
    struct vf_stages bound[2]; /* the same, as the driver gets them */
    struct vf_resources resources;
    struct vf_shape shape;
    struct vf_inputs inputs; /* left to the caller, who may first change the shape */
};

void vf_read_sides(struct vf_sides *sides, const verify_request *request);

/* Opens the device and names it in the report. Shaders that `will_run` are kept within bounds. */
void vf_open_sides(struct vf_sides *sides, const verify_request *request, verify_report *report,
                   bool will_run);

#endif
