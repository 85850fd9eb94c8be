#include "program.h"

#include "operations.h"
#include "spirv_tools.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SLOTS = 1 << 20 };

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

struct module copy_module(const uint32_t *words, size_t count)
{
    return (struct module){memcpy(allocate(count, sizeof *words), words, count * sizeof *words),
                           count};
}

uint32_t decoration(const struct program *p, const struct instruction *target, uint32_t member,
                    SpvDecoration kind)
{
    for (uint32_t i = target->decoration; i; i = p->code[i].decoration) {
        const struct instruction *note = &p->code[i];
        const uint32_t at = note->op == SpvOpMemberDecorate ? 2 : 1;
        if (note->args[at] == kind && member == (at == 2 ? note->args[1] : ABSENT))
            return at + 1 < note->count ? note->args[at + 1] : 0;
    }
    return ABSENT;
}

uint32_t child_count(const struct program *p, const struct instruction *type)
{
    switch (type->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return type->args[1];
    case SpvOpTypeArray:
        return (uint32_t)p->constants[def(p, type->args[1])->slot].bits;
    case SpvOpTypeRuntimeArray:
        return ABSENT;
    case SpvOpTypeStruct:
        return type->count;
    default:
        return 0;
    }
}

const struct instruction *child_type(const struct program *p, const struct instruction *type,
                                     uint32_t index)
{
    return def(p, type->args[type->op == SpvOpTypeStruct ? index : 0]);
}

uint32_t child_start(const struct program *p, const struct instruction *type, uint32_t index)
{
    if (type->op != SpvOpTypeStruct)
        return index * child_type(p, type, 0)->leaves;
    uint32_t start = 0;
    while (index--)
        start += child_type(p, type, index)->leaves;
    return start;
}

bool is_external(uint32_t storage)
{
    return storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
           storage != SpvStorageClassInput && storage != SpvStorageClassOutput &&
           storage != SpvStorageClassWorkgroup && storage != SpvStorageClassTaskPayloadWorkgroupEXT;
}

static bool lay_out_type(const struct program *p, struct instruction *type)
{
    uint64_t leaves = 1;
    switch (type->op) {
    case SpvOpTypeVoid:
        leaves = 0;
        break;
    case SpvOpTypeBool:
        type->scalar = (struct scalar){BOOLEAN, 1};
        break;
    case SpvOpTypeInt:
        type->scalar = (struct scalar){INTEGER, type->args[0]};
        break;
    case SpvOpTypeFloat:
        type->scalar = (struct scalar){REAL, type->args[0]};
        break;
    case SpvOpTypePointer:
        leaves = POINTER_LEAVES;
        break;
    case SpvOpTypeRuntimeArray:
        leaves = MOST_LEAVES;
        break;
    case SpvOpTypeSampledImage:
        leaves = 2;
        break;
    case SpvOpTypeStruct:
        leaves = child_start(p, type, type->count);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        type->scalar = child_type(p, type, 0)->scalar; /* fall through */
    case SpvOpTypeArray:
        if (!child_count(p, type))
            return false;
        leaves = (uint64_t)child_count(p, type) * child_type(p, type, 0)->leaves;
        break;
    default:
        break;
    }
    type->leaves = (uint32_t)(leaves < MOST_LEAVES ? leaves : MOST_LEAVES);
    return true;
}

static struct leaf scalar_constant(const struct program *p, const struct instruction *inst,
                                   const struct specs *specs)
{
    uint64_t bits = inst->op == SpvOpConstantTrue || inst->op == SpvOpSpecConstantTrue;
    for (uint32_t at = 0; at < inst->count; at++)
        bits |= (uint64_t)inst->args[at] << 32 * at;
    const uint32_t spec_id = decoration(p, inst, ABSENT, SpvDecorationSpecId);
    for (size_t i = 0; i < specs->count; i++)
        if (specs->items[i].id == spec_id)
            bits =
                inst->scalar.kind == BOOLEAN ? !!specs->items[i].as.bits : specs->items[i].as.bits;
    return from_integer(bits, inst->scalar.width);
}

static bool evaluate_constant(struct program *p, const struct instruction *inst,
                              const struct specs *specs)
{
    p->constants = realloc(p->constants, (p->slot_count + 1) * sizeof *p->constants);
    if (!p->constants)
        abort();
    p->constant_count = p->slot_count;
    struct leaf *value = &p->constants[inst->slot];
    for (uint32_t i = 0; i < p->slot_count - inst->slot; i++)
        value[i] = (struct leaf){0, inst->op == SpvOpConstantNull};
    struct instruction operation = *inst;
    switch (inst->op) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        *value = scalar_constant(p, inst, specs);
        return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        operation.op = SpvOpCompositeConstruct;
        break;
    case SpvOpSpecConstantOp:
        operation.op = *operation.args++;
        operation.is_id++;
        operation.count--;
        break;
    case SpvOpConstantNull:
    case SpvOpUndef:
    case SpvOpVariable:
        return true;
    default:
        return !inst->leaves;
    }
    return operate(&(struct frame){.program = p, .slots = p->constants}, &operation) == DONE;
}

static bool lay_out_value(struct program *p, struct instruction *inst, const struct specs *specs)
{
    inst->leaves = def(p, inst->type)->leaves;
    inst->scalar = def(p, inst->type)->scalar;
    inst->slot = p->slot_count;
    const bool has_contents = inst->op == SpvOpVariable && !is_external(inst->args[0]);
    const uint32_t size = inst->leaves + (has_contents ? pointee(p, inst)->leaves : 0);
    p->slot_count += size;
    return size < MOST_LEAVES && p->slot_count < MOST_SLOTS &&
           (p->first_function || evaluate_constant(p, inst, specs));
}

static bool names_only_what_is_defined(const struct program *p)
{
    for (size_t at = 0; at < p->module.count; at++)
        if (p->is_id[at] && !p->index_of[p->module.words[at]])
            return false;
    return true;
}

bool load_program(struct program *p, struct module module, const struct specs *specs)
{
    *p = (struct program){.module = copy_module(module.words, module.count)};
    if (!parse_program(p) || !names_only_what_is_defined(p))
        return false;
    for (uint32_t i = 1; i < p->length; i++) {
        struct instruction *inst = &p->code[i];
        if (inst->op == SpvOpDecorationGroup)
            return false;
        if (inst->op == SpvOpFunction && !p->first_function)
            p->first_function = i;
        if (inst->op == SpvOpEntryPoint) {
            if (!p->entry || strcmp((const char *)&inst->args[2], "main") == 0)
                p->entry = inst;
        } else if (inst->op == SpvOpExecutionMode) {
            p->keeps_zero_signs |= inst->args[1] == SpvExecutionModeSignedZeroInfNanPreserve;
        } else if (inst->op == SpvOpDecorate || inst->op == SpvOpMemberDecorate) {
            inst->decoration = def(p, inst->args[0])->decoration;
            def(p, inst->args[0])->decoration = i;
        } else if (inst->op == SpvOpTypeForwardPointer) {
            def(p, inst->args[0])->leaves = POINTER_LEAVES;
        } else if (inst->type ? !lay_out_value(p, inst, specs) : !lay_out_type(p, inst)) {
            return false;
        }
    }
    return p->entry != NULL;
}

void free_program(struct program *p)
{
    free(p->module.words);
    free(p->is_id);
    free(p->code);
    free(p->index_of);
    free(p->constants);
}
