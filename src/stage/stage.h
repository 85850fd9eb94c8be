/* A module in its place among the others: what it faces, and what is asked of it. */
#ifndef SL_STAGE_H
#define SL_STAGE_H

#include "stage/interface.h"

#include <spvlink/describe.h>

enum { SL_COLOR_TARGETS = 32, SL_OUTER_LEVELS = 0, SL_INNER_LEVELS = 1 };

struct sl_stage;
typedef SL_VECTOR(struct sl_stage *) sl_stage_list;

/* What has become of one original slot. */
struct sl_outcome {
    spvlink_fate fate;
    uint32_t index; /* where it, or the slot that it duplicates, is now */
    uint32_t constant;
};

/* Only for a description: a side as it came, and the fate of each of its slots. */
struct sl_history {
    const struct sl_interface *original;
    struct sl_outcome *outcomes;
};

/* The stages that one side meets, in all pipelines. */
struct sl_facing {
    sl_stage_list partners;
    uint32_t index; /* among the stages on its side of the boundary */
    bool is_open;   /* in some pipeline it faces a stage that we cannot see or change */
};

/* Who, besides its partners, takes a stage's outputs. */
struct sl_demands {
    bool rasterizes; /* it is the last stage before the rasterizer */
    bool draws_points;
    uint8_t tess_levels[2];              /* that the tessellator reads, as masks */
    uint8_t colors[SL_COLOR_TARGETS][2]; /* needed components, by location and source */
    const spvlink_consumer *absent_consumer;
    sl_words kept; /* the variables that spvlink_keep names */
};

struct sl_limits {
    bool may_grow; /* by inlining and unrolling */
    uint32_t most_instructions;
    uint32_t locations; /* past the highest output that it came with */
};

/* Set only while a stage is being legalized. */
struct sl_legalizing {
    bool is_under_way;               /* the `Inline` hint then binds the inliner */
    uint32_t first_booth, end_booth; /* ids; see legalize/resources.h */
};

/* A load, store, InterpolateAt* or access chain. */
struct sl_use {
    struct sl_inst *inst;
    struct sl_variable *variable;
    enum sl_side side;
};

typedef SL_VECTOR(struct sl_use) sl_use_list;

/* The analyses whose findings stay in a stage's variables from one pass to the next. */
enum sl_analysis {
    SL_NEEDS = 1,   /* `live` of inputs and `read_back` of outputs; and no code is dead */
    SL_USES = 2,    /* `use`, and the stage's `uses` */
    SL_LANES = 4,   /* SL_NEEDS, but for values that nothing uses */
    SL_ACCESSES = 8 /* the passes that are SL_ON_ACCESSES have seen them as they are */
};

struct sl_stage {
    struct sl_module *m;
    uint32_t index; /* as passed */
    uint32_t flags; /* the spvlink_flags that all its pipelines agree on */
    struct sl_interface *sides[2];
    struct sl_facing facing[2];
    struct sl_history history[2];
    struct sl_demands demands;
    struct sl_limits limits;
    struct sl_legalizing legalizing;
    const spvlink_visible_binding *visible_bindings;
    size_t visible_binding_count;
    sl_words frozen;          /* variables whose declarations stay as they are */
    sl_words matched;         /* variables and types whose names a translator needs */
    sl_words unfit_for_pools; /* functions; see analyze/pools.h */
    uint32_t failed_pools;    /* the flows that had to be built again for them */
    /* Whether what crosses its boundaries may look different once they are reshaped. */
    bool depends_on_layout;
    sl_use_list uses;
    const struct sl_values *values; /* while passes that cannot change it share them, or NULL */
    unsigned analyses; /* that hold now; the analyses set them, and the runner clears them */
};

/* Producers and consumers that are joined, directly or through each other. */
struct sl_boundary {
    sl_stage_list stages[2]; /* by the side that they turn to it */
};

/* Consumers first. A break leaves only one side. */
#define sl_for_each_stage(stage, side, boundary)                                                   \
    for (enum sl_side side = SL_INPUTS; (side) <= SL_OUTPUTS; (side)++)                            \
        sl_for_each_value (struct sl_stage *(stage), (boundary)->stages[side])

static inline enum sl_side sl_opposite(enum sl_side side)
{
    return side == SL_INPUTS ? SL_OUTPUTS : SL_INPUTS;
}

/* Maps a side again after its declarations changed. */
void sl_remap_side(struct sl_stage *stage, enum sl_side side);
/* The same where the code is as it was, and so is what is known of each variable. */
void sl_remap_declarations(struct sl_stage *stage, enum sl_side side);
/* Adds the components of colour outputs that the attachments need. */
void sl_demand_colors(const spvlink_options *options, struct sl_demands *demands);
/* Keeps a variable declared as it is. */
void sl_freeze(struct sl_stage *stage, struct sl_variable *variable);
/* Notes where each current slot of a side goes: an index, or SL_NONE. NULL: nowhere new. */
void sl_record_moves(struct sl_stage *stage, enum sl_side side, const uint32_t *new_indices);
/* Notes that a current input slot gives way to a constant, to code, or to the slot at `index`. */
void sl_record_substitute(struct sl_stage *stage, const struct sl_slot *slot,
                          struct sl_outcome outcome);

#endif
