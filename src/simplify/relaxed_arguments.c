/* Keep a result that is RelaxedPrecision from being the argument of a call.
 *
 * That is valid, but NVIDIA's driver then fails to create the pipeline, and promoting the variable
 * that lay between the two makes it so. The call gets the value times 1, at full precision. The
 * value keeps its own precision, which a position may depend on. While there are specialization
 * constants, the same goes for a phi or select of such a result, since a variant may decide it.
 * Left alone: integers, and what is loaded or is a parameter.
 */
#include "simplify/simplify.h"

static const uint32_t float_one = 0x3F800000;

static bool is_relaxed_result(const struct sl_module *m, const struct sl_inst *value)
{
    return (value->flags & SL_LOCAL) && value->op != SpvOpLoad &&
           value->op != SpvOpFunctionParameter &&
           sl_has_decoration(m, value->id, SpvDecorationRelaxedPrecision);
}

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
        is_relaxed[inst->id] = is_relaxed_result(m, inst);
        if (has_variants && sl_is_choice(inst))
            sl_for_each_id (at, inst)
                is_relaxed[inst->id] |= is_relaxed[sl_arg_def(m, inst, at)->id];
    }
    return is_relaxed;
}

static void widen(struct sl_module *m, struct sl_inst *call, uint32_t at)
{
    const struct sl_inst *value = sl_arg_def(m, call, at);
    const struct sl_inst *type = sl_type_of(m, value);
    const bool is_matrix = type->op == SpvOpTypeMatrix;
    const struct sl_inst *scalar = sl_lane_type(m, is_matrix ? sl_part_type(m, type, 0) : type);
    if (scalar->op != SpvOpTypeFloat || sl_width(scalar) != 32)
        return;
    const uint32_t op = is_matrix        ? SpvOpMatrixTimesScalar
                        : type == scalar ? SpvOpFMul
                                         : SpvOpVectorTimesScalar;
    const uint32_t product = sl_emit(
        m, call, op, type->id, SL_ARGS(value->id, sl_scalar_constant(m, scalar->id, float_one)));
    /* Either keeps it from being folded, and some float controls forbid the decoration. */
    if (!m->has_float_controls)
        sl_decorate(m, product, SpvDecorationNoContraction, SL_NONE);
    sl_set_operand(m, call, at, product);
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
                widen(m, call, at);
    return sl_commit(m);
}
