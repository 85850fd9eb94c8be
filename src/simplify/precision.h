/* What the passes share that keep RelaxedPrecision from shapes that NVIDIA's driver fails on. */
#ifndef SL_PRECISION_H
#define SL_PRECISION_H

#include "ir/notes.h"

static inline bool sl_is_choice(const struct sl_inst *inst)
{
    return inst->op == SpvOpPhi || inst->op == SpvOpSelect;
}

/* Whether the driver may hold it in 16 bits; what is loaded or passed in, it does not. */
static inline bool sl_is_relaxed_result(const struct sl_module *m, const struct sl_inst *value)
{
    return (value->flags & SL_LOCAL) && value->op != SpvOpLoad &&
           value->op != SpvOpFunctionParameter && sl_is_relaxed(m, value);
}

/* Replaces an operand by itself times 1, at full precision, computed before `before`. What is not
 * a scalar, vector or matrix of 32-bit floats stays. */
void sl_widen_operand(struct sl_module *m, struct sl_inst *user, uint32_t at,
                      const struct sl_inst *before);
/* Whether a multiplication by 1 may be one of those, and so has to stay. */
bool sl_may_widen(const struct sl_module *m, const struct sl_inst *product);

#endif
