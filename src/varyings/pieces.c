/* Declares the variables of a new layout, with their decorations and names. */
#include "varyings/pieces.h"

#include "edit/debug.h"

/* The outermost type that covers just the part's leaves. */
static const struct sl_inst *type_of_part(const struct sl_module *m, const struct sl_inst *type,
                                          uint32_t first_leaf, uint32_t leaves)
{
    while (type->leaves > leaves && type->depth) {
        uint32_t index = 0;
        while (index + 1 < sl_part_count(m, type) && sl_part_leaf(m, type, index + 1) <= first_leaf)
            index++;
        first_leaf -= sl_part_leaf(m, type, index);
        type = sl_part_type(m, type, index);
    }
    return type;
}

static uint32_t scalar_of(const struct sl_module *m, const struct sl_inst *type)
{
    while (type->depth)
        type = sl_part_type(m, type, 0);
    return type->id;
}

static void choose_type(const struct sl_remap *remap, const struct sl_piece *piece,
                        struct sl_declared *declared, uint32_t leaf)
{
    struct sl_module *m = remap->m;
    const struct sl_part *part = &remap->layout->parts.items[piece->part];
    const struct sl_inst *whole = sl_def(m, declared->source->type);
    if (part->kind == SL_PART_WHOLE) {
        declared->type = type_of_part(m, whole, part->first_leaf, part->leaves)->id;
        return;
    }
    uint32_t scalar = scalar_of(m, type_of_part(m, whole, leaf, 1));
    if (piece->shared && sl_def(m, scalar)->op == SpvOpTypeInt)
        scalar =
            sl_intern(m, SpvOpTypeInt, 0, SL_ARGS(sl_scalar_width(part->scalar), part->is_signed));
    declared->type = declared->vector = sl_vector_type(m, scalar, piece->lane_count);
    if (part->kind == SL_PART_ARRAY) {
        const uint32_t length = sl_index_constant(m, part->leaves / part->width);
        declared->type = sl_intern(m, SpvOpTypeArray, 0, SL_ARGS(declared->vector, length));
    }
}

static void note_need(const struct sl_remap *remap, const struct sl_variable *variable,
                      const struct sl_slot *slot, uint32_t index)
{
    struct sl_module *m = remap->m;
    const struct sl_piece *piece = &remap->layout->pieces.items[index];
    struct sl_declared *declared = &remap->declared[index];
    if (!declared->source) {
        declared->source = variable;
        declared->qualifiers = piece->shared ? piece->qualifiers : slot->qualifiers;
        if (remap->side == SL_OUTPUTS)
            declared->qualifiers &= ~(uint32_t)SL_PER_VERTEX;
        choose_type(remap, piece, declared, slot->leaf);
    }
    declared->qualifiers |= slot->qualifiers & SL_INVARIANT;
    declared->qualifiers &= slot->qualifiers | ~(uint32_t)SL_RELAXED;
    if (!variable->arrayed)
        return;
    /* A length that is not known counts as the longest. */
    const uint32_t length = sl_pointee(m, sl_def(m, variable->id))->args[SL_LENGTH];
    if (!declared->vertices ||
        sl_constant_index(m, length) > sl_constant_index(m, declared->vertices))
        declared->vertices = length;
}

static void name_piece(const struct sl_remap *remap, const struct sl_piece *piece,
                       const struct sl_declared *declared)
{
    struct sl_module *m = remap->m;
    const struct sl_part *part = &remap->layout->parts.items[piece->part];
    const uint32_t source = declared->source->id;
    const char *name = sl_part_name(remap->layout, part, m, declared->source);
    sl_set_name(m, declared->variable, piece->name && *name ? piece->name : name);
    if (m->debug_set)
        sl_describe_like(m, declared->variable, source, piece->name);
    if (piece->name)
        return;
    /* It takes the name over, in case its source lives on as a private copy. */
    struct sl_inst *old_name = sl_find_note(m, source, SL_WHOLE, SL_NAME);
    if (old_name)
        sl_kill(m, old_name);
    const struct sl_inst *semantic = sl_find_note(m, source, SL_WHOLE, SpvDecorationUserSemantic);
    if (semantic)
        sl_copy_note(m, *semantic, declared->variable, SL_WHOLE);
}

static void declare(const struct sl_remap *remap, const struct sl_piece *piece,
                    struct sl_declared *declared)
{
    struct sl_module *m = remap->m;
    uint32_t type = declared->type;
    if (declared->vertices)
        type = sl_intern(m, SpvOpTypeArray, 0, SL_ARGS(type, declared->vertices));
    type = sl_pointer_type(m, remap->storage, type);
    const uint32_t id = declared->variable = sl_new_id(m);
    sl_add_global(m, SpvOpVariable, type, id, SL_ARGS(remap->storage))->line =
        sl_def(m, declared->source->id)->line;
    sl_push(&m->context->lasting, m->interface, id);

    name_piece(remap, piece, declared);
    sl_decorate(m, id, SpvDecorationLocation, piece->index / 4);
    if (piece->index % 4)
        sl_decorate(m, id, SpvDecorationComponent, piece->index % 4);
    for (uint32_t bit = 0; bit < SL_SIMPLE_QUALIFIERS; bit++)
        if (declared->qualifiers >> bit & 1)
            sl_decorate(m, id, sl_qualifier_decorations[bit], SL_NONE);
}

void sl_declare_pieces(struct sl_remap *remap)
{
    const struct sl_layout *layout = remap->layout;
    const struct sl_interface *interface = remap->stage->sides[remap->side];
    remap->declared = sl_zeroed(layout->arena, struct sl_declared, layout->pieces.count);

    sl_for_each (const struct sl_slot *slot, interface->slots) {
        const struct sl_variable *variable = sl_variable_of(interface, slot);
        const struct sl_varying *varying = sl_rewritten_varying(remap, variable);
        if (varying && sl_has(sl_needed_by(remap->stage, variable), slot->leaf))
            note_need(remap, variable, slot, sl_move_of(layout, varying, slot->leaf)->piece);
    }
    for (uint32_t i = 0; i < layout->pieces.count; i++)
        if (remap->declared[i].source)
            declare(remap, &layout->pieces.items[i], &remap->declared[i]);
}
