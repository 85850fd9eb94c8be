/* Questions about a module and its instructions. */
#include "ir/module.h"

#include "ir/binary.h"
#include "ir/notes.h"
#include "ir/types.h"

/* Bounds a walk from a pointer to its base; real chains are a few links long. */
enum { LONGEST_POINTER_WALK = 256 };

void sl_refuse(const struct sl_module *m, spvlink_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = sl_vformat(&m->context->lasting, format, arguments);
    va_end(arguments);
    sl_fail(m->context, status, sl_format(&m->context->result, "%s: %s", m->name, cause));
}

void sl_leave_alone(struct sl_module *m, const char *format, ...)
{
    if (m->left_alone)
        return;
    va_list arguments;
    va_start(arguments, format);
    m->left_alone = sl_vformat(&m->context->result, format, arguments);
    va_end(arguments);
}

/* Each mask is followed by a literal alignment, if it has one, and then by scope ids. */
static uint32_t memory_operand_literals(const struct sl_inst *inst, uint32_t at)
{
    uint32_t literals = 0;
    while (at < inst->count && at < 16) {
        const uint32_t mask = inst->args[at];
        literals |= 1U << at++;
        if (mask & SpvMemoryAccessAlignedMask)
            literals |= 1U << at++;
        at += !!(mask & SpvMemoryAccessMakePointerAvailableMask);
        at += !!(mask & SpvMemoryAccessMakePointerVisibleMask);
    }
    return literals;
}

uint32_t sl_literal_operands(const struct sl_inst *inst)
{
    const struct sl_op_info *info = sl_op_info(inst->op);
    if (info->layout & SL_MEMORY_OPERANDS)
        return memory_operand_literals(inst, sl_lowest_bit(info->literals));
    if (inst->op == SpvOpSpecConstantOp)
        return sl_op_info(inst->args[0])->literals << 1 | 1;
    return info->literals;
}

void sl_classify(const struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_op_info *info = sl_op_info(inst->op);
    const struct sl_inst *type = sl_type_of(m, inst);
    uint32_t flags =
        info->flags | (inst->flags & SL_LOCAL) | (type->flags & (SL_PLAIN | SL_OVERLAID));
    uint32_t literals = sl_literal_operands(inst);
    inst->leaves = type->leaves;

    if (inst->op == SpvOpExtInst || inst->op == SL_OP_EXT_INST_FORWARD) {
        if (inst->args[SL_EXT_SET] == m->debug_set) {
            flags |= SL_DEBUG;
            if (m->debug_has_literals && inst->args[SL_EXT_OP] < SL_OPENCL_DEBUG_OPS)
                literals = sl_opencl_debug_literals[inst->args[SL_EXT_OP]];
        } else if (sl_glsl_op(m, inst) < GLSLstd450Count) {
            flags |= sl_glsl_ops[sl_glsl_op(m, inst)].flags;
        }
    }
    inst->id_args = sl_id_args(literals, inst->count);
    inst->flags = (uint16_t)flags;
    if (flags & SL_TYPE)
        sl_measure_type(m, inst);
}

static char string_byte(const struct sl_inst *inst, size_t at)
{
    return (char)(sl_arg(inst, (uint32_t)(at / 4)) >> (at % 4 * 8) & 0xFF);
}

uint32_t sl_string_words(const struct sl_inst *inst, uint32_t at)
{
    for (uint32_t i = at; i < inst->count; i++)
        if ((inst->args[i] - 0x01010101U) & ~inst->args[i] & 0x80808080U)
            return i - at + 1;
    return 0;
}

const char *sl_string(struct sl_arena *arena, const struct sl_inst *inst, uint32_t at)
{
    const size_t size = (size_t)sl_string_words(inst, at) * 4;
    char *text = sl_alloc(arena, size + 1);
    for (size_t i = 0; i < size; i += 4)
        for (size_t byte = 0; byte < 4; byte++)
            text[i + byte] = (char)(inst->args[at + i / 4] >> byte * 8 & 0xFF);
    text[size] = '\0';
    return text;
}

bool sl_string_starts(const struct sl_inst *inst, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (string_byte(inst, i) != prefix[i])
            return false;
    return true;
}

static bool preamble_has(const struct sl_module *m, uint32_t op, uint32_t at, uint32_t value)
{
    for (uint32_t i = 0; i < m->preamble.count; i++)
        if (m->preamble.items[i]->op == op && m->preamble.items[i]->args[at] == value)
            return true;
    return false;
}

bool sl_has_capability(const struct sl_module *m, uint32_t capability)
{
    return preamble_has(m, SpvOpCapability, 0, capability);
}

bool sl_has_mode(const struct sl_module *m, uint32_t mode)
{
    return preamble_has(m, SpvOpExecutionMode, 1, mode);
}

bool sl_dangles(const struct sl_module *m, const struct sl_inst *inst)
{
    for (uint32_t at = SL_EXT_FIRST; (inst->flags & SL_DEBUG) && at < inst->count; at++)
        if (sl_is_id(inst, at) && !sl_arg_def(m, inst, at)->id &&
            !(at == SL_DESCRIBED_FUNCTION && sl_names_its_function(m, inst)))
            return true;
    return false;
}

uint32_t sl_count_instructions(const struct sl_module *m)
{
    uint32_t count = 0;
    sl_for_each_inst (inst, m)
        count += !(inst->flags & SL_DEBUG) && inst->op != SpvOpLabel && inst->op != SpvOpVariable &&
                 inst->op != SpvOpFunctionParameter && inst->op != SpvOpFunction &&
                 inst->op != SpvOpFunctionEnd;
    return count;
}

uint32_t sl_words_per_case(const struct sl_module *m, const struct sl_inst *inst)
{
    return sl_width(sl_type_of(m, sl_arg_def(m, inst, 0))) == 64 ? 3 : 2;
}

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
