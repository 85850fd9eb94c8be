#include "analyze/view.h"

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
        view->flows[expanded] = sl_build_flow(cfg, expanded);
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

const struct sl_locals *sl_locals_of(struct sl_view *view)
{
    if (!view->locals) {
        view->locals = sl_find_locals(view->m);
        keep_analyses(view);
    }
    return view->locals;
}
