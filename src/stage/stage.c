/* Keeps a stage's interfaces, and the record of their changes, up to date. */
#include "stage/stage.h"

void sl_remap_side(struct sl_stage *stage, enum sl_side side)
{
    struct sl_interface *interface = stage->sides[side] = sl_map_interface(stage->m, side);
    sl_for_each (struct sl_variable *variable, interface->variables)
        variable->is_frozen |= sl_contains(stage->frozen, variable->id);
    stage->analyses = 0;
}

void sl_remap_declarations(struct sl_stage *stage, enum sl_side side)
{
    const struct sl_interface *old = stage->sides[side];
    sl_remap_side(stage, side);
    struct sl_interface *now = stage->sides[side];
    sl_for_each (struct sl_variable *variable, now->variables) {
        sl_for_each (const struct sl_variable *was, old->variables) {
            if (was->id == variable->id) {
                variable->live = was->live;
                variable->read_back = was->read_back;
            }
        }
    }
}

void sl_freeze(struct sl_stage *stage, struct sl_variable *variable)
{
    if (!variable->is_frozen)
        sl_push(&stage->m->context->lasting, stage->frozen, variable->id);
    variable->is_frozen = true;
}

static bool has_place(const struct sl_outcome *outcome)
{
    return outcome->index != SL_NONE;
}

void sl_record_moves(struct sl_stage *stage, enum sl_side side, const uint32_t *new_indices)
{
    const struct sl_interface *now = stage->sides[side];
    for (uint32_t i = 0;
         stage->history[side].outcomes && i < stage->history[side].original->slots.count; i++) {
        struct sl_outcome *outcome = &stage->history[side].outcomes[i];
        if (!has_place(outcome))
            continue;
        const struct sl_slot *slot = sl_find_slot(
            now, outcome->index, stage->history[side].original->slots.items[i].qualifiers);
        if (slot && new_indices)
            outcome->index = new_indices[slot - now->slots.items];
        if (!slot || outcome->index == SL_NONE)
            *outcome = (struct sl_outcome){SPVLINK_FATE_REMOVED, SL_NONE, 0};
    }
}

void sl_record_substitute(struct sl_stage *stage, const struct sl_slot *slot,
                          struct sl_outcome outcome)
{
    struct sl_outcome *outcomes = stage->history[SL_INPUTS].outcomes;
    for (uint32_t i = 0; outcomes && i < stage->history[SL_INPUTS].original->slots.count; i++) {
        const uint32_t qualifiers = stage->history[SL_INPUTS].original->slots.items[i].qualifiers;
        if (has_place(&outcomes[i]) && outcomes[i].index == slot->index &&
            !((qualifiers ^ slot->qualifiers) & SL_PATCH))
            outcomes[i] = outcome;
    }
}

void sl_demand_colors(const spvlink_options *options, struct sl_demands *demands)
{
    enum { ALL_COMPONENTS = 15, ALPHA = 8 };
    if (!(options->flags & SPVLINK_KNOWN_TARGETS)) {
        memset(demands->colors, ALL_COMPONENTS, sizeof demands->colors);
        return;
    }
    for (size_t i = 0; i < SL_MIN(options->color_target_count, SL_COLOR_TARGETS); i++) {
        const spvlink_color_target *target = &options->color_targets[i];
        const uint8_t written = target->write_mask & ALL_COMPONENTS;
        demands->colors[i][0] |= written;
        if (written && target->blends) {
            demands->colors[i][0] |= ALPHA;
            demands->colors[i][1] |= written | ALPHA;
        }
    }
    if (options->flags & SPVLINK_ALPHA_TO_COVERAGE)
        demands->colors[0][0] |= ALPHA;
}
