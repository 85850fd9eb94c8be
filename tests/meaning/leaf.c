#include "leaf.h"

#include <math.h>
#include <xxhash.h>

uint64_t mix(uint64_t a, uint64_t b)
{
    const uint64_t both[] = {a, b};
    return XXH3_64bits(both, sizeof both);
}

int64_t as_signed(uint64_t bits, unsigned width)
{
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

struct leaf from_integer(uint64_t value, unsigned width)
{
    return known(value & UINT64_MAX >> (64 - width));
}

struct format {
    int fraction_bits, bias;
};

static struct format format_of(unsigned width)
{
    return width == 16   ? (struct format){10, 15}
           : width == 32 ? (struct format){23, 127}
                         : (struct format){52, 1023};
}

double as_real(struct leaf leaf, unsigned width)
{
    const struct format format = format_of(width);
    const uint64_t one = UINT64_C(1) << format.fraction_bits, fraction = leaf.bits & (one - 1);
    const int exponent = (int)(leaf.bits >> format.fraction_bits) & (2 * format.bias + 1);
    if (!leaf.is_known || exponent > 2 * format.bias || (!exponent && fraction))
        return NAN;
    const double size =
        !exponent ? 0
                  : ldexp((double)(one | fraction), exponent - format.bias - format.fraction_bits);
    return leaf.bits >> (width - 1) & 1 ? -size : size;
}

struct leaf from_real(double value, unsigned width)
{
    const uint64_t sign = (uint64_t)(signbit(value) != 0) << (width - 1);
    if (value == 0 || !isfinite(value))
        return (struct leaf){sign, value == 0};
    const struct format format = format_of(width);
    int exponent;
    const double digits = rint(ldexp(frexp(fabs(value), &exponent), format.fraction_bits + 1));
    exponent += format.bias - 1;
    if (exponent <= 0 || exponent >= 2 * format.bias)
        return (struct leaf){0};
    /* The leading digit adds one to the exponent; two, if rounding carried. */
    const uint64_t size = ((uint64_t)(exponent - 1) << format.fraction_bits) + (uint64_t)digits;
    return known(sign | size);
}

struct leaf without_zero_sign(struct leaf leaf, struct scalar scalar)
{
    return scalar.kind == REAL ? from_real(as_real(leaf, scalar.width) + 0.0, scalar.width) : leaf;
}

struct leaf made_up(uint64_t hash, struct scalar scalar, unsigned range, unsigned steps)
{
    hash = mix(hash, 0);
    switch (scalar.kind) {
    case BOOLEAN:
        return known(hash & 1);
    case INTEGER:
        return known(hash % range);
    case REAL: {
        const double positive = (double)(hash % steps + 1) / steps;
        return from_real(range > 4 ? positive * 3 - 1 : positive, scalar.width);
    }
    default:
        return known(hash);
    }
}
