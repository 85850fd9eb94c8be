#include "link/request.h"

#include "stage/kinds.h"

enum { KNOWN_FLAGS = SPVLINK_EXACT_POSITION * 2 - 1 };

void sl_copy_sized(void *to, size_t size, const void *from)
{
    size_t given = 0;
    memset(to, 0, size);
    if (!from)
        return;
    /* A size of 0 means the first version of the struct, which has to be all of `size`. */
    memcpy(&given, from, sizeof given);
    memcpy(to, from, given ? SL_MIN(given, size) : size);
}

static void require(struct sl_context *context, bool condition, const char *message)
{
    if (!condition)
        sl_fail(context, SPVLINK_ERROR_ARGUMENT, message);
}

spvlink_options sl_checked_options(struct sl_context *context, const spvlink_options *options)
{
    spvlink_options copy;
    sl_copy_sized(&copy, sizeof copy, options);
    require(context, !(copy.flags & ~(uint32_t)KNOWN_FLAGS), "the options have an unknown flag");
    require(context, (uint32_t)copy.topology <= SPVLINK_TOPOLOGY_TRIANGLES, "unknown topology");
    require(context,
            (copy.specs || !copy.spec_count) && (copy.keeps || !copy.keep_count) &&
                (copy.color_targets || !copy.color_target_count),
            "the options have a count without its array");
    if (copy.flags & SPVLINK_OPTIMIZE_SIZE)
        copy.flags |= SPVLINK_OPTIMIZE;
    if (!(copy.flags & SPVLINK_OPTIMIZE))
        copy.flags &= ~(uint32_t)SPVLINK_FAST_MATH;
    /* Positions must not depend on whether a module grew, and was linked again without passes. */
    if ((copy.flags & SPVLINK_OPTIMIZE_SIZE) || !(copy.flags & SPVLINK_FAST_MATH))
        copy.flags |= SPVLINK_EXACT_POSITION;
    return copy;
}

spvlink_stage_options sl_checked_stage_options(struct sl_context *context,
                                               const spvlink_stage *stage)
{
    spvlink_stage_options copy = {0};
    const bool is_first_version = stage->options && !stage->options->struct_size;
    sl_copy_sized(
        &copy, is_first_version ? offsetof(spvlink_stage_options, visible_bindings) : sizeof copy,
        stage->options);
    require(context, copy.visible_bindings || !copy.visible_binding_count,
            "a stage's options have a count without its array");
    return copy;
}

static void check_alone(struct sl_context *context, struct sl_request *request)
{
    require(context, !request->stages->entry && !request->stages->kind,
            "a module is optimized with all its entry points, so none can be chosen");
    if ((request->options.flags & (SPVLINK_NO_FRAGMENT | SPVLINK_KNOWN_TARGETS)) ||
        request->options.keep_count)
        sl_fail(context, SPVLINK_ERROR_OPTION,
                "a module is optimized with both ends open, so no option may say what takes its "
                "outputs");
    for (size_t i = 0; i < request->options.spec_count; i++)
        if (request->options.specs[i].stage)
            sl_fail(
                context, SPVLINK_ERROR_OPTION,
                "a module's constants are fixed for all its entry points, so they name no stage");
    request->options.flags |= SPVLINK_PARTIAL;
}

void sl_check_request(struct sl_context *context, struct sl_request *request)
{
    require(context, !request->bad_argument, request->bad_argument);
    request->options = sl_checked_options(context, &request->options);
    require(context, request->stages && request->stage_count, "no stages were given");
    require(context,
            request->stage_count <= SL_MOST_STAGES && request->pipeline_count <= SL_MOST_STAGES,
            "too many stages or pipelines were given");
    for (size_t i = 0; i < request->stage_count; i++) {
        const spvlink_stage *stage = &request->stages[i];
        require(context, stage->words || !stage->word_count, "a stage has no words");
        require(context, (uint32_t)stage->kind < SL_STAGE_KINDS, "a stage has an unknown kind");
    }
    require(context,
            !(request->options.flags & SPVLINK_PREPARE) ||
                !(request->pipelines || request->consumer || request->why_stage ||
                  request->is_alone || (request->options.flags & SPVLINK_MATCH_ONLY)),
            "only spvlink_link can prepare, and only a link that gives words");
    if (request->is_alone)
        check_alone(context, request);
}
