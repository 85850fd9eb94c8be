#include "analyze/instances.h"

#include "analyze/conduct.h"
#include "ir/notes.h"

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

static void choose_opaque(struct expander *b, bool expand, const sl_words *unfit)
{
    const uint64_t most_nodes = (uint64_t)b->m->code.count * GROWTH + SLACK;
    b->made.opaque = sl_array(b->arena, bool, b->cfg->function_count);
    memset(b->made.opaque, !expand, b->cfg->function_count);
    if (unfit)
        b->flow->pools = sl_choose_pools(b->cfg, *unfit, most_nodes, POPULAR);
    if (!expand || b->flow->pools ||
        (sl_expanded_size(b->cfg) <= most_nodes && b->cfg->calls.count <= POPULAR))
        return;
    uint64_t *sizes = sl_array(b->arena, uint64_t, b->cfg->function_count);
    for (uint32_t f = 0; f < b->cfg->function_count; f++)
        b->popular_calls +=
            b->cfg->functions[f].callers > POPULAR ? b->cfg->functions[f].callers : 0;
    if (measure(b, sizes, false) > most_nodes)
        (void)measure(b, sizes, true);
}

static bool is_pooled(const struct expander *b, uint32_t f)
{
    return b->flow->pools && b->flow->pools->by_function[f].is_pooled;
}

static bool is_expanded(const struct expander *b, uint32_t f)
{
    return !b->made.opaque[f] && !is_pooled(b, f);
}

static bool splits_block(const struct expander *b, uint32_t callee)
{
    return is_expanded(b, callee) && b->segments[callee];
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
        const bool is_straight = count == 1 && is_expanded(b, f) && !function->is_entry &&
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
        .in_opaque = caller == SL_NONE ? !function->is_entry && !is_pooled(b, f)
                                       : flow->instances.items[caller].in_opaque,
        .in_pool = caller == SL_NONE ? is_pooled(b, f) : flow->instances.items[caller].in_pool};
    flow->instances.items[flow->instances.count++] = instance;
    flow->node_count += instance.size;
    b->made.segment_count += b->segments[f];
    b->made.edge_count += b->segments[f] + b->cfg->first_edge[function->end_block] -
                          b->cfg->first_edge[function->first_block];
}

/* Pools come first, since what is constant in them may decide their callers' branches. */
static void list_starts(struct expander *b)
{
    const struct sl_flow *flow = b->flow;
    const uint32_t first = flow->pools ? b->cfg->entries.count : 0;
    for (uint32_t i = 0; i < flow->instances.count; i++) {
        const uint32_t index = (first + i) % flow->instances.count;
        const struct sl_instance *instance = &flow->instances.items[index];
        sl_push(b->arena, b->made.starts, instance->first_segment);
        if (instance->in_pool)
            flow->pools->by_function[instance->function].instance = index;
    }
}

/* Returns their sum. */
static size_t count_instances(const struct expander *b)
{
    const struct sl_cfg *cfg = b->cfg;
    uint32_t *counts = b->flow->instance_counts =
        sl_zeroed(b->arena, uint32_t, cfg->function_count);
    size_t total = 0;
    for (uint32_t i = cfg->callees_first.count; i--;) {
        const uint32_t f = cfg->callees_first.items[i];
        if (cfg->functions[f].is_entry || !is_expanded(b, f))
            counts[f] = 1;
        total += counts[f];
        sl_for_each_value (const uint32_t callee, sl_callees_of(cfg, &cfg->functions[f]))
            counts[callee] += counts[f];
    }
    return total;
}

static void add_instances(struct expander *b)
{
    const struct sl_cfg *cfg = b->cfg;
    b->flow->instances.items = sl_array(b->arena, struct sl_instance, count_instances(b));
    for (uint32_t i = 0; i < cfg->entries.count; i++)
        add_instance(b, cfg->entries.items[i], SL_NONE, SL_NONE);
    sl_for_each_value (const uint32_t f, cfg->callees_first)
        if (!is_expanded(b, f) && !cfg->functions[f].is_entry)
            add_instance(b, f, SL_NONE, SL_NONE);
    list_starts(b);

    for (uint32_t i = 0; i < b->flow->instances.count; i++) {
        const struct sl_function *function = &cfg->functions[b->flow->instances.items[i].function];
        b->flow->instances.items[i].first_callee = b->flow->instances.count;
        for (uint32_t call = function->first_call; call < function->end_call; call++)
            if (is_expanded(b, cfg->callees[call]))
                add_instance(b, cfg->callees[call], i, sl_index(b->m, cfg->calls.items[call]));
    }
}

struct sl_expansion sl_expand_calls(struct sl_flow *flow, bool expand, const sl_words *unfit)
{
    struct expander b = {
        .flow = flow, .m = flow->m, .cfg = flow->cfg, .arena = &flow->m->context->scratch};
    choose_opaque(&b, expand, unfit);
    count_segments(&b);
    add_instances(&b);
    /* To read a Sample input is an effect: it sets the shading rate. */
    if (expand && !flow->pools && b.made.starts.count > b.cfg->entries.count &&
        !sl_may_have_decoration(b.m, SpvDecorationSample))
        b.made.conduct = sl_find_conduct(b.cfg);
    return b.made;
}
