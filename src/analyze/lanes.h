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

/* Whether some values of its first operand make its behaviour undefined. */
static inline bool sl_is_partial(const struct sl_inst *inst)
{
    return inst->op == SpvOpConvertFToS || inst->op == SpvOpConvertFToU || inst->op == SpvOpSDiv ||
           inst->op == SpvOpSRem || inst->op == SpvOpSMod;
}

/* How an instruction reads its operands. The rules for short values are quick ways to what
 * sl_operand_lanes gives or, for loads and chains, sl_guard_lanes. */
enum sl_lane_rule {
    SL_NO_RULE,
    SL_SAME_LANES, /* or all of an operand of another size */
    SL_PICKED_LANES,
    SL_JOINED_LANES,
    SL_SHUFFLED_LANES,
    SL_WHOLE_OPERANDS
};

static inline enum sl_lane_rule sl_lane_rule_of(const struct sl_module *m,
                                                const struct sl_inst *inst)
{
    enum { SHORT = 32 };
    if ((inst->count | inst->leaves) >= SHORT)
        return SL_NO_RULE;
    if (!sl_is_arithmetic(inst) || (inst->flags & SL_OVERLAID))
        return sl_guards_all(inst) ? SL_WHOLE_OPERANDS : SL_NO_RULE;
    if (inst->flags & SL_LANEWISE)
        return inst->op == SpvOpSelect ? SL_NO_RULE : SL_SAME_LANES;
    if (inst->op == SpvOpCompositeExtract) {
        const uint32_t whole = sl_type_of(m, sl_def(m, inst->args[0]))->op;
        return inst->count == 2 && (whole == SpvOpTypeVector || whole == SpvOpTypeMatrix)
                   ? SL_PICKED_LANES
                   : SL_NO_RULE;
    }
    if (inst->op == SpvOpCompositeConstruct)
        return SL_JOINED_LANES;
    if (inst->op == SpvOpVectorShuffle)
        return SL_SHUFFLED_LANES;
    const bool reduces =
        inst->op == SpvOpDot || inst->op == SpvOpBitcast || inst->op == SpvOpExtInst;
    return reduces && inst->leaves == 1 ? SL_WHOLE_OPERANDS : SL_NO_RULE;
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

static SL_INLINE uint64_t sl_ruled_lanes(enum sl_lane_rule rule, const struct sl_inst *inst,
                                         const struct sl_inst *operand, uint64_t lanes,
                                         uint32_t leaves_before)
{
    const uint64_t all = (UINT64_C(1) << operand->leaves % 64) - 1;
    switch (rule) {
    case SL_SAME_LANES:
        return operand->leaves == inst->leaves ? lanes : all;
    case SL_PICKED_LANES:
        return lanes << inst->args[1] * inst->leaves % 64;
    case SL_JOINED_LANES:
        return lanes >> leaves_before % 64 & all;
    case SL_SHUFFLED_LANES:
        return sl_shuffled_lanes(inst, lanes, leaves_before) & all;
    default:
        return all;
    }
}

/* The lanes of an operand that must be right for the instruction to run safely
 * at all, whether or not its result matters. */
sl_mask sl_guard_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                       const struct sl_inst *operand);

#endif
