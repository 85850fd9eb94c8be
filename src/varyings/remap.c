/* Rewrite every load and store of a varying for its new layout.
 *
 * A load is put together from the pieces, with stand-ins for the leaves
 * that the stage does not need. A store writes a piece whole only where it has
 * all of its lanes, and otherwise lane by lane, never by reading it first. An
 * output that its stage reads back lives on as a private copy. The composites
 * are written plainly here and left to sl_fold_composite.
 */
#include "varyings/pieces.h"

#include "edit/debug.h"
#include "edit/variables.h"

/* One load, store or InterpolateAt*. */
struct rewriter {
    const struct sl_remap *remap;
    struct sl_module *m;
    struct sl_inst *inst;
    const struct sl_varying *varying;
    uint32_t vertex, element; /* indices; 0 for none */
    const uint32_t *rest;     /* of the path, inside a part that stays together */
    uint32_t rest_count;
};

/* Reads a value of that type or, given `value`, writes it. */
static uint32_t transfer(struct rewriter *r, const struct sl_inst *type, uint32_t leaf,
                         uint32_t value);

static bool is_store(const struct rewriter *r)
{
    return r->inst->op == SpvOpStore;
}

/* SL_NONE if the stage has no place for the leaf. */
static uint32_t piece_of(const struct rewriter *r, uint32_t leaf)
{
    if (leaf >= r->varying->variable->leaves)
        return SL_NONE;
    const uint32_t piece = sl_move_of(r->remap->layout, r->varying, leaf)->piece;
    return piece != SL_NONE && r->remap->declared[piece].variable ? piece : SL_NONE;
}

/* The part behind a run-time index that covers just this type, or NULL. */
static const struct sl_part *indexed_part(const struct rewriter *r, const struct sl_inst *type,
                                          uint32_t leaf)
{
    for (uint32_t i = r->varying->first_part; i < r->varying->end_part; i++) {
        const struct sl_part *part = &r->remap->layout->parts.items[i];
        if (part->kind != SL_PART_VECTOR && part->first_leaf == leaf &&
            part->leaves == type->leaves)
            return part;
    }
    return NULL;
}

static uint32_t point_into(const struct rewriter *r, uint32_t piece, uint32_t type,
                           const uint32_t *indices, uint32_t count)
{
    uint32_t args[SL_MAX_TYPE_DEPTH + 4] = {r->remap->declared[piece].variable};
    uint32_t length = 1;
    if (r->vertex)
        args[length++] = r->vertex;
    if (r->element)
        args[length++] = r->element;
    for (uint32_t i = 0; i < count; i++)
        args[length++] = indices[i];
    return length == 1 ? args[0]
                       : sl_emit(r->m, r->inst, SpvOpAccessChain,
                                 sl_pointer_type(r->m, r->remap->storage, type), args, length);
}

static uint32_t access(const struct rewriter *r, uint32_t pointer, uint32_t type, uint32_t value)
{
    return is_store(r) ? sl_emit(r->m, r->inst, SpvOpStore, 0, SL_ARGS(pointer, value))
                       : sl_read_like(r->m, r->inst, pointer, type);
}

static uint32_t extract(const struct rewriter *r, const struct sl_inst *type, uint32_t value,
                        uint32_t index)
{
    return type->depth ? sl_emit(r->m, r->inst, SpvOpCompositeExtract,
                                 sl_part_type(r->m, type, index)->id, SL_ARGS(value, index))
                       : value;
}

static uint32_t construct(const struct rewriter *r, const struct sl_inst *type,
                          const uint32_t *parts, uint32_t count)
{
    return type->depth ? sl_emit(r->m, r->inst, SpvOpCompositeConstruct, type->id, parts, count)
                       : parts[0];
}

/* Signed and unsigned lanes can share a piece. */
static uint32_t convert(const struct rewriter *r, uint32_t lane, const struct sl_inst *vector)
{
    const uint32_t type = sl_lane_type(r->m, vector)->id;
    return sl_def(r->m, lane)->type == type
               ? lane
               : sl_emit(r->m, r->inst, SpvOpBitcast, type, SL_ARGS(lane));
}

static uint32_t lane_of(const struct rewriter *r, uint32_t leaf)
{
    return sl_move_of(r->remap->layout, r->varying, leaf)->lane;
}

static uint32_t read_vector(const struct rewriter *r, const struct sl_inst *type, uint32_t leaf)
{
    uint32_t lanes[4] = {0};
    uint32_t loaded_piece = SL_NONE;
    uint32_t loaded = 0;
    for (uint32_t i = 0; i < type->leaves; i++) {
        const uint32_t piece = piece_of(r, leaf + i);
        if (piece == SL_NONE) {
            lanes[i] = sl_stand_in(r->m, sl_lane_type(r->m, type)->id);
            continue;
        }
        const struct sl_inst *vector = sl_def(r->m, r->remap->declared[piece].vector);
        if (piece != loaded_piece)
            loaded = access(r, point_into(r, piece, vector->id, NULL, 0), vector->id, 0);
        loaded_piece = piece;
        lanes[i] = convert(r, extract(r, vector, loaded, lane_of(r, leaf + i)), type);
    }
    return construct(r, type, lanes, type->leaves);
}

static void write_piece(const struct rewriter *r, const struct sl_inst *type, uint32_t leaf,
                        uint32_t value, uint32_t piece)
{
    const struct sl_inst *vector = sl_def(r->m, r->remap->declared[piece].vector);
    const uint32_t scalar = sl_lane_type(r->m, vector)->id;
    uint32_t lanes[4] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->leaves; i++) {
        if (piece_of(r, leaf + i) == piece) {
            lanes[lane_of(r, leaf + i)] = convert(r, extract(r, type, value, i), vector);
            count++;
        }
    }
    if (count == vector->leaves) {
        const uint32_t whole = construct(r, vector, lanes, count);
        (void)access(r, point_into(r, piece, vector->id, NULL, 0), 0, whole);
        return;
    }
    for (uint32_t lane = 0; lane < 4; lane++)
        if (lanes[lane])
            (void)access(r, point_into(r, piece, scalar, SL_ARGS(sl_index_constant(r->m, lane))), 0,
                         lanes[lane]);
}

static uint32_t transfer_vector(const struct rewriter *r, const struct sl_inst *type, uint32_t leaf,
                                uint32_t value)
{
    if (!is_store(r))
        return read_vector(r, type, leaf);
    uint32_t written = SL_NONE;
    for (uint32_t i = 0; i < type->leaves; i++) {
        const uint32_t piece = piece_of(r, leaf + i);
        if (piece != SL_NONE && piece != written)
            write_piece(r, type, leaf, value, written = piece);
    }
    return 0;
}

/* Does each part of a composite in turn. With `index`, all of them are at
 * `leaf`, and that index tells them apart. */
static uint32_t transfer_each(struct rewriter *r, const struct sl_inst *type, uint32_t leaf,
                              uint32_t value, uint32_t *index)
{
    const uint32_t count = sl_part_count(r->m, type);
    uint32_t *parts = sl_array(r->remap->layout->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (index)
            *index = sl_index_constant(r->m, i);
        parts[i] = transfer(r, sl_part_type(r->m, type, i),
                            index ? leaf : leaf + sl_part_leaf(r->m, type, i),
                            is_store(r) ? extract(r, type, value, i) : 0);
    }
    if (index)
        *index = 0;
    return is_store(r) ? 0 : construct(r, type, parts, count);
}

static uint32_t transfer_whole(const struct rewriter *r, uint32_t leaf, uint32_t type,
                               uint32_t value)
{
    const uint32_t piece = piece_of(r, leaf);
    if (r->rest_count)
        type = is_store(r) ? sl_def(r->m, value)->type : r->inst->type;
    if (piece == SL_NONE)
        return is_store(r) ? 0 : sl_stand_in(r->m, type);
    return access(r, point_into(r, piece, type, r->rest, r->rest_count), type, value);
}

static uint32_t transfer(struct rewriter *r, const struct sl_inst *type, uint32_t leaf,
                         uint32_t value)
{
    const struct sl_part *part = r->element ? NULL : indexed_part(r, type, leaf);
    if (part && part->kind == SL_PART_WHOLE)
        return transfer_whole(r, leaf, type->id, value);
    if (r->rest_count) {
        const uint32_t id = *r->rest++;
        uint32_t index = sl_constant_index(r->m, id);
        r->rest_count--;
        /* Any other run-time index is into something dead, or of length one. */
        if (part || index >= sl_part_count(r->m, type))
            index = 0;
        if (part)
            r->element = id;
        return transfer(r, sl_part_type(r->m, type, index), leaf + sl_part_leaf(r->m, type, index),
                        value);
    }
    if (sl_width(sl_lane_type(r->m, type)))
        return transfer_vector(r, type, leaf, value);
    return transfer_each(r, type, leaf, value, part ? &r->element : NULL);
}

static bool keeps_copy(const struct sl_remap *remap, const struct sl_variable *variable)
{
    return sl_needs_copy(remap->stage, remap->side, variable);
}

static void rewrite_use(const struct sl_remap *remap, const struct sl_use *use,
                        const struct sl_varying *varying)
{
    struct sl_module *m = remap->m;
    struct sl_inst *inst = use->inst;
    const struct sl_variable *variable = use->variable;
    struct sl_path path;
    if (sl_is_chain(inst) || (keeps_copy(remap, variable) && inst->op != SpvOpStore))
        return;
    (void)sl_find_path(m, use, &path);

    struct rewriter r = {.remap = remap,
                         .m = m,
                         .inst = inst,
                         .varying = varying,
                         .vertex = path.vertex,
                         .rest = path.indices,
                         .rest_count = path.count};
    const uint32_t stored = is_store(&r) ? inst->args[SL_STORE_VALUE] : 0;
    const uint32_t loaded =
        variable->arrayed && !path.vertex
            ? transfer_each(&r, sl_pointee(m, sl_def(m, variable->id)), 0, stored, &r.vertex)
            : transfer(&r, sl_def(m, variable->type), 0, stored);
    if (!is_store(&r))
        sl_rewrite(m, inst, SpvOpCopyObject, SL_ARGS(loaded));
    else if (!keeps_copy(remap, variable))
        sl_kill(m, inst);
}

/* Returns each slot's new index, or SL_NONE. */
static const uint32_t *record_moves(const struct sl_remap *remap)
{
    const struct sl_interface *interface = remap->stage->sides[remap->side];
    uint32_t *indices = sl_array(remap->layout->arena, uint32_t, interface->slots.count);
    for (uint32_t i = 0; i < interface->slots.count; i++) {
        const struct sl_slot *slot = &interface->slots.items[i];
        const struct sl_varying *varying =
            sl_rewritten_varying(remap, sl_variable_of(interface, slot));
        const uint32_t piece = varying ? sl_move_of(remap->layout, varying, slot->leaf)->piece : 0;
        if (!varying)
            indices[i] = slot->index;
        else if (piece == SL_NONE || !remap->declared[piece].variable)
            indices[i] = SL_NONE;
        else
            indices[i] = sl_new_index(remap->layout, varying, interface, slot);
    }
    sl_record_moves(remap->stage, remap->side, indices);
    return indices;
}

/* Not an aggregate, some of whose parts an access may not need; not an output that lives on as a
 * private copy; and not beside a Sample input, one read of which stays. */
static bool only_moves_lanes(const struct sl_remap *remap)
{
    const struct sl_interface *interface = remap->stage->sides[remap->side];
    sl_for_each (const struct sl_variable *variable, interface->variables) {
        const struct sl_inst *type = sl_def(remap->m, variable->type);
        const bool is_plain = !variable->arrayed && sl_is_scalar(sl_lane_type(remap->m, type)) &&
                              !sl_any(variable->use.tied);
        if ((remap->side == SL_INPUTS && (variable->qualifiers & SL_SAMPLE)) ||
            (sl_rewritten_varying(remap, variable) && (!is_plain || keeps_copy(remap, variable))))
            return false;
    }
    return true;
}

/* The same lanes are live, and read back, at their new places. */
static void carry_liveness(const struct sl_remap *remap, const struct sl_interface *old,
                           const uint32_t *indices)
{
    const struct sl_interface *now = remap->stage->sides[remap->side];
    for (uint32_t i = 0; i < old->slots.count; i++) {
        const struct sl_slot *slot = &old->slots.items[i];
        const struct sl_variable *variable = sl_variable_of(old, slot);
        if (!variable->gone || !sl_has(sl_needed_by(remap->stage, variable), slot->leaf))
            continue;
        const struct sl_slot *moved =
            indices[i] == SL_NONE ? NULL : sl_find_slot(now, indices[i], slot->qualifiers);
        if (!moved)
            return;
        struct sl_variable *piece = sl_variable_of(now, moved);
        if (sl_has(variable->live, slot->leaf))
            piece->live = sl_or(piece->live, sl_leaf(moved->leaf));
        if (sl_has(variable->read_back, slot->leaf))
            piece->read_back = sl_or(piece->read_back, sl_leaf(moved->leaf));
    }
    remap->stage->analyses = SL_LANES | SL_ACCESSES;
}

static void drop_original(struct sl_module *m, struct sl_variable *variable)
{
    if (m->debug_set)
        sl_describe_as_gone(m, variable->id);
    sl_drop_variable(m, variable);
}

static void remap_side(struct sl_remap *remap)
{
    struct sl_module *m = remap->m;
    const struct sl_interface *interface = remap->stage->sides[remap->side];
    const sl_use_list uses = sl_ensure_scanned(remap->stage);
    sl_declare_pieces(remap);
    const uint32_t *indices = record_moves(remap);
    const bool is_simple = only_moves_lanes(remap);
    /* Older stand-ins, left where zero-stand-ins is off, may be in any function. */
    const bool keeps_lanes =
        is_simple && (remap->stage->analyses & SL_NEEDS) && !m->stand_ins.count;
    remap->stage->depends_on_layout |= !is_simple;

    sl_for_each (const struct sl_use *use, uses)
        if (use->side == remap->side && sl_rewritten_varying(remap, use->variable))
            rewrite_use(remap, use, sl_rewritten_varying(remap, use->variable));
    sl_for_each (const struct sl_use *use, uses)
        if (use->side == remap->side && sl_rewritten_varying(remap, use->variable) &&
            sl_is_chain(use->inst) && !keeps_copy(remap, use->variable))
            sl_kill(m, use->inst);
    sl_for_each (struct sl_variable *variable, interface->variables) {
        if (sl_rewritten_varying(remap, variable) && keeps_copy(remap, variable))
            sl_make_private(m, variable, &uses);
        else if (sl_rewritten_varying(remap, variable))
            drop_original(m, variable);
    }
    (void)sl_commit(m);
    sl_remap_declarations(remap->stage, remap->side);
    if (keeps_lanes)
        carry_liveness(remap, interface, indices);
}

static bool is_affected(const struct sl_remap *remap)
{
    const struct sl_interface *interface = remap->stage->sides[remap->side];
    sl_for_each (struct sl_variable *variable, interface->variables)
        if (sl_rewritten_varying(remap, variable))
            return true;
    return false;
}

void sl_apply_layout(const struct sl_layout *layout)
{
    sl_name_pieces(layout);
    sl_for_each_stage (stage, side, layout->boundary) {
        struct sl_remap remap = {.layout = layout,
                                 .stage = stage,
                                 .m = stage->m,
                                 .side = side,
                                 .storage = side == SL_INPUTS ? SpvStorageClassInput
                                                              : SpvStorageClassOutput};
        const struct sl_mark mark = sl_mark(layout->arena);
        if (is_affected(&remap))
            remap_side(&remap);
        sl_rewind(layout->arena, mark);
    }
}
