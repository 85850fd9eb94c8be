/* Keep a float from changing its precision on an awkward edge into a phi.
 *
 * An edge is awkward if it comes from a later block, as a loop's back edge does and a case that
 * falls through may, or if its branch has the same target twice. NVIDIA's compiler crashes where it
 * has to convert between 16 and 32 bits on one, and promotion makes such phis of sound variables.
 * So a phi stays RelaxedPrecision only if each such edge brings it relaxed arithmetic, and only in
 * a fragment stage: that test depends on which lanes live, and a position must not. A phi at full
 * precision gets a relaxed result from before it as that result times 1. More precision is always
 * allowed, and no operation changes its own. Left alone: integers.
 */
#include "simplify/precision.h"
#include "simplify/simplify.h"

struct edges {
    const struct sl_cfg *cfg;
    bool *is_doubled; /* by block: some branch names it twice */
};

static bool has_work(const struct sl_module *m)
{
    return sl_count_of(m, SpvOpPhi) && sl_may_have_decoration(m, SpvDecorationRelaxedPrecision);
}

static struct edges find_edges(const struct sl_cfg *cfg)
{
    struct sl_arena *scratch = &cfg->m->context->scratch;
    const struct edges e = {cfg, sl_zeroed(scratch, bool, cfg->block_count)};
    uint32_t *last_source = sl_zeroed(scratch, uint32_t, cfg->block_count); /* plus 1 */
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        sl_for_each_target (target, cfg, b) {
            e.is_doubled[target] |= last_source[target] == b + 1;
            last_source[target] = b + 1;
        }
    }
    return e;
}

static inline bool is_phi(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == SpvOpPhi;
}

static bool is_awkward(const struct edges *e, const struct sl_inst *phi, uint32_t at)
{
    const struct sl_module *m = e->cfg->m;
    const uint32_t from = sl_block_named(e->cfg, phi->args[at + 1]);
    const uint32_t to = sl_block_at(e->cfg, phi);
    const uint32_t scalar = sl_lane_type(m, sl_type_of(m, phi))->op;
    return scalar != SpvOpTypeInt && scalar != SpvOpTypeBool && phi->args[at] != phi->id &&
           (from >= to || (e->is_doubled[to] && sl_terminator(e->cfg, from)->op != SpvOpBranch));
}

static bool is_arithmetic(const struct sl_module *m, const struct sl_inst *value)
{
    const uint32_t glsl_op = sl_glsl_op(m, value);
    return value->op == SpvOpFAdd || value->op == SpvOpFSub || value->op == SpvOpFMul ||
           value->op == SpvOpVectorTimesScalar || glsl_op == GLSLstd450FMin ||
           glsl_op == GLSLstd450FMax || glsl_op == GLSLstd450FClamp || glsl_op == GLSLstd450FMix;
}

/* By id: the phis that have an awkward edge. */
static bool *find_exposed(const struct edges *e, struct sl_inst *const *phis)
{
    const struct sl_module *m = e->cfg->m;
    bool *is_exposed = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_selected (phi, phis)
        for (uint32_t at = 0; at + 1 < phi->count; at += 2)
            is_exposed[phi->id] |= is_awkward(e, phi, at);
    return is_exposed;
}

/* What only moves lanes, or converts, has 16 bits or not by its operands. */
static bool is_surely_narrow(const struct sl_module *m, const struct sl_inst *value,
                             const bool *is_exposed)
{
    return sl_is_relaxed(m, value) &&
           !sl_has_other_decorations(m, value->id, SpvDecorationRelaxedPrecision, SL_NAME) &&
           (value->op == SpvOpPhi ? !is_exposed[value->id] : is_arithmetic(m, value));
}

static void raise_phis(struct sl_module *m, const struct edges *e, struct sl_inst *const *phis)
{
    const bool *is_exposed = find_exposed(e, phis);
    const bool may_stay = m->kinds == 1U << SPVLINK_STAGE_FRAGMENT;
    sl_for_each_selected (phi, phis)
        for (uint32_t at = 0; at + 1 < phi->count && sl_is_relaxed(m, phi); at += 2)
            if (is_awkward(e, phi, at) &&
                !(may_stay && is_surely_narrow(m, sl_arg_def(m, phi, at), is_exposed)))
                sl_kill(m, sl_find_note(m, phi->id, SL_WHOLE, SpvDecorationRelaxedPrecision));
}

/* Where a block's branch starts, with its merge and the copy that a switch may be on. */
static const struct sl_inst *end_of(const struct sl_cfg *cfg, uint32_t block)
{
    const struct sl_inst *branch = sl_terminator(cfg, block);
    const struct sl_inst *end = branch - sl_is_merge(branch - 1);
    return end - (end[-1].op == SpvOpCopyObject && end[-1].id == branch->args[0]);
}

static void widen_entries(struct sl_module *m, const struct edges *e, struct sl_inst *phi)
{
    const uint32_t last_phi = e->cfg->blocks[sl_block_at(e->cfg, phi)].last_phi;
    for (uint32_t at = 0; at + 1 < phi->count; at += 2) {
        const struct sl_inst *value = sl_arg_def(m, phi, at);
        if (!sl_is_relaxed_result(m, value) || sl_index(m, value) > last_phi ||
            !is_awkward(e, phi, at))
            continue;
        sl_widen_operand(m, phi, at, end_of(e->cfg, sl_block_named(e->cfg, phi->args[at + 1])));
    }
}

bool sl_mend_relaxed_phis(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!has_work(m))
        return false;
    const struct edges e = find_edges(sl_cfg_of(view));
    struct sl_inst *const *phis = sl_select(m, is_phi, NULL);
    raise_phis(m, &e, phis);
    sl_for_each_selected (phi, phis)
        if (!sl_is_relaxed(m, phi))
            widen_entries(m, &e, phi);
    (void)sl_commit(m);
    return sl_has_changed(view);
}

bool *sl_find_awkward_values(const struct sl_cfg *cfg)
{
    const struct sl_module *m = cfg->m;
    if (!has_work(m))
        return NULL;
    const struct edges e = find_edges(cfg);
    bool *is_awkward_value = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_selected (phi, sl_select(m, is_phi, NULL))
        for (uint32_t at = 0; at + 1 < phi->count; at += 2)
            is_awkward_value[sl_arg_def(m, phi, at)->id] |= is_awkward(&e, phi, at);
    return is_awkward_value;
}
