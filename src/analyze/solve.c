/* The order in which liveness is spread.
 *
 * One walk backwards through the program, and into each call, meets most values after all their
 * uses, so their lanes are complete and they are followed once. Whatever gains lanes after the
 * walk has passed it, and every access, is pending and is followed at once. An explanation needs
 * the shortest chains, so it goes breadth first instead.
 */
#include "analyze/lanes.h"
#include "analyze/liveness.h"

/* One instance's part of the tables, by offset in its function. */
struct walk {
    struct sl_liveness *live;
    struct sl_instance in;
    uint32_t instance;
    sl_mask *lanes;
    bool *kept, *is_settled;
    const struct sl_node *nodes;
};

static void follow_pending(struct sl_liveness *live)
{
    while (live->pending.count) {
        const uint32_t item = live->pending.items[--live->pending.count];
        live->is_settled[item] = true;
        sl_follow(live, item, live->lanes[item]);
    }
}

/* The walk has yet to reach the operands, so they need only their lanes. Returns false if one
 * lies after its user, as in an invalid module. */
static SL_INLINE bool apply_rule(const struct walk *w, const struct sl_module *m, size_t own,
                                 enum sl_lane_rule rule)
{
    const struct sl_inst *inst = &w->in.code[own];
    const uint64_t lanes = w->lanes[own].low;
    uint32_t leaves_before = 0;
    for (uint32_t id_args = inst->id_args; id_args; id_args &= id_args - 1) {
        const struct sl_inst *operand = sl_def(m, inst->args[sl_lowest_bit(id_args)]);
        const size_t offset = sl_offset_in(&w->in, operand);
        if (offset < own)
            w->lanes[offset].low |= sl_ruled_lanes(rule, inst, operand, lanes, leaves_before);
        else if (offset < w->in.size)
            return false;
        leaves_before += operand->leaves;
    }
    return true;
}

/* A rule is a constant in each call, which leaves only its code. */
static SL_INLINE bool follow_by_rule(const struct walk *w, const struct sl_module *m, size_t own,
                                     bool is_only_instance)
{
    const struct sl_inst *inst = &w->in.code[own];
    switch (sl_lane_rule_of(m, inst)) {
    case SL_SAME_LANES:
        return apply_rule(w, m, own, SL_SAME_LANES);
    case SL_PICKED_LANES:
        return apply_rule(w, m, own, SL_PICKED_LANES);
    case SL_JOINED_LANES:
        return apply_rule(w, m, own, SL_JOINED_LANES);
    case SL_SHUFFLED_LANES:
        return apply_rule(w, m, own, SL_SHUFFLED_LANES);
    case SL_WHOLE_OPERANDS:
        /* A load or a chain has to be guarded in every live instance. */
        return (is_only_instance || sl_is_arithmetic(inst)) &&
               apply_rule(w, m, own, SL_WHOLE_OPERANDS);
    default:
        return false;
    }
}

/* Walks a live block down from `end` for as long as rules suffice, which is most of any shader.
 * Returns the offset after the first instruction that needs more, or `first`. */
static size_t walk_by_rules(const struct walk *walk, size_t first, size_t end)
{
    const struct walk w = *walk;
    const struct sl_module *m = w.live->m;
    const bool is_only_instance = !w.live->earlier[w.live->active[w.in.function] - 1];
    for (; end > first; w.is_settled[--end] = true) {
        const size_t own = end - 1;
        const struct sl_inst *inst = &w.in.code[own];
        if (!sl_any(w.lanes[own])) {
            if (inst->op == SpvOpFunctionCall)
                break;
            continue;
        }
        if (!follow_by_rule(&w, m, own, is_only_instance))
            break;
        w.kept[own] = true;
        if (inst->op == SpvOpLoad && w.nodes[own].link)
            break;
    }
    return end;
}

static inline void follow_if_needed(struct sl_liveness *live, uint32_t node)
{
    if (!sl_any(live->lanes[node]) || (live->is_skipped && live->is_skipped[node]))
        return;
    sl_follow_node(live, node, live->lanes[node]);
    follow_pending(live);
}

static void walk_instance(struct sl_liveness *live, uint32_t instance);

static void walk_block(const struct walk *w, uint32_t b, size_t first, size_t end)
{
    struct sl_liveness *live = w->live;
    const bool runs =
        !live->is_skipped || !live->values->skipped[sl_first_segment(live->flow, w->instance, b)];
    while (end > first) {
        if (runs && live->control.block_is_live[b] && live->is_active[w->instance])
            end = walk_by_rules(w, first, end);
        if (end == first)
            return;
        w->is_settled[--end] = true;
        follow_if_needed(live, w->in.first_node + (uint32_t)end);
        if (w->in.code[end].op == SpvOpFunctionCall && w->nodes[end].link)
            walk_instance(live, w->nodes[end].link);
    }
}

/* What comes after a loop needs the header's phis, and they need the body. */
static void follow_phis_early(const struct walk *w, const struct sl_block *header)
{
    for (uint32_t at = header->first + 1; at <= header->last_phi; at++)
        follow_if_needed(w->live, w->in.first_node + at - w->in.first);
}

static void walk_instance(struct sl_liveness *live, uint32_t instance)
{
    const struct sl_cfg *cfg = live->flow->cfg;
    const struct sl_instance *in = &live->flow->instances.items[instance];
    const struct sl_function *function = &cfg->functions[in->function];
    const struct walk w = {.live = live,
                           .in = *in,
                           .instance = instance,
                           .lanes = live->lanes + in->first_node,
                           .kept = live->kept + in->first,
                           .is_settled = live->is_settled + in->first_node,
                           .nodes = live->flow->nodes + in->first_node};
    for (uint32_t b = function->end_block; b-- > function->first_block;) {
        const struct sl_block *block = &cfg->blocks[b];
        walk_block(&w, b, b == function->first_block ? 0 : block->first - in->first,
                   block->last - in->first + 1);
        if (block->heads != SL_NONE && cfg->blocks[block->heads].merge == b &&
            sl_is_loop(&cfg->blocks[block->heads]))
            follow_phis_early(&w, &cfg->blocks[block->heads]);
    }
}

static void follow_reasons(struct sl_liveness *live)
{
    for (; live->next_reason < live->reasons.count; live->next_reason++) {
        const struct sl_reason reason = live->reasons.items[live->next_reason];
        live->cause = live->next_reason;
        sl_follow(live, reason.item, reason.lanes);
    }
    live->cause = SL_NONE;
}

void sl_solve_liveness(struct sl_liveness *live)
{
    if (live->explains) {
        follow_reasons(live);
        return;
    }
    follow_pending(live);
    for (uint32_t i = 0; !live->is_walked && i < live->flow->instances.count; i++)
        if (live->flow->instances.items[i].call == SL_NONE)
            walk_instance(live, i);
    live->is_walked = true;
}
