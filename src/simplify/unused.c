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

bool sl_kill_unused_values(struct sl_module *m)
{
    const struct sl_id_set used = sl_start_id_set(m);
    bool is_final = true;
    for (uint32_t at = 0; sl_count_of(m, SpvOpPhi) && at < m->code.count; at++) {
        const struct sl_inst *phi = &m->code.items[at];
        if (phi->op != SpvOpPhi)
            continue;
        sl_add_operands(used, phi);
        is_final &= phi[-1].op == SpvOpPhi || !heads_loop(phi);
    }
    for (struct sl_inst *inst = m->code.items + m->code.count; inst-- > m->code.items;) {
        if (((used.has[inst->id] == 0) & inst->flags & SL_PURE) && may_go(m, inst))
            sl_kill(m, inst);
        else if (inst->op == SpvOpNop)
            used.has[sl_resolve(m, inst->id)] |= used.has[inst->id];
        else if (!(inst->flags & SL_DEBUG))
            sl_add_operands(used, inst);
    }
    sl_drop_stand_ins(m);
    sl_kill_dangling_code(m);
    return is_final;
}
