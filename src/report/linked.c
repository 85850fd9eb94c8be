/* An interface's hash covers what Vulkan matches on: each variable's place, type and rate, without
 * the per-vertex array. It also covers which component of the original each place holds. Names,
 * ids, order, interpolation and built-ins are left out, so two sides that agree have one hash.
 *
 * Things that come in no order are summed. Types precede their uses, so one walk is enough. */
#include "linked.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <xxhash.h>

enum { BOUND_WORD = 3, HEADER_WORDS = 5 };

struct words {
    const uint32_t *data;
    size_t count;
};

struct instruction {
    struct words module;
    size_t at;
    uint32_t opcode, length;
};

static uint32_t word_at(struct words module, size_t at)
{
    uint32_t word = module.data[at];
    if (module.data[0] == SpvMagicNumber)
        return word;
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

/* Steps to the next instruction; the first call finds the first. */
static bool advance(struct instruction *inst)
{
    inst->at = inst->at ? inst->at + inst->length : HEADER_WORDS;
    if (inst->at >= inst->module.count)
        return false;
    inst->opcode = word_at(inst->module, inst->at) & SpvOpCodeMask;
    inst->length = word_at(inst->module, inst->at) >> SpvWordCountShift;
    return inst->length && inst->length <= inst->module.count - inst->at;
}

/* Counted from 0, after the opcode. 0 past the end. */
static uint32_t operand(const struct instruction *inst, uint32_t index)
{
    return index + 1 < inst->length ? word_at(inst->module, inst->at + 1 + index) : 0;
}

static struct instruction start(const spvlink_result *result, size_t stage)
{
    struct instruction inst = {0};
    inst.module.data = spvlink_result_words(result, stage, &inst.module.count);
    if (!inst.module.data)
        inst.module.count = 0;
    return inst;
}

/* The same on a host of either byte order. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
    XXH64_canonical_t bytes;
    XXH64_canonicalFromHash(&bytes, value);
    return XXH64(&bytes, sizeof bytes, hash);
}

enum { HAS_LOCATION = 1, IS_PATCH = 2, IS_PER_VERTEX = 4 };

struct id_facts {
    uint64_t hash;  /* of its decorations, and once it is defined of all of it */
    uint32_t inner; /* what a pointer points to, or an array holds */
    uint32_t marks;
};

struct hasher {
    struct id_facts *ids;
    uint32_t bound;
    spvlink_stage_kind kind;
    uint64_t *sides;
};

static struct id_facts *facts(const struct hasher *hasher, uint32_t id)
{
    return &hasher->ids[id < hasher->bound ? id : 0];
}

static struct id_facts decoration_facts(uint32_t decoration, uint32_t value)
{
    struct id_facts found = {.hash = mix(decoration, value)};
    switch (decoration) {
    case SpvDecorationLocation:
        found.marks = HAS_LOCATION;
        return found;
    case SpvDecorationPatch:
        found.marks = IS_PATCH;
        return found;
    case SpvDecorationPerVertexKHR:
        return (struct id_facts){.marks = IS_PER_VERTEX};
    case SpvDecorationComponent:
    case SpvDecorationIndex:
        return value ? found : (struct id_facts){0};
    case SpvDecorationPerPrimitiveEXT:
        return found;
    default:
        return (struct id_facts){0};
    }
}

/* Each member weighs its decorations differently. */
static uint64_t weight_of(uint32_t member)
{
    return mix(0, member) | 1;
}

static void decorate(struct id_facts *target, uint64_t weight, struct id_facts decorations)
{
    target->hash += decorations.hash * weight;
    target->marks |= decorations.marks;
}

static void note_decoration(const struct hasher *hasher, const struct instruction *inst)
{
    struct id_facts *first = facts(hasher, operand(inst, 0));
    if (inst->opcode == SpvOpDecorate) {
        decorate(first, 1, decoration_facts(operand(inst, 1), operand(inst, 2)));
    } else if (inst->opcode == SpvOpMemberDecorate) {
        decorate(first, weight_of(operand(inst, 1)),
                 decoration_facts(operand(inst, 2), operand(inst, 3)));
    } else if (inst->opcode == SpvOpGroupDecorate) {
        for (uint32_t i = 1; i + 1 < inst->length; i++)
            decorate(facts(hasher, operand(inst, i)), 1, *first);
    } else {
        for (uint32_t i = 1; i + 2 < inst->length; i += 2)
            decorate(facts(hasher, operand(inst, i)), weight_of(operand(inst, i + 1)), *first);
    }
}

/* The first `id_count` operands after the result are ids, and the rest are literals. */
static void note_type(const struct hasher *hasher, const struct instruction *inst,
                      uint32_t id_count)
{
    struct id_facts *type = facts(hasher, operand(inst, 0));
    type->hash = mix(type->hash, inst->opcode);
    for (uint32_t i = 1; i + 1 < inst->length; i++) {
        const struct id_facts *part = i <= id_count ? facts(hasher, operand(inst, i)) : NULL;
        type->hash = mix(type->hash, part ? part->hash : operand(inst, i));
        type->marks |= part ? part->marks : 0;
    }
    type->inner = inst->opcode == SpvOpTypeArray ? operand(inst, 1) : 0;
}

static bool is_arrayed(spvlink_stage_kind kind, bool is_output, uint32_t marks)
{
    switch (kind) {
    case SPVLINK_STAGE_TESS_CONTROL:
        return !(marks & IS_PATCH);
    case SPVLINK_STAGE_TESS_EVALUATION:
    case SPVLINK_STAGE_GEOMETRY:
        return !is_output && !(marks & IS_PATCH);
    case SPVLINK_STAGE_MESH:
        return is_output;
    default:
        return marks & IS_PER_VERTEX;
    }
}

static void note_variable(const struct hasher *hasher, const struct instruction *inst)
{
    const struct id_facts *variable = facts(hasher, operand(inst, 1));
    const struct id_facts *type = facts(hasher, facts(hasher, operand(inst, 0))->inner);
    uint32_t marks = variable->marks | type->marks;
    bool is_output = operand(inst, 2) == SpvStorageClassOutput;
    if (!(marks & HAS_LOCATION) || (!is_output && operand(inst, 2) != SpvStorageClassInput))
        return;
    if (type->inner && is_arrayed(hasher->kind, is_output, marks))
        type = facts(hasher, type->inner);
    hasher->sides[is_output] += mix(variable->hash, type->hash);
}

static void note_instruction(const struct hasher *hasher, const struct instruction *inst)
{
    switch (inst->opcode) {
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        note_decoration(hasher, inst);
        break;
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        note_type(hasher, inst, 0);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        note_type(hasher, inst, 1);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
        note_type(hasher, inst, inst->length);
        break;
    case SpvOpTypePointer:
        facts(hasher, operand(inst, 0))->inner = operand(inst, 2);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        facts(hasher, operand(inst, 1))->hash = mix(inst->opcode, operand(inst, 2));
        break;
    case SpvOpVariable:
        note_variable(hasher, inst);
        break;
    default:
        break;
    }
}

static uint64_t hash_origins(const spvlink_variable *variable)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < variable->component_count; i++) {
        const spvlink_component *part = &variable->components[i];
        if (part->fate == SPVLINK_FATE_KEPT || part->fate == SPVLINK_FATE_MOVED)
            sum += mix((uint64_t)part->location * 4 + part->component,
                       (uint64_t)part->new_location * 4 + part->new_component);
    }
    return sum;
}

bool report_interface_hashes(const spvlink_result *result, size_t stage, uint64_t hashes[2])
{
    struct instruction inst = start(result, stage);
    struct hasher hasher = {
        .bound = inst.module.count > HEADER_WORDS ? word_at(inst.module, BOUND_WORD) : 0,
        .kind = spvlink_result_stage(result, stage)->kind,
        .sides = hashes};
    hashes[0] = hashes[1] = 0;
    hasher.ids = calloc((size_t)hasher.bound + 1, sizeof *hasher.ids);
    if (!hasher.ids)
        return false;
    while (advance(&inst) && inst.opcode != SpvOpFunction)
        note_instruction(&hasher, &inst);
    free(hasher.ids);

    const spvlink_variable *variable;
    for (size_t i = 0; (variable = spvlink_result_variable(result, stage, i)); i++)
        hashes[variable->is_output] += variable->builtin ? 0 : hash_origins(variable);
    return true;
}

/* Calls and jumps that decide nothing are all that is left. A loop would count its merge. */
bool report_is_empty(const spvlink_result *result, size_t stage)
{
    const spvlink_stage_info *info = spvlink_result_stage(result, stage);
    if (info->kind != SPVLINK_STAGE_FRAGMENT || info->left_alone)
        return false;
    uint32_t idle = 0;
    for (struct instruction inst = start(result, stage); advance(&inst);) {
        /* An initializer writes an output without an instruction. */
        if (inst.opcode == SpvOpVariable && operand(&inst, 2) == SpvStorageClassOutput &&
            operand(&inst, 3))
            return false;
        idle += inst.opcode == SpvOpReturn || inst.opcode == SpvOpBranch ||
                inst.opcode == SpvOpFunctionCall;
    }
    return idle == info->after->instructions;
}
