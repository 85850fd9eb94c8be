/* Drop the dead lanes, elements, columns and members of varyings.
 *
 * A varying that loses any is replaced, on every stage alike, by one variable
 * for each of its needed vectors, at that vector's location. Needed lanes close
 * up, so that no Component decoration appears. What a run-time index reaches
 * stays together; layout.c says which varyings stay as they are. A block that would
 * keep the others from moving (see sl_has_located_struct) is replaced in the same way.
 */
#include "varyings/layout.h"
#include "varyings/varyings.h"

bool sl_loses_leaves(const struct sl_layout *layout, const struct sl_varying *varying)
{
    for (uint32_t leaf = 0; leaf < varying->variable->leaves; leaf++)
        if (sl_move_of(layout, varying, leaf)->piece == SL_NONE)
            return true;
    return false;
}

bool sl_plan_narrowing(struct sl_layout *layout)
{
    bool gains = false;
    sl_for_each (struct sl_varying *varying, layout->varyings) {
        for (uint32_t part = varying->first_part; part < varying->end_part; part++)
            sl_place_alone(layout, part);
        varying->rewrites = !varying->keeps_type &&
                            (sl_loses_leaves(layout, varying) ||
                             (varying->has_located_struct && !varying->keeps_location) ||
                             (varying->differs_in_length && sl_is_portable(layout->boundary)));
        gains |= varying->rewrites;
    }
    sl_rewrite_interleaved_together(layout);
    return gains;
}

static bool may_gain(const struct sl_boundary *boundary)
{
    sl_for_each_stage (stage, side, boundary) {
        const struct sl_interface *interface = stage->sides[side];
        if ((stage->flags & SPVLINK_OPTIMIZE) && sl_has_located_struct(interface))
            return true;
        sl_for_each (const struct sl_variable *variable, interface->variables)
            if (variable->slot_count && !variable->gone &&
                sl_any(sl_without(sl_first(variable->leaves), variable->live)))
                return true;
    }
    return false;
}

bool sl_narrow_varyings(const struct sl_boundary *boundary)
{
    if (!may_gain(boundary) && !sl_is_portable(boundary))
        return false;
    struct sl_layout *layout = sl_start_layout(boundary);
    if (!sl_plan_narrowing(layout))
        return false;
    sl_apply_layout(layout);
    return true;
}
