/* Records by Vulkan handle, safe to use from any thread. */
#ifndef SPVLINK_LAYER_TABLE_H
#define SPVLINK_LAYER_TABLE_H

#include <stdbool.h>
#include <stdint.h>

/* Out of memory, an item is left out, and its `hh.tbl` is NULL. */
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* The first member of whatever is stored. */
struct record {
    UT_hash_handle hh;
    uint64_t key;
    size_t references;
};

struct table;

/* NULL if memory ran out. */
struct table *table_create(void);

/* Hands the records that remain to `abandon`. `table` may be NULL. */
void table_destroy(struct table *table, void (*abandon)(struct record *record));

/* False if `record` is not stored: memory ran out, or the key is there already and has gained a
 * reference, since a driver may give equal objects one handle. */
bool table_add(struct table *table, uint64_t key, struct record *record);

/* Vulkan forbids destroying an object during a call that uses it, so the record
 * lasts as long as the calling command. */
void *table_find(struct table *table, uint64_t key);

/* Drops a reference, and returns the record if that was its last. */
void *table_remove(struct table *table, uint64_t key);

#endif
