/* Reads both sides, and decides in which states to draw them. */
#include "judge.h"

#include "instrument/instrument.h"
#include "trials.h"

#include <stdio.h>

struct judge {
    struct vf_stages given[2], confined[2]; /* by side */
    struct vf_resources resources;
    struct vf_shape shape;
    struct vf_inputs inputs;
    struct vf_score score;
};

/* Both sides get the same stand-in, which is made from the original. */
static void complete_sides(struct judge *judge)
{
    const struct vf_stages *original = &judge->given[VF_ORIGINAL];
    spvlink_stage_kind first = original->modules[0].kind;

    if (first == SPVLINK_STAGE_TESS_CONTROL || first == SPVLINK_STAGE_GEOMETRY ||
        first == SPVLINK_STAGE_FRAGMENT) {
        struct vf_module feeder = vf_make_feeder(&original->modules[0]);

        for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++)
            vf_add_stage(&judge->given[side], &feeder);
    }
    if (!vf_can_draw(original))
        vf_fail("is not whole: it needs both tessellation stages or neither, and a mesh stage "
                "after a task stage");
}

static void read_sides(struct judge *judge, const verify_request *request)
{
    struct vf_stages *original = &judge->given[VF_ORIGINAL];

    vf_read_stages(original, request, NULL);
    for (uint32_t i = 0; i < original->count; i++)
        vf_add_hints(&original->modules[i]);
    vf_begin_step(VF_LINKED);
    vf_read_stages(&judge->given[VF_LINKED], request, original);
    vf_begin_step(VF_ORIGINAL);
    complete_sides(judge);
    vf_check_interfaces(original, &judge->given[VF_LINKED]);
    vf_begin_step(VF_ORIGINAL);
}

static void confine_side(struct judge *judge, enum vf_side side)
{
    const struct vf_stages *given = &judge->given[side];

    vf_begin_step(side);
    judge->confined[side].count = given->count;
    for (uint32_t i = 0; i < given->count; i++) {
        vf_check_capabilities(&given->modules[i]);
        judge->confined[side].modules[i] = vf_confine(&given->modules[i], &judge->resources);
    }
}

static struct vf_match *prepare_match(const struct judge *judge, struct vf_variant variant)
{
    struct vf_match *match = vf_allocate(1, sizeof *match);
    const struct vf_probe probe = {judge->resources.count, judge->shape.open_locations,
                                   judge->shape.point_size_matters, judge->shape.lacks_position};

    match->variant = variant;
    for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++) {
        struct vf_stages *stages = &match->stages[side == VF_LINKED ? VF_AFTER : VF_BEFORE];

        vf_begin_step((enum vf_side)side);
        *stages = judge->confined[side];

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
    const struct vf_shape *shape = &judge->shape;
    bool can_probe = !shape->mesh && vf_gpu.features.core.features.vertexPipelineStoresAndAtomics;
    /* Vertices pulled from bindless buffers land nowhere, and such shaders are slow to compile. */
    bool pulls_vertices = judge->resources.is_bindless && !shape->attributes.count;
    struct vf_variant variant = {.target = vf_create_target(&judge->inputs, 1),
                                 .constants = vf_specialize(&judge->given[VF_ORIGINAL], 0)};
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
        struct vf_specialization constants = vf_specialize(&judge->given[VF_ORIGINAL], choice);
        struct vf_specialization defaults = vf_specialize(&judge->given[VF_ORIGINAL], 0);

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
    const struct vf_stages *original = &judge->given[VF_ORIGINAL];
    const struct vf_shape *shape = &judge->shape;

    judge->score = (struct vf_score){.settings = &request->settings, .report = report};
    read_sides(judge, request);
    vf_open_device(request->settings.device);
    snprintf(report->device, sizeof report->device, "%s", vf_gpu.properties.deviceName);
    if (vf_gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        vf_count_processor_time();
    vf_find_resources(&judge->resources, original);
    confine_side(judge, VF_ORIGINAL);
    judge->shape = vf_shape_of(original, &judge->given[VF_LINKED], request->options);
    vf_create_inputs(&judge->inputs, &judge->resources, shape);
    confine_side(judge, VF_LINKED);
    vf_begin_step(VF_ORIGINAL);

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
        variant.target = vf_create_target(&judge->inputs, VF_SAMPLES);
        play(judge, variant);
    }
    vf_give_verdict(&judge->score, shape);
}
