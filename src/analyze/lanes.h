/* Which lanes of its operands an instruction reads. */
#ifndef SL_LANES_H
#define SL_LANES_H

#include "ir/module.h"

/* The lanes of operand `at`, which is `operand`, that those lanes of a value
 * depend on. For a construct, `*offset` carries the leaves of the operands before
 * it, and starts at 0. */
sl_mask sl_operand_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                         const struct sl_inst *operand, sl_mask lanes, uint32_t *offset);

/* The lanes of an operand that must be right for the instruction to run safely
 * at all, whether or not its result matters. */
sl_mask sl_guard_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                       const struct sl_inst *operand);

#endif
