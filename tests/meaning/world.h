/* What lies outside a pipeline: made-up data, and a record of all that an application could see. */
#ifndef MEANING_WORLD_H
#define MEANING_WORLD_H

#include "leaf.h"

#include <uthash.h>

struct cell {
    uint64_t key;
    struct leaf leaf;
    UT_hash_handle hh;
};

/* NULL if it was never put. */
struct cell *find_cell(struct cell *table, uint64_t key);
void put_cell(struct cell **table, uint64_t key, struct leaf leaf);
void clear_cells(struct cell **table);

enum { COLOR_TARGETS = 8 };

struct world {
    uint64_t seed;
    unsigned range;       /* of made-up integers */
    bool is_exact;        /* its reals have few digits, and are interpolated */
    struct cell *buffers; /* what has been stored, by address */
    struct cell *effects; /* by their order */
    struct cell *outputs; /* those that fixed functions take */
    uint32_t masked; /* four bits for each colour target: the components that are not written */
    uint32_t image_writes;
    uint64_t steps_left;
};

struct world make_world(uint64_t seed, uint64_t steps);
void free_world(struct world *world);
void add_effect(struct world *world, struct leaf leaf);

static inline struct leaf data_for(const struct world *world, uint64_t key, struct scalar scalar)
{
    return made_up(mix(world->seed, key), scalar, world->range, world->is_exact ? 4 : 256);
}

/* NULL if `after` has all that is known in `before`, and did nothing more. */
const char *difference(const struct world *before, const struct world *after);

#endif
