/* Writes modules out: at the end, and after each pass when that is asked for. */
#include "link/link.h"

#include "analyze/faults.h"
#include "eliminate/eliminate.h"
#include "ir/limits.h"

void sl_after_pass(const struct sl_link *link, struct sl_stage *stage, const char *pass)
{
    const spvlink_options *options = &link->request->options;
    struct sl_context *context = link->context;
    if (!options->pass_hook && !(options->flags & SPVLINK_CHECK_PASSES))
        return;
    /* Any pass may leave such an index for the end, and the hook may validate. */
    struct sl_view view = sl_open_view(stage);
    (void)sl_mend_negative_indices(&view);
    sl_close_view(&view);

    const struct sl_mark scratch = sl_mark(&context->scratch);
    const struct sl_mark lasting = sl_mark(&context->lasting);
    size_t count = 0;
    const uint32_t *words = sl_write(stage->m, &context->scratch, &count);
    if (options->pass_hook)
        options->pass_hook(options->pass_hook_user, stage->index, pass, words, count);
    if (options->flags & SPVLINK_CHECK_PASSES) {
        const char *name = sl_format(&context->scratch, "%s, after %s", stage->m->name, pass);
        context->checks_own_work = true;
        (void)sl_build_cfg(sl_read_back(stage->m, words, count, name));
        context->checks_own_work = false;
        sl_check_rules(link, stage, name, SL_BROKEN_RULES);
        sl_check_analyses(link, stage, name);
    }
    sl_rewind(&context->lasting, lasting);
    sl_rewind(&context->scratch, scratch);
}

static void write_stage(const struct sl_link *link, struct sl_module *m,
                        struct sl_stage_result *out)
{
    struct sl_arena *arena = &link->context->result;
    /* With every pass off the module is still written, which shows what that costs. */
    if (!link->passes.runs_any && !(link->request->options.flags & SPVLINK_OPTIMIZE_SIZE))
        m->revision++;
    out->words = sl_write(m, arena, &out->word_count);

    if (out->words == m->input) {
        const size_t size = m->input_count * sizeof *m->input;
        out->words = memcpy(sl_alloc(arena, size), m->input, size);
    } else if (out->words[SL_BOUND_WORD] > SL_MAX_ID_BOUND) {
        out->words = sl_write(sl_read_back(m, out->words, out->word_count, m->name), arena,
                              &out->word_count);
    }
}

void sl_write_stages(struct sl_link *link)
{
    sl_release_spare(&link->context->scratch);
    const bool ran_all = !sl_disables_passes(&link->request->options);
    for (uint32_t i = 0; i < link->stage_count; i++) {
        const struct sl_stage *stage = &link->stages[i];
        write_stage(link, stage->m, &link->result->stages[i]);
        sl_rewrite_output(link, stage);
        sl_check_rules(link, stage, stage->m->name, ran_all ? SL_ALL_FAULTS : SL_BROKEN_RULES);
    }
}
