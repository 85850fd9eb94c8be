#include "editor.h"

enum { SPIRV_1_3 = 0x10300, SPIRV_1_4 = 0x10400 };

void vf_append(struct vf_words *words, const uint32_t *data, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        words->data = vf_grow(words->data, words->count, sizeof *words->data);
        words->data[words->count++] = data[i];
    }
}

void vf_copy(struct vf_words *words, const uint32_t *inst)
{
    vf_append(words, inst, vf_length(inst));
}

static void begin_instruction(struct vf_words *words, SpvOp op, uint32_t length)
{
    if (length > UINT16_MAX)
        vf_conclude(VERIFY_CANNOT_JUDGE, "a module is too large to instrument");
    vf_append(words, VF_LIST(length << SpvWordCountShift | op));
}

void vf_emit(struct vf_words *words, SpvOp op, const uint32_t *operands, uint32_t count)
{
    begin_instruction(words, op, 1 + count);
    vf_append(words, operands, count);
}

uint32_t vf_define(struct vf_editor *e, struct vf_words *words, SpvOp op, uint32_t type,
                   const uint32_t *operands, uint32_t count)
{
    uint32_t id = e->bound++;

    begin_instruction(words, op, (type ? 3 : 2) + count);
    vf_append(words, &type, type ? 1 : 0);
    vf_append(words, &id, 1);
    vf_append(words, operands, count);
    return id;
}

uint32_t vf_type(struct vf_editor *e, SpvOp op, const uint32_t *operands, uint32_t count)
{
    for (uint32_t at = 0; at < e->globals.count; at += vf_length(&e->globals.data[at])) {
        const uint32_t *inst = &e->globals.data[at];

        if (vf_opcode(inst) == op && vf_length(inst) == 2 + count &&
            (!count || memcmp(inst + 2, operands, count * sizeof *operands) == 0))
            return inst[1];
    }
    return vf_define(e, &e->globals, op, 0, operands, count);
}

uint32_t vf_uint_type(struct vf_editor *e)
{
    return VF_TYPE(e, SpvOpTypeInt, 32, 0);
}

uint32_t vf_with_lanes(struct vf_editor *e, uint32_t scalar, uint32_t lanes)
{
    return lanes > 1 ? VF_TYPE(e, SpvOpTypeVector, scalar, lanes) : scalar;
}

uint32_t vf_uint(struct vf_editor *e, uint32_t value)
{
    return VF_GLOBAL(e, SpvOpConstant, vf_uint_type(e), value);
}

uint32_t vf_real_type(struct vf_editor *e)
{
    return VF_TYPE(e, SpvOpTypeFloat, 32);
}

uint32_t vf_real(struct vf_editor *e, float value)
{
    return VF_GLOBAL(e, SpvOpConstant, vf_real_type(e), vf_bits_of(value));
}

uint32_t vf_scale_and_add(struct vf_editor *e, uint32_t real, float factor, uint32_t addend)
{
    uint32_t product = VF_COMPUTE(e, SpvOpFMul, vf_real_type(e), real, vf_real(e, factor));

    return VF_COMPUTE(e, SpvOpFAdd, vf_real_type(e), product, addend);
}

uint32_t vf_as_uint(struct vf_editor *e, uint32_t value, uint32_t type)
{
    uint32_t wanted = vf_uint_type(e);

    return type == wanted ? value : VF_COMPUTE(e, SpvOpBitcast, wanted, value);
}

uint32_t vf_add_variable(struct vf_editor *e, SpvStorageClass storage, uint32_t type,
                         uint32_t initializer)
{
    uint32_t operands[] = {storage, initializer};
    uint32_t variable =
        vf_define(e, &e->globals, SpvOpVariable, VF_TYPE(e, SpvOpTypePointer, storage, type),
                  operands, initializer ? 2 : 1);

    if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput ||
        e->m->words[1] >= SPIRV_1_4)
        vf_append(&e->interface, &variable, 1);
    return variable;
}

uint32_t vf_add_builtin(struct vf_editor *e, SpvStorageClass storage, uint32_t type,
                        SpvBuiltIn builtin)
{
    uint32_t variable = vf_add_variable(e, storage, type, 0);

    VF_EMIT(&e->decorations, SpvOpDecorate, variable, SpvDecorationBuiltIn, builtin);
    return variable;
}

uint32_t vf_pointer_to(struct vf_editor *e, SpvStorageClass storage, uint32_t variable,
                       uint32_t type, const uint32_t *path, uint32_t depth)
{
    uint32_t operands[VF_MAX_TYPE_DEPTH + 1] = {variable};

    if (!depth)
        return variable;
    for (uint32_t i = 0; i < depth; i++)
        operands[1 + i] = vf_uint(e, path[i]);
    return vf_define(e, &e->code, SpvOpAccessChain, VF_TYPE(e, SpvOpTypePointer, storage, type),
                     operands, 1 + depth);
}

static SpvStorageClass buffer_storage(const struct vf_editor *e)
{
    return e->m->words[1] < SPIRV_1_3 ? SpvStorageClassUniform : SpvStorageClassStorageBuffer;
}

uint32_t vf_add_word_buffer(struct vf_editor *e, uint32_t binding)
{
    uint32_t array = VF_GLOBAL(e, SpvOpTypeRuntimeArray, 0, vf_uint_type(e));
    uint32_t block = VF_GLOBAL(e, SpvOpTypeStruct, 0, array);
    uint32_t buffer = vf_add_variable(e, buffer_storage(e), block, 0);

    VF_EMIT(&e->decorations, SpvOpDecorate, array, SpvDecorationArrayStride, 4);
    VF_EMIT(&e->decorations, SpvOpDecorate, block,
            buffer_storage(e) == SpvStorageClassUniform ? SpvDecorationBufferBlock
                                                        : SpvDecorationBlock);
    VF_EMIT(&e->decorations, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    VF_EMIT(&e->decorations, SpvOpDecorate, buffer, SpvDecorationDescriptorSet, 0);
    VF_EMIT(&e->decorations, SpvOpDecorate, buffer, SpvDecorationBinding, binding);
    return buffer;
}

uint32_t vf_word_pointer(struct vf_editor *e, uint32_t buffer, uint32_t index)
{
    uint32_t type = VF_TYPE(e, SpvOpTypePointer, buffer_storage(e), vf_uint_type(e));

    return VF_COMPUTE(e, SpvOpAccessChain, type, buffer, vf_uint(e, 0), index);
}

struct vf_editor vf_begin_edit(const struct vf_module *m)
{
    struct vf_editor e = {.m = m, .bound = m->bound};

    vf_append(&e.globals, m->globals, (uint32_t)(m->functions - m->globals));
    return e;
}

void vf_begin_function(struct vf_editor *e, uint32_t id)
{
    const uint32_t *entry = vf_definition(e->m, vf_entry_function(e->m));

    VF_EMIT(&e->code, SpvOpFunction, entry[1], id, 0, vf_word(entry, 4));
    vf_define(e, &e->code, SpvOpLabel, 0, NULL, 0);
}

void vf_end_function(struct vf_editor *e)
{
    vf_emit(&e->code, SpvOpReturn, NULL, 0);
    vf_emit(&e->code, SpvOpFunctionEnd, NULL, 0);
}

struct vf_editor vf_begin_entry_point(const struct vf_module *m, SpvExecutionModel model)
{
    struct vf_editor e = vf_begin_edit(m);
    uint32_t function = e.bound++;
    uint32_t name = 0;

    memcpy(&name, "aux", sizeof name);
    VF_EMIT(&e.entry_point, SpvOpEntryPoint, model, function, name);
    vf_append(&e.code, m->functions, (uint32_t)(m->end - m->functions));
    vf_begin_function(&e, function);
    return e;
}

static bool is_dropped(const struct vf_editor *e, const uint32_t *inst)
{
    switch (vf_opcode(inst)) {
    case SpvOpEntryPoint:
        return true;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return e->entry_point.count || vf_word(inst, 1) != vf_entry_function(e->m);
    case SpvOpMemberDecorate:
        return e->drops_relaxed_precision && vf_word(inst, 3) == SpvDecorationRelaxedPrecision;
    case SpvOpDecorate:
        if (vf_word(inst, 2) == SpvDecorationRelaxedPrecision)
            return e->drops_relaxed_precision;
        return e->drops_bindings && (vf_word(inst, 2) == SpvDecorationBinding ||
                                     vf_word(inst, 2) == SpvDecorationDescriptorSet);
    default:
        return false;
    }
}

struct vf_module vf_end_edit(const struct vf_editor *e)
{
    const struct vf_module *m = e->m;
    struct vf_words all = {0};
    struct vf_module edited;

    vf_append(&all, VF_LIST(m->words[0], m->words[1], m->words[2], e->bound, 0));
    for (const uint32_t *inst = m->words + VF_HEADER_WORDS; inst < m->globals;
         inst = vf_next(inst)) {
        if (inst == m->entry_point) {
            const uint32_t *entry = e->entry_point.count ? e->entry_point.data : inst;

            begin_instruction(&all, SpvOpEntryPoint, vf_length(entry) + e->interface.count);
            vf_append(&all, entry + 1, vf_length(entry) - 1);
            vf_append(&all, e->interface.data, e->interface.count);
        } else if (!is_dropped(e, inst)) {
            vf_copy(&all, inst);
        }
    }
    vf_append(&all, e->decorations.data, e->decorations.count);
    vf_append(&all, e->globals.data, e->globals.count);
    vf_append(&all, e->code.data, e->code.count);
    vf_read_module(&edited, &(spvlink_stage){.words = all.data, .word_count = all.count});
    edited.pins = m->pins;
    edited.pin_count = m->pin_count;
    return edited;
}
