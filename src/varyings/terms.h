/* Expressions that belong to no module, so that what several producers compute can be compared,
 * and then written into a consumer. Equal terms have the same number; 0 stands for none. */
#ifndef SL_TERMS_H
#define SL_TERMS_H

#include "ir/module.h"

/* Terms without operands. Any other has the opcode of its instruction. */
enum {
    SL_TERM_CONSTANT = SpvOpConstant, /* the low and the high word */
    SL_TERM_UNIFORM = SpvOpLoad,      /* set, binding and byte offset; see uniforms.h */
    SL_TERM_OPAQUE = SpvOpUndef,      /* a value of one producer that differs by vertex */
    SL_TERM_INPUT = SpvOpVariable     /* the number of one of the consumer's slots */
};

enum { SL_UNIFORM_SET, SL_UNIFORM_BINDING, SL_UNIFORM_OFFSET };

enum sl_number_kind { SL_NO_NUMBER, SL_BOOL, SL_UNSIGNED, SL_SIGNED, SL_FLOAT };

struct sl_term_type {
    uint8_t kind, width;    /* a bool's width is 0 */
    uint8_t lanes, columns; /* 1 and 1 for a scalar */
};

/* All that tells one term from another. It has no padding. */
struct sl_term_key {
    uint16_t op;
    uint8_t glsl_op, count; /* how many of `args` are terms; any others are literals */
    struct sl_term_type type;
    uint16_t is_relaxed, is_precise;
    uint32_t args[4];
};

struct sl_term {
    struct sl_term_key key;
    /* The opaque or input term of which it is an affine function; 0 if it is uniform. */
    uint32_t base;
    uint32_t traced_as; /* of an opaque term: what it turned out to be; 0 before that is known */
    uint16_t cost;      /* of one lane, in simple arithmetic instructions */
    uint16_t size;      /* as a tree */
    uint16_t steps;     /* from its base */
    bool has_precise;   /* some part is NoContraction */
};

struct sl_terms {
    struct sl_arena *arena;
    SL_VECTOR(struct sl_term) all;
    uint32_t *table;
    uint32_t table_size;
};

/* It stays readable when terms are added. */
static inline const struct sl_term *sl_term_at(const struct sl_terms *terms, uint32_t term)
{
    return &terms->all.items[term];
}

static inline bool sl_same_term_type(struct sl_term_type a, struct sl_term_type b)
{
    return a.kind == b.kind && a.width == b.width && a.lanes == b.lanes && a.columns == b.columns;
}

struct sl_terms sl_start_terms(struct sl_arena *arena);
/* 0 if an operand is, if the operation is not one that moves, or if the term is too large. */
uint32_t sl_make_term(struct sl_terms *terms, struct sl_term_key key);
/* For all its lanes, without its operands. SL_NONE for an operation that does not move. */
uint32_t sl_own_cost(const struct sl_terms *terms, const struct sl_term_key *key);

/* SL_NO_NUMBER for anything but bools and 32- or 64-bit scalars, vectors and matrices. */
struct sl_term_type sl_term_type_of(const struct sl_module *m, const struct sl_inst *type);

#endif
