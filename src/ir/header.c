/* A module's header, entry points and preamble: what it is, and whether we understand it. */
#include "ir/binary.h"
#include "ir/build.h"
#include "ir/limits.h"

static bool looks_like_text(const struct sl_module *m)
{
    const unsigned char *bytes = (const unsigned char *)m->input;
    for (size_t i = 0; i < SL_MIN(m->input_count * 4, 64); i++)
        if (bytes[i] < '\t')
            return false;
    return true;
}

static const uint32_t *swap_words(const struct sl_module *m)
{
    uint32_t *words = sl_array(&m->context->scratch, uint32_t, m->input_count);
    for (size_t i = 0; i < m->input_count; i++)
        words[i] = sl_swap_bytes(m->input[i]);
    return words;
}

/* Returns no fewer than there are instructions, if ids are short: then few words but the first of
 * an instruction have a small upper half. No step of this count waits for the one before. */
static uint32_t copy_and_count(uint32_t *restrict to, const uint32_t *restrict from, size_t count)
{
    enum { STRIDE = 16 }; /* sums that can run side by side */
    enum { LONG = 'A' };  /* from this length on, the word is more likely the end of a name */
    uint32_t counts[STRIDE] = {0};
    size_t at = 0;
    for (; at + STRIDE <= count; at += STRIDE) {
        for (size_t i = 0; i < STRIDE; i++) {
            to[at + i] = from[at + i];
            counts[i] += from[at + i] - (1U << 16) < (LONG - 1U) << 16;
        }
    }
    memcpy(to + at, from + at, (count - at) * sizeof *to);
    for (size_t i = 1; i < STRIDE; i++)
        counts[0] += counts[i];
    return counts[0] + (uint32_t)(count - at + count / LONG);
}

uint32_t *sl_read_header(struct sl_module *m, uint32_t *counted)
{
    if (!m->input_count)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "the module is empty");
    const bool swapped = m->input[0] == sl_swap_bytes(SpvMagicNumber);
    if (!swapped && m->input[0] != SpvMagicNumber)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "%s",
                  looks_like_text(m) ? "this is text, not a SPIR-V binary; compile it first"
                                     : "not SPIR-V: the magic number is missing");
    if (m->input_count < SL_HEADER_WORDS)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "truncated: the header is incomplete");
    if (m->input_count > SL_MAX_MODULE_WORDS)
        sl_refuse(m, SPVLINK_ERROR_LIMIT, "the module is larger than the limit of %d MiB",
                  SL_MAX_MODULE_WORDS >> 18);

    const struct sl_mark mark = sl_mark(&m->context->scratch);
    uint32_t *words = sl_array(&m->context->lasting, uint32_t, m->input_count + SL_TRAILING_ZEROS);
    *counted = copy_and_count(words, swapped ? swap_words(m) : m->input, m->input_count);
    memset(words + m->input_count, 0, SL_TRAILING_ZEROS * sizeof *words);
    sl_rewind(&m->context->scratch, mark);
    m->revision = swapped;
    m->version = words[1];
    m->generator = words[2];

    if (m->version >> 16 != 1 || m->version & 0xFF)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "damaged: 0x%08x is not a SPIR-V version", m->version);
    if (m->version > SL_VERSION_1_6)
        sl_leave_alone(m, "SPIR-V 1.%u is not understood", m->version >> 8 & 0xFF);
    return words;
}

static void understand_mode(struct sl_module *m, uint32_t mode)
{
    if (!sl_find_enumerant(&sl_execution_modes, mode))
        sl_leave_alone(m, "execution mode %u is not understood", mode);
    m->has_float_controls |=
        (mode >= SpvExecutionModeDenormPreserve && mode <= SpvExecutionModeRoundingModeRTZ) ||
        mode == SL_MODE_FAST_MATH_DEFAULT;
}

void sl_add_entry(struct sl_module *m, struct sl_inst *inst, spvlink_stage_kind kind)
{
    const uint32_t head = SL_ENTRY_NAME + sl_string_words(inst, SL_ENTRY_NAME);
    const struct sl_entry entry = {
        .inst = inst,
        .function = inst->args[SL_ENTRY_FUNCTION],
        .kind = kind,
        .listed = {inst->args + head, inst->count - head, inst->count - head}};
    if (!m->entries.count) {
        m->stage = kind;
        m->entry_name = sl_string(&m->context->lasting, inst, SL_ENTRY_NAME);
        m->entry_function = entry.function;
        m->interface = entry.listed;
    }
    m->kinds |= 1U << kind;
    sl_push(&m->context->lasting, m->entries, entry);
    sl_shorten(inst, head);
}

static void join_interfaces(struct sl_module *m)
{
    bool *is_listed = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    m->interface = (sl_words){0};
    sl_for_each (const struct sl_entry *entry, m->entries) {
        const sl_words listed = entry->listed;
        for (uint32_t i = 0; i < listed.count; i++) {
            if (!is_listed[listed.items[i]])
                sl_push(&m->context->lasting, m->interface, listed.items[i]);
            is_listed[listed.items[i]] = true;
        }
    }
}

void sl_settle_entries(struct sl_module *m)
{
    const struct sl_entry *only = m->entries.count == 1 ? m->entries.items : NULL;
    if (m->entries.count > 1)
        join_interfaces(m);
    sl_for_each_value (struct sl_inst *inst, m->preamble) {
        const bool is_mode = inst->op == SpvOpExecutionMode || inst->op == SpvOpExecutionModeId;
        if (is_mode && (!only || inst->args[0] == only->function))
            understand_mode(m, inst->args[1]);
        else if (is_mode || (inst->op == SpvOpEntryPoint && only && inst != only->inst))
            sl_kill(m, inst);
    }
}

static void understand_import(struct sl_module *m, const struct sl_inst *inst)
{
    const char *name = sl_string(&m->context->lasting, inst, 0);
    const bool is_opencl_debug = !strcmp(name, "OpenCL.DebugInfo.100");
    if (!m->glsl_set && !strcmp(name, "GLSL.std.450")) {
        m->glsl_set = inst->id;
    } else if (!m->debug_set &&
               (is_opencl_debug || sl_string_starts(inst, "NonSemantic.Shader.DebugInfo."))) {
        m->debug_set = inst->id;
        m->debug_has_literals = is_opencl_debug;
    } else if (!sl_string_starts(inst, "NonSemantic.") && !sl_find_extension(name)) {
        sl_leave_alone(m, "instruction set %s is not understood", name);
    }
}

static void understand_capability(struct sl_module *m, uint32_t capability)
{
    if (capability == SpvCapabilityInt8)
        m->plain_widths[0] |= 1;
    else if (capability == SpvCapabilityInt16)
        m->plain_widths[0] |= 2;
    else if (capability == SpvCapabilityFloat16)
        m->plain_widths[1] |= 2;
    else if (capability == SpvCapabilityLinkage)
        sl_leave_alone(m, "the Linkage capability is not understood");
    else if (capability == SpvCapabilityKernel)
        sl_leave_alone(m, "OpenCL kernels are not understood");
}

void sl_understand_preamble(struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpCapability) {
        understand_capability(m, inst->args[0]);
    } else if (inst->op == SpvOpExtInstImport) {
        understand_import(m, inst);
    } else if (inst->op == SpvOpExtension) {
        const char *name = sl_string(&m->context->lasting, inst, 0);
        if (!sl_find_extension(name))
            sl_leave_alone(m, "extension %s is not understood", name);
    }
}

/* Passes remove or declare anew what no code uses as a value, and mend only debug records. */
static const char *name_if_transient(const struct sl_inst *inst, const struct sl_inst *operand)
{
    if (operand->op == SpvOpFunction)
        return "a function";
    if (operand->op == SpvOpLabel)
        return "a block";
    if (operand->flags & SL_DEBUG)
        return "a debug record";
    if (sl_is_variable(operand) && !(inst->flags & SL_LOCAL))
        return "a variable outside any function";
    return !operand->id && (inst->flags & SL_FORWARD) ? "something defined later" : NULL;
}

void sl_understand_operand(struct sl_module *m, const struct sl_inst *inst,
                           const struct sl_inst *operand)
{
    const struct sl_inst *set = sl_arg_def(m, inst, SL_EXT_SET);
    const char *what = inst->flags & SL_DEBUG ? NULL : name_if_transient(inst, operand);
    if (what && sl_string_starts(set, "NonSemantic."))
        sl_leave_alone(m, "an instruction of %s that names %s is not understood",
                       sl_string(&m->context->lasting, set, 0), what);
}
