/* End an unreachable merge block inside a loop with a break, not with OpUnreachable.
 *
 * Drivers have crashed on the latter. The block never runs, so it may go anywhere, and the phis
 * after the loop may take any value from it. sl_remove_stray_blocks undoes this for the other
 * passes. A module that no pass changed is left as it is.
 *
 * A continue construct may not break, and is valid only if all of it leads to its back edge. There
 * the block goes on to the end of the construct around it.
 */
#include "eliminate/eliminate.h"

/* SL_NONE outside any loop. */
static uint32_t way_on(struct sl_view *view, uint32_t b)
{
    const struct sl_cfg *cfg = sl_cfg_of(view);
    const struct sl_block *block = &cfg->blocks[b];
    const uint32_t around = block->in_continue ? block->parent : sl_loop_around(cfg, b);
    if (around == SL_NONE)
        return SL_NONE;
    const bool ends_continue =
        block->in_continue && sl_is_loop(&cfg->blocks[around]) &&
        sl_dominates(sl_graph_of(view), cfg->blocks[around].again, block->heads);
    return ends_continue ? around : cfg->blocks[around].merge;
}

static void branch_on(struct sl_module *m, const struct sl_cfg *cfg, uint32_t b, uint32_t target)
{
    sl_rewrite(m, sl_terminator(cfg, b), SpvOpBranch, SL_ARGS(sl_label(cfg, target)->id));
    for (uint32_t at = cfg->blocks[target].first; at <= cfg->blocks[target].last_phi; at++) {
        struct sl_inst *phi = &m->code.items[at];
        if (phi->op != SpvOpPhi)
            continue;
        uint32_t *entries = sl_array(&m->context->scratch, uint32_t, phi->count + 2U);
        memcpy(entries, phi->args, phi->count * sizeof *entries);
        entries[phi->count] = sl_arg(phi, 0);
        entries[phi->count + 1] = sl_label(cfg, b)->id;
        sl_rewrite(m, phi, SpvOpPhi, entries, phi->count + 2U);
    }
}

static bool some_function_has_both(const struct sl_module *m)
{
    const struct sl_inst *inst = m->code.items;
    for (uint32_t loops = sl_count_of(m, SpvOpLoopMerge); loops;) {
        while (inst->op != SpvOpLoopMerge)
            inst++;
        while (inst->op != SpvOpFunction)
            inst--;
        for (; inst->op != SpvOpFunctionEnd; inst++) {
            if (inst->op == SpvOpUnreachable)
                return true;
            loops -= inst->op == SpvOpLoopMerge;
        }
    }
    return false;
}

bool sl_leave_loops(struct sl_view *view)
{
    if (!view->m->revision || !sl_count_of(view->m, SpvOpUnreachable) ||
        !some_function_has_both(view->m))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        if (cfg->blocks[b].reachable || cfg->blocks[b].heads == SL_NONE ||
            sl_terminator(cfg, b)->op != SpvOpUnreachable)
            continue;
        const uint32_t target = way_on(view, b);
        if (target != SL_NONE)
            branch_on(view->m, cfg, b, target);
    }
    return sl_commit(view->m);
}
