/* Keep a float from changing its precision on an awkward edge into a phi.
 *
 * NVIDIA's compiler crashes where it has to convert between 16 and 32 bits on such an edge (see
 * phi_edges.c), and promotion makes such phis of sound variables. So a phi stays RelaxedPrecision
 * only if each such edge brings it relaxed arithmetic, and only in a fragment stage: that test
 * depends on which lanes live, and a position must not. A phi at full precision gets a relaxed
 * result from before it as that result times 1. More precision is always allowed, and no operation
 * changes its own. Left alone: integers.
 */
#include "simplify/precision.h"
#include "simplify/simplify.h"

#include "analyze/phi_edges.h"

/* Only what the driver was seen to narrow whatever its operands are. */
static bool is_arithmetic(const struct sl_module *m, const struct sl_inst *value)
{
    const uint32_t glsl_op = sl_glsl_op(m, value);
    return value->op == SpvOpFAdd || value->op == SpvOpFMul || glsl_op == GLSLstd450FMin ||
           glsl_op == GLSLstd450FMix;
}

/* By id: the phis that have an awkward edge. */
static bool *find_exposed(const struct sl_phi_edges *e)
{
    const struct sl_module *m = e->cfg->m;
    bool *is_exposed = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_selected (phi, e->phis)
        for (uint32_t at = 0; at + 1 < phi->count; at += 2)
            is_exposed[phi->id] |= sl_is_awkward(e, phi, at);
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

static void raise_phis(struct sl_module *m, const struct sl_phi_edges *e)
{
    const bool *is_exposed = find_exposed(e);
    const bool may_stay = m->kinds == 1U << SPVLINK_STAGE_FRAGMENT;
    sl_for_each_selected (phi, e->phis)
        for (uint32_t at = 0; at + 1 < phi->count && sl_is_relaxed(m, phi); at += 2)
            if (sl_is_awkward(e, phi, at) &&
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

static void widen_entries(struct sl_module *m, const struct sl_phi_edges *e, struct sl_inst *phi)
{
    const uint32_t last_phi = e->cfg->blocks[sl_block_at(e->cfg, phi)].last_phi;
    for (uint32_t at = 0; at + 1 < phi->count; at += 2) {
        const struct sl_inst *value = sl_arg_def(m, phi, at);
        if (!sl_is_relaxed_result(m, value) || sl_index(m, value) > last_phi ||
            !sl_is_awkward(e, phi, at))
            continue;
        sl_widen_operand(m, phi, at, end_of(e->cfg, sl_block_named(e->cfg, phi->args[at + 1])));
    }
}

bool sl_mend_relaxed_phis(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!sl_may_mix_precisions_in_phis(m))
        return false;
    const struct sl_phi_edges e = sl_find_phi_edges(sl_cfg_of(view));
    raise_phis(m, &e);
    sl_for_each_selected (phi, e.phis)
        if (!sl_is_relaxed(m, phi))
            widen_entries(m, &e, phi);
    (void)sl_commit(m);
    return sl_has_changed(view);
}
