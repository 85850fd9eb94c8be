/* A module in its place among the others: what it faces, and what is asked of it. */
#ifndef SL_STAGE_H
#define SL_STAGE_H

#include "analyze/interface.h"
#include "analyze/liveness.h"

#include <spvlink/describe.h>

enum { SL_COLOR_TARGETS = 32, SL_OUTER_LEVELS = 0, SL_INNER_LEVELS = 1 };

struct sl_stage;
typedef SL_VECTOR(struct sl_stage *) sl_stage_list;

/* What has become of one original slot. */
struct sl_destiny {
    spvlink_fate fate;
    uint32_t index; /* where it, or the slot that it duplicates, is now */
    uint32_t constant;
};

/* Pipelines in which a module grows too far are linked again with less. */
enum sl_restraint {
    SL_UNRESTRAINED,
    SL_NO_COPYING, /* of functions and loop bodies */
    SL_NO_PACKING,
    SL_NO_OPTIMIZING,
    SL_NO_RESHAPING,
    SL_NO_PASSES
};

struct sl_stage {
    struct sl_module *m;
    uint32_t index; /* as passed */
    uint32_t flags; /* the spvlink_flags that all its pipelines agree on */
    bool is_used;
    enum sl_restraint restraint;
    uint32_t first_faults;      /* under SPVLINK_CHECK_PASSES: those of its input */
    bool may_grow;              /* by inlining and unrolling */
    uint32_t most_instructions; /* that its result may have */

    /* By side. */
    struct sl_interface *sides[2];
    sl_stage_list partners[2];
    uint32_t seat[2]; /* its place among the stages of its boundary */
    bool open[2];     /* in some pipeline it faces a stage that we cannot see or change */
    /* Only for a description: the first interface, and the fate of each of its slots. */
    const struct sl_interface *originals[2];
    struct sl_destiny *destinies[2];

    uint32_t first_locations; /* past the highest output that it came with */
    bool rasterizes;          /* it is the last stage before the rasterizer */
    bool draws_points;
    uint8_t tess_levels[2];              /* that the tessellator reads, as masks */
    uint8_t colors[SL_COLOR_TARGETS][2]; /* needed components, by location and source */
    const spvlink_consumer *absent_consumer;
    sl_words held, kept; /* variables: to stay declared; to stay live as well */

    bool analyzed;    /* its inputs' liveness fits its code and its demands */
    bool scanned;     /* its variables' `use` fits its code */
    bool is_prepared; /* the passes that run once have */
    bool is_remapped; /* its varyings were, and the composites of that are not folded yet */
};

/* Producers and consumers that are joined, directly or through each other. */
struct sl_boundary {
    sl_stage_list stages[2]; /* by the side that they turn to it */
};

static inline enum sl_side sl_opposite(enum sl_side side)
{
    return side == SL_INPUTS ? SL_OUTPUTS : SL_INPUTS;
}

static inline bool sl_shares_outputs(const struct sl_stage *stage)
{
    return stage->m->stage == SPVLINK_STAGE_TESS_CONTROL || stage->m->stage == SPVLINK_STAGE_MESH;
}

/* stage.c */

/* Maps a side again after its declarations changed. */
void sl_remap_side(struct sl_stage *stage, enum sl_side side);
/* Keeps a variable declared as it is. */
void sl_hold(struct sl_stage *stage, struct sl_variable *variable);
/* Notes where each current slot of a side goes: an index, or SL_NONE. NULL: nowhere new. */
void sl_record_moves(struct sl_stage *stage, enum sl_side side, const uint32_t *new_indices);
/* Notes that a current input slot gives way to a constant, or to the slot at `index`. */
void sl_record_substitute(struct sl_stage *stage, const struct sl_slot *slot,
                          struct sl_destiny destiny);

/* demand.c */

/* Works out which outputs are needed. Returns whether that changed. */
bool sl_update_demand(struct sl_stage *stage);
bool sl_is_kept(const struct sl_stage *stage, const struct sl_variable *variable);
/* Whether an absent consumer declares a slot or, with `live`, needs it. */
bool sl_absent_consumer_has(const spvlink_consumer *consumer, const struct sl_slot *slot,
                            bool live);

/* needs.c */

/* Solves liveness for the current demands, and records which inputs are needed. */
struct sl_liveness *sl_find_needs(struct sl_stage *stage, const struct sl_values *values,
                                  bool explains);

#endif
