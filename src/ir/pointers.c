#include "ir/pointers.h"

#include "ir/notes.h"
#include "ir/types.h"

/* Bounds a walk from a pointer to its base; real chains are a few links long. */
enum { LONGEST_POINTER_WALK = 256 };

static bool derives_pointer(const struct sl_inst *inst)
{
    return sl_is_chain(inst) || inst->op == SpvOpCopyObject;
}

struct sl_inst *sl_base_of(const struct sl_module *m, uint32_t pointer)
{
    struct sl_inst *base = sl_def(m, pointer);
    for (int step = 0; step < LONGEST_POINTER_WALK && derives_pointer(base); step++)
        base = sl_arg_def(m, base, 0);
    return base;
}

/* Erring towards yes: a struct nested in the type counts, without a look inside. */
static bool may_hold_volatile(const struct sl_module *m, const struct sl_inst *type)
{
    type = sl_without_arrays(m, type);
    return type->op == SpvOpTypeStruct &&
           (type->depth > 2 || sl_any_member_has(m, type->id, SpvDecorationVolatile));
}

static bool crosses_volatile_member(const struct sl_module *m, const struct sl_inst *chain)
{
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, chain, 0));
    for (uint32_t at = 1; at < chain->count; at++) {
        const uint32_t index = sl_constant_index(m, chain->args[at]);
        if (type->op == SpvOpTypeStruct && sl_find_note(m, type->id, index, SpvDecorationVolatile))
            return true;
        type = sl_part_type(m, type, index);
    }
    return false;
}

bool sl_is_volatile_pointer(const struct sl_module *m, const struct sl_inst *pointer)
{
    if (may_hold_volatile(m, sl_pointee(m, pointer)))
        return true;
    for (int step = 0; step < LONGEST_POINTER_WALK; step++) {
        if (sl_has_decoration(m, pointer->id, SpvDecorationVolatile) ||
            (sl_is_chain(pointer) && crosses_volatile_member(m, pointer)))
            return true;
        if (!derives_pointer(pointer)) {
            /* Only a typed variable or an address shows all that the pointer came through. */
            const uint32_t storage = sl_arg(sl_type_of(m, pointer), SL_STORAGE);
            if (storage == SpvStorageClassPhysicalStorageBuffer)
                return pointer->op == SpvOpFunctionParameter;
            return pointer->op != SpvOpVariable && storage != SpvStorageClassFunction &&
                   storage != SpvStorageClassUniformConstant;
        }
        pointer = sl_arg_def(m, pointer, 0);
    }
    return true;
}

bool sl_is_volatile_read(const struct sl_module *m, const struct sl_inst *inst)
{
    const struct sl_op_info *info = sl_op_info(inst->op);
    if (inst->op == SpvOpImageRead || inst->op == SpvOpImageSparseRead)
        return sl_arg(inst, sl_lowest_bit(info->literals)) & SpvImageOperandsVolatileTexelMask;
    return (info->layout & SL_MEMORY_OPERANDS) &&
           ((sl_arg(inst, sl_lowest_bit(info->literals)) & SpvMemoryAccessVolatileMask) ||
            (m->has_volatile && sl_is_volatile_pointer(m, sl_arg_def(m, inst, 0))));
}

uint32_t sl_first_logical_index(const struct sl_module *m, const struct sl_inst *inst)
{
    if (sl_arg(sl_type_of(m, inst), SL_STORAGE) == SpvStorageClassPhysicalStorageBuffer)
        return SL_NONE;
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return 1;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SL_OP_UNTYPED_CHAIN:
    case SL_OP_UNTYPED_IN_BOUNDS_CHAIN:
        return 2;
    case SL_OP_UNTYPED_PTR_CHAIN:
    case SL_OP_UNTYPED_IN_BOUNDS_PTR_CHAIN:
        return 3;
    default:
        return SL_NONE;
    }
}
