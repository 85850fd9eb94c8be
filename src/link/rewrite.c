/* Applies the options that work on a module's words, before it is read and after it is written. */
#include "link/link.h"

#include "words/words.h"

/* By stage: the flags that all its pipelines have. A bad index is refused later. */
static uint32_t *agreed_flags(struct sl_context *context, const struct sl_request *request)
{
    uint32_t *flags = sl_array(&context->scratch, uint32_t, request->stage_count);
    for (size_t i = 0; i < request->stage_count; i++)
        flags[i] = request->pipelines ? UINT32_MAX : request->options.flags;
    for (size_t p = 0; request->pipelines && p < request->pipeline_count; p++) {
        const spvlink_pipeline *pipeline = &request->pipelines[p];
        uint32_t own = pipeline->options ? pipeline->options->flags : request->options.flags;
        own |= own & SPVLINK_STRIP_NONSEMANTIC ? SPVLINK_STRIP_REFLECT : 0;
        for (size_t i = 0; pipeline->stages && i < pipeline->stage_count; i++)
            if (pipeline->stages[i] < request->stage_count)
                flags[pipeline->stages[i]] &= own;
    }
    return flags;
}

void sl_strip_inputs(struct sl_context *context, struct sl_request *request)
{
    const uint32_t stripping = SPVLINK_STRIP_NONSEMANTIC | SPVLINK_STRIP_REFLECT;
    const struct sl_mark start = sl_mark(&context->scratch);
    const uint32_t *flags = agreed_flags(context, request);
    spvlink_stage *stages = NULL;
    request->unstripped = request->stages;
    for (size_t i = 0; i < request->stage_count; i++) {
        const spvlink_stage *given = &request->unstripped[i];
        struct sl_binary binary;
        if (!(flags[i] & stripping) ||
            !sl_copy_binary(&context->lasting, given->words, given->word_count, &binary))
            continue;
        if (!stages)
            request->stages = stages =
                memcpy(sl_array(&context->lasting, spvlink_stage, request->stage_count),
                       request->unstripped, request->stage_count * sizeof *stages);
        const struct sl_mark mark = sl_mark(&context->scratch);
        sl_strip_words(&context->scratch, &binary, flags[i] & stripping);
        sl_rewind(&context->scratch, mark);
        stages[i].words = binary.words;
        stages[i].word_count = binary.count;
    }
    sl_rewind(&context->scratch, start);
}

void sl_rewrite_output(const struct sl_link *link, const struct sl_stage *stage)
{
    struct sl_stage_result *out = &link->result->stages[stage->index];
    struct sl_arena *scratch = &link->context->scratch;
    const bool unlists = stage->flags & SPVLINK_UNLIST_UNUSED;
    const bool renumbers = stage->flags & (SPVLINK_COMPACT_IDS | SPVLINK_CANONICAL_IDS);
    out->before.bytes = link->request->unstripped[stage->index].word_count * sizeof *out->words;
    if (stage->m->left_alone || !(unlists || renumbers))
        return;
    const struct sl_mark mark = sl_mark(scratch);
    struct sl_binary binary = {(uint32_t *)out->words, out->word_count}; /* the result's own */
    if (unlists)
        sl_unlist_unused(scratch, &binary);
    if (renumbers)
        sl_renumber(scratch, &binary, stage->flags);
    out->word_count = binary.count;
    sl_rewind(scratch, mark);
}
