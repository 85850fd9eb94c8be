/* Remove every instruction, construct and function that liveness did not keep.
 *
 * A kept instruction may still name a removed value, where none of the lanes it
 * takes from it are live; a zero stands in. A dead construct holds
 * nothing live and no needed way out, so its header jumps to its merge block.
 * Function signatures stay. A debug record goes with what it describes.
 */
#include "eliminate/eliminate.h"

static bool block_stays(const struct sl_liveness *live, uint32_t b)
{
    const struct sl_cfg *cfg = live->flow->cfg;
    const struct sl_block *block = &cfg->blocks[b];
    return live->kept[block->parent == SL_NONE ? cfg->functions[block->function].first
                                               : cfg->blocks[block->parent].last];
}

static bool goes(const struct sl_module *m, const bool *stays, const struct sl_inst *value)
{
    return (value->flags & SL_LOCAL) && !stays[sl_index(m, value)];
}

static bool describes_what_stays(const struct sl_module *m, const bool *stays,
                                 const struct sl_inst *record)
{
    for (uint32_t at = SL_EXT_FIRST; at < record->count; at++)
        if (sl_is_id(record, at) && goes(m, stays, sl_arg_def(m, record, at)))
            return false;
    return true;
}

static void choose_in_block(const struct sl_liveness *live, uint32_t b, bool *stays)
{
    const struct sl_module *m = live->m;
    const struct sl_block *block = &live->flow->cfg->blocks[b];
    if (block->merge != SL_NONE)
        stays[block->last - 1] = live->kept[block->last];
    if (!block_stays(live, b))
        return;
    stays[block->first] = stays[block->last] = true;
    for (uint32_t at = block->first; m->debug_set && at < block->last; at++)
        stays[at] |= (m->code.items[at].flags & SL_DEBUG) != 0;
}

/* Fills `stays`, by instruction, and returns whether everything does. */
static bool choose(const struct sl_liveness *live, bool *stays)
{
    const struct sl_module *m = live->m;
    const struct sl_cfg *cfg = live->flow->cfg;
    memcpy(stays, live->kept, m->code.count * sizeof *stays);
    for (uint32_t f = 0; f < cfg->function_count; f++) {
        const struct sl_function *function = &cfg->functions[f];
        for (uint32_t at = function->first; at < cfg->blocks[function->first_block].first; at++)
            stays[at] = live->kept[function->first];
        stays[function->last] = live->kept[function->first];
    }
    for (uint32_t b = 0; b < cfg->block_count; b++)
        choose_in_block(live, b, stays);

    const bool all = !memchr(stays, false, m->code.count);
    for (uint32_t at = 0; !all && m->debug_set && at < m->code.count; at++)
        if (m->code.items[at].flags & SL_DEBUG)
            stays[at] &= describes_what_stays(m, stays, &m->code.items[at]);
    return all;
}

/* Most instructions need some of every operand. */
static bool may_lose_operands(const struct sl_inst *inst)
{
    if (sl_is_arithmetic(inst))
        return inst->flags & SL_LANEWISE ? inst->op == SpvOpSelect
                                         : inst->op != SpvOpCompositeExtract;
    return inst->id_args && inst->op != SpvOpBranch && inst->op != SpvOpSelectionMerge &&
           (inst->op != SpvOpLoad || inst->count > 1);
}

static void patch_operands(const struct sl_stage *stage, const bool *stays, struct sl_inst *inst)
{
    struct sl_module *m = stage->m;
    const bool will_fold = (stage->flags & SPVLINK_OPTIMIZE) && (inst->flags & SL_PURE);
    sl_for_each_id (at, inst) {
        const struct sl_inst *operand = sl_def(m, inst->args[at]);
        if (!operand->type || !goes(m, stays, operand))
            continue;
        if (inst->op == SpvOpCompositeInsert && at == SL_INSERT_OBJECT) {
            sl_rewrite(m, inst, SpvOpCopyObject, SL_ARGS(inst->args[SL_INSERT_INTO]));
            patch_operands(stage, stays, inst);
            sl_forward(m, inst, inst->args[0]);
            return;
        }
        sl_set_operand(m, inst, at, (will_fold ? sl_stand_in : sl_zero)(m, operand->type));
    }
}

/* The instances of a call that goes were dead, and asked nothing of the others. They can only have
 * kept a branch from being constant, a function from being expanded, a variable from being
 * followed, or a conversion from losing lanes. */
static bool calls_may_hide_more(const struct sl_liveness *live)
{
    const struct sl_flow *flow = live->flow;
    bool found = live->values->has_dead_edge || live->shares_partial;
    sl_for_each (const struct sl_instance *instance, flow->instances)
        found |= instance->in_opaque;
    sl_for_each (const struct sl_root *root, flow->roots)
        found |= root->escapes;
    return found;
}

struct choice {
    const struct sl_inst *code;
    const bool *stays;
};

static inline bool is_dead(const struct sl_inst *inst, const void *context)
{
    const struct choice *choice = context;
    return !choice->stays[inst - choice->code];
}

bool sl_sweep(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const struct sl_liveness *live = sl_find_needs(view->stage, sl_values_of(view), false);
    /* When a construct or a call goes, a new analysis may see more. */
    bool is_final = true;
    const struct sl_cfg *cfg = live->flow->cfg;
    bool *stays = sl_array(&m->context->scratch, bool, m->code.count);
    if (choose(live, stays)) {
        sl_mask_dead_lanes(m, live);
        return sl_progress(view, sl_commit(m), SL_NEEDS);
    }

    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const struct sl_block *block = &cfg->blocks[b];
        if (block->merge == SL_NONE || !stays[block->last] || stays[block->last - 1])
            continue;
        sl_rewrite(m, sl_terminator(cfg, b), SpvOpBranch, SL_ARGS(sl_label(cfg, block->merge)->id));
        /* Whether a return is needed depends on the order of the blocks that are left. */
        is_final &= !live->control.returns.count && !live->control.leads_to_live;
    }
    struct sl_inst **dead = sl_select(m, is_dead, &(struct choice){m->code.items, stays});
    const struct sl_id_set lost = sl_start_id_set(m);
    bool loses_call = false;
    sl_for_each_selected (inst, dead) {
        lost.has[inst->id] = inst->type != 0;
        loses_call |= inst->op == SpvOpFunctionCall;
    }
    sl_for_each_inst (inst, m)
        if (sl_may_name_any(inst, lost) && stays[sl_index(m, inst)] && may_lose_operands(inst))
            patch_operands(view->stage, stays, inst);
    sl_mask_dead_lanes(m, live);
    sl_for_each_selected (inst, dead)
        sl_kill(m, inst);
    is_final &= !loses_call || !calls_may_hide_more(live);
    return sl_progress(view, sl_commit(m), is_final ? SL_NEEDS : 0);
}
