/* The one call of the core: a link, a preparation, or a variant of what was prepared. */
#include "result.h"

#include <string.h>

/* What one variant may have and another lack. */
#define VARIANT_FLAGS                                                                              \
    ((uint32_t)(SPVLINK_FIX_SPEC_DEFAULTS | SPVLINK_KNOWN_TARGETS | SPVLINK_ALPHA_TO_COVERAGE |    \
                SPVLINK_PREPARE | SPVLINK_DESCRIBE))

static spvlink_status prepare(spvlink_vk_result *result)
{
    result->options =
        (spvlink_options){.struct_size = sizeof result->options,
                          .flags = (result->options.flags & ~VARIANT_FLAGS) | SPVLINK_PREPARE,
                          .allocator = &result->allocator};
    for (size_t i = 0; i < result->details.stage_count; i++) {
        spvlink_stage *stage = &result->stages[i];

        stage->words =
            slvk_allocate(result, stage->words, stage->word_count * sizeof *stage->words);
        if (stage->entry)
            stage->entry = slvk_allocate(result, stage->entry, strlen(stage->entry) + 1);
    }
    if (result->status != SPVLINK_OK)
        return result->status;
    return spvlink_link(result->stages, result->details.stage_count, &result->options,
                        &result->linked);
}

static bool same_items(const void *a, size_t a_count, const void *b, size_t b_count, size_t size)
{
    return a_count == b_count && (!a_count || memcmp(a, b, a_count * size) == 0);
}

static bool same_stage(const spvlink_stage *a, const spvlink_stage *b)
{
    return a->kind == b->kind && strcmp(a->entry ? a->entry : "", b->entry ? b->entry : "") == 0 &&
           same_items(a->words, a->word_count, b->words, b->word_count, sizeof *a->words) &&
           same_items(a->options->visible_bindings, a->options->visible_binding_count,
                      b->options->visible_bindings, b->options->visible_binding_count,
                      sizeof *a->options->visible_bindings);
}

static bool is_variant_of(const spvlink_vk_result *result, const spvlink_vk_result *prepared)
{
    bool is_so = prepared && prepared->prepares && prepared->status == SPVLINK_OK &&
                 !((prepared->options.flags ^ result->options.flags) & ~VARIANT_FLAGS) &&
                 prepared->details.stage_count == result->details.stage_count;

    for (size_t i = 0; is_so && i < result->details.stage_count; i++)
        is_so = same_stage(&prepared->stages[i], &result->stages[i]);
    return is_so;
}

static spvlink_status specialize(spvlink_vk_result *result)
{
    spvlink_options options = result->options;
    size_t total = 0;

    for (size_t i = 0; i < result->details.stage_count; i++)
        total += result->stage_options[i].spec_count;

    spvlink_spec *specs = slvk_allocate(result, NULL, total * sizeof *specs);
    if (!specs)
        return result->status;
    options.specs = specs;
    for (size_t i = 0; i < result->details.stage_count; i++) {
        for (size_t j = 0; j < result->stage_options[i].spec_count; j++) {
            specs[options.spec_count] = result->stage_options[i].specs[j];
            specs[options.spec_count++].stage = result->stages[i].kind;
        }
    }
    return spvlink_specialize(result->given.prepared->linked, &options, &result->linked);
}

spvlink_status slvk_link(spvlink_vk_result *result)
{
    spvlink_vk_link *details = &result->details;

    details->is_variant = !result->prepares && is_variant_of(result, result->given.prepared);
    if (result->prepares)
        result->status = prepare(result);
    else if (details->is_variant)
        result->status = specialize(result);
    else
        result->status =
            spvlink_link(result->stages, details->stage_count, &result->options, &result->linked);
    if (result->status != SPVLINK_OK)
        return result->status;
    details->stages = result->stages;
    details->options = &result->options;
    details->result = result->linked;
    for (size_t i = 0; i < details->stage_count; i++)
        details->changed |= slvk_stage_changed(result, i);
    return SPVLINK_OK;
}
