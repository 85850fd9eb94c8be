/* Remove every instruction, construct and function that liveness did not keep.
 *
 * A kept instruction may still name a removed value, where none of the lanes it
 * takes from it are live; a zero stands in. A dead construct holds
 * nothing live and no needed way out, so its header jumps to its merge block.
 * Function signatures stay. A debug record goes with what it describes.
 * While SL_LANES holds, it is enough to remove what nothing uses.
 */
#include "eliminate/eliminate.h"

#include "edit/unused.h"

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
        memset(stays + function->first, live->kept[function->first],
               cfg->blocks[function->first_block].first - function->first);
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

/* Whether a return is needed depends on the order of the blocks that are left, and a constant
 * branch stays only for the breaks out of it. */
static bool constructs_may_hide_more(const struct sl_liveness *live)
{
    return live->control.returns.count || live->values->has_dead_edge;
}

/* The headers that stay though their constructs go. */
static sl_words find_dead_constructs(const struct sl_cfg *cfg, const bool *stays)
{
    sl_words headers = {0};
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const struct sl_block *block = &cfg->blocks[b];
        if (block->merge != SL_NONE && stays[block->last] && !stays[block->last - 1])
            sl_push(&cfg->m->context->scratch, headers, b);
    }
    return headers;
}

/* The positions of the instructions that go, and then the end of the code. */
static const uint32_t *list_dead(const struct sl_module *m, const bool *stays)
{
    static const bool all[] = {true, true, true, true, true, true, true, true};
    const uint32_t count = m->code.count;
    uint32_t *dead = sl_array(&m->context->scratch, uint32_t, count + 1);
    size_t found = 0;
    for (uint32_t first = 0; first < count; first += SL_COUNT(all)) {
        if (count - first >= SL_COUNT(all) && !memcmp(stays + first, all, sizeof all))
            continue;
        for (uint32_t at = first; at < SL_MIN(first + SL_COUNT(all), count); at++) {
            dead[found] = at;
            found += !stays[at];
        }
    }
    dead[found] = count;
    return dead;
}

static void patch_functions(const struct sl_stage *stage, const struct sl_cfg *cfg,
                            const bool *stays, const uint32_t *dead)
{
    struct sl_inst *code = stage->m->code.items;
    const struct sl_id_set lost = sl_start_id_set(stage->m);
    while (*dead < stage->m->code.count) {
        const uint32_t f = cfg->blocks[cfg->block_of[*dead]].function;
        const struct sl_function *function = &cfg->functions[f];
        for (; *dead <= function->last; dead++)
            lost.has[code[*dead].id] = code[*dead].type != 0;
        if (!stays[function->first])
            continue;
        for (uint32_t at = function->first; at < function->last; at++)
            if ((sl_may_name_any(&code[at], lost) & stays[at]) && may_lose_operands(&code[at]))
                patch_operands(stage, stays, &code[at]);
    }
}

static inline bool ends_function(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == SpvOpFunctionEnd;
}

static inline bool builds_composite(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return (inst->op == SpvOpCompositeConstruct) | (inst->op == SpvOpCompositeInsert);
}

/* Folding looks through such a part, and may have left it no use but one in a dead member. */
static bool has_transparent_member(const struct sl_module *m)
{
    sl_for_each_selected (whole, sl_select(m, builds_composite, NULL)) {
        if (sl_type_of(m, whole)->op != SpvOpTypeStruct &&
            sl_type_of(m, whole)->op != SpvOpTypeArray)
            continue;
        sl_for_each_id (at, whole)
            if (sl_op_is_in(sl_arg_def(m, whole, at), SpvOpVectorShuffle, SpvOpCompositeInsert))
                return true;
    }
    return false;
}

/* Returns whether that is all there was to do. One read of a Sample input stays, used or not. */
static bool sweep_unused(struct sl_view *view)
{
    if (sl_may_have_decoration(view->m, SpvDecorationSample) || has_transparent_member(view->m))
        return false;
    const sl_inst_list functions = {sl_select(view->m, ends_function, NULL),
                                    sl_count_of(view->m, SpvOpFunctionEnd), 0};
    if (!sl_kill_unused_values(view->m, functions))
        return false;
    view->stage->analyses = (view->stage->analyses & ~(unsigned)SL_LANES) | SL_NEEDS;
    return true;
}

bool sl_sweep(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (view->stage->analyses & SL_LANES) {
        if (sweep_unused(view))
            return sl_progress(view, sl_commit(m), SL_NEEDS | SL_ACCESSES);
        if (sl_commit(m))
            return true;
    }
    const struct sl_liveness *live = sl_needs_of(view);
    const struct sl_cfg *cfg = live->flow->cfg;
    bool *stays = sl_array(&m->context->scratch, bool, m->code.count);
    if (choose(live, stays)) {
        sl_mask_dead_lanes(m, live);
        return sl_progress(view, sl_commit(m), SL_NEEDS);
    }

    const sl_words dead_headers = find_dead_constructs(cfg, stays);
    const bool loses_construct = dead_headers.count;
    if (loses_construct && cfg->has_stray_blocks) /* one may branch into it */
        return sl_progress(view, sl_repair_control_flow(m, cfg), 0);
    sl_for_each_value (const uint32_t b, dead_headers)
        sl_rewrite(m, sl_terminator(cfg, b), SpvOpBranch,
                   SL_ARGS(sl_label(cfg, cfg->blocks[b].merge)->id));
    const uint32_t *dead = list_dead(m, stays);
    patch_functions(view->stage, cfg, stays, dead);
    sl_mask_dead_lanes(m, live);
    const uint32_t calls = sl_count_of(m, SpvOpFunctionCall);
    for (; *dead < m->code.count; dead++)
        sl_kill(m, &m->code.items[*dead]);
    const bool loses_call = sl_count_of(m, SpvOpFunctionCall) < calls;
    const bool changed = sl_commit(m);

    /* Without a continue or a break that went, its target may have a later dominator. */
    const bool may_lose_skip = loses_construct && live->control.leads_to_live;
    if (may_lose_skip && !sl_blocks_are_in_order(sl_build_cfg(m)))
        sl_order_blocks(m);
    const bool may_see_more = may_lose_skip || (loses_call && calls_may_hide_more(live)) ||
                              (loses_construct && constructs_may_hide_more(live));
    return sl_progress(view, changed, may_see_more ? 0 : SL_NEEDS);
}
