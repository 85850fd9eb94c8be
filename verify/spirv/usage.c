/* Marks what an entry point's code mentions. This is static use, as Vulkan
 * defines it, and says nothing about liveness. */
#include "module.h"

enum { MAX_CHAIN = 64, MAX_CALL_DEPTH = 32 };

static void use_operands(struct vf_module *m, const uint32_t *inst, uint32_t first, uint32_t last)
{
    for (uint32_t i = first; i <= last && i < vf_length(inst); i++) {
        if (vf_op(m, inst[i]) != SpvOpVariable)
            continue;
        vf_mark(m, inst[i], VF_USED);
        vf_id(m, inst[i])->used_members = UINT32_MAX;
    }
}

static uint32_t member_bit(uint32_t member)
{
    return member < 32 ? 1U << member : UINT32_MAX;
}

static void use_through_chain(struct vf_module *m, const uint32_t *inst)
{
    uint32_t base = vf_word(inst, 3);
    uint32_t at = 4;

    for (uint32_t type = vf_pointee(m, base); vf_is_array(m, type); type = vf_part_type(m, type, 0))
        at++;
    vf_mark(m, base, VF_USED);
    vf_id(m, base)->used_members |= member_bit(vf_constant(m, vf_word(inst, at)));
}

uint32_t vf_origin_of(const struct vf_module *m, uint32_t id)
{
    for (uint32_t steps = 0; steps < MAX_CHAIN; steps++) {
        SpvOp op = vf_op(m, id);

        if (!vf_is_access_chain(op) && op != SpvOpLoad && op != SpvOpCopyObject &&
            op != SpvOpImage && op != SpvOpSampledImage)
            break;
        id = vf_operand(m, id, 3);
    }
    return id;
}

static void mark_comparison(struct vf_module *m, uint32_t sampled_image)
{
    if (vf_op(m, sampled_image) == SpvOpCopyObject)
        sampled_image = vf_operand(m, sampled_image, 3);
    vf_mark(m, vf_origin_of(m, sampled_image), VF_COMPARED);
    if (vf_op(m, sampled_image) == SpvOpSampledImage)
        vf_mark(m, vf_origin_of(m, vf_operand(m, sampled_image, 4)), VF_COMPARED);
}

static void note_store(struct vf_module *m, const uint32_t *inst)
{
    uint32_t target = vf_origin_of(m, vf_word(inst, 1));
    uint32_t block = vf_without_arrays(m, vf_pointee(m, target));
    SpvOp value = vf_op(m, vf_word(inst, 2));

    if (vf_storage(m, target) == SpvStorageClassOutput &&
        !vf_is_decorated(m, target, SpvDecorationBuiltIn) &&
        vf_member_decoration(m, block, 0, SpvDecorationBuiltIn) == VF_NONE &&
        (value < SpvOpConstantTrue || value > SpvOpConstantNull))
        m->computes_outputs = true;
}

static void read_instruction(struct vf_module *m, const uint32_t *inst)
{
    SpvOp op = vf_opcode(inst);

    switch (op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        use_through_chain(m, inst);
        break;
    case SpvOpStore:
    case SpvOpCopyMemory:
        note_store(m, inst);
        use_operands(m, inst, 1, 2);
        break;
    case SpvOpAtomicStore:
        use_operands(m, inst, 1, 1);
        break;
    case SpvOpFunctionCall:
    case SpvOpSelect:
    case SpvOpPhi:
        use_operands(m, inst, 3, VF_NONE);
        break;
    case SpvOpExtInst:
        if (!vf_is_import(m, vf_word(inst, 3), "NonSemantic."))
            use_operands(m, inst, 5, VF_NONE);
        break;
    case SpvOpSampledImage:
        vf_mark(m, vf_origin_of(m, vf_word(inst, 3)), VF_SAMPLED);
        break;
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageDrefGather:
        mark_comparison(m, vf_word(inst, 3));
        break;
    case SpvOpEmitVertex:
    case SpvOpEmitStreamVertex:
        m->emits_vertices = true;
        break;
    case SpvOpConvertUToPtr:
    case SpvOpBitcast:
        m->makes_pointers |= vf_op(m, vf_word(inst, 1)) == SpvOpTypePointer;
        break;
    default:
        if (op == SpvOpLoad || op == SpvOpPtrAccessChain || op == SpvOpCopyObject ||
            op == SpvOpArrayLength || op == SpvOpImageTexelPointer ||
            (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor))
            use_operands(m, inst, 3, 3);
    }
}

/* Hands a callee's use of its image and sampler parameters back to the arguments. */
static bool mark_arguments(struct vf_module *m, const uint32_t *call)
{
    uint32_t at = 4;
    bool progress = false;

    if (vf_op(m, vf_word(call, 3)) != SpvOpFunction)
        return false;
    for (const uint32_t *inst = vf_definition(m, call[3]);
         inst < m->end && vf_opcode(inst) != SpvOpLabel; inst = vf_next(inst)) {
        if (vf_opcode(inst) != SpvOpFunctionParameter)
            continue;

        uint32_t marks = vf_id(m, inst[2])->marks & (uint32_t)(VF_SAMPLED | VF_COMPARED);
        uint32_t argument = vf_origin_of(m, vf_word(call, at++));

        progress |= (vf_id(m, argument)->marks & marks) != marks;
        vf_mark(m, argument, marks);
    }
    return progress;
}

void vf_find_uses(struct vf_module *m)
{
    uint32_t *pending = vf_grow(NULL, 0, sizeof *pending);
    uint32_t count = 1;
    bool progress = true;

    pending[0] = vf_entry_function(m);
    vf_mark(m, pending[0], VF_USED);
    for (uint32_t i = 0; i < count; i++) {
        for (const uint32_t *inst = vf_definition(m, pending[i]);
             inst < m->end && vf_opcode(inst) != SpvOpFunctionEnd; inst = vf_next(inst)) {
            uint32_t callee = vf_opcode(inst) == SpvOpFunctionCall ? vf_word(inst, 3) : 0;

            read_instruction(m, inst);
            if (vf_op(m, callee) != SpvOpFunction || vf_is_marked(m, callee, VF_USED))
                continue;
            vf_mark(m, callee, VF_USED);
            pending = vf_grow(pending, count, sizeof *pending);
            pending[count++] = callee;
        }
    }
    for (uint32_t i = 0; i < m->variable_count; i++)
        if (vf_operand(m, m->variables[i], 4)) /* an initializer */
            use_operands(m, vf_definition(m, m->variables[i]), 2, 2);
    for (uint32_t depth = 0; progress && depth < MAX_CALL_DEPTH; depth++) {
        progress = false;
        for (const uint32_t *inst = m->functions; inst < m->end; inst = vf_next(inst))
            if (vf_opcode(inst) == SpvOpFunctionCall)
                progress |= mark_arguments(m, inst);
    }
}

struct vf_builtin vf_find_builtin(const struct vf_module *m, SpvStorageClass storage,
                                  SpvBuiltIn builtin)
{
    for (uint32_t i = 0; i < m->variable_count; i++) {
        uint32_t variable = m->variables[i];
        uint32_t type = vf_pointee(m, variable);
        uint32_t block = vf_without_arrays(m, type);

        if (vf_storage(m, variable) != storage || !vf_is_marked(m, variable, VF_LISTED))
            continue;
        if (vf_decoration(m, variable, SpvDecorationBuiltIn) == builtin)
            return (struct vf_builtin){variable, VF_NONE, type, vf_is_marked(m, variable, VF_USED)};
        for (uint32_t member = 0; member < vf_part_count(m, block); member++)
            if (vf_member_decoration(m, block, member, SpvDecorationBuiltIn) == builtin)
                return (struct vf_builtin){variable, member, vf_part_type(m, block, member),
                                           vf_id(m, variable)->used_members & member_bit(member)};
    }
    return (struct vf_builtin){0};
}
