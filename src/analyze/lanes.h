/* Which lanes of its operands an instruction reads. */
#ifndef SL_LANES_H
#define SL_LANES_H

#include "ir/module.h"

/* For what the common cases of sl_operand_lanes leave. */
sl_mask sl_find_operand_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                              const struct sl_inst *operand, sl_mask lanes, uint32_t leaves_before);

/* The lanes of operand `at`, which is `operand`, that those lanes of a value depend on.
 * `lanes` is not empty; `leaves_before` sums the leaves of the earlier operands. */
static SL_INLINE sl_mask sl_operand_lanes(const struct sl_module *m, const struct sl_inst *inst,
                                          uint32_t at, const struct sl_inst *operand, sl_mask lanes,
                                          uint32_t leaves_before)
{
    if ((inst->flags & SL_LANEWISE) && operand->leaves == inst->leaves)
        return lanes;
    if ((inst->flags & SL_LANEWISE) && operand->leaves == 1)
        return sl_mask_of(1);
    if (inst->op == SpvOpCompositeExtract && inst->count == 2 && inst->leaves == 1 &&
        sl_type_of(m, operand)->op == SpvOpTypeVector)
        return sl_mask_of(lanes.low << inst->args[1] % 4);
    if (inst->op == SpvOpCompositeConstruct && operand->leaves == 1 && inst->leaves <= 4 &&
        !(inst->flags & SL_OVERLAID))
        return sl_mask_of(lanes.low >> leaves_before % 4 & 1);
    return sl_find_operand_lanes(m, inst, at, operand, lanes, leaves_before);
}

/* The lanes of an operand that must be right for the instruction to run safely
 * at all, whether or not its result matters. */
sl_mask sl_guard_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                       const struct sl_inst *operand);

#endif
