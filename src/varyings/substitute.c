/* Rewrites a consumer's reads of some leaves: each read stays, and has those
 * leaves overwritten with a constant or with the same read of another input. */
#include "varyings/substitute.h"

struct rewriter {
    struct sl_module *m;
    const struct sl_interface *inputs;
    const struct sl_substitute *substitutes; /* by slot */
};

bool sl_is_replaceable(const struct sl_stage *consumer, const struct sl_slot *slot)
{
    const struct sl_module *m = consumer->m;
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    const struct sl_variable *input = sl_variable_of(inputs, slot);
    if (input->gone || sl_is_upper_half(inputs, slot) || !sl_has(input->live, slot->leaf) ||
        input->use.escapes)
        return false;
    const struct sl_inst *whole =
        input->use.as_whole ? sl_pointee(m, sl_def(m, input->id)) : sl_def(m, input->type);
    return (whole->flags & (SL_PLAIN | SL_OVERLAID)) == SL_PLAIN &&
           !sl_any(sl_slice(input->use.tied, slot->leaf, 2));
}

/* Reads the survivor's vector as `reader` reads its own, and takes the lane. */
static uint32_t read_survivor(const struct rewriter *r, const struct sl_inst *reader,
                              const struct sl_slot *survivor, uint32_t vertex)
{
    struct sl_module *m = r->m;
    const struct sl_variable *variable = sl_variable_of(r->inputs, survivor);
    const struct sl_inst *type = sl_def(m, variable->type);
    uint32_t path[SL_MAX_TYPE_DEPTH];
    uint32_t args[SL_MAX_TYPE_DEPTH + 2] = {variable->id, vertex};
    uint32_t count = vertex ? 2 : 1;
    const struct sl_inst *scalar = type;
    const uint32_t length = sl_leaf_path(m, &scalar, survivor->leaf, 0, path);

    for (uint32_t i = 0; i < length && type->op != SpvOpTypeVector; i++) {
        args[count++] = sl_index_constant(m, path[i]);
        type = sl_part_type(m, type, path[i]);
    }
    const uint32_t pointer =
        count == 1 ? variable->id
                   : sl_emit(m, reader, SpvOpAccessChain,
                             sl_pointer_type(m, SpvStorageClassInput, type->id), args, count);
    const uint32_t value = sl_read_like(m, reader, pointer, type->id);
    return type == scalar ? value
                          : sl_emit(m, reader, SpvOpCompositeExtract, scalar->id,
                                    SL_ARGS(value, path[length - 1]));
}

/* Overwrites one leaf of `value`, which has the reader's type. */
static uint32_t overwrite(const struct rewriter *r, const struct sl_inst *reader, uint32_t value,
                          uint32_t leaf, const struct sl_substitute *substitute, uint32_t vertex)
{
    struct sl_module *m = r->m;
    uint32_t args[SL_INSERT_PATH + SL_MAX_TYPE_DEPTH];
    const struct sl_inst *scalar = sl_type_of(m, reader);
    const uint32_t length = sl_leaf_path(m, &scalar, leaf, 0, args + SL_INSERT_PATH);
    uint32_t part = substitute->survivor ? read_survivor(r, reader, substitute->survivor, vertex)
                                         : sl_scalar_constant(m, scalar->id, substitute->bits);
    if (sl_def(m, part)->type != scalar->id)
        part = sl_emit(m, reader, SpvOpBitcast, scalar->id, SL_ARGS(part));
    args[SL_INSERT_OBJECT] = part;
    args[SL_INSERT_INTO] = value;
    return length ? sl_emit(m, reader, SpvOpCompositeInsert, reader->type, args,
                            SL_INSERT_PATH + length)
                  : part;
}

/* The first leaf that a path reaches; SL_NONE behind a run-time index that matters. */
static uint32_t first_leaf_of(const struct sl_module *m, const struct sl_variable *variable,
                              const struct sl_path *path)
{
    const struct sl_inst *type = sl_def(m, variable->type);
    uint32_t leaf = 0;
    for (uint32_t i = 0; i < path->count; i++) {
        const uint32_t index =
            sl_part_count(m, type) == 1 ? 0 : sl_constant_index(m, path->indices[i]);
        if (index >= sl_part_count(m, type))
            return SL_NONE;
        leaf += sl_part_leaf(m, type, index);
        type = sl_part_type(m, type, index);
    }
    return leaf;
}

static void rewrite_read(const struct rewriter *r, const struct sl_use *use)
{
    struct sl_module *m = r->m;
    struct sl_inst *reader = use->inst;
    const struct sl_variable *variable = use->variable;
    struct sl_path path;
    (void)sl_find_path(m, use, &path);
    const uint32_t first = first_leaf_of(m, variable, &path);
    const bool all_vertices = variable->arrayed && !path.vertex;
    uint32_t value = 0;

    for (uint32_t i = variable->first_slot;
         first != SL_NONE && i < variable->first_slot + variable->slot_count; i++) {
        const struct sl_substitute *substitute = &r->substitutes[i];
        if (!substitute->is_constant && !substitute->survivor)
            continue;
        uint32_t vertex = 0;
        for (uint32_t leaf = r->inputs->slots.items[i].leaf - first; leaf < reader->leaves;
             leaf += variable->leaves) {
            if (!value)
                value =
                    sl_read_like(m, reader, reader->args[sl_first_operand(reader)], reader->type);
            value = overwrite(r, reader, value, leaf, substitute,
                              all_vertices ? sl_index_constant(m, vertex++) : path.vertex);
        }
    }
    if (value)
        sl_rewrite(m, reader, SpvOpCopyObject, SL_ARGS(value));
}

static void record(struct sl_stage *consumer, const struct sl_slot *slot,
                   const struct sl_substitute *substitute)
{
    for (uint32_t half = 0; half < sl_lane_step(slot->scalar); half++) {
        const struct sl_outcome constant = {SPVLINK_FATE_CONSTANT, SL_NONE,
                                            (uint32_t)(substitute->bits >> half * 32)};
        sl_record_substitute(
            consumer, slot + half,
            substitute->survivor
                ? (struct sl_outcome){SPVLINK_FATE_DUPLICATE, substitute->survivor[half].index, 0}
                : constant);
    }
}

static bool substitute_in(struct sl_stage *consumer, struct sl_content *const *contents,
                          sl_substitute_finder *find)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    struct sl_substitute *substitutes =
        sl_zeroed(&consumer->m->context->scratch, struct sl_substitute, inputs->slots.count);
    bool found = false;
    for (uint32_t i = 0; i < inputs->slots.count; i++) {
        const struct sl_slot *slot = &inputs->slots.items[i];
        if (sl_is_replaceable(consumer, slot))
            substitutes[i] = find(contents, consumer, slot);
        if (substitutes[i].is_constant || substitutes[i].survivor) {
            record(consumer, slot, &substitutes[i]);
            found = true;
        }
    }
    if (!found)
        return false;

    const struct rewriter r = {consumer->m, inputs, substitutes};
    const sl_use_list uses = sl_scan_uses(consumer);
    for (uint32_t i = 0; i < uses.count; i++)
        if (uses.items[i].side == SL_INPUTS && !sl_is_chain(uses.items[i].inst))
            rewrite_read(&r, &uses.items[i]);
    return sl_commit(consumer->m);
}

bool sl_substitute_inputs(const struct sl_boundary *boundary, bool with_duplicates,
                          sl_substitute_finder *find)
{
    struct sl_content **contents = NULL;
    bool changed = false;
    for (uint32_t index = 0; index < boundary->stages[SL_INPUTS].count; index++) {
        struct sl_stage *consumer = boundary->stages[SL_INPUTS].items[index];
        if (!(consumer->flags & SPVLINK_OPTIMIZE) || consumer->facing[SL_INPUTS].is_open ||
            !consumer->sides[SL_INPUTS]->slots.count)
            continue;
        if (!contents)
            contents = sl_find_contents(boundary, with_duplicates);
        const struct sl_mark mark = sl_mark(&consumer->m->context->scratch);
        sl_ensure_scanned(consumer);
        changed |= substitute_in(consumer, contents, find);
        sl_rewind(&consumer->m->context->scratch, mark);
    }
    return changed;
}
