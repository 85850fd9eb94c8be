/* Replace a load by the value of the one store that reaches it.
 *
 * This is for the variables that cannot be promoted: outputs that are read back,
 * handles, and arrays with a run-time index. The store has to dominate the load
 * and cover it, with no store in between that may overlap. Memory that other
 * invocations share is never ordered, and so is left alone.
 */
#include "simplify/simplify.h"

#include "ir/limits.h"
#include "ir/motion.h"
#include "ir/pointers.h"

enum { LONGEST_WALK = 64 };

static const struct sl_access *find_store(const struct sl_flow *flow, const struct sl_access *load)
{
    const sl_mask leaves = sl_place_leaves(sl_place_of(flow, load));
    uint32_t index = load->prior;
    for (int step = 0; index && step < LONGEST_WALK; step++) {
        const struct sl_access *access = &flow->accesses.items[index];
        const struct sl_place *place = sl_place_of(flow, access);
        if (sl_any(sl_and(leaves, sl_place_leaves(place))))
            return access->kind == SL_ACCESS_STORE ? access : NULL;
        index = access->prior;
    }
    return NULL;
}

/* Extracts the load's place from a value that was stored over it. */
static void extract(struct sl_module *m, struct sl_inst *load, const struct sl_inst *value,
                    uint32_t leaf)
{
    uint32_t args[SL_MAX_TYPE_DEPTH + 1] = {value->id};
    const struct sl_inst *type = sl_type_of(m, value);
    const uint32_t count = sl_leaf_path(m, &type, leaf, load->type, args + 1);
    if (type->id == load->type && count)
        sl_rewrite(m, load, SpvOpCompositeExtract, args, count + 1);
}

static void forward(struct sl_module *m, const struct sl_flow *flow, const struct sl_access *load)
{
    struct sl_inst *inst = sl_inst_of(flow, load->node);
    const struct sl_access *store = inst->op == SpvOpLoad ? find_store(flow, load) : NULL;
    if (!store || sl_is_volatile(m, inst))
        return;
    const struct sl_inst *writer = sl_inst_of(flow, store->node);
    const struct sl_inst *value = sl_def(m, sl_resolve(m, writer->args[SL_STORE_VALUE]));
    const struct sl_place *read = sl_place_of(flow, load);
    const struct sl_place *written = sl_place_of(flow, store);

    if (sl_must_be_stored(m, value))
        return;
    if (writer->op == SpvOpStore && writer->args[0] == inst->args[0]) {
        (void)sl_fold_to(m, inst, value->id);
    } else if (read->exact && written->exact &&
               !sl_any(sl_without(sl_place_leaves(read), sl_place_leaves(written))) &&
               !sl_fold_to(m, inst, value->id)) {
        extract(m, inst, value, (uint32_t)(read->start - written->start));
    }
}

/* A variable that a callee may use has no order. */
static bool has_candidate(const struct sl_locals *locals)
{
    for (uint32_t i = 1; i < locals->all.count; i++) {
        const struct sl_local *local = &locals->all.items[i];
        if (local->is_loaded && local->is_stored && !local->is_passed &&
            (!local->in_callee || (local->variable->flags & SL_LOCAL)))
            return true;
    }
    return false;
}

bool sl_forward_stores(struct sl_view *view)
{
    const bool sweep_needs_same_flow = !(view->stage->analyses & (SL_NEEDS | SL_LANES)) &&
                                       !sl_count_of(view->m, SpvOpFunctionCall);
    if (!sweep_needs_same_flow && !has_candidate(sl_locals_of(view)))
        return false;
    const struct sl_flow *flow = sl_flow_of(view, false);
    for (uint32_t i = 1; i < flow->accesses.count; i++)
        if (flow->accesses.items[i].kind == SL_ACCESS_LOAD && flow->accesses.items[i].prior)
            forward(view->m, flow, &flow->accesses.items[i]);
    return sl_commit(view->m);
}
