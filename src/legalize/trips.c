/* Runs a loop's counters, to find an iteration that surely leaves.
 *
 * That is one in which a branch that every iteration passes goes where the back edge cannot be
 * reached. Other ways out may be taken sooner. The counters are the phis of the header; one that
 * cannot be evaluated is unknown from then on.
 */
#include "ir/evaluate.h"
#include "legalize/loops.h"

enum { MOST_STEPS = 64 }; /* for one value */

struct runner {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    const struct sl_trips *trips;
    uint32_t first_value; /* of this iteration */
    int steps;
};

static uint32_t evaluate(struct runner *r, uint32_t id);

static uint32_t evaluate_operation(struct runner *r, const struct sl_inst *inst)
{
    struct sl_operation operation;
    uint64_t operands[SL_MOST_OPERANDS] = {0};
    uint64_t bits = 0;
    bool is_known = true;
    if (inst->leaves != 1 || !sl_as_operation(r->m, inst, &operation))
        return 0;
    for (uint32_t i = 0; i < operation.count; i++) {
        const struct sl_inst *operand = sl_def(r->m, evaluate(r, inst->args[operation.first + i]));
        if (operand->leaves != 1 || !sl_constant_leaf(r->m, operand, 0, &operands[i]))
            is_known = false;
        else if (inst->op == (operands[i] ? SpvOpLogicalOr : SpvOpLogicalAnd))
            return operand->id;
    }
    return is_known && sl_evaluate(&operation, operands, &bits)
               ? sl_scalar_constant(r->m, inst->type, bits)
               : 0;
}

/* A constant, or 0. */
static uint32_t evaluate(struct runner *r, uint32_t id)
{
    const struct sl_inst *inst = sl_def(r->m, id);
    if (inst->flags & SL_CONSTANT)
        return id;
    for (uint32_t i = 0; inst->op == SpvOpPhi && i < r->trips->phis.count; i++)
        if (r->trips->phis.items[i] == id)
            return r->trips->values.items[r->first_value + i];
    return r->steps++ < MOST_STEPS ? evaluate_operation(r, inst) : 0;
}

static uint32_t value_of(struct runner *r, uint32_t id)
{
    r->steps = 0;
    return evaluate(r, id);
}

/* The value that a phi of the header takes from the latch, or from before the loop. */
static uint32_t next_value(struct runner *r, uint32_t id, uint32_t latch, bool is_first)
{
    const struct sl_inst *phi = sl_def(r->m, id);
    uint32_t value = 0;
    for (uint32_t at = 0; at < phi->count; at += 2) {
        if ((sl_block_named(r->cfg, phi->args[at + 1]) == latch) == is_first)
            continue;
        if (value && value != phi->args[at])
            return 0;
        value = phi->args[at];
    }
    if (is_first)
        return sl_def(r->m, value)->flags & SL_CONSTANT ? value : 0;
    return value_of(r, value);
}

/* By block: whether the header can be reached from it without leaving the loop. */
static bool *find_ways_round(const struct sl_cfg *cfg, const struct sl_graph *graph,
                             uint32_t header, uint32_t latch)
{
    struct sl_arena *scratch = &cfg->m->context->scratch;
    bool *goes_round = sl_zeroed(scratch, bool, cfg->block_count);
    sl_words pending = {0};
    goes_round[header] = true;
    sl_push(scratch, pending, latch);
    while (pending.count) {
        const uint32_t b = pending.items[--pending.count];
        const struct sl_vertex *vertex = &graph->vertices[b];
        for (uint32_t i = 0; !goes_round[b] && i < vertex->source_count; i++)
            sl_push(scratch, pending, graph->sources[vertex->first_source + i]);
        goes_round[b] = true;
    }
    return goes_round;
}

/* The branches that every iteration passes, each as its condition and the value that leaves. */
static sl_words find_exits(const struct sl_cfg *cfg, const struct sl_graph *graph, uint32_t header,
                           uint32_t latch)
{
    const bool *goes_round = find_ways_round(cfg, graph, header, latch);
    sl_words exits = {0};
    for (uint32_t b = latch; b != SL_NONE;
         b = b == header ? SL_NONE : graph->vertices[b].dominator) {
        const uint32_t *targets = &cfg->targets[cfg->first_edge[b]];
        if (sl_terminator(cfg, b)->op != SpvOpBranchConditional ||
            goes_round[targets[0]] == goes_round[targets[1]])
            continue;
        sl_push(&cfg->m->context->scratch, exits, sl_terminator(cfg, b)->args[0]);
        sl_push(&cfg->m->context->scratch, exits, goes_round[targets[1]]);
    }
    return exits;
}

static uint32_t find_latch(const struct sl_graph *graph, uint32_t header)
{
    const struct sl_vertex *vertex = &graph->vertices[header];
    for (uint32_t i = 0; i < vertex->source_count; i++)
        if (sl_dominates(graph, header, graph->sources[vertex->first_source + i]))
            return graph->sources[vertex->first_source + i];
    return SL_NONE;
}

bool sl_count_trips(struct sl_module *m, const struct sl_cfg *cfg, const struct sl_graph *graph,
                    uint32_t header, uint32_t most, struct sl_trips *trips)
{
    struct sl_arena *scratch = &m->context->scratch;
    const uint32_t latch = find_latch(graph, header);
    struct runner r = {.m = m, .cfg = cfg, .trips = trips};
    *trips = (struct sl_trips){0};
    if (latch == SL_NONE)
        return false;
    for (uint32_t at = cfg->blocks[header].first; at <= cfg->blocks[header].last_phi; at++)
        if (m->code.items[at].op == SpvOpPhi)
            sl_push(scratch, trips->phis, m->code.items[at].id);
    const sl_words exits = find_exits(cfg, graph, header, latch);

    for (bool counts = exits.count > 0; counts && trips->count < most;) {
        counts = false;
        for (uint32_t i = 0; i < trips->phis.count; i++) {
            const uint32_t value = next_value(&r, trips->phis.items[i], latch, !trips->count);
            counts |= !trips->count || value != trips->values.items[r.first_value + i];
            sl_push(scratch, trips->values, value);
        }
        r.first_value = trips->count++ * trips->phis.count;
        for (uint32_t i = 0; i < exits.count; i += 2) {
            uint64_t bits = 0;
            if (sl_constant_leaf(m, sl_def(m, value_of(&r, exits.items[i])), 0, &bits) &&
                bits == exits.items[i + 1])
                return true;
        }
    }
    return false;
}
