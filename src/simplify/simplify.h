/* The passes that clean up one stage. Each returns whether it changed anything,
 * and commits its edits. What they leave unused, sl_sweep removes. */
#ifndef SL_SIMPLIFY_H
#define SL_SIMPLIFY_H

#include "analyze/view.h"
#include "edit/edit.h"

bool sl_mark_volatile_builtins(struct sl_view *view);
bool sl_zero_stand_ins(struct sl_view *view);
bool sl_drop_empty_masks(struct sl_view *view);
bool sl_inline(struct sl_view *view);
bool sl_pass_by_value(struct sl_view *view);
bool sl_localize_privates(struct sl_view *view);
bool sl_split_aggregates(struct sl_view *view);
bool sl_promote_variables(struct sl_view *view);
bool sl_forward_stores(struct sl_view *view);
bool sl_remove_overwritten_stores(struct sl_view *view);
bool sl_join_stores(struct sl_view *view);
bool sl_merge_blocks(struct sl_view *view);
bool sl_flatten_ifs(struct sl_view *view);
bool sl_share_expressions(struct sl_view *view);
bool sl_shrink_vectors(struct sl_view *view);
bool sl_unroll_loops(struct sl_view *view);
bool sl_regroup_positions(struct sl_view *view);
bool sl_regroup_products(struct sl_view *view);
bool sl_mend_nested_indices(struct sl_view *view);
bool sl_mend_relaxed_phis(struct sl_view *view);
bool sl_widen_relaxed_arguments(struct sl_view *view);

bool sl_fold_composite(struct sl_module *m, struct sl_inst *inst);
bool sl_fold_constant(struct sl_module *m, struct sl_inst *inst);
bool sl_fold_identity(struct sl_module *m, struct sl_inst *inst);
bool sl_fold_phi(struct sl_module *m, struct sl_inst *inst);
bool sl_fold_chain(struct sl_module *m, struct sl_inst *inst);
bool sl_repair_interpolation(struct sl_module *m, struct sl_inst *inst);

/* fold.c: applies the view's rules to every instruction, in one walk. */
bool sl_fold(struct sl_view *view);
/* Replaces an instruction by a value that is known to equal it. False if that
 * has another type, or nothing would change. */
bool sl_fold_to(struct sl_module *m, struct sl_inst *inst, uint32_t value);

/* temporaries.c: for the inliner, on code that it is about to give to sl_set_code. */
void sl_forward_temporaries(struct sl_module *m, struct sl_inst *code, uint32_t count);

/* Each construct with an early return nests the code after it one level deeper. */
enum { SL_MOST_MERGED_CONSTRUCTS = 64 };

/* returns.c: gives a function one return, outside every construct. False, with
 * nothing changed, if it cannot. The caller commits, and repairs the phis.
 * With `stores_anything` the value may be one that is yet to be legalized. */
bool sl_merge_returns(struct sl_module *m, const struct sl_cfg *cfg, uint32_t function,
                      bool stores_anything);

/* The first instruction after a function's label and variables. */
static inline struct sl_inst *sl_after_variables(const struct sl_module *m, uint32_t label)
{
    struct sl_inst *after = &m->code.items[label + 1];
    for (struct sl_inst *inst = after; !(inst->flags & SL_TERMINATOR); inst++) {
        if (inst->op == SpvOpVariable)
            after = inst + 1;
        else if (!(inst->flags & SL_DEBUG) && inst->op != SpvOpUndef && inst->op != SpvOpNop)
            break;
    }
    return after;
}

#endif
