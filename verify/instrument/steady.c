/* A driver may fuse and reorder arithmetic that lacks NoContraction, and may compute what is
 * RelaxedPrecision in 16 bits. It chooses by the code around it, so two modules with the very same
 * operations can round apart, and an ill-conditioned shader makes much of that. With the first
 * decoration on every operation and the second on none, they cannot.
 */
#include "editor.h"
#include "instrument.h"

enum { FLOAT_CONTROLS_2 = 6029 }; /* newer than Debian 12's headers */

static bool is_real_arithmetic(SpvOp op)
{
    return op == SpvOpFNegate || op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul ||
           op == SpvOpFDiv || (op >= SpvOpFRem && op <= SpvOpDot);
}

static bool has_decoration(const struct vf_module *m, SpvDecoration kind)
{
    for (uint32_t i = 0; i < m->decoration_count; i++)
        if (m->decorations[i].kind == kind)
            return true;
    return false;
}

static bool restrains_arithmetic(const struct vf_module *m)
{
    return has_decoration(m, SpvDecorationNoContraction) ||
           has_decoration(m, SpvDecorationInvariant) ||
           vf_has_capability(m, (SpvCapability)FLOAT_CONTROLS_2);
}

bool vf_relaxes_precision(const struct vf_module *m)
{
    return has_decoration(m, SpvDecorationRelaxedPrecision);
}

struct vf_module vf_steady(const struct vf_module *m, const struct vf_module *original)
{
    struct vf_editor e = vf_begin_edit(m);
    const bool unfuses = !restrains_arithmetic(original);

    e.drops_relaxed_precision = vf_relaxes_precision(original);
    for (const uint32_t *inst = m->functions; unfuses && inst < m->end; inst = vf_next(inst))
        if (is_real_arithmetic(vf_opcode(inst)) &&
            !vf_is_decorated(m, vf_word(inst, 2), SpvDecorationNoContraction))
            VF_EMIT(&e.decorations, SpvOpDecorate, vf_word(inst, 2), SpvDecorationNoContraction);
    vf_append(&e.code, m->functions, (uint32_t)(m->end - m->functions));
    return vf_end_edit(&e);
}
