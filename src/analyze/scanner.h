/* What the files that build a flow share. */
#ifndef SL_SCANNER_H
#define SL_SCANNER_H

#include "analyze/instances.h"
#include "ir/types.h"

struct sl_scanner {
    struct sl_flow *flow;
    const struct sl_module *m;
    const struct sl_cfg *cfg;
    struct sl_arena *arena;
    struct sl_expansion calls;
    sl_words outputs; /* the places of the outputs */
    size_t output_reads_left;
    bool workgroup_is_opaque;
    /* While scanning. */
    uint32_t *first_edge, *targets;
    uint32_t instance, segment, next_callee, edge;
    bool in_opaque;
    uint32_t sizes; /* the leaf counts that were met, joined by or */
};

/* places.c: each place is 0 for memory that is not followed. */
uint32_t sl_global_place(struct sl_scanner *b, const struct sl_inst *variable);
uint32_t sl_chain_place(struct sl_scanner *b, const struct sl_inst *chain);
/* For the pointers among the operands, starting at `from`. */
void sl_let_escape(struct sl_scanner *b, const struct sl_inst *inst, uint32_t from);

/* sites.c: returns the call's link. */
uint32_t sl_scan_site(struct sl_scanner *b, const struct sl_inst *call, uint32_t node,
                      uint32_t function);
/* At the start of a pool's first segment. */
void sl_copy_arguments(struct sl_scanner *b, const struct sl_instance *pool);
void sl_finish_pools(struct sl_flow *flow);

static SL_INLINE uint32_t sl_add_root(struct sl_scanner *b, const struct sl_inst *variable,
                                      uint32_t instance, bool ordered)
{
    struct sl_flow *flow = b->flow;
    const uint32_t index = flow->places.count;
    sl_reserve(b->arena, flow->places, (size_t)index + 1);
    sl_reserve(b->arena, flow->roots, (size_t)flow->roots.count + 1);
    struct sl_place *place = &flow->places.items[flow->places.count++];
    place->starts = NULL;
    place->root = flow->roots.count;
    place->leaves = sl_pointee(b->m, variable)->leaves;
    place->exact = true;
    place->start = 0;
    b->sizes |= place->leaves;
    struct sl_root *root = &flow->roots.items[flow->roots.count++];
    root->variable = variable;
    root->instance = instance;
    root->place = index;
    root->last_store = 0;
    root->written_in = root->home = SL_NONE;
    root->ordered = ordered;
    root->escapes = root->crosses = false;
    return index;
}

static SL_INLINE uint32_t sl_operand_place(struct sl_scanner *b, const struct sl_inst *inst,
                                           uint32_t at)
{
    const uint32_t id = inst->args[at] < b->m->ids.count ? inst->args[at] : 0;
    const uint32_t place = b->flow->pointer_place[id];
    if (place && !b->in_opaque)
        return place;
    const struct sl_inst *def = b->m->defs[id];
    return def->op == SpvOpVariable && !(def->flags & SL_LOCAL) ? sl_global_place(b, def) : place;
}

static SL_INLINE uint32_t sl_define_pointer(struct sl_scanner *b, const struct sl_inst *inst,
                                            uint32_t place)
{
    return b->flow->pointer_place[inst->id] = place;
}

static SL_INLINE uint32_t sl_add_access(struct sl_scanner *b, enum sl_access_kind kind,
                                        uint32_t node, uint32_t place)
{
    struct sl_flow *flow = b->flow;
    if (!place)
        return 0;
    const uint32_t index = flow->accesses.count;
    const uint32_t segment = b->segment;
    struct sl_root *root = &flow->roots.items[flow->places.items[place].root];
    const bool is_whole = kind == SL_ACCESS_STORE && place == root->place;
    sl_reserve(b->arena, flow->accesses, (size_t)index + 1);
    flow->accesses.count = index + 1;
    /* Field by field, since a compound literal would be zeroed and then copied. */
    struct sl_access *access = &flow->accesses.items[index];
    access->kind = (uint8_t)kind;
    access->is_whole = is_whole;
    access->node = node;
    access->place = place;
    access->segment = segment;
    access->prior = root->last_store; /* see sl_find_reaching_stores */
    access->next = kind >= SL_ACCESS_STORE ? root->last_store : 0;

    if (is_whole) {
        root->written_in = segment;
        root->home = sl_pick(root->last_store | root->crosses, root->home, segment);
    } else {
        root->crosses |= root->written_in != segment;
    }
    if (kind >= SL_ACCESS_STORE)
        root->last_store = index;
    return index;
}

#endif
