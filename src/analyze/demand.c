/* Which of a stage's outputs something needs: a later stage, fixed function,
 * transform feedback, or the caller. What cannot be seen needs everything. */
#include "analyze/needs.h"

#include "ir/types.h"

static const sl_mask nothing = {0, 0};

bool sl_absent_consumer_has(const spvlink_consumer *consumer, const struct sl_slot *slot, bool live)
{
    if (!live && consumer->declares_everything)
        return true;
    for (size_t i = 0; i < consumer->location_count; i++) {
        const spvlink_consumer_location *entry = &consumer->locations[i];
        const uint32_t components = entry->live | (live ? 0U : entry->declared);
        if (entry->location == slot->index / 4U && (components >> slot->index % 4 & 1))
            return true;
    }
    return false;
}

/* An array that a specialization constant sizes may grow over any later location. */
static bool may_read_by_growth(const struct sl_interface *inputs, const struct sl_variable *output,
                               const struct sl_slot *slot)
{
    sl_for_each (const struct sl_variable *input, inputs->variables) {
        if (!input->slot_count || input->gone || !sl_any(input->live))
            continue;
        const uint32_t first = sl_slots_of(inputs, input)->index;
        if (!sl_find_slot(inputs, slot->index, slot->qualifiers) && input->grows &&
            first < slot->index)
            return true;
        if (output->grows && first > slot->index)
            return true;
    }
    return false;
}

static bool reads_slot(const struct sl_interface *inputs, const struct sl_variable *output,
                       const struct sl_slot *slot)
{
    const struct sl_slot *facing = sl_facing_slot(inputs, slot);
    if (facing && sl_slot_is_live(inputs, facing))
        return true;
    return (output->grows || inputs->grows) && may_read_by_growth(inputs, output, slot);
}

static bool slot_is_demanded(const struct sl_stage *stage, const struct sl_variable *output,
                             const struct sl_slot *slot)
{
    const uint32_t location = slot->index / 4U;
    if (sl_passage_of(stage->m, SL_OUTPUTS) == SL_ATTACHMENTS) {
        const bool second = slot->qualifiers & SL_SECOND_SOURCE;
        return location >= SL_COLOR_TARGETS || output->grows ||
               (stage->demands.colors[location][second] >> slot->index % 4 & 1);
    }
    if (stage->demands.absent_consumer)
        return output->grows || sl_absent_consumer_has(stage->demands.absent_consumer, slot, true);
    sl_for_each_value (struct sl_stage *partner, stage->facing[SL_OUTPUTS].partners)
        if (reads_slot(partner->sides[SL_INPUTS], output, slot))
            return true;
    return false;
}

static sl_mask fixed_function_lanes(const struct sl_stage *stage, const struct sl_builtin *output)
{
    const sl_mask all = sl_first(output->leaves);
    switch (output->builtin) {
    case SpvBuiltInPosition:
    case SpvBuiltInClipDistance:
    case SpvBuiltInCullDistance:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInPrimitiveShadingRateKHR:
        return stage->demands.rasterizes ? all : nothing;
    case SpvBuiltInPointSize:
        return stage->demands.draws_points ? all : nothing;
    case SpvBuiltInPrimitiveId:
        /* A consumer that we cannot change still has to find it written. */
        return stage->demands.absent_consumer ? all : nothing;
    case SpvBuiltInTessLevelOuter:
        return sl_mask_of(stage->demands.tess_levels[SL_OUTER_LEVELS]);
    case SpvBuiltInTessLevelInner:
        return sl_mask_of(stage->demands.tess_levels[SL_INNER_LEVELS]);
    default:
        return all;
    }
}

/* Built-ins match by meaning, whether they are loose or in a block. */
static sl_mask consumer_lanes(const struct sl_stage *consumer, const struct sl_builtin *output,
                              bool same_leaves)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    sl_mask lanes = nothing;
    sl_for_each (const struct sl_builtin *input, inputs->builtins) {
        if (input->builtin != output->builtin)
            continue;
        lanes = sl_or(lanes, sl_builtin_lanes(inputs, input));
        same_leaves &= !(sl_def(consumer->m, input->type)->flags & SL_OVERLAID);
    }
    return same_leaves || !sl_any(lanes) ? lanes : sl_first(output->leaves);
}

static bool absent_consumer_reads(const spvlink_consumer *consumer, uint32_t builtin)
{
    const struct sl_enumerant *known = sl_find_enumerant(&sl_builtins, builtin);
    for (size_t i = 0; known && i < consumer->live_builtin_count; i++)
        if (consumer->live_builtins[i] && !strcmp(consumer->live_builtins[i], known->name))
            return true;
    return false;
}

static sl_mask builtin_demand(const struct sl_stage *stage, const struct sl_builtin *output)
{
    const bool same_leaves = !(sl_def(stage->m, output->type)->flags & SL_OVERLAID);
    sl_mask lanes = fixed_function_lanes(stage, output);
    if (stage->demands.absent_consumer &&
        absent_consumer_reads(stage->demands.absent_consumer, output->builtin))
        lanes = sl_first(output->leaves);
    sl_for_each_value (struct sl_stage *partner, stage->facing[SL_OUTPUTS].partners)
        lanes = sl_or(lanes, consumer_lanes(partner, output, same_leaves));
    return sl_up(sl_and(lanes, sl_first(output->leaves)), output->first_leaf);
}

static sl_mask payload_demand(const struct sl_stage *task, const struct sl_variable *payload)
{
    sl_mask lanes = task->demands.absent_consumer ? sl_first(payload->leaves) : nothing;
    sl_for_each_value (const struct sl_stage *mesh, task->facing[SL_OUTPUTS].partners) {
        const struct sl_interface *inputs = mesh->sides[SL_INPUTS];
        const struct sl_variable *read =
            inputs->payload == SL_NONE ? NULL : &inputs->variables.items[inputs->payload];
        /* Before SPIR-V 1.4 an entry point need not list its payload. */
        if (read ? !sl_same_shape(task->m, payload->type, mesh->m, read->type)
                 : mesh->m->version < SL_VERSION_1_4)
            return sl_first(payload->leaves);
        if (read)
            lanes = sl_or(lanes, read->live);
    }
    return lanes;
}

static sl_mask variable_demand(const struct sl_stage *stage, uint32_t v)
{
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    const struct sl_variable *variable = &outputs->variables.items[v];
    if (stage->facing[SL_OUTPUTS].is_open || sl_contains(stage->demands.kept, variable->id))
        return sl_first(variable->leaves);
    if (!variable->is_builtin && !variable->slot_count)
        return payload_demand(stage, variable);

    sl_mask lanes = variable->captured;
    const struct sl_slot *slots = sl_slots_of(outputs, variable);
    for (uint32_t i = 0; i < variable->slot_count; i++)
        if (slot_is_demanded(stage, variable, &slots[i]))
            lanes = sl_or(lanes, sl_leaf(slots[i].leaf));
    for (uint32_t i = 0; variable->is_builtin && i < outputs->builtins.count; i++)
        if (outputs->builtins.items[i].variable == v)
            lanes = sl_or(lanes, builtin_demand(stage, &outputs->builtins.items[i]));
    return lanes;
}

void sl_update_demand(struct sl_stage *stage)
{
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    for (uint32_t v = 0; v < outputs->variables.count; v++) {
        struct sl_variable *variable = &outputs->variables.items[v];
        const sl_mask demand = variable->gone ? nothing : variable_demand(stage, v);
        if (!sl_same(demand, variable->live))
            stage->analyses &= ~(unsigned)(SL_NEEDS | SL_LANES);
        variable->live = demand;
    }
}
