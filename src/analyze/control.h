/* Control dependence, by structure: the branches that a live block needs.
 *
 * A live block needs the branch that opens each construct around it. A live
 * loop needs its breaks. A return, a continue or a break out of a switch is needed
 * only if something live may come between it and its target.
 */
#ifndef SL_CONTROL_H
#define SL_CONTROL_H

#include "analyze/flow.h"

struct sl_early_return {
    uint32_t rank; /* the lowest of the blocks that it skips */
    uint32_t block;
};

struct sl_dependent {
    uint32_t block, next;
};

struct sl_control {
    const struct sl_flow *flow;
    sl_words *wanted;      /* receives the instructions that turn out to be needed */
    uint32_t *an_instance; /* by function */
    bool *block_is_live;
    bool *leads_to_live;       /* by block: within its construct; NULL if nothing skips ahead */
    uint32_t *first_dependent; /* by header, then by function, then by merge block */
    sl_words unvisited;        /* blocks that lead to live ones */
    SL_VECTOR(struct sl_dependent) dependents;
    SL_VECTOR(struct sl_early_return) returns; /* by function, then by rank */
    uint32_t *next_return, *end_return;        /* by function */
};

void sl_start_control(struct sl_control *control, const struct sl_flow *flow, sl_words *wanted);
void sl_need_block(struct sl_control *control, uint32_t block);
/* For the terminator of a header, or an OpFunction, once it is kept. */
void sl_need_construct(struct sl_control *control, const struct sl_inst *opener);

#endif
