/* Let a consumer read one input lane in place of another that always equals it.
 *
 * Every producer has to write the same value to both, and the consumer has to
 * take them alike: same scalar type, interpolation and rate. The survivor is the
 * first that is at least as precise and as invariant, on both sides. An
 * interpolated x + 0 counts as x, since interpolation loses the sign of a zero.
 */
#include "varyings/substitute.h"
#include "varyings/varyings.h"

static bool is_as_good(uint32_t survivor, uint32_t other)
{
    return !(survivor & ~other & SL_RELAXED) && !(other & ~survivor & SL_INVARIANT);
}

static uint32_t vertex_count(const struct sl_stage *consumer, const struct sl_slot *slot)
{
    const struct sl_variable *variable = sl_variable_of(consumer->sides[SL_INPUTS], slot);
    const struct sl_inst *type = sl_pointee(consumer->m, sl_def(consumer->m, variable->id));
    return variable->arrayed ? sl_part_count(consumer->m, type) : SL_NONE;
}

static bool can_stand_for(struct sl_content *const *contents, const struct sl_stage *consumer,
                          const struct sl_slot *survivor, const struct sl_slot *slot)
{
    if (survivor->scalar != slot->scalar || !is_as_good(survivor->qualifiers, slot->qualifiers) ||
        ((survivor->qualifiers ^ slot->qualifiers) & (SL_INTERPOLATION | SL_RATE)))
        return false;
    sl_for_each_value (const struct sl_stage *producer, consumer->facing[SL_INPUTS].partners) {
        const struct sl_content *a = sl_content_for(contents, producer, survivor);
        const struct sl_content *b = sl_content_for(contents, producer, slot);
        if (!a || !b || a->first_equal != b->first_equal)
            return false;
        const struct sl_slot *x = sl_facing_slot(producer->sides[SL_OUTPUTS], survivor);
        const struct sl_slot *y = sl_facing_slot(producer->sides[SL_OUTPUTS], slot);
        if (!x || !y || !is_as_good(x->qualifiers, y->qualifiers))
            return false;
    }
    return sl_is_replaceable(consumer, survivor) &&
           vertex_count(consumer, survivor) == vertex_count(consumer, slot);
}

/* The best of the slots that can stand for this one: none can stand for it in
 * turn, unless they are as good as each other and it comes first. */
static struct sl_substitute find_survivor(struct sl_content *const *contents,
                                          const struct sl_stage *consumer,
                                          const struct sl_slot *slot)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    sl_for_each_value (const struct sl_stage *producer, consumer->facing[SL_INPUTS].partners) {
        const struct sl_content *content = sl_content_for(contents, producer, slot);
        if (!content || !content->has_equal)
            return (struct sl_substitute){0};
    }
    const struct sl_slot *best = slot;
    for (const struct sl_slot *other = inputs->slots.items;
         other < inputs->slots.items + inputs->slots.count; other++)
        if (other != best && can_stand_for(contents, consumer, other, best) &&
            (other->index < best->index || !can_stand_for(contents, consumer, best, other)))
            best = other;
    return (struct sl_substitute){.survivor = best == slot ? NULL : best};
}

bool sl_merge_duplicates(const struct sl_boundary *boundary)
{
    return sl_substitute_inputs(boundary, true, find_survivor);
}
