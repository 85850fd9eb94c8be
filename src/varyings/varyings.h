/* The passes that work across a boundary. Each returns whether it changed
 * anything, and commits its edits. */
#ifndef SL_VARYINGS_H
#define SL_VARYINGS_H

#include "stage/stage.h"

bool sl_narrow_varyings(const struct sl_boundary *boundary);
bool sl_pack_varyings(const struct sl_boundary *boundary);
bool sl_propagate_constants(const struct sl_boundary *boundary);
bool sl_merge_duplicates(const struct sl_boundary *boundary);
bool sl_recompute_varyings(const struct sl_boundary *boundary);
bool sl_compact_locations(const struct sl_boundary *boundary);

#endif
