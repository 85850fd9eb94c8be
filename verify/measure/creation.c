/* A driver remembers what it has compiled, so each creation is timed in a process of its own. */
#include "session.h"

#define OP(name, length) ((length) << SpvWordCountShift | SpvOp##name)

/* The first pipeline of a process pays for starting the compiler. */
static void warm_up(const struct vf_bench *bench)
{
    /* clang-format off */
    static const uint32_t empty_shader[] = {
        SpvMagicNumber, 0x10000, 0, 5, 0,
        OP(Capability, 2), SpvCapabilityShader,
        OP(MemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelGLSL450,
        OP(EntryPoint, 4), SpvExecutionModelGLCompute, 1, 'w',
        OP(ExecutionMode, 6), 1, SpvExecutionModeLocalSize, 1, 1, 1,
        OP(TypeVoid, 2), 2,
        OP(TypeFunction, 3), 3, 2,
        OP(Function, 5), 2, 1, 0, 3,
        OP(Label, 2), 4,
        OP(Return, 1),
        OP(FunctionEnd, 1)};
    /* clang-format on */
    struct vf_stages stages = {.count = 1};

    vf_read_module(&stages.modules[0],
                   &(spvlink_stage){.words = empty_shader, .word_count = VF_COUNT(empty_shader)});
    vf_compile(&(struct vf_variant){.target = bench->variant.target}, &stages);
}

void vf_time_creation(const verify_request *request, verify_report *report)
{
    const struct vf_bench *bench = vf_open_bench(request, report, false);
    struct vf_session *s = bench->session;

    warm_up(bench);
    vf_begin_step(s->side);

    double start = vf_clock();

    vf_create_side(bench, s->way, s->side);
    s->times[s->way][MEASURE_CREATE][s->side][s->round] = (vf_clock() - start) * 1e6;
    vf_close_bench();
}
