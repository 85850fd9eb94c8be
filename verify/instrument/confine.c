/* Generated data makes indices that are out of range. What those read is
 * undefined, and may crash a driver. Taken modulo the length they are harmless,
 * and an index that was in range stays as it is. Behind an address no driver checks
 * the range, and a GPU that reads astray is lost, so there the buffer's size sets the length.
 *
 * A texel with fewer lanes than its image leaves the others undefined. It gets zeros.
 */
#include "editor.h"
#include "instrument.h"
#include "spirv/interface.h"

static void rebind(struct vf_editor *e, const struct vf_resources *resources)
{
    const struct vf_module *m = e->m;
    uint32_t unused = resources->count + 1; /* past the probe's */

    e->drops_bindings = true;
    for (uint32_t i = 0; i < m->variable_count; i++) {
        uint32_t variable = m->variables[i];

        if (!vf_is_decorated(m, variable, SpvDecorationBinding))
            continue;
        VF_EMIT(&e->decorations, SpvOpDecorate, variable, SpvDecorationDescriptorSet, 0);
        VF_EMIT(&e->decorations, SpvOpDecorate, variable, SpvDecorationBinding,
                vf_is_marked(m, variable, VF_USED) ? vf_binding_of(resources, m, variable)
                                                   : unused);
    }
}

static uint32_t wrap(struct vf_editor *e, uint32_t index, uint32_t length)
{
    const struct vf_module *m = e->m;
    uint32_t type = vf_id(m, index)->type;

    if (!length || vf_op(m, type) != SpvOpTypeInt || vf_scalar_of(m, type).width != 32 ||
        (vf_op(m, index) == SpvOpConstant && vf_constant(m, index) < length))
        return index;

    uint32_t value = vf_as_uint(e, index, type);
    uint32_t wrapped = VF_COMPUTE(e, SpvOpUMod, vf_uint_type(e), value, vf_uint(e, length));

    if (vf_is_decorated(m, index, SpvDecorationNonUniform))
        VF_EMIT(&e->decorations, SpvOpDecorate, wrapped, SpvDecorationNonUniform);
    return wrapped;
}

/* 0 where the first index must stay: a control stage, for one, must name its own vertex. */
static uint32_t outer_length(const struct vf_module *m, uint32_t base)
{
    uint32_t type = vf_pointee(m, base);

    if (vf_op(m, type) == SpvOpTypeRuntimeArray && vf_is_decorated(m, base, SpvDecorationBinding))
        return VF_DISTINCT_DESCRIPTORS;
    if (vf_op(m, base) == SpvOpVariable && vf_is_arrayed(m, base) &&
        vf_storage(m, base) == SpvStorageClassOutput)
        return 0;
    return vf_part_count(m, type);
}

/* How many strides of an unsized array or a pointer to allow. A part of the buffer, since a step
 * of each kind and a member's offset may add up. */
static uint32_t addressed_length(const struct vf_module *m, uint32_t type)
{
    uint32_t stride = vf_decoration(m, type, SpvDecorationArrayStride);

    return vf_max(1, VF_POINTEE_BYTES / 4 / vf_max(stride, 1));
}

static void confine_chain(struct vf_editor *e, uint32_t *inst)
{
    const struct vf_module *m = e->m;
    uint32_t base = vf_word(inst, 3);
    uint32_t type = vf_pointee(m, base);
    bool is_addressed = vf_storage(m, base) == SpvStorageClassPhysicalStorageBuffer;
    uint32_t first = vf_is_access_chain(vf_opcode(inst)) ? 4 : 5;

    if (first == 5 && is_addressed && vf_length(inst) > 4)
        inst[4] = wrap(e, inst[4], addressed_length(m, vf_id(m, base)->type));
    for (uint32_t i = first; i < vf_length(inst); i++) {
        uint32_t part = vf_part_type(m, type, vf_constant(m, inst[i]));

        if (is_addressed && vf_op(m, type) == SpvOpTypeRuntimeArray)
            inst[i] = wrap(e, inst[i], addressed_length(m, type));
        else if (vf_op(m, type) != SpvOpTypeStruct)
            inst[i] = wrap(e, inst[i], i == 4 ? outer_length(m, base) : vf_part_count(m, type));
        type = part;
    }
}

static uint32_t with_four_lanes(struct vf_editor *e, uint32_t texel)
{
    const struct vf_module *m = e->m;
    uint32_t type = vf_id(m, texel)->type;
    uint32_t lanes = vf_lane_count(m, type);

    if (!lanes || lanes >= 4)
        return texel;

    uint32_t scalar = lanes > 1 ? vf_part_type(m, type, 0) : type;
    uint32_t zero = vf_define(e, &e->globals, SpvOpConstantNull, scalar, NULL, 0);
    const uint32_t parts[] = {texel, zero, zero, zero};

    return vf_define(e, &e->code, SpvOpCompositeConstruct, vf_with_lanes(e, scalar, 4), parts,
                     5 - lanes);
}

struct vf_module vf_rebind(const struct vf_module *m, const struct vf_resources *resources)
{
    struct vf_editor e = vf_begin_edit(m);

    rebind(&e, resources);
    vf_append(&e.code, m->functions, (uint32_t)(m->end - m->functions));
    return vf_end_edit(&e);
}

struct vf_module vf_confine(const struct vf_module *m, const struct vf_resources *resources)
{
    struct vf_editor e = vf_begin_edit(m);
    uint32_t *copy = vf_allocate(UINT16_MAX, sizeof *copy);

    rebind(&e, resources);
    for (const uint32_t *inst = m->functions; inst < m->end; inst = vf_next(inst)) {
        SpvOp op = vf_opcode(inst);
        uint32_t last = vf_length(inst) - 1;

        memcpy(copy, inst, vf_length(inst) * sizeof *inst);
        if (vf_is_access_chain(op) || op == SpvOpPtrAccessChain)
            confine_chain(&e, copy);
        else if (op == SpvOpImageWrite && last >= 3)
            copy[3] = with_four_lanes(&e, inst[3]);
        else if (op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic)
            copy[last] = wrap(&e, inst[last], vf_part_count(m, vf_id(m, vf_word(inst, 3))->type));
        vf_copy(&e.code, copy);
    }
    return vf_end_edit(&e);
}
