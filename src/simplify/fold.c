/* Walks the code in order, so that a rule sees its operands already folded. An instruction is
 * looked at again only when it has changed, or something that a rule would see through it. */
#include "simplify/simplify.h"

#include "edit/unused.h"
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

static inline bool apply_first(struct sl_module *m, struct sl_inst *inst,
                               sl_rule *const *const *rules)
{
    const enum sl_subject subject = moves_lanes(inst, NULL) ? SL_LANE_MOVES
                                    : sl_is_chain(inst)     ? SL_CHAINS
                                    : inst->op == SpvOpPhi  ? SL_PHIS
                                                            : SL_OPERATIONS;
    for (sl_rule *const *rule = rules[subject]; *rule; rule++)
        if ((*rule)(m, inst))
            return true;
    return false;
}

/* Returns whether anything about it is new to its users. */
static bool fold(struct sl_module *m, struct sl_inst *inst, sl_rule *const *const *rules)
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

/* Whether what a rule has made of `old` leaves the same lanes live, and no value with only dead
 * ones. A constant may be an index, and a new operand of a construct may be a dead lane. */
static bool only_moved_lanes(struct sl_module *m, const struct sl_inst *old)
{
    const struct sl_inst *now = sl_def(m, sl_resolve(m, old->id));
    if (!moves_lanes(old, NULL) || !(old->flags & SL_PLAIN))
        return false;
    if (now->id != old->id)
        return !(now->flags & SL_CONSTANT) || sl_type_of(m, now)->op != SpvOpTypeInt;
    return now->op != SpvOpCompositeConstruct || (now->op == old->op && now->count <= old->count);
}

/* Without -O the one rule is fold-composites, which tidies up after narrowing. */
static bool mend(struct sl_view *view)
{
    struct sl_module *m = view->m;
    /* Folding past an insert may take a value's one live use, and leave it the dead ones. */
    bool is_final = (view->stage->analyses & SL_LANES) && !sl_count_of(m, SpvOpCompositeInsert);
    sl_inst_list folded = {0};
    sl_for_each_selected (inst, sl_select(m, moves_lanes, NULL)) {
        const struct sl_inst old = *inst;
        const size_t revision = m->revision;
        sl_update_operands(inst, m->ids.items, m->ids.count);
        (void)fold(m, inst, view->rules);
        /* Narrowing leaves a copy beside its stand-ins, which sl_kill_unused_values must see. */
        if (m->revision == revision && old.op != SpvOpCopyObject)
            continue;
        sl_push(&m->context->scratch, folded, inst);
        is_final = is_final && only_moved_lanes(m, &old);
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
    bool keeps_lanes = view->stage->analyses & (SL_NEEDS | SL_LANES);
    for (; inst < end; inst++) {
        const bool has_news = sl_may_name_any(inst, news);
        if (inst->is_folded & !has_news)
            continue;
        if (has_news)
            sl_update_operands(inst, m->ids.items, m->ids.count);
        if (!may_fold(inst)) {
            inst->is_folded = true;
            continue;
        }
        const struct sl_inst old = *inst;
        const size_t revision = m->revision;
        news.has[old.id] = fold(m, inst, view->rules) && old.id;
        if (keeps_lanes && m->revision != revision)
            keeps_lanes = only_moved_lanes(m, &old);
    }
    return sl_progress_in_lanes(view, sl_commit_walk(m), keeps_lanes ? SL_LANES | SL_ACCESSES : 0);
}
