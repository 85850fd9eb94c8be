/* The passes that remove things. Each returns whether it changed anything, and
 * commits its edits. */
#ifndef SL_ELIMINATE_H
#define SL_ELIMINATE_H

#include "analyze/uses.h"
#include "analyze/view.h"

/* A specialization constant, and the value to fix it at. */
struct sl_fixed_constant {
    struct sl_inst *inst;
    uint64_t bits;
};

bool sl_specialize(struct sl_module *m, const struct sl_fixed_constant *fixed, uint32_t count);
bool sl_lower_memory_copies(struct sl_view *view);

bool sl_remove_stray_blocks(struct sl_view *view);
/* For after a change to branches: also gives each phi one entry for each branch to its block. */
bool sl_repair_control_flow(struct sl_module *m, const struct sl_cfg *cfg);
bool sl_blocks_are_in_order(const struct sl_cfg *cfg);
void sl_order_blocks(struct sl_module *m);
bool sl_fold_branches(struct sl_view *view);
/* Records the needed inputs too. The stage counts as analyzed, unless a construct
 * or a call went, which may let a new analysis see more. */
bool sl_sweep(struct sl_view *view);
/* Part of it; does not commit. */
void sl_mask_dead_lanes(struct sl_module *m, const struct sl_liveness *live);

bool sl_drop_variables(struct sl_view *view);
/* Whether an output's loads and stores could as well use private memory. */
bool sl_can_make_private(const struct sl_module *m, const struct sl_variable *output);
void sl_make_private(struct sl_module *m, struct sl_variable *output, const sl_use_list *uses);
void sl_drop_variable(struct sl_module *m, struct sl_variable *variable);

/* Comes last: it leaves the interfaces mapped as they were. */
bool sl_trim_builtin_blocks(const struct sl_boundary *boundary);

bool sl_leave_loops(struct sl_view *view);
bool sl_strip_debug(struct sl_view *view);
bool sl_remove_unused_globals(struct sl_view *view);
bool sl_drop_capabilities(struct sl_view *view);

#endif
