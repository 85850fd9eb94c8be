/* Reading a result, and adding what went wrong to it. */
#include "link/link.h"

void sl_fail_link(const struct sl_link *link, spvlink_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = sl_vformat(&link->context->result, format, arguments);
    va_end(arguments);
    sl_fail(link->context, status, message);
}

void sl_add_diagnostic(struct sl_link *link, spvlink_diagnostic diagnostic)
{
    sl_push(&link->context->result, link->result->diagnostics, diagnostic);
}

static const struct sl_stage_result *stage_of(const spvlink_result *result, size_t stage)
{
    return result && stage < result->stage_count ? &result->stages[stage] : NULL;
}

const uint32_t *spvlink_result_words(const spvlink_result *result, size_t stage, size_t *word_count)
{
    const struct sl_stage_result *found = stage_of(result, stage);
    if (word_count)
        *word_count = found ? found->word_count : 0;
    return found ? found->words : NULL;
}

const char *spvlink_result_message(const spvlink_result *result)
{
    return result ? result->message : "out of memory";
}

void spvlink_result_destroy(spvlink_result *result)
{
    if (result)
        sl_arena_free(result->memory, result->allocator);
}

const spvlink_diagnostic *spvlink_result_diagnostic(const spvlink_result *result, size_t index)
{
    return result && index < result->diagnostics.count ? &result->diagnostics.items[index] : NULL;
}

const spvlink_stage_info *spvlink_result_stage(const spvlink_result *result, size_t stage)
{
    const struct sl_stage_result *found = stage_of(result, stage);
    return found && result->is_described ? &found->info : NULL;
}

const spvlink_variable *spvlink_result_variable(const spvlink_result *result, size_t stage,
                                                size_t index)
{
    const struct sl_stage_result *found = stage_of(result, stage);
    return found && index < found->variables.count ? &found->variables.items[index] : NULL;
}

const spvlink_binding *spvlink_result_binding(const spvlink_result *result, size_t stage,
                                              size_t index)
{
    const struct sl_stage_result *found = stage_of(result, stage);
    return found && index < found->bindings.count ? &found->bindings.items[index] : NULL;
}

const spvlink_step *spvlink_result_step(const spvlink_result *result, size_t index)
{
    return result && index < result->steps.count ? &result->steps.items[index] : NULL;
}
