/* Pack varyings into the fewest locations, as whole vectors.
 *
 * Lanes share a location only if they agree in scalar type, rate and the
 * consumer's interpolation, so each arrives as it did. A vector is split only
 * where that saves a location, and only then does a relaxed lane join precise ones. What keeps its
 * type, or has a run-time index, keeps its locations to itself. A boundary is left alone unless
 * some producer saves a location and none needs more, or a higher one. So is one on which a struct
 * within a block has a Location.
 */
#include "varyings/layout.h"
#include "varyings/varyings.h"

#include <stdlib.h>

struct candidate {
    uint32_t key, size, part;
    bool is_relaxed;
};

struct packer {
    struct sl_layout *layout;
    SL_VECTOR(struct candidate) candidates;
    bool *taken; /* by location */
    bool interpolates;
};

static uint32_t capacity_of(const struct sl_part *part)
{
    return 4 / sl_lane_step(part->scalar);
}

static uint32_t shared_qualifiers(const struct packer *p, const struct sl_part *part)
{
    return part->qualifiers & (SL_RATE | (p->interpolates ? SL_INTERPOLATION : 0));
}

static int compare_candidates(const void *a, const void *b)
{
    const struct candidate *x = a;
    const struct candidate *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    if (x->is_relaxed != y->is_relaxed)
        return x->is_relaxed ? 1 : -1;
    if (x->size != y->size)
        return x->size > y->size ? -1 : 1;
    return x->part < y->part ? -1 : 1;
}

static void reserve_unchanged(struct packer *p, enum sl_side side, uint32_t stage_at)
{
    const struct sl_interface *interface =
        p->layout->boundary->stages[side].items[stage_at]->sides[side];
    sl_for_each (const struct sl_slot *slot, interface->slots) {
        const struct sl_varying *varying = sl_varying_of(p->layout, side, stage_at, slot->variable);
        if (varying && varying->keeps_type)
            p->taken[slot->index / 4] = true;
    }
}

/* Full vectors gain nothing by moving, so they too stay where they are. */
static void choose_candidates(struct packer *p)
{
    struct sl_layout *layout = p->layout;
    for (uint32_t i = 0; i < layout->parts.count; i++) {
        const struct sl_part *part = &layout->parts.items[i];
        const uint32_t size = sl_count_lanes(part->lanes);
        if (part->kind == SL_PART_VECTOR && size % capacity_of(part) &&
            !layout->varyings.items[part->varying].keeps_location) {
            sl_push(layout->arena, p->candidates,
                    (struct candidate){shared_qualifiers(p, part) << 8 | part->scalar, size, i,
                                       part->qualifiers & SL_RELAXED});
            continue;
        }
        sl_place_alone(layout, i);
        for (uint32_t at = 0; at < part->span; at++)
            p->taken[part->index / 4 + at] = true;
    }
    if (p->candidates.count)
        qsort(p->candidates.items, p->candidates.count, sizeof *p->candidates.items,
              compare_candidates);
}

/* Moves as many of the part's `*lanes` into the piece as fit. */
static void fill(struct packer *p, uint32_t index, uint32_t part_index, uint32_t *lanes)
{
    struct sl_layout *layout = p->layout;
    struct sl_piece *piece = &layout->pieces.items[index];
    const struct sl_part *part = &layout->parts.items[part_index];
    const struct sl_varying *varying = &layout->varyings.items[part->varying];
    const char *name = sl_shared_part_name(layout, part);
    const bool is_split =
        *lanes != part->lanes || sl_count_lanes(*lanes) > capacity_of(part) - piece->lane_count;
    char letters[6] = {is_split && *name ? '_' : '\0'};

    piece->shared = is_split || piece->lane_count;
    if (!piece->lane_count) {
        piece->part = part_index;
        piece->qualifiers = shared_qualifiers(p, part) | SL_RELAXED;
    }
    piece->qualifiers &= part->qualifiers | ~(uint32_t)SL_RELAXED;
    for (int letter = 1; *lanes && piece->lane_count < capacity_of(part); *lanes &= *lanes - 1) {
        const uint32_t lane = sl_lowest_bit(*lanes);
        letters[letter++] = "xyzw"[lane];
        *sl_move_of(layout, varying, part->first_leaf + lane) =
            (struct sl_move){index, piece->lane_count++};
    }
    piece->name = sl_format(layout->arena, "%s%s%.60s%s", piece->name,
                            *piece->name && *name ? "_" : "", name, letters);
}

/* First fit, largest first; what then fits nowhere whole is spread over the gaps. */
static void fit(struct packer *p, const struct candidate *group, uint32_t count, uint32_t first,
                uint32_t end)
{
    struct sl_layout *layout = p->layout;
    uint32_t *left = sl_array(layout->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        left[i] = layout->parts.items[group[i].part].lanes;

    for (int may_split = 0; may_split < 2; may_split++) {
        uint32_t piece = first;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t capacity = capacity_of(&layout->parts.items[group[i].part]);
            if (!may_split && i && group[i].size != group[i - 1].size)
                piece = first;
            while (left[i] && piece < end) {
                const uint32_t room = capacity - layout->pieces.items[piece].lane_count;
                if (room >= (may_split ? 1 : group[i].size))
                    fill(p, piece, group[i].part, &left[i]);
                else
                    piece++;
            }
        }
    }
}

/* The precise parts come first in the group, and take the last of its pieces. */
static void pack_group(struct packer *p, const struct candidate *group, uint32_t count)
{
    struct sl_layout *layout = p->layout;
    const uint32_t capacity = capacity_of(&layout->parts.items[group->part]);
    const uint32_t first = layout->pieces.count;
    uint32_t lanes[2] = {0}; /* by whether they are relaxed */
    uint32_t precise = 0;
    for (uint32_t i = 0; i < count; i++) {
        lanes[group[i].is_relaxed] += group[i].size;
        precise += !group[i].is_relaxed;
    }
    for (uint32_t i = 0; i < lanes[0] + lanes[1]; i += capacity)
        sl_push(layout->arena, layout->pieces, (struct sl_piece){.index = SL_NONE, .name = ""});

    const uint32_t end = layout->pieces.count;
    const uint32_t middle = end - (lanes[0] + capacity - 1) / capacity;
    fit(p, group, precise, middle, end);
    fit(p, group + precise, count - precise, first,
        lanes[1] <= (middle - first) * capacity ? middle : end);
}

/* A piece goes where its first part was, if it can, and otherwise as low as it can. */
static bool assign_locations(struct packer *p)
{
    struct sl_layout *layout = p->layout;
    uint32_t lowest = 0;
    for (int anywhere = 0; anywhere < 2; anywhere++) {
        sl_for_each (struct sl_piece *piece, layout->pieces) {
            while (anywhere && lowest < SL_MAX_LOCATIONS && p->taken[lowest])
                lowest++;
            const uint32_t location =
                anywhere ? lowest : layout->parts.items[piece->part].index / 4;
            if (piece->index != SL_NONE || (location < SL_MAX_LOCATIONS && p->taken[location]))
                continue;
            if (location == SL_MAX_LOCATIONS)
                return false;
            p->taken[location] = true;
            piece->index = location * 4;
        }
    }
    return true;
}

/* Two 64-bit lanes of different parts get a variable each, side by side. In one vector they would
 * be stored lane by lane, which NVIDIA's driver gets wrong. */
static void part_wide_lanes(struct sl_layout *layout, uint32_t p)
{
    const struct sl_part *part = &layout->parts.items[p];
    const struct sl_varying *varying = &layout->varyings.items[part->varying];
    for (uint32_t leaf = 0; sl_lane_step(part->scalar) == 2 && leaf < part->leaves; leaf++) {
        struct sl_move *move = sl_move_of(layout, varying, part->first_leaf + leaf);
        if (move->piece == SL_NONE || layout->pieces.items[move->piece].part == p)
            continue;
        struct sl_piece *lower = &layout->pieces.items[move->piece];
        struct sl_piece upper = *lower;
        upper.part = p;
        upper.index += 2;
        upper.name = sl_shared_part_name(layout, part);
        lower->name = sl_shared_part_name(layout, &layout->parts.items[lower->part]);
        upper.lane_count = lower->lane_count = 1;
        *move = (struct sl_move){layout->pieces.count, 0};
        sl_push(layout->arena, layout->pieces, upper);
    }
}

/* The locations that a producer would have; `*highest` is past the last of them. */
static uint32_t count_locations(const struct packer *p, uint32_t stage_at, uint32_t *highest)
{
    const struct sl_layout *layout = p->layout;
    const struct sl_stage *stage = layout->boundary->stages[SL_OUTPUTS].items[stage_at];
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    uint8_t rates[SL_MAX_LOCATIONS] = {0};
    uint32_t count = 0;
    *highest = 0;
    sl_for_each (const struct sl_slot *slot, outputs->slots) {
        const struct sl_varying *varying =
            sl_varying_of(layout, SL_OUTPUTS, stage_at, slot->variable);
        if (!varying)
            continue;
        const sl_mask needed = sl_needed_by(stage, sl_variable_of(outputs, slot));
        if (varying->rewrites && !sl_has(needed, slot->leaf))
            continue;
        const uint32_t location = sl_new_index(layout, varying, outputs, slot) / 4;
        const uint8_t rate = slot->qualifiers & SL_PATCH ? 2 : 1;
        if (location >= SL_MAX_LOCATIONS)
            continue;
        count += !(rates[location] & rate);
        rates[location] |= rate;
        *highest = SL_MAX(*highest, location + 1);
    }
    return count;
}

static bool keeps_its_shape(const struct sl_layout *layout, const struct sl_varying *varying)
{
    for (uint32_t i = varying->first_part; i < varying->end_part; i++) {
        const struct sl_part *part = &layout->parts.items[i];
        for (uint32_t leaf = part->first_leaf; leaf < part->first_leaf + part->leaves; leaf++) {
            const uint32_t piece = sl_move_of(layout, varying, leaf)->piece;
            if (piece != SL_NONE && (layout->pieces.items[piece].shared ||
                                     layout->pieces.items[piece].index != part->index))
                return false;
        }
    }
    return !sl_loses_leaves(layout, varying);
}

static bool place_all(struct packer *p)
{
    struct sl_layout *layout = p->layout;
    sl_clear_layout(layout);
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
        for (uint32_t stage_at = 0; stage_at < layout->boundary->stages[side].count; stage_at++)
            reserve_unchanged(p, side, stage_at);
    choose_candidates(p);
    for (uint32_t first = 0, end = 0; first < p->candidates.count; first = end) {
        const struct candidate *items = p->candidates.items;
        while (end < p->candidates.count && items[end].key == items[first].key)
            end++;
        pack_group(p, items + first, end - first);
    }
    if (!assign_locations(p))
        return false;
    sl_for_each (const struct candidate *candidate, p->candidates)
        part_wide_lanes(layout, candidate->part);
    sl_for_each (struct sl_varying *varying, layout->varyings)
        varying->rewrites = !varying->keeps_type && !keeps_its_shape(layout, varying);
    sl_rewrite_interleaved_together(layout);
    return true;
}

/* `*total` is what all the producers are left with, whether or not packing saves any. */
static bool plan_packing(struct sl_layout *layout, uint32_t *total)
{
    const sl_stage_list *producers = &layout->boundary->stages[SL_OUTPUTS];
    const sl_stage_list *consumers = &layout->boundary->stages[SL_INPUTS];
    struct packer p = {.layout = layout, .taken = sl_zeroed(layout->arena, bool, SL_MAX_LOCATIONS)};
    uint32_t *before = sl_array(layout->arena, uint32_t, producers->count);
    uint32_t highest = 0;
    sl_for_each_value (struct sl_stage *consumer, *consumers)
        p.interpolates |= sl_kind_has(consumer->m, SL_RUNS_PER_FRAGMENT);

    (void)sl_plan_narrowing(layout);
    *total = 0;
    for (uint32_t stage_at = 0; stage_at < producers->count; stage_at++) {
        before[stage_at] = count_locations(&p, stage_at, &highest);
        *total += before[stage_at];
    }
    if (!place_all(&p))
        return false;

    uint32_t saved = 0;
    for (uint32_t stage_at = 0; stage_at < producers->count; stage_at++) {
        const uint32_t after = count_locations(&p, stage_at, &highest);
        if (after > before[stage_at] || highest > producers->items[stage_at]->limits.locations)
            return false;
        saved += before[stage_at] - after;
    }
    *total -= saved;
    return saved > 0;
}

uint32_t sl_count_packed_locations(struct sl_layout *layout)
{
    uint32_t total = 0;
    (void)plan_packing(layout, &total);
    return total;
}

static bool may_pack(const struct sl_boundary *boundary)
{
    bool has_room = false;
    sl_for_each_stage (stage, side, boundary) {
        const struct sl_interface *interface = stage->sides[side];
        uint32_t live = 0;
        uint32_t components = 0;
        if (interface->grows || sl_has_located_struct(interface))
            return false;
        sl_for_each (const struct sl_slot *slot, interface->slots)
            live += sl_slot_is_live(interface, slot);
        has_room |= (live + 3) / 4 < sl_count_locations(interface, &components);
    }
    return has_room;
}

bool sl_pack_varyings(const struct sl_boundary *boundary)
{
    if (!may_pack(boundary))
        return false;
    struct sl_layout *layout = sl_start_layout(boundary);
    uint32_t total = 0;
    if (!plan_packing(layout, &total))
        return false;
    sl_apply_layout(layout);
    return true;
}
