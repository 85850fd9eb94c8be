/* Times draws with the device's own timestamps. The sides take turns in every round. */
#include "session.h"

enum {
    REPEATS = 2,
    /* The side of a mesh's cell in pixels, which makes triangles of 8 and of 2,048. */
    DENSE_CELL = 4,
    COARSE_CELL = 64,
    /* A dispatch has a workgroup for each square of this many pixels a side. */
    DENSE_GROUP = 16,
    COARSE_GROUP = 128
};

struct timer {
    const struct vf_bench *bench;
    measure_facts *facts;
    VkQueryPool clock, samples;
    struct vf_mesh meshes[MEASURE_TASKS];
    VkPipeline pipelines[MEASURE_WAYS][2];
};

static VkQueryPool create_queries(VkQueryType type, uint32_t count)
{
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = count};
    VkQueryPool pool = VK_NULL_HANDLE;

    VF_CALL(vkCreateQueryPool, vf_gpu.device, &info, NULL, &pool);
    return pool;
}

static void read_queries(VkQueryPool pool, uint32_t count, uint64_t *values)
{
    VF_CALL(vkGetQueryPoolResults, vf_gpu.device, pool, 0, count, count * sizeof *values, values,
            sizeof *values, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

/* Returns how many primitives or workgroups that is. */
static uint32_t issue(const struct timer *timer, measure_task task)
{
    const struct vf_shape *shape = &timer->bench->sides.shape;
    const struct vf_mesh *mesh = &timer->meshes[task];
    uint32_t groups = shape->side / (task == MEASURE_DENSE ? DENSE_GROUP : COARSE_GROUP);
    const VkDeviceSize start = 0;

    if (timer->facts->is_compute) {
        vkCmdDispatch(vf_gpu.commands, groups, groups, 1);
        return groups * groups;
    }
    if (timer->facts->takes_mesh) {
        vkCmdBindVertexBuffers(vf_gpu.commands, 0, 1, &mesh->vertices.handle, &start);
        vkCmdBindIndexBuffer(vf_gpu.commands, mesh->indices.handle, 0, VK_INDEX_TYPE_UINT32);
        vkCmdDrawIndexed(vf_gpu.commands, mesh->index_count, 1, 0, 0, 0);
        return mesh->index_count / shape->primitive_size;
    }
    if (shape->mesh)
        vkCmdDrawMeshTasksEXT(vf_gpu.commands, 1, 1, 1);
    else
        vkCmdDraw(vf_gpu.commands, shape->primitive_size, 1, 0, 0);
    return 1;
}

/* The timestamps lie outside the pass, where a tiling device has done all of its work. */
static double time_draw(const struct timer *timer, VkPipeline pipeline, measure_task task,
                        bool counts_samples)
{
    const struct vf_target *target = timer->bench->variant.target;
    uint64_t ticks[2];

    vf_begin_commands();
    vf_reset_target(target);
    vkCmdResetQueryPool(vf_gpu.commands, timer->clock, 0, 2);
    vkCmdResetQueryPool(vf_gpu.commands, timer->samples, 0, 1);
    vf_bind(target->inputs, pipeline);
    if (counts_samples)
        vkCmdBeginQuery(vf_gpu.commands, timer->samples, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdWriteTimestamp(vf_gpu.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->clock, 0);
    if (target->pass)
        vf_begin_pass(target);
    for (uint32_t i = 0; i < REPEATS; i++)
        timer->facts->loads[task] = issue(timer, task);
    if (target->pass)
        vkCmdEndRenderPass(vf_gpu.commands);
    vkCmdWriteTimestamp(vf_gpu.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->clock, 1);
    if (counts_samples)
        vkCmdEndQuery(vf_gpu.commands, timer->samples, 0);
    vf_finish_commands();
    if (counts_samples) {
        read_queries(timer->samples, 1, &timer->facts->samples[task]);
        timer->facts->samples[task] /= REPEATS;
    }
    read_queries(timer->clock, 2, ticks);

    uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - vf_gpu.timestamp_bits);

    return (double)elapsed * vf_gpu.properties.limits.timestampPeriod / 1000 / REPEATS;
}

static void time_task(const struct timer *timer, measure_way way, measure_task task)
{
    struct vf_session *session = timer->bench->session;
    double(*times)[MEASURE_MOST_ROUNDS] = session->times[way][task];

    /* A first draw may still compile, and finds the caches cold. */
    for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++) {
        vf_begin_step((enum vf_side)side);
        time_draw(timer, timer->pipelines[way][side], task,
                  timer->facts->counts_samples && side == VF_ORIGINAL);
    }
    for (uint32_t round = 0; round < session->report.rounds; round++) {
        for (uint32_t turn = 0; turn < 2; turn++) {
            enum vf_side side = vf_side_in_turn(round, turn);

            vf_begin_step(side);
            times[side][round] = time_draw(timer, timer->pipelines[way][side], task, false);
        }
    }
    session->report.times[way][task] =
        measure_compare(times[VF_ORIGINAL], times[VF_LINKED], session->report.rounds);
}

/* Matrices close to the identity keep the mesh on the target. Every count and switch is 1. */
static void generate_inputs(const struct vf_inputs *inputs, uint32_t seed)
{
    struct vf_recipe recipe = vf_make_recipe(seed, 0);

    recipe.matrix_noise = 0.02F;
    recipe.same_integer = 1;
    vf_generate_inputs(inputs, &recipe);
}

void vf_time_draws(const verify_request *request, verify_report *report)
{
    const struct vf_bench *bench = vf_open_bench(request, report, true);
    measure_facts *facts = &bench->session->report.facts;
    struct timer timer = {.bench = bench,
                          .facts = facts,
                          .clock = create_queries(VK_QUERY_TYPE_TIMESTAMP, 2),
                          .samples = create_queries(VK_QUERY_TYPE_OCCLUSION, 1)};

    facts->counts_samples =
        !facts->is_compute && vf_gpu.features.core.features.occlusionQueryPrecise;
    generate_inputs(&bench->sides.inputs, request->settings.seed);
    if (facts->takes_mesh) {
        timer.meshes[MEASURE_DENSE] =
            vf_create_mesh(&bench->sides.inputs, facts->side / DENSE_CELL);
        timer.meshes[MEASURE_COARSE] =
            vf_create_mesh(&bench->sides.inputs, facts->side / COARSE_CELL);
    }
    for (uint32_t way = 0; way < vf_way_count(facts); way++) {
        for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++) {
            vf_begin_step((enum vf_side)side);
            timer.pipelines[way][side] =
                vf_create_side(bench, (measure_way)way, (enum vf_side)side);
        }
        if (facts->takes_mesh || facts->is_compute)
            time_task(&timer, (measure_way)way, MEASURE_DENSE);
        time_task(&timer, (measure_way)way, MEASURE_COARSE);
    }
    vf_close_bench();
}
