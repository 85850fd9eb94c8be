/* Finding and making types and constants by their content. */
#include "edit/edit.h"

/* Two arrays or pointers with the same operands may differ in their stride. */
static bool is_shareable(const struct sl_module *m, const struct sl_inst *inst)
{
    switch (inst->op) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeFunction:
        return true;
    case SpvOpTypeArray:
    case SpvOpTypePointer:
        return !sl_is_decorated(m, inst->id);
    default:
        return (inst->flags & SL_CONSTANT) && !sl_is_decorated(m, inst->id);
    }
}

/* SL_READABLE_ARGS words can be read at `args`. Only a composite or a function's type is shared
 * with more than that. */
static SL_INLINE uint32_t *chain_of(const struct sl_module *m, uint32_t op, uint32_t type,
                                    const uint32_t *args, uint32_t count)
{
    const uint32_t *present = sl_id_masks[(1U << SL_MIN(count, SL_READABLE_ARGS)) - 1];
    uint32_t hash = op << 16 ^ type;
    for (uint32_t at = 0; at < SL_READABLE_ARGS; at++)
        hash = hash * 0x01000193U + (args[at] & present[at]);
    const bool may_be_long = op == SpvOpConstantComposite || op == SpvOpTypeFunction;
    for (uint32_t at = SL_READABLE_ARGS; may_be_long && at < count; at++)
        hash = sl_hash(hash, args[at]);
    return &m->intern_table[sl_hash(0, hash) & (m->intern_size - 1)];
}

/* Backwards, so that of two equal declarations the first is found. */
static SL_APART void update_table(struct sl_module *m)
{
    if (m->globals.count >= m->intern_size) {
        m->intern_size = sl_table_size((size_t)m->globals.count + m->globals.count / 8 + 32);
        m->intern_table = sl_zeroed(&m->context->lasting, uint32_t, (size_t)m->intern_size * 2);
        m->interned = 0;
    }
    uint32_t *links = m->intern_table + m->intern_size;
    for (uint32_t at = m->globals.count; at > m->interned; at--) {
        const struct sl_inst *inst = m->globals.items[at - 1];
        uint32_t *chain = chain_of(m, inst->op, inst->type, inst->args, inst->count);
        links[at - 1] = *chain;
        *chain = sl_pick(inst->flags & (SL_TYPE | SL_CONSTANT), at, *chain);
    }
    m->interned = m->globals.count;
}

uint32_t sl_intern(struct sl_module *m, uint32_t op, uint32_t type, const uint32_t *args,
                   uint32_t count)
{
    uint32_t padded[SL_READABLE_ARGS] = {0};
    for (uint32_t at = 0; at < count && at < SL_READABLE_ARGS; at++)
        padded[at] = args[at];
    if (m->interned != m->globals.count || !m->intern_size)
        update_table(m);
    uint32_t *links = m->intern_table + m->intern_size;
    uint32_t *link = chain_of(m, op, type, count > SL_READABLE_ARGS ? args : padded, count);
    while (*link) {
        const struct sl_inst *held = m->globals.items[*link - 1];
        if (held->op != op || held->type != type || held->count != count ||
            (count && memcmp(held->args, args, count * sizeof *args) != 0))
            link = &links[*link - 1];
        else if (is_shareable(m, held))
            return held->id;
        else /* there may be thousands like it */
            *link = links[*link - 1];
    }
    return sl_add_global(m, op, type, sl_new_id(m), args, count)->id;
}

uint32_t sl_pointer_type(struct sl_module *m, uint32_t storage, uint32_t pointee)
{
    return sl_intern(m, SpvOpTypePointer, 0, SL_ARGS(storage, pointee));
}

uint32_t sl_vector_type(struct sl_module *m, uint32_t scalar, uint32_t lanes)
{
    /* The reader does not check the types of operands, and every pass relies on a vector's. */
    if (!sl_is_scalar(sl_def(m, scalar)) || lanes - 1 > 3)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "damaged: a value is used as a vector, and is not one");
    return lanes == 1 ? scalar : sl_intern(m, SpvOpTypeVector, 0, SL_ARGS(scalar, lanes));
}

uint32_t sl_zero(struct sl_module *m, uint32_t type)
{
    static const uint64_t zeros[4];
    return sl_is_scalar(sl_lane_type(m, sl_def(m, type)))
               ? sl_vector_constant(m, type, zeros)
               : sl_intern(m, SpvOpConstantNull, type, NULL, 0);
}

uint32_t sl_stand_in(struct sl_module *m, uint32_t type)
{
    enum { MOST_SEARCHED = 16 };
    for (uint32_t i = m->stand_ins.count; i-- && i + MOST_SEARCHED >= m->stand_ins.count;)
        if (sl_def(m, m->stand_ins.items[i])->type == type)
            return m->stand_ins.items[i];
    const uint32_t id = sl_add_global(m, SpvOpUndef, type, sl_new_id(m), NULL, 0)->id;
    sl_push(&m->context->lasting, m->stand_ins, id);
    return id;
}

void sl_drop_stand_ins(struct sl_module *m)
{
    sl_for_each_value (const uint32_t id, m->stand_ins)
        sl_replace(m, sl_def(m, id), sl_zero(m, sl_def(m, id)->type));
    m->stand_ins.count = 0;
}

uint32_t sl_encode_scalar(const struct sl_inst *type, uint64_t bits, uint32_t words[2])
{
    const uint32_t width = sl_width(type);
    bits = sl_is_signed(type) ? (uint64_t)sl_sign_extend(bits, width) : sl_truncate(bits, width);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return width > 32 ? 2 : 1;
}

uint32_t sl_scalar_constant(struct sl_module *m, uint32_t type, uint64_t bits)
{
    if (sl_def(m, type)->op == SpvOpTypeBool)
        return sl_intern(m, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
    uint32_t words[2];
    const uint32_t count = sl_encode_scalar(sl_def(m, type), bits, words);
    return sl_intern(m, SpvOpConstant, type, words, count);
}

uint32_t sl_index_constant(struct sl_module *m, uint32_t value)
{
    return sl_scalar_constant(m, sl_intern(m, SpvOpTypeInt, 0, SL_ARGS(32, 1)), value);
}

uint32_t sl_vector_constant(struct sl_module *m, uint32_t type, const uint64_t lanes[4])
{
    const struct sl_inst *vector = sl_def(m, type);
    if (vector->op != SpvOpTypeVector)
        return sl_scalar_constant(m, type, lanes[0]);
    uint32_t parts[4];
    for (uint32_t lane = 0; lane < vector->leaves; lane++)
        parts[lane] = sl_scalar_constant(m, vector->args[0], lanes[lane]);
    return sl_intern(m, SpvOpConstantComposite, type, parts, vector->leaves);
}
