/* The hash table keeps its order of insertion, so the first entry is the one used longest ago. */
#include "cache.h"

#include "platform/platform.h"
#include "table.h"

struct cached {
    struct record record; /* being in the table counts as a reference */
    spvlink_vk_result *prepared;
    size_t code_size;
};

struct cache {
    struct os_mutex *mutex;
    struct record *entries;
    size_t code_size;
};

struct cache *cache_create(void)
{
    struct cache *cache = calloc(1, sizeof *cache);

    if (cache && (cache->mutex = os_mutex_create()))
        return cache;
    free(cache);
    return NULL;
}

static void release(struct cached *entry)
{
    if (--entry->record.references)
        return;
    spvlink_vk_destroy(entry->prepared);
    free(entry);
}

static void take_out(struct cache *cache, struct cached *entry)
{
    struct record *record = &entry->record;

    HASH_DEL(cache->entries, record);
    cache->code_size -= entry->code_size;
}

static void evict_oldest(struct cache *cache)
{
    struct cached *oldest = (struct cached *)cache->entries;

    take_out(cache, oldest);
    release(oldest);
}

/* Without memory the entry is left out, and the table's reference goes. */
static void put_last(struct cache *cache, struct cached *entry)
{
    struct record *record = &entry->record;

    HASH_ADD(hh, cache->entries, key, sizeof record->key, record);
    if (record->hh.tbl)
        cache->code_size += entry->code_size;
    else
        record->references--;
}

void cache_destroy(struct cache *cache)
{
    if (!cache)
        return;
    while (cache->entries)
        evict_oldest(cache);
    os_mutex_destroy(cache->mutex);
    free(cache);
}

struct cached *cache_find(struct cache *cache, uint64_t key)
{
    struct record *record;

    os_lock(cache->mutex);
    HASH_FIND(hh, cache->entries, &key, sizeof key, record);
    if (record) {
        record->references++;
        take_out(cache, (struct cached *)record);
        put_last(cache, (struct cached *)record);
    }
    os_unlock(cache->mutex);
    return (struct cached *)record;
}

struct cached *cache_add(struct cache *cache, uint64_t key, spvlink_vk_result *prepared)
{
    const spvlink_vk_link *link = spvlink_vk_details(prepared);
    struct cached *entry = link ? malloc(sizeof *entry) : NULL;

    if (!entry) {
        spvlink_vk_destroy(prepared);
        return NULL;
    }
    *entry = (struct cached){.record = {.key = key, .references = 2}, .prepared = prepared};
    for (size_t i = 0; i < link->stage_count; i++)
        entry->code_size += link->stages[i].word_count * sizeof(uint32_t);

    os_lock(cache->mutex);
    while (cache->entries && (HASH_COUNT(cache->entries) >= CACHE_ENTRY_LIMIT ||
                              cache->code_size + entry->code_size > CACHE_CODE_LIMIT))
        evict_oldest(cache);
    put_last(cache, entry);
    os_unlock(cache->mutex);
    return entry;
}

const spvlink_vk_result *cache_read(const struct cached *loan)
{
    return loan ? loan->prepared : NULL;
}

void cache_give_back(struct cache *cache, struct cached *loan)
{
    if (!loan)
        return;
    os_lock(cache->mutex);
    release(loan);
    os_unlock(cache->mutex);
}
