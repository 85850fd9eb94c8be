/* The edges into phis on which a float must not change its precision; see relaxed_phis.c. */
#ifndef SL_PHI_EDGES_H
#define SL_PHI_EDGES_H

#include "analyze/cfg.h"
#include "ir/notes.h"

struct sl_phi_edges {
    const struct sl_cfg *cfg;
    struct sl_inst *const *phis; /* as sl_select gives them */
    bool *is_doubled;            /* by block: some branch names it twice */
};

/* Otherwise no edge matters. */
static inline bool sl_may_mix_precisions_in_phis(const struct sl_module *m)
{
    return sl_count_of(m, SpvOpPhi) && sl_may_have_decoration(m, SpvDecorationRelaxedPrecision);
}

/* In scratch memory. */
struct sl_phi_edges sl_find_phi_edges(const struct sl_cfg *cfg);
/* For the entry whose value is operand `at`. */
bool sl_is_awkward(const struct sl_phi_edges *e, const struct sl_inst *phi, uint32_t at);
/* By id, in scratch memory: the values that take an awkward edge. NULL if no edge matters. */
bool *sl_find_awkward_values(const struct sl_cfg *cfg);

#endif
