/* Keeps a stage's interfaces, and the record of their changes, up to date. */
#include "analyze/stage.h"

void sl_remap_side(struct sl_stage *stage, enum sl_side side)
{
    struct sl_interface *interface = stage->sides[side] = sl_map_interface(stage->m, side);
    for (uint32_t i = 0; i < stage->held.count; i++)
        for (uint32_t v = 0; v < interface->variables.count; v++)
            interface->variables.items[v].held |=
                interface->variables.items[v].id == stage->held.items[i];
    stage->analyzed = stage->scanned = false;
}

void sl_hold(struct sl_stage *stage, struct sl_variable *variable)
{
    if (!variable->held)
        sl_push(&stage->m->context->lasting, stage->held, variable->id);
    variable->held = true;
}

static bool has_place(const struct sl_destiny *destiny)
{
    return destiny->fate != SPVLINK_FATE_REMOVED && destiny->fate != SPVLINK_FATE_CONSTANT;
}

void sl_record_moves(struct sl_stage *stage, enum sl_side side, const uint32_t *new_indices)
{
    const struct sl_interface *now = stage->sides[side];
    for (uint32_t i = 0; stage->destinies[side] && i < stage->originals[side]->slots.count; i++) {
        struct sl_destiny *destiny = &stage->destinies[side][i];
        if (!has_place(destiny))
            continue;
        const struct sl_slot *slot =
            sl_find_slot(now, destiny->index, stage->originals[side]->slots.items[i].qualifiers);
        if (slot && new_indices)
            destiny->index = new_indices[slot - now->slots.items];
        if (!slot || destiny->index == SL_NONE)
            *destiny = (struct sl_destiny){SPVLINK_FATE_REMOVED, SL_NONE, 0};
    }
}

void sl_record_substitute(struct sl_stage *stage, const struct sl_slot *slot,
                          struct sl_destiny destiny)
{
    struct sl_destiny *destinies = stage->destinies[SL_INPUTS];
    for (uint32_t i = 0; destinies && i < stage->originals[SL_INPUTS]->slots.count; i++) {
        const uint32_t qualifiers = stage->originals[SL_INPUTS]->slots.items[i].qualifiers;
        if (has_place(&destinies[i]) && destinies[i].index == slot->index &&
            !((qualifiers ^ slot->qualifiers) & SL_PATCH))
            destinies[i] = destiny;
    }
}
