/* Give a module other ids: dense ones, ones that depend only on its content, or both.
 *
 * Canonical ids that need not be dense are spread by a hash of each definition and of the code
 * around it. Like code then has like bytes in different modules, which compress well together.
 */
#include "ir/limits.h"
#include "words/canonical.h"

enum { SPREAD = 1 << 14, NEIGHBOURS = 2 };

/* A definition's new id is its `mark`. Each of these returns the bound. */

static uint32_t number_by_first_mention(const struct sl_listing *listing)
{
    uint32_t bound = 1;
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct sl_listed *item = listing->order[i];
        for (uint32_t at = 1; at < sl_listed_length(item); at++) {
            struct sl_listed *def =
                sl_word_is_id(item, at) ? sl_listed_def(listing, item->words[at]) : NULL;
            if (def && !def->mark)
                def->mark = bound++;
        }
    }
    return bound;
}

static uint32_t preferred_id(const struct sl_listing *listing, const struct sl_listed *item)
{
    const uint32_t index = (uint32_t)(item - listing->items);
    uint32_t hash = item->hash;
    for (uint32_t i = index - SL_MIN(index, NEIGHBOURS);
         (item->inst.flags & SL_LOCAL) && i < SL_MIN(index + NEIGHBOURS + 1, listing->count); i++)
        if (listing->items[i].inst.flags & SL_LOCAL)
            hash = sl_hash(hash, listing->items[i].words[0]);
    return 1 + hash % SPREAD;
}

static uint32_t number_by_content(const struct sl_listing *listing, bool is_dense)
{
    /* Each id leads to the first free one from it on. */
    const uint32_t size = listing->count + (is_dense ? 0 : SPREAD) + 2;
    uint32_t *free_ids = sl_array(listing->arena, uint32_t, size);
    for (uint32_t id = 0; id < size; id++)
        free_ids[id] = id;
    uint32_t bound = 1;
    for (uint32_t i = 0; i < listing->count; i++) {
        struct sl_listed *item = listing->order[i];
        if (!item->inst.id || item->twin != item)
            continue;
        item->mark = sl_find_group(free_ids, is_dense ? bound : preferred_id(listing, item));
        free_ids[item->mark]++;
        bound = SL_MAX(bound, item->mark + 1);
    }
    for (uint32_t i = 0; i < listing->count; i++)
        listing->items[i].mark = listing->items[i].twin->mark;
    return bound;
}

/* An id that nothing defines, as a name may have, gets one that nothing else has. */
static uint32_t apply_numbers(const struct sl_listing *listing, uint32_t bound)
{
    bool has_undefined = false;
    sl_for_each (const struct sl_listed *item, *listing) {
        for (uint32_t at = 1; at < sl_listed_length(item); at++) {
            if (!sl_word_is_id(item, at))
                continue;
            const struct sl_listed *def = sl_listed_def(listing, item->words[at]);
            item->words[at] = def ? def->mark : bound;
            has_undefined |= !def;
        }
    }
    return bound + has_undefined;
}

void sl_renumber(struct sl_arena *scratch, struct sl_binary *binary, uint32_t flags)
{
    struct sl_listing listing = sl_list_binary(scratch, binary);
    if (flags & SPVLINK_CANONICAL_IDS) {
        const bool is_dense =
            (flags & SPVLINK_COMPACT_IDS) || listing.count + SPREAD >= SL_MAX_ID_BOUND;
        sl_sort_declarations(&listing);
        binary->words[SL_BOUND_WORD] =
            apply_numbers(&listing, number_by_content(&listing, is_dense));
        sl_sort_notes(&listing);
    } else {
        binary->words[SL_BOUND_WORD] = apply_numbers(&listing, number_by_first_mention(&listing));
    }
    sl_store_listing(&listing);
}
