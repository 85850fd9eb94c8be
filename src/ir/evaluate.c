#include "ir/evaluate.h"

#include "ir/types.h"

#include <math.h>

/* Tags a GLSL.std.450 instruction, so that one switch can hold both kinds. */
#define GLSL(name) (0x10000 | GLSLstd450##name)

bool sl_as_operation(const struct sl_module *m, const struct sl_inst *inst,
                     struct sl_operation *operation)
{
    const bool wrapped = inst->op == SpvOpSpecConstantOp;
    const uint32_t op = wrapped ? inst->args[0] : inst->op;
    const uint32_t first = op == SpvOpExtInst ? SL_EXT_FIRST : wrapped;
    const uint32_t flags = wrapped ? sl_op_info(op)->flags : inst->flags;
    if (!(flags & SL_STABLE) || !((flags & SL_LANEWISE) || op == SpvOpBitcast) ||
        inst->count <= first || inst->count > first + SL_MOST_OPERANDS)
        return false;

    const struct sl_inst *result = sl_lane_type(m, sl_type_of(m, inst));
    const struct sl_inst *operand = sl_lane_type(m, sl_type_of(m, sl_arg_def(m, inst, first)));
    *operation = (struct sl_operation){.op = op,
                                       .glsl_op = sl_glsl_op(m, inst),
                                       .first = first,
                                       .count = inst->count - first,
                                       .operand_width = sl_width(operand),
                                       .result_width = sl_width(result)};
    return sl_is_scalar(result) && sl_is_scalar(operand) && inst->leaves <= 4;
}

static uint32_t fraction_bits(uint32_t width)
{
    return width == 16 ? 10 : width == 32 ? 23 : 52;
}

static bool is_float_width(uint32_t width)
{
    return width == 16 || width == 32 || width == 64;
}

bool sl_decode_float(uint64_t bits, uint32_t width, double *value)
{
    if (!is_float_width(width))
        return false;
    const uint32_t shift = fraction_bits(width);
    const uint64_t top = (UINT64_C(1) << (width - 1 - shift)) - 1;
    const uint64_t exponent = bits >> shift & top;
    const uint64_t fraction = sl_truncate(bits, shift);
    if (exponent == top || (!exponent && fraction))
        return false;
    uint64_t wide = (bits >> (width - 1) & 1) << 63;
    if (exponent)
        wide |= (exponent + 1023 - top / 2) << 52 | fraction << (52 - shift);
    memcpy(value, &wide, sizeof wide);
    return true;
}

bool sl_encode_float(double value, uint32_t width, uint64_t *bits)
{
    uint64_t wide = 0;
    memcpy(&wide, &value, sizeof wide);
    if (width != 16 && width != 32) {
        *bits = wide;
        return width == 64;
    }
    const uint32_t shift = fraction_bits(width);
    const int64_t top = (INT64_C(1) << (width - 1 - shift)) - 1;
    const int64_t exponent = (int64_t)(wide >> 52 & 0x7FF) - 1023 + top / 2;
    const uint64_t significand = sl_truncate(wide, 52) | UINT64_C(1) << 52;
    const int64_t dropped = SL_MIN(52 - (int64_t)shift + (exponent < 1 ? 1 - exponent : 0), 63);
    const uint64_t half = UINT64_C(1) << (dropped - 1);
    const uint64_t rounded = (significand + half - 1 + (significand >> dropped & 1)) >> dropped;
    const uint64_t magnitude = ((uint64_t)(SL_MAX(exponent, 1) - 1) << shift) + rounded;
    *bits = (wide >> 63) << (width - 1) | magnitude;
    return magnitude >> shift < (uint64_t)top;
}

static bool encode_exactly(double value, uint32_t width, uint64_t *bits)
{
    double back = 0;
    return sl_encode_float(value, width, bits) && sl_decode_float(*bits, width, &back) &&
           back == value;
}

static double round_down(double x)
{
    if (x == 0 || x <= -0x1p52 || x >= 0x1p52)
        return x;
    const double whole = (double)(int64_t)x;
    return whole > x ? whole - 1 : whole;
}

static bool compare_floats(uint32_t op, double a, double b)
{
    /* Ordered and unordered opcodes alternate, and agree where there is no NaN. */
    const bool outcomes[] = {a == b, a != b, (a < b), (a > b), a <= b, a >= b};
    return outcomes[(op - SpvOpFOrdEqual) / 2];
}

/* Where zeros keep their signs, -0 is below +0; elsewhere that is allowed. */
static bool is_below(double a, double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

/* Operands are at most 32 bits wide here, so a double holds any product exactly. */
static bool float_arithmetic(uint32_t op, const double x[SL_MOST_OPERANDS], double *value)
{
    const double a = x[0];
    const double b = x[1];
    switch (op) {
    case SpvOpFAdd:
        *value = a + b;
        return *value - a == b && *value - b == a;
    case SpvOpFSub:
        *value = a - b;
        return a - *value == b && *value + b == a;
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
        *value = a * b;
        return true;
    case SpvOpFDiv: {
        /* Devices multiply by a reciprocal, which is exact for a power of two alone. */
        uint64_t bits = 0;
        memcpy(&bits, &b, sizeof bits);
        *value = b == 0 ? 0 : a / b;
        return b != 0 && !sl_truncate(bits, 52);
    }
    case GLSL(FMin):
    case GLSL(NMin):
        *value = is_below(b, a) ? b : a;
        return true;
    case GLSL(FMax):
    case GLSL(NMax):
        *value = is_below(a, b) ? b : a;
        return true;
    case GLSL(FClamp):
    case GLSL(NClamp):
        *value = is_below(a, b) ? b : is_below(x[2], a) ? x[2] : a;
        return !is_below(x[2], b);
    case GLSL(Step):
        *value = b >= a;
        return true;
    case GLSL(Floor):
        *value = round_down(a);
        return true;
    default:
        return false;
    }
}

static bool evaluate_float(const struct sl_operation *o, uint32_t op, const uint64_t *operands,
                           uint64_t *result)
{
    double x[SL_MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i < o->count; i++)
        if (!sl_decode_float(operands[i], o->operand_width, &x[i]))
            return false;
    if (op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual) {
        *result = compare_floats(op, x[0], x[1]);
        return true;
    }
    const uint64_t sign = UINT64_C(1) << (o->operand_width - 1);
    double value = 0;
    switch (op) {
    case SpvOpIsNan:
    case SpvOpIsInf:
        *result = 0;
        return true;
    case SpvOpFNegate:
        *result = operands[0] ^ sign;
        return true;
    case GLSL(FAbs):
        *result = operands[0] & ~sign;
        return true;
    case SpvOpFConvert:
        return encode_exactly(x[0], o->result_width, result);
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
        if (x[0] >= 0x1p31 || x[0] <= (op == SpvOpConvertFToS ? -0x1p31 : -1))
            return false;
        *result = (uint64_t)(int64_t)x[0];
        return o->result_width >= 32;
    default:
        return o->operand_width <= 32 && float_arithmetic(op, x, &value) &&
               encode_exactly(value, o->result_width, result);
    }
}

static bool divide(uint32_t op, uint32_t width, uint64_t a, uint64_t b, uint64_t *result)
{
    const int64_t sa = sl_sign_extend(a, width);
    const int64_t sb = sl_sign_extend(b, width);
    if (op == SpvOpUDiv || op == SpvOpUMod) {
        *result = !b ? 0 : op == SpvOpUDiv ? a / b : a % b;
        return b != 0;
    }
    /* Vulkan leaves the remainder of negative operands undefined. */
    if (sb == 0 || sb == -1 || (op != SpvOpSDiv && (sa < 0 || sb < 0)))
        return false;
    *result = (uint64_t)(op == SpvOpSDiv ? sa / sb : sa % sb);
    return true;
}

static bool compare_integers(uint32_t op, uint32_t width, uint64_t a, uint64_t b)
{
    const int64_t sa = sl_sign_extend(a, width);
    const int64_t sb = sl_sign_extend(b, width);
    const bool outcomes[] = {a == b,   a != b,  (a > b),   (sa > sb), a >= b,
                             sa >= sb, (a < b), (sa < sb), a <= b,    sa <= sb};
    return outcomes[op - SpvOpIEqual];
}

static uint64_t shift(uint32_t op, uint32_t width, uint64_t a, uint64_t by)
{
    if (op == SpvOpShiftLeftLogical)
        return a << by;
    if (op == SpvOpShiftRightArithmetic && sl_sign_extend(a, width) < 0)
        return ~(~(uint64_t)sl_sign_extend(a, width) >> by);
    return a >> by;
}

/* The operations that are defined for all operands; false for any other. */
static bool integer_arithmetic(uint32_t op, uint32_t width, const uint64_t *x, uint64_t *result)
{
    const uint64_t a = x[0];
    const uint64_t b = x[1];
    const int64_t sa = sl_sign_extend(a, width);
    const int64_t sb = sl_sign_extend(b, width);
    /* clang-format off */
    switch (op) {
    case SpvOpCopyObject:
    case SpvOpUConvert:        *result = a; break;
    case SpvOpSConvert:        *result = (uint64_t)sa; break;
    case SpvOpSNegate:         *result = 0 - a; break;
    case SpvOpNot:             *result = ~a; break;
    case SpvOpIAdd:            *result = a + b; break;
    case SpvOpISub:            *result = a - b; break;
    case SpvOpIMul:            *result = a * b; break;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:       *result = a | b; break;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd:      *result = a & b; break;
    case SpvOpLogicalNotEqual:
    case SpvOpBitwiseXor:      *result = a ^ b; break;
    case SpvOpLogicalEqual:    *result = a == b; break;
    case SpvOpLogicalNot:      *result = !a; break;
    case SpvOpSelect:          *result = a ? b : x[2]; break;
    case GLSL(SAbs):           *result = sa < 0 ? 0 - a : a; break;
    case GLSL(UMin):           *result = SL_MIN(a, b); break;
    case GLSL(UMax):           *result = SL_MAX(a, b); break;
    case GLSL(SMin):           *result = sa < sb ? a : b; break;
    case GLSL(SMax):           *result = sa > sb ? a : b; break;
    default:                   return false;
    }
    /* clang-format on */
    return true;
}

static bool evaluate_wide(const struct sl_operation *o, const uint64_t *x, uint64_t *result)
{
    const uint32_t op = o->glsl_op ? 0x10000 | o->glsl_op : o->op;
    const uint32_t width = o->operand_width;

    if (op >= SpvOpIEqual && op <= SpvOpSLessThanEqual) {
        *result = compare_integers(op, width, x[0], x[1]);
        return true;
    }
    switch (op) {
    case SpvOpBitcast:
        *result = x[0];
        return width == o->result_width;
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(op, width, x[0], x[1], result);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        *result = shift(op, width, x[0], x[1] % 64);
        return x[1] < width;
    case SpvOpConvertUToF:
        return width <= 32 && encode_exactly((double)x[0], o->result_width, result);
    case SpvOpConvertSToF:
        return width <= 32 &&
               encode_exactly((double)sl_sign_extend(x[0], width), o->result_width, result);
    default:
        return integer_arithmetic(op, width, x, result) ||
               (is_float_width(width) && evaluate_float(o, op, x, result));
    }
}

bool sl_evaluate(const struct sl_operation *operation, const uint64_t operands[SL_MOST_OPERANDS],
                 uint64_t *result)
{
    if (!evaluate_wide(operation, operands, result))
        return false;
    *result = sl_truncate(*result, operation->result_width);
    return true;
}

bool sl_evaluate_inst(const struct sl_module *m, const struct sl_inst *inst, uint64_t lanes[4])
{
    struct sl_operation operation;
    if (!sl_as_operation(m, inst, &operation))
        return false;
    for (uint32_t lane = 0; lane < inst->leaves; lane++) {
        uint64_t operands[SL_MOST_OPERANDS] = {0};
        for (uint32_t i = 0; i < operation.count; i++) {
            const struct sl_inst *operand = sl_arg_def(m, inst, operation.first + i);
            if (!sl_constant_leaf(m, operand, operand->leaves == 1 ? 0 : lane, &operands[i]))
                return false;
        }
        if (!sl_evaluate(&operation, operands, &lanes[lane]))
            return false;
    }
    return true;
}
