/* What producers write, and how a consumer takes the same value from elsewhere. */
#ifndef SL_SUBSTITUTE_H
#define SL_SUBSTITUTE_H

#include "analyze/uses.h"
#include "analyze/values.h"
#include "edit/edit.h"

/* What a producer leaves in an output slot. */
struct sl_content {
    struct sl_origin origin; /* constant, undefined or unknown */
    uint32_t first_equal;    /* the first slot that always holds the same; perhaps itself */
    bool has_equal;
};

/* contents.c: by producer, then by its slot; in scratch memory. */
struct sl_content **sl_find_contents(const struct sl_boundary *boundary, bool with_duplicates);

static inline const struct sl_content *sl_content_for(struct sl_content *const *contents,
                                                      const struct sl_stage *producer,
                                                      const struct sl_slot *input)
{
    const uint32_t entry =
        sl_slot_entry(producer->sides[SL_OUTPUTS], input->index, input->qualifiers);
    return entry ? &contents[producer->facing[SL_OUTPUTS].index][entry - 1] : NULL;
}

static inline bool sl_is_interpolated(const struct sl_stage *consumer, const struct sl_slot *input)
{
    return sl_kind_has(consumer->m, SL_RUNS_PER_FRAGMENT) &&
           input->scalar != sl_scalar_width(input->scalar) &&
           !(input->qualifiers & (SL_FLAT | SL_PER_VERTEX | SL_PER_PRIMITIVE));
}

/* For the first slot of a leaf: what to read in its place. */
struct sl_substitute {
    bool is_constant;
    uint64_t bits;
    const struct sl_slot *survivor; /* or NULL */
    /* Or NULL. Writes code for the leaf's value before `reader`. */
    uint32_t (*compute)(void *user, const struct sl_inst *reader, const struct sl_slot *slot);
    void *user;
};

typedef struct sl_substitute sl_substitute_finder(struct sl_content *const *contents,
                                                  const struct sl_stage *consumer,
                                                  const struct sl_slot *slot);

/* substitute.c */

/* Whether a slot is the first of a live leaf that every access reaches by constant indices. */
bool sl_is_replaceable(const struct sl_stage *consumer, const struct sl_slot *slot);
/* Reads an input slot's leaf as `reader` reads its own. */
uint32_t sl_read_slot(const struct sl_stage *consumer, const struct sl_inst *reader,
                      const struct sl_slot *slot, uint32_t vertex);
/* Rewrites the reads of each slot that has a substitute. Returns whether there is any. */
bool sl_apply_substitutes(struct sl_stage *consumer, const struct sl_substitute *substitutes);
/* Asks about each such slot of each consumer, and rewrites the reads. The slot
 * is then dead, and goes as any other does. */
bool sl_substitute_inputs(const struct sl_boundary *boundary, bool with_duplicates,
                          sl_substitute_finder *find);

#endif
