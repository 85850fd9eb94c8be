/* The program as if every call were inlined, with memory in SSA form.
 *
 * Each call gets its own instance of its callee; a node is one instruction in
 * one instance, and a segment is a block's nodes between calls. A callee without
 * branches is straight: its nodes are part of its call's segment. Where instances would
 * grow too many a function is opaque instead: it has one instance, which is
 * assumed to be needed whole, and a call of it needs all its arguments. A pooled function
 * has one instance too, but loses nothing by it: see pools.h.
 */
#ifndef SL_FLOW_H
#define SL_FLOW_H

#include "analyze/cfg.h"
#include "analyze/graph.h"
#include "analyze/pools.h"

struct sl_instance {
    struct sl_inst *code; /* the function's first instruction */
    uint32_t function;
    uint32_t caller, call; /* an instance and an instruction; SL_NONE if it is not expanded */
    uint32_t first, size;  /* the function's instructions */
    uint32_t first_node, first_segment;
    uint32_t exit_segment; /* SL_NONE if it is straight */
    uint32_t first_callee; /* the instance of its first expanded call; the others follow */
    bool in_opaque;        /* it or a caller is opaque */
    bool in_pool;          /* likewise */
};

/* A variable whose every access is known. */
struct sl_root {
    const struct sl_inst *variable; /* or a pool's parameter */
    uint32_t instance;              /* SL_NONE for a global */
    uint32_t place;                 /* all of it */
    uint32_t last_store;            /* an access; 0 for none */
    uint32_t written_in;            /* while scanning: the segment that last overwrote it whole */
    uint32_t home; /* the segment that overwrites it before all else; SL_NONE if none does */
    bool ordered;  /* loads know their stores; otherwise any store may reach any load */
    bool escapes;  /* something else uses its address: all of it is live */
    bool crosses;  /* a load may see a store of another segment */
};

/* What a pointer may point to: `leaves` leaves of a root, from any of `starts`. */
struct sl_place {
    const sl_mask *starts; /* NULL if it is exact */
    uint32_t root;
    uint8_t leaves;
    bool exact;    /* it is those leaves and no others */
    uint8_t start; /* the lowest */
};

enum sl_access_kind {
    SL_ACCESS_INITIAL, /* access 0: what a root holds before any store */
    SL_ACCESS_LOAD,
    SL_ACCESS_OUTPUT, /* an emit or the end of the program reads an output */
    SL_ACCESS_STORE,
    SL_ACCESS_UPDATE, /* an instruction that may change the place as it works */
    SL_ACCESS_PHI,
    SL_ACCESS_PASSED, /* a pool's copy gets what its sites have loaded */
    SL_ACCESS_SPOILED /* a site may have changed the place */
};

struct sl_access {
    uint8_t kind;  /* enum sl_access_kind */
    bool is_whole; /* a store to all of its root */
    uint32_t node; /* for a phi: its first entry in `phi_operands` */
    uint32_t place, segment;
    uint32_t prior; /* the store or phi that reaches it, if the root is ordered */
    uint32_t next;  /* the root's previous store, or the segment's previous phi */
};

struct sl_segment {
    uint32_t instance, block; /* the block is SL_NONE for an instance's exit */
    uint32_t first_access;
    uint32_t last_phi;
};

struct sl_node {
    uint32_t instance;
    /* A pointer's place, a load's or store's access, or a call's instance; 0 for none. Sites are
     * numbered on from the last instance. */
    uint32_t link;
};

struct sl_flow {
    const struct sl_module *m;
    const struct sl_cfg *cfg;
    SL_VECTOR(struct sl_instance) instances; /* those of the entry points first */
    struct sl_node *nodes;
    uint32_t node_count;
    struct sl_segment *segments; /* with one more at the end */
    uint32_t *segment_offset;    /* by block: its last segment within an instance */
    struct sl_graph graph;       /* of segments */
    SL_VECTOR(struct sl_root) roots;
    uint32_t outward_roots;               /* the first so many: outputs and task payloads */
    SL_VECTOR(struct sl_place) places;    /* the first stands for unknown memory */
    SL_VECTOR(struct sl_access) accesses; /* by segment; phis follow */
    sl_words phi_operands;                /* accesses, in the order of the segment's sources */
    sl_words output_reads;                /* the accesses that are SL_ACCESS_OUTPUT */
    sl_words effects;                     /* nodes that are live whatever else is */
    bool is_wide;                         /* a value or a root may have more than 64 leaves */
    uint32_t *instance_counts;            /* by function; in a pool, at least 2 */
    struct sl_pools *pools;               /* NULL for none */
    uint32_t *pointer_place; /* by id; a local pointer's is that of the instance scanned last */
};

/* Lives in scratch memory. Without `expand` every function is opaque. With `unfit`, which holds the
 * ids of functions, the others may be pooled. */
struct sl_flow *sl_build_flow(const struct sl_cfg *cfg, bool expand, const sl_words *unfit);
/* reaching.c: links each access to the store that reaches it. */
void sl_find_reaching_stores(struct sl_flow *flow);

/* Where an instruction lies in the instance's function; past its size if it is elsewhere. */
static inline size_t sl_offset_in(const struct sl_instance *in, const struct sl_inst *inst)
{
    return ((uintptr_t)inst - (uintptr_t)in->code) / sizeof *inst;
}

static inline bool sl_is_straight(const struct sl_instance *in)
{
    return in->exit_segment == SL_NONE;
}

static inline bool sl_is_pool(const struct sl_instance *in)
{
    return in->in_pool && in->call == SL_NONE;
}

/* The pooled function that an instance is part of. */
static inline uint32_t sl_pool_around(const struct sl_flow *flow, uint32_t instance)
{
    while (flow->instances.items[instance].caller != SL_NONE)
        instance = flow->instances.items[instance].caller;
    return flow->instances.items[instance].function;
}

/* For the link of a call; 0 if it is no site. */
static inline uint32_t sl_site_at(const struct sl_flow *flow, uint32_t link)
{
    return link < flow->instances.count ? 0 : link - flow->instances.count + 1;
}

static inline uint32_t sl_root_storage(const struct sl_root *root)
{
    return root->variable->op == SpvOpVariable ? root->variable->args[SL_STORAGE]
                                               : SpvStorageClassFunction;
}

/* Of a straight instance. */
static inline struct sl_inst *sl_only_return(const struct sl_instance *in)
{
    return &in->code[in->size - 2];
}

static inline bool sl_is_in(const struct sl_instance *in, const struct sl_inst *inst)
{
    return sl_offset_in(in, inst) < in->size;
}

/* For an instruction of the instance's function. */
static inline uint32_t sl_node_in(const struct sl_instance *in, const struct sl_inst *inst)
{
    return in->first_node + (uint32_t)sl_offset_in(in, inst);
}

/* SL_NONE for any other. */
static inline uint32_t sl_node_of(const struct sl_flow *flow, uint32_t instance,
                                  const struct sl_inst *inst)
{
    if (!(inst->flags & SL_LOCAL))
        return SL_NONE;
    const struct sl_instance *in = &flow->instances.items[instance];
    return sl_is_in(in, inst) ? sl_node_in(in, inst) : SL_NONE;
}

static inline struct sl_inst *sl_inst_of(const struct sl_flow *flow, uint32_t node)
{
    const struct sl_instance *in = &flow->instances.items[flow->nodes[node].instance];
    return &in->code[node - in->first_node];
}

/* The segment that holds a block's terminator. */
static inline uint32_t sl_last_segment(const struct sl_flow *flow, uint32_t instance,
                                       uint32_t block)
{
    return flow->instances.items[instance].first_segment + flow->segment_offset[block];
}

static inline uint32_t sl_first_segment(const struct sl_flow *flow, uint32_t instance,
                                        uint32_t block)
{
    const struct sl_instance *in = &flow->instances.items[instance];
    return block == flow->cfg->functions[in->function].first_block
               ? in->first_segment
               : sl_last_segment(flow, instance, block - 1) + 1;
}

static inline struct sl_place *sl_place_of(const struct sl_flow *flow,
                                           const struct sl_access *access)
{
    return &flow->places.items[access->place];
}

static inline struct sl_root *sl_root_of(const struct sl_flow *flow, const struct sl_access *access)
{
    return &flow->roots.items[sl_place_of(flow, access)->root];
}

/* SL_NONE if the code does not use that global variable. */
static inline uint32_t sl_global_root(const struct sl_flow *flow, uint32_t id)
{
    return flow->places.items[flow->pointer_place[id]].root;
}

/* The operand of the call that a parameter of an expanded instance stands for; 0 for none. */
static inline uint32_t sl_argument(const struct sl_flow *flow, uint32_t instance,
                                   const struct sl_inst *parameter)
{
    const struct sl_instance *in = &flow->instances.items[instance];
    if (in->call == SL_NONE)
        return 0;
    return sl_arg(&flow->m->code.items[in->call], sl_index(flow->m, parameter) - in->first);
}

/* The same at a site, counting from 0. */
static inline uint32_t sl_site_argument(const struct sl_flow *flow, const struct sl_site *site,
                                        uint32_t parameter)
{
    return sl_arg(sl_inst_of(flow, site->node), parameter + 1);
}

static inline const struct sl_access *sl_site_load(const struct sl_flow *flow,
                                                   const struct sl_site *site, uint32_t parameter)
{
    return &flow->accesses.items[flow->pools->loads.items[site->first_load + parameter]];
}

/* The leaves of the root that those lanes of the place may be. */
static inline sl_mask sl_lanes_in_root(const struct sl_place *place, sl_mask lanes)
{
    if (place->exact)
        return sl_up(lanes, place->start);
    sl_mask leaves = {0, 0};
    sl_for_each_lane (start, *place->starts)
        leaves = sl_or(leaves, sl_up(lanes, start));
    return leaves;
}

static inline sl_mask sl_lanes_in_place(const struct sl_place *place, sl_mask leaves)
{
    if (place->exact)
        return sl_slice(leaves, place->start, place->leaves);
    sl_mask lanes = {0, 0};
    sl_for_each_lane (start, *place->starts)
        lanes = sl_or(lanes, sl_down(leaves, start));
    return sl_and(lanes, sl_first(place->leaves));
}

static inline sl_mask sl_place_leaves(const struct sl_place *place)
{
    return sl_lanes_in_root(place, sl_first(place->leaves));
}

#endif
