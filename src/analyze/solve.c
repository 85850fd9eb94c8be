/* The order in which liveness is spread.
 *
 * One walk backwards through the program, and into each call, meets most values after all their
 * uses, so their lanes are complete and they are followed once. Whatever gains lanes after the
 * walk has passed it, and every access, is pending and is followed at once. An explanation needs
 * the shortest chains, so it goes breadth first instead.
 *
 * The walk follows the common instructions itself, to the same end as sl_follow_node. It has yet
 * to reach their operands, which therefore need only their lanes.
 */
#include "analyze/lanes.h"
#include "analyze/liveness.h"

/* The walk follows values of fewer leaves, and with fewer operands, than this. */
enum { SHORT = 32 };

/* One instance's part of the tables, by offset in its function. */
struct walk {
    struct sl_liveness *live;
    struct sl_inst *const *defs;
    const struct sl_inst *code;
    uint64_t *lanes;            /* the first 64 of each */
    const uint64_t *high_lanes; /* the rest; or the same again, if there are none */
    bool *kept, *is_settled;
    const struct sl_node *nodes;
    size_t size;
    uint32_t id_count, instance, first_node;
    bool is_only_instance;
};

/* How arithmetic reads its operands: quick ways to what sl_operand_lanes gives. */
enum rule { SAME_LANES, PICKED_LANES, JOINED_LANES, SHUFFLED_LANES, WHOLE_OPERANDS };

static SL_APART void follow_pending(struct sl_liveness *live)
{
    while (live->pending.count) {
        const uint32_t item = live->pending.items[--live->pending.count];
        live->is_settled[item] = true;
        sl_follow(live, item, sl_live_lanes(live, item));
    }
}

/* The loads of a large variable wait for the start of their block, and then go back through its
 * stores together. */
static void follow_deferred(struct sl_liveness *live)
{
    while (live->deferred.count)
        sl_push(&live->m->context->scratch, live->pending,
                live->deferred.items[--live->deferred.count]);
    follow_pending(live);
}

static SL_INLINE const struct sl_inst *def_of(const struct walk *w, uint32_t id)
{
    return w->defs[id < w->id_count ? id : 0];
}

static SL_INLINE size_t offset_of(const struct walk *w, const struct sl_inst *inst)
{
    return ((uintptr_t)inst - (uintptr_t)w->code) / sizeof *inst;
}

/* Of an operand. A global has none, and takes the OpFunctionEnd's, which nothing reads: a branch
 * would cost more. */
static SL_INLINE uint64_t *lanes_at(const struct walk *w, size_t offset, size_t own)
{
    return &w->lanes[offset < own ? offset : w->size - 1];
}

static SL_INLINE bool is_needed(const struct walk *w, size_t own)
{
    return w->lanes[own] | w->high_lanes[own];
}

static SL_INLINE uint32_t node_at(const struct walk *w, size_t own)
{
    return w->first_node + (uint32_t)own;
}

/* Whether an operand lies after its user, as in an invalid module. */
static SL_INLINE bool is_misplaced(const struct walk *w, size_t offset, size_t own)
{
    return offset - own < w->size - own;
}

static SL_INLINE uint64_t all_lanes(const struct sl_inst *value)
{
    return (UINT64_C(1) << value->leaves % 64) - 1;
}

static SL_INLINE uint64_t ruled_lanes(enum rule rule, const struct sl_inst *inst,
                                      const struct sl_inst *operand, uint64_t lanes,
                                      uint32_t leaves_before)
{
    switch (rule) {
    case SAME_LANES: {
        const uint64_t differs = 0 - (uint64_t)(operand->leaves != inst->leaves);
        return (lanes & ~differs) | (all_lanes(operand) & differs);
    }
    case PICKED_LANES:
        return lanes << inst->args[1] * inst->leaves % 64;
    case JOINED_LANES:
        return lanes >> leaves_before % 64 & all_lanes(operand);
    case SHUFFLED_LANES:
        return sl_shuffled_lanes(inst, lanes, leaves_before) & all_lanes(operand);
    default:
        return all_lanes(operand);
    }
}

/* A rule is a constant in each call, which leaves only its code. False for a misplaced operand. */
static SL_INLINE bool apply_rule(const struct walk *w, size_t own, enum rule rule)
{
    const struct sl_inst *inst = &w->code[own];
    const uint64_t lanes = w->lanes[own];
    uint32_t leaves_before = 0;
    for (uint32_t id_args = inst->id_args; id_args; id_args &= id_args - 1) {
        const struct sl_inst *operand = def_of(w, inst->args[sl_lowest_bit(id_args)]);
        const size_t offset = offset_of(w, operand);
        *lanes_at(w, offset, own) |= ruled_lanes(rule, inst, operand, lanes, leaves_before);
        if (is_misplaced(w, offset, own))
            return false;
        leaves_before += operand->leaves;
    }
    return true;
}

static SL_APART bool apply_any_rule(struct sl_liveness *live, uint32_t node)
{
    const struct sl_instance *in = &live->flow->instances.items[live->flow->nodes[node].instance];
    const struct sl_inst *inst = sl_inst_of(live->flow, node);
    const sl_mask lanes = sl_live_lanes(live, node);
    uint32_t leaves_before = 0;
    sl_for_each_id (at, inst) {
        const struct sl_inst *operand = sl_def(live->m, inst->args[at]);
        if (sl_offset_in(in, operand) < sl_offset_in(in, inst))
            (void)sl_add_lanes(live, sl_node_in(in, operand),
                               sl_operand_lanes(live->m, inst, at, operand, lanes, leaves_before));
        else if (sl_is_in(in, operand))
            return false;
        leaves_before += operand->leaves;
    }
    return true;
}

static SL_INLINE bool follow_arithmetic(const struct walk *w, size_t own)
{
    const struct sl_inst *inst = &w->code[own];
    if ((inst->count | inst->leaves) >= SHORT || (inst->flags & SL_OVERLAID))
        return false;
    if (inst->flags & SL_LANEWISE)
        return inst->op != SpvOpSelect && apply_rule(w, own, SAME_LANES);
    switch (inst->op) {
    case SpvOpCompositeExtract: {
        const uint32_t whole = def_of(w, def_of(w, inst->args[0])->type)->op;
        return inst->count == 2 && (whole == SpvOpTypeVector || whole == SpvOpTypeMatrix)
                   ? apply_rule(w, own, PICKED_LANES)
                   : apply_any_rule(w->live, node_at(w, own));
    }
    case SpvOpCompositeConstruct:
        return apply_rule(w, own, JOINED_LANES);
    case SpvOpVectorShuffle:
        return apply_rule(w, own, SHUFFLED_LANES);
    case SpvOpDot:
    case SpvOpBitcast:
    case SpvOpExtInst:
        return inst->leaves == 1 ? apply_rule(w, own, WHOLE_OPERANDS)
                                 : apply_any_rule(w->live, node_at(w, own));
    case SpvOpMatrixTimesVector:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesMatrix:
        return apply_any_rule(w->live, node_at(w, own));
    default:
        return false;
    }
}

/* The pointer that a load, store or chain starts from. False if the other instances have to
 * be told. */
static SL_INLINE bool guard_pointer(const struct walk *w, size_t own)
{
    const struct sl_inst *pointer = def_of(w, w->code[own].args[0]);
    const size_t offset = offset_of(w, pointer);
    *lanes_at(w, offset, own) |= 1;
    if (is_misplaced(w, offset, own) || pointer->leaves != 1)
        return false;
    return sl_guards_itself(pointer) || w->is_only_instance || w->kept[own];
}

static SL_INLINE bool guard_chain(const struct walk *w, size_t own)
{
    const struct sl_inst *chain = &w->code[own];
    for (uint32_t at = 1; at < chain->count; at++) {
        const struct sl_inst *index = def_of(w, chain->args[at]);
        const size_t offset = offset_of(w, index);
        if (offset >= w->size)
            continue;
        if (offset >= own || !w->is_only_instance)
            return false;
        w->lanes[offset] |= all_lanes(index);
    }
    return guard_pointer(w, own);
}

/* For a store or a return, which passes its lanes on to a value. */
static SL_INLINE bool pass_on(const struct walk *w, size_t own, uint32_t id)
{
    const struct sl_inst *value = def_of(w, id);
    const size_t offset = offset_of(w, value);
    *lanes_at(w, offset, own) |= w->lanes[own];
    return !is_misplaced(w, offset, own) && (value->flags & SL_PLAIN) && value->leaves <= 64;
}

/* Most loads read what one store wrote, which the walk has yet to reach. */
static SL_INLINE void follow_load(const struct walk *w, size_t own, uint32_t link)
{
    struct sl_liveness *live = w->live;
    const struct sl_flow *flow = live->flow;
    const struct sl_access *load = &flow->accesses.items[link];
    const struct sl_access *store = &flow->accesses.items[load->prior];
    const struct sl_place *place = sl_place_of(flow, load);
    if (store->is_whole && place->exact && place->start + place->leaves < 64 &&
        !live->values->skipped[store->segment] && !live->is_settled[store->node]) {
        const uint64_t leaves = w->lanes[own] << place->start;
        sl_read_of(live, place->root)->low |= leaves;
        live->low[store->node] |= leaves;
        return;
    }
    sl_follow_load(live, node_at(w, own), &w->code[own], sl_live_lanes(live, node_at(w, own)));
    if (live->pending.count &&
        flow->places.items[flow->roots.items[place->root].place].leaves > SHORT)
        sl_push(&live->m->context->scratch, live->deferred,
                live->pending.items[--live->pending.count]);
    if (live->pending.count)
        follow_pending(live);
}

static SL_APART void follow_parameter(struct sl_liveness *live, uint32_t node)
{
    const struct sl_flow *flow = live->flow;
    const uint32_t instance = flow->nodes[node].instance;
    const struct sl_instance *in = &flow->instances.items[instance];
    const uint32_t id = sl_argument(flow, instance, sl_inst_of(flow, node));
    const uint32_t argument = sl_node_of(flow, in->caller, sl_def(live->m, id));
    if (argument != SL_NONE)
        sl_need(live, argument, sl_live_lanes(live, node));
    else if (sl_is_pool(in))
        sl_follow_passed(live, node);
    if (live->pending.count)
        follow_pending(live);
}

/* In a live block of a live instance, where what is kept has been guarded. Returns false if
 * sl_follow_node has to do it. */
static SL_INLINE bool follow_quickly(const struct walk *w, size_t own)
{
    const struct sl_inst *inst = &w->code[own];
    if (inst->op == SpvOpLoad) {
        if (inst->id_args > 1 || !guard_pointer(w, own))
            return false;
        w->kept[own] = true;
        if (w->nodes[own].link)
            follow_load(w, own, w->nodes[own].link);
        return true;
    }
    if (sl_is_arithmetic(inst))
        return follow_arithmetic(w, own);
    if (inst->op == SpvOpStore)
        return inst->id_args == 3 && pass_on(w, own, inst->args[SL_STORE_VALUE]) &&
               guard_pointer(w, own);
    if (inst->op == SpvOpVariable)
        return inst->count == 1 || !(def_of(w, inst->args[SL_INITIALIZER])->flags & SL_LOCAL);
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return w->kept[own] || guard_chain(w, own);
    case SpvOpReturnValue:
        return pass_on(w, own, inst->args[0]);
    case SpvOpFunctionParameter:
        if (inst->flags & SL_PLAIN) /* of any other, the call's guard needs all */
            follow_parameter(w->live, node_at(w, own));
        return true;
    default:
        return false;
    }
}

static void follow_if_needed(struct sl_liveness *live, uint32_t node)
{
    const sl_mask lanes = sl_live_lanes(live, node);
    if (!sl_any(lanes) || (live->is_skipped && live->is_skipped[node]))
        return;
    sl_follow_node(live, node, lanes);
    follow_pending(live);
}

static SL_INLINE bool is_expanded_call(const struct walk *w, size_t own)
{
    return w->code[own].op == SpvOpFunctionCall && w->nodes[own].link;
}

/* Goes down a live block from `end`. Returns the offset after the first call on the way, or
 * `first`. */
static SL_APART size_t walk_live_block(const struct walk *walk, size_t first, size_t end)
{
    const struct walk copy = *walk; /* which the stores cannot change */
    const struct walk *w = &copy;
    for (size_t own = end; own-- > first;) {
        w->is_settled[own] = true;
        if (is_needed(w, own)) {
            if (follow_quickly(w, own)) {
                w->kept[own] = true;
                continue;
            }
            follow_if_needed(w->live, node_at(w, own));
        }
        if (is_expanded_call(w, own))
            return own + 1;
    }
    return first;
}

/* The same for any block, which turns live with the first instruction that is needed. */
static size_t walk_block(const struct walk *w, uint32_t b, size_t first, size_t end)
{
    struct sl_liveness *live = w->live;
    const bool runs =
        !live->is_skipped || !live->values->skipped[sl_first_segment(live->flow, w->instance, b)];
    if (runs && live->is_active[w->instance] && live->control.block_is_live[b])
        return walk_live_block(w, first, end);
    for (; end > first; end--) {
        if (runs && is_needed(w, end - 1)) {
            sl_enter_block(live, w->instance, b);
            follow_pending(live);
            return walk_live_block(w, first, end);
        }
        w->is_settled[end - 1] = true;
        if (!runs)
            follow_if_needed(live, node_at(w, end - 1));
        if (is_expanded_call(w, end - 1))
            break;
    }
    return end;
}

/* What comes after a loop needs the header's phis, and they need the body. */
static void follow_phis_early(struct sl_liveness *live, const struct sl_instance *in,
                              const struct sl_block *header)
{
    for (uint32_t at = header->first + 1; at <= header->last_phi; at++)
        follow_if_needed(live, in->first_node + at - in->first);
}

/* Goes down an instance from before the instruction `from`. Returns the link of the first call
 * on the way; 0 for none. */
static uint32_t walk_instance(struct walk *w, uint32_t instance, uint32_t from)
{
    struct sl_liveness *live = w->live;
    const struct sl_cfg *cfg = live->flow->cfg;
    const struct sl_instance *in = &live->flow->instances.items[instance];
    const uint32_t first_block = cfg->functions[in->function].first_block;
    w->code = in->code;
    w->lanes = live->low + in->first_node;
    w->high_lanes = (live->high ? live->high : live->low) + in->first_node;
    w->kept = live->kept + in->first;
    w->is_settled = live->is_settled + in->first_node;
    w->nodes = live->flow->nodes + in->first_node;
    w->size = in->size;
    w->instance = instance;
    w->first_node = in->first_node;
    w->is_only_instance = live->flow->instance_counts[in->function] == 1;

    size_t end = from - in->first;
    for (uint32_t b = cfg->block_of[from];; b--) {
        const struct sl_block *block = &cfg->blocks[b];
        const size_t first = b == first_block ? 0 : block->first - in->first;
        end = walk_block(w, b, first, end);
        if (live->deferred.count)
            follow_deferred(live);
        if (end > first)
            return w->nodes[end - 1].link;
        if (b == first_block)
            return 0;
        if (block->heads != SL_NONE && cfg->blocks[block->heads].merge == b &&
            sl_is_loop(&cfg->blocks[block->heads]))
            follow_phis_early(live, in, &cfg->blocks[block->heads]);
    }
}

static void walk_program(struct sl_liveness *live, uint32_t root);

static void walk_pool(struct sl_liveness *live, uint32_t function)
{
    if (live->pools[function].is_walked)
        return;
    live->pools[function].is_walked = true;
    walk_program(live, live->flow->pools->by_function[function].instance);
}

/* A pool is walked from the first site that needs it, and later ones only take its findings. */
static void walk_program(struct sl_liveness *live, uint32_t root)
{
    const struct sl_flow *flow = live->flow;
    const struct sl_instance *instances = flow->instances.items;
    struct walk w = {.live = live, .defs = live->m->defs, .id_count = live->m->ids.count};
    uint32_t from = instances[root].first + instances[root].size - 1;
    for (uint32_t instance = root; instance != SL_NONE;) {
        const uint32_t callee = walk_instance(&w, instance, from);
        if (sl_site_at(flow, callee)) {
            const struct sl_site *site = &flow->pools->sites.items[sl_site_at(flow, callee)];
            if (sl_any(sl_live_lanes(live, site->node)))
                walk_pool(live, site->function);
            from = sl_index(live->m, sl_inst_of(flow, site->node));
            continue;
        }
        from = callee ? instances[callee].first + instances[callee].size - 1
                      : instances[instance].call;
        instance = callee ? callee : instances[instance].caller;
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
        if (live->flow->instances.items[i].call == SL_NONE &&
            !live->flow->instances.items[i].in_pool)
            walk_program(live, i);
    live->is_walked = true;
    if (!live->flow->pools)
        return;
    for (uint32_t i = live->flow->pools->functions.count; i--;)
        walk_pool(live, live->flow->pools->functions.items[i]);
    sl_check_pools(live);
}
