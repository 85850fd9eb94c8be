/* Where a scalar comes from, and which branches that decides. */
#ifndef SL_VALUES_H
#define SL_VALUES_H

#include "analyze/flow.h"
#include "analyze/origin.h"

/* A recent answer, which spares a run of nested conditions from tracing the same chain. */
struct sl_answer {
    uint64_t question; /* 0 for none */
    struct sl_origin origin;
};

enum { SL_ANSWERS = 32 };

struct sl_values {
    const struct sl_flow *flow;
    bool *skipped;   /* by segment: it never runs */
    uint32_t *taken; /* by segment: the only segment that it goes on to, plus 1; 0 for any */
    struct sl_answer *answers;
    bool has_constant_branch; /* perhaps only a switch without cases */
    bool has_dead_edge;
};

/* choices.c: lives in scratch memory. */
struct sl_values *sl_find_values(const struct sl_flow *flow);
/* If it may be so at only some sites, their pool is unfit. */
bool sl_is_constant(const struct sl_values *values, uint32_t instance, uint32_t id, uint64_t *bits);

static inline bool sl_edge_runs(const struct sl_values *values, uint32_t from, uint32_t to)
{
    return !values->skipped[from] && (!values->taken[from] || values->taken[from] == to + 1);
}

/* Whether the branch from that label to the phi's block can be taken. */
bool sl_phi_entry_runs(const struct sl_values *values, uint32_t instance, const struct sl_inst *phi,
                       uint32_t label);

/* These only tell whether it is constant. An undefined path is not assumed to agree with a constant
 * one. */
struct sl_origin sl_condition_origin(const struct sl_values *values, uint32_t instance,
                                     uint32_t id);
struct sl_origin sl_argument_origin(const struct sl_values *values, const struct sl_site *site,
                                    uint32_t parameter, uint32_t leaf);

/* How outputs are traced, in a flow without pools. */
struct sl_inquiry {
    const struct sl_values *values;
    struct sl_numbering *numbering; /* NULL: equal operations are not recognized */
    bool is_interpolated;           /* which loses the sign of a zero, so x + 0 is as good as x */
};

/* What a store puts in a lane of its place, and what an access finds in a leaf of
 * its ordered root. Here an undefined path agrees with any constant. */
struct sl_origin sl_stored_origin(const struct sl_inquiry *inquiry, const struct sl_access *store,
                                  uint32_t lane);
struct sl_origin sl_reaching_origin(const struct sl_inquiry *inquiry,
                                    const struct sl_access *access, uint32_t leaf);
struct sl_origin sl_value_origin(const struct sl_inquiry *inquiry, uint32_t instance, uint32_t id,
                                 uint32_t leaf);
/* The node of which an origin is `*leaf`; SL_NONE if it is no instruction's result. */
uint32_t sl_origin_node(struct sl_origin origin, uint32_t *leaf);
/* The origin of a scalar that is one or the other. */
struct sl_origin sl_either_origin(struct sl_origin a, struct sl_origin b);

#endif
