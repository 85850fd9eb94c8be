/* Walks the code in order, so that a rule sees its operands already folded. */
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

bool sl_fold(struct sl_view *view)
{
    struct sl_module *m = view->m;
    sl_for_each_inst (inst, m) {
        if (!(inst->flags & SL_PURE) && inst->op != SpvOpBranchConditional &&
            inst->op != SpvOpSwitch)
            continue;
        sl_resolve_args(m, inst);
        for (int i = 0; i < MOST_REWRITES && inst->op != SpvOpNop; i++)
            if (!apply_first(m, inst, view->rules))
                break;
    }
    return sl_progress(view, sl_commit(m), SL_LANES);
}
