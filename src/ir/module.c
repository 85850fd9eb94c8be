/* Questions about a module and its instructions. */
#include "ir/module.h"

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

uint32_t sl_opencl_literal_operands(const struct sl_inst *record)
{
    const uint32_t op = sl_arg(record, SL_EXT_OP);
    return op < SL_OPENCL_DEBUG_OPS ? sl_opencl_debug_literals[op] : sl_literal_operands(record);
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
    sl_for_each_value (struct sl_inst *inst, m->preamble)
        if (inst->op == op && inst->args[at] == value)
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

uint32_t sl_count_instructions(const struct sl_module *m)
{
    uint32_t count = m->code.count - sl_count_of(m, SpvOpLabel) - sl_count_of(m, SpvOpVariable) -
                     sl_count_of(m, SpvOpFunctionParameter) - 2 * sl_count_of(m, SpvOpFunction);
    for (uint32_t at = 0; m->debug_set && at < m->code.count; at++)
        count -= (m->code.items[at].flags & SL_DEBUG) != 0;
    return count;
}

uint32_t sl_words_per_case(const struct sl_module *m, const struct sl_inst *inst)
{
    const struct sl_inst *type = sl_def(m, sl_arg_def(m, inst, 0)->type);
    return type->op == SpvOpTypeInt && sl_arg(type, 0) == 64 ? 3 : 2;
}
