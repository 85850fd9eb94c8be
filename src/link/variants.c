/* What a prepared result holds, and how a variant is served from it.
 *
 * A variant is cut from the plan if there is one. Failing that, the prepared words are linked
 * again, without -O, whose work is done. Only a variant that contradicts or adds to what was
 * prepared for is linked from the original words.
 */
#include "link/link.h"

#include "variants/plan.h"

enum {
    STATE_FLAGS = SPVLINK_FIX_SPEC_DEFAULTS | SPVLINK_KNOWN_TARGETS | SPVLINK_ALPHA_TO_COVERAGE,
    TARGET_FLAGS = SPVLINK_KNOWN_TARGETS | SPVLINK_ALPHA_TO_COVERAGE,
    /* These concern one call, and are not handed on. */
    OWN_FLAGS = SPVLINK_PREPARE | SPVLINK_DESCRIBE | SPVLINK_CHECK_PASSES,
    UNPLANNED_FLAGS = SPVLINK_PORTABLE | SPVLINK_COMPACT_IDS | SPVLINK_CANONICAL_IDS |
                      SPVLINK_UNLIST_UNUSED | SPVLINK_PRESERVE_INTERFACE |
                      SPVLINK_PRUNE_SPEC_CONSTANTS | SPVLINK_SET_SPEC_DEFAULTS
};

struct sl_prepared {
    spvlink_stage *originals, *linked;
    size_t stage_count;
    spvlink_options options;
    bool has_fixed_constants;
    const struct sl_plan *plan; /* or NULL */
};

static void *copy_of(struct sl_arena *arena, const void *items, size_t count, size_t size)
{
    return count ? memcpy(sl_alloc(arena, count * size), items, count * size) : NULL;
}

#define COPY_ARRAY(arena, items, count) copy_of(arena, items, count, sizeof *(items))

static const char *copy_text(struct sl_arena *arena, const char *text)
{
    return text ? COPY_ARRAY(arena, text, strlen(text) + 1) : NULL;
}

static void keep_stages(struct sl_context *context, const struct sl_request *request,
                        const spvlink_result *result, struct sl_prepared *prepared)
{
    struct sl_arena *arena = &context->result;
    prepared->originals = COPY_ARRAY(arena, request->unstripped, request->stage_count);
    prepared->linked = sl_array(arena, spvlink_stage, request->stage_count);
    for (size_t i = 0; i < request->stage_count; i++) {
        spvlink_stage *stage = &prepared->originals[i];
        spvlink_stage_options *options = sl_array(arena, spvlink_stage_options, 2);
        *options = sl_checked_stage_options(context, stage);
        options->struct_size = sizeof *options;
        options->name = copy_text(arena, options->name);
        options->specs = COPY_ARRAY(arena, options->specs, options->spec_count);
        options->visible_bindings =
            COPY_ARRAY(arena, options->visible_bindings, options->visible_binding_count);
        options[1] = (spvlink_stage_options){.struct_size = sizeof *options, .name = options->name};
        stage->words = COPY_ARRAY(arena, stage->words, stage->word_count);
        stage->entry = copy_text(arena, stage->entry);
        stage->options = options;
        prepared->linked[i] = (spvlink_stage){result->stages[i].words, result->stages[i].word_count,
                                              stage->entry, stage->kind, &options[1]};
    }
}

/* The plan is made from words as we write them: with dense ids, and without decoration groups. */
static const struct sl_plan *make_plan(struct sl_context *context,
                                       const struct sl_prepared *prepared)
{
    spvlink_stage *stages = COPY_ARRAY(&context->lasting, prepared->linked, prepared->stage_count);
    for (size_t i = 0; i < prepared->stage_count; i++) {
        struct sl_module *m = sl_read(context, &stages[i], "a linked stage", true, sl_choose_entry);
        if (m->left_alone)
            return NULL;
        m->revision++;
        stages[i].words = sl_write(m, &context->lasting, &stages[i].word_count);
    }
    const struct sl_request request = {
        .stages = stages, .stage_count = prepared->stage_count, .options = prepared->options};
    spvlink_result unheard = {0};
    struct sl_link link = {.context = context,
                           .request = &request,
                           .result = &unheard,
                           .fallbacks =
                               sl_zeroed(&context->lasting, enum sl_fallback, request.stage_count)};
    sl_read_pipelines(&link);
    sl_connect_stages(&link);
    struct sl_plan *plan = sl_make_plan(link.stages, link.stage_count);
    for (uint32_t i = 0; plan && i < link.stage_count; i++) {
        for (size_t topology = 0; topology < SL_COUNT(plan->draws_points); topology++) {
            link.pipelines->options.topology = (spvlink_topology)topology;
            plan->draws_points[topology] |= link.stages[i].demands.rasterizes &&
                                            sl_may_draw_points(link.pipelines, link.stages[i].m);
        }
    }
    return plan;
}

void sl_prepare(struct sl_context *context, const struct sl_request *request,
                spvlink_result *result)
{
    struct sl_arena *arena = &context->result;
    struct sl_prepared *prepared = sl_zeroed(arena, struct sl_prepared, 1);
    const spvlink_options *given = &request->options;
    prepared->stage_count = request->stage_count;
    prepared->options = (spvlink_options){
        .struct_size = sizeof *given,
        .flags = given->flags & ~(uint32_t)OWN_FLAGS,
        .topology = given->topology,
        .specs = COPY_ARRAY(arena, given->specs, given->spec_count),
        .spec_count = given->spec_count,
        .keeps = COPY_ARRAY(arena, given->keeps, given->keep_count),
        .keep_count = given->keep_count,
        .color_targets = COPY_ARRAY(arena, given->color_targets, given->color_target_count),
        .color_target_count = given->color_target_count,
        .disabled_passes = copy_text(arena, given->disabled_passes)};
    prepared->has_fixed_constants = given->spec_count || (given->flags & SPVLINK_FIX_SPEC_DEFAULTS);
    keep_stages(context, request, result, prepared);
    for (size_t i = 0; i < request->stage_count; i++)
        prepared->has_fixed_constants |= prepared->originals[i].options->spec_count > 0;
    if ((given->flags & (SPVLINK_OPTIMIZE | UNPLANNED_FLAGS)) == SPVLINK_OPTIMIZE &&
        !sl_disables_passes(given))
        prepared->plan = make_plan(context, prepared);
    result->prepared = prepared;
}

static bool same_targets(const spvlink_options *a, const spvlink_options *b)
{
    return !((a->flags ^ b->flags) & TARGET_FLAGS) &&
           a->color_target_count == b->color_target_count &&
           (!a->color_target_count || !memcmp(a->color_targets, b->color_targets,
                                              a->color_target_count * sizeof *a->color_targets));
}

static bool needs_originals(const struct sl_prepared *prepared, const spvlink_options *variant)
{
    const spvlink_options *once = &prepared->options;
    return (variant->flags & ~(once->flags | STATE_FLAGS)) || variant->keep_count ||
           sl_disables_passes(variant) || (variant->disabled_passes && sl_disables_passes(once)) ||
           variant->pass_hook || (prepared->has_fixed_constants && variant->spec_count) ||
           (once->topology && variant->topology && once->topology != variant->topology) ||
           ((once->flags & variant->flags & SPVLINK_KNOWN_TARGETS) &&
            !same_targets(once, variant)) ||
           (variant->flags & ~once->flags & SPVLINK_ALPHA_TO_COVERAGE &&
            once->flags & SPVLINK_KNOWN_TARGETS);
}

static void *join_arrays(struct sl_arena *arena, const void *a, size_t a_size, const void *b,
                         size_t b_size)
{
    char *joined = sl_alloc(arena, a_size + b_size);
    if (a_size)
        memcpy(joined, a, a_size);
    if (b_size)
        memcpy(joined + a_size, b, b_size);
    return joined;
}

/* What a variant does not say is as it was prepared. */
static void inherit(spvlink_options *variant, const spvlink_options *once)
{
    const bool has_targets = variant->flags & SPVLINK_KNOWN_TARGETS;
    variant->flags |= once->flags & ~(uint32_t)(has_targets ? TARGET_FLAGS : 0);
    variant->topology = variant->topology ? variant->topology : once->topology;
    if (!has_targets) {
        variant->color_targets = once->color_targets;
        variant->color_target_count = once->color_target_count;
    }
    if (!variant->disabled_passes)
        variant->disabled_passes = once->disabled_passes;
}

static bool cut_variant(struct sl_context *context, const struct sl_plan *plan,
                        const spvlink_options *options, spvlink_result *result)
{
    spvlink_stage stages[SL_STAGE_KINDS];
    context->scratch.chunk_size = sl_variant_scratch(plan) + options->spec_count;
    if (!sl_cut_variant(context, plan, options, stages))
        return false;
    result->stages = sl_zeroed(&context->result, struct sl_stage_result, plan->stage_count);
    result->stage_count = plan->stage_count;
    for (uint32_t i = 0; i < plan->stage_count; i++) {
        result->stages[i].words = stages[i].words;
        result->stages[i].word_count = stages[i].word_count;
    }
    return true;
}

size_t sl_variant_result_size(const struct sl_prepared *prepared)
{
    enum { SPARE = 256 };
    return (prepared->plan ? sl_variant_size(prepared->plan) : 0) + sizeof(spvlink_result) +
           prepared->stage_count * sizeof(struct sl_stage_result) + SPARE;
}

bool sl_serve_variant(struct sl_context *context, struct sl_request *request,
                      spvlink_result *result)
{
    const struct sl_prepared *prepared = request->prepared;
    const spvlink_options *once = &prepared->options;
    spvlink_options *options = &request->options;
    (void)sl_checked_options(context, options);
    options->flags &= ~(uint32_t)SPVLINK_PREPARE;
    const bool starts_anew = needs_originals(prepared, options);
    inherit(options, once);
    if (!starts_anew && prepared->plan && cut_variant(context, prepared->plan, options, result))
        return true;

    request->stages = starts_anew ? prepared->originals : prepared->linked;
    request->stage_count = prepared->stage_count;
    options->keeps =
        join_arrays(&context->result, once->keeps, once->keep_count * sizeof *once->keeps,
                    options->keeps, options->keep_count * sizeof *once->keeps);
    options->keep_count += once->keep_count;
    if (starts_anew) {
        options->specs =
            join_arrays(&context->result, once->specs, once->spec_count * sizeof *once->specs,
                        options->specs, options->spec_count * sizeof *once->specs);
        options->spec_count += once->spec_count;
    } else if (once->flags & SPVLINK_OPTIMIZE) {
        options->flags &= ~(uint32_t)(SPVLINK_OPTIMIZE | SPVLINK_OPTIMIZE_SIZE);
    }
    return false;
}
