/* Runs the passes over the stages and boundaries until nothing changes. */
#include "link/link.h"

/* Real shaders settle in a few rounds; these only make sure of an end. */
enum { MOST_STAGE_ROUNDS = 64, MOST_LINK_ROUNDS = 32 };

static sl_pass_set passes_of(const struct sl_link *link, enum sl_phase phase, uint32_t flags)
{
    const sl_pass_set left_out = flags & SPVLINK_OPTIMIZE ? 0 : link->passes.only_optimizing;
    return link->passes.by_phase[phase] & ~left_out;
}

struct rules {
    sl_rule *const *by_subject[SL_SUBJECTS];
    sl_rule *all[SL_MOST_PASSES + SL_SUBJECTS];
};

static struct sl_view open_view(const struct sl_link *link, struct sl_stage *stage,
                                struct rules *rules)
{
    struct sl_view view = sl_open_view(stage);
    sl_rule **next = rules->all;
    view.rules = rules->by_subject;
    for (enum sl_subject subject = SL_LANE_MOVES; subject < SL_SUBJECTS; subject++) {
        rules->by_subject[subject] = next;
        for (sl_pass_set left = passes_of(link, SL_RULE, stage->flags); left;) {
            const struct sl_pass *rule = sl_take_pass(&left);
            if (rule->subject == subject)
                *next++ = rule->on_inst;
        }
        *next++ = NULL;
    }
    return view;
}

static bool run_pass(const struct sl_link *link, struct sl_view *view, const struct sl_pass *pass)
{
    if ((pass->traits & SL_ANALYZES) && (view->stage->analyses & SL_NEEDS))
        return false;
    int changes = 0;
    for (bool again = true; again;
         again = (pass->traits & SL_REPEATS) && changes < MOST_STAGE_ROUNDS) {
        const bool changed = pass->on_stage(view);
        sl_end_pass(view, changed);
        if (!changed)
            break;
        sl_after_pass(link, view->stage, pass->name);
        changes++;
    }
    return changes > 0;
}

static void run_passes(const struct sl_link *link, struct sl_view *view, sl_pass_set passes)
{
    while (passes) {
        const struct sl_pass *pass = sl_take_pass(&passes);
        /* The clean-up comes earlier in the table, so what joins the set here is taken next. */
        if (run_pass(link, view, pass) && (pass->traits & SL_ADDS_LATE))
            passes |= passes_of(link, SL_CLEAN, view->stage->flags) & link->passes.sharing;
    }
}

/* Those of `passes` for which the last change may have made work. They are all going to run. */
static sl_pass_set reopen(const struct sl_link *link, struct sl_stage *stage, sl_pass_set passes)
{
    const sl_pass_set idle = stage->analyses & SL_ACCESSES ? link->passes.on_accesses : 0;
    stage->analyses |= SL_ACCESSES;
    return passes & ~idle;
}

/* Goes round until every pass in turn has found nothing to do. */
static void clean(const struct sl_link *link, struct sl_view *view)
{
    struct sl_stage *stage = view->stage;
    const sl_pass_set all = passes_of(link, SL_CLEAN, stage->flags);
    sl_pass_set untried = reopen(link, stage, all);
    for (int round = 0; round < MOST_STAGE_ROUNDS && untried; round++) {
        for (sl_pass_set left = all; left & untried;) {
            const sl_pass_set first = left & (0 - left);
            const struct sl_pass *pass = sl_take_pass(&left);
            if (!(untried & first))
                continue;
            untried &= ~first;
            if (run_pass(link, view, pass))
                untried |= reopen(link, stage, all);
        }
    }
    if (!(stage->analyses & SL_NEEDS))
        (void)sl_needs_of(view);
}

void sl_run_phase(const struct sl_link *link, struct sl_stage *stage, enum sl_phase phase)
{
    struct rules rules;
    struct sl_view view = open_view(link, stage, &rules);
    if (phase == SL_CLEAN)
        clean(link, &view);
    else
        run_passes(link, &view, passes_of(link, phase, stage->flags));
    sl_close_view(&view);
}

/* Returns whether there is more to do. */
static bool work_on_stage(const struct sl_link *link, struct sl_stage *stage)
{
    struct sl_standing *progress = &link->progress[stage->index];
    struct rules rules;
    struct sl_view view = open_view(link, stage, &rules);
    sl_update_demand(stage);
    if (progress->is_reshaped && !(stage->flags & SPVLINK_OPTIMIZE)) {
        run_passes(link, &view, link->passes.mending);
        stage->analyses &= ~(unsigned)SL_LANES;
    }
    if (!progress->is_prepared)
        run_passes(link, &view, passes_of(link, SL_PREPARE, stage->flags));
    progress->is_reshaped = false;
    progress->is_prepared = true;
    if (!(stage->analyses & SL_NEEDS))
        clean(link, &view);
    run_passes(link, &view, passes_of(link, SL_SETTLE, stage->flags));
    sl_close_view(&view);
    return !(stage->analyses & SL_NEEDS);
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
    sl_for_each_stage (stage, side, boundary)
        flags |= stage->flags;
    return flags;
}

/* Of a stage that it edits, such a pass preserves no analysis but one that it has made. */
static bool run_on_boundary(const struct sl_link *link, const struct sl_boundary *boundary,
                            const struct sl_pass *pass)
{
    const sl_stage_list *stages = boundary->stages;
    sl_for_each_stage (stage, side, boundary)
        link->progress[stage->index].revision = stage->m->revision;
    const struct sl_mark mark = sl_mark(&link->context->scratch);
    const bool changed = pass->on_boundary(boundary);
    sl_rewind(&link->context->scratch, mark);

    for (enum sl_side side = SL_INPUTS; changed && side <= SL_OUTPUTS; side++) {
        sl_for_each_value (struct sl_stage *stage, stages[side]) {
            struct sl_standing *progress = &link->progress[stage->index];
            if (stage->m->revision == progress->revision)
                continue;
            stage->analyses &= stage->analyses & SL_LANES ? SL_LANES | SL_ACCESSES : 0;
            progress->is_reshaped |= pass->phase == SL_RESHAPE;
            sl_after_pass(link, stage, pass->name);
        }
    }
    return changed;
}

/* Each pass of SL_CROSS traces the producers' outputs, and edits only the consumers. To hold the
 * values of many producers at once would take too much memory. */
static bool traces_one_producer(const struct sl_boundary *boundary)
{
    const sl_stage_list *producers = &boundary->stages[SL_OUTPUTS];
    return producers->count == 1 && producers->items[0]->sides[SL_OUTPUTS]->slots.count;
}

/* Until the last phase, a pass that changes a boundary ends the round there: the next one needs
 * fresh liveness. */
static bool cross(const struct sl_link *link, const struct sl_boundary *boundary,
                  enum sl_phase phase)
{
    const bool is_last = phase == SL_LAST_CROSS;
    if (link->progress[boundary->stages[SL_OUTPUTS].items[0]->index].fallback >=
        (is_last ? SL_NO_PASSES : SL_NO_RESHAPING))
        return false;
    sl_pass_set left = passes_of(link, phase, any_flags(boundary));
    struct sl_view view = sl_open_view(boundary->stages[SL_OUTPUTS].items[0]);
    if (phase == SL_CROSS && left && traces_one_producer(boundary))
        view.stage->values = sl_values_of(&view);
    bool changed = false;
    while (left && (is_last || !changed))
        changed |= run_on_boundary(link, boundary, sl_take_pass(&left));
    view.stage->values = NULL;
    sl_close_view(&view);
    return changed;
}

static bool cross_all(const struct sl_link *link, enum sl_phase phase)
{
    bool changed = false;
    for (uint32_t i = 0; i < link->boundaries.count; i++)
        changed |= cross(link, &link->boundaries.items[i], phase);
    return changed;
}

/* Moving lanes to other places gives none of them another value. */
static bool depends_on_layout(const struct sl_link *link)
{
    sl_for_each_value (struct sl_stage *stage, link->in_order)
        if (stage->depends_on_layout)
            return true;
    return false;
}

static void check_stages(const struct sl_link *link)
{
    sl_for_each_value (struct sl_stage *stage, link->in_order) {
        struct sl_view view = sl_open_view(stage);
        (void)sl_cfg_of(&view);
        sl_close_view(&view);
    }
}

void sl_run_schedule(struct sl_link *link)
{
    if (link->request->options.flags & SPVLINK_MATCH_ONLY)
        check_stages(link);
    if ((link->request->options.flags & SPVLINK_MATCH_ONLY) || !link->passes.runs_any)
        return;

    const uint32_t count = link->in_order.count;
    link->in_order.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (link->progress[link->in_order.items[i]->index].fallback != SL_NO_PASSES)
            link->in_order.items[link->in_order.count++] = link->in_order.items[i];

    work_on_stages(link);
    for (uint32_t i = 0; link->result->is_described && i < link->in_order.count; i++)
        sl_report_unwritten(link, link->in_order.items[i]);
    /* Code that is dead but still there could not do without the lanes that it reads. */
    const bool reshapes = link->passes.sweeps;
    bool may_cross = true;
    for (int round = 0; reshapes && round < MOST_LINK_ROUNDS; round++) {
        const bool crossed = may_cross && cross_all(link, SL_CROSS);
        if (!crossed && !cross_all(link, SL_RESHAPE))
            break;
        work_on_stages(link);
        may_cross = crossed || depends_on_layout(link);
    }
    (void)cross_all(link, SL_LAST_CROSS);
    sl_for_each_value (struct sl_stage *stage, link->in_order)
        sl_run_phase(link, stage, SL_FINISH);
}
