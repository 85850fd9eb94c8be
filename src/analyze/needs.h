/* What is needed of a stage, and what it needs in turn. */
#ifndef SL_NEEDS_H
#define SL_NEEDS_H

#include "analyze/liveness.h"
#include "stage/stage.h"

/* demand.c */

/* Works out which outputs are needed. If that changed, SL_NEEDS no longer holds. */
void sl_update_demand(struct sl_stage *stage);
/* Whether an absent consumer declares a slot or, with `live`, needs it. */
bool sl_absent_consumer_has(const spvlink_consumer *consumer, const struct sl_slot *slot,
                            bool live);

/* needs.c */

/* Solves liveness for the current demands, and records which inputs are needed. */
struct sl_liveness *sl_find_needs(struct sl_stage *stage, const struct sl_values *values,
                                  bool explains);

#endif
