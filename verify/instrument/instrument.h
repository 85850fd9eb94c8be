/* Changes made to modules before the driver sees them. */
#ifndef VERIFY_INSTRUMENT_H
#define VERIFY_INSTRUMENT_H

#include "spirv/resources.h"

/* The least size of a buffer behind an address. */
enum { VF_POINTEE_BYTES = 1 << 18 };

/* confine.c: both bind the module to `resources`; the second wraps each index into its range. */
struct vf_module vf_rebind(const struct vf_module *m, const struct vf_resources *resources);
struct vf_module vf_confine(const struct vf_module *m, const struct vf_resources *resources);

/* feeder.c: a vertex stage that gives every input of `consumer` a value. */
struct vf_module vf_make_feeder(const struct vf_module *consumer);

/* echo.c: answers, within a ray-tracing stage, the rays that it traces and the calls it makes. */
struct vf_module vf_echo_rays(const struct vf_module *m);

/* tracer.c: a ray generation stage that reaches `m` and records the payload, and a closest-hit
 * stage that records which hit `m` let through. `binding` is that of the probe's buffer. */
struct vf_module vf_make_tracer(const struct vf_module *m, uint32_t binding);
struct vf_module vf_make_hit_recorder(const struct vf_module *m, uint32_t binding);

/* The probe's buffer, in words: a vf_nudge, the scene's address, a grid of positions, and a record
 * for each vertex or ray. */
enum {
    VF_GRID_VERTICES = 96, /* whole primitives in every topology */
    VF_MAX_INSTANCES = 3,
    VF_RECORD_COUNT = VF_GRID_VERTICES * VF_MAX_INSTANCES,
    VF_LAUNCH_SIDE = 16, /* its square is at most that */
    VF_SCENE_ADDRESS = 4,
    VF_GRID_START = 8,
    VF_RECORDS_START = VF_GRID_START + VF_RECORD_COUNT * 4,

    VF_RECORD_POSITION = 0,
    VF_RECORD_POINT_SIZE = 4,
    VF_RECORD_CLIP = 8,
    VF_RECORD_CULL = 16,
    VF_RECORD_OUTPUTS = 24,
    VF_RECORD_LOCATIONS = 32,
    VF_RECORD_WORDS = VF_RECORD_OUTPUTS + VF_RECORD_LOCATIONS * 4,

    VF_RECORD_HIT = 128 /* of a ray, after its payload */
};

struct vf_probe {
    uint32_t binding;
    uint32_t locations; /* the outputs to record, a bit each */
    bool point_size;
    bool lends_position; /* to a stage that writes none */
};

/* probe.c: makes a vertex, evaluation or geometry stage record its position and distances,
 * and then draw the grid instead. */
struct vf_module vf_add_probe(const struct vf_module *m, const struct vf_probe *probe);

/* A shaken stage multiplies a float input by `factor`, then rounds it to the bits of `mask`.
 * It does so where (change from pixel to pixel / value) squared is at most `reach`. That ratio
 * counts as 1 for an input that is not interpolated. */
struct vf_nudge {
    float factor;
    uint32_t half_step, mask;
    float reach;
};

/* shake.c: changes only what no driver promises, which is the values of unwritten
 * variables and the last bits of varyings. `binding` is that of the probe's buffer. */
struct vf_module vf_shake(const struct vf_module *m, uint32_t binding);
/* What a shaken stage has in a float that it never wrote. */
extern const double vf_odd_real;

/* steady.c: a copy that leaves a driver no choice in how to round. A choice that `original` did not
 * give it stays, so that a link which gave one still shows. */
struct vf_module vf_steady(const struct vf_module *m, const struct vf_module *original);
bool vf_relaxes_precision(const struct vf_module *m);

#endif
