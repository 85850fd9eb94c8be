/* Makes a module from an HLSL front end legal, by itself, before it is linked.
 *
 * The result takes the input's place, so no limit on growth and no pass that is switched off can
 * undo it. A module without flaws is not touched.
 */
#include "link/link.h"

#include "legalize/legalize.h"
#include "simplify/simplify.h"

/* Each round mends something or unrolls one level of loops; this only makes sure of an end. */
enum { MOST_ROUNDS = 256 };

static bool run(struct sl_stage *stage, bool (*step)(struct sl_view *view))
{
    struct sl_view view = sl_open_view(stage);
    const bool changed = step(&view);
    sl_end_pass(&view, changed);
    sl_close_view(&view);
    return changed;
}

static bool inline_marked(struct sl_stage *stage)
{
    (void)run(stage, sl_move_calls_from_loop_headers);
    return run(stage, sl_inline);
}

static bool read_copies_at_source(struct sl_stage *stage)
{
    int changes = 0;
    while (changes < MOST_ROUNDS && run(stage, sl_read_copies_at_source) &&
           run(stage, sl_repair_pointer_types))
        changes++;
    return changes > 0;
}

/* After this, resources are numbers wherever they are moved, and the ordinary passes can run. */
static void lower(const struct sl_link *link, struct sl_stage *stage)
{
    (void)run(stage, sl_remove_uncalled_functions);
    sl_run_phase(link, stage, SL_PREPARE);
    (void)run(stage, sl_mark_flawed_functions);
    (void)inline_marked(stage);
    (void)run(stage, sl_repair_pointer_types);
    (void)read_copies_at_source(stage);
    (void)run(stage, sl_issue_tickets);
    (void)run(stage, sl_flatten_resource_arrays);
}

static bool mend(struct sl_stage *stage)
{
    bool changed = run(stage, sl_redeem_tickets);
    changed |= run(stage, sl_make_offsets_constant);
    changed |= run(stage, sl_interpolate_inputs);
    changed |= run(stage, sl_repair_pointer_types);
    return changed;
}

/* The cheapest thing that may leave fewer flaws; false if there is none. */
static bool go_further(const struct sl_link *link, struct sl_stage *stage)
{
    if (read_copies_at_source(stage))
        return true;
    if (run(stage, sl_mark_all_functions) && inline_marked(stage))
        return true;
    if (!run(stage, sl_unroll_for_legality))
        return false;
    sl_run_phase(link, stage, SL_PREPARE);
    return true;
}

static void legalize(const struct sl_link *link, struct sl_stage *stage)
{
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        stage->facing[side].is_open = true;
        sl_remap_side(stage, side);
    }
    sl_update_demand(stage);
    lower(link, stage);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        sl_run_phase(link, stage, SL_CLEAN);
        if (!mend(stage) && !(sl_has_open_flaws(stage) && go_further(link, stage)))
            break;
    }
    (void)run(stage, sl_place_interlock);
    (void)run(stage, sl_remove_unbindable_resources);
    sl_refuse_flaws(stage);
    sl_run_phase(link, stage, SL_FINISH);
}

void sl_legalize_stages(struct sl_link *link)
{
    for (uint32_t i = 0; i < link->stage_count; i++) {
        struct sl_stage *stage = &link->stages[i];
        if (!(stage->flags & SPVLINK_LEGALIZE_HLSL) || !sl_has_flaws(stage->m))
            continue;
        if (stage->m->left_alone)
            sl_refuse(stage->m, SPVLINK_ERROR_MODULE, "cannot be made legal: %s",
                      stage->m->left_alone);

        /* No hook or check sees the steps, which are not valid modules. */
        const struct sl_request unobserved = {0};
        struct sl_link own = *link;
        own.request = &unobserved;
        own.passes = sl_choose_passes(link->context, NULL);
        struct sl_stage alone = {.m = stage->m,
                                 .index = i,
                                 .flags = SPVLINK_OPTIMIZE,
                                 .limits.may_grow = stage->limits.may_grow,
                                 .legalizing.is_under_way = true};
        legalize(&own, &alone);

        size_t count = 0;
        const uint32_t *words = sl_write(stage->m, &link->context->lasting, &count);
        stage->m = sl_read_back(stage->m, words, count, stage->m->name);
        sl_take_measure(link, stage);
    }
}
