/* Which lanes of its operands an instruction reads. */
#ifndef SL_LANES_H
#define SL_LANES_H

#include "ir/module.h"

/* The lanes of operand `at`, which is `operand`, that those lanes of a value depend on.
 * `lanes` is not empty; `leaves_before` sums the leaves of the earlier operands. */
sl_mask sl_operand_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                         const struct sl_inst *operand, sl_mask lanes, uint32_t leaves_before);

/* Nearly all values are short, and follow one of a few rules. A loop over an instruction's
 * operands is much quicker if it is compiled once for each. */
enum sl_lane_rule {
    SL_ANY_RULE,
    SL_SAME_LANES, /* or all of an operand of another size */
    SL_PICKED_LANE,
    SL_JOINED_LANES,
    SL_SHUFFLED_LANES
};

enum { SL_SHORT_VALUE = 16 }; /* in leaves */

static inline enum sl_lane_rule sl_lane_rule_of(const struct sl_module *m,
                                                const struct sl_inst *inst)
{
    if (inst->leaves > SL_SHORT_VALUE || (inst->flags & SL_OVERLAID))
        return SL_ANY_RULE;
    if (inst->flags & SL_LANEWISE)
        return SL_SAME_LANES;
    if (inst->op == SpvOpCompositeExtract)
        return inst->count == 2 && sl_type_of(m, sl_arg_def(m, inst, 0))->op == SpvOpTypeVector
                   ? SL_PICKED_LANE
                   : SL_ANY_RULE;
    if (inst->op == SpvOpCompositeConstruct)
        return SL_JOINED_LANES;
    return inst->op == SpvOpVectorShuffle ? SL_SHUFFLED_LANES : SL_ANY_RULE;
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

/* What sl_operand_lanes gives for an instruction that follows `rule`. */
static SL_INLINE sl_mask sl_ruled_lanes(enum sl_lane_rule rule, const struct sl_module *m,
                                        const struct sl_inst *inst, uint32_t at,
                                        const struct sl_inst *operand, sl_mask lanes,
                                        uint32_t leaves_before)
{
    const uint64_t all = (UINT64_C(1) << operand->leaves % 64) - 1;
    switch (rule) {
    case SL_SAME_LANES:
        return sl_mask_of(operand->leaves == inst->leaves ? lanes.low : all);
    case SL_PICKED_LANE:
        return sl_mask_of(lanes.low << inst->args[1] % 4);
    case SL_JOINED_LANES:
        return sl_mask_of(lanes.low >> leaves_before % 64 & all);
    case SL_SHUFFLED_LANES:
        return sl_mask_of(sl_shuffled_lanes(inst, lanes.low, leaves_before) & all);
    default:
        return sl_operand_lanes(m, inst, at, operand, lanes, leaves_before);
    }
}

/* Whether it can run only with every operand whole. */
static inline bool sl_guards_all(const struct sl_inst *inst)
{
    return inst->op == SpvOpLoad || inst->op == SpvOpBranchConditional || sl_is_chain(inst);
}

/* The lanes of an operand that must be right for the instruction to run safely
 * at all, whether or not its result matters. */
sl_mask sl_guard_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                       const struct sl_inst *operand);

#endif
