#include "stage/spec_values.h"

#include "ir/evaluate.h"

static bool integer_fits(const struct sl_inst *type, const spvlink_spec *spec)
{
    const uint32_t width = sl_width(type);
    const bool is_negative = spec->kind == SPVLINK_VALUE_SIGNED && spec->as.integer < 0;
    if (type->op == SpvOpTypeBool)
        return spec->as.bits <= 1;
    if (!type->args[1])
        return !is_negative && sl_truncate(spec->as.bits, width) == spec->as.bits;
    return sl_sign_extend(spec->as.bits, width) == spec->as.integer &&
           is_negative == (spec->as.integer < 0);
}

bool sl_convert_spec(const struct sl_inst *type, const spvlink_spec *spec, uint64_t *bits)
{
    const bool is_float = type->op == SpvOpTypeFloat;
    *bits =
        type->op == SpvOpTypeBool ? spec->as.bits != 0 : sl_truncate(spec->as.bits, sl_width(type));
    switch (spec->kind) {
    case SPVLINK_VALUE_BITS:
        return true;
    case SPVLINK_VALUE_BOOL:
        return type->op == SpvOpTypeBool;
    case SPVLINK_VALUE_SIGNED:
        return is_float ? sl_encode_float((double)spec->as.integer, sl_width(type), bits)
                        : integer_fits(type, spec);
    case SPVLINK_VALUE_UNSIGNED:
        return is_float ? sl_encode_float((double)spec->as.bits, sl_width(type), bits)
                        : integer_fits(type, spec);
    case SPVLINK_VALUE_FLOAT:
        return is_float && sl_encode_float(spec->as.real, sl_width(type), bits);
    default:
        return false;
    }
}

const spvlink_spec *sl_find_spec(const spvlink_spec *specs, size_t count, spvlink_stage_kind stage,
                                 uint32_t id)
{
    const spvlink_spec *found = NULL;
    for (size_t i = 0; i < count; i++)
        if (specs[i].id == id &&
            (specs[i].stage == stage || (!specs[i].stage && !(found && found->stage))))
            found = &specs[i];
    return found;
}

uint64_t sl_default_bits(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op != SpvOpSpecConstant)
        return inst->op == SpvOpSpecConstantTrue;
    return sl_truncate(inst->args[0] | (uint64_t)sl_arg(inst, 1) << 32,
                       sl_width(sl_type_of(m, inst)));
}
