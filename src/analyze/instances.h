/* The first step of a flow: an instance for each call that is expanded. */
#ifndef SL_INSTANCES_H
#define SL_INSTANCES_H

#include "analyze/flow.h"

struct sl_expansion {
    bool *opaque;           /* by function */
    const uint8_t *conduct; /* likewise; NULL unless some are too large to expand */
    uint32_t segment_count, edge_count;
    sl_words starts; /* the first segment of each instance that is not expanded */
};

/* Fills in the flow's instances, and numbers their nodes and segments. */
struct sl_expansion sl_expand_calls(struct sl_flow *flow, bool expand, const sl_words *unfit);

#endif
