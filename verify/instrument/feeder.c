/* A pipeline that starts at a later stage gets a vertex stage that passes attributes on to it.
 *
 * That stage is a new entry point in a copy of the consumer's module, so its outputs have the very
 * types of the consumer's inputs.
 */
#include "editor.h"
#include "instrument.h"
#include "spirv/interface.h"

/* Attribute 0 is the position. Every device takes 16. */
enum { REAL_ATTRIBUTES = 11, INTEGER_ATTRIBUTES = 4, ATTRIBUTES = 16 };

struct feeder {
    struct vf_editor e;
    uint32_t attributes[ATTRIBUTES]; /* their values, once loaded */
};

static uint32_t scalar_type(struct vf_editor *e, bool is_real)
{
    return is_real ? vf_real_type(e) : vf_uint_type(e);
}

static uint32_t attribute(struct feeder *f, uint32_t location)
{
    struct vf_editor *e = &f->e;

    if (!f->attributes[location]) {
        uint32_t type = VF_TYPE(e, SpvOpTypeVector, scalar_type(e, location <= REAL_ATTRIBUTES), 4);
        uint32_t variable = vf_add_variable(e, SpvStorageClassInput, type, 0);

        VF_EMIT(&e->decorations, SpvOpDecorate, variable, SpvDecorationLocation, location);
        f->attributes[location] = VF_COMPUTE(e, SpvOpLoad, type, variable);
    }
    return f->attributes[location];
}

static uint32_t value_for(struct feeder *f, const struct vf_leaf *leaf)
{
    struct vf_editor *e = &f->e;
    bool is_real = leaf->scalar.base == VF_FLOAT;
    uint32_t source = attribute(f, is_real ? 1 + leaf->location % REAL_ATTRIBUTES
                                           : ATTRIBUTES - 1 - leaf->location % INTEGER_ATTRIBUTES);
    uint32_t operands[6] = {source, source};
    uint32_t type = vf_with_lanes(e, scalar_type(e, is_real), leaf->lanes);

    for (uint32_t i = 0; i < leaf->lanes; i++)
        operands[2 + i] = (leaf->component + i) % 4;

    uint32_t value =
        leaf->lanes > 1
            ? vf_define(e, &e->code, SpvOpVectorShuffle, type, operands, 2 + leaf->lanes)
            : VF_COMPUTE(e, SpvOpCompositeExtract, type, source, leaf->component);

    if (leaf->scalar.width != 32)
        return VF_COMPUTE(e, is_real ? SpvOpFConvert : SpvOpSConvert, leaf->type, value);
    return type == leaf->type ? value : VF_COMPUTE(e, SpvOpBitcast, leaf->type, value);
}

static uint32_t add_output_for(struct vf_editor *e, uint32_t input)
{
    static const SpvDecoration kept[] = {SpvDecorationLocation, SpvDecorationComponent};
    const struct vf_module *m = e->m;
    uint32_t type = vf_pointee(m, input);
    uint32_t output = vf_add_variable(e, SpvStorageClassOutput,
                                      vf_is_arrayed(m, input) ? vf_part_type(m, type, 0) : type, 0);

    for (uint32_t i = 0; i < VF_COUNT(kept); i++)
        if (vf_is_decorated(m, input, kept[i]))
            VF_EMIT(&e->decorations, SpvOpDecorate, output, kept[i],
                    vf_decoration(m, input, kept[i]));
    return output;
}

static void write_position(struct feeder *f)
{
    struct vf_editor *e = &f->e;
    uint32_t value = attribute(f, 0);

    VF_EMIT(&e->code, SpvOpStore,
            vf_add_builtin(e, SpvStorageClassOutput,
                           VF_TYPE(e, SpvOpTypeVector, scalar_type(e, true), 4),
                           SpvBuiltInPosition),
            value);
}

struct vf_module vf_make_feeder(const struct vf_module *consumer)
{
    static const SpvBuiltIn unfed[] = {SpvBuiltInPointSize, SpvBuiltInClipDistance,
                                       SpvBuiltInCullDistance};
    struct vf_interface inputs = vf_interface_of(consumer, SpvStorageClassInput);
    struct feeder f = {.e = vf_begin_entry_point(consumer, SpvExecutionModelVertex)};
    uint32_t output = 0;

    for (uint32_t i = 0; i < VF_COUNT(unfed); i++)
        if (vf_find_builtin(consumer, SpvStorageClassInput, unfed[i]).is_used)
            vf_fail("is not whole: it reads a built-in of a stage that is missing");
    write_position(&f);
    for (const struct vf_leaf *leaf = inputs.leaves; leaf < inputs.leaves + inputs.count; leaf++) {
        if (leaf->per_primitive)
            vf_fail("is not whole: it reads the outputs of a mesh stage that is missing");
        if (leaf == inputs.leaves || leaf->variable != leaf[-1].variable)
            output = add_output_for(&f.e, leaf->variable);

        uint32_t value = value_for(&f, leaf);

        VF_EMIT(
            &f.e.code, SpvOpStore,
            vf_pointer_to(&f.e, SpvStorageClassOutput, output, leaf->type, leaf->path, leaf->depth),
            value);
    }
    vf_end_function(&f.e);
    return vf_end_edit(&f.e);
}
