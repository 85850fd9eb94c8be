/* A result that moves when the original is shaken is not one that the original
 * defines, so the linked pipeline cannot be held to it.
 *
 * Variables without an initializer get an odd one. Interpolated inputs are
 * rounded to fewer bits, which also restores a constant that interpolation blurred.
 */
#include "editor.h"
#include "instrument.h"
#include "interface.h"

enum { MAX_PARTS = 1024, DROPPED_BITS = 4, ODD_INTEGER = 3 };

static const double odd_real = 0.6180339;

struct shaker {
    struct vf_editor e;
    uint32_t *odd_values; /* by type */
};

static uint32_t odd_value(struct shaker *s, uint32_t type);

static bool gather_odd_parts(struct shaker *s, uint32_t type, struct vf_words *parts)
{
    const struct vf_module *m = s->e.m;
    uint32_t count = vf_part_count(m, type);

    if (!count || count > MAX_PARTS ||
        (vf_is_array(m, type) && vf_op(m, vf_operand(m, type, 3)) != SpvOpConstant))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t part = odd_value(s, vf_part_type(m, type, i));

        if (!part || vf_member_decoration(m, type, i, SpvDecorationBuiltIn) != VF_NONE)
            return false;
        vf_append(parts, &part, 1);
    }
    return true;
}

/* Declares `id` as a constant of the type. False if there can be none. */
static bool declare_odd(struct shaker *s, uint32_t type, uint32_t id)
{
    const struct vf_module *m = s->e.m;
    struct vf_words operands = {0};
    SpvOp op = SpvOpConstantComposite;

    vf_append(&operands, VF_LIST(type, id));
    if (vf_op(m, type) == SpvOpTypeBool) {
        op = SpvOpConstantTrue;
    } else if (vf_op(m, type) == SpvOpTypeFloat || vf_op(m, type) == SpvOpTypeInt) {
        struct vf_scalar scalar = vf_scalar_of(m, type);
        uint64_t bits =
            scalar.base == VF_FLOAT ? vf_encode_real(odd_real, scalar.width) : ODD_INTEGER;
        uint32_t halves[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};

        op = SpvOpConstant;
        vf_append(&operands, halves, scalar.width == 64 ? 2 : 1);
    } else if (!gather_odd_parts(s, type, &operands)) {
        return false;
    }
    vf_emit(&s->e.globals, op, operands.data, operands.count);
    return true;
}

/* 0 if the type has no constants. */
static uint32_t odd_value(struct shaker *s, uint32_t type)
{
    if (type >= s->e.m->bound)
        return 0;
    if (!s->odd_values[type]) {
        uint32_t id = s->e.bound++;

        s->odd_values[type] = declare_odd(s, type, id) ? id : VF_NONE;
    }
    return vf_or(s->odd_values[type], 0);
}

static bool may_be_initialized(const struct vf_module *m, uint32_t variable)
{
    SpvStorageClass storage = vf_storage(m, variable);

    if (storage == SpvStorageClassOutput)
        return m->kind != SPVLINK_STAGE_MESH && vf_is_marked(m, variable, VF_LISTED) &&
               !vf_is_decorated(m, variable, SpvDecorationBuiltIn);
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

static void copy_variable(struct shaker *s, struct vf_words *words, const uint32_t *inst)
{
    const struct vf_module *m = s->e.m;
    uint32_t value = vf_length(inst) == 4 && may_be_initialized(m, inst[2])
                         ? odd_value(s, vf_pointee(m, inst[2]))
                         : 0;

    if (value)
        VF_EMIT(words, SpvOpVariable, inst[1], inst[2], inst[3], value);
    else
        vf_copy(words, inst);
}

static bool loads_interpolated(const struct vf_module *m, const uint32_t *inst)
{
    if (m->kind != SPVLINK_STAGE_FRAGMENT || vf_opcode(inst) != SpvOpLoad ||
        vf_storage(m, vf_word(inst, 3)) != SpvStorageClassInput || vf_id(m, inst[1])->depth > 1 ||
        vf_is_array(m, inst[1]) || vf_op(m, inst[1]) == SpvOpTypeStruct)
        return false;

    struct vf_scalar scalar = vf_scalar_of(m, inst[1]);

    return scalar.base == VF_FLOAT && scalar.width == 32;
}

static uint32_t splat(struct vf_editor *e, uint32_t type, uint32_t lanes, uint32_t value)
{
    uint32_t lane = vf_uint(e, value);
    uint32_t parts[] = {lane, lane, lane, lane};

    return lanes > 1 ? vf_define(e, &e->globals, SpvOpConstantComposite, type, parts, lanes) : lane;
}

static void load_rounded(struct vf_editor *e, const uint32_t *inst)
{
    uint32_t lanes = vf_lane_count(e->m, inst[1]);
    uint32_t type =
        lanes > 1 ? VF_TYPE(e, SpvOpTypeVector, vf_uint_type(e), lanes) : vf_uint_type(e);
    uint32_t bits = VF_COMPUTE(e, SpvOpBitcast, type, VF_COMPUTE(e, SpvOpLoad, inst[1], inst[3]));

    bits = VF_COMPUTE(e, SpvOpIAdd, type, bits, splat(e, type, lanes, 1U << (DROPPED_BITS - 1)));
    bits = VF_COMPUTE(e, SpvOpBitwiseAnd, type, bits, splat(e, type, lanes, ~0U << DROPPED_BITS));
    VF_EMIT(&e->code, SpvOpBitcast, inst[1], inst[2], bits);
}

struct vf_module vf_shake(const struct vf_module *m)
{
    struct shaker s = {vf_begin_edit(m), vf_allocate(m->bound, sizeof(uint32_t))};
    struct vf_editor *e = &s.e;

    e->globals = (struct vf_words){0};
    for (const uint32_t *inst = m->globals; inst < m->end; inst = vf_next(inst)) {
        struct vf_words *words = inst < m->functions ? &e->globals : &e->code;

        if (vf_opcode(inst) == SpvOpVariable)
            copy_variable(&s, words, inst);
        else if (loads_interpolated(m, inst))
            load_rounded(e, inst);
        else if (vf_opcode(inst) != SpvOpUndef || !declare_odd(&s, inst[1], inst[2]))
            vf_copy(words, inst);
    }
    return vf_end_edit(e);
}
