/* Walks the code in order, so that a rule sees its operands already folded. An instruction is
 * looked at again only when it has changed, or something that a rule would see through it. */
#include "simplify/simplify.h"

#include "ir/motion.h"

/* What is left after this many rewrites of one instruction waits for the next walk. */
enum { MOST_REWRITES = 8 };

bool sl_fold_to(struct sl_module *m, struct sl_inst *inst, uint32_t value)
{
    const uint32_t op = inst->op;
    const struct sl_inst *def = sl_def(m, sl_resolve(m, value));
    if (def->type != inst->type || sl_must_be_stored(m, def))
        return false;
    sl_forward(m, inst, value);
    return inst->op != op;
}

static bool apply_first(struct sl_module *m, struct sl_inst *inst, sl_rule *const *rules)
{
    for (; *rules; rules++)
        if ((*rules)(m, inst))
            return true;
    return false;
}

static inline bool may_fold(const struct sl_inst *inst)
{
    return (inst->flags & SL_PURE & !sl_op_is_in(inst, SpvOpFunctionParameter, SpvOpLoad)) |
           sl_op_is_in(inst, SpvOpBranchConditional, SpvOpSwitch);
}

static inline bool moves_lanes(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return sl_op_is_in(inst, SpvOpVectorShuffle, SpvOpCopyObject) | (inst->op == SpvOpSwitch);
}

/* Returns whether anything about it is new to its users. */
static bool fold(struct sl_module *m, struct sl_inst *inst, sl_rule *const *rules)
{
    bool is_new = !inst->is_folded || moves_lanes(inst, NULL);
    for (int i = 0; i < MOST_REWRITES && inst->op != SpvOpNop; i++) {
        if (!apply_first(m, inst, rules)) {
            inst->is_folded = true;
            break;
        }
        is_new = true;
    }
    return is_new;
}

/* Without -O the one rule is fold-composites, which tidies up after narrowing. */
static bool mend(struct sl_view *view)
{
    struct sl_module *m = view->m;
    /* Folding past an insert may take a value's one live use, and leave it the dead ones. */
    bool is_final = (view->stage->analyses & SL_LANES) && !sl_count_of(m, SpvOpCompositeInsert);
    sl_inst_list folded = {0};
    sl_for_each_selected (inst, sl_select(m, moves_lanes, NULL)) {
        const uint32_t parts = inst->op == SpvOpCompositeConstruct ? inst->count : 0;
        sl_update_operands(inst, m->ids.items, m->ids.count);
        const size_t revision = m->revision;
        (void)fold(m, inst, view->rules);
        if (m->revision != revision)
            sl_push(&m->context->scratch, folded, inst);
        /* A dead lane may now be an operand of its own. */
        is_final &= inst->op != SpvOpCompositeConstruct || inst->count <= parts;
    }
    if (is_final && sl_kill_unused_values(m, folded))
        view->stage->analyses = SL_NEEDS;
    return sl_progress(view, sl_commit(m), SL_NEEDS);
}

bool sl_fold(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!(view->stage->flags & SPVLINK_OPTIMIZE))
        return mend(view);
    struct sl_inst *inst = m->code.items;
    const struct sl_inst *end = inst + m->code.count;
    while (inst < end && inst->is_folded)
        inst++;
    if (inst == end)
        return sl_commit_walk(m);
    const struct sl_id_set news = sl_start_id_set(m);
    for (; inst < end; inst++) {
        const bool has_news = sl_may_name_any(inst, news);
        if (inst->is_folded & !has_news)
            continue;
        if (has_news)
            sl_update_operands(inst, m->ids.items, m->ids.count);
        const uint32_t id = inst->id;
        if (may_fold(inst))
            news.has[id] = fold(m, inst, view->rules) && id;
        else
            inst->is_folded = true;
    }
    return sl_commit_walk(m);
}
