/* Finds the outputs that are constant, and those that equal one another.
 *
 * An ordered output is traced from each emit or exit. One that invocations share
 * has no order: it is constant if all its stores agree, and two are equal if each
 * has one store, of one value, to one vertex, in one block.
 */
#include "varyings/substitute.h"

#include "analyze/numbering.h"
#include "analyze/view.h"
#include "varyings/readings.h"

/* Past this, outputs are not compared with each other. */
enum { MOST_SLOTS = 512 };

static bool is_always_interpolated(const struct sl_stage *producer,
                                   const struct sl_variable *output)
{
    const struct sl_slot *slots = sl_slots_of(producer->sides[SL_OUTPUTS], output);
    sl_for_each_value (const struct sl_stage *consumer, producer->facing[SL_OUTPUTS].partners) {
        for (uint32_t i = 0; i < output->slot_count; i++) {
            const struct sl_slot *input = sl_facing_slot(consumer->sides[SL_INPUTS], &slots[i]);
            if (input && (!sl_is_interpolated(consumer, input) || consumer->m->has_float_controls))
                return false;
        }
    }
    return true;
}

static bool are_equal(const struct sl_readings *a, const struct sl_readings *b)
{
    if (!a || !b || !a->each || !b->each || a->count != b->count ||
        a->count - 1 >= SL_MOST_READINGS || a->segment != b->segment || a->segment == SL_NONE ||
        a->vertex != b->vertex)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->each[i].kind == SL_ORIGIN_UNKNOWN || a->each[i].kind != b->each[i].kind ||
            a->each[i].bits != b->each[i].bits)
            return false;
    return true;
}

static struct sl_content *find_contents(struct sl_stage *producer, bool with_duplicates)
{
    struct sl_arena *scratch = &producer->m->context->scratch;
    const struct sl_interface *outputs = producer->sides[SL_OUTPUTS];
    struct sl_content *contents = sl_zeroed(scratch, struct sl_content, outputs->slots.count);
    struct sl_view view = sl_open_view(producer);
    const struct sl_values *values = sl_values_of(&view);
    const struct sl_readings **of_slot =
        sl_zeroed(scratch, const struct sl_readings *, outputs->slots.count);
    struct sl_numbering *numbering = NULL;
    if (with_duplicates && outputs->slots.count <= MOST_SLOTS) {
        numbering = sl_zeroed(scratch, struct sl_numbering, 1);
        numbering->arena = scratch;
    }

    sl_for_each (struct sl_variable *variable, outputs->variables) {
        const struct sl_inquiry inquiry = {values, numbering,
                                           numbering && is_always_interpolated(producer, variable)};
        const struct sl_readings *of_leaf =
            sl_find_readings(producer, &inquiry, variable, numbering);
        for (uint32_t i = variable->first_slot;
             of_leaf && i < variable->first_slot + variable->slot_count; i++)
            of_slot[i] = &of_leaf[outputs->slots.items[i].leaf];
    }
    for (uint32_t i = 0; i < outputs->slots.count; i++) {
        if (of_slot[i] && of_slot[i]->merged.kind != SL_ORIGIN_VALUE)
            contents[i].origin = of_slot[i]->merged;
        contents[i].first_equal = numbering ? 0 : i;
        while (contents[i].first_equal < i &&
               !are_equal(of_slot[contents[i].first_equal], of_slot[i]))
            contents[i].first_equal++;
        if (contents[i].first_equal < i)
            contents[i].has_equal = contents[contents[i].first_equal].has_equal = true;
    }
    sl_close_view(&view);
    return contents;
}

struct sl_content **sl_find_contents(const struct sl_boundary *boundary, bool with_duplicates)
{
    const sl_stage_list *producers = &boundary->stages[SL_OUTPUTS];
    struct sl_content **contents =
        sl_array(&producers->items[0]->m->context->scratch, struct sl_content *, producers->count);
    for (uint32_t index = 0; index < producers->count; index++)
        contents[index] = find_contents(producers->items[index], with_duplicates);
    return contents;
}
