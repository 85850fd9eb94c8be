/* Keep a result that is RelaxedPrecision from being the argument of a call.
 *
 * That is valid, but NVIDIA's driver then fails to create the pipeline, and promoting the variable
 * that lay between the two makes it so. The call gets the value times 1, at full precision. The
 * value keeps its own precision, which a position may depend on. While there are specialization
 * constants, the same goes for a phi or select of such a result, since a variant may decide it.
 * Left alone: integers, and what is loaded or is a parameter.
 */
#include "simplify/precision.h"
#include "simplify/simplify.h"

static bool has_spec_constants(const struct sl_module *m)
{
    sl_for_each (const struct sl_inst *note, m->notes)
        if (sl_note_kind(note) == SpvDecorationSpecId)
            return true;
    return false;
}

/* By id: the relaxed results, and what a variant may replace by one. */
static bool *find_relaxed(const struct sl_module *m)
{
    bool *is_relaxed = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    const bool has_variants = has_spec_constants(m);
    sl_for_each_inst (inst, m) {
        is_relaxed[inst->id] = sl_is_relaxed_result(m, inst);
        if (has_variants && sl_is_choice(inst))
            sl_for_each_id (at, inst)
                is_relaxed[inst->id] |= is_relaxed[sl_arg_def(m, inst, at)->id];
    }
    return is_relaxed;
}

bool sl_widen_relaxed_arguments(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!sl_count_of(m, SpvOpFunctionCall) ||
        !sl_may_have_decoration(m, SpvDecorationRelaxedPrecision))
        return false;
    const bool *is_relaxed = find_relaxed(m);
    sl_for_each_inst (call, m)
        for (uint32_t at = 1; call->op == SpvOpFunctionCall && at < call->count; at++)
            if (is_relaxed[sl_arg_def(m, call, at)->id])
                sl_widen_operand(m, call, at, call);
    return sl_commit(m);
}
