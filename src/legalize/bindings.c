/* Make the declarations of resources ones that Vulkan can bind.
 *
 * An array of arrays becomes one array, row after row, which is how HLSL numbers its registers.
 * Pointers to rows are dead by then, since tickets have replaced their other uses. A resource that
 * cannot be bound goes if nothing uses it; DXC declares counters so.
 */
#include "legalize/flaws.h"
#include "legalize/legalize.h"

#include "edit/debug.h"
#include "ir/pointers.h"

/* 0 if it is no array of arrays, or a specialization constant sizes it. */
static uint32_t flat_type(struct sl_module *m, const struct sl_inst *variable)
{
    const struct sl_inst *type = sl_pointee(m, variable);
    if (!sl_is_bound(variable) || !sl_is_array(type) || !sl_is_array(sl_part_type(m, type, 0)))
        return 0;
    const uint32_t element = sl_without_arrays(m, type)->id;
    if (type->op == SpvOpTypeRuntimeArray)
        return sl_add_global(m, SpvOpTypeRuntimeArray, 0, sl_new_id(m), &element, 1)->id;
    uint64_t count = 1;
    for (; sl_is_array(type) && count <= INT32_MAX; type = sl_part_type(m, type, 0))
        count *= sl_part_count(m, type);
    if (!count || count > INT32_MAX)
        return 0;
    return sl_intern(m, SpvOpTypeArray, 0, SL_ARGS(element, sl_index_constant(m, (uint32_t)count)));
}

/* For the chain that leaves the arrays. Those that go on from it need no change. */
static void flatten_chain(struct sl_module *m, struct sl_inst *chain)
{
    const struct sl_route route = sl_route_of(m, chain->id);
    const struct sl_inst *type = sl_pointee(m, route.base);
    const uint32_t before = route.indices.count - (chain->count - 1U);
    uint32_t dimensions = 0;
    for (const struct sl_inst *row = type; sl_is_array(row); row = sl_part_type(m, row, 0))
        dimensions++;
    if (before >= dimensions || route.indices.count < dimensions)
        return;

    uint32_t at = 0;
    const uint32_t index = sl_emit_flat_index(m, chain, type, &route.indices, &at);
    uint32_t *args = route.indices.items + dimensions - 2;
    args[0] = route.base->id;
    args[1] = index;
    sl_rewrite(m, chain, chain->op, args, route.indices.count - dimensions + 2);
    if (route.is_nonuniform && !sl_has_decoration(m, chain->id, SpvDecorationNonUniform))
        sl_decorate(m, chain->id, SpvDecorationNonUniform, SL_NONE);
}

bool sl_flatten_resource_arrays(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const uint32_t count = m->globals.count;
    uint32_t *types = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count);
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct sl_inst *variable = m->globals.items[i];
        if (variable->op == SpvOpVariable && !sl_is_booth(view->stage, variable))
            changed |= (types[variable->id] = flat_type(m, variable)) != 0;
    }
    /* Last to first, so that each route is still as it was written. */
    for (uint32_t i = m->code.count; changed && i--;)
        if (sl_is_chain(&m->code.items[i]) && types[sl_base_of(m, m->code.items[i].id)->id])
            flatten_chain(m, &m->code.items[i]);

    for (uint32_t i = 0; i < count; i++) {
        const struct sl_inst *variable = m->globals.items[i];
        if (variable->op != SpvOpVariable || !types[variable->id])
            continue;
        if (sl_record_of(m, variable->id))
            sl_kill(m, sl_record_of(m, variable->id));
        sl_redeclare(m, variable->id, variable->args[SL_STORAGE], types[variable->id]);
    }
    return sl_commit(m) || changed;
}

bool sl_remove_unbindable_resources(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const bool *holders = sl_find_holders(m);
    bool *is_used = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    bool changed = false;
    sl_for_each_inst (inst, m)
        sl_for_each_id (at, inst)
            is_used[inst->args[at]] |= !(inst->flags & SL_DEBUG);
    sl_for_each_value (struct sl_inst *variable, m->globals) {
        if (!is_used[variable->id] &&
            (sl_is_booth(view->stage, variable) || sl_lacks_binding(m, variable) ||
             sl_has_unbindable_type(m, holders, variable))) {
            sl_kill(m, variable);
            changed = true;
        }
    }
    sl_unlist(m, 0);
    return changed;
}
