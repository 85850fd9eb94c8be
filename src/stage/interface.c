#include "stage/interface.h"

#include "ir/limits.h"
#include "ir/notes.h"
#include "ir/types.h"

enum { MOST_SLOTS = SL_MAX_LOCATIONS * 4 * 2, MOST_COMPARED_TYPES = 1 << 16 };

const uint32_t sl_qualifier_decorations[SL_SIMPLE_QUALIFIERS] = {SpvDecorationFlat,
                                                                 SpvDecorationNoPerspective,
                                                                 SpvDecorationCentroid,
                                                                 SpvDecorationSample,
                                                                 SpvDecorationPerVertexKHR,
                                                                 SpvDecorationPatch,
                                                                 SpvDecorationPerPrimitiveEXT,
                                                                 SpvDecorationInvariant,
                                                                 SpvDecorationRelaxedPrecision};

/* What the decorations of a variable or member say. */
struct marks {
    uint32_t location, component, builtin, qualifiers;
};

static const struct marks unmarked = {SL_NONE, 0, SL_NONE, 0};

struct mapper {
    struct sl_module *m;
    struct sl_interface *interface;
    struct sl_variable *variable;
    uint32_t location; /* the next free one */
};

static uint32_t qualifier_of(struct sl_module *m, uint32_t decoration, uint32_t value)
{
    for (uint32_t bit = 0; bit < SL_SIMPLE_QUALIFIERS; bit++)
        if (decoration == sl_qualifier_decorations[bit])
            return 1U << bit;
    switch (decoration) {
    case SpvDecorationOffset:
        return sl_has_mode(m, SpvExecutionModeXfb) ? SL_CAPTURED : 0;
    case SpvDecorationVolatile:
        return SL_VOLATILE;
    case SpvDecorationStream:
        return value ? SL_OTHER_STREAM : 0;
    case SpvDecorationIndex:
        return value ? SL_SECOND_SOURCE : 0;
    default:
        if (!sl_find_enumerant(&sl_decorations, decoration))
            sl_leave_alone(m, "decoration %u of an input or output is not understood", decoration);
        return 0;
    }
}

static void add_mark(struct sl_module *m, struct marks *marks, const struct sl_inst *note)
{
    const uint32_t kind = sl_note_kind(note);
    if (kind == SpvDecorationLocation)
        marks->location = sl_note_value(note);
    else if (kind == SpvDecorationBuiltIn)
        marks->builtin = sl_note_value(note);
    else if (kind == SpvDecorationComponent)
        marks->component = sl_note_value(note);
    else if (kind != SL_NAME)
        marks->qualifiers |= qualifier_of(m, kind, sl_note_value(note));
}

/* In scratch memory. */
static struct marks *member_marks(struct sl_module *m, const struct sl_inst *type)
{
    struct marks *marks = sl_array(&m->context->scratch, struct marks, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        marks[i] = unmarked;
    for (const struct sl_inst *note = sl_first_note(m, type->id); note;
         note = sl_next_note(m, note))
        if (sl_note_member(note) < type->count)
            add_mark(m, &marks[sl_note_member(note)], note);
    return marks;
}

static void add_vector(struct mapper *p, const struct sl_inst *type, uint32_t leaf,
                       struct marks marks)
{
    struct sl_module *m = p->m;
    struct sl_interface *interface = p->interface;
    const struct sl_inst *lane = sl_lane_type(m, type);
    const uint32_t step = sl_lane_step(sl_width(lane));
    const uint32_t count = type->leaves * step;
    if (!sl_width(lane) || sl_width(lane) > 64 || p->location == SL_NONE || marks.component > 3) {
        sl_leave_alone(m, "the type or location of an input or output is not understood");
        return;
    }
    const uint32_t span = (marks.component + count + 3) / 4;
    if (p->location > SL_MAX_LOCATIONS - span || interface->slots.count > MOST_SLOTS)
        sl_refuse(m, SPVLINK_ERROR_LIMIT, "an input or output goes past the limit of %d locations",
                  SL_MAX_LOCATIONS);

    sl_reserve(&m->context->lasting, interface->slots, interface->slots.count + count);
    for (uint32_t i = 0; i < count; i++)
        interface->slots.items[interface->slots.count++] =
            (struct sl_slot){.index = (uint16_t)(p->location * 4 + marks.component + i),
                             .variable = (uint16_t)(p->variable - interface->variables.items),
                             .qualifiers = (uint16_t)marks.qualifiers,
                             .leaf = (uint8_t)(leaf + i / step),
                             .scalar = (uint8_t)(sl_width(lane) | (lane->op == SpvOpTypeFloat))};
    p->location += span;
    interface->locations = SL_MAX(interface->locations, p->location);
}

static void add_slots(struct mapper *p, const struct sl_inst *type, uint32_t leaf,
                      struct marks marks);

static void add_marked(struct mapper *p, const struct sl_inst *type, uint32_t member, uint32_t leaf,
                       struct marks marks)
{
    p->variable->qualifiers |= (uint16_t)marks.qualifiers;
    if (marks.qualifiers & SL_CAPTURED)
        p->variable->captured = sl_or(p->variable->captured, sl_range(leaf, type->leaves));
    if (marks.builtin == SL_NONE) {
        if (marks.location != SL_NONE) {
            p->location = marks.location;
            p->variable->has_located_struct |=
                member != SL_WHOLE && sl_without_arrays(p->m, type)->op == SpvOpTypeStruct;
        }
        add_slots(p, type, leaf, marks);
        return;
    }
    p->variable->is_builtin = true;
    if (p->interface->builtins.count == SL_MAX_INTERFACE_VARIABLES)
        sl_leave_alone(p->m, "it has too many built-ins");
    sl_push(&p->m->context->lasting, p->interface->builtins,
            (struct sl_builtin){.builtin = marks.builtin,
                                .variable = (uint32_t)(p->variable - p->interface->variables.items),
                                .member = member,
                                .type = type->id,
                                .first_leaf = (uint8_t)leaf,
                                .leaves = type->leaves,
                                .qualifiers = (uint16_t)marks.qualifiers});
}

/* A specialization constant counts with its default value. */
static uint32_t default_length(struct mapper *p, const struct sl_inst *type)
{
    const uint32_t known = sl_part_count(p->m, type);
    if (known)
        return known;
    const struct sl_inst *length = sl_arg_def(p->m, type, SL_LENGTH);
    p->variable->grows = p->interface->grows = true;
    return length->op == SpvOpSpecConstant ? SL_MAX(length->args[0], 1) : 1;
}

static void add_slots(struct mapper *p, const struct sl_inst *type, uint32_t leaf,
                      struct marks marks)
{
    struct sl_module *m = p->m;
    if (type->op == SpvOpTypeStruct && type->count) {
        const struct sl_mark mark = sl_mark(&m->context->scratch);
        struct marks *members = member_marks(m, type);
        for (uint32_t i = 0; i < type->count && !m->left_alone; i++) {
            members[i].qualifiers |= marks.qualifiers;
            add_marked(p, sl_part_type(m, type, i), i, leaf + sl_part_leaf(m, type, i), members[i]);
        }
        sl_rewind(&m->context->scratch, mark);
    } else if (type->op == SpvOpTypeArray || type->op == SpvOpTypeMatrix) {
        for (uint32_t i = 0, count = default_length(p, type); i < count && !m->left_alone; i++)
            add_slots(p, sl_part_type(m, type, i), leaf + sl_part_leaf(m, type, i), marks);
    } else {
        add_vector(p, type, leaf, marks);
    }
}

bool sl_has_vertex_level(const struct sl_module *m, const struct sl_inst *variable)
{
    const struct sl_inst *type = sl_pointee(m, variable);
    if (type->op != SpvOpTypeArray || sl_has_decoration(m, variable->id, SpvDecorationPatch))
        return false;
    const uint32_t builtin = sl_decoration(m, variable->id, SL_WHOLE, SpvDecorationBuiltIn);
    type = sl_without_arrays(m, type);
    const bool is_block = type->op == SpvOpTypeStruct;
    if (builtin == SpvBuiltInTessLevelOuter || builtin == SpvBuiltInTessLevelInner ||
        (is_block && sl_any_member_has(m, type->id, SpvDecorationPatch)))
        return false;
    const bool is_input = variable->args[SL_STORAGE] == SpvStorageClassInput;
    return sl_kind_has(m, is_input ? SL_ARRAYED_INPUTS : SL_ARRAYED_OUTPUTS) ||
           sl_has_decoration(m, variable->id, SpvDecorationPerVertexKHR) ||
           (is_block && sl_any_member_has(m, type->id, SpvDecorationPerVertexKHR));
}

static void add_variable(struct sl_module *m, struct sl_interface *interface,
                         const struct sl_inst *inst)
{
    struct marks marks = unmarked;
    for (const struct sl_inst *note = sl_first_note(m, inst->id); note;
         note = sl_next_note(m, note))
        add_mark(m, &marks, note);
    const bool is_payload = inst->args[SL_STORAGE] == SpvStorageClassTaskPayloadWorkgroupEXT;
    const struct sl_inst *type = sl_pointee(m, inst);
    const bool arrayed = !is_payload && sl_has_vertex_level(m, inst);
    if (arrayed)
        type = sl_part_type(m, type, 0);

    struct sl_variable *variable = &interface->variables.items[interface->variables.count++];
    *variable = (struct sl_variable){.id = inst->id,
                                     .type = type->id,
                                     .first_slot = interface->slots.count,
                                     .leaves = type->leaves,
                                     .arrayed = arrayed};
    if (is_payload) {
        interface->payload = interface->variables.count - 1;
        return;
    }
    struct mapper mapper = {m, interface, variable, SL_NONE};
    add_marked(&mapper, type, SL_WHOLE, 0, marks);
    variable->slot_count = interface->slots.count - variable->first_slot;
    if (variable->is_builtin && variable->slot_count)
        sl_leave_alone(m, "a block mixes built-ins with other members");
}

static void fill_table(struct sl_module *m, struct sl_interface *interface, bool may_alias)
{
    interface->table = sl_zeroed(&m->context->lasting, uint16_t, interface->locations * 8);
    for (uint32_t i = 0; i < interface->slots.count; i++) {
        const struct sl_slot *slot = &interface->slots.items[i];
        uint16_t *entry = &interface->table[slot->index * 2 + !!(slot->qualifiers & SL_PATCH)];
        if (*entry && !may_alias)
            sl_leave_alone(m, "two variables overlap at location %d", slot->index / 4);
        *entry = (uint16_t)(i + 1);
    }
}

static bool belongs(const struct sl_module *m, enum sl_side side, const struct sl_inst *inst)
{
    /* The interfaces of several entry points are left as they are, and so need no map. */
    if (inst->op != SpvOpVariable || m->entries.count > 1)
        return false;
    if (inst->args[SL_STORAGE] == SpvStorageClassTaskPayloadWorkgroupEXT)
        return sl_passage_of(m, side) == SL_TASK_PAYLOAD;
    return inst->args[SL_STORAGE] ==
           (side == SL_INPUTS ? SpvStorageClassInput : SpvStorageClassOutput);
}

static bool is_listed(const struct sl_interface *interface, uint32_t id)
{
    sl_for_each (struct sl_variable *variable, interface->variables)
        if (variable->id == id)
            return true;
    return false;
}

struct sl_interface *sl_map_interface(struct sl_module *m, enum sl_side side)
{
    struct sl_arena *arena = &m->context->lasting;
    struct sl_interface *interface = sl_zeroed(arena, struct sl_interface, 1);
    uint32_t count = 0;
    sl_for_each_value (const uint32_t listed, m->interface)
        count += belongs(m, side, sl_def(m, listed));
    if (count > SL_MAX_INTERFACE_VARIABLES)
        sl_refuse(m, SPVLINK_ERROR_LIMIT, "more inputs or outputs than the limit of %d",
                  SL_MAX_INTERFACE_VARIABLES);
    sl_reserve(arena, interface->variables, count + 1);
    sl_reserve(arena, interface->slots, count * 4 + 1);
    interface->payload = SL_NONE;

    /* A module that is left alone is still mapped, as far as that goes. */
    const char *earlier_reason = m->left_alone;
    m->left_alone = NULL;
    sl_for_each_value (const uint32_t listed, m->interface) {
        const struct sl_inst *inst = sl_def(m, listed);
        if (belongs(m, side, inst) && !is_listed(interface, inst->id))
            add_variable(m, interface, inst);
    }
    fill_table(m, interface,
               sl_passage_of(m, side) == (side == SL_INPUTS ? SL_ATTRIBUTES : SL_ATTACHMENTS));
    if (earlier_reason)
        m->left_alone = earlier_reason;
    return interface;
}

uint32_t sl_count_locations(const struct sl_interface *interface, uint32_t *components)
{
    uint32_t locations = 0;
    *components = 0;
    for (uint32_t rate = 0; rate <= SL_PATCH; rate += SL_PATCH) {
        for (uint32_t location = 0; location < interface->locations; location++) {
            const uint32_t before = *components;
            for (uint32_t component = 0; component < 4; component++)
                *components += sl_find_slot(interface, location * 4 + component, rate) != NULL;
            locations += *components != before;
        }
    }
    return locations;
}

static bool same_shape(const struct sl_module *a, const struct sl_inst *x,
                       const struct sl_module *b, const struct sl_inst *y, uint32_t *budget)
{
    if (!*budget || x->op != y->op || sl_width(x) != sl_width(y) ||
        sl_part_count(a, x) != sl_part_count(b, y))
        return false;
    --*budget;
    const bool is_composite = x->depth > 0 && (x->flags & SL_TYPE);
    const uint32_t parts = x->op == SpvOpTypeStruct ? x->count : is_composite;
    for (uint32_t i = 0; i < parts; i++)
        if (!same_shape(a, sl_part_type(a, x, i), b, sl_part_type(b, y, i), budget))
            return false;
    return true;
}

bool sl_same_shape(const struct sl_module *a, uint32_t type_a, const struct sl_module *b,
                   uint32_t type_b)
{
    uint32_t budget = MOST_COMPARED_TYPES;
    return same_shape(a, sl_def(a, type_a), b, sl_def(b, type_b), &budget);
}

const char *sl_variable_name(struct sl_arena *arena, const struct sl_module *m,
                             const struct sl_variable *variable)
{
    const char *name = sl_name(arena, m, variable->id, SL_WHOLE);
    const bool is_block = sl_def(m, variable->type)->op == SpvOpTypeStruct;
    return *name || !is_block ? name : sl_name(arena, m, variable->type, SL_WHOLE);
}
