#include "world.h"

#include "program.h"

struct cell *find_cell(struct cell *table, uint64_t key)
{
    struct cell *cell;
    HASH_FIND(hh, table, &key, sizeof key, cell);
    return cell;
}

void put_cell(struct cell **table, uint64_t key, struct leaf leaf)
{
    struct cell *cell = find_cell(*table, key);
    if (!cell) {
        cell = allocate(0, sizeof *cell);
        cell->key = key;
        HASH_ADD(hh, *table, key, sizeof key, cell);
    }
    cell->leaf = leaf;
}

void clear_cells(struct cell **table)
{
    struct cell *cell = *table;
    HASH_CLEAR(hh, *table);
    for (struct cell *next; cell; cell = next) {
        next = cell->hh.next;
        free(cell);
    }
}

struct world make_world(uint64_t seed, uint64_t steps)
{
    return (struct world){.seed = seed, .range = 2U << seed % 3, .steps_left = steps};
}

void free_world(struct world *world)
{
    clear_cells(&world->buffers);
    clear_cells(&world->effects);
    clear_cells(&world->outputs);
}

void add_effect(struct world *world, struct leaf leaf)
{
    put_cell(&world->effects, HASH_COUNT(world->effects), leaf);
}

static bool keeps_all(const struct cell *before, struct cell *after)
{
    for (; before; before = before->hh.next) {
        const struct cell *other = find_cell(after, before->key);
        if (before->leaf.is_known &&
            (!other || !other->leaf.is_known || other->leaf.bits != before->leaf.bits))
            return false;
    }
    return true;
}

static bool has_no_others(struct cell *before, const struct cell *after)
{
    while (after && find_cell(before, after->key))
        after = after->hh.next;
    return !after;
}

const char *difference(const struct world *before, const struct world *after)
{
    if (HASH_COUNT(before->effects) != HASH_COUNT(after->effects) ||
        !keeps_all(before->effects, after->effects))
        return "other effects";
    if (!keeps_all(before->buffers, after->buffers) ||
        !has_no_others(before->buffers, after->buffers))
        return "other contents of a buffer";
    return keeps_all(before->outputs, after->outputs) ? NULL : "other outputs";
}
