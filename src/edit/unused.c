/* Removes the values that nothing uses, where only lanes have moved since liveness was found.
 *
 * Narrowing, shrinking, sharing and folding composites give each live lane another way to the same
 * users. So the same lanes are live as before, and the stage needs no second analysis. The
 * exception is a loop that they have left with nothing to do. Only what has no effect goes.
 */
#include "edit/unused.h"

#include "edit/debug.h"
#include "ir/pointers.h"

enum { LONGEST_SEARCH = 256 };

struct walk {
    struct sl_module *m;
    struct sl_id_set used; /* by the code that the walk has passed */
    struct sl_id_set named_by_phis, replaced;
    uint32_t *loops; /* by the id of a merge block: its OpLoopMerge; NULL without phis */
};

static bool may_go(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return !sl_is_volatile(m, inst);
    return sl_is_arithmetic(inst) || sl_is_chain(inst) || inst->op == SpvOpCopyObject ||
           sl_is_interpolation(m, inst);
}

/* Whether the loop that ends there plainly has an effect, or a value for the code after it. */
static bool has_purpose(const struct walk *w, const struct sl_inst *exit)
{
    const struct sl_inst *inst = &w->m->code.items[w->loops[exit->id]];
    while (inst->op != SpvOpLabel)
        inst--;
    for (int step = 0; inst < exit && step < LONGEST_SEARCH; inst++, step++)
        if (inst->op == SpvOpStore || (inst->type && w->used.has[inst->id]))
            return true;
    return false;
}

static void survey(const struct walk *w, struct sl_inst *last)
{
    for (struct sl_inst *inst = last; inst->op != SpvOpFunction; inst--) {
        if (inst->op == SpvOpPhi) {
            sl_update_operands(inst, w->m->ids.items, w->m->ids.count);
            sl_add_operands(w->named_by_phis, inst);
        } else if (inst->op == SpvOpLoopMerge) {
            w->loops[inst->args[SL_MERGE_BLOCK]] = sl_index(w->m, inst);
        }
    }
}

static bool kill_in_function(const struct walk *w, struct sl_inst *last)
{
    struct sl_module *m = w->m;
    const struct sl_id_set used = w->used;
    const struct sl_id_set replaced = w->replaced;
    const uint8_t *named = w->named_by_phis.has;
    const uint32_t *loops = w->loops;
    bool is_final = true;
    if (loops)
        survey(w, last);
    for (struct sl_inst *inst = last; inst->op != SpvOpFunction; inst--) {
        const bool is_unused =
            ((used.has[inst->id] | named[inst->id]) == 0) & inst->flags & SL_PURE;
        if (is_unused && may_go(m, inst)) {
            sl_kill(m, inst);
        } else if (loops && loops[inst->id]) {
            is_final &= has_purpose(w, inst);
        } else if (!(inst->flags & SL_DEBUG)) {
            if (sl_may_name_any(inst, replaced))
                sl_update_operands(inst, m->ids.items, m->ids.count);
            sl_add_operands(used, inst);
        }
    }
    return is_final;
}

bool sl_kill_unused_values(struct sl_module *m, sl_inst_list changed)
{
    sl_drop_stand_ins(m);
    struct walk w = {m, sl_start_id_set(m), sl_start_id_set(m), sl_take_replaced(m), NULL};
    if (sl_count_of(m, SpvOpPhi))
        w.loops = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count);
    struct sl_inst *last = m->code.items;
    bool is_final = true;
    sl_for_each_value (struct sl_inst *inst, changed) {
        if (inst < last)
            continue;
        for (last = inst; last->op != SpvOpFunctionEnd;)
            last++;
        is_final &= kill_in_function(&w, last);
    }
    sl_kill_dangling_code(m);
    return is_final;
}
