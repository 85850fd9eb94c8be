/* Choose the functions that legality needs inlined, and clear the way for that.
 *
 * A function with a flaw is inlined, and so are its callers, since any of them may hold the
 * resource or the constant that mends it. The others are left to the inliner's own judgement,
 * until that turns out not to be enough.
 */
#include "legalize/flaws.h"
#include "legalize/legalize.h"

static bool mark(struct sl_module *m, const struct sl_cfg *cfg, uint32_t f)
{
    struct sl_inst *function = &m->code.items[cfg->functions[f].first];
    const uint32_t control = function->args[0] & ~(uint32_t)SpvFunctionControlDontInlineMask;
    if (!cfg->functions[f].callers || (control & SpvFunctionControlInlineMask))
        return false;
    sl_set_operand(m, function, 0, control | SpvFunctionControlInlineMask);
    return true;
}

bool sl_mark_flawed_functions(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    const bool *holders = sl_find_holders(m);
    bool *is_flawed = sl_zeroed(&m->context->scratch, bool, cfg->function_count);
    sl_for_each_inst (inst, m) {
        if (sl_flaw_of(m, view->stage, holders, inst).kind == SL_NO_FLAW)
            continue;
        is_flawed[inst->op == SpvOpFunctionCall ? sl_callee(cfg, inst)
                                                : cfg->blocks[sl_block_at(cfg, inst)].function] =
            true;
    }

    bool changed = false;
    sl_for_each_value (const uint32_t f, cfg->callees_first) {
        sl_for_each_value (const uint32_t callee, sl_callees_of(cfg, &cfg->functions[f]))
            is_flawed[f] |= is_flawed[callee];
        changed |= is_flawed[f] && mark(m, cfg, f);
    }
    return changed;
}

bool sl_mark_all_functions(struct sl_view *view)
{
    const struct sl_cfg *cfg = sl_cfg_of(view);
    bool changed = false;
    sl_for_each_value (const uint32_t f, cfg->callees_first)
        changed |= mark(view->m, cfg, f);
    return changed;
}

/* The header keeps its phis and its merge instruction; the rest becomes a block of its own. */
static void split_header(struct sl_module *m, const struct sl_cfg *cfg, uint32_t b)
{
    const struct sl_block *header = &cfg->blocks[b];
    const uint32_t label = sl_label(cfg, b)->id;
    const uint32_t rest = sl_new_id(m);
    const struct sl_inst *body = &m->code.items[SL_MAX(header->first, header->last_phi) + 1];
    struct sl_inst *branch = sl_terminator(cfg, b);
    if (header->again == b)
        sl_set_operand(m, branch - 1, SL_CONTINUE_BLOCK, rest);
    (void)sl_emit(m, body, SpvOpLoopMerge, 0, branch[-1].args, branch[-1].count);
    (void)sl_emit(m, body, SpvOpBranch, 0, SL_ARGS(rest));
    (void)sl_insert(m, body, SpvOpLabel, 0, rest, NULL, 0);
    sl_kill(m, branch - 1);

    sl_for_each_target (next, cfg, b) {
        const struct sl_block *target = &cfg->blocks[next];
        for (uint32_t i = target->first; i <= target->last_phi; i++) {
            struct sl_inst *phi = &m->code.items[i];
            for (uint32_t at = 1; phi->op == SpvOpPhi && at < phi->count; at += 2)
                if (phi->args[at] == label)
                    sl_set_operand(m, phi, at, rest);
        }
    }
}

/* Without the merge instruction, a choice is in order only if one way leaves the iteration. */
static bool can_split(const struct sl_cfg *cfg, uint32_t b)
{
    const struct sl_block *header = &cfg->blocks[b];
    uint32_t ways_on = 0;
    sl_for_each_target (target, cfg, b)
        ways_on += target != header->merge && target != header->again;
    return ways_on < 2;
}

bool sl_move_calls_from_loop_headers(struct sl_view *view)
{
    const struct sl_cfg *cfg = sl_cfg_of(view);
    uint32_t last = SL_NONE;
    sl_for_each_value (const struct sl_inst *call, cfg->calls) {
        const uint32_t b = sl_block_at(cfg, call);
        if (b != last && sl_is_loop(&cfg->blocks[b]) && can_split(cfg, b))
            split_header(view->m, cfg, b);
        last = b;
    }
    return sl_commit(view->m);
}

bool sl_remove_uncalled_functions(struct sl_view *view)
{
    const struct sl_cfg *cfg = sl_cfg_of(view);
    for (uint32_t f = 0; f < cfg->function_count; f++) {
        const struct sl_function *function = &cfg->functions[f];
        for (uint32_t at = function->first; !function->height && at <= function->last; at++)
            sl_kill(view->m, &view->m->code.items[at]);
    }
    return sl_commit(view->m);
}
