/* Runs the passes over the stages and boundaries until nothing changes. */
#include "link/link.h"

/* Real shaders settle in a few rounds; these only make sure of an end. */
enum { MOST_STAGE_ROUNDS = 64, MOST_LINK_ROUNDS = 32 };

static sl_pass_set passes_of(const struct sl_link *link, enum sl_phase phase, uint32_t flags)
{
    const sl_pass_set left_out = flags & SPVLINK_OPTIMIZE ? 0 : link->passes.only_optimizing;
    return link->passes.by_phase[phase] & ~left_out;
}

static bool fold(const struct sl_link *link, struct sl_view *view)
{
    sl_rule *rules[SL_MOST_PASSES];
    uint32_t count = 0;
    for (sl_pass_set left = passes_of(link, SL_RULE, view->stage->flags); left;)
        rules[count++] = sl_take_pass(&left)->on_inst;
    return sl_apply_rules(view->m, rules, count);
}

static bool conclude(const struct sl_link *link, struct sl_view *view, const char *name,
                     bool changed)
{
    sl_end_pass(view, changed);
    if (changed) {
        view->stage->scanned = false;
        sl_after_pass(link, view->stage, name);
    }
    return changed;
}

static bool run_pass(const struct sl_link *link, struct sl_view *view, const struct sl_pass *pass)
{
    return conclude(link, view, pass->name,
                    pass->on_stage ? pass->on_stage(view) : fold(link, view));
}

static void run_phase(const struct sl_link *link, struct sl_view *view, enum sl_phase phase)
{
    for (sl_pass_set left = passes_of(link, phase, view->stage->flags); left;)
        (void)run_pass(link, view, sl_take_pass(&left));
}

static bool run_cleaning_pass(const struct sl_link *link, struct sl_view *view,
                              const struct sl_pass *pass)
{
    if ((pass->traits & SL_ANALYZES) && view->stage->analyzed)
        return false;
    const int most = pass->traits & SL_REPEATS ? MOST_STAGE_ROUNDS : 1;
    int changes = 0;
    while (changes < most && run_pass(link, view, pass))
        changes++;
    if (changes && !(pass->traits & SL_SWEEPS))
        view->stage->analyzed = false;
    return changes > 0;
}

/* Goes round until every pass in turn has found nothing to do. */
static void clean(const struct sl_link *link, struct sl_view *view)
{
    struct sl_stage *stage = view->stage;
    const sl_pass_set all = passes_of(link, SL_CLEAN, stage->flags);
    sl_pass_set untried = all; /* since the last change */
    for (int round = 0; round < MOST_STAGE_ROUNDS && untried; round++) {
        for (sl_pass_set left = all; left && untried;) {
            const sl_pass_set first = left & (0 - left);
            untried = run_cleaning_pass(link, view, sl_take_pass(&left)) ? all : untried & ~first;
        }
    }
    if (!stage->analyzed) {
        (void)sl_find_needs(stage, sl_values_of(view), false);
        stage->analyzed = true;
    }
}

static bool work_on_stage(const struct sl_link *link, struct sl_stage *stage)
{
    struct sl_view view = sl_open_view(stage);
    if (sl_update_demand(stage))
        stage->analyzed = false;
    if (stage->is_remapped && !(stage->flags & SPVLINK_OPTIMIZE))
        (void)conclude(link, &view, "fold", fold(link, &view));
    stage->is_remapped = false;
    if (!stage->is_prepared)
        run_phase(link, &view, SL_PREPARE);
    stage->is_prepared = true;
    if (!stage->analyzed)
        clean(link, &view);
    run_phase(link, &view, SL_SETTLE);
    sl_end_pass(&view, true);
    return !stage->analyzed;
}

/* Last to first, so that what dies in one stage dies in those before it. */
static void work_on_stages(const struct sl_link *link)
{
    for (uint32_t i = link->in_order.count; i--;)
        for (int round = 0; round < MOST_STAGE_ROUNDS; round++)
            if (!work_on_stage(link, link->in_order.items[i]))
                break;
}

static uint32_t any_flags(const struct sl_boundary *boundary)
{
    uint32_t flags = 0;
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
        for (uint32_t i = 0; i < boundary->stages[side].count; i++)
            flags |= boundary->stages[side].items[i]->flags;
    return flags;
}

/* The first pass to change a boundary ends the round there: the next needs fresh liveness. */
static bool cross(const struct sl_link *link, const struct sl_boundary *boundary,
                  enum sl_phase phase)
{
    const enum sl_restraint restraint = boundary->stages[SL_OUTPUTS].items[0]->restraint;
    if (restraint >= (phase == SL_LAST_CROSS ? SL_NO_PASSES : SL_NO_RESHAPING))
        return false;
    for (sl_pass_set left = passes_of(link, phase, any_flags(boundary)); left;) {
        const struct sl_pass *pass = sl_take_pass(&left);
        const struct sl_mark mark = sl_mark(&link->context->scratch);
        const bool changed = pass->on_boundary(boundary);
        sl_rewind(&link->context->scratch, mark);
        if (!changed)
            continue;
        for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
            for (uint32_t i = 0; i < boundary->stages[side].count; i++)
                sl_after_pass(link, boundary->stages[side].items[i], pass->name);
        return true;
    }
    return false;
}

static bool cross_all(const struct sl_link *link, enum sl_phase phase)
{
    bool changed = false;
    for (uint32_t i = 0; i < link->boundaries.count; i++)
        changed |= cross(link, &link->boundaries.items[i], phase);
    return changed;
}

static void check_stages(const struct sl_link *link)
{
    for (uint32_t i = 0; i < link->in_order.count; i++) {
        struct sl_view view = sl_open_view(link->in_order.items[i]);
        (void)sl_cfg_of(&view);
        sl_end_pass(&view, true);
    }
}

void sl_run_schedule(struct sl_link *link)
{
    if (link->request->options.flags & SPVLINK_MATCH_ONLY)
        check_stages(link);
    if ((link->request->options.flags & SPVLINK_MATCH_ONLY) || !link->runs_passes)
        return;

    const uint32_t count = link->in_order.count;
    link->in_order.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (link->in_order.items[i]->restraint != SL_NO_PASSES)
            link->in_order.items[link->in_order.count++] = link->in_order.items[i];

    work_on_stages(link);
    for (uint32_t i = 0; link->result->is_described && i < link->in_order.count; i++)
        sl_report_unwritten(link, link->in_order.items[i]);
    /* Code that is dead but still there could not do without the lanes that it reads. */
    const bool reshapes = link->passes.sweeps;
    for (int round = 0; reshapes && round < MOST_LINK_ROUNDS; round++) {
        if (!cross_all(link, SL_CROSS) && !cross_all(link, SL_RESHAPE))
            break;
        work_on_stages(link);
    }
    (void)cross_all(link, SL_LAST_CROSS);
    for (uint32_t i = 0; i < link->in_order.count; i++) {
        struct sl_view view = sl_open_view(link->in_order.items[i]);
        run_phase(link, &view, SL_FINISH);
    }
}
