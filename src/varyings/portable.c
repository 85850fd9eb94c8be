/* Under SPVLINK_PORTABLE, make each consumer's inputs a prefix of its producer's outputs.
 *
 * Direct3D matches two signatures by position, and translators list varyings by location and then
 * built-ins. So a consumer declares every output below its highest input, and all of them if it has
 * a built-in input. Its other producers must then declare those too. Nothing reads or writes what
 * is added. An output also gets its input's interpolation, which Vulkan ignores and GLSL ES
 * compares.
 *
 * Left alone: per-patch and per-primitive varyings, which have signatures of their own.
 */
#include "varyings/varyings.h"

#include "edit/import.h"
#include "ir/limits.h"

enum { MATCHED_QUALIFIERS = SL_FLAT | SL_NO_PERSPECTIVE | SL_CENTROID };

/* A variable, and the stage that declares it. */
struct declaration {
    const struct sl_stage *stage;
    const struct sl_interface *interface;
    const struct sl_variable *variable;
};

bool sl_is_portable(const struct sl_boundary *boundary)
{
    for (uint32_t i = 0; i < boundary->stages[SL_INPUTS].count; i++)
        if (boundary->stages[SL_INPUTS].items[i]->flags & SPVLINK_PORTABLE)
            return true;
    return false;
}

static bool is_ordered(const struct sl_variable *variable)
{
    return !variable->gone && variable->slot_count && !(variable->qualifiers & SL_RATE);
}

static const struct sl_slot *first_slot(struct declaration d)
{
    return sl_slots_of(d.interface, d.variable);
}

/* Whether the other side has something in its place that does not start as it does. */
static bool collides(struct declaration d, const struct sl_interface *other)
{
    const struct sl_slot *slots = first_slot(d);
    const struct sl_slot *start = sl_facing_slot(other, slots);
    for (uint32_t i = 0; i < d.variable->slot_count; i++) {
        const struct sl_slot *facing = sl_facing_slot(other, &slots[i]);
        if (!facing != !start ||
            (facing && (facing->scalar != slots[i].scalar || facing->variable != start->variable)))
            return true;
    }
    return start && sl_variable_of(other, start)->slot_count != d.variable->slot_count;
}

/* The length of the side's arrays by vertex, as an id; 0 if it has none. */
static uint32_t vertex_count(const struct sl_stage *stage, enum sl_side side)
{
    const struct sl_interface *interface = stage->sides[side];
    sl_for_each (const struct sl_variable *variable, interface->variables) {
        const bool is_by_vertex = is_ordered(variable) || stage->m->stage != SPVLINK_STAGE_MESH;
        if (variable->arrayed && !variable->gone && is_by_vertex)
            return sl_arg(sl_pointee(stage->m, sl_def(stage->m, variable->id)), SL_LENGTH);
    }
    return 0;
}

static bool add_qualifiers(struct sl_module *m, uint32_t id, uint32_t qualifiers)
{
    const size_t revision = m->revision;
    for (uint32_t bit = 0; bit < SL_SIMPLE_QUALIFIERS; bit++)
        if ((qualifiers >> bit & 1) && !sl_has_decoration(m, id, sl_qualifier_decorations[bit]))
            sl_decorate(m, id, sl_qualifier_decorations[bit], SL_NONE);
    return m->revision != revision;
}

static uint32_t qualifiers_of_copy(struct declaration d, const struct sl_module *m)
{
    uint32_t qualifiers = first_slot(d)->qualifiers & (MATCHED_QUALIFIERS | SL_RELAXED);
    if (sl_without_arrays(d.stage->m, sl_def(d.stage->m, d.variable->type))->op == SpvOpTypeStruct)
        qualifiers = 0;
    for (uint32_t i = 0; i < d.variable->slot_count && sl_kind_has(m, SL_RUNS_PER_FRAGMENT); i++) {
        const uint32_t scalar = first_slot(d)[i].scalar;
        if (scalar == sl_scalar_width(scalar) || sl_scalar_width(scalar) == 64)
            qualifiers = SL_FLAT | (qualifiers & SL_RELAXED);
    }
    return qualifiers;
}

static _Noreturn void refuse(const struct sl_stage *stage, struct declaration d)
{
    sl_refuse(stage->m, SPVLINK_ERROR_OPTION,
              "it cannot be made portable: it would have to declare location %u as %s does, which "
              "it or a partner cannot; give those pipelines stages of their own",
              first_slot(d)->index / 4U, d.stage->m->name);
}

static bool declare_like(struct sl_stage *stage, enum sl_side side, struct declaration d)
{
    struct sl_module *m = stage->m;
    const struct sl_module *from = d.stage->m;
    const bool is_arrayed =
        sl_kind_has(m, side == SL_INPUTS ? SL_ARRAYED_INPUTS : SL_ARRAYED_OUTPUTS);
    const uint32_t vertices = is_arrayed ? vertex_count(stage, side) : 0;
    if (is_arrayed && !vertices)
        return false;
    const sl_stage_list *partners = &stage->facing[side].partners;
    bool fits =
        !collides(d, stage->sides[side]) && !(side == SL_INPUTS && stage->facing[side].is_open);
    for (uint32_t i = 0; side == SL_INPUTS && i < partners->count; i++)
        fits &= !collides(d, partners->items[i]->sides[SL_OUTPUTS]);
    uint32_t type = fits ? sl_import_varying_type(m, from, d.variable->type) : 0;
    if (!type)
        refuse(stage, d);

    const uint32_t storage = side == SL_INPUTS ? SpvStorageClassInput : SpvStorageClassOutput;
    if (is_arrayed)
        type = sl_intern(m, SpvOpTypeArray, 0, SL_ARGS(type, vertices));
    type = sl_pointer_type(m, storage, type);
    const uint32_t id = sl_add_global(m, SpvOpVariable, type, sl_new_id(m), SL_ARGS(storage))->id;
    sl_push(&m->context->lasting, m->interface, id);
    sl_set_name(m, id, sl_name(&m->context->scratch, from, d.variable->id, SL_WHOLE));
    static const uint32_t places[] = {SpvDecorationLocation, SpvDecorationComponent};
    for (size_t i = 0; i < SL_COUNT(places); i++)
        if (sl_has_decoration(from, d.variable->id, places[i]))
            sl_decorate(m, id, places[i], sl_decoration(from, d.variable->id, SL_WHOLE, places[i]));
    (void)add_qualifiers(m, id, qualifiers_of_copy(d, m));
    sl_record_moves(stage, side, NULL);
    sl_remap_declarations(stage, side);
    return true;
}

/* Past the first slot of its highest input. */
static uint32_t reach_of(const struct sl_stage *consumer, bool may_take_all)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    uint32_t reach = 0;
    sl_for_each (const struct sl_variable *input, inputs->variables) {
        if (input->is_builtin && !input->gone && may_take_all)
            return SL_NONE;
        if (is_ordered(input))
            reach = SL_MAX(reach, sl_slots_of(inputs, input)->index + 1U);
    }
    return reach;
}

/* Gives that side of `stage` what its partner declares below `reach`. */
static bool pad(struct sl_stage *stage, enum sl_side side, const struct sl_stage *partner,
                uint32_t reach)
{
    const struct sl_interface *wanted = partner->sides[sl_opposite(side)];
    bool changed = false;
    sl_for_each (struct sl_variable *variable, wanted->variables) {
        const struct declaration d = {partner, wanted, variable};
        if (is_ordered(d.variable) && first_slot(d)->index < reach &&
            !sl_facing_slot(stage->sides[side], first_slot(d)))
            changed |= declare_like(stage, side, d);
    }
    return changed;
}

/* Whether all the producers could declare each other's outputs. */
static bool producers_agree(const struct sl_boundary *boundary)
{
    const sl_stage_list *producers = &boundary->stages[SL_OUTPUTS];
    struct sl_arena *scratch = &producers->items[0]->m->context->scratch;
    const struct sl_interface **owners =
        sl_zeroed(scratch, const struct sl_interface *, SL_MAX_LOCATIONS);
    sl_for_each_value (struct sl_stage *producer, *producers) {
        const struct sl_interface *outputs = producer->sides[SL_OUTPUTS];
        sl_for_each (const struct sl_slot *slot, outputs->slots) {
            const struct declaration d = {producer, outputs, sl_variable_of(outputs, slot)};
            const struct sl_interface **owner = &owners[slot->index / 4];
            if (!is_ordered(d.variable))
                continue;
            if (d.variable->grows || (*owner && collides(d, *owner)))
                return false;
            *owner = outputs;
        }
    }
    return true;
}

static bool match_interpolation(struct sl_stage *producer, const struct sl_stage *consumer)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    const struct sl_interface *outputs = producer->sides[SL_OUTPUTS];
    bool changed = false;
    sl_for_each (const struct sl_variable *input, inputs->variables) {
        const struct sl_slot *slot = is_ordered(input) ? sl_slots_of(inputs, input) : NULL;
        const struct sl_slot *facing = slot ? sl_facing_slot(outputs, slot) : NULL;
        const struct sl_variable *output = facing ? sl_variable_of(outputs, facing) : NULL;
        if (output && !(output->qualifiers & SL_INTERPOLATION) &&
            sl_def(producer->m, output->type)->op != SpvOpTypeStruct)
            changed |=
                add_qualifiers(producer->m, output->id, slot->qualifiers & MATCHED_QUALIFIERS);
    }
    if (changed)
        sl_remap_declarations(producer, SL_OUTPUTS);
    return changed;
}

bool sl_pad_varyings(const struct sl_boundary *boundary)
{
    if (!sl_is_portable(boundary))
        return false;
    const sl_stage_list *consumers = &boundary->stages[SL_INPUTS];
    const bool may_take_all = producers_agree(boundary);
    bool changed = false;
    for (bool again = true; again; changed |= again) {
        again = false;
        sl_for_each_value (struct sl_stage *consumer, *consumers) {
            const sl_stage_list *producers = &consumer->facing[SL_INPUTS].partners;
            sl_for_each_value (struct sl_stage *producer, *producers) {
                again |= pad(producer, SL_OUTPUTS, consumer, SL_NONE);
                again |= match_interpolation(producer, consumer);
            }
            for (uint32_t p = 0; p < producers->count && !again; p++)
                again =
                    pad(consumer, SL_INPUTS, producers->items[p], reach_of(consumer, may_take_all));
        }
    }
    return changed;
}
