/* What the original's stages and the link's options imply about the draw and its targets. */
#ifndef VERIFY_SHAPE_H
#define VERIFY_SHAPE_H

#include "spirv/interface.h"
#include "spirv/stages.h"

enum { VF_MAX_COLOURS = 8, VF_ALPHA = 1 << 3 };

struct vf_colour {
    enum vf_base base;
    uint32_t mask; /* the channels to compare; 0 if there is no attachment */
};

struct vf_shape {
    spvlink_stage_kind lone_kind; /* if it is set, nothing is drawn */
    uint32_t side;                /* of the targets, in pixels */
    float leeway;                 /* multiplies the tolerances */
    bool is_timed;                /* so the targets have the formats that a game would use */
    VkPrimitiveTopology topology;
    uint32_t primitive_size, layers, viewports;
    struct vf_interface attributes;
    struct vf_colour colours[VF_MAX_COLOURS];
    uint32_t colour_count;
    uint32_t open_locations; /* outputs for a consumer that is not at hand, a bit each */
    bool mesh, instanced, multiview, rasterizes, captures;
    bool dual_source, alpha_to_coverage, writes_stencil, writes_shading_rate;
    bool lacks_position; /* though it has a fragment stage; the probe lends one */
    bool tells_samples_apart;
    bool point_size_matters;
    bool may_draw_points; /* though `topology` makes none */
    bool colour_should_vary;
};

static inline bool vf_traces_rays(const struct vf_shape *shape)
{
    return shape->lone_kind && shape->lone_kind != SPVLINK_STAGE_COMPUTE;
}

/* Whether a stand-in generates the rays, and records what comes of each. */
static inline bool vf_records_rays(const struct vf_shape *shape)
{
    return vf_traces_rays(shape) && shape->lone_kind != SPVLINK_STAGE_RAY_GENERATION;
}

struct vf_shape vf_shape_of(const struct vf_stages *original, const struct vf_stages *linked,
                            const spvlink_options *options);

#endif
