/* What each item needs once it is live; solve.c chooses the order. */
#include "analyze/liveness.h"

#include "analyze/lanes.h"

static struct sl_arena *arena_of(const struct sl_liveness *live)
{
    return &live->m->context->scratch;
}

void sl_add_reason(struct sl_liveness *live, uint32_t item, sl_mask fresh)
{
    sl_push(arena_of(live), live->reasons,
            (struct sl_reason){fresh, item, live->cause, live->guard});
}

static inline const struct sl_instance *instance_at(const struct sl_liveness *live, uint32_t index)
{
    return &live->flow->instances.items[index];
}

static SL_INLINE void need_value(struct sl_liveness *live, const struct sl_instance *in,
                                 const struct sl_inst *value, sl_mask lanes)
{
    if (sl_is_in(in, value))
        sl_need(live, sl_node_in(in, value), lanes);
}

static inline void want(struct sl_liveness *live, uint32_t at)
{
    if (!live->kept[at])
        sl_push(arena_of(live), live->wanted, at);
}

/* Nothing but pointers and handles: any number can be stood in for. */
static inline void guard_call(struct sl_liveness *live, const struct sl_instance *in,
                              const struct sl_inst *call)
{
    for (uint32_t i = 1; i < call->count; i++) {
        const struct sl_inst *operand = sl_def(live->m, call->args[i]);
        if (!(operand->flags & SL_PLAIN) && sl_is_in(in, operand) &&
            !(sl_guards_itself(operand) && live->kept[sl_index(live->m, operand)]))
            sl_need(live, sl_node_in(in, operand), sl_first(operand->leaves));
    }
}

/* A callee that is not expanded may need any of them in order to run. */
static void need_arguments(struct sl_liveness *live, const struct sl_instance *in,
                           const struct sl_inst *call)
{
    for (uint32_t at = 1; at < call->count; at++)
        need_value(live, in, sl_def(live->m, call->args[at]),
                   sl_first(sl_def(live->m, call->args[at])->leaves));
}

static void guard_operands(struct sl_liveness *live, const struct sl_instance *in,
                           const struct sl_inst *inst)
{
    const struct sl_module *m = live->m;
    /* No mask of its lanes would suit every instance. */
    const bool needs_all = sl_is_partial(inst) && live->flow->instance_counts[in->function] > 1;
    live->shares_partial |= needs_all && inst->leaves > 1;
    sl_for_each_id (i, inst) {
        const struct sl_inst *operand = sl_def(m, inst->args[i]);
        if (operand->leaves && sl_is_in(in, operand) && operand != in->code)
            need_value(live, in, operand,
                       needs_all ? sl_first(operand->leaves) : sl_guard_lanes(m, inst, i, operand));
        if (inst->op == SpvOpBranchConditional)
            break; /* the rest are labels */
    }
}

static inline void guard(struct sl_liveness *live, const struct sl_instance *in, uint32_t at)
{
    const struct sl_inst *inst = &in->code[at - in->first];
    const uint32_t node = in->first_node + at - in->first;
    if (live->is_skipped && live->is_skipped[node])
        return;
    live->guard = at;
    if (inst->op == SpvOpFunctionCall && !live->flow->nodes[node].link)
        need_arguments(live, in, inst);
    else if (inst->op == SpvOpFunctionCall)
        guard_call(live, in, inst);
    else
        guard_operands(live, in, inst);
    live->guard = SL_NONE;
    const uint32_t link = inst->op == SpvOpFunctionCall ? live->flow->nodes[node].link : 0;
    if (sl_site_at(live->flow, link))
        sl_follow_site(live, sl_site_at(live->flow, link));
    else if (link)
        sl_activate(live, link);
}

void sl_activate(struct sl_liveness *live, uint32_t instance)
{
    if (live->is_active[instance])
        return;
    const struct sl_instance *in = &live->flow->instances.items[instance];
    live->is_active[instance] = true;
    live->earlier[instance] = live->active[in->function];
    live->active[in->function] = instance + 1;

    want(live, in->first);
    for (uint32_t i = live->last_guarded[in->function]; i; i = live->guarded.items[i - 1].earlier)
        guard(live, in, live->guarded.items[i - 1].at);
    if (in->call != SL_NONE) {
        want(live, in->call);
        if (!live->is_active[in->caller])
            sl_activate(live, in->caller);
    }
}

static void guard_everywhere(struct sl_liveness *live, uint32_t function, uint32_t at)
{
    if (live->flow->instance_counts[function] > 1 || !live->active[function]) {
        sl_push(arena_of(live), live->guarded,
                (struct sl_guarded){at, live->last_guarded[function]});
        live->last_guarded[function] = live->guarded.count;
    }
    for (uint32_t i = live->active[function]; i; i = live->earlier[i - 1])
        guard(live, instance_at(live, i - 1), at);
}

static void keep(struct sl_liveness *live, uint32_t at)
{
    const struct sl_cfg *cfg = live->flow->cfg;
    const struct sl_inst *inst = &live->m->code.items[at];
    const uint32_t block = cfg->block_of[at];
    live->kept[at] = true;
    if (!live->control.block_is_live[block])
        sl_need_block(&live->control, block);

    if (inst->op == SpvOpFunction) {
        sl_need_construct(&live->control, inst);
        return;
    }
    if (inst->op == SpvOpPhi) {
        for (uint32_t i = 1; i < inst->count; i += 2)
            want(live, cfg->blocks[sl_block_named(cfg, inst->args[i])].last);
    } else if ((inst->flags & SL_TERMINATOR) && cfg->blocks[block].merge != SL_NONE) {
        sl_need_construct(&live->control, inst);
    } else if (inst->leaves > 1 && sl_is_partial(inst) &&
               live->flow->instance_counts[cfg->blocks[block].function] == 1) {
        sl_push(arena_of(live), live->partial, at);
    }
    if (!sl_is_arithmetic(inst) && inst->id_args && inst->op != SpvOpBranch)
        guard_everywhere(live, cfg->blocks[block].function, at);
}

static inline void keep_wanted(struct sl_liveness *live)
{
    while (live->wanted.count) {
        const uint32_t at = live->wanted.items[--live->wanted.count];
        if (!live->kept[at])
            keep(live, at);
    }
}

void sl_enter_block(struct sl_liveness *live, uint32_t instance, uint32_t block)
{
    if (!live->is_active[instance])
        sl_activate(live, instance);
    if (!live->control.block_is_live[block])
        sl_need_block(&live->control, block);
    keep_wanted(live);
}

void sl_need_memory(struct sl_liveness *live, const struct sl_access *reader, sl_mask leaves)
{
    const uint32_t root = sl_place_of(live->flow, reader)->root;
    if (reader->kind == SL_ACCESS_LOAD)
        *sl_read_of(live, root) = sl_or(*sl_read_of(live, root), leaves);
    if (!live->flow->roots.items[root].ordered)
        sl_need(live, live->first_root + root, leaves);
    else if (reader->prior)
        sl_need(live, live->first_access + reader->prior, leaves);
}

void sl_follow_load(struct sl_liveness *live, uint32_t node, const struct sl_inst *inst,
                    sl_mask lanes)
{
    const struct sl_access *load = &live->flow->accesses.items[live->flow->nodes[node].link];
    const struct sl_place *place = sl_place_of(live->flow, load);
    if (load->kind != SL_ACCESS_LOAD)
        return;
    sl_need_memory(live, load,
                   inst->flags & SL_READS_QUERY ? sl_place_leaves(place)
                                                : sl_lanes_in_root(place, lanes));
}

static void follow_phi(struct sl_liveness *live, uint32_t instance, const struct sl_inst *phi,
                       sl_mask lanes)
{
    for (uint32_t at = 0; at < phi->count; at += 2)
        if (!live->values->has_dead_edge ||
            sl_phi_entry_runs(live->values, instance, phi, phi->args[at + 1]))
            need_value(live, instance_at(live, instance), sl_def(live->m, phi->args[at]), lanes);
}

void sl_need_result(struct sl_liveness *live, uint32_t instance, sl_mask lanes)
{
    const struct sl_flow *flow = live->flow;
    const struct sl_instance *in = instance_at(live, instance);
    if (sl_is_straight(in)) {
        if (!live->values->skipped[in->first_segment])
            sl_need(live, sl_node_in(in, sl_only_return(in)), lanes);
        return;
    }
    const struct sl_vertex *exit = &flow->graph.vertices[in->exit_segment];
    for (uint32_t i = 0; i < exit->source_count; i++) {
        const uint32_t block = flow->segments[flow->graph.sources[exit->first_source + i]].block;
        need_value(live, in, sl_terminator(flow->cfg, block), lanes);
    }
}

static void follow_call(struct sl_liveness *live, uint32_t link, sl_mask lanes)
{
    if (sl_site_at(live->flow, link))
        sl_follow_site(live, sl_site_at(live->flow, link));
    else if (link) /* or else its guard needs the arguments */
        sl_need_result(live, link, lanes);
}

/* `unused` is an operand to leave out, or SL_NONE. */
static void follow_operands(struct sl_liveness *live, const struct sl_instance *in,
                            const struct sl_inst *inst, sl_mask lanes, uint32_t unused)
{
    const struct sl_module *m = live->m;
    uint32_t leaves_before = 0;
    sl_for_each_id (at, inst) {
        const struct sl_inst *operand = sl_def(m, inst->args[at]);
        if (sl_is_in(in, operand) && at != unused)
            need_value(live, in, operand,
                       sl_operand_lanes(m, inst, at, operand, lanes, leaves_before));
        leaves_before += operand->leaves;
    }
}

static uint32_t unselected_operand(const struct sl_liveness *live, uint32_t instance,
                                   const struct sl_inst *inst)
{
    uint64_t condition = 0;
    if (inst->op != SpvOpSelect || sl_arg_def(live->m, inst, 0)->leaves != 1 ||
        !sl_is_constant(live->values, instance, inst->args[0], &condition))
        return SL_NONE;
    return condition ? 2 : 1;
}

void sl_follow_node(struct sl_liveness *live, uint32_t node, sl_mask lanes)
{
    const struct sl_flow *flow = live->flow;
    const struct sl_module *m = live->m;
    const uint32_t instance = flow->nodes[node].instance;
    const struct sl_instance *in = instance_at(live, instance);
    const struct sl_inst *inst = sl_inst_of(flow, node);
    const uint32_t at = sl_index(m, inst);
    if (!live->is_active[instance])
        sl_activate(live, instance);
    if (!live->kept[at])
        keep(live, at);

    switch (inst->op) {
    case SpvOpPhi:
        follow_phi(live, instance, inst, lanes);
        break;
    case SpvOpLoad:
        sl_follow_load(live, node, inst, lanes);
        break;
    case SpvOpStore:
    case SpvOpReturnValue:
        need_value(live, in, sl_arg_def(m, inst, inst->op == SpvOpStore), lanes);
        break;
    case SpvOpFunctionCall:
        follow_call(live, flow->nodes[node].link, lanes);
        break;
    case SpvOpFunctionParameter:
        if (in->caller != SL_NONE)
            need_value(live, instance_at(live, in->caller),
                       sl_def(m, sl_argument(flow, instance, inst)), lanes);
        else if (in->in_pool)
            sl_follow_passed(live, node);
        break;
    default:
        if ((inst->flags & (SL_HARMLESS | SL_LANEWISE)) || inst->op == SpvOpVectorInsertDynamic)
            follow_operands(live, in, inst, lanes, unselected_operand(live, instance, inst));
        else if ((inst->flags & SL_READS_QUERY) || sl_is_interpolation(m, inst))
            sl_follow_load(live, node, inst, lanes);
    }
    keep_wanted(live);
}

static inline void follow_store(struct sl_liveness *live, const struct sl_access *store,
                                sl_mask leaves)
{
    if (live->values->skipped[store->segment])
        return;
    const sl_mask lanes = sl_lanes_in_place(sl_place_of(live->flow, store), leaves);
    if (store->kind < SL_ACCESS_PASSED)
        sl_need(live, store->node, lanes);
    else if (sl_any(lanes))
        sl_follow_pool_access(live, store, lanes);
}

static void follow_access(struct sl_liveness *live, const struct sl_access *access, sl_mask leaves)
{
    const struct sl_flow *flow = live->flow;
    if (access->kind != SL_ACCESS_PHI) {
        const struct sl_place *place = sl_place_of(flow, access);
        follow_store(live, access, leaves);
        if (place->exact && (access->kind == SL_ACCESS_STORE ||
                             !(sl_inst_of(flow, access->node)->flags & SL_WRITES_QUERY)))
            leaves = sl_without(leaves, sl_range(place->start, place->leaves));
        if (access->prior)
            sl_need(live, live->first_access + access->prior, leaves);
        return;
    }
    const struct sl_vertex *vertex = &flow->graph.vertices[access->segment];
    for (uint32_t i = 0; i < vertex->source_count; i++) {
        const uint32_t operand = flow->phi_operands.items[access->node + i];
        const uint32_t source = flow->graph.sources[vertex->first_source + i];
        if (operand && sl_edge_runs(live->values, source, access->segment))
            sl_need(live, live->first_access + operand, leaves);
    }
}

static void follow_root(struct sl_liveness *live, const struct sl_root *root, sl_mask leaves)
{
    const struct sl_access *accesses = live->flow->accesses.items;
    for (uint32_t store = root->last_store; store; store = accesses[store].next)
        follow_store(live, &accesses[store], leaves);
}

void sl_follow(struct sl_liveness *live, uint32_t item, sl_mask lanes)
{
    const struct sl_flow *flow = live->flow;
    if (item < live->first_access)
        sl_follow_node(live, item, lanes);
    else if (item < live->first_root)
        follow_access(live, &flow->accesses.items[item - live->first_access], lanes);
    else
        follow_root(live, &flow->roots.items[item - live->first_root], lanes);
}

void sl_demand_node(struct sl_liveness *live, uint32_t node)
{
    const struct sl_inst *inst = sl_inst_of(live->flow, node);
    const bool passes_on = inst->op == SpvOpStore || inst->op == SpvOpReturnValue;
    const struct sl_inst *value =
        passes_on ? sl_arg_def(live->m, inst, inst->op == SpvOpStore) : inst;
    sl_need(live, node, sl_first(SL_MAX(value->leaves, 1)));
}

void sl_keep_stores(struct sl_liveness *live, uint32_t root)
{
    const struct sl_flow *flow = live->flow;
    uint32_t index = flow->roots.items[root].last_store;
    for (; index; index = flow->accesses.items[index].next) {
        const struct sl_access *store = &flow->accesses.items[index];
        if (store->kind != SL_ACCESS_STORE || live->values->skipped[store->segment])
            continue;
        sl_activate(live, flow->nodes[store->node].instance);
        want(live, sl_index(live->m, sl_inst_of(flow, store->node)));
        keep_wanted(live);
    }
}

void sl_demand_roots(struct sl_liveness *live, const sl_mask *demands)
{
    const struct sl_flow *flow = live->flow;
    for (uint32_t r = 0; r < flow->roots.count; r++) {
        const struct sl_root *root = &flow->roots.items[r];
        if (root->escapes) {
            *sl_read_of(live, r) = sl_place_leaves(&flow->places.items[root->place]);
            sl_need(live, live->first_root + r, *sl_read_of(live, r));
        }
        if (!root->ordered && r < flow->outward_roots)
            sl_need(live, live->first_root + r, demands[r]);
    }
    for (uint32_t i = 0; i < flow->output_reads.count; i++) {
        const struct sl_access *access = &flow->accesses.items[flow->output_reads.items[i]];
        if (!live->values->skipped[access->segment])
            sl_need_memory(live, access, demands[sl_place_of(flow, access)->root]);
    }
}

/* A block that one instance never enters needs nothing there: with all lanes set, no need is
 * new. Handles and pointers are exempt: a kept instruction has to name real ones. */
static void skip_block(const struct sl_liveness *live, const struct sl_instance *in, uint32_t block)
{
    const struct sl_inst *inst = sl_label(live->flow->cfg, block);
    for (; inst <= sl_terminator(live->flow->cfg, block); inst++) {
        if (inst->id && !(inst->flags & SL_PLAIN))
            continue;
        live->is_skipped[sl_node_in(in, inst)] = true;
        (void)sl_add_lanes(live, sl_node_in(in, inst), sl_first(SL_MAX_LEAVES));
    }
}

static void mark_skipped(struct sl_liveness *live)
{
    const struct sl_flow *flow = live->flow;
    live->is_skipped = sl_zeroed(arena_of(live), bool, flow->node_count);
    for (uint32_t i = 0; i < flow->instances.count; i++) {
        const struct sl_function *function = &flow->cfg->functions[instance_at(live, i)->function];
        for (uint32_t b = function->first_block; b < function->end_block; b++)
            if (live->values->skipped[sl_first_segment(flow, i, b)])
                skip_block(live, instance_at(live, i), b);
    }
}

struct sl_liveness *sl_start_liveness(const struct sl_values *values, bool explains)
{
    const struct sl_flow *flow = values->flow;
    struct sl_arena *arena = &flow->m->context->scratch;
    const uint32_t first_root = flow->node_count + flow->accesses.count;
    const uint32_t items = first_root + flow->roots.count;
    struct sl_liveness *live = sl_array(arena, struct sl_liveness, 1);
    *live = (struct sl_liveness){.m = flow->m,
                                 .flow = flow,
                                 .values = values,
                                 .first_access = flow->node_count,
                                 .first_root = first_root,
                                 .explains = explains,
                                 .cause = SL_NONE,
                                 .guard = SL_NONE};
    live->kept = sl_zeroed(arena, bool, flow->m->code.count);
    live->low = sl_zeroed(arena, uint64_t, items);
    live->high = flow->is_wide ? sl_zeroed(arena, uint64_t, items) : NULL;
    live->read = sl_zeroed(arena, sl_mask, flow->outward_roots + 1);
    live->is_settled = sl_zeroed(arena, bool, items);
    memset(live->is_settled + flow->node_count, !explains, items - flow->node_count);
    live->active = sl_zeroed(arena, uint32_t, (size_t)flow->cfg->function_count * 2);
    live->last_guarded = live->active + flow->cfg->function_count;
    live->earlier = sl_array(arena, uint32_t, flow->instances.count);
    live->is_active = sl_zeroed(arena, bool, flow->instances.count);
    sl_reserve(arena, live->pending, 64);
    sl_reserve(arena, live->wanted, 32);
    if (flow->pools) {
        live->pools = sl_zeroed(arena, struct sl_pool_needs, flow->cfg->function_count);
        live->site_runs = sl_zeroed(arena, bool, flow->pools->sites.count);
    }
    sl_start_control(&live->control, flow, &live->wanted);
    if (values->has_dead_edge || flow->cfg->has_stray_blocks)
        mark_skipped(live);

    sl_for_each (const struct sl_instance *instance, flow->instances)
        if (instance->call == SL_NONE && !instance->in_pool)
            sl_demand_node(live, instance->first_node);
    for (uint32_t i = 0; i < flow->effects.count; i++)
        sl_demand_node(live, flow->effects.items[i]);
    return live;
}
