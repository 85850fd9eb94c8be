#include "varyings/readings.h"

#include "ir/types.h"

static void add_reading(struct sl_readings *readings, struct sl_origin origin)
{
    readings->merged = readings->count ? sl_either_origin(readings->merged, origin) : origin;
    if (readings->each && readings->count < SL_MOST_READINGS)
        readings->each[readings->count] = origin;
    readings->count++;
}

static void read_ordered(const struct sl_inquiry *inquiry, uint32_t root,
                         const struct sl_variable *variable, struct sl_readings *of_leaf)
{
    const struct sl_flow *flow = inquiry->values->flow;
    for (uint32_t i = 1; i < flow->accesses.count; i++) {
        const struct sl_access *access = &flow->accesses.items[i];
        if (access->kind != SL_ACCESS_OUTPUT || sl_place_of(flow, access)->root != root ||
            inquiry->values->skipped[access->segment])
            continue;
        sl_for_each_lane (leaf, variable->live)
            add_reading(&of_leaf[leaf], sl_reaching_origin(inquiry, access, leaf));
    }
}

static void read_shared(const struct sl_inquiry *inquiry, uint32_t root,
                        struct sl_variable *variable, struct sl_readings *of_leaf)
{
    const struct sl_flow *flow = inquiry->values->flow;
    for (uint32_t i = flow->roots.items[root].last_store; i; i = flow->accesses.items[i].next) {
        const struct sl_access *store = &flow->accesses.items[i];
        const struct sl_place *place = sl_place_of(flow, store);
        const struct sl_use use = {sl_inst_of(flow, store->node), variable, SL_OUTPUTS};
        struct sl_path path;
        const bool has_path = sl_find_path(flow->m, &use, &path);
        for (uint32_t lane = 0; lane < place->leaves; lane++) {
            const sl_mask leaves =
                sl_overlay(sl_lanes_in_root(place, sl_leaf(lane)), variable->leaves);
            const bool is_certain =
                has_path && !sl_any(sl_without(leaves, sl_leaf(sl_next_lane(leaves, 0))));
            sl_for_each_lane (leaf, sl_and(leaves, variable->live)) {
                add_reading(&of_leaf[leaf], sl_stored_origin(inquiry, store, lane));
                of_leaf[leaf].segment =
                    is_certain && of_leaf[leaf].count == 1 ? store->segment : SL_NONE;
                of_leaf[leaf].vertex = path.vertex;
            }
        }
    }
}

struct sl_readings *sl_find_readings(const struct sl_stage *stage, const struct sl_inquiry *inquiry,
                                     struct sl_variable *variable, bool with_each)
{
    const struct sl_values *values = inquiry->values;
    struct sl_arena *scratch = &stage->m->context->scratch;
    if (variable->gone || !variable->slot_count ||
        (sl_def(stage->m, variable->type)->flags & SL_OVERLAID))
        return NULL;
    const uint32_t r = sl_global_root(values->flow, variable->id);
    const struct sl_root *root = &values->flow->roots.items[r];
    if (root->escapes || (!root->ordered && (root->variable->count > SL_INITIALIZER ||
                                             !sl_kind_has(stage->m, SL_SHARES_OUTPUTS))))
        return NULL;

    struct sl_readings *of_leaf = sl_zeroed(scratch, struct sl_readings, variable->leaves);
    sl_for_each_lane (leaf, variable->live) {
        of_leaf[leaf].merged.kind = SL_ORIGIN_UNDEFINED;
        if (with_each && !(variable->qualifiers & SL_OTHER_STREAM))
            of_leaf[leaf].each = sl_array(scratch, struct sl_origin, SL_MOST_READINGS);
    }
    if (root->ordered)
        read_ordered(inquiry, r, variable, of_leaf);
    else
        read_shared(inquiry, r, variable, of_leaf);
    return of_leaf;
}
