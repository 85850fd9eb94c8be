/* A stage as a pass sees it, with analyses that are made on demand and shared
 * until a pass changes something. */
#ifndef SL_VIEW_H
#define SL_VIEW_H

#include "analyze/stage.h"

struct sl_view {
    struct sl_stage *stage;
    struct sl_module *m;
    struct sl_mark bottom, top; /* of the analyses in scratch memory */
    const struct sl_cfg *cfg;
    const struct sl_graph *graph;
    const struct sl_flow *flows[2]; /* by whether calls are expanded */
    const struct sl_values *values;
};

struct sl_view sl_open_view(struct sl_stage *stage);
/* Frees a pass's own scratch memory and, if it changed anything, the analyses. */
void sl_end_pass(struct sl_view *view, bool changed);

const struct sl_cfg *sl_cfg_of(struct sl_view *view);
/* Of the blocks. */
const struct sl_graph *sl_graph_of(struct sl_view *view);
const struct sl_flow *sl_flow_of(struct sl_view *view, bool expanded);
const struct sl_values *sl_values_of(struct sl_view *view);

#endif
