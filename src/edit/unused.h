/* Removing what nothing uses, in place of a second analysis of liveness. */
#ifndef SL_UNUSED_H
#define SL_UNUSED_H

#include "edit/edit.h"

/* Looks at the functions that hold `changed`, which is in order, and applies replacements there.
 * No other may name a stand-in or a replaced value. Returns whether nothing else can be dead.
 * Does not commit. */
bool sl_kill_unused_values(struct sl_module *m, sl_inst_list changed);

#endif
