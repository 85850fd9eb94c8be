/* Where calls would multiply the code, one instance of a function serves all its calls.
 *
 * Such a pool is for a function that only computes its result. It reads its own copy of what its
 * pointers point to, and each call, a site, loads the originals. That finds just what an instance
 * for each call would, as long as
 * - no constant argument decides a branch or a select in it,
 * - every site that runs needs the same lanes of the result, or none if it is safe to run on any
 *   arguments, and
 * - no caller reads what it has written through a pointer.
 * The analyses check those as they go. If one fails, the function is unfit and their findings are
 * void: the flow has to be built again, with that function expanded.
 */
#ifndef SL_POOLS_H
#define SL_POOLS_H

#include "analyze/cfg.h"

struct sl_pool {
    uint32_t instance;
    uint32_t last_site;       /* 0 for none */
    uint32_t first_parameter; /* in `parameters` */
    uint32_t site;            /* while tracing: the one that it was entered from, or 0 */
    uint32_t first_open;      /* likewise: the phis that were being traced by then */
    bool is_pooled, writes_argument, is_unfit;
};

/* For a pointer, the leaves are those of what it points to. */
struct sl_parameter {
    sl_mask asked, varies; /* whether they are constant at no site */
    uint32_t copy;         /* the access that fills it, or 0 */
};

struct sl_site {
    uint32_t node, segment, function;
    uint32_t first_load; /* in `loads` */
    uint32_t earlier;    /* of the same function */
};

struct sl_pools {
    struct sl_pool *by_function;
    sl_words functions;              /* those that are pooled, callees first */
    SL_VECTOR(struct sl_site) sites; /* the first is unused */
    SL_VECTOR(struct sl_parameter) parameters;
    sl_words loads; /* by argument: an access, or 0 */
    uint32_t parameter_count;
    bool has_unfit;
};

/* NULL if calls are best expanded, or would make more than `most_nodes` even so. `unfit` holds the
 * ids of functions. */
struct sl_pools *sl_choose_pools(const struct sl_cfg *cfg, sl_words unfit, uint64_t most_nodes,
                                 uint32_t most_callers);

static inline void sl_find_unfit(struct sl_pools *pools, uint32_t function)
{
    pools->has_unfit = pools->by_function[function].is_unfit = true;
}

static inline struct sl_parameter *sl_parameter_of(const struct sl_pools *pools, uint32_t function,
                                                   uint32_t index)
{
    return &pools->parameters.items[pools->by_function[function].first_parameter + index];
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define sl_for_each_site(site, pools, function)                                                    \
    for (uint32_t site = (pools)->by_function[function].last_site; site;                           \
         site = (pools)->sites.items[site].earlier)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
