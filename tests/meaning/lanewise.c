#include "operations.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#define STD(name) (GLSL + GLSLstd450##name)
#define GIVE(value) (*result = (value), true)

static bool compute_real(uint32_t op, double a, double b, double c, double *result)
{
    switch (op) {
    case SpvOpFConvert:
        return GIVE(a);
    case SpvOpFNegate:
        return GIVE(-a);
    case SpvOpFAdd:
        return GIVE(a + b);
    case SpvOpFSub:
        return GIVE(a - b);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:
        return GIVE(a * b);
    case SpvOpFDiv:
        return GIVE(a / b);
    case SpvOpFRem:
        return GIVE(fmod(a, b));
    case SpvOpFMod:
        return GIVE(a - b * floor(a / b));
    case SpvOpDPdx:
    case SpvOpDPdxFine:
    case SpvOpDPdxCoarse:
        return GIVE(a / 32);
    case SpvOpDPdy:
    case SpvOpDPdyFine:
    case SpvOpDPdyCoarse:
        return GIVE(a / -64);
    case SpvOpFwidth:
    case SpvOpFwidthFine:
    case SpvOpFwidthCoarse:
        return GIVE(fabs(a) * 3 / 64);
    case STD(Round):
    case STD(RoundEven):
        return GIVE(nearbyint(a));
    case STD(Trunc):
        return GIVE(trunc(a));
    case STD(FAbs):
        return GIVE(fabs(a));
    case STD(FSign):
        return GIVE((a > 0) - (a < 0));
    case STD(Floor):
        return GIVE(floor(a));
    case STD(Ceil):
        return GIVE(ceil(a));
    case STD(Fract):
        return GIVE(a - floor(a));
    case STD(Radians):
        return GIVE(a * atan(1) / 45);
    case STD(Degrees):
        return GIVE(a * 45 / atan(1));
    case STD(Sin):
        return GIVE(sin(a));
    case STD(Cos):
        return GIVE(cos(a));
    case STD(Tan):
        return GIVE(tan(a));
    case STD(Asin):
        return GIVE(asin(a));
    case STD(Acos):
        return GIVE(acos(a));
    case STD(Atan):
        return GIVE(atan(a));
    case STD(Sinh):
        return GIVE(sinh(a));
    case STD(Cosh):
        return GIVE(cosh(a));
    case STD(Tanh):
        return GIVE(tanh(a));
    case STD(Asinh):
        return GIVE(asinh(a));
    case STD(Acosh):
        return GIVE(acosh(a));
    case STD(Atanh):
        return GIVE(atanh(a));
    case STD(Atan2):
        return GIVE(atan2(a + 0.0, b + 0.0));
    case STD(Pow):
        return GIVE(a < 0 || (a == 0 && b <= 0) ? NAN : pow(a, b));
    case STD(Exp):
        return GIVE(exp(a));
    case STD(Log):
        return GIVE(log(a));
    case STD(Exp2):
        return GIVE(exp2(a));
    case STD(Log2):
        return GIVE(log2(a));
    case STD(Sqrt):
        return GIVE(sqrt(a));
    case STD(InverseSqrt):
        return GIVE(1 / sqrt(a));
    case STD(FMin):
    case STD(NMin):
        return GIVE(fmin(a, b));
    case STD(FMax):
    case STD(NMax):
        return GIVE(fmax(a, b));
    case STD(FClamp):
    case STD(NClamp):
        return GIVE(b > c ? NAN : fmin(fmax(a, b), c));
    case STD(FMix):
        return GIVE(a * (1 - c) + b * c);
    case STD(Step):
        return GIVE(b >= a);
    case STD(Fma):
        return GIVE(fma(a, b, c));
    case STD(SmoothStep): {
        const double t = fmin(fmax((c - a) / (b - a), 0), 1);
        return GIVE(a == b ? NAN : t * t * (3 - 2 * t));
    }
    default:
        return false;
    }
}

static bool compare_reals(uint32_t op, double a, double b, uint64_t *result)
{
    switch (op) {
    case SpvOpIsNan:
    case SpvOpIsInf:
        return GIVE(false);
    case SpvOpFOrdEqual:
    case SpvOpFUnordEqual:
        return GIVE(a == b);
    case SpvOpFOrdNotEqual:
    case SpvOpFUnordNotEqual:
        return GIVE(a != b);
    case SpvOpFOrdLessThan:
    case SpvOpFUnordLessThan:
        return GIVE(a < b);
    case SpvOpFOrdGreaterThan:
    case SpvOpFUnordGreaterThan:
        return GIVE(a > b);
    case SpvOpFOrdLessThanEqual:
    case SpvOpFUnordLessThanEqual:
        return GIVE(a <= b);
    case SpvOpFOrdGreaterThanEqual:
    case SpvOpFUnordGreaterThanEqual:
        return GIVE(a >= b);
    default:
        return false;
    }
}

static bool compute_unsigned(uint32_t op, uint64_t a, uint64_t b, uint64_t c, uint64_t *result)
{
    switch (op) {
    case SpvOpUConvert:
        return GIVE(a);
    case SpvOpSNegate:
        return GIVE(-a);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return GIVE(~a);
    case SpvOpIAdd:
        return GIVE(a + b);
    case SpvOpISub:
        return GIVE(a - b);
    case SpvOpIMul:
        return GIVE(a * b);
    case SpvOpUDiv:
        return GIVE(a / b);
    case SpvOpUMod:
        return GIVE(a % b);
    case SpvOpShiftLeftLogical:
        return GIVE(a << b % 64);
    case SpvOpShiftRightLogical:
        return GIVE(a >> b % 64);
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return GIVE(a | b);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return GIVE(a & b);
    case SpvOpBitwiseXor:
    case SpvOpLogicalNotEqual:
        return GIVE(a ^ b);
    case SpvOpBitCount:
        return GIVE((uint64_t)__builtin_popcountll(a));
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return GIVE(a == b);
    case SpvOpINotEqual:
        return GIVE(a != b);
    case SpvOpULessThan:
        return GIVE(a < b);
    case SpvOpUGreaterThan:
        return GIVE(a > b);
    case SpvOpULessThanEqual:
        return GIVE(a <= b);
    case SpvOpUGreaterThanEqual:
        return GIVE(a >= b);
    case STD(UMin):
        return GIVE(a < b ? a : b);
    case STD(UMax):
        return GIVE(a > b ? a : b);
    case STD(UClamp):
        return GIVE(a < b ? b : a > c ? c : a);
    case STD(FindILsb):
        return GIVE(a ? (uint64_t)__builtin_ctzll(a) : UINT64_MAX);
    case STD(FindUMsb):
        return GIVE(a ? 63 - (uint64_t)__builtin_clzll(a) : UINT64_MAX);
    default:
        return false;
    }
}

static bool compute_signed(uint32_t op, int64_t a, int64_t b, int64_t c, int64_t *result)
{
    switch (op) {
    case SpvOpSConvert:
        return GIVE(a);
    case SpvOpSDiv:
        return GIVE(a / b);
    case SpvOpSRem:
        return GIVE(a % b);
    case SpvOpSMod:
        return GIVE(a % b && (a < 0) != (b < 0) ? a % b + b : a % b);
    case SpvOpShiftRightArithmetic:
        return GIVE(a >> (b & 63));
    case SpvOpSLessThan:
        return GIVE(a < b);
    case SpvOpSGreaterThan:
        return GIVE(a > b);
    case SpvOpSLessThanEqual:
        return GIVE(a <= b);
    case SpvOpSGreaterThanEqual:
        return GIVE(a >= b);
    case STD(SAbs):
        return GIVE(a < 0 ? (int64_t)(0 - (uint64_t)a) : a);
    case STD(SSign):
        return GIVE((a > 0) - (a < 0));
    case STD(SMin):
        return GIVE(a < b ? a : b);
    case STD(SMax):
        return GIVE(a > b ? a : b);
    case STD(SClamp):
        return GIVE(a < b ? b : a > c ? c : a);
    default:
        return false;
    }
}

struct number {
    uint64_t u;
    int64_t s;
    double real;
};

static bool is_undefined_behaviour(uint32_t op, const struct lane *lanes, const struct number *n,
                                   unsigned width)
{
    switch (op) {
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
        if (n[1].s == -1 && n[0].u == UINT64_C(1) << (width - 1))
            return true; /* fall through */
    case SpvOpUDiv:
    case SpvOpUMod:
        return !lanes[1].leaf.is_known || !n[1].u;
    case SpvOpConvertFToU:
        return isnan(n[0].real) || n[0].real <= -1 || n[0].real >= ldexp(1, (int)width);
    case SpvOpConvertFToS:
        return isnan(n[0].real) || fabs(n[0].real) >= ldexp(1, (int)width - 1);
    default:
        return false;
    }
}

static bool is_undefined_value(uint32_t op, const struct number *n, unsigned width)
{
    switch (op) {
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return n[1].u >= width;
    case STD(UClamp):
        return n[1].u > n[2].u;
    case STD(SClamp):
        return n[1].s > n[2].s;
    default:
        return false;
    }
}

static bool compute(uint32_t op, const struct number *n, unsigned width, struct leaf *result)
{
    struct number r;
    if (compute_unsigned(op, n[0].u, n[1].u, n[2].u, &r.u) ||
        compare_reals(op, n[0].real, n[1].real, &r.u))
        return GIVE(from_integer(r.u, width));
    if (compute_signed(op, n[0].s, n[1].s, n[2].s, &r.s))
        return GIVE(from_integer((uint64_t)r.s, width));
    if (compute_real(op, n[0].real, n[1].real, n[2].real, &r.real))
        return GIVE(from_real(r.real, width));
    if (op == STD(Ldexp))
        return GIVE(
            from_real(n[1].s < -99 || n[1].s > 99 ? NAN : ldexp(n[0].real, (int)n[1].s), width));
    switch (op) {
    case SpvOpConvertFToU:
        return GIVE(from_integer((uint64_t)n[0].real, width));
    case SpvOpConvertFToS:
        return GIVE(from_integer((uint64_t)(int64_t)n[0].real, width));
    case SpvOpConvertUToF:
        return GIVE(from_real((double)n[0].u, width));
    case SpvOpConvertSToF:
        return GIVE(from_real((double)n[0].s, width));
    default:
        return false;
    }
}

enum outcome operate_on_lane(uint32_t op, const struct lane *operands, uint32_t count,
                             struct lane *result)
{
    struct number n[3] = {{0}};
    bool is_known = true;
    for (uint32_t i = 0; i < count; i++) {
        const struct lane *lane = &operands[i];
        n[i].u = lane->leaf.bits;
        n[i].s = as_signed(lane->leaf.bits, lane->scalar.width);
        n[i].real = lane->scalar.kind == REAL ? as_real(lane->leaf, lane->scalar.width) : 0;
        is_known &= lane->leaf.is_known && !isnan(n[i].real);
    }
    const unsigned width = result->scalar.width;
    if (is_undefined_behaviour(op, operands, n, width))
        return UNDEFINED;
    if (!compute(op, n, width, &result->leaf))
        return UNSUPPORTED;
    result->leaf.is_known &= is_known && !is_undefined_value(op, n, width);
    return DONE;
}
