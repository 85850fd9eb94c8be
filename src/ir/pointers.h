/* Where a pointer comes from, and whether what it reaches is volatile. */
#ifndef SL_POINTERS_H
#define SL_POINTERS_H

#include "ir/module.h"

bool sl_is_volatile_pointer(const struct sl_module *m, const struct sl_inst *pointer);

/* Whether a load or store is volatile, or through a pointer that is. */
static inline bool sl_is_volatile(const struct sl_module *m, const struct sl_inst *access)
{
    return (sl_arg(access, access->op == SpvOpLoad ? 1 : 2) & SpvMemoryAccessVolatileMask) ||
           (m->has_volatile && sl_is_volatile_pointer(m, sl_arg_def(m, access, 0)));
}

/* The same for a pure read of an image or a cooperative matrix; false for anything else. */
bool sl_is_volatile_read(const struct sl_module *m, const struct sl_inst *inst);

/* The instruction that a run of access chains and copies starts from. */
struct sl_inst *sl_base_of(const struct sl_module *m, uint32_t pointer);

/* Where the indices of any kind of access chain start; SL_NONE for one into physical memory, and
 * for any other instruction. */
uint32_t sl_first_logical_index(const struct sl_module *m, const struct sl_inst *inst);

#endif
