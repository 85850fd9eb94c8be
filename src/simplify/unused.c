/* After varyings were narrowed, removes the values that nothing uses any more.
 *
 * Narrowing takes each vector apart and builds it again, and folding leaves at most one instruction
 * of that. The same lanes are live as before, so nothing else is dead, and the stage needs no
 * second analysis. The exception is a loop that carries values, which folding may have left with
 * nothing to do. Only what has no effect goes.
 */
#include "simplify/simplify.h"

#include "edit/debug.h"
#include "ir/pointers.h"

static bool may_go(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return !sl_is_volatile(m, inst);
    return sl_is_arithmetic(inst) || sl_is_chain(inst) || inst->op == SpvOpCopyObject ||
           sl_is_interpolation(m, inst);
}

static bool heads_loop(const struct sl_inst *inst)
{
    while (!(inst->flags & SL_TERMINATOR))
        inst++;
    return inst[-1].op == SpvOpLoopMerge;
}

static bool kill_in_function(struct sl_module *m, struct sl_id_set used, struct sl_inst *last)
{
    bool is_final = true;
    for (const struct sl_inst *phi = last; sl_count_of(m, SpvOpPhi) && phi->op != SpvOpFunction;
         phi--) {
        if (phi->op != SpvOpPhi)
            continue;
        sl_add_operands(used, phi);
        is_final &= phi[-1].op == SpvOpPhi || !heads_loop(phi);
    }
    for (struct sl_inst *inst = last; inst->op != SpvOpFunction; inst--) {
        if (((used.has[inst->id] == 0) & inst->flags & SL_PURE) && may_go(m, inst))
            sl_kill(m, inst);
        else if (inst->op == SpvOpNop)
            used.has[sl_resolve(m, inst->id)] |= used.has[inst->id];
        else if (!(inst->flags & SL_DEBUG))
            sl_add_operands(used, inst);
    }
    return is_final;
}

bool sl_kill_unused_values(struct sl_module *m, sl_inst_list folded)
{
    const struct sl_id_set used = sl_start_id_set(m);
    struct sl_inst *last = m->code.items;
    bool is_final = true;
    sl_for_each_value (struct sl_inst *inst, folded) {
        if (inst < last)
            continue;
        for (last = inst; last->op != SpvOpFunctionEnd;)
            last++;
        is_final &= kill_in_function(m, used, last);
    }
    sl_drop_stand_ins(m);
    sl_kill_dangling_code(m);
    return is_final;
}
