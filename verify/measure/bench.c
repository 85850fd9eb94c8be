#include "session.h"

/* A software driver would take too long over a game's worth of pixels. */
enum { GPU_SIDE = 1024, CPU_SIDE = 256 };

static void note_facts(measure_facts *facts, const struct vf_shape *shape)
{
    facts->is_cpu = vf_gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    facts->is_compute = shape->lone_kind == SPVLINK_STAGE_COMPUTE;
    facts->has_libraries = vf_gpu.features.libraries.has[0];
    facts->has_timestamps = vf_gpu.timestamp_bits > 0;
    facts->has_statistics = vf_gpu.features.statistics.has[0];
    facts->takes_mesh = shape->attributes.count > 0;
    facts->side = facts->is_cpu ? CPU_SIDE : GPU_SIDE;
}

struct vf_bench *vf_open_bench(const verify_request *request, verify_report *report, bool draws)
{
    struct vf_bench *bench = vf_allocate(1, sizeof *bench);
    struct vf_sides *sides = &bench->sides;

    bench->session = vf_notes();
    /* A driver that finds a pipeline on disk does not compile it. */
    vf_set_variable("MESA_SHADER_CACHE_DISABLE", "true");
    vf_set_variable("__GL_SHADER_DISK_CACHE", "0");
    vf_set_variable("AMD_VK_USE_PIPELINE_CACHE", "0");
    vf_read_sides(sides, request);
    if (vf_lone_kind(&sides->given[VF_ORIGINAL]) > SPVLINK_STAGE_COMPUTE)
        vf_fail("is a ray-tracing stage, whose time depends on the scene and on the other stages");
    vf_open_sides(sides, request, report, draws);
    note_facts(&bench->session->report.facts, &sides->shape);
    sides->shape.is_timed = true;
    if (draws)
        sides->shape.side = bench->session->report.facts.side;
    vf_create_inputs(&sides->inputs, &sides->resources, &sides->shape);
    bench->variant = (struct vf_variant){.target = vf_create_target(&sides->inputs, 1),
                                         .constants = vf_specialize(&sides->bound[VF_ORIGINAL], 0)};
    return bench;
}

VkPipeline vf_create_side(const struct vf_bench *bench, measure_way way, enum vf_side side)
{
    struct vf_variant variant = bench->variant;

    variant.from_libraries = way == MEASURE_LIBRARIES;
    return vf_compile(&variant, &bench->sides.bound[side]);
}

void vf_close_bench(void)
{
    vf_conclude(VERIFY_SAME, "measured");
}
