/* Groups a boundary's variables into varyings, and splits those into parts. */
#include "varyings/layout.h"

#include "edit/variables.h"

static uint32_t number_variables(struct sl_layout *layout)
{
    uint32_t count = 0;
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        const sl_stage_list *stages = &layout->boundary->stages[side];
        layout->first_variable[side] = sl_array(layout->arena, uint32_t, stages->count);
        for (uint32_t i = 0; i < stages->count; i++) {
            layout->first_variable[side][i] = count;
            count += stages->items[i]->sides[side]->variables.count;
        }
    }
    return count;
}

static void join_facing(const struct sl_layout *layout, uint32_t *groups, uint32_t c)
{
    const struct sl_stage *consumer = layout->boundary->stages[SL_INPUTS].items[c];
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    sl_for_each_value (const struct sl_stage *producer, consumer->facing[SL_INPUTS].partners) {
        for (uint32_t v = 0; v < inputs->variables.count; v++) {
            const struct sl_variable *input = &inputs->variables.items[v];
            const struct sl_slot *facing =
                input->slot_count && !input->gone
                    ? sl_facing_slot(producer->sides[SL_OUTPUTS], sl_slots_of(inputs, input))
                    : NULL;
            if (!facing)
                continue;
            const uint32_t first =
                layout->first_variable[SL_OUTPUTS][producer->facing[SL_OUTPUTS].index];
            const uint32_t group = sl_find_group(groups, first + facing->variable);
            groups[sl_find_group(groups, layout->first_variable[SL_INPUTS][c] + v)] = group;
        }
    }
}

static bool must_stay_whole(const struct sl_stage *stage, enum sl_side side,
                            const struct sl_variable *variable)
{
    const uint32_t flags = sl_def(stage->m, variable->type)->flags;
    return stage->facing[side].is_open || variable->is_frozen || variable->grows ||
           variable->use.escapes || variable->use.initialized || !(flags & SL_PLAIN) ||
           (flags & SL_OVERLAID) || (variable->qualifiers & (SL_CAPTURED | SL_OTHER_STREAM)) ||
           (sl_needs_copy(stage, side, variable) && !sl_can_make_private(stage->m, variable));
}

static bool interpolate_alike(const struct sl_varying *varying,
                              const struct sl_interface *interface,
                              const struct sl_variable *variable)
{
    const struct sl_slot *a = sl_slots_of(varying->consumer_interface, varying->consumer);
    const struct sl_slot *b = sl_slots_of(interface, variable);
    for (uint32_t i = 0; i < SL_MIN(varying->consumer->slot_count, variable->slot_count); i++)
        if ((a[i].qualifiers ^ b[i].qualifiers) & SL_INTERPOLATION)
            return false;
    return true;
}

static void add_member(struct sl_varying *varying, const struct sl_stage *stage, enum sl_side side,
                       const struct sl_variable *variable)
{
    const struct sl_interface *interface = stage->sides[side];
    varying->differs_in_length |=
        varying->variable && variable->leaves != varying->variable->leaves;
    if (!varying->variable || variable->leaves > varying->variable->leaves) {
        varying->stage = stage;
        varying->interface = interface;
        varying->variable = variable;
    }
    if (side == SL_INPUTS) {
        varying->keeps_location |=
            varying->consumer && !interpolate_alike(varying, interface, variable);
        if (!varying->consumer || variable->leaves > varying->consumer->leaves) {
            varying->consumer = variable;
            varying->consumer_interface = interface;
        }
    }
    varying->keeps_location |=
        !(stage->flags & SPVLINK_OPTIMIZE) || (stage->flags & SPVLINK_NO_PACK);
    varying->has_located_struct |= variable->has_located_struct;
    varying->keeps_type |= must_stay_whole(stage, side, variable);
    varying->needed = sl_or(varying->needed, sl_needed_by(stage, variable));
    varying->tied = sl_or(varying->tied, variable->use.tied);
    varying->lane_indexed = sl_or(varying->lane_indexed, variable->use.lane_indexed);
}

static void add_members(struct sl_layout *layout, uint32_t *groups, uint32_t *varying_of_group,
                        enum sl_side side, uint32_t stage_at)
{
    struct sl_stage *stage = layout->boundary->stages[side].items[stage_at];
    const struct sl_interface *interface = stage->sides[side];
    sl_ensure_scanned(stage);
    for (uint32_t v = 0; v < interface->variables.count; v++) {
        const struct sl_variable *variable = &interface->variables.items[v];
        const uint32_t at = layout->first_variable[side][stage_at] + v;
        if (variable->gone || !variable->slot_count)
            continue;
        uint32_t *varying = &varying_of_group[sl_find_group(groups, at)];
        if (*varying == SL_NONE) {
            *varying = layout->varyings.count;
            sl_push(layout->arena, layout->varyings, (struct sl_varying){0});
        }
        layout->varying_of[at] = *varying;
        add_member(&layout->varyings.items[*varying], stage, side, variable);
    }
}

static void find_varyings(struct sl_layout *layout)
{
    const uint32_t count = number_variables(layout);
    uint32_t *groups = sl_array(layout->arena, uint32_t, count);
    uint32_t *varying_of_group = sl_array(layout->arena, uint32_t, count);
    layout->varying_of = sl_array(layout->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        groups[i] = i;
        varying_of_group[i] = layout->varying_of[i] = SL_NONE;
    }
    for (uint32_t c = 0; c < layout->boundary->stages[SL_INPUTS].count; c++)
        join_facing(layout, groups, c);
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
        for (uint32_t stage_at = 0; stage_at < layout->boundary->stages[side].count; stage_at++)
            add_members(layout, groups, varying_of_group, side, stage_at);
}

/* The first slot of a leaf or, past the last leaf, of the last. */
static const struct sl_slot *slot_of(const struct sl_interface *interface,
                                     const struct sl_variable *variable, uint32_t leaf)
{
    const struct sl_slot *slots = sl_slots_of(interface, variable);
    uint32_t at = 0;
    while (at + 1 < variable->slot_count && slots[at].leaf < leaf)
        at++;
    return &slots[at];
}

static void add_part(struct sl_layout *layout, struct sl_varying *varying, enum sl_part_kind kind,
                     const struct sl_inst *type, uint32_t leaf, const char *suffix)
{
    const struct sl_module *m = varying->stage->m;
    const struct sl_inst *vector = kind == SL_PART_ARRAY ? sl_part_type(m, type, 0) : type;
    const struct sl_slot *first = slot_of(varying->interface, varying->variable, leaf);
    const struct sl_slot *last =
        slot_of(varying->interface, varying->variable, leaf + type->leaves - 1);
    const sl_mask needed = sl_slice(varying->needed, leaf, type->leaves);
    struct sl_part part = {
        .kind = kind,
        .varying = (uint32_t)(varying - layout->varyings.items),
        .first_leaf = leaf,
        .leaves = type->leaves,
        .width = vector->leaves,
        .lanes = kind == SL_PART_WHOLE ? 0 : (uint32_t)sl_overlay(needed, vector->leaves).low,
        .index = first->index,
        .span = last->index / 4U - first->index / 4U + 1,
        .scalar = first->scalar,
        .qualifiers = slot_of(varying->consumer_interface, varying->consumer, leaf)->qualifiers,
        .is_signed = sl_arg(sl_lane_type(m, vector), 1),
        .suffix = suffix};
    /* A long 64-bit vector has two locations, and may need only one of them. */
    if (kind == SL_PART_VECTOR && part.span == 2 && sl_count_lanes(part.lanes) <= 2) {
        part.index += part.lanes & 3 ? 0 : 4;
        part.span = 1;
    }
    sl_push(layout->arena, layout->parts, part);
}

static const char *part_suffix(const struct sl_layout *layout, const struct sl_module *m,
                               const struct sl_inst *type, uint32_t index, const char *suffix)
{
    const char *name =
        type->op == SpvOpTypeStruct ? sl_name(layout->arena, m, type->id, index) : "";
    return *name ? sl_format(layout->arena, "%.200s_%.50s", suffix, name)
                 : sl_format(layout->arena, "%.200s_%u", suffix, index);
}

static void split(struct sl_layout *layout, struct sl_varying *varying, const struct sl_inst *type,
                  uint32_t leaf, const char *suffix)
{
    const struct sl_module *m = varying->stage->m;
    const sl_mask range = sl_range(leaf, type->leaves);
    const sl_mask later = sl_without(range, sl_leaf(leaf));
    const bool is_tied = sl_any(later) && !sl_any(sl_without(later, varying->tied));
    const struct sl_inst *element = sl_part_type(m, type, 0);
    const uint32_t element_width = sl_width(sl_lane_type(m, element));
    if (!sl_any(sl_and(range, varying->needed)))
        return;

    if (is_tied) {
        const bool has_free_lanes = type->op != SpvOpTypeStruct && element_width &&
                                    element_width < 64 &&
                                    !sl_any(sl_and(range, varying->lane_indexed));
        add_part(layout, varying, has_free_lanes ? SL_PART_ARRAY : SL_PART_WHOLE, type, leaf,
                 suffix);
        varying->keeps_type |= !has_free_lanes && type->leaves == varying->variable->leaves;
    } else if (sl_width(sl_lane_type(m, type))) {
        add_part(layout, varying, SL_PART_VECTOR, type, leaf, suffix);
    } else {
        for (uint32_t i = 0; i < sl_part_count(m, type); i++)
            split(layout, varying, sl_part_type(m, type, i), leaf + sl_part_leaf(m, type, i),
                  part_suffix(layout, m, type, i, suffix));
    }
}

static void find_parts(struct sl_layout *layout, struct sl_varying *varying)
{
    varying->keeps_type |= !varying->consumer || !sl_any(varying->needed);
    /* A run-time lane counts in the vector as its own stage declares it. */
    varying->keeps_type |= varying->differs_in_length && sl_any(varying->tied);
    varying->first_part = layout->parts.count;
    if (!varying->keeps_type)
        split(layout, varying, sl_def(varying->stage->m, varying->variable->type), 0, "");
    if (varying->keeps_type)
        layout->parts.count = varying->first_part;
    varying->end_part = layout->parts.count;
    varying->first_move = layout->move_count;
    layout->move_count += varying->variable->leaves;
}

struct sl_layout *sl_start_layout(const struct sl_boundary *boundary)
{
    struct sl_arena *arena = &boundary->stages[SL_OUTPUTS].items[0]->m->context->scratch;
    struct sl_layout *layout = sl_array(arena, struct sl_layout, 1);
    *layout = (struct sl_layout){.boundary = boundary, .arena = arena};
    find_varyings(layout);
    sl_for_each (struct sl_varying *varying, layout->varyings)
        find_parts(layout, varying);
    if (sl_find_interleaved(layout)) {
        layout->parts.count = layout->move_count = 0;
        sl_for_each (struct sl_varying *varying, layout->varyings)
            find_parts(layout, varying);
    }
    layout->moves = sl_array(arena, struct sl_move, layout->move_count);
    sl_clear_layout(layout);
    return layout;
}

void sl_clear_layout(struct sl_layout *layout)
{
    layout->pieces.count = 0;
    memset(layout->moves, 0xFF, layout->move_count * sizeof *layout->moves);
    sl_for_each (struct sl_varying *varying, layout->varyings)
        varying->rewrites = false;
}

void sl_place_alone(struct sl_layout *layout, uint32_t p)
{
    const struct sl_part *part = &layout->parts.items[p];
    const struct sl_varying *varying = &layout->varyings.items[part->varying];
    for (uint32_t i = 0; i < part->leaves; i++) {
        const uint32_t lane = part->kind == SL_PART_WHOLE ? 0 : i % part->width;
        if (part->kind == SL_PART_WHOLE || (part->lanes >> lane & 1))
            *sl_move_of(layout, varying, part->first_leaf + i) = (struct sl_move){
                layout->pieces.count, sl_count_lanes(part->lanes & ((1U << lane) - 1))};
    }
    sl_push(layout->arena, layout->pieces,
            (struct sl_piece){
                .part = p, .index = part->index, .lane_count = sl_count_lanes(part->lanes)});
}

const char *sl_part_name(const struct sl_layout *layout, const struct sl_part *part,
                         const struct sl_module *m, const struct sl_variable *variable)
{
    /* A block matches by its type's name, which both sides therefore share. */
    const bool is_block = sl_has_decoration(m, variable->type, SpvDecorationBlock);
    const char *name =
        sl_name(layout->arena, m, is_block ? variable->type : variable->id, SL_WHOLE);
    return *name && *part->suffix ? sl_format(layout->arena, "%.100s%s", name, part->suffix) : name;
}

const char *sl_shared_part_name(const struct sl_layout *layout, const struct sl_part *part)
{
    const struct sl_varying *varying = &layout->varyings.items[part->varying];
    return sl_part_name(layout, part, varying->stage->m, varying->variable);
}

uint32_t sl_new_index(const struct sl_layout *layout, const struct sl_varying *varying,
                      const struct sl_interface *interface, const struct sl_slot *slot)
{
    if (!varying->rewrites)
        return slot->index;
    const struct sl_move *move = sl_move_of(layout, varying, slot->leaf);
    if (move->piece == SL_NONE)
        return SL_NONE;
    const struct sl_piece *piece = &layout->pieces.items[move->piece];
    const struct sl_part *part = &layout->parts.items[piece->part];
    if (part->kind == SL_PART_WHOLE)
        return slot->index;
    if (part->kind == SL_PART_ARRAY)
        return piece->index + (slot->leaf - part->first_leaf) / part->width * 4 + move->lane;
    return piece->index + move->lane * sl_lane_step(slot->scalar) +
           sl_is_upper_half(interface, slot);
}
