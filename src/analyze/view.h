/* A stage as a pass sees it, with analyses that are made on demand and shared
 * until a pass changes something. */
#ifndef SL_VIEW_H
#define SL_VIEW_H

#include "analyze/locals.h"
#include "analyze/needs.h"

/* A rule looks at one instruction, and rewrites or replaces it. */
typedef bool sl_rule(struct sl_module *m, struct sl_inst *inst);

/* What a rule looks at. */
enum sl_subject { SL_LANE_MOVES, SL_CHAINS, SL_PHIS, SL_OPERATIONS, SL_SUBJECTS };

struct sl_view {
    struct sl_stage *stage;
    struct sl_module *m;
    sl_rule *const *const *rules; /* by subject: those that are switched on, then NULL */
    size_t revision;              /* of the module before the current pass */
    unsigned preserved;           /* see sl_progress */
    struct sl_mark bottom, top;   /* of the analyses in scratch memory */
    const struct sl_cfg *cfg;
    const struct sl_graph *graph;
    const struct sl_flow *flows[2]; /* by whether calls are expanded */
    const struct sl_values *values, *choices;
    const struct sl_locals *locals;
};

struct sl_view sl_open_view(struct sl_stage *stage);
/* Frees a pass's own scratch memory and, if it changed anything, drops every analysis that it
 * did not preserve. */
void sl_end_pass(struct sl_view *view, bool changed);
void sl_close_view(struct sl_view *view);

static inline bool sl_has_changed(const struct sl_view *view)
{
    return view->m->revision != view->revision;
}

/* For a pass to return: which of enum sl_analysis still hold after its changes. Otherwise none. */
static inline bool sl_progress(struct sl_view *view, bool changed, unsigned preserved)
{
    view->preserved = changed ? preserved : 0;
    return changed;
}

/* The same after changes that have only given lanes other ways to the same users. */
static inline bool sl_progress_in_lanes(struct sl_view *view, bool changed, unsigned preserved)
{
    const bool are_known = view->stage->analyses & (SL_NEEDS | SL_LANES);
    if (changed && are_known)
        view->stage->analyses |= SL_LANES;
    return sl_progress(view, changed, are_known ? preserved : 0);
}

const struct sl_cfg *sl_cfg_of(struct sl_view *view);
/* Of the blocks. */
const struct sl_graph *sl_graph_of(struct sl_view *view);
const struct sl_flow *sl_flow_of(struct sl_view *view, bool expanded);
const struct sl_values *sl_values_of(struct sl_view *view);
/* Values that tell only what is constant, which is far quicker where calls multiply the code. */
const struct sl_values *sl_choices_of(struct sl_view *view);
/* As sl_find_needs, for the current pass. It may drop every other analysis, and the scratch memory
 * of the pass. */
const struct sl_liveness *sl_needs_of(struct sl_view *view);
const struct sl_locals *sl_locals_of(struct sl_view *view);

#endif
