#include "analyze/graph.h"

/* Fills `order` from its end, and counts each vertex's sources. */
static uint32_t search_from(struct sl_graph *graph, uint32_t root, uint32_t *stack, uint32_t end)
{
    struct sl_vertex *vertices = graph->vertices;
    uint32_t top = 0;
    stack[top++] = root;
    vertices[root].rank = 0;
    while (top) {
        /* Until the tree is numbered, `enter` counts the edges that were followed. */
        const uint32_t v = stack[top - 1];
        const uint32_t edge = graph->first_edge[v + 1] - vertices[v].enter++;
        if (edge == graph->first_edge[v]) {
            graph->order[--end] = v;
            top--;
            continue;
        }
        struct sl_vertex *target = &vertices[graph->targets[edge - 1]];
        target->source_count++;
        if (target->rank == SL_NONE) {
            target->rank = 0;
            stack[top++] = graph->targets[edge - 1];
        }
    }
    return end;
}

static void list_sources(struct sl_graph *graph)
{
    uint32_t first = 0;
    for (uint32_t rank = 0; rank < graph->reached; rank++) {
        struct sl_vertex *vertex = &graph->vertices[graph->order[rank]];
        vertex->rank = rank;
        vertex->first_source = first;
        first += vertex->source_count;
        vertex->source_count = 0;
    }
    for (uint32_t rank = 0; rank < graph->reached; rank++) {
        const uint32_t v = graph->order[rank];
        for (uint32_t edge = graph->first_edge[v]; edge < graph->first_edge[v + 1]; edge++) {
            struct sl_vertex *target = &graph->vertices[graph->targets[edge]];
            graph->source_index[edge] = target->source_count;
            graph->sources[target->first_source + target->source_count++] = v;
        }
    }
}

/* The common dominator of a vertex's forward sources. `seen` spares a second walk
 * up the same branch, which would make many early exits quadratic. */
static uint32_t find_dominator(const struct sl_graph *graph, uint32_t v, uint32_t *seen)
{
    const struct sl_vertex *vertices = graph->vertices;
    uint32_t common = SL_NONE;
    for (uint32_t i = 0; i < vertices[v].source_count; i++) {
        uint32_t source = graph->sources[vertices[v].first_source + i];
        if (vertices[source].rank >= vertices[v].rank)
            break;
        if (common == SL_NONE)
            common = source;
        while (source != common && seen[source] != v) {
            uint32_t *later = vertices[source].rank > vertices[common].rank ? &source : &common;
            seen[*later] = v;
            *later = vertices[*later].dominator;
        }
    }
    return common;
}

static void number_tree(struct sl_graph *graph, uint32_t *next_child)
{
    struct sl_vertex *vertices = graph->vertices;
    for (uint32_t rank = graph->reached; rank--;) {
        struct sl_vertex *vertex = &vertices[graph->order[rank]];
        vertex->size++;
        if (vertex->dominator != SL_NONE)
            vertices[vertex->dominator].size += vertex->size;
    }
    uint32_t next_root = 0;
    for (uint32_t rank = 0; rank < graph->reached; rank++) {
        const uint32_t v = graph->order[rank];
        struct sl_vertex *vertex = &vertices[v];
        uint32_t *next = vertex->dominator == SL_NONE ? &next_root : &next_child[vertex->dominator];
        vertex->enter = *next;
        *next += vertex->size;
        next_child[v] = vertex->enter + 1;
        graph->preorder[vertex->enter] = v;
    }
}

void sl_analyze_graph(struct sl_arena *arena, struct sl_graph *graph, const uint32_t *roots,
                      uint32_t root_count)
{
    const uint32_t count = graph->count;
    graph->vertices = sl_array(arena, struct sl_vertex, count);
    graph->order = sl_array(arena, uint32_t, count);
    graph->preorder = sl_array(arena, uint32_t, count);
    graph->sources = sl_array(arena, uint32_t, graph->first_edge[count]);
    graph->source_index = sl_array(arena, uint32_t, graph->first_edge[count]);
    const struct sl_mark mark = sl_mark(arena);
    uint32_t *spare = sl_array(arena, uint32_t, count);

    for (uint32_t v = 0; v < count; v++)
        graph->vertices[v] = (struct sl_vertex){.rank = SL_NONE, .dominator = SL_NONE};
    uint32_t first = count;
    for (uint32_t i = root_count; i--;)
        first = search_from(graph, roots[i], spare, first);
    graph->order += first;
    graph->reached = count - first;
    list_sources(graph);

    memset(spare, 0xFF, count * sizeof *spare);
    for (uint32_t rank = 0; rank < graph->reached; rank++) {
        const uint32_t v = graph->order[rank];
        graph->vertices[v].dominator = find_dominator(graph, v, spare);
    }
    number_tree(graph, spare);
    sl_rewind(arena, mark);
}
