/* Which way each branch goes, and which code then never runs. */
#include "analyze/values.h"

#include "ir/types.h"

enum { QUICK_STEPS = 8 };

/* A branch's condition, in a pool. */
struct question {
    uint32_t instance, id;
};

typedef SL_VECTOR(struct question) question_list;

/* A quick answer for most conditions: they come straight from a buffer or an image. */
static bool plainly_varies(const struct sl_flow *flow, uint32_t instance, uint32_t id)
{
    const struct sl_module *m = flow->m;
    const struct sl_inst *inst = sl_def(m, id);
    for (int step = 0; step < QUICK_STEPS && (inst->flags & SL_LOCAL); step++) {
        const bool needs_all = (inst->flags & SL_LANEWISE) && inst->op != SpvOpSelect &&
                               inst->op != SpvOpLogicalAnd && inst->op != SpvOpLogicalOr;
        if (needs_all || inst->op == SpvOpCompositeExtract || inst->op == SpvOpBitcast) {
            inst = sl_arg_def(m, inst, sl_first_operand(inst));
            continue;
        }
        const uint32_t node = sl_node_of(flow, instance, inst);
        if (inst->op == SpvOpLoad)
            return node != SL_NONE && !flow->nodes[node].link;
        return inst->op == SpvOpDot || inst->op == SpvOpExtInst || (inst->flags & SL_DERIVATIVE);
    }
    return false;
}

static struct sl_origin origin_of(const struct sl_values *values, uint32_t instance, uint32_t id)
{
    return plainly_varies(values->flow, instance, id) ? (struct sl_origin){SL_ORIGIN_UNKNOWN, 0}
                                                      : sl_condition_origin(values, instance, id);
}

static bool may_be_constant(struct sl_origin origin)
{
    return origin.kind == SL_ORIGIN_CONSTANT || origin.kind == SL_ORIGIN_BY_SITE;
}

static void ask_sites(const struct sl_values *values, struct sl_origin unasked)
{
    const struct sl_flow *flow = values->flow;
    uint32_t leaf = 0;
    const uint32_t node = sl_origin_node(unasked, &leaf);
    const struct sl_instance *pool = &flow->instances.items[flow->nodes[node].instance];
    const uint32_t index = node - pool->first_node - 1;
    struct sl_parameter *parameter = sl_parameter_of(flow->pools, pool->function, index);
    parameter->asked = sl_or(parameter->asked, sl_leaf(leaf));
    sl_for_each_site (s, flow->pools, pool->function) {
        const struct sl_site *site = &flow->pools->sites.items[s];
        if (values->skipped[site->segment])
            continue;
        struct sl_origin origin;
        while ((origin = sl_argument_origin(values, site, index, leaf)).kind == SL_ORIGIN_UNASKED)
            ask_sites(values, origin);
        if (may_be_constant(origin))
            return;
    }
    parameter->varies = sl_or(parameter->varies, sl_leaf(leaf));
}

bool sl_is_constant(const struct sl_values *values, uint32_t instance, uint32_t id, uint64_t *bits)
{
    struct sl_origin origin;
    while ((origin = origin_of(values, instance, id)).kind == SL_ORIGIN_UNASKED)
        ask_sites(values, origin);
    if (origin.kind == SL_ORIGIN_BY_SITE)
        sl_find_unfit(values->flow->pools, (uint32_t)origin.bits);
    *bits = origin.bits;
    return origin.kind == SL_ORIGIN_CONSTANT;
}

/* The index of the target that a branch always takes, or SL_NONE. A question about sites has to
 * wait until the branches of their callers are decided. */
static uint32_t decide(const struct sl_values *values, uint32_t instance,
                       const struct sl_inst *branch, question_list *waiting)
{
    const struct sl_module *m = values->flow->m;
    const uint32_t count = sl_target_count(m, branch);
    if (count < 2)
        return branch->op == SpvOpSwitch ? 0 : SL_NONE;
    const struct sl_origin origin = origin_of(values, instance, branch->args[0]);
    const uint64_t bits = origin.bits;
    if (origin.kind == SL_ORIGIN_UNASKED)
        sl_push(&m->context->scratch, *waiting, (struct question){instance, branch->args[0]});
    if (origin.kind != SL_ORIGIN_CONSTANT)
        return SL_NONE;
    if (branch->op == SpvOpBranchConditional)
        return !bits;

    const uint32_t width = sl_width(sl_type_of(m, sl_arg_def(m, branch, 0)));
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t *label = sl_target(m, branch, i);
        const uint64_t literal = width == 64 ? label[-2] | (uint64_t)label[-1] << 32 : label[-1];
        if (sl_truncate(literal, width) == bits)
            return i;
    }
    return 0;
}

static bool is_entered(const struct sl_values *values, uint32_t segment)
{
    const struct sl_graph *graph = &values->flow->graph;
    const struct sl_vertex *vertex = &graph->vertices[segment];
    for (uint32_t i = 0; i < vertex->source_count; i++) {
        const uint32_t source = graph->sources[vertex->first_source + i];
        if (graph->vertices[source].rank < vertex->rank && sl_edge_runs(values, source, segment))
            return true;
    }
    return !vertex->source_count;
}

struct sl_values *sl_find_values(const struct sl_flow *flow)
{
    struct sl_arena *arena = &flow->m->context->scratch;
    const struct sl_graph *graph = &flow->graph;
    struct sl_values *values = sl_array(arena, struct sl_values, 1);
    *values = (struct sl_values){.flow = flow,
                                 .skipped = sl_array(arena, bool, graph->count),
                                 .taken = sl_zeroed(arena, uint32_t, graph->count),
                                 .answers = sl_zeroed(arena, struct sl_answer, SL_ANSWERS)};
    question_list waiting = {0};
    for (uint32_t s = 0; s < graph->count; s++)
        values->skipped[s] = graph->vertices[s].rank == SL_NONE;

    for (uint32_t rank = 0; flow->cfg->has_choices && rank < graph->reached; rank++) {
        const uint32_t s = graph->order[rank];
        const struct sl_segment *segment = &flow->segments[s];
        values->skipped[s] = values->has_dead_edge && !is_entered(values, s);
        if (values->skipped[s] || segment->block == SL_NONE ||
            s != sl_last_segment(flow, segment->instance, segment->block))
            continue;
        const uint32_t target =
            decide(values, segment->instance, sl_terminator(flow->cfg, segment->block), &waiting);
        if (target != SL_NONE) {
            values->taken[s] = graph->targets[graph->first_edge[s] + target] + 1;
            values->has_constant_branch = true;
            values->has_dead_edge |= graph->first_edge[s + 1] - graph->first_edge[s] > 1;
        }
    }
    sl_for_each_value (const struct question question, waiting)
        if (sl_is_constant(values, question.instance, question.id, &(uint64_t){0}))
            sl_find_unfit(flow->pools, sl_pool_around(flow, question.instance));
    return values;
}
