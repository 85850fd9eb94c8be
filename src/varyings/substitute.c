/* Rewrites a consumer's reads of some leaves: each read stays, and has those
 * leaves overwritten with a constant, the same read of another input, or a computed value. */
#include "varyings/substitute.h"

struct rewriter {
    const struct sl_stage *consumer;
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

uint32_t sl_read_slot(const struct sl_stage *consumer, const struct sl_inst *reader,
                      const struct sl_slot *slot, uint32_t vertex)
{
    struct sl_module *m = consumer->m;
    const struct sl_variable *variable = sl_variable_of(consumer->sides[SL_INPUTS], slot);
    const struct sl_inst *type = sl_def(m, variable->type);
    uint32_t path[SL_MAX_TYPE_DEPTH];
    uint32_t args[SL_MAX_TYPE_DEPTH + 2] = {variable->id, vertex};
    uint32_t count = vertex ? 2 : 1;
    const struct sl_inst *scalar = type;
    const uint32_t length = sl_leaf_path(m, &scalar, slot->leaf, 0, path);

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

static bool is_given(const struct sl_substitute *substitute)
{
    return substitute->is_constant || substitute->survivor || substitute->compute;
}

/* Overwrites one leaf of `value`, which has the reader's type. */
static uint32_t overwrite(const struct rewriter *r, const struct sl_inst *reader, uint32_t value,
                          uint32_t leaf, const struct sl_substitute *substitute, uint32_t vertex)
{
    struct sl_module *m = r->m;
    uint32_t args[SL_INSERT_PATH + SL_MAX_TYPE_DEPTH];
    const struct sl_inst *scalar = sl_type_of(m, reader);
    const uint32_t length = sl_leaf_path(m, &scalar, leaf, 0, args + SL_INSERT_PATH);
    const struct sl_slot *slot = &r->inputs->slots.items[substitute - r->substitutes];
    uint32_t part = substitute->compute ? substitute->compute(substitute->user, reader, slot)
                    : substitute->survivor
                        ? sl_read_slot(r->consumer, reader, substitute->survivor, vertex)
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
        if (!is_given(substitute))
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
        struct sl_outcome outcome = {SPVLINK_FATE_RECOMPUTED, SL_NONE, 0};
        if (substitute->survivor)
            outcome =
                (struct sl_outcome){SPVLINK_FATE_DUPLICATE, substitute->survivor[half].index, 0};
        else if (substitute->is_constant)
            outcome = (struct sl_outcome){SPVLINK_FATE_CONSTANT, SL_NONE,
                                          (uint32_t)(substitute->bits >> half * 32)};
        sl_record_substitute(consumer, slot + half, outcome);
    }
}

bool sl_apply_substitutes(struct sl_stage *consumer, const struct sl_substitute *substitutes)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    bool found = false;
    for (uint32_t i = 0; i < inputs->slots.count; i++) {
        if (is_given(&substitutes[i])) {
            record(consumer, &inputs->slots.items[i], &substitutes[i]);
            found = true;
        }
    }
    if (!found)
        return false;

    const struct rewriter r = {consumer, consumer->m, inputs, substitutes};
    const sl_use_list uses = sl_scan_uses(consumer);
    sl_for_each (const struct sl_use *use, uses)
        if (use->side == SL_INPUTS && !sl_is_chain(use->inst))
            rewrite_read(&r, use);
    return sl_commit(consumer->m);
}

static bool substitute_in(struct sl_stage *consumer, struct sl_content *const *contents,
                          sl_substitute_finder *find)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    struct sl_substitute *substitutes =
        sl_zeroed(&consumer->m->context->scratch, struct sl_substitute, inputs->slots.count);
    for (uint32_t i = 0; i < inputs->slots.count; i++)
        if (sl_is_replaceable(consumer, &inputs->slots.items[i]))
            substitutes[i] = find(contents, consumer, &inputs->slots.items[i]);
    return sl_apply_substitutes(consumer, substitutes);
}

bool sl_substitute_inputs(const struct sl_boundary *boundary, bool with_duplicates,
                          sl_substitute_finder *find)
{
    struct sl_content **contents = NULL;
    bool changed = false;
    sl_for_each_value (struct sl_stage *consumer, boundary->stages[SL_INPUTS]) {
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
