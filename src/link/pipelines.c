/* Reads the stages, and checks that each pipeline is one. */
#include "link/link.h"

#include "analyze/faults.h"
#include "ir/binary.h"

/* A stage gets these if all its pipelines ask; it gets the others if any does. */
enum {
    AGREED_FLAGS = SPVLINK_OPTIMIZE | SPVLINK_PRUNE_ATTRIBUTES | SPVLINK_PRUNE_BINDINGS |
                   SPVLINK_STRIP_DEBUG | SPVLINK_PRUNE_SPEC_CONSTANTS | SPVLINK_UNLIST_UNUSED |
                   SPVLINK_COMPACT_IDS | SPVLINK_CANONICAL_IDS | SPVLINK_SHARED_BINDINGS |
                   SPVLINK_FAST_MATH,
    VETO_FLAGS = SPVLINK_OPTIMIZE_SIZE | SPVLINK_NO_PACK | SPVLINK_PRESERVE_INTERFACE |
                 SPVLINK_LEGALIZE_HLSL | SPVLINK_PORTABLE | SPVLINK_SPREAD_VOLATILE
};

/* No result has more than twice its input's instructions, plus this many. */
enum { GROWTH_SLACK = 256 };

static const char *long_name(const struct sl_stage *stage)
{
    return sl_kinds[stage->m->stage].long_name;
}

static void read_stages(struct sl_link *link)
{
    static const char *const numbered[] = {"stage 0", "stage 1", "stage 2", "stage 3", "stage 4"};
    struct sl_arena *arena = &link->context->lasting;
    link->stage_count = (uint32_t)link->request->stage_count;
    link->stages = sl_zeroed(arena, struct sl_stage, link->stage_count);
    link->progress = sl_zeroed(arena, struct sl_standing, link->stage_count);

    for (uint32_t i = 0; i < link->stage_count; i++) {
        const spvlink_stage *given = &link->request->stages[i];
        spvlink_stage_options options = sl_checked_stage_options(link->context, given);
        if (!options.name)
            options.name = i < SL_COUNT(numbered) ? numbered[i] : sl_format(arena, "stage %u", i);
        link->stages[i].m =
            sl_read(link->context, given, options.name, false,
                    link->request->is_alone ? sl_choose_all_entries : sl_choose_entry);
        link->stages[i].index = i;
        link->stages[i].flags = AGREED_FLAGS;
        link->stages[i].visible_bindings = options.visible_bindings;
        link->stages[i].visible_binding_count = options.visible_binding_count;
    }
}

static void add_stage(const struct sl_link *link, struct sl_pipeline *pipeline, uint32_t index)
{
    if (index >= link->stage_count)
        sl_fail_link(link, SPVLINK_ERROR_ARGUMENT, "a pipeline names stage %u, of %u", index,
                     link->stage_count);
    struct sl_stage *stage = &link->stages[index];
    struct sl_stage **place = &pipeline->stages[stage->m->stage];
    if (*place)
        sl_fail_link(link, SPVLINK_ERROR_PIPELINE, "%s and %s are both %s stages",
                     (*place)->m->name, stage->m->name, long_name(stage));
    *place = stage;
    link->progress[stage->index].is_used = true;
    stage->flags &= pipeline->options.flags | VETO_FLAGS;
    stage->flags |= pipeline->options.flags & VETO_FLAGS;
}

static void check_shape(const struct sl_link *link, const struct sl_pipeline *pipeline)
{
    const struct sl_stage *control = pipeline->stages[SPVLINK_STAGE_TESS_CONTROL];
    const struct sl_stage *evaluation = pipeline->stages[SPVLINK_STAGE_TESS_EVALUATION];
    const struct sl_stage *fragment = pipeline->stages[SPVLINK_STAGE_FRAGMENT];
    const bool is_partial = (pipeline->options.flags & SPVLINK_PARTIAL) ||
                            link->request->consumer || link->request->why_stage;

    const struct sl_stage *first = NULL;
    for (uint32_t kind = 1; kind < SL_STAGE_KINDS; kind++) {
        const struct sl_stage *stage = pipeline->stages[kind];
        if (first && stage && !(sl_kinds[first->m->stage].pipelines & sl_kinds[kind].pipelines))
            sl_fail_link(link, SPVLINK_ERROR_PIPELINE,
                         "%s is a %s stage and %s a %s stage, which no pipeline has together",
                         first->m->name, long_name(first), stage->m->name, long_name(stage));
        first = first ? first : stage;
    }
    if (!control != !evaluation && !is_partial) {
        const struct sl_stage *half = control ? control : evaluation;
        sl_fail_link(link, SPVLINK_ERROR_PIPELINE,
                     "%s: a %s stage needs a tessellation %s stage beside it", half->m->name,
                     long_name(half), control ? "evaluation" : "control");
    }
    if (fragment && (pipeline->options.flags & SPVLINK_NO_FRAGMENT))
        sl_fail_link(link, SPVLINK_ERROR_OPTION,
                     "%s is a fragment stage, but the pipeline is said to have none",
                     fragment->m->name);
}

static void read_pipeline(const struct sl_link *link, struct sl_pipeline *pipeline,
                          const spvlink_pipeline *given)
{
    pipeline->options = given && given->options ? sl_checked_options(link->context, given->options)
                                                : link->request->options;
    if (given && (!given->stages || !given->stage_count))
        sl_fail_link(link, SPVLINK_ERROR_ARGUMENT, "a pipeline has no stages");
    for (uint32_t i = 0; i < (given ? given->stage_count : link->stage_count); i++)
        add_stage(link, pipeline, given ? given->stages[i] : i);
    check_shape(link, pipeline);
}

void sl_take_measure(const struct sl_link *link, struct sl_stage *stage)
{
    if ((link->request->options.flags & SPVLINK_CHECK_PASSES) && !stage->m->left_alone)
        link->progress[stage->index].first_faults = sl_find_faults(stage->m);
    stage->limits.most_instructions = sl_count_instructions(stage->m) * 2 + GROWTH_SLACK;
}

/* Any two pipelines may be a depth pass and its colour pass, so all regroup positions or none. */
static bool keeps_positions_exact(const struct sl_link *link)
{
    for (uint32_t i = 0; i < link->pipeline_count; i++) {
        const struct sl_pipeline *pipeline = &link->pipelines[i];
        for (uint32_t kind = 1; kind < SL_STAGE_KINDS; kind++)
            if (pipeline->stages[kind] && sl_kinds[kind].sides[SL_OUTPUTS] == SL_VARYINGS &&
                (pipeline->options.flags & SPVLINK_EXACT_POSITION))
                return true;
    }
    return false;
}

void sl_read_pipelines(struct sl_link *link)
{
    const spvlink_pipeline *given = link->request->pipelines;
    read_stages(link);
    link->pipeline_count = given ? (uint32_t)link->request->pipeline_count : 1;
    link->pipelines = sl_zeroed(&link->context->lasting, struct sl_pipeline, link->pipeline_count);
    for (uint32_t i = 0; i < link->pipeline_count; i++)
        read_pipeline(link, &link->pipelines[i], given ? &given[i] : NULL);
    const uint32_t position_flag = keeps_positions_exact(link) ? SPVLINK_EXACT_POSITION : 0;
    for (uint32_t i = 0; i < link->stage_count; i++) {
        struct sl_stage *stage = &link->stages[i];
        struct sl_standing *progress = &link->progress[i];
        if (!progress->is_used)
            sl_fail_link(link, SPVLINK_ERROR_ARGUMENT, "%s: no pipeline names it", stage->m->name);
        stage->flags |= position_flag;
        progress->fallback = link->fallbacks[i];
        if (progress->fallback >= SL_NO_PACKING)
            stage->flags |= SPVLINK_NO_PACK;
        if (progress->fallback >= SL_NO_OPTIMIZING)
            stage->flags &= ~(uint32_t)SPVLINK_OPTIMIZE;
        stage->limits.may_grow =
            progress->fallback < SL_NO_COPYING && !(stage->flags & SPVLINK_OPTIMIZE_SIZE);
        sl_take_measure(link, stage);
    }
}
