/* A new shape and place for the varyings of one boundary. */
#ifndef SL_LAYOUT_H
#define SL_LAYOUT_H

#include "analyze/uses.h"
#include "edit/edit.h"

/* Variables that face each other, on every stage of the boundary. */
struct sl_varying {
    const struct sl_stage *stage; /* one that has it at its widest */
    const struct sl_interface *interface;
    const struct sl_variable *variable;
    const struct sl_interface *consumer_interface;
    const struct sl_variable *consumer; /* likewise among consumers; NULL if there is none */
    sl_mask needed, tied, lane_indexed;
    uint32_t first_part, end_part;
    uint32_t first_move;
    bool differs_in_length; /* an output vector is longer than its input */
    bool has_located_struct;
    bool keeps_type;     /* its declarations stay as they are */
    bool keeps_location; /* it may be narrowed, but not moved */
    bool rewrites;       /* the layout changes it */
    bool interleaved;    /* an array that shares locations with another, through Component */
};

enum sl_part_kind {
    SL_PART_VECTOR, /* or a scalar */
    SL_PART_ARRAY,  /* vectors behind a run-time index, which all keep the same lanes */
    SL_PART_WHOLE   /* anything else behind a run-time index */
};

/* A needed part of a varying that cannot be taken further apart, save into lanes. */
struct sl_part {
    enum sl_part_kind kind;
    uint32_t varying;
    uint32_t first_leaf, leaves;
    uint32_t width;      /* the lanes of one vector */
    uint32_t lanes;      /* those that are needed, as a mask */
    uint32_t index;      /* the slot where it starts once it is narrowed */
    uint32_t span;       /* locations */
    uint32_t scalar;     /* as in sl_slot */
    uint32_t qualifiers; /* the consumer's */
    bool is_signed;
    const char *suffix; /* for its name: "_member_2" */
};

/* One new variable. */
struct sl_piece {
    uint32_t part; /* the first that it holds */
    uint32_t index, lane_count;
    bool shared;      /* it holds lanes of several parts */
    const char *name; /* if it is not just its variable's */
    uint32_t qualifiers;
};

/* Where a leaf goes. */
struct sl_move {
    uint32_t piece; /* SL_NONE: nowhere */
    uint32_t lane;
};

struct sl_layout {
    const struct sl_boundary *boundary;
    struct sl_arena *arena;
    uint32_t *first_variable[2]; /* by side and stage: into `varying_of` */
    uint32_t *varying_of;        /* by variable; SL_NONE for a built-in or a removed one */
    SL_VECTOR(struct sl_varying) varyings;
    SL_VECTOR(struct sl_part) parts;
    SL_VECTOR(struct sl_piece) pieces;
    struct sl_move *moves;
    uint32_t move_count;
};

static inline struct sl_varying *sl_varying_of(const struct sl_layout *layout, enum sl_side side,
                                               uint32_t stage, uint32_t variable)
{
    const uint32_t varying = layout->varying_of[layout->first_variable[side][stage] + variable];
    return varying == SL_NONE ? NULL : &layout->varyings.items[varying];
}

static inline struct sl_move *sl_move_of(const struct sl_layout *layout,
                                         const struct sl_varying *varying, uint32_t leaf)
{
    return &layout->moves[varying->first_move + leaf];
}

static inline uint32_t sl_count_lanes(uint32_t lanes)
{
    return (lanes & 1) + (lanes >> 1 & 1) + (lanes >> 2 & 1) + (lanes >> 3 & 1);
}

/* The leaves that a stage has to keep in the interface. */
static inline sl_mask sl_needed_by(const struct sl_stage *stage, const struct sl_variable *variable)
{
    return sl_kind_has(stage->m, SL_SHARES_OUTPUTS) ? sl_or(variable->live, variable->read_back)
                                                    : variable->live;
}

/* Whether a rewritten output has to live on in private memory, to be read back. */
static inline bool sl_needs_copy(const struct sl_stage *stage, enum sl_side side,
                                 const struct sl_variable *variable)
{
    return side == SL_OUTPUTS && variable->use.loaded && !sl_kind_has(stage->m, SL_SHARES_OUTPUTS);
}

/* layout.c: finds the varyings and their parts, in scratch memory. */
struct sl_layout *sl_start_layout(const struct sl_boundary *boundary);
/* Gives a part a piece of its own, at the location where it is. */
void sl_place_alone(struct sl_layout *layout, uint32_t part);
void sl_clear_layout(struct sl_layout *layout);
/* A part's name on one side of the boundary; "" if its variable has none. */
const char *sl_part_name(const struct sl_layout *layout, const struct sl_part *part,
                         const struct sl_module *m, const struct sl_variable *variable);
/* The one that both sides go by. */
const char *sl_shared_part_name(const struct sl_layout *layout, const struct sl_part *part);

/* Where the layout puts a slot of one of the varying's variables; SL_NONE for nowhere. */
uint32_t sl_new_index(const struct sl_layout *layout, const struct sl_varying *varying,
                      const struct sl_interface *interface, const struct sl_slot *slot);

/* interleaved.c */

/* Marks interleaved arrays, and what must keep its type for a neighbour's sake.
 * Returns whether it found any of the latter. */
bool sl_find_interleaved(const struct sl_layout *layout);
/* For the end of a plan: if it rewrites one interleaved array, it now rewrites them all. */
void sl_rewrite_interleaved_together(const struct sl_layout *layout);

/* names.c: names each piece that holds some of a variable, or several. */
void sl_name_pieces(const struct sl_layout *layout);

/* narrow.c: leaves every part where it is, and returns whether any leaf goes. */
bool sl_plan_narrowing(struct sl_layout *layout);
bool sl_loses_leaves(const struct sl_layout *layout, const struct sl_varying *varying);

/* pack.c: the locations that all the producers have once they are narrowed and packed. */
uint32_t sl_count_packed_locations(struct sl_layout *layout);

/* remap.c: changes the stages to match. */
void sl_apply_layout(const struct sl_layout *layout);

#endif
