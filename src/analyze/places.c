/* Which leaves of which variable a pointer may point to. */
#include "analyze/scanner.h"
#include "stage/kinds.h"

static uint32_t add_global_root(struct sl_scanner *b, const struct sl_inst *variable)
{
    switch (variable->args[SL_STORAGE]) {
    case SpvStorageClassPrivate:
        return sl_add_root(b, variable, SL_NONE, true);
    case SpvStorageClassOutput:
        return sl_add_root(b, variable, SL_NONE, !sl_kind_has(b->m, SL_SHARES_OUTPUTS));
    case SpvStorageClassWorkgroup:
        return b->workgroup_is_opaque ? 0 : sl_add_root(b, variable, SL_NONE, false);
    case SpvStorageClassInput:
    case SpvStorageClassTaskPayloadWorkgroupEXT:
        return sl_add_root(b, variable, SL_NONE, false);
    default:
        return 0;
    }
}

uint32_t sl_global_place(struct sl_scanner *b, const struct sl_inst *variable)
{
    struct sl_flow *flow = b->flow;
    if (!flow->pointer_place[variable->id])
        flow->pointer_place[variable->id] = add_global_root(b, variable);
    const uint32_t place = flow->pointer_place[variable->id];
    if (place && b->in_opaque)
        flow->roots.items[flow->places.items[place].root].ordered = false;
    return place;
}

uint32_t sl_chain_place(struct sl_scanner *b, const struct sl_inst *chain)
{
    const struct sl_module *m = b->m;
    const uint32_t base = sl_operand_place(b, chain, 0);
    if (!base)
        return 0;
    sl_mask starts = b->flow->places.items[base].starts;
    bool exact = b->flow->places.items[base].exact;
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, chain, 0));

    for (uint32_t at = 1; at < chain->count; at++) {
        const uint32_t index = sl_constant_index(m, chain->args[at]);
        const struct sl_inst *part = sl_part_type(m, type, index);
        const bool is_known = index < sl_part_count(m, type);
        exact &= is_known && !(type->flags & SL_OVERLAID);
        if (is_known)
            starts = sl_up(starts, sl_part_leaf(m, type, index));
        else if (part->leaves)
            starts = sl_repeat(starts, part->leaves, type->leaves / part->leaves);
        type = part;
    }
    sl_push(b->arena, b->flow->places,
            (struct sl_place){.starts = starts,
                              .root = b->flow->places.items[base].root,
                              .leaves = type->leaves,
                              .exact = exact,
                              .start = (uint8_t)sl_next_lane(starts, 0)});
    return b->flow->places.count - 1;
}

void sl_let_escape(struct sl_scanner *b, const struct sl_inst *inst, uint32_t from)
{
    for (uint32_t at = from; at < inst->count; at++) {
        const uint32_t place = sl_is_id(inst, at) ? sl_operand_place(b, inst, at) : 0;
        if (place) {
            struct sl_root *root = &b->flow->roots.items[b->flow->places.items[place].root];
            root->escapes = true;
            root->ordered = false;
        }
    }
}
