/* Engines pack colours and halves into integers. A small integer unpacks to zero,
 * which would paint everything black or discard it. So follow each unpacked value
 * back to the member that it was read from, and note what that member holds.
 */
#include "layout.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_DEPTH = 16 };

/* Notes the innermost member on a path from `type`. False if the path meets no struct. */
static bool hint_along(struct vf_module *m, uint32_t type, const uint32_t *inst,
                       enum vf_content content)
{
    uint32_t holder = 0;
    uint32_t member = 0;

    for (uint32_t i = 4; i < vf_length(inst); i++) {
        uint32_t index = vf_is_access_chain(vf_opcode(inst)) ? vf_constant(m, inst[i]) : inst[i];

        if (vf_op(m, type) == SpvOpTypeStruct) {
            holder = type;
            member = index;
        }
        type = vf_part_type(m, type, index);
    }
    if (holder && vf_member_decoration(m, holder, member, VF_HINT) == VF_NONE)
        vf_decorate(m, holder, member, VF_HINT, content);
    return holder;
}

static void trace(struct vf_module *m, uint32_t id, enum vf_content content, uint32_t depth)
{
    const uint32_t *inst = vf_definition(m, id);
    uint32_t source = vf_word(inst, 3);

    if (depth == MAX_DEPTH || vf_is_marked(m, id, VF_TRACED))
        return;
    vf_mark(m, id, VF_TRACED);
    switch (vf_opcode(inst)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        if (!hint_along(m, vf_pointee(m, source), inst, content))
            trace(m, source, content, depth + 1);
        break;
    case SpvOpCompositeExtract:
        if (!hint_along(m, vf_id(m, source)->type, inst, content))
            trace(m, source, content, depth + 1);
        break;
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCompositeConstruct:
        for (uint32_t i = 3; i < vf_length(inst); i++)
            trace(m, inst[i], content, depth + 1);
        break;
    case SpvOpLoad:
    case SpvOpCopyObject:
    case SpvOpBitcast:
    case SpvOpVectorShuffle:
    case SpvOpShiftRightLogical:
    case SpvOpBitwiseAnd:
    case SpvOpBitFieldUExtract:
        trace(m, source, content, depth + 1);
        break;
    default:
        break;
    }
}

static void trace_unpacking(struct vf_module *m, const uint32_t *inst)
{
    SpvOp op = vf_opcode(inst);

    if (op == SpvOpBitcast && vf_scalar_of(m, inst[1]).base == VF_FLOAT) {
        trace(m, vf_word(inst, 3),
              vf_scalar_of(m, inst[1]).width == 16 ? VF_HALF_PAIR : VF_FLOAT_BITS, 0);
    } else if (op == SpvOpExtInst && vf_is_import(m, vf_word(inst, 3), "GLSL.std.450")) {
        uint32_t function = vf_word(inst, 4);

        if (function >= GLSLstd450UnpackSnorm2x16 && function <= GLSLstd450UnpackUnorm4x8)
            trace(m, vf_word(inst, 5),
                  function == GLSLstd450UnpackHalf2x16 ? VF_HALF_PAIR : VF_ANY_BITS, 0);
    } else if (op == SpvOpConvertUToF) {
        /* Unpacking by hand: a masked byte or half becomes a float. */
        const uint32_t *masked = vf_definition(m, vf_word(inst, 3));
        uint32_t mask = vf_constant(m, vf_word(masked, 4));

        if (vf_opcode(masked) == SpvOpBitwiseAnd && mask >= UINT8_MAX && mask <= UINT16_MAX)
            trace(m, inst[3], VF_ANY_BITS, 0);
    }
}

/* OpCopyLogical turns a buffer's type into a twin without a layout, which got the hints. */
static void hand_back(struct vf_module *m, uint32_t twin, uint32_t type)
{
    twin = vf_without_arrays(m, twin);
    type = vf_without_arrays(m, type);
    if (vf_op(m, type) != SpvOpTypeStruct || vf_is_marked(m, type, VF_TRACED))
        return;
    vf_mark(m, type, VF_TRACED);
    for (uint32_t i = 0; i < vf_part_count(m, type); i++) {
        uint32_t hint = vf_member_decoration(m, twin, i, VF_HINT);

        if (hint != VF_NONE)
            vf_decorate(m, type, i, VF_HINT, hint);
        hand_back(m, vf_part_type(m, twin, i), vf_part_type(m, type, i));
    }
}

void vf_add_hints(struct vf_module *m)
{
    for (const uint32_t *inst = m->functions; inst < m->end; inst = vf_next(inst))
        trace_unpacking(m, inst);
    for (const uint32_t *inst = m->functions; inst < m->end; inst = vf_next(inst))
        if (vf_opcode(inst) == SpvOpCopyLogical)
            hand_back(m, inst[1], vf_id(m, vf_word(inst, 3))->type);
}
