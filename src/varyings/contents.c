/* Finds the outputs that are constant, and those that equal one another.
 *
 * An ordered output is traced from each emit or exit. One that invocations share
 * has no order: it is constant if all its stores agree, and two are equal if each
 * has one store, of one value, to one vertex, in one block.
 */
#include "varyings/substitute.h"

#include "analyze/numbering.h"
#include "analyze/view.h"

/* Past these, outputs are not compared with each other. */
enum { MOST_READINGS = 32, MOST_SLOTS = 512 };

/* What one leaf holds at each place where it counts. */
struct history {
    struct sl_origin merged;
    struct sl_origin *readings; /* NULL if they are not needed */
    uint32_t count;
    uint32_t segment, vertex; /* of a shared output's last store */
};

static void add_reading(struct history *history, struct sl_origin origin)
{
    history->merged = history->count ? sl_either_origin(history->merged, origin) : origin;
    if (history->readings && history->count < MOST_READINGS)
        history->readings[history->count] = origin;
    history->count++;
}

static void read_ordered(const struct sl_inquiry *inquiry, uint32_t root,
                         const struct sl_variable *variable, struct history *histories)
{
    const struct sl_flow *flow = inquiry->values->flow;
    for (uint32_t i = 1; i < flow->accesses.count; i++) {
        const struct sl_access *access = &flow->accesses.items[i];
        if (access->kind != SL_ACCESS_OUTPUT || sl_place_of(flow, access)->root != root ||
            inquiry->values->skipped[access->segment])
            continue;
        sl_for_each_lane (leaf, variable->live)
            add_reading(&histories[leaf], sl_reaching_origin(inquiry, access, leaf));
    }
}

static void read_shared(const struct sl_inquiry *inquiry, uint32_t root,
                        struct sl_variable *variable, struct history *histories)
{
    const struct sl_flow *flow = inquiry->values->flow;
    for (uint32_t i = flow->roots.items[root].last_store; i; i = flow->accesses.items[i].next) {
        const struct sl_access *store = &flow->accesses.items[i];
        const struct sl_place *place = sl_place_of(flow, store);
        const struct sl_use use = {sl_inst_of(flow, store->node), variable, SL_OUTPUTS};
        struct sl_path path;
        const bool has_path = sl_find_path(flow->m, &use, &path);
        for (uint32_t lane = 0; lane < place->leaves; lane++) {
            const sl_mask leaves = sl_overlay(sl_up(place->starts, lane), variable->leaves);
            const bool is_certain =
                has_path && !sl_any(sl_without(leaves, sl_leaf(sl_next_lane(leaves, 0))));
            sl_for_each_lane (leaf, sl_and(leaves, variable->live)) {
                add_reading(&histories[leaf], sl_stored_origin(inquiry, store, lane));
                histories[leaf].segment =
                    is_certain && histories[leaf].count == 1 ? store->segment : SL_NONE;
                histories[leaf].vertex = path.vertex;
            }
        }
    }
}

static bool is_always_interpolated(const struct sl_stage *producer,
                                   const struct sl_variable *output)
{
    const struct sl_slot *slots = sl_slots_of(producer->sides[SL_OUTPUTS], output);
    for (uint32_t c = 0; c < producer->facing[SL_OUTPUTS].partners.count; c++) {
        const struct sl_stage *consumer = producer->facing[SL_OUTPUTS].partners.items[c];
        for (uint32_t i = 0; i < output->slot_count; i++) {
            const struct sl_slot *input = sl_facing_slot(consumer->sides[SL_INPUTS], &slots[i]);
            if (input && (!sl_is_interpolated(consumer, input) || consumer->m->has_float_controls))
                return false;
        }
    }
    return true;
}

/* By leaf. NULL if nothing can be said. */
static struct history *find_histories(const struct sl_stage *stage, const struct sl_values *values,
                                      struct sl_variable *variable, struct sl_numbering *numbering)
{
    struct sl_arena *scratch = &stage->m->context->scratch;
    if (variable->gone || !variable->slot_count ||
        (sl_def(stage->m, variable->type)->flags & SL_OVERLAID))
        return NULL;
    const uint32_t r = sl_global_root(values->flow, variable->id);
    const struct sl_root *root = &values->flow->roots.items[r];
    if (root->escapes || (!root->ordered && (root->variable->count > SL_INITIALIZER ||
                                             !sl_kind_has(stage->m, SL_SHARES_OUTPUTS))))
        return NULL;

    struct history *histories = sl_zeroed(scratch, struct history, variable->leaves);
    sl_for_each_lane (leaf, variable->live) {
        histories[leaf].merged.kind = SL_ORIGIN_UNDEFINED;
        if (numbering && !(variable->qualifiers & SL_OTHER_STREAM))
            histories[leaf].readings = sl_array(scratch, struct sl_origin, MOST_READINGS);
    }
    const struct sl_inquiry inquiry = {values, numbering,
                                       numbering && is_always_interpolated(stage, variable)};
    if (root->ordered)
        read_ordered(&inquiry, r, variable, histories);
    else
        read_shared(&inquiry, r, variable, histories);
    return histories;
}

static bool are_equal(const struct history *a, const struct history *b)
{
    if (!a || !b || !a->readings || !b->readings || a->count != b->count ||
        a->count - 1 >= MOST_READINGS || a->segment != b->segment || a->segment == SL_NONE ||
        a->vertex != b->vertex)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->readings[i].kind == SL_ORIGIN_UNKNOWN ||
            a->readings[i].kind != b->readings[i].kind ||
            a->readings[i].bits != b->readings[i].bits)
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
    const struct history **of_slot =
        sl_zeroed(scratch, const struct history *, outputs->slots.count);
    struct sl_numbering *numbering = NULL;
    if (with_duplicates && outputs->slots.count <= MOST_SLOTS) {
        numbering = sl_zeroed(scratch, struct sl_numbering, 1);
        numbering->arena = scratch;
    }

    for (uint32_t v = 0; v < outputs->variables.count; v++) {
        struct sl_variable *variable = &outputs->variables.items[v];
        const struct history *histories = find_histories(producer, values, variable, numbering);
        for (uint32_t i = variable->first_slot;
             histories && i < variable->first_slot + variable->slot_count; i++)
            of_slot[i] = &histories[outputs->slots.items[i].leaf];
    }
    for (uint32_t i = 0; i < outputs->slots.count; i++) {
        if (of_slot[i] && of_slot[i]->merged.kind != SL_ORIGIN_VALUE)
            contents[i].origin = of_slot[i]->merged;
        contents[i].first_equal = numbering ? 0 : i;
        while (contents[i].first_equal < i &&
               !are_equal(of_slot[contents[i].first_equal], of_slot[i]))
            contents[i].first_equal++;
    }
    sl_end_pass(&view, true);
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
