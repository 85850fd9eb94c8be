/* Tells each stage what it faces in each of its pipelines, and finds the boundaries. */
#include "link/link.h"

#include <stdlib.h>

static bool can_feed(spvlink_stage_kind producer, spvlink_stage_kind consumer)
{
    return sl_kinds[producer].consumers >> consumer & 1;
}

/* Tessellation modes may be declared in either stage. */
static bool tessellates_with(const struct sl_pipeline *pipeline, uint32_t mode)
{
    const struct sl_stage *control = pipeline->stages[SPVLINK_STAGE_TESS_CONTROL];
    const struct sl_stage *evaluation = pipeline->stages[SPVLINK_STAGE_TESS_EVALUATION];
    return (control && sl_has_mode(control->m, mode)) ||
           (evaluation && sl_has_mode(evaluation->m, mode));
}

static void feed_tessellator(const struct sl_pipeline *pipeline, struct sl_stage *control)
{
    const bool triangles = tessellates_with(pipeline, SpvExecutionModeTriangles);
    const bool isolines = tessellates_with(pipeline, SpvExecutionModeIsolines);
    const bool quads =
        tessellates_with(pipeline, SpvExecutionModeQuads) || (!triangles && !isolines);
    control->demands.tess_levels[SL_OUTER_LEVELS] |= quads ? 15 : triangles ? 7 : 3;
    control->demands.tess_levels[SL_INNER_LEVELS] |= quads ? 3 : triangles;
}

bool sl_may_draw_points(const struct sl_pipeline *pipeline, const struct sl_module *last)
{
    const spvlink_topology topology = pipeline->options.topology;
    if (topology == SPVLINK_TOPOLOGY_UNKNOWN)
        return true;
    if (last->stage == SPVLINK_STAGE_VERTEX)
        return topology == SPVLINK_TOPOLOGY_POINTS;
    if (last->stage == SPVLINK_STAGE_TESS_EVALUATION)
        return !pipeline->stages[SPVLINK_STAGE_TESS_CONTROL] ||
               tessellates_with(pipeline, SpvExecutionModePointMode);
    return sl_has_mode(last, SpvExecutionModeOutputPoints);
}

static void keep_output(const struct sl_link *link, const struct sl_pipeline *pipeline,
                        const spvlink_keep *keep)
{
    struct sl_stage *stage =
        (uint32_t)keep->stage < SL_STAGE_KINDS ? pipeline->stages[keep->stage] : NULL;
    if (!stage)
        sl_fail_link(link, SPVLINK_ERROR_OPTION, "there is no %s stage whose output could be kept",
                     spvlink_stage_name(keep->stage));
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    bool is_found = stage->m->left_alone;
    sl_for_each (const struct sl_slot *slot, outputs->slots) {
        struct sl_variable *variable = sl_variable_of(outputs, slot);
        if (slot->index / 4U != keep->location)
            continue;
        if (!sl_contains(stage->demands.kept, variable->id))
            sl_push(&link->context->lasting, stage->demands.kept, variable->id);
        sl_freeze(stage, variable);
        is_found = true;
    }
    if (!is_found)
        sl_fail_link(link, SPVLINK_ERROR_OPTION, "%s has no output at location %u to keep",
                     stage->m->name, keep->location);
}

/* `next` is the stage after it in the pipeline, if there is one. */
static void connect_outputs(const struct sl_link *link, const struct sl_pipeline *pipeline,
                            struct sl_stage *stage, struct sl_stage *next)
{
    const spvlink_stage_kind kind = stage->m->stage;
    const spvlink_consumer *absent = stage->demands.absent_consumer = link->request->consumer;
    const bool is_last = !next && (pipeline->options.flags & SPVLINK_NO_FRAGMENT);
    const spvlink_stage_kind faces = absent    ? absent->kind
                                     : next    ? next->m->stage
                                     : is_last ? SPVLINK_STAGE_FRAGMENT
                                               : SPVLINK_STAGE_ANY;
    if (absent && !can_feed(kind, faces))
        sl_fail_link(link, SPVLINK_ERROR_PIPELINE, "%s: a %s stage cannot feed a %s stage",
                     stage->m->name, spvlink_stage_name(kind), spvlink_stage_name(faces));
    if (sl_passage_of(stage->m, SL_OUTPUTS) == SL_ATTACHMENTS)
        sl_demand_colors(&pipeline->options, &stage->demands);
    if (!sl_kinds[kind].consumers)
        return;
    if (kind == SPVLINK_STAGE_TESS_CONTROL)
        feed_tessellator(pipeline, stage);
    if (faces == SPVLINK_STAGE_FRAGMENT) {
        stage->demands.rasterizes = true;
        stage->demands.draws_points |= sl_may_draw_points(pipeline, stage->m);
    }
    if (!can_feed(kind, faces) || (next && (stage->m->left_alone || next->m->left_alone))) {
        stage->facing[SL_OUTPUTS].is_open = true;
        if (next)
            next->facing[SL_INPUTS].is_open = true;
    } else if (next) {
        sl_push(&link->context->lasting, stage->facing[SL_OUTPUTS].partners, next);
    }
}

static void connect_pipeline(const struct sl_link *link, const struct sl_pipeline *pipeline)
{
    struct sl_stage *next = NULL;
    bool feeds_invariant = false; /* of a later stage before the rasterizer */
    for (uint32_t kind = SL_STAGE_KINDS; --kind;) {
        if (pipeline->stages[kind]) {
            feeds_invariant |= next && sl_passage_of(next->m, SL_OUTPUTS) == SL_VARYINGS &&
                               sl_has_invariant(next->sides[SL_OUTPUTS]);
            if (feeds_invariant)
                pipeline->stages[kind]->flags |= SPVLINK_EXACT_POSITION;
            connect_outputs(link, pipeline, pipeline->stages[kind], next);
            next = pipeline->stages[kind];
        }
    }
    if (next && sl_passage_of(next->m, SL_INPUTS) == SL_VARYINGS)
        next->facing[SL_INPUTS].is_open = true;
    for (size_t i = 0; i < pipeline->options.keep_count; i++)
        keep_output(link, pipeline, &pipeline->options.keeps[i]);
}

static int compare_stages(const void *a, const void *b)
{
    const uint32_t x = (*(struct sl_stage *const *)a)->index;
    const uint32_t y = (*(struct sl_stage *const *)b)->index;
    return (x > y) - (x < y);
}

/* Returns whether all the consumers match. */
static bool meet_consumers(struct sl_link *link, struct sl_stage *producer)
{
    sl_stage_list *consumers = &producer->facing[SL_OUTPUTS].partners;
    const uint32_t count = consumers->count;
    bool matches = true;
    if (count > 1)
        qsort(consumers->items, count, sizeof(struct sl_stage *), compare_stages);
    consumers->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct sl_stage *consumer = consumers->items[i];
        if (consumers->count && consumers->items[consumers->count - 1] == consumer)
            continue;
        consumers->items[consumers->count++] = consumer;
        sl_push(&link->context->lasting, consumer->facing[SL_INPUTS].partners, producer);
        matches &= sl_match(link, producer, consumer);
    }
    return matches;
}

static void join(struct sl_link *link, struct sl_boundary *boundary, struct sl_stage *stage,
                 enum sl_side side)
{
    if (stage->facing[side].index != SL_NONE)
        return;
    stage->facing[side].index = boundary->stages[side].count;
    sl_push(&link->context->lasting, boundary->stages[side], stage);
}

static void find_boundary(struct sl_link *link, struct sl_stage *producer)
{
    struct sl_boundary boundary = {0};
    uint32_t visited[2] = {0};
    join(link, &boundary, producer, SL_OUTPUTS);
    for (enum sl_side side = SL_OUTPUTS; visited[side] < boundary.stages[side].count;
         side = sl_opposite(side)) {
        while (visited[side] < boundary.stages[side].count) {
            const sl_stage_list *partners =
                &boundary.stages[side].items[visited[side]++]->facing[side].partners;
            sl_for_each_value (struct sl_stage *partner, *partners)
                join(link, &boundary, partner, sl_opposite(side));
        }
    }
    sl_push(&link->context->lasting, link->boundaries, boundary);
}

static void map_stage(struct sl_link *link, struct sl_stage *stage)
{
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        sl_remap_side(stage, side);
        stage->facing[side].index = SL_NONE;
    }
    stage->limits.locations = stage->sides[SL_OUTPUTS]->locations;
    if (!stage->m->left_alone)
        return;
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
        sl_for_each (struct sl_variable *variable, stage->sides[side]->variables)
            variable->live = sl_first(SL_MAX_LEAVES);
    sl_add_diagnostic(link,
                      (spvlink_diagnostic){
                          .kind = SPVLINK_DIAGNOSTIC_LEFT_ALONE,
                          .message = sl_format(&link->context->result, "%s is left unchanged: %s",
                                               stage->m->name, stage->m->left_alone),
                          .stage = stage->index,
                          .producer = SPVLINK_NONE,
                          .location = SPVLINK_NONE});
}

static _Noreturn void refuse_mismatch(const struct sl_link *link)
{
    const spvlink_diagnostic *diagnostic = link->result->diagnostics.items;
    while (diagnostic->kind != SPVLINK_DIAGNOSTIC_MISMATCH)
        diagnostic++;
    sl_fail(link->context, SPVLINK_ERROR_MISMATCH, diagnostic->message);
}

void sl_connect_stages(struct sl_link *link)
{
    for (uint32_t i = 0; i < link->stage_count; i++)
        map_stage(link, &link->stages[i]);
    for (uint32_t i = 0; i < link->pipeline_count; i++)
        connect_pipeline(link, &link->pipelines[i]);
    for (uint32_t kind = 1; kind < SL_STAGE_KINDS; kind++)
        for (uint32_t i = 0; i < link->stage_count; i++)
            if (link->stages[i].m->stage == kind && !link->stages[i].m->left_alone)
                sl_push(&link->context->lasting, link->in_order, &link->stages[i]);

    bool matches = true;
    sl_for_each_value (struct sl_stage *stage, link->in_order)
        matches &= meet_consumers(link, stage);
    if (!matches)
        refuse_mismatch(link);
    sl_for_each_value (struct sl_stage *stage, link->in_order)
        if (sl_kinds[stage->m->stage].consumers && stage->facing[SL_OUTPUTS].index == SL_NONE)
            find_boundary(link, stage);
}
