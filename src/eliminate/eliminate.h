/* The passes that remove things. Each returns whether it changed anything, and
 * commits its edits. */
#ifndef SL_ELIMINATE_H
#define SL_ELIMINATE_H

#include "analyze/uses.h"
#include "analyze/view.h"
#include "edit/blocks.h"

/* A specialization constant, and the value to fix it at. */
struct sl_fixed_constant {
    struct sl_inst *inst;
    uint64_t bits;
};

bool sl_specialize(struct sl_module *m, const struct sl_fixed_constant *fixed, uint32_t count);
/* Makes a specialization constant an ordinary one, or only gives it another default. */
void sl_set_scalar(struct sl_module *m, struct sl_inst *inst, uint64_t bits, bool is_default);
bool sl_lower_memory_copies(struct sl_view *view);

bool sl_remove_stray_blocks(struct sl_view *view);
bool sl_fold_branches(struct sl_view *view);
/* Records the needed inputs too. */
bool sl_sweep(struct sl_view *view);
/* Part of it; does not commit. */
void sl_mask_dead_lanes(struct sl_module *m, const struct sl_liveness *live);

bool sl_drop_variables(struct sl_view *view);

/* Comes last: it leaves the interfaces mapped as they were. */
bool sl_trim_builtin_blocks(const struct sl_boundary *boundary);

bool sl_leave_loops(struct sl_view *view);
bool sl_mend_negative_indices(struct sl_view *view);
bool sl_strip_debug(struct sl_view *view);
bool sl_remove_unused_globals(struct sl_view *view);
bool sl_drop_capabilities(struct sl_view *view);

#endif
