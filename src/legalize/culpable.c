/* Follows each value that has to be constant back to the loops that keep it from being so:
 * through operands, through variables, and through the branches that choose among values. */
#include "legalize/flaws.h"
#include "legalize/loops.h"
#include "legalize/tags.h"

struct slicer {
    const struct sl_module *m;
    const struct sl_cfg *cfg;
    struct sl_stores stores;
    bool *is_seen;     /* by id */
    bool *is_culpable; /* by block: its branch matters */
    sl_words pending;
};

static void add(struct slicer *s, uint32_t id)
{
    if (s->is_seen[id])
        return;
    s->is_seen[id] = true;
    sl_push(&s->m->context->scratch, s->pending, id);
}

/* What decides whether a block runs, and which way it goes, below the construct `outer`. */
static void add_control(struct slicer *s, uint32_t block, uint32_t outer)
{
    for (; block != SL_NONE && block != outer; block = s->cfg->blocks[block].parent) {
        const struct sl_inst *branch = sl_terminator(s->cfg, block);
        s->is_culpable[block] = true;
        if (sl_target_count(s->m, branch) > 1)
            add(s, branch->args[0]);
    }
}

static void follow(struct slicer *s, const struct sl_inst *inst)
{
    const struct sl_cfg *cfg = s->cfg;
    for (uint32_t i = s->stores.last[inst->id]; i; i = s->stores.earlier[i - 1]) {
        const struct sl_inst *store = &s->m->code.items[i - 1];
        add(s, store->args[0]);
        add(s, store->args[SL_STORE_VALUE]);
        add_control(s, cfg->block_of[i - 1], SL_NONE);
    }
    if (!(inst->flags & SL_LOCAL))
        return;
    sl_for_each_id (at, inst) {
        if (inst->op == SpvOpPhi && at % 2)
            add_control(s, sl_block_named(cfg, inst->args[at]),
                        cfg->blocks[sl_block_at(cfg, inst)].parent);
        else
            add(s, inst->args[at]);
    }
}

bool *sl_find_culpable_loops(struct sl_view *view)
{
    const struct sl_module *m = view->m;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    const bool *holders = sl_find_holders(m);
    struct slicer s = {.m = m,
                       .cfg = cfg,
                       .stores = sl_find_stores(m),
                       .is_seen = sl_zeroed(&m->context->scratch, bool, m->ids.count),
                       .is_culpable = sl_zeroed(&m->context->scratch, bool, cfg->block_count)};
    sl_for_each_inst (inst, m) {
        const struct sl_flaw flaw = sl_flaw_of(m, view->stage, holders, inst);
        if (flaw.kind == SL_UNKNOWN_TAG || flaw.kind == SL_VARYING_OFFSET ||
            flaw.kind == SL_NOT_AN_INPUT)
            add(&s, flaw.culprit);
    }
    while (s.pending.count) {
        while (s.pending.count)
            follow(&s, sl_def(m, s.pending.items[--s.pending.count]));
        /* A loop's count may depend on the loop around it. */
        for (uint32_t b = 0; b < cfg->block_count; b++) {
            const uint32_t loop = sl_loop_around(cfg, b);
            sl_for_each_target (target, cfg, b)
                if (loop != SL_NONE && s.is_culpable[loop] && target == cfg->blocks[loop].merge)
                    add_control(&s, b, loop);
        }
    }
    for (uint32_t b = 0; b < cfg->block_count; b++)
        s.is_culpable[b] &= sl_is_loop(&cfg->blocks[b]) && cfg->blocks[b].reachable;
    return s.is_culpable;
}
