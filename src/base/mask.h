/* A set of the scalar leaves of a value, numbered depth first. */
#ifndef SL_MASK_H
#define SL_MASK_H

#include <stdbool.h>
#include <stdint.h>

#if defined(_MSC_VER) && defined(_WIN64) /* <intrin.h> is slow to compile */
unsigned char _BitScanForward64(unsigned long *bit, unsigned long long word);
#pragma intrinsic(_BitScanForward64)
#endif

enum { SL_MAX_LEAVES = 128 };

typedef struct {
    uint64_t low, high;
} sl_mask;

static inline sl_mask sl_mask_of(uint64_t low)
{
    return (sl_mask){low, 0};
}

static inline bool sl_same(sl_mask a, sl_mask b)
{
    return a.low == b.low && a.high == b.high;
}

static inline bool sl_any(sl_mask a)
{
    return (a.low | a.high) != 0;
}

static inline sl_mask sl_or(sl_mask a, sl_mask b)
{
    return (sl_mask){a.low | b.low, a.high | b.high};
}

static inline sl_mask sl_and(sl_mask a, sl_mask b)
{
    return (sl_mask){a.low & b.low, a.high & b.high};
}

static inline sl_mask sl_without(sl_mask a, sl_mask b)
{
    return (sl_mask){a.low & ~b.low, a.high & ~b.high};
}

/* Leaves 0 to count - 1. */
static inline sl_mask sl_first(uint32_t count)
{
    if (count < 64)
        return sl_mask_of((UINT64_C(1) << count) - 1);
    return (sl_mask){UINT64_MAX, count < 128 ? (UINT64_C(1) << (count - 64)) - 1 : UINT64_MAX};
}

static inline sl_mask sl_up(sl_mask a, uint32_t by)
{
    if (by < 64)
        return (sl_mask){a.low << by, a.high << by | a.low >> 1 >> (63 - by)};
    return (sl_mask){0, by < 128 ? a.low << (by - 64) : 0};
}

static inline sl_mask sl_down(sl_mask a, uint32_t by)
{
    if (by < 64)
        return (sl_mask){a.low >> by | a.high << 1 << (63 - by), a.high >> by};
    return sl_mask_of(by < 128 ? a.high >> (by - 64) : 0);
}

static inline sl_mask sl_leaf(uint32_t leaf)
{
    return sl_up(sl_mask_of(1), leaf);
}

static inline sl_mask sl_range(uint32_t first, uint32_t count)
{
    return sl_up(sl_first(count), first);
}

/* That range of `a`, moved down to leaf 0. */
static inline sl_mask sl_slice(sl_mask a, uint32_t first, uint32_t count)
{
    return sl_and(sl_down(a, first), sl_first(count));
}

static inline bool sl_has(sl_mask a, uint32_t leaf)
{
    return sl_down(a, leaf).low & 1;
}

/* `word` must not be 0. */
static inline uint32_t sl_lowest_bit(uint64_t word)
{
#ifdef __GNUC__
    return (uint32_t)__builtin_ctzll(word);
#elif defined(_MSC_VER) && defined(_WIN64)
    unsigned long bit;
    _BitScanForward64(&bit, word);
    return bit;
#else
    uint32_t bit = 0;
    while (!(word >> bit & 1))
        bit++;
    return bit;
#endif
}

/* The first leaf from `from` on, or SL_MAX_LEAVES. */
static inline uint32_t sl_next_lane(sl_mask a, uint32_t from)
{
    a = sl_down(a, from);
    if (a.low)
        return from + sl_lowest_bit(a.low);
    return a.high ? from + 64 + sl_lowest_bit(a.high) : SL_MAX_LEAVES;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define sl_for_each_lane(lane, mask)                                                               \
    for (uint32_t lane = sl_next_lane(mask, 0); lane < SL_MAX_LEAVES;                              \
         lane = sl_next_lane(mask, lane + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* `part` at each of `count` places, `stride` leaves apart. */
static inline sl_mask sl_repeat(sl_mask part, uint32_t stride, uint32_t count)
{
    sl_mask whole = {0, 0};
    for (uint32_t i = 0; i < count; i++)
        whole = sl_or(whole, sl_up(part, i * stride));
    return whole;
}

/* The union of the parts of `whole` that are `stride` leaves long. */
static inline sl_mask sl_overlay(sl_mask whole, uint32_t stride)
{
    sl_mask part = {0, 0};
    for (; stride && sl_any(whole); whole = sl_down(whole, stride))
        part = sl_or(part, whole);
    return sl_and(part, sl_first(stride));
}

#endif
