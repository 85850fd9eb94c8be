/* Turn a small if into selects.
 *
 * Both arms then run, so they may hold only a few instructions that are defined
 * for any operands. A poison result does no harm in the arm that is not selected.
 * DontFlatten is respected.
 * An undefined value stays in its phi, for the reason given in phis.c.
 * The blocks are left in a row, for sl_merge_blocks to join. A select needs what its phi and its
 * branch did, so nothing becomes dead; but a branch needed its condition at every call.
 */
#include "simplify/simplify.h"

#include "ir/motion.h"

enum { MOST_HOISTED = 6, MOST_SELECTS = 8 };

/* What running an arm always would cost; more than MOST_HOISTED if it cannot. */
static uint32_t arm_cost(const struct sl_cfg *cfg, uint32_t header, uint32_t arm)
{
    const uint32_t merge = cfg->blocks[header].merge;
    uint32_t cost = 0;
    if (arm == merge)
        return 0;
    if (arm <= header || arm > merge || cfg->blocks[arm].parent != header ||
        sl_terminator(cfg, arm)->op != SpvOpBranch || cfg->targets[cfg->first_edge[arm]] != merge)
        return SL_NONE / 2;
    for (const struct sl_inst *inst = sl_label(cfg, arm) + 1;
         inst < sl_terminator(cfg, arm) && cost <= MOST_HOISTED; inst++) {
        const bool is_safe = sl_motion_of(cfg->m, inst) == SL_ANYWHERE;
        const bool is_dear = inst->op == SpvOpExtInst || inst->op == SpvOpFDiv ||
                             inst->leaves > 4 || inst->op == SpvOpMatrixTimesVector ||
                             inst->op == SpvOpVectorTimesMatrix;
        if (!(inst->flags & SL_DEBUG))
            cost += !is_safe ? MOST_HOISTED + 1 : is_dear ? 3 : 1;
    }
    return cost;
}

static bool is_selectable(const struct sl_module *m, const struct sl_inst *phi)
{
    return phi->count == 4 && (phi->flags & SL_PLAIN) &&
           sl_is_scalar(sl_lane_type(m, sl_type_of(m, phi))) &&
           sl_arg_def(m, phi, 0)->op != SpvOpUndef && sl_arg_def(m, phi, 2)->op != SpvOpUndef;
}

static bool can_select(const struct sl_cfg *cfg, uint32_t merge)
{
    const struct sl_module *m = cfg->m;
    uint32_t count = 0;
    for (const struct sl_inst *inst = sl_label(cfg, merge) + 1;
         inst->op == SpvOpPhi || (inst->flags & SL_DEBUG); inst++)
        if (inst->op == SpvOpPhi && (!is_selectable(m, inst) || ++count > MOST_SELECTS))
            return false;
    return count > 0 && !sl_is_loop(&cfg->blocks[merge]);
}

/* Before SPIR-V 1.4, a vector is selected by a vector. */
static uint32_t condition_for(struct sl_module *m, const struct sl_inst *phi, uint32_t condition)
{
    if (phi->leaves == 1 || m->version >= SL_VERSION_1_4)
        return condition;
    const uint32_t lanes[4] = {condition, condition, condition, condition};
    return sl_emit(m, phi, SpvOpCompositeConstruct,
                   sl_vector_type(m, sl_intern(m, SpvOpTypeBool, 0, NULL, 0), phi->leaves), lanes,
                   phi->leaves);
}

static void flatten(struct sl_module *m, const struct sl_cfg *cfg, uint32_t header,
                    const uint32_t *arms)
{
    const uint32_t merge = cfg->blocks[header].merge;
    struct sl_inst *branch = sl_terminator(cfg, header);
    const uint32_t if_true = sl_label(cfg, arms[0] == merge ? header : arms[0])->id;
    for (struct sl_inst *inst = sl_label(cfg, merge) + 1;
         inst->op == SpvOpPhi || (inst->flags & SL_DEBUG); inst++) {
        if (inst->op != SpvOpPhi)
            continue;
        const uint32_t first = inst->args[1] == if_true ? 0 : 2;
        sl_rewrite(m, inst, SpvOpSelect,
                   SL_ARGS(condition_for(m, inst, branch->args[0]), inst->args[first],
                           inst->args[2 - first]));
    }

    const uint32_t earlier = SL_MIN(arms[0], arms[1]);
    const uint32_t later = SL_MAX(arms[0], arms[1]);
    for (uint32_t i = 0; i < 2; i++)
        for (struct sl_inst *inst = sl_label(cfg, arms[i]);
             arms[i] != merge && inst < sl_terminator(cfg, arms[i]); inst++)
            if (inst->flags & SL_DEBUG)
                sl_kill(m, inst); /* it held on one path only */
    sl_kill(m, branch - 1);
    sl_rewrite(m, branch, SpvOpBranch, SL_ARGS(sl_label(cfg, earlier)->id));
    sl_rewrite(m, sl_terminator(cfg, earlier), SpvOpBranch, SL_ARGS(sl_label(cfg, later)->id));
}

bool sl_flatten_ifs(struct sl_view *view)
{
    if (!sl_count_of(view->m, SpvOpPhi))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    bool in_callee = false;
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const struct sl_inst *branch = sl_terminator(cfg, b);
        const uint32_t *arms = &cfg->targets[cfg->first_edge[b]];
        if (branch->op == SpvOpBranchConditional && branch[-1].op == SpvOpSelectionMerge &&
            !(branch[-1].args[1] & SpvSelectionControlDontFlattenMask) && arms[0] != arms[1] &&
            cfg->blocks[cfg->blocks[b].merge].heads == b &&
            arm_cost(cfg, b, arms[0]) + arm_cost(cfg, b, arms[1]) <= MOST_HOISTED &&
            can_select(cfg, cfg->blocks[b].merge)) {
            flatten(view->m, cfg, b, arms);
            in_callee |= !cfg->functions[cfg->blocks[b].function].is_entry;
        }
    }
    return sl_progress(view, sl_commit(view->m), in_callee ? 0 : SL_NEEDS);
}
