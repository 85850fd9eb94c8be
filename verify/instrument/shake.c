/* A result that moves when the original is shaken is not one that the original
 * defines, so the linked pipeline cannot be held to it.
 *
 * Variables without an initializer get an odd one, as do interpolated NaNs. Varyings are
 * nudged as the host asks: scaled a little, or rounded to restore a constant that
 * interpolation blurred.
 */
#include "editor.h"
#include "instrument.h"
#include "spirv/interface.h"

enum { MAX_PARTS = 1024, ODD_INTEGER = 3 };

const double vf_odd_real = 0.6473291;

struct shaker {
    struct vf_editor e;
    uint32_t *odd_values; /* by type */
    uint32_t buffer;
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
            scalar.base == VF_FLOAT ? vf_encode_real(vf_odd_real, scalar.width) : ODD_INTEGER;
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

static bool loads_varying(const struct vf_module *m, const uint32_t *inst)
{
    if (m->kind == SPVLINK_STAGE_VERTEX || vf_opcode(inst) != SpvOpLoad ||
        vf_storage(m, vf_word(inst, 3)) != SpvStorageClassInput ||
        (vf_op(m, inst[1]) != SpvOpTypeFloat && vf_op(m, inst[1]) != SpvOpTypeVector))
        return false;

    struct vf_scalar scalar = vf_scalar_of(m, inst[1]);

    return scalar.base == VF_FLOAT && scalar.width == 32;
}

/* The member of the nudge at that byte, in each of `lanes` unsigned lanes. */
static uint32_t load_nudge(struct shaker *s, size_t offset, uint32_t type, uint32_t lanes)
{
    struct vf_editor *e = &s->e;
    uint32_t pointer = vf_word_pointer(e, s->buffer, vf_uint(e, (uint32_t)offset / 4));
    uint32_t lane = VF_COMPUTE(e, SpvOpLoad, vf_uint_type(e), pointer);
    uint32_t parts[] = {lane, lane, lane, lane};

    return lanes > 1 ? vf_define(e, &e->code, SpvOpCompositeConstruct, type, parts, lanes) : lane;
}

static uint32_t is_within_reach(struct vf_editor *e, const uint32_t *load, uint32_t value,
                                uint32_t reach)
{
    const struct vf_module *m = e->m;
    uint32_t reals = load[1];
    uint32_t boolean = vf_type(e, SpvOpTypeBool, NULL, 0);
    bool is_interpolated = m->kind == SPVLINK_STAGE_FRAGMENT &&
                           !vf_is_decorated(m, vf_origin_of(m, load[3]), SpvDecorationFlat);
    uint32_t change = is_interpolated ? VF_COMPUTE(e, SpvOpFwidth, reals, value) : value;
    uint32_t limit =
        VF_COMPUTE(e, SpvOpFMul, reals, VF_COMPUTE(e, SpvOpFMul, reals, value, value), reach);

    return VF_COMPUTE(e, SpvOpFOrdLessThanEqual, vf_with_lanes(e, boolean, vf_lane_count(m, reals)),
                      VF_COMPUTE(e, SpvOpFMul, reals, change, change), limit);
}

/* Interpolation may make a NaN out of numbers; lavapipe does at a clipped corner. */
static uint32_t load_without_nans(struct shaker *s, const uint32_t *load)
{
    struct vf_editor *e = &s->e;
    uint32_t reals = load[1];
    uint32_t value = VF_COMPUTE(e, SpvOpLoad, reals, load[3]);

    if (e->m->kind != SPVLINK_STAGE_FRAGMENT)
        return value;

    uint32_t booleans =
        vf_with_lanes(e, vf_type(e, SpvOpTypeBool, NULL, 0), vf_lane_count(e->m, reals));
    uint32_t is_nan = VF_COMPUTE(e, SpvOpIsNan, booleans, value);

    return VF_COMPUTE(e, SpvOpSelect, reals, is_nan, odd_value(s, reals), value);
}

static void load_nudged(struct shaker *s, const uint32_t *inst)
{
    struct vf_editor *e = &s->e;
    uint32_t reals = inst[1];
    uint32_t lanes = vf_lane_count(e->m, reals);
    uint32_t words = vf_with_lanes(e, vf_uint_type(e), lanes);
    uint32_t factor = load_nudge(s, offsetof(struct vf_nudge, factor), words, lanes);
    uint32_t half_step = load_nudge(s, offsetof(struct vf_nudge, half_step), words, lanes);
    uint32_t mask = load_nudge(s, offsetof(struct vf_nudge, mask), words, lanes);
    uint32_t reach = load_nudge(s, offsetof(struct vf_nudge, reach), words, lanes);
    uint32_t value = load_without_nans(s, inst);
    uint32_t applies = is_within_reach(e, inst, value, VF_COMPUTE(e, SpvOpBitcast, reals, reach));
    uint32_t nudged =
        VF_COMPUTE(e, SpvOpFMul, reals, value, VF_COMPUTE(e, SpvOpBitcast, reals, factor));

    nudged = VF_COMPUTE(e, SpvOpIAdd, words, VF_COMPUTE(e, SpvOpBitcast, words, nudged), half_step);
    nudged =
        VF_COMPUTE(e, SpvOpBitcast, reals, VF_COMPUTE(e, SpvOpBitwiseAnd, words, nudged, mask));
    VF_EMIT(&e->code, SpvOpSelect, reals, inst[2], applies, nudged, value);
}

struct vf_module vf_shake(const struct vf_module *m, uint32_t binding)
{
    struct shaker s = {.e = vf_begin_edit(m),
                       .odd_values = vf_allocate(m->bound, sizeof(uint32_t))};
    struct vf_editor *e = &s.e;

    e->globals = (struct vf_words){0};
    for (const uint32_t *inst = m->globals; inst < m->end; inst = vf_next(inst)) {
        struct vf_words *words = inst < m->functions ? &e->globals : &e->code;

        if (inst == m->functions)
            s.buffer = vf_add_word_buffer(e, binding);
        if (vf_opcode(inst) == SpvOpVariable)
            copy_variable(&s, words, inst);
        else if (loads_varying(m, inst))
            load_nudged(&s, inst);
        else if (vf_opcode(inst) != SpvOpUndef || !declare_odd(&s, inst[1], inst[2]))
            vf_copy(words, inst);
    }
    return vf_end_edit(e);
}
