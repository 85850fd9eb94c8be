/* Marks what a variant needs, and joins the blocks that are left.
 *
 * A construct whose branch is not needed holds nothing that is, so its header jumps to its merge
 * block. A block that only the one before it leads to becomes part of that.
 */
#include "variants/variant.h"

struct sl_variant sl_start_variant(struct sl_context *context, const struct sl_plan *plan)
{
    struct sl_arena *scratch = &context->scratch;
    const uint32_t count = plan->node_count;
    struct sl_variant v = {.context = context,
                           .plan = plan,
                           .marks = sl_array(scratch, uint8_t, count),
                           .values = sl_array(scratch, uint64_t, count),
                           .known_by = sl_array(scratch, const struct sl_plan_step *, count),
                           .blocks = sl_zeroed(scratch, struct sl_block_state, plan->blocks.count),
                           .agreements = sl_zeroed(scratch, uint8_t, plan->parameter_count),
                           .stack = sl_array(scratch, uint32_t, (size_t)count * 4 + 1)};
    if (plan->first_marks)
        memcpy(v.marks, plan->first_marks, count);
    else
        memset(v.marks, 0, count);
    v.marks[0] = SL_NEVER_RUNS | SL_NAMED | SL_ALL_LANES;
    return v;
}

size_t sl_variant_scratch(const struct sl_plan *plan)
{
    enum { BY_NODE = 1 + 8 + sizeof(void *) + 16, SPARE = 2048 };
    return (size_t)plan->node_count * BY_NODE + plan->blocks.count * sizeof(struct sl_block_state) +
           plan->parameter_count + SPARE;
}

/* A node is stacked again for each lane that it gains, so four times at most. */
static SL_INLINE void need(uint8_t *marks, uint32_t **top, uint32_t node, uint32_t lanes)
{
    const uint32_t mark = marks[node];
    **top = node;
    *top += (lanes & ~mark) != 0;
    marks[node] = (uint8_t)(mark | lanes);
}

static void note_name(struct sl_variant *v, uint32_t node)
{
    node = sl_stands_for(v, node);
    if (!(v->marks[node] & SL_NAMED) && v->plan->nodes[node].id)
        sl_push(&v->context->scratch, v->homeless, node);
    v->marks[node] |= SL_NAMED;
}

static SL_APART uint32_t *follow_phi(struct sl_variant *v, uint32_t *top, uint32_t n)
{
    const struct sl_plan *plan = v->plan;
    const struct sl_plan_node *phi = &plan->nodes[n];
    for (uint32_t i = phi->first_pair; i < phi[1].first_pair; i++) {
        const struct sl_plan_pair *entry = &plan->pairs.items[i];
        if (sl_branch_runs(v, entry->place, phi->block)) {
            need(v->marks, &top, plan->blocks.items[entry->place].last, SL_ALL_LANES);
            need(v->marks, &top, entry->node, v->marks[n] & SL_ALL_LANES);
        }
    }
    return top;
}

void sl_mark_from(struct sl_variant *v, uint32_t start, uint32_t start_lanes)
{
    static const uint16_t spread[] = {0x0000, 0x000F, 0x00F0, 0x00FF, 0x0F00, 0x0F0F,
                                      0x0FF0, 0x0FFF, 0xF000, 0xF00F, 0xF0F0, 0xF0FF,
                                      0xFF00, 0xFF0F, 0xFFF0, 0xFFFF};
    const struct sl_plan_node *nodes = v->plan->nodes;
    const struct sl_plan_edge *edges = v->plan->edges;
    uint8_t *marks = v->marks;
    uint32_t *top = v->stack;
    need(marks, &top, start, start_lanes);
    while (top > v->stack) {
        const uint32_t n = *--top;
        const struct sl_plan_node *node = &nodes[n];
        const uint32_t mark = marks[n];
        if (mark & SL_GIVES_WAY) {
            need(marks, &top, (uint32_t)v->values[n], mark & SL_ALL_LANES);
            continue;
        }
        if (!(mark & SL_KNOWN) || !node->is_branch)
            need(marks, &top, node->lead, SL_ALL_LANES);
        if ((mark & SL_KNOWN) && !node->is_branch && v->known_by[n]->type_op) {
            if (node->block != SL_NONE)
                note_name(v, n);
            continue;
        }
        if (node->kind == SL_PHI_NODE)
            top = follow_phi(v, top, n);
        const uint32_t own = spread[mark & SL_ALL_LANES];
        for (uint32_t i = node->first_edge, end = node[1].first_edge; i < end; i++) {
            uint32_t lanes = edges[i].lanes & own;
            lanes |= lanes >> 8;
            lanes = (lanes | lanes >> 4) & SL_ALL_LANES;
            if (lanes)
                need(marks, &top, edges[i].target, lanes);
            else
                note_name(v, edges[i].target);
        }
    }
}

static void mark_outputs(struct sl_variant *v, const spvlink_options *options)
{
    const struct sl_plan *plan = v->plan;
    struct sl_demands demands = {0};
    sl_demand_colors(options, &demands);
    sl_for_each (const struct sl_plan_output *output, plan->outputs)
        if (output->is_color
                ? demands.colors[output->location][output->source] >> output->component & 1
                : plan->draws_points[options->topology])
            sl_mark_from(v, output->node, output->lanes);
}

static bool heads_construct(const struct sl_variant *v, uint32_t b)
{
    return b != SL_NONE && v->plan->blocks.items[b].merge != SL_NONE &&
           sl_stays(v, v->plan->blocks.items[b].last);
}

static bool has_phi(const struct sl_variant *v, const struct sl_plan_block *block)
{
    for (uint32_t n = block->label + 1; n < block->last; n++) {
        if (v->plan->nodes[n].kind == SL_PHI_NODE && sl_stays(v, n))
            return true;
        if (v->plan->nodes[n].kind != SL_PHI_NODE && v->plan->nodes[n].id)
            break;
    }
    return false;
}

/* Returns the one block that it jumps to, or SL_NONE. */
static uint32_t settle_branch(struct sl_variant *v, uint32_t b)
{
    const struct sl_plan *plan = v->plan;
    const struct sl_plan_block *block = &plan->blocks.items[b];
    uint8_t *mark = &v->marks[block->last];
    if (block->merge != SL_NONE && !(*mark & SL_ALL_LANES)) {
        *mark |= SL_KNOWN;
        v->blocks[b].jump = block->merge;
    }
    *mark |= SL_ALL_LANES;
    if (*mark & SL_KNOWN) {
        v->blocks[v->blocks[b].jump].sources++;
        return v->blocks[b].jump;
    }
    for (uint32_t i = block->first_target; i < block->end_target; i++)
        v->blocks[plan->targets.items[i]].sources++;
    if (block->merge != SL_NONE) {
        v->marks[block->last - 1] = SL_ALL_LANES;
        v->blocks[block->merge].sources += 2; /* so that it keeps its label */
        if (block->again != SL_NONE)
            v->blocks[block->again].sources += 2;
        return SL_NONE;
    }
    return block->end_target == block->first_target + 1 && !block->case_words
               ? plan->targets.items[block->first_target]
               : SL_NONE;
}

static void settle_blocks(struct sl_variant *v, const struct sl_plan_function *function)
{
    const struct sl_plan_block *blocks = v->plan->blocks.items;
    uint32_t previous = SL_NONE;
    uint32_t jump = SL_NONE;
    v->blocks[function->first_block].sources = 1;
    for (uint32_t b = function->first_block; b < function->end_block; b++) {
        struct sl_block_state *state = &v->blocks[b];
        if (!state->sources)
            continue;
        const bool joins = jump == b && state->sources == 1 && !has_phi(v, &blocks[b]) &&
                           !(blocks[b].again != SL_NONE && heads_construct(v, b));
        state->named = joins ? v->blocks[previous].named : b;
        v->marks[blocks[b].label] = joins ? SL_NEVER_RUNS | SL_ALL_LANES : SL_ALL_LANES;
        if (joins) /* still known, for the phis that ask which way it goes */
            v->marks[blocks[previous].last] |= SL_NEVER_RUNS;
        jump = settle_branch(v, b);
        previous = b;
    }
}

static void mark_record(struct sl_variant *v, uint32_t n)
{
    const struct sl_plan_node *record = &v->plan->nodes[n];
    if (record->block == SL_NONE || !v->blocks[record->block].sources)
        return;
    for (uint32_t i = record->first_edge; i < record[1].first_edge; i++)
        if (!v->plan->edges[i].lanes && !sl_stays(v, v->plan->edges[i].target))
            return;
    sl_mark_from(v, n, SL_ALL_LANES);
}

void sl_mark_variant(struct sl_variant *v, const spvlink_options *options)
{
    const struct sl_plan *plan = v->plan;
    sl_mark_from(v, plan->root, SL_ALL_LANES);
    mark_outputs(v, options);
    for (uint32_t i = 0; i < v->homeless.count; i++) {
        /* A value may have given way to a global, which stays as it is. */
        const uint32_t n = v->homeless.items[i];
        sl_mark_from(v, plan->nodes[n].block == SL_NONE ? n : plan->nodes[n].lead, SL_ALL_LANES);
    }
    for (uint32_t f = 0; f < plan->functions.count; f++)
        if (sl_stays(v, plan->functions.items[f].first))
            settle_blocks(v, &plan->functions.items[f]);
    for (uint32_t i = 0; i < plan->records.count; i++)
        mark_record(v, plan->records.items[i]);
}
