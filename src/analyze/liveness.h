/* Which lanes of which values can reach an effect or a demanded output.
 *
 * Lanes are followed in each instance on its own. An instruction is kept if any
 * instance needs it; it then runs in the others too, so the operands that keep it
 * safe (conditions, indices, divisors, handles) are live in all of them.
 */
#ifndef SL_LIVENESS_H
#define SL_LIVENESS_H

#include "analyze/control.h"
#include "analyze/values.h"

/* Why some lanes of an item became live. */
struct sl_reason {
    sl_mask lanes;
    uint32_t item;
    uint32_t cause; /* an earlier reason; SL_NONE for an effect or a demand */
    uint32_t guard; /* the instruction that needs the item in order to run, or SL_NONE */
};

/* A kept instruction whose guard every instance of its function needs. */
struct sl_guarded {
    uint32_t at;
    uint32_t earlier; /* the function's one before it, plus 1 */
};

struct sl_pool_needs {
    sl_mask result; /* at any site */
    bool is_walked;
};

struct sl_liveness {
    const struct sl_module *m;
    const struct sl_flow *flow;
    const struct sl_values *values;
    bool *kept; /* by instruction; for a header's terminator, the construct is live */
    /* The halves of a mask, by item: nodes, then accesses, then roots. `high` is NULL unless the
     * flow is wide. */
    uint64_t *low, *high;
    sl_mask *read; /* by outward root, and one more for the rest: what live loads read */
    /* Kept instructions that run in one instance, and need sl_mask_dead_lanes. */
    sl_words partial;
    bool shares_partial; /* another such runs in several, and so needs every lane */
    uint32_t first_access, first_root;

    bool explains;
    SL_VECTOR(struct sl_reason) reasons; /* breadth first, so chains are shortest */

    /* The state of the search. */
    struct sl_control control;
    bool *is_settled; /* by item: neither pending nor still to be walked */
    bool *is_skipped; /* by node; NULL if none is */
    bool is_walked;
    sl_words pending, deferred; /* items */
    sl_words wanted;            /* instructions */
    uint32_t *active;           /* by function: its newest live instance, plus 1 */
    uint32_t *earlier;          /* by instance: the one that was live before it, plus 1 */
    bool *is_active;
    SL_VECTOR(struct sl_guarded) guarded;
    uint32_t *last_guarded; /* by function, plus 1 */
    uint32_t cause, guard, next_reason;
    struct sl_pool_needs *pools; /* by function */
    bool *site_runs;
};

/* Lives in scratch memory. Demands follow, and then sl_solve_liveness. */
struct sl_liveness *sl_start_liveness(const struct sl_values *values, bool explains);
/* `demands` is by outward root: the leaves that something outside the stage reads. */
void sl_demand_roots(struct sl_liveness *live, const sl_mask *demands);
void sl_demand_node(struct sl_liveness *live, uint32_t node);
/* Keeps every store to a root, without needing the values stored. */
void sl_keep_stores(struct sl_liveness *live, uint32_t root);
/* Passes on those lanes of an item, or of an item that is a node, to what it needs. */
void sl_follow(struct sl_liveness *live, uint32_t item, sl_mask lanes);
void sl_follow_node(struct sl_liveness *live, uint32_t node, sl_mask lanes);
void sl_follow_load(struct sl_liveness *live, uint32_t node, const struct sl_inst *inst,
                    sl_mask lanes);
/* Something in that block of that instance is live. */
void sl_enter_block(struct sl_liveness *live, uint32_t instance, uint32_t block);
/* The instance runs: so do its caller, and whatever is kept of its function. */
void sl_activate(struct sl_liveness *live, uint32_t instance);
/* Those lanes of an instance's result. */
void sl_need_result(struct sl_liveness *live, uint32_t instance, sl_mask lanes);
/* Those leaves of the root, as a load or an output finds them. */
void sl_need_memory(struct sl_liveness *live, const struct sl_access *reader, sl_mask leaves);
void sl_add_reason(struct sl_liveness *live, uint32_t item, sl_mask fresh);

static SL_INLINE sl_mask sl_live_lanes(const struct sl_liveness *live, uint32_t item)
{
    return (sl_mask){live->low[item], live->high ? live->high[item] : 0};
}

static SL_INLINE sl_mask *sl_read_of(const struct sl_liveness *live, uint32_t root)
{
    return &live->read[SL_MIN(root, live->flow->outward_roots)];
}

/* Returns those that are new. */
static SL_INLINE sl_mask sl_add_lanes(const struct sl_liveness *live, uint32_t item, sl_mask lanes)
{
    sl_mask fresh = sl_mask_of(lanes.low & ~live->low[item]);
    live->low[item] |= lanes.low;
    if (live->high) {
        fresh.high = lanes.high & ~live->high[item];
        live->high[item] |= lanes.high;
    }
    return fresh;
}

static SL_INLINE void sl_need(struct sl_liveness *live, uint32_t item, sl_mask lanes)
{
    const sl_mask fresh = sl_add_lanes(live, item, lanes);
    if (!sl_any(fresh))
        return;
    if (live->is_settled[item]) {
        live->is_settled[item] = false;
        sl_push(&live->m->context->scratch, live->pending, item);
    } else if (live->explains) {
        sl_add_reason(live, item, fresh);
    }
}

/* pool_needs.c: a site runs, or its result has gained lanes. */
void sl_follow_site(struct sl_liveness *live, uint32_t index);
/* A pool's parameter has gained lanes. */
void sl_follow_passed(struct sl_liveness *live, uint32_t node);
/* For SL_ACCESS_PASSED and SL_ACCESS_SPOILED. */
void sl_follow_pool_access(struct sl_liveness *live, const struct sl_access *access, sl_mask lanes);
/* Once liveness is solved. */
void sl_check_pools(const struct sl_liveness *live);

/* solve.c: follows every demand to its end. */
void sl_solve_liveness(struct sl_liveness *live);

#endif
