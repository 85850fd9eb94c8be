#include "sides.h"

#include "instrument/instrument.h"

#include <stdio.h>

/* Both sides get the same stand-in, which is made from the original. */
static void add_feeder(struct vf_sides *sides)
{
    const struct vf_stages *original = &sides->given[VF_ORIGINAL];
    spvlink_stage_kind first = original->modules[0].kind;

    if (first == SPVLINK_STAGE_TESS_CONTROL || first == SPVLINK_STAGE_GEOMETRY ||
        first == SPVLINK_STAGE_FRAGMENT) {
        struct vf_module feeder = vf_make_feeder(&original->modules[0]);

        for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++)
            vf_add_stage(&sides->given[side], &feeder);
    }
    if (!vf_can_draw(original))
        vf_fail("is not whole: it needs both tessellation stages or neither, and a mesh stage "
                "after a task stage");
}

void vf_read_sides(struct vf_sides *sides, const verify_request *request)
{
    struct vf_stages *original = &sides->given[VF_ORIGINAL];

    vf_read_stages(original, request, NULL);
    for (uint32_t i = 0; i < original->count; i++)
        vf_add_hints(&original->modules[i]);
    vf_begin_step(VF_LINKED);
    vf_read_stages(&sides->given[VF_LINKED], request, original);
    vf_begin_step(VF_ORIGINAL);
    if (vf_lone_kind(original))
        return;
    add_feeder(sides);
    vf_check_interfaces(original, &sides->given[VF_LINKED]);
    vf_begin_step(VF_ORIGINAL);
}

static void bind_side(struct vf_sides *sides, enum vf_side side, bool will_run)
{
    const struct vf_stages *given = &sides->given[side];

    vf_begin_step(side);
    sides->bound[side].count = given->count;
    for (uint32_t i = 0; i < given->count; i++) {
        struct vf_module *bound = &sides->bound[side].modules[i];

        vf_check_capabilities(&given->modules[i]);
        *bound = (will_run ? vf_confine : vf_rebind)(&given->modules[i], &sides->resources);
        if (bound->kind > SPVLINK_STAGE_COMPUTE)
            *bound = vf_echo_rays(bound);
    }
    vf_begin_step(VF_ORIGINAL);
}

static void add_tracer(struct vf_sides *sides)
{
    const struct vf_module subject = sides->bound[VF_ORIGINAL].modules[0];
    struct vf_module stand_ins[2] = {vf_make_tracer(&subject, sides->resources.count)};
    uint32_t count = 1;

    if (subject.kind == SPVLINK_STAGE_INTERSECTION || subject.kind == SPVLINK_STAGE_ANY_HIT)
        stand_ins[count++] = vf_make_hit_recorder(&subject, sides->resources.count);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++)
            vf_add_stage(&sides->bound[side], &stand_ins[i]);
}

void vf_open_sides(struct vf_sides *sides, const verify_request *request, verify_report *report,
                   bool will_run)
{
    const struct vf_stages *original = &sides->given[VF_ORIGINAL];

    vf_open_device(request->settings.device, will_run);
    snprintf(report->device, sizeof report->device, "%s", vf_gpu.properties.deviceName);
    if (vf_gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        vf_count_processor_time();
    vf_find_resources(&sides->resources, original);
    bind_side(sides, VF_ORIGINAL, will_run);
    sides->shape = vf_shape_of(original, &sides->given[VF_LINKED], request->options);
    bind_side(sides, VF_LINKED, will_run);
    if (vf_records_rays(&sides->shape))
        add_tracer(sides);
}
