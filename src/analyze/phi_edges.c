/* An edge is awkward if it comes from a later block, as a loop's back edge does and a case that
 * falls through may, or if its branch has the same target twice. None is for an integer. */
#include "analyze/phi_edges.h"

#include "ir/types.h"
#include "ir/walk.h"

static inline bool is_phi(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == SpvOpPhi;
}

struct sl_phi_edges sl_find_phi_edges(const struct sl_cfg *cfg)
{
    struct sl_arena *scratch = &cfg->m->context->scratch;
    const struct sl_phi_edges e = {cfg, sl_select(cfg->m, is_phi, NULL),
                                   sl_zeroed(scratch, bool, cfg->block_count)};
    uint32_t *last_source = sl_zeroed(scratch, uint32_t, cfg->block_count); /* plus 1 */
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        sl_for_each_target (target, cfg, b) {
            e.is_doubled[target] |= last_source[target] == b + 1;
            last_source[target] = b + 1;
        }
    }
    return e;
}

bool sl_is_awkward(const struct sl_phi_edges *e, const struct sl_inst *phi, uint32_t at)
{
    const struct sl_module *m = e->cfg->m;
    const uint32_t from = sl_block_named(e->cfg, phi->args[at + 1]);
    const uint32_t to = sl_block_at(e->cfg, phi);
    const uint32_t scalar = sl_lane_type(m, sl_type_of(m, phi))->op;
    return scalar != SpvOpTypeInt && scalar != SpvOpTypeBool && phi->args[at] != phi->id &&
           (from >= to || (e->is_doubled[to] && sl_terminator(e->cfg, from)->op != SpvOpBranch));
}

bool *sl_find_awkward_values(const struct sl_cfg *cfg)
{
    const struct sl_module *m = cfg->m;
    if (!sl_may_mix_precisions_in_phis(m))
        return NULL;
    const struct sl_phi_edges e = sl_find_phi_edges(cfg);
    bool *is_awkward_value = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_selected (phi, e.phis)
        for (uint32_t at = 0; at + 1 < phi->count; at += 2)
            is_awkward_value[sl_arg_def(m, phi, at)->id] |= sl_is_awkward(&e, phi, at);
    return is_awkward_value;
}
