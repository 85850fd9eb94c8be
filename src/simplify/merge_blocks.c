/* Join a block to the one that is its only way in, and skip the empty arms of ifs.
 *
 * Merge blocks and continue targets keep their labels, and a loop header takes
 * only a block that leaves it a plain or conditional branch and no call.
 */
#include "simplify/simplify.h"

#include "edit/clone.h"

struct merger {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    uint32_t *ways_in; /* by block */
    bool *is_gone;
    struct sl_cloner cloner;
};

static bool is_private_block(const struct merger *g, uint32_t b)
{
    const struct sl_block *block = &g->cfg->blocks[b];
    return g->ways_in[b] == 1 && block->reachable && block->heads == SL_NONE && !sl_is_loop(block);
}

static bool has_op(const struct sl_cfg *cfg, uint32_t b, uint32_t op)
{
    for (const struct sl_inst *inst = sl_label(cfg, b); inst < sl_terminator(cfg, b); inst++)
        if (inst->op == op)
            return true;
    return false;
}

static bool only_jumps(const struct sl_cfg *cfg, uint32_t b)
{
    const struct sl_inst *inst = sl_label(cfg, b) + 1;
    while (inst->flags & SL_DEBUG)
        inst++;
    return inst->op == SpvOpBranch;
}

/* The block that can be joined to the end of `b`, or SL_NONE. */
static uint32_t follower(const struct merger *g, uint32_t b, bool in_loop_header)
{
    const struct sl_cfg *cfg = g->cfg;
    if (sl_terminator(cfg, b)->op != SpvOpBranch || !cfg->blocks[b].reachable)
        return SL_NONE;
    const uint32_t next = cfg->targets[cfg->first_edge[b]];
    const uint32_t end = sl_terminator(cfg, next)->op;
    if (next <= b || !is_private_block(g, next) || g->is_gone[next])
        return SL_NONE;
    if (in_loop_header &&
        (cfg->blocks[next].merge != SL_NONE || has_op(cfg, next, SpvOpFunctionCall) ||
         (end != SpvOpBranch && end != SpvOpBranchConditional)))
        return SL_NONE;
    return next;
}

/* Which target of an if is an arm that does nothing; SL_NONE if neither. With phis
 * after it, one arm has to stay to tell the two ways apart. */
static uint32_t empty_arm(const struct merger *g, uint32_t b)
{
    const struct sl_cfg *cfg = g->cfg;
    const uint32_t merge = cfg->blocks[b].merge;
    const uint32_t *targets = &cfg->targets[cfg->first_edge[b]];
    if (merge == SL_NONE || sl_is_loop(&cfg->blocks[b]) ||
        sl_terminator(cfg, b)->op != SpvOpBranchConditional)
        return SL_NONE;
    for (uint32_t i = 2; i--;)
        if (targets[!i] != merge && is_private_block(g, targets[i]) &&
            only_jumps(cfg, targets[i]) && cfg->targets[cfg->first_edge[targets[i]]] == merge)
            return i;
    return SL_NONE;
}

static void skip_arm(const struct merger *g, uint32_t b, uint32_t arm)
{
    const struct sl_cfg *cfg = g->cfg;
    const uint32_t empty = cfg->targets[cfg->first_edge[b] + arm];
    struct sl_inst *end = sl_terminator(cfg, b);
    sl_set_operand(g->m, end, (uint32_t)(sl_target(g->m, end, arm) - end->args),
                   sl_label(cfg, cfg->blocks[b].merge)->id);
    sl_replace(g->m, sl_label(cfg, empty), sl_label(cfg, b)->id);
    g->is_gone[empty] = true;
}

static void append_chain(struct merger *g, uint32_t first)
{
    const struct sl_cfg *cfg = g->cfg;
    const bool is_loop = sl_is_loop(&cfg->blocks[first]);
    const uint32_t label = sl_label(cfg, first)->id;
    uint32_t last = first;
    for (uint32_t b = first; b != SL_NONE; b = follower(g, last = b, is_loop)) {
        const struct sl_inst *end = sl_terminator(cfg, b) - (is_loop && b == first);
        g->is_gone[b] = true;
        if (b != first)
            sl_replace(g->m, sl_label(cfg, b), label);
        for (struct sl_inst *inst = sl_label(cfg, b); inst < end; inst++) {
            if (b != first && inst->op == SpvOpPhi)
                sl_rewrite(g->m, inst, SpvOpCopyObject, SL_ARGS(sl_arg(inst, 0)));
            (void)sl_append_same(&g->cloner, inst);
        }
    }
    if (is_loop)
        (void)sl_append_same(&g->cloner, sl_terminator(cfg, first) - 1);
    (void)sl_append_same(&g->cloner, sl_terminator(cfg, last));
}

static bool find_work(const struct merger *g)
{
    const struct sl_cfg *cfg = g->cfg;
    bool found = false;
    for (uint32_t edge = 0; edge < cfg->first_edge[cfg->block_count]; edge++)
        g->ways_in[cfg->targets[edge]]++;
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const uint32_t arm = cfg->blocks[b].reachable ? empty_arm(g, b) : SL_NONE;
        if (arm != SL_NONE)
            skip_arm(g, b, arm);
        found |= arm != SL_NONE || follower(g, b, sl_is_loop(&cfg->blocks[b])) != SL_NONE;
    }
    return found;
}

bool sl_merge_blocks(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (sl_count_of(m, SpvOpLabel) == sl_count_of(m, SpvOpFunction))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    struct merger g = {.m = m,
                       .cfg = cfg,
                       .ways_in = sl_zeroed(&m->context->scratch, uint32_t, cfg->block_count),
                       .is_gone = sl_zeroed(&m->context->scratch, bool, cfg->block_count)};
    if (!find_work(&g))
        return false;
    /* A loop that cannot go round may now have a shape that dead-branches opens. */
    bool may_open_loop = false;
    for (const struct sl_block *block = cfg->blocks; block < cfg->blocks + cfg->block_count;
         block++)
        may_open_loop |= sl_is_loop(block) && !cfg->blocks[block->again].reachable;

    g.cloner = sl_start_cloner(m);
    for (uint32_t f = 0; f < cfg->function_count; f++) {
        const struct sl_function *function = &cfg->functions[f];
        for (uint32_t at = function->first; at < cfg->blocks[function->first_block].first; at++)
            (void)sl_append_same(&g.cloner, &m->code.items[at]);
        for (uint32_t b = function->first_block; b < function->end_block; b++)
            if (!g.is_gone[b])
                append_chain(&g, b);
        (void)sl_append_same(&g.cloner, &m->code.items[function->last]);
    }
    sl_set_code(m, g.cloner.code.items, g.cloner.code.count);
    return sl_progress(view, true, may_open_loop ? 0 : SL_NEEDS);
}
