/* Numbers for operations on traced scalars: the same operation on the same
 * origins gets the same number, whichever vector and lane it is part of. */
#ifndef SL_NUMBERING_H
#define SL_NUMBERING_H

#include "analyze/origin.h"
#include "ir/evaluate.h"

struct sl_expression {
    uint32_t op, type; /* with the decorations that matter, and the scalar type */
    struct sl_origin operands[SL_MOST_OPERANDS];
};

struct sl_numbering {
    struct sl_arena *arena;
    SL_VECTOR(struct sl_expression) expressions;
    uint16_t table[1024]; /* an expression, plus 1 */
};

/* SL_NONE once the table is full. */
uint32_t sl_number(struct sl_numbering *numbering, const struct sl_module *m,
                   const struct sl_inst *inst, const struct sl_origin operands[SL_MOST_OPERANDS]);

#endif
