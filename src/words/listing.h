/* A module's instructions as records that point into its words. */
#ifndef SL_LISTING_H
#define SL_LISTING_H

#include "ir/binary.h"
#include "words/words.h"

struct sl_listed {
    struct sl_inst inst; /* SpvOpNop once it is dropped */
    uint32_t *words;
    uint32_t head;     /* how many words come before the operands */
    uint32_t first_id; /* of an entry point or a switch: the operand where its list starts */
    uint32_t stride;   /* and how far apart the ids in that list are */
    uint32_t mark;     /* zero at first; the rest are for whoever uses the listing */
    uint32_t depth, hash;
    struct sl_listed *twin;
};

struct sl_listing {
    struct sl_arena *arena;
    struct sl_binary *binary;
    struct sl_listed *items;
    struct sl_listed **order; /* in which they will be written */
    uint32_t count;
    struct sl_listed **by_id; /* a hash table */
    uint32_t mask;
};

struct sl_listing sl_list_binary(struct sl_arena *scratch, struct sl_binary *binary);

/* Writes what was not dropped back into the binary, which ends the listing's use. */
void sl_store_listing(const struct sl_listing *listing);

/* NULL if nothing defines the id. */
struct sl_listed *sl_listed_def(const struct sl_listing *listing, uint32_t id);

static inline uint32_t sl_listed_length(const struct sl_listed *item)
{
    return item->head + item->inst.count;
}

/* Whether that word of the instruction is its type, its result or another id. */
bool sl_word_is_id(const struct sl_listed *item, uint32_t at);

/* The definition of the id in that word; NULL for a literal and for the result. */
struct sl_listed *sl_operand_def(const struct sl_listing *listing, const struct sl_listed *item,
                                 uint32_t at);

#endif
