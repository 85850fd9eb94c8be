/* Order and dominance in a reducible directed graph. */
#ifndef SL_GRAPH_H
#define SL_GRAPH_H

#include "base/context.h"

struct sl_vertex {
    uint32_t rank;                       /* in `order`; SL_NONE if no root reaches it */
    uint32_t dominator;                  /* SL_NONE for a root */
    uint32_t enter, size;                /* its subtree in `preorder` */
    uint32_t first_source, source_count; /* in `sources` */
};

struct sl_graph {
    /* Given. */
    uint32_t count;
    const uint32_t *first_edge, *targets;
    /* Found. Only the vertices that a root reaches, and their edges, take part. */
    struct sl_vertex *vertices;
    uint32_t reached;
    uint32_t *order;    /* reverse postorder */
    uint32_t *preorder; /* of the dominator tree; only back edges point to earlier vertices */
    uint32_t *sources;
    uint32_t *source_index; /* by edge: its place among its target's sources */
};

/* No edge may lead to a root, and no two roots may reach one vertex. */
void sl_analyze_graph(struct sl_arena *arena, struct sl_graph *graph, const uint32_t *roots,
                      uint32_t root_count);

static inline bool sl_dominates(const struct sl_graph *graph, uint32_t a, uint32_t b)
{
    return graph->vertices[b].enter - graph->vertices[a].enter < graph->vertices[a].size;
}

#endif
