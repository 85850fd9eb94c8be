/* The steps that turn what an HLSL front end emits into valid Vulkan; link/legalize.c has their
 * order. Each returns whether it changed anything, and commits its edits. */
#ifndef SL_LEGALIZE_H
#define SL_LEGALIZE_H

#include "analyze/view.h"

/* flaws.c */

/* Whether the module needs any of these steps. */
bool sl_has_flaws(const struct sl_module *m);

/* Whether it has any that more cleaning, inlining or unrolling might mend. */
bool sl_has_open_flaws(const struct sl_stage *stage);

/* refusal.c: fails the call if a flaw is left, and names the variable. */
void sl_refuse_flaws(const struct sl_stage *stage);

/* calls.c: each marks functions `Inline`, which binds the inliner while a stage is legalized. */

bool sl_mark_flawed_functions(struct sl_view *view);
bool sl_mark_all_functions(struct sl_view *view);
bool sl_move_calls_from_loop_headers(struct sl_view *view);
bool sl_remove_uncalled_functions(struct sl_view *view);

bool sl_repair_pointer_types(struct sl_view *view);
bool sl_read_copies_at_source(struct sl_view *view);
bool sl_read_uniform_copies_at_source(struct sl_view *view);
bool sl_issue_tickets(struct sl_view *view);
bool sl_redeem_tickets(struct sl_view *view);
bool sl_flatten_resource_arrays(struct sl_view *view);
bool sl_remove_unbindable_resources(struct sl_view *view);
bool sl_make_offsets_constant(struct sl_view *view);
bool sl_interpolate_inputs(struct sl_view *view);
bool sl_unroll_for_legality(struct sl_view *view);
bool sl_place_interlock(struct sl_view *view);

#endif
