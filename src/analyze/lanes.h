/* Which lanes of its operands an instruction reads. */
#ifndef SL_LANES_H
#define SL_LANES_H

#include "ir/module.h"

/* The lanes of operand `at`, which is `operand`, that those lanes of a value depend on.
 * `lanes` is not empty; `leaves_before` sums the leaves of the earlier operands. */
sl_mask sl_operand_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                         const struct sl_inst *operand, sl_mask lanes, uint32_t leaves_before);

/* Whether it can run only with every operand whole. */
static inline bool sl_guards_all(const struct sl_inst *inst)
{
    return inst->op == SpvOpLoad || sl_is_chain(inst);
}

/* Whether a pointer is right in every instance once it is kept in one. */
static inline bool sl_guards_itself(const struct sl_inst *pointer)
{
    switch (pointer->op) {
    case SpvOpVariable:
    case SpvOpFunctionParameter:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return true;
    default:
        return false;
    }
}

/* Whether some values of its first operand make its behaviour undefined. */
static inline bool sl_is_partial(const struct sl_inst *inst)
{
    return inst->op == SpvOpConvertFToS || inst->op == SpvOpConvertFToU || inst->op == SpvOpSDiv ||
           inst->op == SpvOpSRem || inst->op == SpvOpSMod;
}

static inline uint64_t sl_shuffled_lanes(const struct sl_inst *shuffle, uint64_t lanes,
                                         uint32_t leaves_before)
{
    uint64_t needed = 0;
    for (uint32_t i = 0; i < 4 && SL_SHUFFLE_LANES + i < shuffle->count; i++) {
        const uint32_t lane = shuffle->args[SL_SHUFFLE_LANES + i] - leaves_before;
        needed |= (lanes >> i & (lane < 4)) << lane % 4;
    }
    return needed;
}

/* The lanes of an operand that must be right for the instruction to run safely
 * at all, whether or not its result matters. */
sl_mask sl_guard_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                       const struct sl_inst *operand);

#endif
