#include "analyze/instances.h"

#include "ir/notes.h"
#include "ir/pointers.h"
#include "ir/types.h"

/* Calls are expanded while the nodes stay within GROWTH times the code, plus SLACK.
 * Past that, only functions that are called once, or are TINY, still are. */
enum { GROWTH = 8, SLACK = 32768, TINY = 16 };

/* The functions with more than POPULAR calls may add three nodes for every two words of the input.
 * An instance takes as much memory as NODES_PER_INSTANCE. */
enum { POPULAR = 512, NODES_PER_INSTANCE = 10 };

/* Straight instances are scanned by recursion, which this bounds. */
enum { TALLEST_STRAIGHT = 12 };

struct expander {
    struct sl_flow *flow;
    const struct sl_module *m;
    const struct sl_cfg *cfg;
    struct sl_arena *arena;
    uint32_t *segments; /* by function: how many an instance has; 0 if it is straight */
    uint64_t popular_calls;
    struct sl_expansion made;
};

static bool is_too_popular(const struct expander *b, const struct sl_function *function,
                           uint64_t size)
{
    return function->callers > POPULAR &&
           b->popular_calls * (size + NODES_PER_INSTANCE) > b->m->input_count * 3 / 2;
}

/* Returns the nodes that the entry points expand to. */
static uint64_t measure(struct expander *b, uint64_t *sizes, bool sparingly)
{
    sl_for_each_value (const uint32_t f, b->cfg->callees_first) {
        const struct sl_function *function = &b->cfg->functions[f];
        uint64_t size = function->last - function->first + 1;
        sl_for_each_value (const uint32_t callee, sl_callees_of(b->cfg, function))
            size += b->made.opaque[callee] ? 0 : sizes[callee];
        sizes[f] = SL_MIN(size, UINT32_MAX);
        b->made.opaque[f] = (sparingly && function->callers > 1 && size > TINY) ||
                            is_too_popular(b, function, size);
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < b->cfg->entries.count; i++)
        total += sizes[b->cfg->entries.items[i]];
    return total;
}

static void choose_opaque(struct expander *b, bool expand)
{
    const uint64_t most_nodes = (uint64_t)b->m->code.count * GROWTH + SLACK;
    uint64_t nodes = 0;
    sl_for_each_value (const uint32_t f, b->cfg->entries)
        nodes += b->cfg->functions[f].whole_size;
    b->made.opaque = sl_array(b->arena, bool, b->cfg->function_count);
    memset(b->made.opaque, !expand, b->cfg->function_count);
    if (!expand || (nodes <= most_nodes && b->cfg->calls.count <= POPULAR))
        return;
    uint64_t *sizes = sl_array(b->arena, uint64_t, b->cfg->function_count);
    for (uint32_t f = 0; f < b->cfg->function_count; f++)
        b->popular_calls +=
            b->cfg->functions[f].callers > POPULAR ? b->cfg->functions[f].callers : 0;
    if (measure(b, sizes, false) > most_nodes)
        (void)measure(b, sizes, true);
}

/* Whether it may do more than compute a value, and change its function's own variables. */
static bool has_effect(const struct expander *b, const struct sl_inst *inst)
{
    const struct sl_module *m = b->m;
    switch (inst->op) {
    case SpvOpLoad:
        return sl_is_volatile(m, inst);
    case SpvOpStore: {
        const struct sl_inst *base = sl_base_of(m, inst->args[0]);
        return base->op != SpvOpVariable || !(base->flags & SL_LOCAL) || sl_is_volatile(m, inst);
    }
    case SpvOpFunctionCall:
        return !b->made.is_pure[sl_callee(b->cfg, inst)];
    case SpvOpLabel:
    case SpvOpUnreachable:
        return false;
    default:
        if (inst->flags & SL_PURE)
            return sl_is_volatile_read(m, inst);
        return !(inst->flags & SL_DEBUG) && !sl_is_merge(inst) && !sl_is_return(inst) &&
               !sl_target_count(m, inst);
    }
}

static void find_pure(struct expander *b)
{
    sl_for_each_value (const uint32_t f, b->cfg->callees_first) {
        uint32_t at = b->cfg->functions[f].first + 1;
        while (at < b->cfg->functions[f].last && !has_effect(b, &b->m->code.items[at]))
            at++;
        b->made.is_pure[f] = at == b->cfg->functions[f].last;
    }
}

static bool splits_block(const struct expander *b, uint32_t callee)
{
    return !b->made.opaque[callee] && b->segments[callee];
}

static void count_segments(struct expander *b)
{
    const struct sl_cfg *cfg = b->cfg;
    uint32_t *offsets = b->flow->segment_offset = sl_array(b->arena, uint32_t, cfg->block_count);
    b->segments = sl_array(b->arena, uint32_t, cfg->function_count);
    sl_for_each_value (const uint32_t f, cfg->callees_first) {
        const struct sl_function *function = &cfg->functions[f];
        uint32_t count = 0;
        uint32_t call = function->first_call;
        for (uint32_t block = function->first_block; block < function->end_block; block++) {
            for (; call < function->end_call && sl_block_at(cfg, cfg->calls.items[call]) == block;
                 call++)
                count += splits_block(b, cfg->callees[call]);
            offsets[block] = count++;
        }
        const bool is_straight = count == 1 && !b->made.opaque[f] && !function->is_entry &&
                                 function->height <= TALLEST_STRAIGHT &&
                                 sl_is_return(sl_terminator(cfg, function->first_block));
        b->segments[f] = is_straight ? 0 : count + 1;
    }
}

static void add_instance(struct expander *b, uint32_t f, uint32_t caller, uint32_t call)
{
    struct sl_flow *flow = b->flow;
    const struct sl_function *function = &b->cfg->functions[f];
    const struct sl_instance instance = {
        .code = &b->m->code.items[function->first],
        .function = f,
        .caller = caller,
        .call = call,
        .first = function->first,
        .size = function->last - function->first + 1,
        .first_node = flow->node_count,
        .first_segment = b->made.segment_count,
        .exit_segment = b->segments[f] ? b->made.segment_count + b->segments[f] - 1 : SL_NONE,
        .in_opaque =
            caller == SL_NONE ? !function->is_entry : flow->instances.items[caller].in_opaque};
    sl_push(b->arena, flow->instances, instance);
    flow->instance_counts[f]++;
    if (caller == SL_NONE)
        sl_push(b->arena, b->made.starts, b->made.segment_count);
    flow->node_count += instance.size;
    b->made.segment_count += b->segments[f];
    b->made.edge_count += b->segments[f] + b->cfg->first_edge[function->end_block] -
                          b->cfg->first_edge[function->first_block];
}

static void add_instances(struct expander *b)
{
    const struct sl_cfg *cfg = b->cfg;
    b->flow->instance_counts = sl_zeroed(b->arena, uint32_t, cfg->function_count);
    sl_reserve(b->arena, b->flow->instances, SL_MIN(cfg->calls.count, POPULAR) * 3 / 2 + 1);
    for (uint32_t i = 0; i < cfg->entries.count; i++)
        add_instance(b, cfg->entries.items[i], SL_NONE, SL_NONE);
    sl_for_each_value (const uint32_t f, cfg->callees_first)
        if (b->made.opaque[f] && !cfg->functions[f].is_entry)
            add_instance(b, f, SL_NONE, SL_NONE);

    for (uint32_t i = 0; i < b->flow->instances.count; i++) {
        const struct sl_function *function = &cfg->functions[b->flow->instances.items[i].function];
        b->flow->instances.items[i].first_callee = b->flow->instances.count;
        for (uint32_t call = function->first_call; call < function->end_call; call++)
            if (!b->made.opaque[cfg->callees[call]])
                add_instance(b, cfg->callees[call], i, sl_index(b->m, cfg->calls.items[call]));
    }
}

struct sl_expansion sl_expand_calls(struct sl_flow *flow, bool expand)
{
    struct expander b = {
        .flow = flow, .m = flow->m, .cfg = flow->cfg, .arena = &flow->m->context->scratch};
    choose_opaque(&b, expand);
    count_segments(&b);
    add_instances(&b);
    b.made.is_pure = sl_zeroed(b.arena, bool, b.cfg->function_count);
    /* To read a Sample input is an effect: it sets the shading rate. */
    if (expand && b.made.starts.count > b.cfg->entries.count &&
        !sl_may_have_decoration(b.m, SpvDecorationSample))
        find_pure(&b);
    return b.made;
}
