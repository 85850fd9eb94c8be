#include "analyze/numbering.h"

#include "ir/notes.h"
#include "ir/types.h"

static bool comes_before(struct sl_origin a, struct sl_origin b)
{
    return a.kind != b.kind ? a.kind < b.kind : a.bits < b.bits;
}

static bool are_same(const struct sl_expression *a, const struct sl_expression *b)
{
    for (int i = 0; i < SL_MOST_OPERANDS; i++)
        if (a->operands[i].kind != b->operands[i].kind ||
            a->operands[i].bits != b->operands[i].bits)
            return false;
    return a->op == b->op && a->type == b->type;
}

uint32_t sl_number(struct sl_numbering *numbering, const struct sl_module *m,
                   const struct sl_inst *inst, const struct sl_origin operands[SL_MOST_OPERANDS])
{
    const uint32_t op =
        inst->op == SpvOpVectorTimesScalar && !m->has_float_controls ? SpvOpFMul : inst->op;
    const uint32_t is_relaxed = sl_is_relaxed(m, inst);
    const uint32_t is_precise = sl_has_decoration(m, inst->id, SpvDecorationNoContraction);
    const bool swaps = ((inst->flags & SL_COMMUTES) || op == SpvOpFAdd || op == SpvOpFMul) &&
                       comes_before(operands[1], operands[0]);
    const struct sl_inst *first = sl_arg_def(m, inst, sl_first_operand(inst));
    const struct sl_expression expression = {
        op | sl_glsl_op(m, inst) << 16 | sl_width(sl_lane_type(m, sl_type_of(m, first))) / 8 << 24 |
            is_relaxed << 30 | is_precise << 31,
        sl_lane_type(m, sl_type_of(m, inst))->id,
        {operands[swaps], operands[!swaps], operands[2]}};
    if (sl_has_other_decorations(m, inst->id, SpvDecorationRelaxedPrecision,
                                 SpvDecorationNoContraction))
        return SL_NONE;

    uint32_t hash = expression.op;
    for (int i = 0; i < SL_MOST_OPERANDS; i++)
        hash = sl_hash(hash,
                       (uint32_t)(expression.operands[i].bits ^ expression.operands[i].bits >> 24));
    for (;; hash++) {
        uint16_t *entry = &numbering->table[hash % SL_COUNT(numbering->table)];
        if (*entry && are_same(&numbering->expressions.items[*entry - 1], &expression))
            return *entry - 1U;
        if (*entry)
            continue;
        if (numbering->expressions.count == SL_COUNT(numbering->table) / 4 * 3)
            return SL_NONE;
        sl_push(numbering->arena, numbering->expressions, expression);
        *entry = (uint16_t)numbering->expressions.count;
        return *entry - 1U;
    }
}
