#include "table.h"

#include "platform/platform.h"

struct table {
    struct os_mutex *mutex;
    struct record *records;
};

static struct record *find(const struct table *table, uint64_t key)
{
    struct record *record;

    HASH_FIND(hh, table->records, &key, sizeof key, record);
    return record;
}

struct table *table_create(void)
{
    struct table *table = calloc(1, sizeof *table);

    if (table && (table->mutex = os_mutex_create()))
        return table;
    free(table);
    return NULL;
}

void table_destroy(struct table *table, void (*abandon)(struct record *record))
{
    if (!table)
        return;
    for (struct record *record; (record = table->records);) {
        HASH_DEL(table->records, record);
        abandon(record);
    }
    os_mutex_destroy(table->mutex);
    free(table);
}

bool table_add(struct table *table, uint64_t key, struct record *record)
{
    *record = (struct record){.key = key, .references = 1};
    os_lock(table->mutex);
    struct record *there = find(table, key);

    if (there)
        there->references++;
    else
        HASH_ADD(hh, table->records, key, sizeof key, record);
    bool is_stored = record->hh.tbl != NULL;
    os_unlock(table->mutex);
    return is_stored;
}

void *table_find(struct table *table, uint64_t key)
{
    os_lock(table->mutex);
    struct record *record = find(table, key);
    os_unlock(table->mutex);
    return record;
}

void *table_remove(struct table *table, uint64_t key)
{
    os_lock(table->mutex);
    struct record *record = find(table, key);

    if (record && --record->references == 0)
        HASH_DEL(table->records, record);
    else
        record = NULL;
    os_unlock(table->mutex);
    return record;
}
