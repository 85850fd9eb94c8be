/* The functions that start a link, and the one way out of it. */
#include "link/link.h"

#include "ir/binary.h"
#include "ir/limits.h"

enum { KNOWN_FLAGS = SPVLINK_CHECK_PASSES * 2 - 1, MOST_STAGES = 1 << 24 };

const char *spvlink_version(void)
{
    return SPVLINK_VERSION;
}

void sl_copy_sized(void *to, size_t size, const void *from)
{
    size_t given = 0;
    memset(to, 0, size);
    if (!from)
        return;
    /* A size of 0 means the first version of the struct, which is this one. */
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
    return copy;
}

void sl_fail_link(const struct sl_link *link, spvlink_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = sl_vformat(&link->context->result, format, arguments);
    va_end(arguments);
    sl_fail(link->context, status, message);
}

static void check_request(struct sl_context *context, struct sl_request *request)
{
    request->options = sl_checked_options(context, &request->options);
    require(context, request->stages && request->stage_count, "no stages were given");
    require(context, request->stage_count <= MOST_STAGES && request->pipeline_count <= MOST_STAGES,
            "too many stages or pipelines were given");
    for (size_t i = 0; i < request->stage_count; i++) {
        const spvlink_stage *stage = &request->stages[i];
        require(context, stage->words || !stage->word_count, "a stage has no words");
        require(context, (uint32_t)stage->kind < SL_STAGE_KINDS, "a stage has an unknown kind");
    }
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
    for (size_t i = 0; request->stages && i < SL_MIN(request->stage_count, MOST_STAGES); i++) {
        const size_t words =
            request->stages[i].word_count > SL_MAX_MODULE_WORDS ? 0 : request->stages[i].word_count;
        total = SL_MIN(total + words, MOST_WORDS);
        extra = SL_MIN(extra + extra_ids(&request->stages[i], words), MOST_WORDS);
        largest = SL_MAX(largest, words);
    }
    const size_t scale =
        request->options.flags & (SPVLINK_OPTIMIZE | SPVLINK_OPTIMIZE_SIZE) ? 2 : 1;
    context->lasting.chunk_size = (BASE + total * 17) * scale + extra * 18;
    context->scratch.chunk_size = (BASE + largest * 12) * scale + extra * 4;
    context->edits.chunk_size = BASE / 2 * scale;
    context->result.chunk_size = BASE / 12 + total * 5;
}

static bool attempt(struct sl_link *link)
{
    const struct sl_request *request = link->request;
    link->result->stages =
        sl_zeroed(&link->context->result, struct sl_stage_result, request->stage_count);
    link->result->is_described = request->options.flags & SPVLINK_DESCRIBE;
    sl_choose_passes(link);
    sl_read_pipelines(link);
    sl_fix_constants(link);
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
    if (sl_restrain_growth(link))
        return false;
    for (uint32_t i = 0; link->result->is_described && i < link->stage_count; i++)
        sl_describe_after(link, &link->stages[i]);
    return true;
}

static void serve(struct sl_context *context, struct sl_request *request, const char *bad_argument,
                  spvlink_result **result)
{
    size_arenas(context, request);
    *result = sl_zeroed(&context->result, spvlink_result, 1);
    require(context, !bad_argument, bad_argument);
    check_request(context, request);
    sl_reserve_working_memory(context);
    context->result.chunk_size /= 8;

    enum sl_restraint *restraints =
        sl_zeroed(&context->lasting, enum sl_restraint, request->stage_count);
    const struct sl_mark unused = sl_mark(&context->lasting);
    const struct sl_mark fresh = sl_mark(&context->result);
    for (;;) {
        struct sl_link link = {
            .context = context, .request = request, .result = *result, .restraints = restraints};
        if (attempt(&link))
            break;
        sl_rewind(&context->lasting, unused);
        sl_rewind(&context->result, fresh);
        **result = (spvlink_result){0};
    }
    (*result)->stage_count = request->stage_count;
}

/* Alone in its function, so that no local variable has to survive the jump. */
static void serve_or_fail(struct sl_context *context, struct sl_request *request,
                          const char *bad_argument, spvlink_result **result)
{
    if (!setjmp(context->escape))
        serve(context, request, bad_argument, result);
}

static spvlink_status run(struct sl_request *request, const spvlink_options *options,
                          const char *bad_argument, spvlink_result **result)
{
    if (!result)
        return SPVLINK_ERROR_ARGUMENT;
    *result = NULL;
    sl_copy_sized(&request->options, sizeof request->options, options);
    const spvlink_allocator *allocator = request->options.allocator;
    if (allocator && (!allocator->allocate || !allocator->release)) {
        bad_argument = "the allocator lacks a function";
        allocator = NULL;
    }
    struct sl_context context;
    sl_context_init(&context, allocator);
    serve_or_fail(&context, request, bad_argument, result);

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
    return run(&request, options, NULL, result);
}

spvlink_status spvlink_link_set(const spvlink_stage *stages, size_t stage_count,
                                const spvlink_pipeline *pipelines, size_t pipeline_count,
                                const spvlink_options *options, spvlink_result **result)
{
    struct sl_request request = {.stages = stages,
                                 .stage_count = stage_count,
                                 .pipelines = pipelines,
                                 .pipeline_count = pipeline_count};
    return run(&request, options, pipelines && pipeline_count ? NULL : "no pipelines were given",
               result);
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
    return run(&request, options, is_whole ? NULL : "the consumer is missing or incomplete",
               result);
}

spvlink_status spvlink_why(const spvlink_stage *stages, size_t stage_count,
                           const spvlink_options *options, spvlink_stage_kind kind,
                           uint32_t location, spvlink_result **result)
{
    struct sl_request request = {
        .stages = stages, .stage_count = stage_count, .why_stage = kind, .why_location = location};
    return run(&request, options,
               kind && (uint32_t)kind < SL_STAGE_KINDS ? NULL : "no stage kind was given", result);
}
