/* Arrays that share their locations through Component keep their shapes together, or are
 * taken apart together.
 *
 * Either is valid on its own, but lavapipe misplaces a lone vector that lies beside an array.
 */
#include "varyings/layout.h"

/* One that nothing needs is fixed only until it goes. */
static bool stays_an_array(const struct sl_varying *varying)
{
    return varying->fixed && sl_any(varying->needed);
}

static bool meet(struct sl_varying *a, struct sl_varying *b)
{
    const bool are_arrays = sl_spans_locations(a->interface, a->variable) &&
                            sl_spans_locations(b->interface, b->variable);
    const bool must_stay =
        sl_any(sl_or(a->tied, b->tied)) || (are_arrays && (stays_an_array(a) || stays_an_array(b)));
    a->interleaved |= are_arrays;
    b->interleaved |= are_arrays;
    if (!must_stay || (a->fixed && b->fixed))
        return false;
    a->fixed = b->fixed = true;
    return true;
}

static bool meet_neighbours(const struct sl_layout *layout, enum sl_side side, uint32_t seat)
{
    const struct sl_interface *interface = layout->boundary->stages[side].items[seat]->sides[side];
    bool fixed = false;
    for (uint32_t i = 0; i < interface->slots.count; i++) {
        const struct sl_slot *slot = &interface->slots.items[i];
        struct sl_varying *own = sl_varying_of(layout, side, seat, slot->variable);
        for (uint32_t index = slot->index & ~3U; own && index < slot->index; index++) {
            const struct sl_slot *beside = sl_find_slot(interface, index, slot->qualifiers);
            if (beside && beside->variable != slot->variable)
                fixed |= meet(own, sl_varying_of(layout, side, seat, beside->variable));
        }
    }
    return fixed;
}

bool sl_find_interleaved(const struct sl_layout *layout)
{
    bool any = false;
    for (bool fixed = true; fixed; any |= fixed) {
        fixed = false;
        for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
            for (uint32_t seat = 0; seat < layout->boundary->stages[side].count; seat++)
                fixed |= meet_neighbours(layout, side, seat);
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
        varyings[i].rewrites |= varyings[i].interleaved && !varyings[i].fixed;
}
