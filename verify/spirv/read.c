#define SPV_ENABLE_UTILITY_CODE
#include "module.h"

/* The header's definition is inline; this makes it external. */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum { MAX_BOUND = 1 << 23, MAX_WORDS = 1 << 27 };

static uint32_t swap_bytes(uint32_t word)
{
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

static spvlink_stage_kind kind_of(uint32_t model)
{
    switch (model) {
    case SpvExecutionModelVertex:
        return SPVLINK_STAGE_VERTEX;
    case SpvExecutionModelTessellationControl:
        return SPVLINK_STAGE_TESS_CONTROL;
    case SpvExecutionModelTessellationEvaluation:
        return SPVLINK_STAGE_TESS_EVALUATION;
    case SpvExecutionModelGeometry:
        return SPVLINK_STAGE_GEOMETRY;
    case SpvExecutionModelTaskEXT:
        return SPVLINK_STAGE_TASK;
    case SpvExecutionModelMeshEXT:
        return SPVLINK_STAGE_MESH;
    case SpvExecutionModelFragment:
        return SPVLINK_STAGE_FRAGMENT;
    case SpvExecutionModelGLCompute:
        return SPVLINK_STAGE_COMPUTE;
    case SpvExecutionModelRayGenerationKHR:
        return SPVLINK_STAGE_RAY_GENERATION;
    case SpvExecutionModelIntersectionKHR:
        return SPVLINK_STAGE_INTERSECTION;
    case SpvExecutionModelAnyHitKHR:
        return SPVLINK_STAGE_ANY_HIT;
    case SpvExecutionModelClosestHitKHR:
        return SPVLINK_STAGE_CLOSEST_HIT;
    case SpvExecutionModelMissKHR:
        return SPVLINK_STAGE_MISS;
    case SpvExecutionModelCallableKHR:
        return SPVLINK_STAGE_CALLABLE;
    default:
        return SPVLINK_STAGE_ANY;
    }
}

static void apply_group(struct vf_module *m, const uint32_t *inst)
{
    bool to_members = vf_opcode(inst) == SpvOpGroupMemberDecorate;
    uint32_t last = vf_id(m, vf_word(inst, 1))->last_decoration;

    for (uint32_t at = 2; at < vf_length(inst); at += to_members ? 2 : 1)
        for (uint32_t i = last; i; i = m->decorations[i - 1].previous)
            vf_decorate(m, inst[at], to_members ? vf_word(inst, at + 1) : VF_NONE,
                        m->decorations[i - 1].kind, m->decorations[i - 1].value);
}

static void consider_entry_point(struct vf_module *m, const uint32_t *inst,
                                 const spvlink_stage *stage)
{
    spvlink_stage_kind kind = kind_of(vf_word(inst, 1));
    const char *name = vf_string(inst, 3);

    if (!kind || !name || (stage->kind && stage->kind != kind) ||
        (stage->entry && strcmp(stage->entry, name) != 0))
        return;
    if (m->entry_point)
        vf_fail("has a module with several entry points, and none is chosen");
    m->kind = kind;
    m->entry = name;
    m->entry_point = inst;
    for (uint32_t i = 4 + (uint32_t)strlen(name) / 4; i < vf_length(inst); i++)
        vf_mark(m, inst[i], VF_LISTED);
}

/* Returns false at the first instruction that belongs among the types. */
static bool read_preamble(struct vf_module *m, const uint32_t *inst, const spvlink_stage *stage)
{
    switch (vf_opcode(inst)) {
    case SpvOpEntryPoint:
        consider_entry_point(m, inst, stage);
        return true;
    case SpvOpDecorate:
        vf_decorate(m, vf_word(inst, 1), VF_NONE, vf_word(inst, 2), vf_word(inst, 3));
        return true;
    case SpvOpMemberDecorate:
        vf_decorate(m, vf_word(inst, 1), vf_word(inst, 2), vf_word(inst, 3), vf_word(inst, 4));
        return true;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        apply_group(m, inst);
        return true;
    case SpvOpNop:
    case SpvOpCapability:
    case SpvOpExtension:
    case SpvOpExtInstImport:
    case SpvOpMemoryModel:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpDecorationGroup:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        return true;
    default:
        return false;
    }
}

/* Parts come before their whole and nest only so deep, so walks over types end. */
static uint8_t type_depth(const struct vf_module *m, const uint32_t *inst)
{
    SpvOp op = vf_opcode(inst);
    uint32_t depth = 0;

    if (op < SpvOpTypeVector || op > SpvOpTypeStruct || op == SpvOpTypeSampler)
        return 0;
    for (uint32_t i = 2; i < (op == SpvOpTypeStruct ? vf_length(inst) : 3); i++) {
        const struct vf_id *part = vf_id(m, vf_word(inst, i));

        if (!part->definition && !(part->marks & VF_FORWARD))
            vf_fail("has a module whose type %%%u is damaged, or newer than verify knows", inst[1]);
        depth = vf_max(depth, part->depth + 1U);
    }
    if (depth > VF_MAX_TYPE_DEPTH)
        vf_fail("has a module whose types nest too deeply");
    return (uint8_t)depth;
}

static void define(struct vf_module *m, const uint32_t *inst)
{
    bool has_result = false;
    bool has_type = false;

    SpvHasResultAndType(vf_opcode(inst), &has_result, &has_type);
    if (vf_opcode(inst) == SpvOpTypeForwardPointer)
        vf_mark(m, vf_word(inst, 1), VF_FORWARD);
    if (!has_result)
        return;

    uint32_t id = vf_word(inst, has_type ? 2 : 1);

    if (!id || id >= m->bound || m->ids[id].definition || vf_is_marked(m, 0, VF_FORWARD) ||
        (vf_is_marked(m, id, VF_FORWARD) && vf_opcode(inst) != SpvOpTypePointer))
        vf_fail("has a damaged module: id %u is out of range or defined twice", id);
    m->ids[id].depth = type_depth(m, inst);
    m->ids[id].definition = inst;
    m->ids[id].type = has_type ? inst[1] : 0;
    if (vf_opcode(inst) == SpvOpVariable && !m->functions) {
        m->variables = vf_grow(m->variables, m->variable_count, sizeof *m->variables);
        m->variables[m->variable_count++] = id;
    }
}

static const uint32_t *in_host_order(const spvlink_stage *stage)
{
    if (!stage->words || stage->word_count < VF_HEADER_WORDS || stage->word_count > MAX_WORDS ||
        (stage->words[0] != SpvMagicNumber && stage->words[0] != swap_bytes(SpvMagicNumber)))
        vf_fail("has a module that is not SPIR-V");
    if (stage->words[0] == SpvMagicNumber)
        return stage->words;

    uint32_t *words = vf_allocate(stage->word_count, sizeof *words);

    for (size_t i = 0; i < stage->word_count; i++)
        words[i] = swap_bytes(stage->words[i]);
    return words;
}

void vf_read_module(struct vf_module *m, const spvlink_stage *stage)
{
    const uint32_t *words = in_host_order(stage);

    *m = (struct vf_module){.words = words, .end = words + stage->word_count, .bound = words[3]};
    if (m->bound > MAX_BOUND)
        vf_fail("has a module whose id bound is too large");
    m->ids = vf_allocate(m->bound, sizeof *m->ids);
    for (const uint32_t *inst = words + VF_HEADER_WORDS; inst < m->end; inst = vf_next(inst)) {
        if (!vf_length(inst) || vf_length(inst) > (size_t)(m->end - inst))
            vf_fail("has a module that is cut short");
        if (!m->globals && !read_preamble(m, inst, stage))
            m->globals = inst;
        if (!m->functions && vf_opcode(inst) == SpvOpFunction)
            m->functions = inst;
        define(m, inst);
    }
    if (!m->entry_point || vf_op(m, vf_entry_function(m)) != SpvOpFunction)
        vf_fail("has a module without the entry point that is wanted");
    vf_find_uses(m);
}
