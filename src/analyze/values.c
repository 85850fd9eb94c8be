/* Traces one scalar back through copies, composites, calls and memory. Each
 * question has a fixed supply of steps, which bounds both time and recursion. */
#include "analyze/values.h"

#include "analyze/numbering.h"
#include "ir/motion.h"
#include "ir/pointers.h"
#include "ir/types.h"

enum { STEPS = 400, DEEPEST_PHI = 32, DEEPEST_EXPRESSION = 4 };

enum identity { OF_NODE, OF_GLOBAL, OF_ACCESS, OF_INPUT, OF_EXPRESSION };

struct tracer {
    const struct sl_values *values;
    const struct sl_flow *flow;
    const struct sl_module *m;
    const struct sl_inquiry *inquiry; /* NULL: the question is whether it is surely constant */
    int steps, operations;
    uint32_t open_count;
    uint32_t first_copied;      /* the open phis from here on get the traced value as it is */
    uint32_t sites;             /* those that it is inside */
    struct sl_origin unasked;   /* unknown, unless that has ended the trace */
    uint64_t open[DEEPEST_PHI]; /* the phis being traced */
};

static const struct sl_origin unknown = {SL_ORIGIN_UNKNOWN, 0};
static const struct sl_origin undefined = {SL_ORIGIN_UNDEFINED, 0};
static const struct sl_origin cycle = {SL_ORIGIN_CYCLE, 0};

static struct sl_origin trace(struct tracer *t, uint32_t instance, uint32_t id, uint32_t leaf);
static struct sl_origin trace_memory(struct tracer *t, const struct sl_root *root, uint32_t index,
                                     uint32_t leaf);
static struct sl_origin trace_access(struct tracer *t, const struct sl_access *load, uint32_t leaf);

static struct sl_origin value(enum identity of, uint32_t index, uint32_t leaf)
{
    return (struct sl_origin){SL_ORIGIN_VALUE, (uint64_t)of << 48 | (uint64_t)leaf << 32 | index};
}

static struct sl_origin constant(uint64_t bits)
{
    return (struct sl_origin){SL_ORIGIN_CONSTANT, bits};
}

struct sl_origin sl_either_origin(struct sl_origin a, struct sl_origin b)
{
    if (a.kind == SL_ORIGIN_CYCLE ||
        (a.kind == SL_ORIGIN_UNDEFINED && b.kind == SL_ORIGIN_CONSTANT))
        return b;
    if (b.kind == SL_ORIGIN_CYCLE ||
        (b.kind == SL_ORIGIN_UNDEFINED && a.kind == SL_ORIGIN_CONSTANT))
        return a;
    return a.kind == b.kind && a.bits == b.bits ? a : unknown;
}

/* Starts on a phi; false if `*result` already answers for it. */
static bool open_phi(struct tracer *t, struct sl_origin self, struct sl_origin *result)
{
    *result = cycle;
    for (uint32_t i = 0; i < t->open_count; i++) {
        if (t->open[i] == self.bits) {
            result->bits = i;
            return false;
        }
    }
    if (t->open_count == DEEPEST_PHI) {
        *result = self;
        return false;
    }
    t->open[t->open_count++] = self.bits;
    return true;
}

/* Adds one entry of a phi; false once there is no point in going on. */
static bool join(struct tracer *t, struct sl_origin *result, struct sl_origin entry)
{
    /* To leave out a cycle assumes that its phi equals the other entries. That phi checks the
     * assumption only if they reach it unchanged. */
    if (entry.kind == SL_ORIGIN_CYCLE && entry.bits < t->first_copied)
        entry = unknown;
    if (entry.kind == SL_ORIGIN_BY_SITE || result->kind == SL_ORIGIN_BY_SITE) {
        const bool varies = entry.kind == SL_ORIGIN_VALUE || entry.kind == SL_ORIGIN_UNKNOWN;
        *result = varies ? unknown : entry.kind == SL_ORIGIN_BY_SITE ? entry : *result;
        return !varies;
    }
    *result = sl_either_origin(*result, entry);
    if (result->kind == SL_ORIGIN_VALUE && !t->inquiry)
        *result = unknown; /* the question is about constants alone */
    return result->kind != SL_ORIGIN_UNKNOWN;
}

static struct sl_origin close_phi(struct tracer *t, struct sl_origin self, struct sl_origin result)
{
    t->open_count--;
    return result.kind == SL_ORIGIN_UNKNOWN ? self : result;
}

bool sl_phi_entry_runs(const struct sl_values *values, uint32_t instance, const struct sl_inst *phi,
                       uint32_t label)
{
    const struct sl_flow *flow = values->flow;
    return sl_edge_runs(values, sl_last_segment(flow, instance, sl_block_named(flow->cfg, label)),
                        sl_first_segment(flow, instance, sl_block_at(flow->cfg, phi)));
}

static struct sl_origin trace_phi(struct tracer *t, uint32_t node, uint32_t leaf)
{
    const struct sl_inst *phi = sl_inst_of(t->flow, node);
    const uint32_t instance = t->flow->nodes[node].instance;
    const struct sl_origin self = value(OF_NODE, node, leaf);
    struct sl_origin result;
    if (!open_phi(t, self, &result))
        return result;
    for (uint32_t at = 0; at < phi->count; at += 2)
        if (sl_phi_entry_runs(t->values, instance, phi, phi->args[at + 1]) &&
            !join(t, &result, trace(t, instance, phi->args[at], leaf)))
            break;
    return close_phi(t, self, result);
}

static struct sl_origin trace_returns(struct tracer *t, uint32_t callee, uint32_t leaf)
{
    const struct sl_flow *flow = t->flow;
    const struct sl_instance *in = &flow->instances.items[callee];
    struct sl_origin result = cycle;
    if (sl_is_straight(in)) {
        if (!t->values->skipped[in->first_segment])
            (void)join(t, &result, trace(t, callee, sl_arg(sl_only_return(in), 0), leaf));
        return result;
    }
    const struct sl_vertex *exit = &flow->graph.vertices[in->exit_segment];
    for (uint32_t i = 0; i < exit->source_count; i++) {
        const uint32_t segment = flow->graph.sources[exit->first_source + i];
        const struct sl_inst *end = sl_terminator(flow->cfg, flow->segments[segment].block);
        if (!t->values->skipped[segment] &&
            !join(t, &result, trace(t, callee, sl_arg(end, 0), leaf)))
            break;
    }
    return result;
}

static struct sl_origin trace_site(struct tracer *t, uint32_t site, uint32_t leaf)
{
    struct sl_pools *pools = t->flow->pools;
    struct sl_pool *pool = &pools->by_function[pools->sites.items[site].function];
    const struct sl_pool before = *pool;
    pool->site = site;
    pool->first_open = t->open_count;
    t->sites++;
    const struct sl_origin origin = trace_returns(t, pool->instance, leaf);
    t->sites--;
    *pool = before;
    return origin;
}

/* A phi of a pool is another value at each site. So while the trace is back with the caller, the
 * pool's open phis go by other names. */
static void rename_open(struct tracer *t, uint32_t first, uint64_t by)
{
    for (uint32_t i = first; i < t->open_count; i++)
        t->open[i] += by << 52;
}

static struct sl_origin trace_argument(struct tracer *t, const struct sl_site *site,
                                       uint32_t parameter, uint32_t leaf)
{
    const struct sl_flow *flow = t->flow;
    return sl_parameter_of(flow->pools, site->function, parameter)->copy
               ? trace_access(t, sl_site_load(flow, site, parameter), leaf)
               : trace(t, flow->nodes[site->node].instance, sl_site_argument(flow, site, parameter),
                       leaf);
}

static struct sl_origin trace_pooled_parameter(struct tracer *t, uint32_t node, uint32_t leaf)
{
    const struct sl_pools *pools = t->flow->pools;
    const struct sl_instance *in = &t->flow->instances.items[t->flow->nodes[node].instance];
    const struct sl_pool *pool = &pools->by_function[in->function];
    const uint32_t index = node - in->first_node - 1;
    if (pool->site) {
        rename_open(t, pool->first_open, 1);
        const struct sl_origin origin =
            trace_argument(t, &pools->sites.items[pool->site], index, leaf);
        rename_open(t, pool->first_open, UINT64_MAX);
        return origin;
    }
    const struct sl_parameter *parameter = sl_parameter_of(pools, in->function, index);
    if (!sl_has(parameter->asked, leaf)) {
        t->unasked = (struct sl_origin){SL_ORIGIN_UNASKED, value(OF_NODE, node, leaf).bits};
        t->steps = 0;
    }
    return sl_has(parameter->varies, leaf) ? unknown
                                           : (struct sl_origin){SL_ORIGIN_BY_SITE, in->function};
}

static struct sl_origin trace_memory_phi(struct tracer *t, uint32_t index, uint32_t leaf)
{
    const struct sl_flow *flow = t->flow;
    const struct sl_access *phi = &flow->accesses.items[index];
    const struct sl_vertex *vertex = &flow->graph.vertices[phi->segment];
    const struct sl_origin self = value(OF_ACCESS, index, leaf);
    struct sl_origin result;
    if (!open_phi(t, self, &result))
        return result;
    for (uint32_t i = 0; i < vertex->source_count; i++) {
        const uint32_t operand = flow->phi_operands.items[phi->node + i];
        if (sl_edge_runs(t->values, flow->graph.sources[vertex->first_source + i], phi->segment) &&
            !join(t, &result, trace_memory(t, sl_root_of(flow, phi), operand, leaf)))
            break;
    }
    return close_phi(t, self, result);
}

static struct sl_origin trace_store(struct tracer *t, const struct sl_access *store, uint32_t lane)
{
    if (store->kind == SL_ACCESS_PASSED)
        return trace_pooled_parameter(t, store->node, lane);
    if (store->kind != SL_ACCESS_STORE)
        return unknown;
    /* An initializer and a stored value are at the same position. */
    return trace(t, t->flow->nodes[store->node].instance,
                 sl_inst_of(t->flow, store->node)->args[SL_STORE_VALUE], lane);
}

static struct sl_origin trace_memory(struct tracer *t, const struct sl_root *root, uint32_t index,
                                     uint32_t leaf)
{
    for (; index && t->steps-- > 0; index = t->flow->accesses.items[index].prior) {
        const struct sl_access *access = &t->flow->accesses.items[index];
        const struct sl_place *place = sl_place_of(t->flow, access);
        if (access->kind == SL_ACCESS_PHI)
            return trace_memory_phi(t, index, leaf);
        if (sl_has(sl_place_leaves(place), leaf))
            return place->exact ? trace_store(t, access, leaf - place->start) : unknown;
    }
    if (index)
        return unknown;
    if (root->instance == SL_NONE && root->variable->count > SL_INITIALIZER)
        return trace(t, 0, root->variable->args[SL_INITIALIZER], leaf);
    return t->inquiry ? undefined : unknown;
}

static struct sl_origin trace_access(struct tracer *t, const struct sl_access *load, uint32_t leaf)
{
    const struct sl_place *place = sl_place_of(t->flow, load);
    if (!place->exact)
        return unknown;
    const struct sl_root *root = sl_root_of(t->flow, load);
    leaf += place->start;
    if (sl_root_storage(root) == SpvStorageClassInput)
        return value(OF_INPUT, place->root, leaf);
    return root->ordered ? trace_memory(t, root, load->prior, leaf) : unknown;
}

static struct sl_origin trace_composite(struct tracer *t, uint32_t instance,
                                        const struct sl_inst *inst, uint32_t leaf)
{
    const struct sl_module *m = t->m;
    const struct sl_inst *first = sl_arg_def(m, inst, 0);
    if (inst->op == SpvOpCompositeExtract) {
        const uint32_t start =
            sl_path_leaf(m, sl_type_of(m, first), inst->args + 1, inst->count - 1U);
        return trace(t, instance, first->id, start + leaf);
    }
    if (inst->op == SpvOpCompositeInsert) {
        const uint32_t lane =
            leaf - sl_path_leaf(m, sl_type_of(m, inst), inst->args + SL_INSERT_PATH,
                                inst->count - (uint32_t)SL_INSERT_PATH);
        return lane < first->leaves ? trace(t, instance, first->id, lane)
                                    : trace(t, instance, inst->args[SL_INSERT_INTO], leaf);
    }
    if (inst->op == SpvOpVectorShuffle) {
        const uint32_t lane = sl_arg(inst, SL_SHUFFLE_LANES + leaf);
        return lane < first->leaves ? trace(t, instance, first->id, lane)
                                    : trace(t, instance, inst->args[1], lane - first->leaves);
    }
    for (uint32_t at = 0; at < inst->count; at++) {
        if (leaf < sl_arg_def(m, inst, at)->leaves)
            return trace(t, instance, inst->args[at], leaf);
        leaf -= sl_arg_def(m, inst, at)->leaves;
    }
    return unknown;
}

static struct sl_origin trace_operand(struct tracer *t, uint32_t instance,
                                      const struct sl_inst *inst, uint32_t at, uint32_t leaf)
{
    const struct sl_inst *operand = sl_arg_def(t->m, inst, at);
    return trace(t, instance, operand->id, operand->leaves == 1 ? 0 : leaf);
}

/* For an operand that is computed with, rather than passed on. */
static struct sl_origin trace_input(struct tracer *t, uint32_t instance, const struct sl_inst *inst,
                                    uint32_t at, uint32_t leaf)
{
    const uint32_t first_copied = t->first_copied;
    t->first_copied = t->open_count;
    const struct sl_origin origin = trace_operand(t, instance, inst, at, leaf);
    t->first_copied = first_copied;
    return origin;
}

/* The operand that an addition or subtraction of zero leaves as it is, or SL_NONE. */
static uint32_t beside_zero(struct tracer *t, uint32_t instance, const struct sl_inst *inst,
                            uint32_t leaf)
{
    if (!t->inquiry || !t->inquiry->is_interpolated || t->operations ||
        (inst->op != SpvOpFAdd && inst->op != SpvOpFSub) || sl_is_strict(t->m, inst))
        return SL_NONE;
    for (uint32_t at = inst->op == SpvOpFSub; at < 2; at++) {
        t->operations += DEEPEST_EXPRESSION; /* only a constant matters here */
        const struct sl_origin operand = trace_input(t, instance, inst, at, leaf);
        t->operations -= DEEPEST_EXPRESSION;
        if (operand.kind == SL_ORIGIN_CONSTANT && !operand.bits)
            return !at;
    }
    return SL_NONE;
}

static struct sl_origin apply(struct tracer *t, uint32_t instance, const struct sl_inst *inst,
                              const struct sl_operation *operation, uint32_t leaf)
{
    const bool short_circuits = inst->op == SpvOpLogicalAnd || inst->op == SpvOpLogicalOr;
    bool numbers = t->inquiry && t->inquiry->numbering && t->operations <= DEEPEST_EXPRESSION;
    struct sl_origin origins[SL_MOST_OPERANDS] = {0};
    uint64_t operands[SL_MOST_OPERANDS] = {0};
    struct sl_origin by_site = unknown;
    bool all_known = true;

    for (uint32_t i = 0; i < operation->count && (all_known || short_circuits || numbers); i++) {
        origins[i] = trace_input(t, instance, inst, operation->first + i, leaf);
        operands[i] = origins[i].bits;
        if (origins[i].kind == SL_ORIGIN_BY_SITE) {
            if (short_circuits || inst->op == SpvOpSelect)
                return origins[i];
            by_site = origins[i];
        } else if (origins[i].kind != SL_ORIGIN_CONSTANT) {
            all_known = false;
            numbers &= origins[i].kind == SL_ORIGIN_VALUE;
        } else if (inst->op == SpvOpSelect && !i) {
            return trace_operand(t, instance, inst, operands[i] ? 1 : 2, leaf);
        } else if (short_circuits && operands[i] == (inst->op == SpvOpLogicalOr)) {
            return origins[i];
        }
    }
    if (by_site.kind == SL_ORIGIN_BY_SITE)
        return all_known ? by_site : unknown;
    uint64_t result = 0;
    if (all_known && sl_evaluate(operation, operands, &result))
        return constant(result);
    const bool keeps_lanes = sl_arg_def(t->m, inst, operation->first)->leaves == inst->leaves ||
                             inst->op != SpvOpBitcast;
    const uint32_t number =
        numbers && keeps_lanes ? sl_number(t->inquiry->numbering, t->m, inst, origins) : SL_NONE;
    return number == SL_NONE ? unknown : value(OF_EXPRESSION, number, 0);
}

static struct sl_origin trace_operation(struct tracer *t, uint32_t instance,
                                        const struct sl_inst *inst, uint32_t leaf)
{
    struct sl_operation operation;
    if (!sl_as_operation(t->m, inst, &operation))
        return unknown;
    const uint32_t same = beside_zero(t, instance, inst, leaf);
    if (same != SL_NONE)
        return trace_operand(t, instance, inst, same, leaf);
    t->operations++;
    const struct sl_origin origin = apply(t, instance, inst, &operation, leaf);
    t->operations--;
    return origin;
}

static struct sl_origin trace_node(struct tracer *t, uint32_t node, const struct sl_inst *inst,
                                   uint32_t leaf)
{
    const struct sl_node *at = &t->flow->nodes[node];
    switch (inst->op) {
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpCompositeConstruct:
    case SpvOpVectorShuffle:
        return trace_composite(t, at->instance, inst, leaf);
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        return trace(t, at->instance, inst->args[0], leaf);
    case SpvOpPhi:
        return trace_phi(t, node, leaf);
    case SpvOpLoad:
        return sl_is_volatile(t->m, inst)
                   ? unknown
                   : trace_access(t, &t->flow->accesses.items[at->link], leaf);
    case SpvOpFunctionCall:
        if (sl_site_at(t->flow, at->link))
            return trace_site(t, sl_site_at(t->flow, at->link), leaf);
        return at->link ? trace_returns(t, at->link, leaf) : unknown;
    case SpvOpFunctionParameter:
        if (sl_is_pool(&t->flow->instances.items[at->instance]))
            return trace_pooled_parameter(t, node, leaf);
        return trace(t, t->flow->instances.items[at->instance].caller,
                     sl_argument(t->flow, at->instance, inst), leaf);
    default:
        return trace_operation(t, at->instance, inst, leaf);
    }
}

static struct sl_origin trace(struct tracer *t, uint32_t instance, uint32_t id, uint32_t leaf)
{
    const struct sl_inst *inst = sl_def(t->m, id);
    uint64_t bits = 0;
    if (t->steps-- <= 0 || leaf >= inst->leaves || (inst->flags & SL_OVERLAID))
        return unknown;
    if (inst->op == SpvOpUndef)
        return t->inquiry ? undefined : unknown;
    if (!(inst->flags & SL_LOCAL))
        return sl_constant_leaf(t->m, inst, leaf, &bits) ? constant(bits)
                                                         : value(OF_GLOBAL, id, leaf);
    const uint32_t node = sl_node_of(t->flow, instance, inst);
    if (node == SL_NONE)
        return unknown;
    const struct sl_origin self = value(OF_NODE, node, leaf);
    struct sl_answer *answer = &t->values->answers[(node + leaf * 7) % SL_ANSWERS];
    if (!t->inquiry && answer->question == self.bits)
        return answer->origin;
    struct sl_origin origin = trace_node(t, node, inst, leaf);
    if (origin.kind == SL_ORIGIN_UNKNOWN)
        origin = self;
    /* Inside a phi, a constant may rest on what the phi is assumed to be. */
    if (!t->inquiry && !t->sites && !t->unasked.kind && origin.kind != SL_ORIGIN_BY_SITE &&
        (!t->open_count || origin.kind == SL_ORIGIN_VALUE))
        *answer = (struct sl_answer){self.bits, origin};
    return origin;
}

static void start_tracer(struct tracer *t, const struct sl_values *values,
                         const struct sl_inquiry *inquiry)
{
    t->values = values;
    t->flow = values->flow;
    t->m = values->flow->m;
    t->inquiry = inquiry;
    t->operations = 0;
    t->steps = STEPS;
    t->open_count = t->first_copied = t->sites = 0;
    t->unasked = unknown;
}

static struct sl_origin settled(struct sl_origin origin)
{
    return origin.kind == SL_ORIGIN_CYCLE ? unknown : origin;
}

struct sl_origin sl_condition_origin(const struct sl_values *values, uint32_t instance, uint32_t id)
{
    struct tracer t;
    start_tracer(&t, values, NULL);
    const struct sl_origin origin = trace(&t, instance, id, 0);
    return t.unasked.kind ? t.unasked : origin;
}

struct sl_origin sl_argument_origin(const struct sl_values *values, const struct sl_site *site,
                                    uint32_t parameter, uint32_t leaf)
{
    struct tracer t;
    start_tracer(&t, values, NULL);
    const struct sl_origin origin = trace_argument(&t, site, parameter, leaf);
    return t.unasked.kind ? t.unasked : origin;
}

struct sl_origin sl_stored_origin(const struct sl_inquiry *inquiry, const struct sl_access *store,
                                  uint32_t lane)
{
    struct tracer t;
    start_tracer(&t, inquiry->values, inquiry);
    return settled(trace_store(&t, store, lane));
}

struct sl_origin sl_reaching_origin(const struct sl_inquiry *inquiry,
                                    const struct sl_access *access, uint32_t leaf)
{
    struct tracer t;
    start_tracer(&t, inquiry->values, inquiry);
    return settled(trace_memory(&t, sl_root_of(t.flow, access), access->prior, leaf));
}

struct sl_origin sl_value_origin(const struct sl_inquiry *inquiry, uint32_t instance, uint32_t id,
                                 uint32_t leaf)
{
    struct tracer t;
    start_tracer(&t, inquiry->values, inquiry);
    return settled(trace(&t, instance, id, leaf));
}

uint32_t sl_origin_node(struct sl_origin origin, uint32_t *leaf)
{
    *leaf = (uint16_t)(origin.bits >> 32);
    const bool has_identity = origin.kind == SL_ORIGIN_VALUE || origin.kind == SL_ORIGIN_UNASKED;
    return has_identity && origin.bits >> 48 == OF_NODE ? (uint32_t)origin.bits : SL_NONE;
}
