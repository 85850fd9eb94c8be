/* SSA form for memory: phis at the iterated dominance frontiers of each root's
 * stores, as far as its scope reaches, then one walk of the dominator tree. Most roots need
 * neither: each segment overwrites them first, so the store that the scan met last is the one. */
#include "analyze/flow.h"

/* Roots whose phis would pass this many operands per node, plus SLACK, lose their order. */
enum { OPERANDS_PER_NODE = 2, SLACK = 1 << 13 };

struct frontier {
    uint32_t segment, next;
};

struct placer {
    struct sl_flow *flow;
    struct sl_arena *arena;
    SL_VECTOR(struct frontier) frontiers; /* the first is unused */
    uint32_t *first_frontier;             /* by segment */
    uint32_t *has_phi, *queued;           /* by segment: the last root, plus 1 */
    uint32_t *stack, *found;
    size_t budget;
};

static inline bool needs_search(const struct sl_root *root)
{
    return root->ordered & root->crosses & (root->last_store != 0);
}

/* The accesses of those roots. `firsts` is by segment, with one more at the end. */
static sl_words list_crossing(const struct sl_flow *flow, uint32_t *firsts)
{
    struct sl_arena *scratch = &flow->m->context->scratch;
    sl_words list = {sl_array(scratch, uint32_t, flow->accesses.count), 0, 0};
    const struct sl_mark mark = sl_mark(scratch);
    uint32_t *before = sl_array(scratch, uint32_t, flow->accesses.count + 1); /* by access */
    for (uint32_t index = 1; index < flow->accesses.count; index++) {
        struct sl_access *access = &flow->accesses.items[index];
        const struct sl_root *root = sl_root_of(flow, access);
        access->prior *= root->ordered & !root->crosses;
        before[index] = list.count;
        list.items[list.count] = index;
        list.count += needs_search(root);
    }
    before[flow->accesses.count] = list.count;
    for (uint32_t s = 0; s <= flow->graph.count; s++)
        firsts[s] = before[flow->segments[s].first_access];
    sl_rewind(scratch, mark);
    return list;
}

static void find_frontiers(struct placer *p)
{
    const struct sl_graph *graph = &p->flow->graph;
    p->first_frontier = sl_zeroed(p->arena, uint32_t, (size_t)graph->count * 3);
    p->has_phi = p->first_frontier + graph->count;
    p->queued = p->has_phi + graph->count;
    p->stack = sl_array(p->arena, uint32_t, (size_t)graph->count * 2);
    p->found = p->stack + graph->count;
    sl_reserve(p->arena, p->frontiers, graph->count + 1);
    p->frontiers.count = 1;

    for (uint32_t rank = 0; rank < graph->reached; rank++) {
        const uint32_t join = graph->order[rank];
        const struct sl_vertex *vertex = &graph->vertices[join];
        for (uint32_t i = 0; vertex->source_count > 1 && i < vertex->source_count; i++) {
            uint32_t at = graph->sources[vertex->first_source + i];
            for (; at != vertex->dominator && at != SL_NONE; at = graph->vertices[at].dominator) {
                const uint32_t newest = p->first_frontier[at];
                if (newest && p->frontiers.items[newest].segment == join)
                    break;
                p->first_frontier[at] = p->frontiers.count;
                sl_push(p->arena, p->frontiers, (struct frontier){join, newest});
            }
        }
    }
}

/* A root keeps its home only if that dominates all its accesses. */
static void check_homes(struct sl_flow *flow, sl_words crossing)
{
    sl_for_each_value (const uint32_t index, crossing) {
        const struct sl_access *access = &flow->accesses.items[index];
        struct sl_root *root = sl_root_of(flow, access);
        const uint32_t home = SL_MIN(root->home, flow->graph.count - 1); /* any, for none */
        root->home =
            sl_pick(sl_dominates(&flow->graph, home, access->segment), root->home, SL_NONE);
    }
}

/* From anywhere else, the way to an access leads through the store at home. Without this, the
 * counter of a loop would get a phi at every loop around it. */
static bool is_in_scope(const struct sl_flow *flow, const struct sl_root *root, uint32_t join)
{
    return root->home == SL_NONE ||
           (join != root->home && sl_dominates(&flow->graph, root->home, join));
}

/* Fills `found` with the segments that need a phi; SL_NONE if they cost too much. */
static uint32_t find_joins(struct placer *p, uint32_t r)
{
    const struct sl_flow *flow = p->flow;
    const struct sl_root *root = &flow->roots.items[r];
    /* A local variable means nothing once its function returns. */
    const uint32_t exit =
        root->instance == SL_NONE ? SL_NONE : flow->instances.items[root->instance].exit_segment;
    uint32_t top = 0;
    uint32_t count = 0;

    for (uint32_t store = root->last_store; store; store = flow->accesses.items[store].next) {
        const uint32_t segment = flow->accesses.items[store].segment;
        if (p->queued[segment] != r + 1)
            p->stack[top++] = segment;
        p->queued[segment] = r + 1;
    }
    while (top) {
        for (uint32_t i = p->first_frontier[p->stack[--top]]; i; i = p->frontiers.items[i].next) {
            const uint32_t join = p->frontiers.items[i].segment;
            if (p->has_phi[join] == r + 1 || join == exit || !is_in_scope(flow, root, join))
                continue;
            if (p->budget < flow->graph.vertices[join].source_count)
                return SL_NONE;
            p->budget -= flow->graph.vertices[join].source_count;
            p->has_phi[join] = r + 1;
            p->found[count++] = join;
            if (p->queued[join] != r + 1)
                p->stack[top++] = join;
            p->queued[join] = r + 1;
        }
    }
    return count;
}

static void place_phis(struct sl_flow *flow, sl_words crossing)
{
    struct placer p = {.flow = flow,
                       .arena = &flow->m->context->scratch,
                       .budget = (size_t)flow->node_count * OPERANDS_PER_NODE + SLACK};
    const struct sl_mark mark = sl_mark(p.arena);
    const uint32_t capacity = flow->accesses.capacity;
    uint32_t operands = 0;
    for (uint32_t r = 0; r < flow->roots.count; r++) {
        struct sl_root *root = &flow->roots.items[r];
        if (!needs_search(root))
            continue;
        if (!p.first_frontier) {
            find_frontiers(&p);
            check_homes(flow, crossing);
        }
        const uint32_t count = find_joins(&p, r);
        root->ordered = count != SL_NONE;
        for (uint32_t i = 0; root->ordered && i < count; i++) {
            struct sl_segment *segment = &flow->segments[p.found[i]];
            sl_push(p.arena, flow->accesses,
                    (struct sl_access){.kind = SL_ACCESS_PHI,
                                       .node = operands,
                                       .place = root->place,
                                       .segment = p.found[i],
                                       .next = segment->last_phi});
            segment->last_phi = flow->accesses.count - 1;
            operands += flow->graph.vertices[p.found[i]].source_count;
        }
    }
    if (flow->accesses.capacity == capacity) /* so they have not moved past the mark */
        sl_rewind(p.arena, mark);
    flow->phi_operands = (sl_words){sl_array(p.arena, uint32_t, operands), operands, operands};
}

/* The root's newest store among those that dominate the segment. Stores of
 * subtrees that the walk has left are skipped, each only once. */
static SL_INLINE uint32_t reaching(const struct sl_access *accesses, const struct sl_graph *graph,
                                   uint32_t store, uint32_t segment)
{
    while ((store != 0) & !sl_dominates(graph, accesses[store].segment, segment))
        store = accesses[store].prior;
    return store;
}

/* `newest` is by root, and SL_NONE for one without order. */
static SL_INLINE void visit(const struct sl_flow *flow, uint32_t *newest, uint32_t index)
{
    struct sl_access *access = &flow->accesses.items[index];
    uint32_t *store = &newest[sl_place_of(flow, access)->root];
    if (*store == SL_NONE)
        return;
    access->prior = reaching(flow->accesses.items, &flow->graph, *store, access->segment);
    *store = access->kind >= SL_ACCESS_STORE ? index : access->prior;
}

void sl_find_reaching_stores(struct sl_flow *flow)
{
    const struct sl_graph *graph = &flow->graph;
    uint32_t *firsts = sl_array(&flow->m->context->scratch, uint32_t, graph->count + 1);
    const sl_words crossing = list_crossing(flow, firsts);
    if (!crossing.count)
        return;
    if (flow->cfg->has_choices || flow->cfg->block_count > flow->cfg->function_count)
        place_phis(flow, crossing);
    const struct sl_mark mark = sl_mark(&flow->m->context->scratch);
    uint32_t *newest = sl_array(&flow->m->context->scratch, uint32_t, flow->roots.count);
    for (uint32_t r = 0; r < flow->roots.count; r++)
        newest[r] = flow->roots.items[r].ordered ? 0 : SL_NONE;
    const struct sl_access *accesses = flow->accesses.items;

    for (uint32_t i = 0; i < graph->reached; i++) {
        const uint32_t s = graph->preorder[i];
        const struct sl_segment *segment = &flow->segments[s];
        for (uint32_t phi = segment->last_phi; phi; phi = accesses[phi].next)
            visit(flow, newest, phi);
        for (uint32_t at = firsts[s]; at < firsts[s + 1]; at++)
            visit(flow, newest, crossing.items[at]);

        for (uint32_t edge = graph->first_edge[s]; edge < graph->first_edge[s + 1]; edge++) {
            uint32_t phi = flow->segments[graph->targets[edge]].last_phi;
            for (; phi; phi = accesses[phi].next) {
                uint32_t *store = &newest[sl_place_of(flow, &accesses[phi])->root];
                *store = reaching(accesses, graph, *store, s);
                flow->phi_operands.items[accesses[phi].node + graph->source_index[edge]] = *store;
            }
        }
    }
    sl_rewind(&flow->m->context->scratch, mark);
}
