/* Joins liveness to a stage's interface: demanded outputs in, needed inputs out. */
#include "analyze/needs.h"

#include "ir/notes.h"
#include "ir/types.h"

static sl_mask *root_demands(const struct sl_stage *stage, const struct sl_flow *flow)
{
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    sl_mask *demands = sl_zeroed(&stage->m->context->scratch, sl_mask, flow->outward_roots);

    /* An output that the entry point fails to list is not ours to judge. */
    for (uint32_t r = 0; r < flow->outward_roots; r++)
        if (sl_root_storage(&flow->roots.items[r]) == SpvStorageClassOutput ||
            sl_has_kind(stage->m, SPVLINK_STAGE_TASK))
            demands[r] = sl_first(SL_MAX_LEAVES);
    sl_for_each (const struct sl_variable *variable, outputs->variables) {
        const uint32_t r = sl_global_root(flow, variable->id);
        if (r >= flow->outward_roots || variable->gone || !variable->leaves)
            continue;
        const uint32_t leaves = flow->places.items[flow->roots.items[r].place].leaves;
        demands[r] = sl_repeat(variable->live, variable->leaves, leaves / variable->leaves);
    }
    return demands;
}

/* lavapipe misplaces a mesh stage's outputs if one of several locations is only partly written.
 * So its dead stores stay, without their values, until it is taken apart. */
static void keep_mesh_outputs_written(const struct sl_stage *stage, struct sl_liveness *live)
{
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    sl_for_each (const struct sl_variable *variable, outputs->variables)
        if (!variable->gone && sl_any(variable->live) && sl_spans_locations(outputs, variable))
            sl_keep_stores(live, sl_global_root(live->flow, variable->id));
}

/* An input has no order and no demands, so what is live of it is what is read. */
static sl_mask leaves_read(const struct sl_liveness *live, uint32_t root)
{
    return root < live->flow->outward_roots ? live->read[root]
                                            : sl_live_lanes(live, live->first_root + root);
}

static void record_reads(const struct sl_liveness *live, struct sl_interface *interface,
                         enum sl_side side)
{
    sl_for_each (struct sl_variable *variable, interface->variables) {
        const uint32_t r = variable->gone ? SL_NONE : sl_global_root(live->flow, variable->id);
        const sl_mask read =
            r == SL_NONE ? sl_mask_of(0) : sl_overlay(leaves_read(live, r), variable->leaves);
        *(side == SL_INPUTS ? &variable->live : &variable->read_back) = read;
    }
}

/* The leaves of an input that are decorated Sample. */
static sl_mask sample_leaves(const struct sl_interface *inputs, const struct sl_variable *input)
{
    sl_mask leaves = sl_first(input->is_builtin ? input->leaves : 0);
    for (uint32_t i = 0; i < input->slot_count; i++)
        if (sl_slots_of(inputs, input)[i].qualifiers & SL_SAMPLE)
            leaves = sl_or(leaves, sl_leaf(sl_slots_of(inputs, input)[i].leaf));
    return leaves;
}

/* Reading a Sample input makes the whole shader run per sample, so one read stays.
 * Returns its node, or SL_NONE if a live read sees to that or there is none. */
static uint32_t find_sample_anchor(const struct sl_liveness *live,
                                   const struct sl_interface *inputs)
{
    const struct sl_flow *flow = live->flow;
    uint32_t anchor = SL_NONE;
    sl_for_each (const struct sl_variable *input, inputs->variables) {
        if (!(input->qualifiers & SL_SAMPLE))
            continue;
        const sl_mask leaves = sample_leaves(inputs, input);
        if (sl_any(sl_and(leaves, input->live)))
            return SL_NONE;
        const uint32_t root = sl_global_root(flow, input->id);
        for (uint32_t a = 1; a < flow->accesses.count && anchor == SL_NONE; a++) {
            const struct sl_access *access = &flow->accesses.items[a];
            const struct sl_place *place = sl_place_of(flow, access);
            if (place->root == root && access->kind == SL_ACCESS_LOAD &&
                !live->values->skipped[access->segment] &&
                sl_any(sl_and(sl_place_leaves(place), leaves)))
                anchor = access->node;
        }
    }
    return anchor;
}

/* With several entry points no input is mapped, so every such read stays. */
static void keep_sample_reads(struct sl_liveness *live)
{
    const struct sl_flow *flow = live->flow;
    const struct sl_module *m = flow->m;
    for (uint32_t a = 1; a < flow->accesses.count; a++) {
        const struct sl_access *access = &flow->accesses.items[a];
        const struct sl_inst *variable = sl_root_of(flow, access)->variable;
        if (access->kind == SL_ACCESS_LOAD &&
            sl_root_storage(sl_root_of(flow, access)) == SpvStorageClassInput &&
            (sl_has_decoration(m, variable->id, SpvDecorationSample) ||
             sl_any_member_has(m, sl_without_arrays(m, sl_pointee(m, variable))->id,
                               SpvDecorationSample)))
            sl_demand_node(live, access->node);
    }
}

struct sl_liveness *sl_find_needs(struct sl_stage *stage, const struct sl_values *values,
                                  bool explains)
{
    struct sl_liveness *live = sl_start_liveness(values, explains);
    sl_demand_roots(live, root_demands(stage, values->flow));
    if (stage->m->stage == SPVLINK_STAGE_MESH)
        keep_mesh_outputs_written(stage, live);
    if (stage->m->entries.count > 1 && sl_kind_has(stage->m, SL_RUNS_PER_FRAGMENT))
        keep_sample_reads(live);
    sl_solve_liveness(live);
    record_reads(live, stage->sides[SL_INPUTS], SL_INPUTS);

    const uint32_t anchor = sl_kind_has(stage->m, SL_RUNS_PER_FRAGMENT)
                                ? find_sample_anchor(live, stage->sides[SL_INPUTS])
                                : SL_NONE;
    if (anchor != SL_NONE) {
        sl_demand_node(live, anchor);
        sl_solve_liveness(live);
        record_reads(live, stage->sides[SL_INPUTS], SL_INPUTS);
    }
    record_reads(live, stage->sides[SL_OUTPUTS], SL_OUTPUTS);
    stage->analyses = (stage->analyses & ~(unsigned)SL_LANES) | SL_NEEDS;
    return live;
}
