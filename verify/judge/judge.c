/* Decides in which states to draw both sides. */
#include "judge.h"

#include "harness/sides.h"
#include "instrument/instrument.h"
#include "trials.h"

struct judge {
    struct vf_sides sides;
    struct vf_score score;
};

static struct vf_match *prepare_match(const struct judge *judge, struct vf_variant variant)
{
    struct vf_match *match = vf_allocate(1, sizeof *match);
    const struct vf_probe probe = {judge->sides.resources.count, judge->sides.shape.open_locations,
                                   judge->sides.shape.point_size_matters,
                                   judge->sides.shape.lacks_position};

    match->variant = variant;
    for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++) {
        struct vf_stages *stages = &match->stages[side == VF_LINKED ? VF_AFTER : VF_BEFORE];

        vf_begin_step((enum vf_side)side);
        *stages = judge->sides.bound[side];

        struct vf_module *last = &stages->modules[vf_last_geometry_stage(stages)];

        if (variant.grid)
            *last = vf_add_probe(last, &probe);
    }
    vf_begin_step(VF_ORIGINAL);
    return match;
}

static void play(struct judge *judge, struct vf_variant variant)
{
    vf_run_trials(&judge->score, prepare_match(judge, variant));
}

/* Runs the first variant, with the shaders' own positions if they cover enough, and returns it. */
static struct vf_variant play_first(struct judge *judge)
{
    const struct vf_shape *shape = &judge->sides.shape;
    bool can_probe = !shape->mesh && !shape->lone_kind &&
                     vf_gpu.features.core.features.vertexPipelineStoresAndAtomics;
    /* Vertices pulled from bindless buffers land nowhere, and such shaders are slow to compile. */
    bool pulls_vertices = judge->sides.resources.is_bindless && !shape->attributes.count;
    struct vf_variant variant = {.target = vf_create_target(&judge->sides.inputs, 1),
                                 .constants = vf_specialize(&judge->sides.bound[VF_ORIGINAL], 0)};
    bool needs_probe = shape->open_locations || shape->lacks_position;

    if (needs_probe && !can_probe)
        vf_fail("has outputs that only a vertex stage's stores could show, which the device lacks");
    if (!can_probe || (!needs_probe && !pulls_vertices)) {
        struct vf_match *match = prepare_match(judge, variant);

        if (!can_probe || !shape->rasterizes || vf_scout(&judge->score, match)) {
            vf_run_trials(&judge->score, match);
            return variant;
        }
    }
    variant.grid = true;
    play(judge, variant);
    return variant;
}

static void play_other_constants(struct judge *judge, struct vf_variant variant)
{
    for (uint32_t choice = 1; choice < VF_SPECIALIZATIONS; choice++) {
        struct vf_specialization constants =
            vf_specialize(&judge->sides.bound[VF_ORIGINAL], choice);
        struct vf_specialization defaults = vf_specialize(&judge->sides.bound[VF_ORIGINAL], 0);

        if (vf_same_specialization(&constants, &defaults) ||
            vf_same_specialization(&constants, &variant.constants))
            continue;
        variant.constants = constants;
        play(judge, variant);
    }
}

void vf_judge(const verify_request *request, verify_report *report)
{
    struct judge *judge = vf_allocate(1, sizeof *judge);
    const struct vf_shape *shape = &judge->sides.shape;

    judge->score = (struct vf_score){.settings = &request->settings, .report = report};
    vf_read_sides(&judge->sides, request);
    vf_open_sides(&judge->sides, request, report, true);
    vf_create_inputs(&judge->sides.inputs, &judge->sides.resources, shape);

    struct vf_variant first = play_first(judge);
    struct vf_variant variant = first;

    if (!(request->options->flags & SPVLINK_FIX_SPEC_DEFAULTS))
        play_other_constants(judge, first);
    variant.points = true;
    if (shape->may_draw_points && shape->rasterizes && !first.grid &&
        vf_gpu.features.core.features.fillModeNonSolid)
        play(judge, variant);
    if (shape->tells_samples_apart && shape->colour_count) {
        vf_begin_step(VF_ORIGINAL);
        variant = first;
        variant.target = vf_create_target(&judge->sides.inputs, VF_SAMPLES);
        play(judge, variant);
    }
    vf_give_verdict(&judge->score, shape);
}
