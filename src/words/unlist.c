/* Take off each entry point's list the variables that no function of its call tree names.
 *
 * The stage computes the same, but its interface is smaller: it may no longer match its neighbours,
 * and an unread SampleId no longer forces sample shading. The variables stay declared.
 */
#include "words/listing.h"

struct search {
    const struct sl_listing *listing;
    uint32_t mark;
    SL_VECTOR(const struct sl_listed *) stack;
};

static void reach(struct search *s, struct sl_listed *def)
{
    if (!def || def->mark == s->mark ||
        (def->inst.op != SpvOpFunction && (def->inst.flags & SL_LOCAL)))
        return;
    def->mark = s->mark;
    sl_push(s->listing->arena, s->stack, def);
}

static void mark_uses(struct search *s, const struct sl_inst *entry)
{
    const struct sl_listed *end = s->listing->items + s->listing->count;
    reach(s, sl_listed_def(s->listing, sl_arg(entry, 1)));
    while (s->stack.count) {
        const struct sl_listed *item = s->stack.items[--s->stack.count];
        do {
            for (uint32_t at = item->head; at < sl_listed_length(item); at++)
                reach(s, sl_operand_def(s->listing, item, at));
        } while ((item->inst.flags & SL_LOCAL) && item->inst.op != SpvOpFunctionEnd &&
                 ++item < end);
    }
}

void sl_unlist_unused(struct sl_arena *scratch, struct sl_binary *binary)
{
    const struct sl_listing listing = sl_list_binary(scratch, binary);
    struct search s = {.listing = &listing};
    for (uint32_t i = 0; i < listing.count; i++) {
        struct sl_inst *entry = &listing.items[i].inst;
        if (entry->op != SpvOpEntryPoint)
            continue;
        s.mark++;
        mark_uses(&s, entry);
        uint32_t kept = SL_MIN(listing.items[i].first_id, entry->count);
        for (uint32_t at = kept; at < entry->count; at++) {
            const struct sl_listed *variable = sl_listed_def(&listing, entry->args[at]);
            if (variable && variable->mark == s.mark)
                entry->args[kept++] = entry->args[at];
        }
        entry->count = (uint16_t)kept;
    }
    sl_store_listing(&listing);
}
