/* The loops that legality needs unrolled. */
#ifndef SL_LOOPS_H
#define SL_LOOPS_H

#include "edit/blocks.h"
#include "legalize/resources.h"

/* By block, in scratch memory: whether it heads a loop that some flaw's culprit depends on. */
bool *sl_find_culpable_loops(struct sl_view *view);

/* What is known of a loop's iterations. The last of them does not go round. */
struct sl_trips {
    uint32_t count;
    sl_words phis;   /* of its header */
    sl_words values; /* by iteration, then by phi: a constant, or 0 */
};

/* False if no iteration among the first `most` surely leaves. */
bool sl_count_trips(struct sl_module *m, const struct sl_cfg *cfg, const struct sl_graph *graph,
                    uint32_t header, uint32_t most, struct sl_trips *trips);

/* Whether a block is the header, or lies in its construct. */
static inline bool sl_is_within(const struct sl_cfg *cfg, uint32_t block, uint32_t header)
{
    while (block != SL_NONE && cfg->blocks[block].depth > cfg->blocks[header].depth)
        block = cfg->blocks[block].parent;
    return block == header;
}

/* spill.c: both commit. */

/* Turns the phis of the blocks that are marked into loads of new variables. */
void sl_spill_phis(struct sl_module *m, const struct sl_cfg *cfg, const bool *blocks);
/* Leaves no use of a value outside the region that defines it. Regions are by block; the values
 * of region 0 may be used anywhere. */
void sl_spill_between_regions(struct sl_module *m, const struct sl_cfg *cfg,
                              const uint32_t *regions);

#endif
