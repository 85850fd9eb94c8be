/* Close the holes between a boundary's locations, since device limits count the highest.
 *
 * Only Location decorations change, on every stage alike. The locations that one variable or
 * block member spans move together, and so does whatever shares them. Outputs that the caller
 * keeps stay in place, as do blocks whose type, and so whose members' locations, another variable
 * has too. A boundary with an open end, an array that may grow, or a struct that has a Location
 * within a block, is left alone.
 */
#include "varyings/varyings.h"

#include "analyze/needs.h"
#include "edit/edit.h"
#include "ir/limits.h"

struct place {
    bool is_used, joins_previous, is_anchored, is_taken;
    uint16_t moved_to;
};

/* The type whose members have locations, or NULL. */
static const struct sl_inst *located_block(const struct sl_module *m,
                                           const struct sl_variable *variable)
{
    const struct sl_inst *type = sl_without_arrays(m, sl_def(m, variable->type));
    return sl_any_member_has(m, type->id, SpvDecorationLocation) ? type : NULL;
}

static bool shares_block(const struct sl_module *m, const struct sl_variable *variable)
{
    const struct sl_inst *block = located_block(m, variable);
    for (uint32_t i = 0; block && i < m->interface.count; i++) {
        const struct sl_inst *other = sl_def(m, m->interface.items[i]);
        if (other->id != variable->id && sl_without_arrays(m, sl_pointee(m, other)) == block)
            return true;
    }
    return false;
}

/* Whether the slot is the first of a member that has its own Location. */
static bool starts_anew(const struct sl_module *m, const struct sl_variable *variable,
                        const struct sl_slot *slot)
{
    const struct sl_inst *type = sl_def(m, variable->type);
    for (uint32_t i = 0; type->op == SpvOpTypeStruct && i < type->count; i++)
        if (sl_decoration(m, type->id, i, SpvDecorationLocation) == slot->index / 4U)
            return true;
    return false;
}

static void note_places(struct place *places, const struct sl_stage *stage, enum sl_side side)
{
    const struct sl_interface *interface = stage->sides[side];
    sl_for_each (const struct sl_variable *variable, interface->variables) {
        if (variable->gone || !variable->slot_count)
            continue;
        const struct sl_slot *slots = sl_slots_of(interface, variable);
        const bool is_anchored =
            sl_contains(stage->demands.kept, variable->id) || shares_block(stage->m, variable);
        for (uint32_t i = 0; i < variable->slot_count; i++) {
            struct place *place = &places[slots[i].index / 4];
            place->is_used = true;
            place->is_anchored |= is_anchored;
            place->joins_previous |= i && slots[i - 1].index / 4 + 1 == slots[i].index / 4 &&
                                     !starts_anew(stage->m, variable, &slots[i]);
        }
    }
}

/* The lowest free run of `length` locations. */
static uint32_t find_room(const struct place *places, uint32_t length)
{
    uint32_t first = 0;
    for (uint32_t at = 0; at < first + length; at++)
        if (places[at].is_taken)
            first = at + 1;
    return first;
}

/* Each run takes the lowest room that is left; its own is always free. */
static bool plan_moves(struct place *places, uint32_t count)
{
    bool moves = false;
    for (int are_anchored = 1; are_anchored >= 0; are_anchored--) {
        for (uint32_t first = 0, end = 0; first < count; first = end) {
            bool is_anchored = places[first].is_anchored;
            for (end = first + 1; end < count && places[end].joins_previous; end++)
                is_anchored |= places[end].is_anchored;
            if (!places[first].is_used || is_anchored != are_anchored)
                continue;
            const uint32_t room = is_anchored ? first : find_room(places, end - first);
            for (uint32_t i = 0; i < end - first; i++) {
                places[first + i].moved_to = (uint16_t)(room + i);
                places[room + i].is_taken = true;
            }
            moves |= room != first;
        }
    }
    return moves;
}

static void move_decoration(struct sl_module *m, const struct place *places, uint32_t id,
                            uint32_t member)
{
    const uint32_t location = sl_decoration(m, id, member, SpvDecorationLocation);
    if (location < SL_MAX_LOCATIONS && places[location].is_used &&
        places[location].moved_to != location)
        sl_change_decoration(m, id, member, SpvDecorationLocation, places[location].moved_to);
}

static void move_side(const struct place *places, struct sl_stage *stage, enum sl_side side)
{
    struct sl_module *m = stage->m;
    const struct sl_interface *interface = stage->sides[side];
    uint32_t *indices = sl_array(&m->context->scratch, uint32_t, interface->slots.count);
    bool moves = false;
    for (uint32_t i = 0; i < interface->slots.count; i++) {
        const struct sl_slot *slot = &interface->slots.items[i];
        indices[i] = places[slot->index / 4].moved_to * 4U + slot->index % 4;
        moves |= indices[i] != slot->index && !sl_variable_of(interface, slot)->gone;
    }
    if (!moves)
        return;
    sl_record_moves(stage, side, indices);
    sl_for_each (const struct sl_variable *variable, interface->variables) {
        if (variable->gone || !variable->slot_count)
            continue;
        const struct sl_inst *block = located_block(m, variable);
        move_decoration(m, places, variable->id, SL_WHOLE);
        for (uint32_t member = 0; block && member < block->count; member++)
            move_decoration(m, places, block->id, member);
    }
    sl_remap_declarations(stage, side);
}

/* Past the highest location; 0 if none may move. */
static uint32_t movable_span(const struct sl_boundary *boundary)
{
    uint32_t span = 0;
    sl_for_each_stage (stage, side, boundary) {
        if (stage->facing[side].is_open || stage->demands.absent_consumer ||
            stage->sides[side]->grows || sl_has_located_struct(stage->sides[side]) ||
            (stage->flags & (SPVLINK_OPTIMIZE | SPVLINK_NO_PACK)) != SPVLINK_OPTIMIZE)
            return 0;
        span = SL_MAX(span, stage->sides[side]->locations);
    }
    return span;
}

bool sl_compact_locations(const struct sl_boundary *boundary)
{
    const sl_stage_list *stages = boundary->stages;
    const uint32_t span = movable_span(boundary);
    if (span < 2)
        return false;
    struct place *places = sl_zeroed(&stages[SL_OUTPUTS].items[0]->m->context->scratch,
                                     struct place, SL_MAX_LOCATIONS);
    sl_for_each_stage (stage, side, boundary)
        note_places(places, stage, side);
    if (!plan_moves(places, span))
        return false;
    sl_for_each_stage (stage, side, boundary)
        move_side(places, stage, side);
    return true;
}
