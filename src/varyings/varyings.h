/* The passes that work across a boundary. Each returns whether it changed
 * anything, and commits its edits. */
#ifndef SL_VARYINGS_H
#define SL_VARYINGS_H

#include "analyze/view.h"

bool sl_narrow_varyings(const struct sl_boundary *boundary);
bool sl_pack_varyings(const struct sl_boundary *boundary);
bool sl_propagate_constants(const struct sl_boundary *boundary);
bool sl_merge_duplicates(const struct sl_boundary *boundary);
bool sl_recompute_varyings(const struct sl_boundary *boundary);
bool sl_compact_locations(const struct sl_boundary *boundary);

/* portable.c and portable_names.c */
bool sl_is_portable(const struct sl_boundary *boundary);
bool sl_pad_varyings(const struct sl_boundary *boundary);
bool sl_match_names(const struct sl_boundary *boundary);
bool sl_name_resources(struct sl_view *view);

#endif
