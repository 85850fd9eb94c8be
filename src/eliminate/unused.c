/* After a consumer's inputs were narrowed, removes the values that nothing uses any more.
 *
 * Narrowing rebuilds each value that was read, with stand-ins for its dead lanes, and folding then
 * takes most users straight to the new input. If no rebuilt value is left, or each needs every lane
 * that it has, nothing else is dead and the stage needs no second analysis. Otherwise the rest is
 * left to dead-code. Only what has no effect goes.
 */
#include "eliminate/eliminate.h"

#include "ir/binary.h"
#include "ir/pointers.h"

static void mark_operands(const struct sl_module *m, const struct sl_inst *inst, bool *used)
{
    sl_for_each_id (at, inst)
        used[sl_arg_def(m, inst, at)->id] = true;
}

static bool may_go(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return !sl_is_volatile(m, inst);
    return sl_is_arithmetic(inst) || sl_is_chain(inst) || inst->op == SpvOpCopyObject ||
           sl_is_interpolation(m, inst);
}

bool sl_remove_unused_values(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!(view->stage->analyses & SL_LANES))
        return false;
    bool *used = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_inst (inst, m)
        if (inst->op == SpvOpPhi)
            mark_operands(m, inst, used);
    for (uint32_t at = m->code.count; at--;) {
        struct sl_inst *inst = &m->code.items[at];
        if (!used[inst->id] && may_go(m, inst))
            sl_kill(m, inst);
        else if (!(inst->flags & SL_DEBUG))
            mark_operands(m, inst, used);
    }
    bool is_final = true;
    for (uint32_t i = 0; i < m->stand_ins.count; i++) {
        struct sl_inst *stand_in = sl_def(m, m->stand_ins.items[i]);
        is_final &= i < view->stage->harmless_stand_ins || !used[stand_in->id];
        if (used[stand_in->id])
            sl_replace(m, stand_in, sl_zero(m, stand_in->type));
        else
            sl_kill(m, stand_in);
    }
    m->stand_ins.count = 0;
    for (uint32_t at = 0; m->debug_set && at < m->code.count; at++)
        if (sl_dangles(m, &m->code.items[at]))
            sl_kill(m, &m->code.items[at]);
    view->stage->analyses = is_final ? SL_NEEDS : 0;
    return sl_progress(view, sl_commit(m), SL_NEEDS);
}
