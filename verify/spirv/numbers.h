/* Scalars as shaders store them. */
#ifndef VERIFY_NUMBERS_H
#define VERIFY_NUMBERS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

enum vf_base {
    VF_FLOAT,
    VF_SIGNED,
    VF_UNSIGNED,
    VF_NORMALIZED,
    VF_UNTYPED /* words of a buffer */
};

struct vf_scalar {
    enum vf_base base;
    uint32_t width;
};

static inline uint32_t vf_bits_of(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float vf_float_of(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t vf_half_bits(double value)
{
    enum { SIGN = 0x8000, INFINITE = 0x7c00, QUIET_NAN = 0x7e00, MIN_EXPONENT = -14 };
    uint32_t sign = signbit(value) ? SIGN : 0;
    double size = fabs(value);

    if (isnan(value))
        return QUIET_NAN;
    if (size >= 65520)
        return sign | INFINITE;

    int exponent = size < ldexp(1, MIN_EXPONENT) ? MIN_EXPONENT : ilogb(size);

    return sign | (((uint32_t)(exponent - MIN_EXPONENT) << 10) +
                   (uint32_t)nearbyint(ldexp(size, 10 - exponent)));
}

static inline uint64_t vf_encode_real(double value, uint32_t width)
{
    uint64_t bits;

    if (width != 64)
        return width == 16 ? vf_half_bits(value) : vf_bits_of((float)value);
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
