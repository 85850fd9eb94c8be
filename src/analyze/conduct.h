/* What a function, with all that it calls, may do besides computing its result. */
#ifndef SL_CONDUCT_H
#define SL_CONDUCT_H

#include "analyze/cfg.h"

enum sl_conduct {
    SL_HAS_EFFECT = 1,
    SL_WRITES_ARGUMENT = 2,
    SL_CHANGES_ANYTHING = SL_HAS_EFFECT | SL_WRITES_ARGUMENT,
    SL_NAMES_STATE = 4 /* a private variable or an output: it matters when those are read */
};

/* By function, in scratch memory. */
const uint8_t *sl_find_conduct(const struct sl_cfg *cfg);

#endif
