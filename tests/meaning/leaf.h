/* Scalars as the interpreter holds them. */
#ifndef MEANING_LEAF_H
#define MEANING_LEAF_H

#include <stdbool.h>
#include <stdint.h>

/* A leaf is not known if it is undefined, or if Vulkan lets drivers differ on it: an infinity, a
 * NaN or a denormal, and whatever follows from one. */
struct leaf {
    uint64_t bits;
    bool is_known;
};

enum scalar_kind { OPAQUE, BOOLEAN, INTEGER, REAL };

struct scalar {
    enum scalar_kind kind;
    unsigned width;
};

static inline struct leaf known(uint64_t bits)
{
    return (struct leaf){bits, true};
}

uint64_t mix(uint64_t a, uint64_t b);
int64_t as_signed(uint64_t bits, unsigned width);
struct leaf from_integer(uint64_t value, unsigned width);

/* NaN if it is not known. */
double as_real(struct leaf leaf, unsigned width);
/* Rounds to nearest, and then raises FE_INEXACT. */
struct leaf from_real(double value, unsigned width);

/* The sign of a zero counts only for a bit cast, and only in a program that asks for it. */
struct leaf without_zero_sign(struct leaf leaf, struct scalar scalar);

/* A plausible value that depends on `hash` alone. Integers are below `range`, and a real is one of
 * `steps`. */
struct leaf made_up(uint64_t hash, struct scalar scalar, unsigned range, unsigned steps);

#endif
