/* What the validator lets through, and no pass may add to a module that lacks it. */
#ifndef SL_FAULTS_H
#define SL_FAULTS_H

#include "ir/module.h"

enum sl_fault {
    /* The specification forbids these, after every pass. */
    SL_HANDLE_LEAVES_BLOCK,
    SL_HANDLE_IS_CHOSEN,
    SL_ROUNDED_IS_NOT_STORED,
    /* Drivers or translators have failed on these, which only the result has to lack. */
    SL_USES_UNDEFINED,
    SL_SWITCH_HAS_NO_CASE,
    SL_SWITCH_ON_EXPRESSION,
    SL_UNREACHABLE_IN_LOOP,
    SL_FAULTS
};

enum { SL_BROKEN_RULES = (1 << SL_USES_UNDEFINED) - 1, SL_ALL_FAULTS = (1 << SL_FAULTS) - 1 };

/* Bit n is set if the module has fault n. */
uint32_t sl_find_faults(const struct sl_module *m);
const char *sl_fault_text(uint32_t fault);

#endif
