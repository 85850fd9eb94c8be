/* Join an access chain to the one that it starts from.
 *
 * The indices are the same and in the same order. NonUniform carries over; a
 * chain with any other decoration is not looked through.
 */
#include "simplify/simplify.h"

#include "ir/limits.h"

static bool has_other_decorations(const struct sl_module *m, uint32_t id)
{
    return sl_has_other_decorations(m, id, SpvDecorationNonUniform, SpvDecorationRelaxedPrecision);
}

bool sl_fold_chain(struct sl_module *m, struct sl_inst *inst)
{
    if (!sl_is_chain(inst))
        return false;
    const struct sl_inst *base = sl_arg_def(m, inst, 0);
    uint32_t args[SL_MAX_TYPE_DEPTH + 1];
    const uint32_t count = base->count + inst->count - 1U;
    if (inst->count == 1)
        return !has_other_decorations(m, inst->id) && sl_fold_to(m, inst, base->id);
    if (!sl_is_chain(base) || count > SL_COUNT(args) || has_other_decorations(m, base->id))
        return false;

    if (sl_has_decoration(m, base->id, SpvDecorationNonUniform) &&
        !sl_has_decoration(m, inst->id, SpvDecorationNonUniform))
        sl_decorate(m, inst->id, SpvDecorationNonUniform, SL_NONE);
    memcpy(args, base->args, base->count * sizeof *args);
    memcpy(args + base->count, inst->args + 1, (inst->count - 1U) * sizeof *args);
    sl_rewrite(m, inst, base->op == inst->op ? inst->op : SpvOpAccessChain, args, count);
    return true;
}
