/* A driver may fuse and reorder arithmetic that lacks NoContraction, and chooses by the code
 * around it. So two modules with the very same operations can round apart, and an ill-conditioned
 * shader makes much of that. With the decoration on every operation, they cannot.
 */
#include "editor.h"
#include "instrument.h"

enum { FLOAT_CONTROLS_2 = 6029 }; /* newer than Debian 12's headers */

static bool is_real_arithmetic(SpvOp op)
{
    return op == SpvOpFNegate || op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul ||
           op == SpvOpFDiv || (op >= SpvOpFRem && op <= SpvOpDot);
}

bool vf_restrains_arithmetic(const struct vf_module *m)
{
    for (uint32_t i = 0; i < m->decoration_count; i++)
        if (m->decorations[i].kind == SpvDecorationNoContraction ||
            m->decorations[i].kind == SpvDecorationInvariant)
            return true;
    return vf_has_capability(m, (SpvCapability)FLOAT_CONTROLS_2);
}

struct vf_module vf_unfuse(const struct vf_module *m)
{
    struct vf_editor e = vf_begin_edit(m);

    for (const uint32_t *inst = m->functions; inst < m->end; inst = vf_next(inst))
        if (is_real_arithmetic(vf_opcode(inst)) &&
            !vf_is_decorated(m, vf_word(inst, 2), SpvDecorationNoContraction))
            VF_EMIT(&e.decorations, SpvOpDecorate, vf_word(inst, 2), SpvDecorationNoContraction);
    vf_append(&e.code, m->functions, (uint32_t)(m->end - m->functions));
    return vf_end_edit(&e);
}
