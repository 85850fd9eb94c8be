/* A module's header, entry points and preamble: what it is, and whether we understand it. */
#include "ir/binary.h"
#include "ir/limits.h"

enum { ENTRY_MODEL, ENTRY_FUNCTION, ENTRY_NAME };

static bool looks_like_text(const struct sl_module *m)
{
    const unsigned char *bytes = (const unsigned char *)m->input;
    for (size_t i = 0; i < SL_MIN(m->input_count * 4, 64); i++)
        if (bytes[i] < '\t')
            return false;
    return true;
}

uint32_t *sl_read_header(struct sl_module *m)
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

    uint32_t *words = sl_array(&m->context->lasting, uint32_t, m->input_count + SL_READABLE_ARGS);
    memcpy(words, m->input, m->input_count * sizeof *words);
    memset(words + m->input_count, 0, SL_READABLE_ARGS * sizeof *words);
    for (size_t i = 0; swapped && i < m->input_count; i++)
        words[i] = sl_swap_bytes(words[i]);
    m->changed = swapped;
    m->version = words[1];
    m->generator = words[2];

    if (m->version >> 16 != 1 || m->version & 0xFF)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "damaged: 0x%08x is not a SPIR-V version", m->version);
    if (m->version > SL_VERSION_1_6)
        sl_leave_alone(m, "SPIR-V 1.%u is not understood", m->version >> 8 & 0xFF);
    return words;
}

static spvlink_stage_kind stage_of_model(uint32_t execution_model)
{
    switch (execution_model) {
    case SpvExecutionModelVertex:
        return SPVLINK_STAGE_VERTEX;
    case SpvExecutionModelTessellationControl:
        return SPVLINK_STAGE_TESS_CONTROL;
    case SpvExecutionModelTessellationEvaluation:
        return SPVLINK_STAGE_TESS_EVALUATION;
    case SpvExecutionModelGeometry:
        return SPVLINK_STAGE_GEOMETRY;
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelTaskEXT:
        return SPVLINK_STAGE_TASK;
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT:
        return SPVLINK_STAGE_MESH;
    case SpvExecutionModelFragment:
        return SPVLINK_STAGE_FRAGMENT;
    default:
        return SPVLINK_STAGE_ANY;
    }
}

const char *spvlink_stage_name(spvlink_stage_kind kind)
{
    static const char *const names[] = {"", "vert", "tesc", "tese", "geom", "task", "mesh", "frag"};
    return (size_t)kind < SL_COUNT(names) ? names[kind] : "";
}

static const char *model_name(uint32_t model)
{
    const struct sl_enumerant *known = sl_find_enumerant(&sl_execution_models, model);
    if (stage_of_model(model))
        return spvlink_stage_name(stage_of_model(model));
    if (model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR)
        return "ray-tracing";
    return model == SpvExecutionModelGLCompute ? "compute" : known ? known->name : "unknown";
}

static const char *list_entries(const struct sl_module *m)
{
    enum { MOST_LISTED = 32 };
    struct sl_arena *arena = &m->context->lasting;
    const char *list = "";
    uint32_t listed = 0;
    for (uint32_t i = 0; i < m->preamble.count; i++) {
        const struct sl_inst *inst = m->preamble.items[i];
        if (inst->op != SpvOpEntryPoint)
            continue;
        if (listed == MOST_LISTED)
            return sl_format(arena, "%s, ...", list);
        list = sl_format(arena, "%s%s%s=%s", list, listed++ ? ", " : "",
                         model_name(inst->args[ENTRY_MODEL]), sl_string(arena, inst, ENTRY_NAME));
    }
    return list;
}

static _Noreturn void refuse_choice(const struct sl_module *m, const spvlink_stage *stage,
                                    const struct sl_inst *any, bool has_graphics)
{
    if (!any)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "truncated or damaged: it has no entry point");
    if (!has_graphics)
        sl_refuse(m, SPVLINK_ERROR_PIPELINE, "a %s stage is not part of a graphics pipeline",
                  model_name(any->args[ENTRY_MODEL]));
    sl_refuse(m, SPVLINK_ERROR_PIPELINE, "no %s%sentry point%s%s; it has %s",
              spvlink_stage_name(stage->kind), stage->kind ? " " : "",
              stage->entry ? " named " : "", stage->entry ? stage->entry : "", list_entries(m));
}

static struct sl_inst *find_entry(struct sl_module *m, const spvlink_stage *stage)
{
    struct sl_inst *chosen = NULL;
    const struct sl_inst *any = NULL;
    bool has_graphics = false;

    for (uint32_t i = 0; i < m->preamble.count; i++) {
        struct sl_inst *inst = m->preamble.items[i];
        if (inst->op != SpvOpEntryPoint)
            continue;
        const spvlink_stage_kind kind = stage_of_model(inst->args[ENTRY_MODEL]);
        const char *name = sl_string(&m->context->lasting, inst, ENTRY_NAME);
        any = inst;
        has_graphics |= kind != SPVLINK_STAGE_ANY;
        if (!kind || (stage->kind && stage->kind != kind) ||
            (stage->entry && strcmp(stage->entry, name) != 0))
            continue;
        if (chosen)
            sl_refuse(m, SPVLINK_ERROR_PIPELINE, "the entry point is ambiguous; choose among %s",
                      list_entries(m));
        chosen = inst;
        m->entry_name = name;
        m->stage = kind;
    }
    if (!chosen)
        refuse_choice(m, stage, any, has_graphics);
    return chosen;
}

static void understand_mode(struct sl_module *m, uint32_t mode)
{
    if (!sl_find_enumerant(&sl_execution_modes, mode))
        sl_leave_alone(m, "execution mode %u is not understood", mode);
    m->has_float_controls |=
        (mode >= SpvExecutionModeDenormPreserve && mode <= SpvExecutionModeRoundingModeRTZ) ||
        mode == SL_MODE_FAST_MATH_DEFAULT;
}

void sl_choose_entry(struct sl_module *m, const spvlink_stage *stage)
{
    struct sl_inst *entry = m->entry = find_entry(m, stage);
    const uint32_t head = ENTRY_NAME + sl_string_words(entry, ENTRY_NAME);
    m->entry_function = entry->args[ENTRY_FUNCTION];
    m->interface = (sl_words){entry->args + head, entry->count - head, entry->count - head};
    sl_shorten(entry, head);

    for (uint32_t i = 0; i < m->preamble.count; i++) {
        struct sl_inst *inst = m->preamble.items[i];
        const bool is_mode = inst->op == SpvOpExecutionMode || inst->op == SpvOpExecutionModeId;
        if (is_mode && inst->args[0] == m->entry_function)
            understand_mode(m, inst->args[1]);
        else if (is_mode || (inst->op == SpvOpEntryPoint && inst != entry))
            sl_kill(m, inst);
    }
}

static void understand_import(struct sl_module *m, const struct sl_inst *inst)
{
    const char *name = sl_string(&m->context->lasting, inst, 0);
    if (!m->glsl_set && !strcmp(name, "GLSL.std.450"))
        m->glsl_set = inst->id;
    else if (!m->debug_set && sl_string_starts(inst, "NonSemantic.Shader.DebugInfo."))
        m->debug_set = inst->id;
    else if (!sl_string_starts(inst, "NonSemantic.") && !sl_find_extension(name))
        sl_leave_alone(m, "instruction set %s is not understood", name);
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

size_t spvlink_entry_points(const uint32_t *words, size_t word_count, spvlink_entry_point *entries,
                            size_t capacity)
{
    if (!words || word_count < SL_HEADER_WORDS)
        return 0;
    const bool swapped = words[0] != SpvMagicNumber;
    if (swapped && words[0] != sl_swap_bytes(SpvMagicNumber))
        return 0;
#define WORD(at) (swapped ? sl_swap_bytes(words[at]) : words[at])
    size_t found = 0;
    for (size_t at = SL_HEADER_WORDS, length = 0; at < word_count; at += length) {
        const uint32_t op = WORD(at) & 0xFFFF;
        length = WORD(at) >> 16;
        if (!length || length > word_count - at || op == SpvOpFunction)
            break;
        if (op != SpvOpEntryPoint || length < 4 || found++ >= capacity || !entries)
            continue;
        spvlink_entry_point *entry = &entries[found - 1];
        *entry = (spvlink_entry_point){.kind = stage_of_model(WORD(at + 1))};
        for (size_t i = 0; i < SL_MIN(sizeof entry->name - 1, (length - 3) * 4); i++) {
            entry->name[i] = (char)(WORD(at + 3 + i / 4) >> (i % 4 * 8) & 0xFF);
            if (!entry->name[i])
                break;
        }
    }
#undef WORD
    return found;
}
