/* The prepared pipelines that a device met last. Safe to use from any thread. */
#ifndef SPVLINK_LAYER_CACHE_H
#define SPVLINK_LAYER_CACHE_H

#include <spvlink/vulkan.h>

enum { CACHE_ENTRY_LIMIT = 256, CACHE_CODE_LIMIT = 4 << 20 /* bytes of the original modules */ };

struct cache;

/* NULL if memory ran out. */
struct cache *cache_create(void);

/* `cache` may be NULL. */
void cache_destroy(struct cache *cache);

/* Each of these returns a loan, or NULL, which lasts until it is given back. */
struct cached *cache_find(struct cache *cache, uint64_t key);
/* Takes over `prepared`. */
struct cached *cache_add(struct cache *cache, uint64_t key, spvlink_vk_result *prepared);

/* `loan` may be NULL. */
const spvlink_vk_result *cache_read(const struct cached *loan);
void cache_give_back(struct cache *cache, struct cached *loan);

#endif
