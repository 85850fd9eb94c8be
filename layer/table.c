#include "table.h"

#include "platform/platform.h"

#include <stdlib.h>

enum { FIRST_BUCKET_COUNT = 16 };

struct table {
    struct os_mutex *mutex;
    struct record **buckets;
    size_t bucket_count, record_count;
};

static struct record **bucket_of(const struct table *table, uint64_t key)
{
    return &table->buckets[(key * 0x9e3779b97f4a7c15u >> 32) & (table->bucket_count - 1)];
}

/* Where the record with this key is linked, or would be. */
static struct record **place_of(const struct table *table, uint64_t key)
{
    struct record **place = bucket_of(table, key);

    while (*place && (*place)->key != key)
        place = &(*place)->next;
    return place;
}

/* Without memory the chains merely get longer. */
static void grow(struct table *table)
{
    struct record **old = table->buckets, **buckets = calloc(table->bucket_count * 2, sizeof *old);
    size_t old_count = table->bucket_count;

    if (!buckets)
        return;
    table->buckets = buckets;
    table->bucket_count *= 2;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i]) {
            struct record *record = old[i], **bucket = bucket_of(table, record->key);
            old[i] = record->next;
            record->next = *bucket;
            *bucket = record;
        }
    }
    free(old);
}

struct table *table_create(void)
{
    struct table *table = calloc(1, sizeof *table);

    if (!table)
        return NULL;
    table->mutex = os_mutex_create();
    table->buckets = calloc(FIRST_BUCKET_COUNT, sizeof *table->buckets);
    if (!table->mutex || !table->buckets) {
        table_destroy(table, NULL);
        return NULL;
    }
    table->bucket_count = FIRST_BUCKET_COUNT;
    return table;
}

void table_destroy(struct table *table, void (*abandon)(struct record *record))
{
    if (!table)
        return;
    for (size_t i = 0; i < table->bucket_count; i++) {
        while (table->buckets[i]) {
            struct record *record = table->buckets[i];
            table->buckets[i] = record->next;
            abandon(record);
        }
    }
    if (table->mutex)
        os_mutex_destroy(table->mutex);
    free(table->buckets);
    free(table);
}

bool table_add(struct table *table, uint64_t key, struct record *record)
{
    os_lock(table->mutex);
    struct record **place = place_of(table, key);
    bool is_new = !*place;

    if (is_new) {
        *record = (struct record){.key = key, .references = 1};
        *place = record;
        if (++table->record_count > table->bucket_count)
            grow(table);
    } else {
        (*place)->references++;
    }
    os_unlock(table->mutex);
    return is_new;
}

void *table_find(struct table *table, uint64_t key)
{
    os_lock(table->mutex);
    struct record *record = *place_of(table, key);
    os_unlock(table->mutex);
    return record;
}

void *table_remove(struct table *table, uint64_t key)
{
    os_lock(table->mutex);
    struct record **place = place_of(table, key), *record = *place;

    if (record && --record->references == 0) {
        *place = record->next;
        table->record_count--;
    } else {
        record = NULL;
    }
    os_unlock(table->mutex);
    return record;
}
