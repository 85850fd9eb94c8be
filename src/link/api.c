/* The functions that start a link, and the one way out of it. */
#include "link/link.h"

#include "ir/binary.h"
#include "ir/limits.h"

const char *spvlink_version(void)
{
    return SPVLINK_VERSION;
}

/* The ids past those that a module of that size usually has. */
static size_t extra_ids(const spvlink_stage *stage, size_t words)
{
    const size_t bound = stage->words && words > SL_BOUND_WORD ? stage->words[SL_BOUND_WORD] : 0;
    return bound > words / 4 && bound <= words + SL_SPARSE_SLACK ? bound - words / 4 : 0;
}

/* First chunks that are large enough for nearly every real pipeline. */
static void size_arenas(struct sl_context *context, const struct sl_request *request)
{
    enum { BASE = 24 * 1024, MOST_WORDS = 1 << 24 };
    size_t total = 0;
    size_t largest = 0;
    size_t extra = 0;
    for (size_t i = 0; request->stages && i < SL_MIN(request->stage_count, SL_MOST_STAGES); i++) {
        const size_t words =
            request->stages[i].word_count > SL_MAX_MODULE_WORDS ? 0 : request->stages[i].word_count;
        total = SL_MIN(total + words, MOST_WORDS);
        extra = SL_MIN(extra + extra_ids(&request->stages[i], words), MOST_WORDS);
        largest = SL_MAX(largest, words);
    }
    const size_t scale =
        request->options.flags & (SPVLINK_OPTIMIZE | SPVLINK_OPTIMIZE_SIZE) ? 2 : 1;
    context->lasting.chunk_size = BASE + total * 17 * scale + extra * 18;
    context->scratch.chunk_size = BASE * scale + largest * 24 + extra * 4;
    context->edits.chunk_size = BASE / 2;
    context->result.chunk_size = BASE / 12;
}

static bool attempt(struct sl_link *link)
{
    const struct sl_request *request = link->request;
    link->result->stages =
        sl_zeroed(&link->context->result, struct sl_stage_result, request->stage_count);
    link->result->is_described = request->options.flags & SPVLINK_DESCRIBE;
    link->passes = sl_choose_passes(link->context, request->options.disabled_passes);
    sl_read_pipelines(link);
    sl_fix_constants(link);
    sl_legalize_stages(link);
    sl_connect_stages(link);

    if (request->why_stage) {
        link->result->is_described = false;
        sl_explain(link);
        return true;
    }
    for (uint32_t i = 0; link->result->is_described && i < link->stage_count; i++)
        sl_describe_before(link, &link->stages[i]);
    sl_run_schedule(link);
    if (!(request->options.flags & SPVLINK_MATCH_ONLY))
        sl_write_stages(link);
    if (sl_fall_back(link))
        return false;
    for (uint32_t i = 0; link->result->is_described && i < link->stage_count; i++)
        sl_describe_after(link, &link->stages[i]);
    return true;
}

static void serve(struct sl_context *context, struct sl_request *request, spvlink_result **result)
{
    if (request->prepared && !request->bad_argument) {
        context->result.chunk_size = sl_variant_result_size(request->prepared);
        *result = sl_zeroed(&context->result, spvlink_result, 1);
        if (sl_serve_variant(context, request, *result))
            return;
        sl_arena_free(context->scratch, context->allocator);
        context->scratch = (struct sl_arena){.context = context};
    }
    size_arenas(context, request);
    if (!*result)
        *result = sl_zeroed(&context->result, spvlink_result, 1);
    sl_check_request(context, request);
    sl_reserve_working_memory(context);
    sl_strip_inputs(context, request);

    enum sl_fallback *fallbacks =
        sl_zeroed(&context->lasting, enum sl_fallback, request->stage_count);
    const struct sl_mark unused = sl_mark(&context->lasting);
    const struct sl_mark fresh = sl_mark(&context->result);
    for (;;) {
        struct sl_link link = {
            .context = context, .request = request, .result = *result, .fallbacks = fallbacks};
        if (attempt(&link))
            break;
        sl_rewind(&context->lasting, unused);
        sl_rewind(&context->result, fresh);
        **result = (spvlink_result){0};
    }
    if (request->options.flags & SPVLINK_PREPARE) {
        sl_rewind(&context->lasting, unused);
        sl_prepare(context, request, *result);
    }
    (*result)->stage_count = request->stage_count;
}

/* Alone in its function, so that no local variable has to survive the jump. */
static void serve_or_fail(struct sl_context *context, struct sl_request *request,
                          spvlink_result **result)
{
    if (!setjmp(context->escape))
        serve(context, request, result);
}

static spvlink_status run(struct sl_request *request, const spvlink_options *options,
                          spvlink_result **result)
{
    if (!result)
        return SPVLINK_ERROR_ARGUMENT;
    *result = NULL;
    sl_copy_sized(&request->options, sizeof request->options, options);
    const spvlink_allocator *allocator = request->options.allocator;
    if (allocator && (!allocator->allocate || !allocator->release)) {
        request->bad_argument = "the allocator lacks a function";
        allocator = NULL;
    }
    struct sl_context context;
    sl_context_init(&context, allocator);
    serve_or_fail(&context, request, result);

    sl_free_working_memory(&context);
    if (context.status == SPVLINK_ERROR_MEMORY || !*result) {
        sl_arena_free(context.result, context.allocator);
        *result = NULL;
        return SPVLINK_ERROR_MEMORY;
    }
    (*result)->memory = context.result;
    (*result)->allocator = context.allocator;
    (*result)->message = context.message;
    return context.status;
}

spvlink_status spvlink_link(const spvlink_stage *stages, size_t stage_count,
                            const spvlink_options *options, spvlink_result **result)
{
    struct sl_request request = {.stages = stages, .stage_count = stage_count};
    return run(&request, options, result);
}

spvlink_status spvlink_specialize(const spvlink_result *prepared, const spvlink_options *options,
                                  spvlink_result **result)
{
    struct sl_request request = {.prepared = prepared ? prepared->prepared : NULL};
    request.bad_argument =
        request.prepared ? NULL : "the result is not that of a link with SPVLINK_PREPARE";
    return run(&request, options, result);
}

spvlink_status spvlink_optimize(const spvlink_stage *module, const spvlink_options *options,
                                spvlink_result **result)
{
    struct sl_request request = {.stages = module, .stage_count = 1, .is_alone = true};
    return run(&request, options, result);
}

spvlink_status spvlink_link_set(const spvlink_stage *stages, size_t stage_count,
                                const spvlink_pipeline *pipelines, size_t pipeline_count,
                                const spvlink_options *options, spvlink_result **result)
{
    struct sl_request request = {.stages = stages,
                                 .stage_count = stage_count,
                                 .pipelines = pipelines,
                                 .pipeline_count = pipeline_count};
    request.bad_argument = pipelines && pipeline_count ? NULL : "no pipelines were given";
    return run(&request, options, result);
}

spvlink_status spvlink_eliminate(const spvlink_stage *producer, const spvlink_consumer *consumer,
                                 const spvlink_options *options, spvlink_result **result)
{
    spvlink_consumer copy;
    sl_copy_sized(&copy, sizeof copy, consumer);
    const bool is_whole = copy.kind && (uint32_t)copy.kind < SL_STAGE_KINDS &&
                          (copy.locations || !copy.location_count) &&
                          (copy.live_builtins || !copy.live_builtin_count);
    struct sl_request request = {.stages = producer, .stage_count = 1, .consumer = &copy};
    request.bad_argument = is_whole ? NULL : "the consumer is missing or incomplete";
    return run(&request, options, result);
}

spvlink_status spvlink_why(const spvlink_stage *stages, size_t stage_count,
                           const spvlink_options *options, spvlink_stage_kind kind,
                           uint32_t location, spvlink_result **result)
{
    struct sl_request request = {
        .stages = stages, .stage_count = stage_count, .why_stage = kind, .why_location = location};
    request.bad_argument =
        kind && (uint32_t)kind < SL_STAGE_KINDS ? NULL : "no stage kind was given";
    return run(&request, options, result);
}
