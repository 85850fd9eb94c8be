#include "analyze/control.h"

#include <stdlib.h>

static struct sl_arena *arena_of(const struct sl_control *control)
{
    return &control->flow->m->context->scratch;
}

/* A function is the construct around its outermost blocks. */
static uint32_t construct_index(const struct sl_cfg *cfg, uint32_t header, uint32_t function)
{
    return header == SL_NONE ? cfg->block_count + function : header;
}

/* What follows a construct, from its merge block to the end of the construct around it. */
static uint32_t sequel_index(const struct sl_cfg *cfg, uint32_t merge)
{
    return cfg->block_count + cfg->function_count + merge;
}

static void add_dependent(struct sl_control *control, uint32_t block, uint32_t index)
{
    uint32_t *first = &control->first_dependent[index];
    sl_push(arena_of(control), control->dependents, (struct sl_dependent){block, *first});
    *first = control->dependents.count - 1;
}

/* The block's terminator is needed if the construct is live. */
static void depend(struct sl_control *control, uint32_t block, uint32_t header)
{
    const struct sl_cfg *cfg = control->flow->cfg;
    add_dependent(control, block, construct_index(cfg, header, cfg->blocks[block].function));
}

/* For a continue or a break out of a switch, which skips the sequels of the constructs that it
 * leaves. False if one of them is a loop. */
static bool note_skip(struct sl_control *control, uint32_t b, uint32_t left)
{
    const struct sl_cfg *cfg = control->flow->cfg;
    uint32_t at = cfg->blocks[b].merge != SL_NONE ? b : cfg->blocks[b].parent;
    if (!control->leads_to_live)
        control->leads_to_live = sl_zeroed(arena_of(control), bool, cfg->block_count);
    for (; at != left; at = cfg->blocks[at].parent) {
        if (at == SL_NONE || sl_is_loop(&cfg->blocks[at]))
            return false;
        add_dependent(control, b, sequel_index(cfg, cfg->blocks[at].merge));
    }
    return true;
}

static uint32_t rank_of(const struct sl_control *control, uint32_t block)
{
    const struct sl_flow *flow = control->flow;
    const uint32_t instance = control->an_instance[flow->cfg->blocks[block].function];
    return flow->graph.vertices[sl_first_segment(flow, instance, block)].rank;
}

static void note_return(struct sl_control *control, uint32_t b)
{
    const struct sl_cfg *cfg = control->flow->cfg;
    const struct sl_inst *end = sl_terminator(cfg, b);
    const uint32_t parent = cfg->blocks[b].parent;
    if (end->count && !(sl_arg_def(cfg->m, end, 0)->flags & SL_PLAIN))
        depend(control, b, parent);
    if (parent == SL_NONE)
        return;
    /* Where a construct goes, its merge block runs instead. That may rank before the return, which
     * has no edge to it. */
    uint32_t outermost_loop = SL_NONE;
    uint32_t first_skipped = SL_NONE;
    for (uint32_t at = parent; at != SL_NONE; at = cfg->blocks[at].parent) {
        first_skipped = SL_MIN(first_skipped, rank_of(control, cfg->blocks[at].merge));
        if (sl_is_loop(&cfg->blocks[at]))
            outermost_loop = at;
    }
    if (outermost_loop != SL_NONE)
        depend(control, b, outermost_loop);
    sl_push(arena_of(control), control->returns, (struct sl_early_return){first_skipped, b});
}

static void note_block(struct sl_control *control, uint32_t b)
{
    const struct sl_cfg *cfg = control->flow->cfg;
    const struct sl_block *block = &cfg->blocks[b];
    const struct sl_inst *end = sl_terminator(cfg, b);
    const bool is_header = block->merge != SL_NONE;

    if (sl_is_return(end))
        note_return(control, b);
    /* Nothing may fall through to an unreachable block, so such a construct stays. */
    else if (is_header ? !cfg->blocks[block->merge].reachable : end->op != SpvOpBranch)
        depend(control, b, block->parent);

    sl_for_each_target (target, cfg, b) {
        const uint32_t left = cfg->blocks[target].heads;
        if (left == SL_NONE || left == b)
            continue;
        const bool is_merge = target == cfg->blocks[left].merge;
        const bool ends_loop = is_merge && sl_is_loop(&cfg->blocks[left]);
        if (!is_header && left == block->parent && !ends_loop)
            continue;
        const bool skips = is_merge ? sl_terminator(cfg, left)->op == SpvOpSwitch : target != left;
        if (!skips || !note_skip(control, b, left))
            depend(control, b, left);
    }
}

/* Such a function has nothing to note. */
static bool only_returns(const struct sl_cfg *cfg, const struct sl_function *function)
{
    const struct sl_inst *code = cfg->m->code.items;
    const uint32_t end = code[function->last - 1].op;
    return (function->end_block - function->first_block == 1) &
           (end == (code[function->first].flags & SL_PLAIN ? SpvOpReturnValue : SpvOpReturn));
}

static int compare_returns(const void *a, const void *b)
{
    const uint32_t x = ((const struct sl_early_return *)a)->rank;
    const uint32_t y = ((const struct sl_early_return *)b)->rank;
    return (x > y) - (x < y);
}

void sl_start_control(struct sl_control *control, const struct sl_flow *flow, sl_words *wanted)
{
    const struct sl_cfg *cfg = flow->cfg;
    *control = (struct sl_control){.flow = flow, .wanted = wanted};
    struct sl_arena *arena = arena_of(control);
    control->block_is_live = sl_zeroed(arena, bool, cfg->block_count);
    control->first_dependent = sl_zeroed(arena, uint32_t, sequel_index(cfg, cfg->block_count));
    control->an_instance = sl_array(arena, uint32_t, (size_t)cfg->function_count * 3);
    control->next_return = control->an_instance + cfg->function_count;
    control->end_return = control->next_return + cfg->function_count;
    sl_push(arena, control->dependents, (struct sl_dependent){0});

    /* Prefer an instance that runs: only those have ranks. */
    memset(control->an_instance, 0xFF, cfg->function_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < flow->instances.count; i++) {
        const struct sl_instance *instance = &flow->instances.items[i];
        if (control->an_instance[instance->function] == SL_NONE ||
            flow->graph.vertices[instance->first_segment].rank != SL_NONE)
            control->an_instance[instance->function] = i;
    }
    sl_for_each_value (const uint32_t f, cfg->callees_first) {
        const uint32_t first = control->next_return[f] = control->returns.count;
        control->end_return[f] = first;
        if (only_returns(cfg, &cfg->functions[f]))
            continue;
        for (uint32_t b = cfg->functions[f].first_block; b < cfg->functions[f].end_block; b++)
            if (cfg->blocks[b].reachable)
                note_block(control, b);
        control->end_return[f] = control->returns.count;
        if (control->returns.count > first + 1)
            qsort(control->returns.items + first, control->returns.count - first,
                  sizeof *control->returns.items, compare_returns);
    }
}

static void want_terminator(struct sl_control *control, uint32_t block)
{
    sl_push(arena_of(control), *control->wanted, control->flow->cfg->blocks[block].last);
}

static void want_dependents(struct sl_control *control, uint32_t index)
{
    for (uint32_t i = control->first_dependent[index]; i; i = control->dependents.items[i].next)
        want_terminator(control, control->dependents.items[i].block);
}

static void lead_to_live(struct sl_control *control, uint32_t b)
{
    if (!control->leads_to_live[b])
        sl_push(arena_of(control), control->unvisited, b);
    control->leads_to_live[b] = true;
}

/* Goes back from a live block to the start of its construct, stepping over inner ones. */
static void want_skips_before(struct sl_control *control, uint32_t live)
{
    const struct sl_flow *flow = control->flow;
    const struct sl_block *blocks = flow->cfg->blocks;
    const uint32_t instance = control->an_instance[blocks[live].function];
    lead_to_live(control, live);
    while (control->unvisited.count) {
        const uint32_t b = control->unvisited.items[--control->unvisited.count];
        if (blocks[b].parent == SL_NONE || !blocks[b].reachable)
            continue;
        if (blocks[b].heads != SL_NONE && blocks[blocks[b].heads].merge == b) {
            want_dependents(control, sequel_index(flow->cfg, b));
            lead_to_live(control, blocks[b].heads);
        } else if (blocks[b].heads == SL_NONE || blocks[b].heads == b) {
            const struct sl_vertex *vertex =
                &flow->graph.vertices[sl_first_segment(flow, instance, b)];
            for (uint32_t i = 0; i < vertex->source_count; i++) {
                const uint32_t from =
                    flow->segments[flow->graph.sources[vertex->first_source + i]].block;
                if (from != SL_NONE && blocks[from].parent == blocks[b].parent)
                    lead_to_live(control, from);
            }
        }
    }
}

void sl_need_block(struct sl_control *control, uint32_t b)
{
    const struct sl_cfg *cfg = control->flow->cfg;
    const uint32_t f = cfg->blocks[b].function;
    control->block_is_live[b] = true;
    if (control->leads_to_live)
        want_skips_before(control, b);
    if (sl_is_loop(&cfg->blocks[b]))
        want_terminator(control, b);
    if (cfg->blocks[b].parent != SL_NONE)
        want_terminator(control, cfg->blocks[b].parent);
    else
        sl_push(arena_of(control), *control->wanted, cfg->functions[f].first);

    uint32_t *next = &control->next_return[f];
    for (; *next < control->end_return[f] && cfg->blocks[b].reachable &&
           control->returns.items[*next].rank <= rank_of(control, b);
         ++*next)
        want_terminator(control, control->returns.items[*next].block);
}

void sl_need_construct(struct sl_control *control, const struct sl_inst *opener)
{
    const struct sl_cfg *cfg = control->flow->cfg;
    const uint32_t block = sl_block_at(cfg, opener);
    want_dependents(control, construct_index(cfg, opener->op == SpvOpFunction ? SL_NONE : block,
                                             cfg->blocks[block].function));
}
