/* Turn the chosen specialization constants, and all that follows from them, into constants.
 *
 * Each keeps its id, so array lengths and execution modes follow. An operation
 * that sl_evaluate declines stays a specialization-constant operation, which is
 * valid on constant operands too.
 */
#include "eliminate/eliminate.h"

#include "ir/evaluate.h"
#include "ir/types.h"

void sl_set_scalar(struct sl_module *m, struct sl_inst *inst, uint64_t bits, bool is_default)
{
    const uint32_t shift = is_default ? SpvOpSpecConstant - SpvOpConstant : 0;
    const struct sl_inst *type = sl_type_of(m, inst);
    uint32_t words[2];
    if (type->op == SpvOpTypeBool)
        sl_rewrite(m, inst, (bits ? SpvOpConstantTrue : SpvOpConstantFalse) + shift, NULL, 0);
    else
        sl_rewrite(m, inst, SpvOpConstant + shift, words, sl_encode_scalar(type, bits, words));
}

/* One lane of a wrapped extract, insert or shuffle; operands start at 1. */
static bool composite_lane(const struct sl_module *m, const struct sl_inst *inst, uint32_t lane,
                           uint64_t *bits)
{
    const struct sl_inst *first = sl_arg_def(m, inst, 1);
    const struct sl_inst *second = sl_arg_def(m, inst, 2);
    switch (inst->args[0]) {
    case SpvOpCompositeExtract:
        lane += sl_path_leaf(m, sl_type_of(m, first), inst->args + 2, inst->count - 2U);
        return sl_constant_leaf(m, first, lane, bits);
    case SpvOpCompositeInsert:
        return lane == sl_arg(inst, 3) ? sl_constant_leaf(m, first, 0, bits)
                                       : sl_constant_leaf(m, second, lane, bits);
    case SpvOpVectorShuffle:
        lane = sl_arg(inst, 3 + lane);
        return lane < first->leaves ? sl_constant_leaf(m, first, lane, bits)
                                    : sl_constant_leaf(m, second, lane - first->leaves, bits);
    default:
        return false;
    }
}

static void fold_operation(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *type = sl_type_of(m, inst);
    uint64_t lanes[4] = {0};
    if (!sl_is_scalar(sl_lane_type(m, type)))
        return;
    if (!sl_evaluate_inst(m, inst, lanes))
        for (uint32_t lane = 0; lane < inst->leaves; lane++)
            if (!composite_lane(m, inst, lane, &lanes[lane]))
                return;
    if (sl_is_scalar(type)) {
        sl_set_scalar(m, inst, lanes[0], false);
    } else {
        const struct sl_inst *twin = sl_def(m, sl_vector_constant(m, inst->type, lanes));
        sl_rewrite(m, inst, twin->op, twin->args, twin->count);
    }
}

static void fold_composite(struct sl_module *m, struct sl_inst *inst)
{
    for (uint32_t at = 0; at < inst->count; at++)
        if (!(sl_arg_def(m, inst, at)->flags & SL_CONSTANT))
            return;
    sl_rewrite(m, inst, SpvOpConstantComposite, inst->args, inst->count);
}

/* Array lengths may have become known. */
static void measure_again(const struct sl_module *m, struct sl_inst *inst)
{
    if (inst->type || (inst->flags & SL_TYPE))
        sl_classify(m, inst);
}

bool sl_specialize(struct sl_module *m, const struct sl_fixed_constant *fixed, uint32_t count)
{
    if (!count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        struct sl_inst *note = sl_find_note(m, fixed[i].inst->id, SL_WHOLE, SpvDecorationSpecId);
        if (note)
            sl_kill(m, note);
        sl_set_scalar(m, fixed[i].inst, fixed[i].bits, false);
    }

    /* The list is built anew, so that a new constant lands before its user. */
    const sl_inst_list globals = m->globals;
    m->globals = (sl_inst_list){0};
    m->intern_size = 0;
    sl_reserve(&m->context->lasting, m->globals, globals.capacity);
    sl_for_each_value (struct sl_inst *inst, globals) {
        measure_again(m, inst);
        if (inst->op == SpvOpSpecConstantOp)
            fold_operation(m, inst);
        else if (inst->op == SpvOpSpecConstantComposite)
            fold_composite(m, inst);
        sl_push(&m->context->lasting, m->globals, inst);
    }
    sl_for_each_inst (inst, m)
        measure_again(m, inst);
    (void)sl_commit(m);
    return true;
}
