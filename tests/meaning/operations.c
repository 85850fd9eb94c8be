#include "operations.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

static void copy(struct leaf *to, const struct leaf *from, uint32_t count)
{
    memmove(to, from, count * sizeof *to);
}

static uint32_t start_at_indices(const struct program *p, const struct instruction *inst,
                                 uint32_t composite)
{
    const struct instruction *type = def(p, def(p, inst->args[composite])->type);
    uint32_t start = 0;
    for (uint32_t at = composite + 1; at < inst->count; at++) {
        start += child_start(p, type, inst->args[at]);
        type = child_type(p, type, inst->args[at]);
    }
    return start;
}

static void cast_bits(const struct frame *f, const struct instruction *to,
                      const struct instruction *from)
{
    struct leaf *result = &f->slots[to->slot];
    for (uint32_t i = 0; i < to->leaves; i++)
        result[i] = known(0);
    for (uint32_t bit = 0; bit < to->leaves * to->scalar.width; bit += 8) {
        const struct leaf source = f->slots[from->slot + bit / from->scalar.width];
        const bool has_any_sign = from->scalar.kind == REAL && !f->program->keeps_zero_signs &&
                                  as_real(source, from->scalar.width) == 0;
        struct leaf *lane = &result[bit / to->scalar.width];
        lane->bits |= (source.bits >> bit % from->scalar.width & 255) << bit % to->scalar.width;
        lane->is_known &= source.is_known && !has_any_sign;
    }
}

static enum outcome move_leaves(const struct frame *f, const struct instruction *inst)
{
    const struct program *p = f->program;
    const struct instruction *first = def(p, inst->args[0]);
    const struct leaf *a = &f->slots[first->slot];
    struct leaf *result = &f->slots[inst->slot];
    switch (inst->op) {
    case SpvOpBitcast:
        if (first->scalar.kind == OPAQUE || inst->scalar.kind == OPAQUE)
            return UNSUPPORTED;
        cast_bits(f, inst, first);
        return DONE;
    case SpvOpImage:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        copy(result, a, inst->leaves);
        return DONE;
    case SpvOpSampledImage:
    case SpvOpCompositeConstruct:
        for (uint32_t at = 0; at < inst->count; result += def(p, inst->args[at++])->leaves)
            copy(result, value_of(f, inst->args[at]), def(p, inst->args[at])->leaves);
        return DONE;
    case SpvOpCompositeExtract:
        copy(result, a + start_at_indices(p, inst, 0), inst->leaves);
        return DONE;
    case SpvOpCompositeInsert:
        copy(result, value_of(f, inst->args[1]), inst->leaves);
        copy(result + start_at_indices(p, inst, 1), a, first->leaves);
        return DONE;
    case SpvOpVectorShuffle:
        for (uint32_t i = 0; i < inst->leaves; i++) {
            const uint32_t lane = inst->args[i + 2];
            result[i] = lane == ABSENT         ? (struct leaf){0}
                        : lane < first->leaves ? a[lane]
                                               : value_of(f, inst->args[1])[lane - first->leaves];
        }
        return DONE;
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic: {
        const struct leaf index = *value_of(f, inst->args[inst->count - 1]);
        if (!index.is_known || index.bits >= first->leaves)
            return UNDEFINED;
        if (inst->op == SpvOpVectorExtractDynamic) {
            *result = a[index.bits];
        } else {
            copy(result, a, inst->leaves);
            result[index.bits] = *value_of(f, inst->args[1]);
        }
        return DONE;
    }
    case SpvOpSelect:
        for (uint32_t i = 0; i < inst->leaves; i++) {
            const struct leaf condition = a[i % first->leaves];
            result[i] = value_of(f, inst->args[condition.bits ? 1 : 2])[i];
            result[i].is_known &= condition.is_known;
        }
        return DONE;
    case SpvOpTranspose: {
        const uint32_t columns = def(p, inst->type)->args[1], rows = inst->leaves / columns;
        for (uint32_t i = 0; i < inst->leaves; i++)
            result[i] = a[i % rows * columns + i / rows];
        return DONE;
    }
    case SpvOpAny:
    case SpvOpAll:
        *result = a[0];
        for (uint32_t i = 1; i < first->leaves; i++)
            *result = (struct leaf){inst->op == SpvOpAny ? result->bits | a[i].bits
                                                         : result->bits & a[i].bits,
                                    result->is_known && a[i].is_known};
        return DONE;
    default:
        return UNSUPPORTED;
    }
}

static double real_at(const struct frame *f, uint32_t id, uint32_t lane)
{
    return as_real(value_of(f, id)[lane], def(f->program, id)->scalar.width);
}

/* Of two matrices, of which the first has `rows` rows. */
static double product_at(const struct frame *f, const uint32_t *args, uint32_t rows, uint32_t leaf)
{
    const uint32_t inner = def(f->program, args[0])->leaves / rows;
    double sum = 0;
    for (uint32_t k = 0; k < inner; k++)
        sum += real_at(f, args[0], k * rows + leaf % rows) *
               real_at(f, args[1], leaf / rows * inner + k);
    return sum;
}

static double length_of(const struct frame *f, uint32_t vector)
{
    return sqrt(product_at(f, (const uint32_t[]){vector, vector}, 1, 0));
}

static enum outcome mix_lanes(const struct frame *f, const struct instruction *inst, uint32_t op,
                              const uint32_t *args)
{
    const struct program *p = f->program;
    for (uint32_t i = 0; i < inst->leaves; i++) {
        double value;
        switch (op) {
        case SpvOpDot:
        case SpvOpVectorTimesMatrix:
            value = product_at(f, args, 1, i);
            break;
        case SpvOpMatrixTimesVector:
            value = product_at(f, args, inst->leaves, i);
            break;
        case SpvOpOuterProduct:
        case SpvOpMatrixTimesMatrix:
            value = product_at(f, args, child_type(p, def(p, inst->type), 0)->leaves, i);
            break;
        case GLSL + GLSLstd450Length:
            value = length_of(f, args[0]);
            break;
        case GLSL + GLSLstd450Normalize:
            value = real_at(f, args[0], i) / length_of(f, args[0]);
            break;
        case GLSL + GLSLstd450Cross:
            value = real_at(f, args[0], (i + 1) % 3) * real_at(f, args[1], (i + 2) % 3) -
                    real_at(f, args[0], (i + 2) % 3) * real_at(f, args[1], (i + 1) % 3);
            break;
        default:
            return UNSUPPORTED;
        }
        f->slots[inst->slot + i] = from_real(value, inst->scalar.width);
    }
    return DONE;
}

static enum outcome by_lanes(const struct frame *f, const struct instruction *inst, uint32_t op,
                             uint32_t first)
{
    struct lane operands[3], result = {.scalar = inst->scalar};
    if (inst->count - first > COUNT(operands))
        return UNSUPPORTED;
    for (uint32_t i = 0; i < inst->leaves; i++) {
        for (uint32_t at = first; at < inst->count; at++) {
            const struct instruction *operand =
                inst->is_id[at] ? def(f->program, inst->args[at]) : NULL;
            if (!operand || operand->scalar.kind == OPAQUE)
                return UNSUPPORTED;
            operands[at - first] =
                (struct lane){f->slots[operand->slot + i % operand->leaves], operand->scalar};
        }
        const enum outcome outcome = operate_on_lane(op, operands, inst->count - first, &result);
        if (outcome != DONE)
            return outcome;
        f->slots[inst->slot + i] = result.leaf;
    }
    return DONE;
}

enum outcome operate(const struct frame *f, const struct instruction *inst)
{
    if (!inst->leaves || !inst->count || !inst->is_id[0])
        return UNSUPPORTED;
    enum outcome outcome = move_leaves(f, inst);
    if (outcome != UNSUPPORTED || inst->scalar.kind == OPAQUE)
        return outcome;
    uint32_t op = inst->op, first = 0;
    if (op == SpvOpExtInst) {
        if (strcmp((const char *)def(f->program, inst->args[0])->args, "GLSL.std.450") != 0)
            return UNSUPPORTED;
        op = GLSL + inst->args[1];
        first = 2;
    }
    outcome = by_lanes(f, inst, op, first);
    return outcome == UNSUPPORTED ? mix_lanes(f, inst, op, inst->args + first) : outcome;
}
