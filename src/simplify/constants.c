/* Compute what has only constant operands.
 *
 * sl_evaluate answers only where every device would give the same bits, so a
 * floating-point result that rounds is left to the driver.
 */
#include "simplify/simplify.h"

#include "ir/evaluate.h"

static bool fold_reduction(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *vector = sl_arg_def(m, inst, 0);
    uint64_t result = inst->op == SpvOpAll;
    for (uint32_t lane = 0; lane < vector->leaves; lane++) {
        uint64_t bits = 0;
        if (!sl_constant_leaf(m, vector, lane, &bits))
            return false;
        result = inst->op == SpvOpAll ? result & bits : result | bits;
    }
    return sl_fold_to(m, inst, sl_scalar_constant(m, inst->type, result));
}

static bool fold_dynamic_lane(struct sl_module *m, struct sl_inst *inst)
{
    const bool extracts = inst->op == SpvOpVectorExtractDynamic;
    const uint32_t lane = sl_constant_index(m, inst->args[extracts ? 1 : 2]);
    if (lane >= sl_arg_def(m, inst, 0)->leaves)
        return false;
    if (extracts)
        sl_rewrite(m, inst, SpvOpCompositeExtract, SL_ARGS(inst->args[0], lane));
    else
        sl_rewrite(m, inst, SpvOpCompositeInsert, SL_ARGS(inst->args[1], inst->args[0], lane));
    return true;
}

bool sl_fold_constant(struct sl_module *m, struct sl_inst *inst)
{
    if (!(inst->flags & SL_PLAIN))
        return false;
    switch (inst->op) {
    case SpvOpAny:
    case SpvOpAll:
        return fold_reduction(m, inst);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return fold_dynamic_lane(m, inst);
    default:
        break;
    }
    uint64_t lanes[4] = {0};
    return (sl_arg_def(m, inst, sl_first_operand(inst))->flags &
            sl_arg_def(m, inst, inst->count - 1U)->flags & SL_CONSTANT) &&
           sl_evaluate_inst(m, inst, lanes) &&
           sl_fold_to(m, inst, sl_vector_constant(m, inst->type, lanes));
}
