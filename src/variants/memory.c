/* What variables hold, and what crosses between stages. Any store may reach any load. */
#include "variants/planner.h"

#include "analyze/needs.h"
#include "analyze/roots.h"
#include "ir/limits.h"
#include "ir/pointers.h"
#include "ir/types.h"

static uint32_t give_nodes(struct sl_contents *contents, const struct sl_inst *type, uint32_t first)
{
    contents->type = type;
    contents->is_whole |= !type->leaves || (type->flags & SL_OVERLAID);
    contents->first = first;
    contents->count = contents->is_whole ? 1 : (type->leaves + 3U) / 4;
    return first + contents->count;
}

uint32_t sl_plan_contents(struct sl_planner *p, struct sl_planned_stage *s, uint32_t first)
{
    const struct sl_module *m = s->m;
    s->contents = sl_zeroed(p->scratch, struct sl_contents, m->ids.count);
    for (uint32_t id = 1; id < m->ids.count; id++) {
        const struct sl_inst *inst = sl_def(m, id);
        if (inst->op == SpvOpVariable && (inst->args[SL_STORAGE] == SpvStorageClassFunction ||
                                          inst->args[SL_STORAGE] == SpvStorageClassPrivate))
            first = give_nodes(&s->contents[id], sl_pointee(m, inst), first);
    }
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        const struct sl_interface *interface = s->stage->sides[side];
        for (uint32_t v = 0; v < interface->variables.count; v++) {
            const struct sl_variable *variable = &interface->variables.items[v];
            struct sl_contents *contents = &s->contents[variable->id];
            if (v == interface->payload)
                continue;
            contents->is_arrayed = variable->arrayed;
            /* See keep_mesh_outputs_written. */
            contents->is_whole =
                m->stage == SPVLINK_STAGE_MESH && sl_spans_locations(interface, variable);
            first = give_nodes(contents, sl_def(m, variable->type), first);
        }
    }
    return first;
}

/* What a pointer leads to. */
struct place {
    const struct sl_contents *contents;
    const struct sl_inst *type; /* NULL if it is not known which leaves */
    uint32_t leaf;
    bool lacks_vertex;
};

static struct place find_place(const struct sl_planned_stage *s, uint32_t pointer, uint32_t links)
{
    const struct sl_module *m = s->m;
    const struct sl_inst *chain = sl_def(m, pointer);
    if (!sl_is_chain(chain) || links > SL_MAX_TYPE_DEPTH) {
        const struct sl_contents *contents = &s->contents[sl_base_of(m, chain->id)->id];
        const bool is_exact = chain->op == SpvOpVariable && !contents->is_whole;
        return (struct place){contents, is_exact ? contents->type : NULL, 0, contents->is_arrayed};
    }
    struct place place = find_place(s, chain->args[0], links + 1);
    for (uint32_t at = 1; at < chain->count && place.type; at++) {
        const uint32_t index = sl_constant_index(m, chain->args[at]);
        if (place.lacks_vertex) {
            place.lacks_vertex = false;
        } else if (index < sl_part_count(m, place.type)) {
            place.leaf += sl_part_leaf(m, place.type, index);
            place.type = sl_part_type(m, place.type, index);
        } else {
            place.type = NULL;
        }
    }
    return place;
}

static void connect(struct sl_planner *p, uint32_t node, uint32_t held, bool is_load,
                    uint32_t lanes)
{
    sl_add_edge(p, is_load ? node : held, is_load ? held : node, lanes);
}

bool sl_plan_access(struct sl_planner *p, const struct sl_planned_stage *s, uint32_t node,
                    const struct sl_inst *access)
{
    const bool is_load = access->op == SpvOpLoad;
    const struct place place = find_place(s, access->args[0], 0);
    const struct sl_contents *contents = place.contents;
    const bool is_exact = contents->count && place.type && !place.lacks_vertex &&
                          place.type->leaves &&
                          place.leaf + place.type->leaves <= contents->count * 4;
    const bool has_lanes = is_exact && place.type->leaves <= 4;
    const uint32_t first = is_exact ? place.leaf : 0;
    const uint32_t end = is_exact ? first + place.type->leaves : contents->count * 4;
    if (!is_load)
        sl_add_edge(p, node, sl_plan_node_of(s, access->args[SL_STORE_VALUE]),
                    has_lanes ? SL_SAME_LANES : SL_WHOLE_EDGE);
    for (uint32_t leaf = first, table = 0; leaf < end; leaf++) {
        const uint32_t held = leaf % 4;
        const uint32_t own = leaf - first;
        if (is_load)
            table |= has_lanes ? 1U << held << own * 4 : 0x1111U << held;
        else
            table |= (has_lanes ? 1U << own : SL_ALL_LANES) << held * 4;
        if (held == 3 || leaf + 1 == end) {
            connect(p, node, contents->first + leaf / 4, is_load, table);
            table = 0;
        }
    }
    return contents->count;
}

void sl_plan_escape(struct sl_planner *p, const struct sl_planned_stage *s, uint32_t node,
                    uint32_t pointer)
{
    const struct sl_contents *contents = &s->contents[sl_base_of(s->m, pointer)->id];
    for (uint32_t i = 0; i < contents->count; i++)
        sl_add_need(p, node, contents->first + i);
}

/* One leaf of a variable. */
struct lane {
    uint32_t node, mask;
};

static struct lane lane_of(const struct sl_planned_stage *s, const struct sl_variable *variable,
                           uint32_t leaf)
{
    const struct sl_contents *contents = &s->contents[variable->id];
    if (contents->is_whole || leaf / 4 >= contents->count)
        return (struct lane){contents->count ? contents->first : 0, SL_ALL_LANES};
    return (struct lane){contents->first + leaf / 4, 1U << leaf % 4};
}

static void pass_lane(struct sl_planner *p, struct lane from, struct lane to)
{
    uint32_t table = 0;
    for (uint32_t lane = 0; lane < 4; lane++)
        table |= from.mask >> lane & 1 ? to.mask << lane * 4 : 0;
    sl_add_edge(p, from.node, to.node, table);
}

static void join_builtins(struct sl_planner *p, const struct sl_planned_stage *consumer,
                          const struct sl_builtin *input, const struct sl_planned_stage *producer,
                          const struct sl_builtin *output)
{
    const struct sl_variable *reader =
        &consumer->stage->sides[SL_INPUTS]->variables.items[input->variable];
    const struct sl_variable *writer =
        &producer->stage->sides[SL_OUTPUTS]->variables.items[output->variable];
    sl_add_need(p, consumer->node_of[reader->id], producer->node_of[writer->id]);
    for (uint32_t i = 0; i < input->leaves; i++)
        for (uint32_t j = 0; j < output->leaves; j++)
            if (i == j || input->leaves != output->leaves)
                pass_lane(p, lane_of(consumer, reader, input->first_leaf + i),
                          lane_of(producer, writer, output->first_leaf + j));
}

static void join_stages(struct sl_planner *p, const struct sl_planned_stage *consumer,
                        const struct sl_planned_stage *producer)
{
    const struct sl_interface *inputs = consumer->stage->sides[SL_INPUTS];
    const struct sl_interface *outputs = producer->stage->sides[SL_OUTPUTS];
    sl_for_each (const struct sl_slot *slot, inputs->slots) {
        const struct sl_slot *facing = sl_facing_slot(outputs, slot);
        if (!facing)
            continue;
        const struct sl_variable *input = sl_variable_of(inputs, slot);
        const struct sl_variable *output = sl_variable_of(outputs, facing);
        sl_add_need(p, consumer->node_of[input->id], producer->node_of[output->id]);
        pass_lane(p, lane_of(consumer, input, slot->leaf), lane_of(producer, output, facing->leaf));
    }
    sl_for_each (const struct sl_builtin *builtin, inputs->builtins)
        for (uint32_t j = 0; j < outputs->builtins.count; j++)
            if (builtin->builtin == outputs->builtins.items[j].builtin)
                join_builtins(p, consumer, builtin, producer, &outputs->builtins.items[j]);
}

static void add_output(struct sl_planner *p, struct lane lane, const struct sl_slot *color)
{
    struct sl_plan_output output = {.node = lane.node, .lanes = (uint8_t)lane.mask};
    if (color) {
        output.is_color = true;
        output.location = (uint8_t)(color->index / 4);
        output.component = color->index % 4;
        output.source = !!(color->qualifiers & SL_SECOND_SOURCE);
    }
    sl_push(p->result, p->plan->outputs, output);
}

/* With no input live, no colour needed and no points drawn, what is demanded always is. */
static void plan_outputs(struct sl_planner *p, const struct sl_planned_stage *s)
{
    struct sl_stage *stage = s->stage;
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    const bool has_colors = sl_passage_of(s->m, SL_OUTPUTS) == SL_ATTACHMENTS;
    /* Where an array has yet to get its length, it is not known what faces what. */
    const sl_stage_list *consumers = &stage->facing[SL_OUTPUTS].partners;
    stage->facing[SL_OUTPUTS].is_open |=
        consumers->count && (outputs->grows || consumers->items[0]->sides[SL_INPUTS]->grows);
    stage->demands.draws_points = false;
    memset(stage->demands.colors, 0, sizeof stage->demands.colors);
    sl_update_demand(stage);
    sl_for_each (const struct sl_variable *output, outputs->variables) {
        if (has_colors || output->is_frozen || sl_any(output->live))
            sl_add_need(p, p->declarations, s->node_of[output->id]);
        sl_for_each_lane (leaf, output->live)
            pass_lane(p, (struct lane){p->plan->root, SL_ALL_LANES}, lane_of(s, output, leaf));
    }
    for (uint32_t i = 0; has_colors && i < outputs->slots.count; i++) {
        const struct sl_slot *slot = &outputs->slots.items[i];
        if (slot->index / 4 < SL_COLOR_TARGETS)
            add_output(p, lane_of(s, sl_variable_of(outputs, slot), slot->leaf), slot);
    }
    for (uint32_t i = 0; stage->demands.rasterizes && i < outputs->builtins.count; i++) {
        const struct sl_builtin *builtin = &outputs->builtins.items[i];
        if (builtin->builtin == SpvBuiltInPointSize)
            add_output(
                p, lane_of(s, &outputs->variables.items[builtin->variable], builtin->first_leaf),
                NULL);
    }
}

void sl_plan_interface(struct sl_planner *p, const struct sl_planned_stage *s)
{
    const struct sl_stage *stage = s->stage;
    const struct sl_interface *inputs = stage->sides[SL_INPUTS];
    for (uint32_t v = 0; v < inputs->variables.count; v++)
        if (!sl_input_may_go(stage, v))
            sl_add_need(p, p->declarations, s->node_of[inputs->variables.items[v].id]);
    sl_for_each_value (const uint32_t id, s->m->interface) {
        const uint32_t storage = sl_arg(sl_def(s->m, id), SL_STORAGE);
        if (storage == SpvStorageClassTaskPayloadWorkgroupEXT || sl_is_ray_data(storage))
            sl_add_need(p, p->declarations, sl_plan_node_of(s, id));
    }
    sl_for_each_value (struct sl_stage *partner, stage->facing[SL_INPUTS].partners)
        join_stages(p, s, &p->stages[partner->index]);
    plan_outputs(p, s);
}
