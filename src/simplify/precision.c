/* Gives a user a relaxed value at full precision, while the value keeps its own. */
#include "simplify/precision.h"

#include "edit/edit.h"

static const uint32_t float_one = 0x3F800000;

void sl_widen_operand(struct sl_module *m, struct sl_inst *user, uint32_t at,
                      const struct sl_inst *before)
{
    const struct sl_inst *value = sl_arg_def(m, user, at);
    const struct sl_inst *type = sl_type_of(m, value);
    const bool is_matrix = type->op == SpvOpTypeMatrix;
    const struct sl_inst *scalar = sl_lane_type(m, is_matrix ? sl_part_type(m, type, 0) : type);
    if (scalar->op != SpvOpTypeFloat || sl_width(scalar) != 32)
        return;
    const uint32_t op = is_matrix        ? SpvOpMatrixTimesScalar
                        : type == scalar ? SpvOpFMul
                                         : SpvOpVectorTimesScalar;
    const uint32_t product = sl_emit(
        m, before, op, type->id, SL_ARGS(value->id, sl_scalar_constant(m, scalar->id, float_one)));
    /* Either keeps it from being folded, and some float controls forbid the decoration. */
    if (!m->has_float_controls)
        sl_decorate(m, product, SpvDecorationNoContraction, SL_NONE);
    sl_set_operand(m, user, at, product);
}

bool sl_may_widen(const struct sl_module *m, const struct sl_inst *product)
{
    if (!sl_has_decoration(m, product->id, SpvDecorationNoContraction))
        return false;
    const struct sl_inst *value = sl_arg_def(m, product, 0);
    return sl_is_choice(value) || sl_is_relaxed(m, value);
}
