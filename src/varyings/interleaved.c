/* Arrays that share their locations through Component keep their shapes together, or are
 * taken apart together.
 *
 * Either is valid on its own, but lavapipe misplaces a lone vector that lies beside an array.
 */
#include "varyings/layout.h"

/* One that nothing needs keeps its type only until it goes. */
static bool stays_an_array(const struct sl_varying *varying)
{
    return varying->keeps_type && sl_any(varying->needed);
}

static bool meet(struct sl_varying *a, struct sl_varying *b)
{
    const bool are_arrays = sl_spans_locations(a->interface, a->variable) &&
                            sl_spans_locations(b->interface, b->variable);
    const bool must_stay =
        sl_any(sl_or(a->tied, b->tied)) || (are_arrays && (stays_an_array(a) || stays_an_array(b)));
    a->interleaved |= are_arrays;
    b->interleaved |= are_arrays;
    if (!must_stay || (a->keeps_type && b->keeps_type))
        return false;
    a->keeps_type = b->keeps_type = true;
    return true;
}

static bool meet_neighbours(const struct sl_layout *layout, enum sl_side side, uint32_t stage_at)
{
    const struct sl_interface *interface =
        layout->boundary->stages[side].items[stage_at]->sides[side];
    bool changed = false;
    sl_for_each (const struct sl_slot *slot, interface->slots) {
        struct sl_varying *own = sl_varying_of(layout, side, stage_at, slot->variable);
        for (uint32_t index = slot->index & ~3U; own && index < slot->index; index++) {
            const struct sl_slot *beside = sl_find_slot(interface, index, slot->qualifiers);
            if (beside && beside->variable != slot->variable)
                changed |= meet(own, sl_varying_of(layout, side, stage_at, beside->variable));
        }
    }
    return changed;
}

bool sl_find_interleaved(const struct sl_layout *layout)
{
    bool any = false;
    for (bool changed = true; changed; any |= changed) {
        changed = false;
        for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
            for (uint32_t stage_at = 0; stage_at < layout->boundary->stages[side].count; stage_at++)
                changed |= meet_neighbours(layout, side, stage_at);
    }
    return any;
}

void sl_rewrite_interleaved_together(const struct sl_layout *layout)
{
    struct sl_varying *varyings = layout->varyings.items;
    bool any = false;
    for (uint32_t i = 0; i < layout->varyings.count; i++)
        any |= varyings[i].interleaved && varyings[i].rewrites;
    for (uint32_t i = 0; any && i < layout->varyings.count; i++)
        varyings[i].rewrites |= varyings[i].interleaved && !varyings[i].keeps_type;
}
