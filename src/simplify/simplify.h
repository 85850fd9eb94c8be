/* The passes that clean up one stage. Each returns whether it changed anything,
 * and commits its edits. What they leave unused, sl_sweep removes. */
#ifndef SL_SIMPLIFY_H
#define SL_SIMPLIFY_H

#include "analyze/view.h"

/* A rule looks at one instruction, and rewrites or replaces it. */
typedef bool sl_rule(struct sl_module *m, struct sl_inst *inst);

bool sl_fold_composite(struct sl_module *m, struct sl_inst *inst);

/* fold.c: applies the rules to every instruction, in one walk. */
bool sl_apply_rules(struct sl_module *m, sl_rule *const *rules, uint32_t count);
/* Replaces an instruction by a value that is known to equal it. False if that
 * has another type, or nothing would change. */
bool sl_fold_to(struct sl_module *m, struct sl_inst *inst, uint32_t value);

#endif
