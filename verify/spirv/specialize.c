/* The values of specialization constants: those that the link fixed, and others to try. */
#include "stages.h"

enum { MAX_EXPRESSION_DEPTH = 12 };

static uint64_t bits_for(const spvlink_spec *spec, struct vf_scalar scalar)
{
    if (spec->kind == SPVLINK_VALUE_FLOAT)
        return vf_encode_real(spec->as.real, scalar.width);
    if (scalar.base == VF_FLOAT && spec->kind == SPVLINK_VALUE_SIGNED)
        return vf_encode_real((double)spec->as.integer, scalar.width);
    if (scalar.base == VF_FLOAT && spec->kind == SPVLINK_VALUE_UNSIGNED)
        return vf_encode_real((double)spec->as.bits, scalar.width);
    return scalar.base == VF_UNTYPED ? (uint32_t)spec->as.bits != 0 : spec->as.bits;
}

/* The id of a constant that has a SpecId, or 0. */
static uint32_t specializable(const struct vf_module *m, const uint32_t *inst)
{
    SpvOp op = vf_opcode(inst);

    if (op < SpvOpSpecConstantTrue || op > SpvOpSpecConstant)
        return 0;
    return vf_is_decorated(m, inst[2], SpvDecorationSpecId) ? inst[2] : 0;
}

static void pin(struct vf_module *m, const spvlink_spec *spec)
{
    for (const uint32_t *inst = m->globals; inst < m->functions; inst = vf_next(inst)) {
        if (!specializable(m, inst) || vf_decoration(m, inst[2], SpvDecorationSpecId) != spec->id)
            continue;
        m->pins = vf_grow(m->pins, m->pin_count, sizeof *m->pins);
        m->pins[m->pin_count++] =
            (struct vf_spec_value){spec->id, bits_for(spec, vf_scalar_of(m, inst[1]))};
        return;
    }
}

/* The last pin of an id wins, so the most specific come last. */
void vf_pin_constants(struct vf_module *m, const spvlink_options *options,
                      const spvlink_stage_options *own)
{
    for (size_t i = 0; i < options->spec_count; i++)
        if (options->specs[i].stage == SPVLINK_STAGE_ANY)
            pin(m, &options->specs[i]);
    for (size_t i = 0; i < options->spec_count; i++)
        if (options->specs[i].stage == m->kind)
            pin(m, &options->specs[i]);
    for (size_t i = 0; own && i < own->spec_count; i++)
        if (own->specs[i].stage == SPVLINK_STAGE_ANY || own->specs[i].stage == m->kind)
            pin(m, &own->specs[i]);
}

static bool depends_on(const struct vf_module *m, uint32_t id, uint32_t spec_id, uint32_t depth)
{
    const uint32_t *inst = vf_definition(m, id);
    SpvOp op = vf_opcode(inst);

    if (op != SpvOpSpecConstantOp && op != SpvOpSpecConstantComposite)
        return vf_decoration(m, id, SpvDecorationSpecId) == spec_id;
    for (uint32_t i = op == SpvOpSpecConstantOp ? 4 : 3; i < vf_length(inst); i++)
        if (depth == MAX_EXPRESSION_DEPTH || depends_on(m, inst[i], spec_id, depth + 1))
            return true;
    return false;
}

/* Whether the instruction makes an array's length or a workgroup's size of the constant. */
static bool sizes_with(const struct vf_module *m, const uint32_t *inst, uint32_t spec_id)
{
    if (vf_opcode(inst) == SpvOpTypeArray)
        return depends_on(m, vf_word(inst, 3), spec_id, 0);
    if (vf_opcode(inst) == SpvOpSpecConstantComposite)
        return vf_is_decorated(m, inst[2], SpvDecorationBuiltIn) &&
               depends_on(m, inst[2], spec_id, 0);
    for (uint32_t i = 3; vf_opcode(inst) == SpvOpExecutionModeId && i < vf_length(inst); i++)
        if (depends_on(m, inst[i], spec_id, 0))
            return true;
    return false;
}

static bool is_size(const struct vf_stages *stages, uint32_t spec_id)
{
    for (const struct vf_module *m = stages->modules; m < stages->modules + stages->count; m++)
        for (const uint32_t *inst = m->entry_point; inst < m->functions; inst = vf_next(inst))
            if (sizes_with(m, inst, spec_id))
                return true;
    return false;
}

/* Stays near the default, since an integer may count loops or select a case. */
static uint64_t moved_value(const struct vf_module *m, const uint32_t *inst, uint32_t step)
{
    struct vf_scalar scalar = vf_scalar_of(m, inst[1]);
    uint32_t value = vf_constant(m, inst[2]);

    if (scalar.base == VF_UNTYPED)
        return value ^ (step == 1 || (vf_decoration(m, inst[2], SpvDecorationSpecId) + step) % 2);
    if (scalar.base != VF_FLOAT)
        return value > 3 ? value - step : (value + step) % (value == 3 ? 4 : 3);
    return vf_encode_real((scalar.width == 32 ? vf_float_of(value) * 0.75 : 0.5) + 0.125 * step,
                          scalar.width);
}

static VkSpecializationInfo specialize_stage(const struct vf_stages *stages, uint32_t index,
                                             uint32_t choice)
{
    const struct vf_module *m = &stages->modules[index];
    VkSpecializationMapEntry *entries = NULL;
    uint64_t *values = NULL;
    uint32_t count = 0;
    /* Equal ids need not mean equal values: the last choice sets neighbouring stages apart. */
    uint32_t step = choice == 2 ? 2 + (stages->count - 1 - index) % 2 : choice;

    for (const uint32_t *inst = m->globals; inst < m->functions; inst = vf_next(inst)) {
        uint32_t constant = specializable(m, inst);

        if (!constant)
            continue;

        uint32_t id = vf_decoration(m, constant, SpvDecorationSpecId);
        const struct vf_spec_value *pinned = vf_find_pin(m, constant);
        bool is_listed = false;

        for (uint32_t i = 0; i < count; i++)
            is_listed |= entries[i].constantID == id;
        if (is_listed || (!pinned && (!choice || is_size(stages, id))))
            continue;
        entries = vf_grow(entries, count, sizeof *entries);
        values = vf_grow(values, count, sizeof *values);
        entries[count] = (VkSpecializationMapEntry){id, count * (uint32_t)sizeof *values,
                                                    vf_scalar_of(m, inst[1]).width / 8};
        values[count++] = pinned ? pinned->bits : moved_value(m, inst, step);
    }
    return (VkSpecializationInfo){count, entries, count * sizeof *values, values};
}

struct vf_specialization vf_specialize(const struct vf_stages *original, uint32_t choice)
{
    struct vf_specialization result = {0};

    for (uint32_t i = 0; i < original->count; i++)
        result.stages[i] = specialize_stage(original, i, choice);
    return result;
}

bool vf_same_specialization(const struct vf_specialization *a, const struct vf_specialization *b)
{
    for (uint32_t i = 0; i < VF_MAX_STAGES; i++) {
        size_t size = a->stages[i].dataSize;

        if (size != b->stages[i].dataSize ||
            (size && memcmp(a->stages[i].pData, b->stages[i].pData, size) != 0))
            return false;
    }
    return true;
}
