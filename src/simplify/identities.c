/* Apply the algebraic identities that hold bit for bit.
 *
 * Floating-point arithmetic is never reordered or regrouped. x + 0 and x * 0
 * stay, since signed zeros, infinities and NaNs tell them from x and 0; under
 * float controls, which may flush a denormal, so does x * 1. A select never becomes
 * a logical operation, which would pass on poison from the side that is not chosen. x / 1 stays
 * too: drivers drop it themselves, and without it Mesa rounds the sum around it otherwise.
 */
#include "simplify/simplify.h"

#include "ir/evaluate.h"
#include "ir/motion.h"
#include "simplify/precision.h"

enum special { OTHER, ZERO, ONE, ALL_ONES };

/* x op `neutral` is x, and x op `absorbing` is that constant. */
struct algebra {
    enum special neutral, absorbing;
    bool either_side;
};

static struct algebra algebra_of(const struct sl_module *m, const struct sl_inst *inst)
{
    const enum special float_one = sl_is_strict(m, inst) || sl_may_widen(m, inst) ? OTHER : ONE;
    /* clang-format off */
    switch (inst->op) {
    case SpvOpIAdd:
    case SpvOpBitwiseXor:
    case SpvOpLogicalNotEqual:      return (struct algebra){ZERO, OTHER, true};
    case SpvOpISub:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic: return (struct algebra){ZERO, OTHER, false};
    case SpvOpIMul:
    case SpvOpLogicalAnd:           return (struct algebra){ONE, ZERO, true};
    case SpvOpUDiv:
    case SpvOpSDiv:                 return (struct algebra){ONE, OTHER, false};
    case SpvOpBitwiseAnd:           return (struct algebra){ALL_ONES, ZERO, true};
    case SpvOpBitwiseOr:            return (struct algebra){ZERO, ALL_ONES, true};
    case SpvOpLogicalOr:            return (struct algebra){ZERO, ONE, true};
    case SpvOpLogicalEqual:         return (struct algebra){ONE, OTHER, true};
    case SpvOpFMul:                 return (struct algebra){float_one, OTHER, true};
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:    return (struct algebra){float_one, OTHER, false};
    case SpvOpFSub:                 return (struct algebra){float_one ? ZERO : OTHER, OTHER, false};
    default:                        return (struct algebra){OTHER, OTHER, false};
    }
    /* clang-format on */
}

/* The bits that every lane of a constant has. */
static bool uniform_bits(const struct sl_module *m, const struct sl_inst *value, uint64_t *bits)
{
    if (!(value->flags & SL_CONSTANT) || !sl_constant_leaf(m, value, 0, bits))
        return false;
    for (uint32_t lane = 1; lane < value->leaves; lane++) {
        uint64_t other = 0;
        if (!sl_constant_leaf(m, value, lane, &other) || other != *bits)
            return false;
    }
    return true;
}

static enum special special_of(const struct sl_module *m, const struct sl_inst *value)
{
    uint64_t bits = 0;
    double real = 0;
    if (!uniform_bits(m, value, &bits))
        return OTHER;
    const struct sl_inst *type = sl_lane_type(m, sl_type_of(m, value));
    if (!bits)
        return ZERO;
    if (type->op == SpvOpTypeFloat)
        return sl_decode_float(bits, sl_width(type), &real) && real == 1 ? ONE : OTHER;
    return bits == 1 ? ONE : bits == sl_truncate(UINT64_MAX, sl_width(type)) ? ALL_ONES : OTHER;
}

static bool fold_with_constant(struct sl_module *m, struct sl_inst *inst)
{
    if (!((sl_arg_def(m, inst, 0)->flags | sl_arg_def(m, inst, 1)->flags) & SL_CONSTANT))
        return false;
    const struct algebra algebra = algebra_of(m, inst);
    for (uint32_t at = !algebra.either_side; algebra.neutral && at < 2; at++) {
        const enum special special = special_of(m, sl_arg_def(m, inst, at));
        if (special == algebra.neutral)
            return sl_fold_to(m, inst, inst->args[!at]);
        if (special && special == algebra.absorbing)
            return sl_fold_to(m, inst, inst->args[at]);
    }
    return false;
}

static bool fold_to_splat(struct sl_module *m, struct sl_inst *inst, uint64_t bits)
{
    const uint64_t lanes[4] = {bits, bits, bits, bits};
    return sl_is_scalar(sl_lane_type(m, sl_type_of(m, inst))) &&
           sl_fold_to(m, inst, sl_vector_constant(m, inst->type, lanes));
}

static bool fold_with_itself(struct sl_module *m, struct sl_inst *inst)
{
    switch (inst->op) {
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
        return sl_fold_to(m, inst, inst->args[0]);
    case SpvOpISub:
    case SpvOpBitwiseXor:
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return fold_to_splat(m, inst, 0);
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return fold_to_splat(m, inst, 1);
    default:
        return false;
    }
}

/* 0 if it is no integer or logical comparison. Those of floats stay as they are:
 * drivers and translators do not all tell ordered from unordered. */
static uint32_t opposite_comparison(uint32_t op)
{
    static const uint16_t pairs[][2] = {{SpvOpIEqual, SpvOpINotEqual},
                                        {SpvOpLogicalEqual, SpvOpLogicalNotEqual},
                                        {SpvOpULessThan, SpvOpUGreaterThanEqual},
                                        {SpvOpSLessThan, SpvOpSGreaterThanEqual},
                                        {SpvOpUGreaterThan, SpvOpULessThanEqual},
                                        {SpvOpSGreaterThan, SpvOpSLessThanEqual}};
    for (size_t i = 0; i < SL_COUNT(pairs); i++)
        if (op == pairs[i][0] || op == pairs[i][1])
            return pairs[i][op == pairs[i][0]];
    return 0;
}

static bool fold_unary(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *operand = sl_arg_def(m, inst, 0);
    if (inst->op == SpvOpBitcast && operand->type == inst->type)
        return sl_fold_to(m, inst, operand->id);
    if (inst->op == SpvOpLogicalNot && opposite_comparison(operand->op)) {
        sl_rewrite(m, inst, opposite_comparison(operand->op), operand->args, operand->count);
        return true;
    }
    if (operand->op != inst->op || (inst->op == SpvOpFNegate && sl_is_strict(m, inst)))
        return false;
    if (sl_fold_to(m, inst, operand->args[0]))
        return true;
    if (inst->op != SpvOpBitcast || !(sl_arg_def(m, operand, 0)->flags & SL_PLAIN) ||
        sl_is_decorated(m, operand->id))
        return false;
    sl_rewrite(m, inst, SpvOpBitcast, SL_ARGS(operand->args[0]));
    return true;
}

/* A select's choices and a branch's targets are at the same positions. */
static bool fold_negated_condition(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *condition = sl_arg_def(m, inst, 0);
    if (condition->op != SpvOpLogicalNot || inst->count != 3)
        return false;
    sl_rewrite(m, inst, inst->op, SL_ARGS(condition->args[0], inst->args[2], inst->args[1]));
    return true;
}

static bool fold_select(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *condition = sl_arg_def(m, inst, 0);
    const enum special chosen = special_of(m, condition);
    if (inst->args[1] == inst->args[2] || chosen)
        return sl_fold_to(m, inst, inst->args[chosen == ZERO ? 2 : 1]);
    if (condition->op == SpvOpConstantComposite && condition->count == inst->leaves &&
        inst->leaves <= 4) {
        uint32_t args[6] = {inst->args[1], inst->args[2]};
        for (uint32_t i = 0; i < inst->leaves; i++) {
            const bool first = sl_arg_def(m, condition, i)->op == SpvOpConstantTrue;
            args[SL_SHUFFLE_LANES + i] = first ? i : inst->leaves + i;
        }
        sl_rewrite(m, inst, SpvOpVectorShuffle, args, 2U + inst->leaves);
        return true;
    }
    const enum special if_true = special_of(m, sl_arg_def(m, inst, 1));
    const enum special if_false = special_of(m, sl_arg_def(m, inst, 2));
    if (condition->type != inst->type)
        return fold_negated_condition(m, inst);
    if ((if_true == ONE || inst->args[1] == condition->id) &&
        (if_false == ZERO || inst->args[2] == condition->id))
        return sl_fold_to(m, inst, condition->id);
    if (if_true != ZERO || if_false != ONE)
        return fold_negated_condition(m, inst);
    sl_rewrite(m, inst, SpvOpLogicalNot, SL_ARGS(condition->id));
    return true;
}

/* A bool that was turned into a number, the operand at `at`, and is compared to get it back. */
static bool fold_compared_select(struct sl_module *m, struct sl_inst *inst, uint32_t at)
{
    const struct sl_inst *select = sl_arg_def(m, inst, at);
    struct sl_operation comparison;
    uint64_t operands[SL_MOST_OPERANDS] = {0};
    uint64_t outcomes[2] = {0}; /* if the condition holds, and if not */
    if (select->op != SpvOpSelect || sl_arg_def(m, select, 0)->type != inst->type ||
        !uniform_bits(m, sl_arg_def(m, inst, !at), &operands[!at]) ||
        !sl_as_operation(m, inst, &comparison))
        return false;
    for (uint32_t i = 0; i < 2; i++)
        if (!uniform_bits(m, sl_arg_def(m, select, 1 + i), &operands[at]) ||
            !sl_evaluate(&comparison, operands, &outcomes[i]))
            return false;
    if (outcomes[0] == outcomes[1])
        return fold_to_splat(m, inst, outcomes[0]);
    sl_rewrite(m, inst, outcomes[0] ? SpvOpCopyObject : SpvOpLogicalNot, SL_ARGS(select->args[0]));
    return true;
}

/* The same products, without building the vector. Not all float controls reach that opcode. */
static bool fold_splat_product(struct sl_module *m, struct sl_inst *inst)
{
    for (uint32_t at = 0; at < 2; at++) {
        const struct sl_inst *splat = sl_arg_def(m, inst, at);
        bool is_splat = splat->op == SpvOpCompositeConstruct && splat->count == inst->leaves &&
                        splat->count > 1;
        for (uint32_t i = 1; is_splat && i < splat->count; i++)
            is_splat = splat->args[i] == splat->args[0];
        if (is_splat && !sl_is_strict(m, inst)) {
            sl_rewrite(m, inst, SpvOpVectorTimesScalar, SL_ARGS(inst->args[!at], splat->args[0]));
            return true;
        }
    }
    return false;
}

bool sl_fold_identity(struct sl_module *m, struct sl_inst *inst)
{
    if (inst->op == SpvOpBranchConditional)
        return fold_negated_condition(m, inst);
    if (!(inst->flags & SL_PLAIN))
        return false;
    switch (inst->op) {
    case SpvOpSelect:
        return fold_select(m, inst);
    case SpvOpLogicalNot:
    case SpvOpNot:
    case SpvOpSNegate:
    case SpvOpFNegate:
    case SpvOpBitcast:
        return fold_unary(m, inst);
    default:
        break;
    }
    if (!(inst->flags & SL_LANEWISE) || inst->count != 2)
        return false;
    return fold_with_constant(m, inst) ||
           (inst->args[0] == inst->args[1] && fold_with_itself(m, inst)) ||
           (sl_op_is_in(inst, SpvOpIEqual, SpvOpFUnordGreaterThanEqual) &&
            (fold_compared_select(m, inst, 0) || fold_compared_select(m, inst, 1))) ||
           (inst->op == SpvOpFMul && fold_splat_product(m, inst));
}
