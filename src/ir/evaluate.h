/* Arithmetic on the bits of scalar constants. */
#ifndef SL_EVALUATE_H
#define SL_EVALUATE_H

#include "ir/module.h"

enum { SL_MOST_OPERANDS = 3 };

struct sl_operation {
    uint32_t op, glsl_op;
    uint32_t first, count;  /* which of the instruction's operands it takes */
    uint32_t operand_width; /* of the first; 0 for bool */
    uint32_t result_width;
};

/* False if the instruction does not work lane by lane on a few operands. */
bool sl_as_operation(const struct sl_module *m, const struct sl_inst *inst,
                     struct sl_operation *operation);

/* False unless every device must give exactly `*result`: floating-point results
 * that would round, and undefined ones, are left to the driver. */
bool sl_evaluate(const struct sl_operation *operation, const uint64_t operands[SL_MOST_OPERANDS],
                 uint64_t *result);

/* The lanes of a scalar or vector result whose operands are all constants. */
bool sl_evaluate_inst(const struct sl_module *m, const struct sl_inst *inst, uint64_t lanes[4]);

/* False for an infinity, a NaN or a denormal. */
bool sl_decode_float(uint64_t bits, uint32_t width, double *value);
/* Rounds to nearest even; false if the value is out of range. */
bool sl_encode_float(double value, uint32_t width, uint64_t *bits);

#endif
