/* One variant, while it is cut from a plan. */
#ifndef SL_VARIANT_H
#define SL_VARIANT_H

#include "variants/plan.h"

/* A node's mark: the lanes that are needed, and these. */
enum sl_plan_mark {
    SL_NAMED = 1 << 4,     /* what stays names it, though it may need no lane */
    SL_KNOWN = 1 << 5,     /* a constant takes its place; for a branch, a jump */
    SL_GIVES_WAY = 1 << 6, /* to another value */
    SL_NEVER_RUNS = 1 << 7
};

struct sl_block_state {
    uint32_t jump;  /* where it goes, if its branch is SL_KNOWN */
    uint32_t named; /* the block whose label it comes under */
    uint32_t sources;
    bool runs;
};

/* Among the calls that run. */
enum sl_agreement { SL_NO_CALL_YET, SL_ALL_AGREE, SL_SOME_DIFFER };

struct sl_variant {
    struct sl_context *context;
    const struct sl_plan *plan;
    uint8_t *marks;
    uint64_t *values; /* by node: its bits if it is known, or the node that it gives way to */
    const struct sl_plan_step **known_by; /* by node, if it is known */
    struct sl_block_state *blocks;
    uint8_t *agreements; /* by parameter; what they agree on is among the values */
    uint32_t *stack;
    sl_words homeless; /* values that are named, and perhaps no longer computed */
};

static inline uint32_t sl_stands_for(const struct sl_variant *v, uint32_t node)
{
    return v->marks[node] & SL_GIVES_WAY ? (uint32_t)v->values[node] : node;
}

/* Whether it is written as it was. */
static inline bool sl_stays(const struct sl_variant *v, uint32_t node)
{
    return (uint8_t)((v->marks[node] & ~SL_NAMED) - 1) < SL_ALL_LANES;
}

static inline bool sl_branch_runs(const struct sl_variant *v, uint32_t from, uint32_t to)
{
    return v->blocks[from].runs &&
           (!(v->marks[v->plan->blocks.items[from].last] & SL_KNOWN) || v->blocks[from].jump == to);
}

/* mark.c */
struct sl_variant sl_start_variant(struct sl_context *context, const struct sl_plan *plan);
void sl_mark_from(struct sl_variant *v, uint32_t start, uint32_t start_lanes);
/* Marks all that is needed, and settles which labels and branches are written. */
void sl_mark_variant(struct sl_variant *v, const spvlink_options *options);

/* fold.c: false if what is decided takes a whole link. */
bool sl_fold_variant(struct sl_variant *v, const spvlink_options *options);

#endif
