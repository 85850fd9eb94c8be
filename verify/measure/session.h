/* What the child processes of one measurement are told, and what they find. */
#ifndef VERIFY_SESSION_H
#define VERIFY_SESSION_H

#include "harness/sides.h"
#include "harness/target.h"
#include "measure.h"

struct vf_session {
    measure_report report;
    double times[MEASURE_WAYS][MEASURE_TASKS][2][MEASURE_MOST_ROUNDS]; /* by side and round */
    /* What the next child creates. */
    measure_way way;
    enum vf_side side;
    uint32_t round;
};

/* Which side goes first changes from round to round. */
static inline enum vf_side vf_side_in_turn(uint32_t round, uint32_t turn)
{
    return (round + turn) % 2 ? VF_LINKED : VF_ORIGINAL;
}

static inline uint32_t vf_way_count(const measure_facts *facts)
{
    return facts->has_libraries && !facts->is_compute ? MEASURE_WAYS : 1;
}

/* bench.c */
struct vf_bench {
    struct vf_session *session;
    struct vf_sides sides;
    struct vf_variant variant;
};

struct vf_bench *vf_open_bench(const verify_request *request, verify_report *report, bool draws);
VkPipeline vf_create_side(const struct vf_bench *bench, measure_way way, enum vf_side side);
_Noreturn void vf_close_bench(void);

/* mesh.c: a grid over clip space, whose other attributes vary smoothly. */
struct vf_mesh {
    struct vf_buffer vertices, indices;
    uint32_t index_count;
};

struct vf_mesh vf_create_mesh(const struct vf_inputs *inputs, uint32_t cells);

/* The jobs. */
vf_job vf_survey, vf_time_creation, vf_time_draws;

#endif
