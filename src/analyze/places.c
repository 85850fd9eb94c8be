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

/* Goes on from the operand `at`, an index into `type`, where the place is not exact. */
static SL_APART void spread(const struct sl_scanner *b, const struct sl_inst *chain, uint32_t at,
                            const struct sl_inst *type, struct sl_place *place)
{
    const struct sl_module *m = b->m;
    sl_mask starts = sl_lanes_in_root(place, sl_leaf(0));
    for (; at < chain->count; at++) {
        const uint32_t index = sl_constant_index(m, chain->args[at]);
        const struct sl_inst *part = sl_part_type(m, type, index);
        if (index < sl_part_count(m, type))
            starts = sl_up(starts, sl_part_leaf(m, type, index));
        else if (part->leaves)
            starts = sl_repeat(starts, part->leaves, type->leaves / part->leaves);
        type = part;
    }
    *place =
        (struct sl_place){.starts = memcpy(sl_array(b->arena, sl_mask, 1), &starts, sizeof starts),
                          .root = place->root,
                          .leaves = type->leaves,
                          .start = (uint8_t)sl_next_lane(starts, 0)};
}

uint32_t sl_chain_place(struct sl_scanner *b, const struct sl_inst *chain)
{
    const struct sl_module *m = b->m;
    const uint32_t base = sl_operand_place(b, chain, 0);
    if (!base)
        return 0;
    const struct sl_place whole = b->flow->places.items[base];
    sl_push(b->arena, b->flow->places, whole);
    struct sl_place *place = &b->flow->places.items[b->flow->places.count - 1];
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, chain, 0));

    uint32_t at = 1;
    for (; at < chain->count && whole.exact && !(type->flags & SL_OVERLAID); at++) {
        const uint32_t index = sl_constant_index(m, chain->args[at]);
        if (index >= sl_part_count(m, type))
            break;
        const uint32_t start = place->start + sl_part_leaf(m, type, index);
        place->start = (uint8_t)SL_MIN(start, SL_MAX_LEAVES);
        type = sl_part_type(m, type, index);
    }
    place->leaves = type->leaves;
    if (at < chain->count)
        spread(b, chain, at, type, place);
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
