#include "analyze/view.h"

/* After this many flows with unfit pools, a stage does without. */
enum { MOST_FAILED_POOLS = 8 };

struct sl_view sl_open_view(struct sl_stage *stage)
{
    const struct sl_mark mark = sl_mark(&stage->m->context->scratch);
    return (struct sl_view){.stage = stage,
                            .m = stage->m,
                            .revision = stage->m->revision,
                            .values = stage->values,
                            .bottom = mark,
                            .top = mark};
}

void sl_close_view(struct sl_view *view)
{
    sl_rule *const *const *rules = view->rules;
    sl_rewind(&view->m->context->scratch, view->bottom);
    *view = sl_open_view(view->stage);
    view->rules = rules;
}

void sl_end_pass(struct sl_view *view, bool changed)
{
    if (changed) {
        view->stage->analyses &= view->preserved;
        sl_close_view(view);
    } else {
        sl_rewind(&view->m->context->scratch, view->top);
        view->revision = view->m->revision;
    }
}

static void keep_analyses(struct sl_view *view)
{
    view->top = sl_mark(&view->m->context->scratch);
}

const struct sl_cfg *sl_cfg_of(struct sl_view *view)
{
    if (!view->cfg) {
        view->cfg = sl_build_cfg(view->m);
        keep_analyses(view);
    }
    return view->cfg;
}

const struct sl_graph *sl_graph_of(struct sl_view *view)
{
    if (!view->graph) {
        view->graph = sl_block_graph(sl_cfg_of(view));
        keep_analyses(view);
    }
    return view->graph;
}

const struct sl_flow *sl_flow_of(struct sl_view *view, bool expanded)
{
    const struct sl_cfg *cfg = sl_cfg_of(view);
    expanded &= cfg->callees_first.count > cfg->entries.count;
    if (!view->flows[expanded]) {
        view->flows[expanded] = sl_build_flow(cfg, expanded, NULL);
        keep_analyses(view);
    }
    return view->flows[expanded];
}

const struct sl_values *sl_values_of(struct sl_view *view)
{
    if (!view->values) {
        view->values = sl_find_values(sl_flow_of(view, true));
        keep_analyses(view);
    }
    return view->values;
}

/* Returns whether any pool was unfit. The stage remembers them for its later analyses. */
static bool note_unfit(struct sl_view *view, const struct sl_flow *flow)
{
    if (!flow->pools || !flow->pools->has_unfit)
        return false;
    sl_for_each_value (const uint32_t f, flow->pools->functions)
        if (flow->pools->by_function[f].is_unfit)
            sl_push(&view->m->context->lasting, view->stage->unfit_for_pools,
                    view->m->code.items[flow->cfg->functions[f].first].id);
    view->stage->failed_pools++;
    view->choices = NULL;
    return true;
}

const struct sl_values *sl_choices_of(struct sl_view *view)
{
    const struct sl_cfg *cfg = sl_cfg_of(view);
    while (!view->choices) {
        if (view->values || view->flows[true] || cfg->callees_first.count == cfg->entries.count ||
            view->stage->failed_pools == MOST_FAILED_POOLS)
            return sl_values_of(view);
        const struct sl_mark mark = sl_mark(&view->m->context->scratch);
        const struct sl_flow *flow = sl_build_flow(cfg, true, &view->stage->unfit_for_pools);
        if (!flow->pools) {
            view->flows[true] = flow;
            continue;
        }
        view->choices = sl_find_values(flow);
        if (note_unfit(view, flow))
            sl_rewind(&view->m->context->scratch, mark);
        else
            keep_analyses(view);
    }
    return view->choices;
}

const struct sl_liveness *sl_needs_of(struct sl_view *view)
{
    for (;;) {
        const struct sl_liveness *live = sl_find_needs(view->stage, sl_choices_of(view), false);
        if (!note_unfit(view, live->flow))
            return live;
        sl_close_view(view);
    }
}

const struct sl_locals *sl_locals_of(struct sl_view *view)
{
    if (!view->locals) {
        view->locals = sl_find_locals(view->m);
        keep_analyses(view);
    }
    return view->locals;
}
