/* Questions about a module's types and constants. */
#include "module.h"

enum { MAX_EXPRESSION_DEPTH = 16 };

bool vf_is_array(const struct vf_module *m, uint32_t type)
{
    return vf_op(m, type) == SpvOpTypeArray || vf_op(m, type) == SpvOpTypeRuntimeArray;
}

uint32_t vf_without_arrays(const struct vf_module *m, uint32_t type)
{
    while (vf_is_array(m, type))
        type = vf_part_type(m, type, 0);
    return type;
}

uint32_t vf_pointee(const struct vf_module *m, uint32_t pointer)
{
    return vf_operand(m, vf_id(m, pointer)->type, 3);
}

SpvStorageClass vf_storage(const struct vf_module *m, uint32_t pointer)
{
    return (SpvStorageClass)vf_operand(m, vf_id(m, pointer)->type, 2);
}

struct vf_scalar vf_scalar_of(const struct vf_module *m, uint32_t type)
{
    while (vf_id(m, type)->depth)
        type = vf_operand(m, type, 2);

    uint32_t width = vf_operand(m, type, 2);

    if (vf_op(m, type) != SpvOpTypeFloat && vf_op(m, type) != SpvOpTypeInt)
        return (struct vf_scalar){VF_UNTYPED, 32};
    if (width != 8 && width != 16 && width != 32 && width != 64)
        vf_fail("has a scalar of %u bits", width);
    if (vf_op(m, type) == SpvOpTypeFloat)
        return (struct vf_scalar){VF_FLOAT, width};
    return (struct vf_scalar){vf_operand(m, type, 3) ? VF_SIGNED : VF_UNSIGNED, width};
}

uint32_t vf_lane_count(const struct vf_module *m, uint32_t type)
{
    return vf_op(m, type) == SpvOpTypeVector ? vf_part_count(m, type) : 1;
}

uint32_t vf_part_count(const struct vf_module *m, uint32_t type)
{
    switch (vf_op(m, type)) {
    case SpvOpTypeStruct:
        return vf_length(vf_definition(m, type)) - 2;
    case SpvOpTypeArray:
        return vf_or(vf_constant(m, vf_operand(m, type, 3)), 0);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return vf_min(vf_operand(m, type, 3), 4);
    default:
        return 0;
    }
}

uint32_t vf_part_type(const struct vf_module *m, uint32_t type, uint32_t index)
{
    if (vf_op(m, type) == SpvOpTypeStruct)
        return index < vf_part_count(m, type) ? vf_operand(m, type, 2 + index) : 0;
    return vf_id(m, type)->depth ? vf_operand(m, type, 2) : 0;
}

const struct vf_spec_value *vf_find_pin(const struct vf_module *m, uint32_t constant)
{
    uint32_t id = vf_decoration(m, constant, SpvDecorationSpecId);

    for (uint32_t i = m->pin_count; id != VF_NONE && i > 0; i--)
        if (m->pins[i - 1].id == id)
            return &m->pins[i - 1];
    return NULL;
}

/* Array lengths are small and positive, so signs do not matter. */
static uint32_t apply(uint32_t op, uint32_t x, uint32_t y)
{
    switch (op) {
    case SpvOpIAdd:
        return x + y;
    case SpvOpISub:
        return x - y;
    case SpvOpIMul:
        return x * y;
    case SpvOpUDiv:
    case SpvOpSDiv:
        return y ? x / y : VF_NONE;
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return y ? x % y : VF_NONE;
    case SpvOpShiftLeftLogical:
        return x << (y & 31);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return x >> (y & 31);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return x & y;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return x | y;
    case SpvOpBitwiseXor:
        return x ^ y;
    case SpvOpIEqual:
        return x == y;
    case SpvOpINotEqual:
        return x != y;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
        return x > y;
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
        return x >= y;
    case SpvOpULessThan:
    case SpvOpSLessThan:
        return x < y;
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
        return x <= y;
    default:
        return VF_NONE;
    }
}

static uint32_t evaluate(const struct vf_module *m, uint32_t id, uint32_t depth)
{
    const uint32_t *inst = vf_definition(m, id);
    const struct vf_spec_value *pin = vf_find_pin(m, id);
    SpvOp op = vf_opcode(inst);

    if (pin)
        return (uint32_t)pin->bits;
    if (op == SpvOpConstant || op == SpvOpSpecConstant)
        return vf_word(inst, 3);
    if (op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue)
        return 1;
    if (op == SpvOpConstantFalse || op == SpvOpSpecConstantFalse || op == SpvOpConstantNull)
        return 0;
    if (op != SpvOpSpecConstantOp || depth == MAX_EXPRESSION_DEPTH)
        return VF_NONE;

    uint32_t operation = vf_word(inst, 3);
    uint32_t x = evaluate(m, vf_word(inst, 4), depth + 1);

    if (x == VF_NONE || operation == SpvOpUConvert || operation == SpvOpSConvert)
        return x;
    if (operation == SpvOpLogicalNot)
        return !x;
    if (operation == SpvOpSelect)
        return evaluate(m, vf_word(inst, x ? 5 : 6), depth + 1);

    uint32_t y = evaluate(m, vf_word(inst, 5), depth + 1);

    return y == VF_NONE ? VF_NONE : apply(operation, x, y);
}

uint32_t vf_constant(const struct vf_module *m, uint32_t id)
{
    return evaluate(m, id, 0);
}
