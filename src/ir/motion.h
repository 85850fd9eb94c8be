/* What may be done with an instruction, by the rules that the validator does not check. */
#ifndef SL_MOTION_H
#define SL_MOTION_H

#include "ir/notes.h"

/* An image, sampler or acceleration structure: it is good only in the block that made it. */
static inline bool sl_is_handle_type(const struct sl_inst *type)
{
    return (type->op >= SpvOpTypeImage && type->op <= SpvOpTypeSampledImage) ||
           type->op == SpvOpTypeAccelerationStructureKHR;
}

static inline bool sl_is_handle(const struct sl_module *m, const struct sl_inst *value)
{
    return !(value->flags & SL_PLAIN) && sl_is_handle_type(sl_type_of(m, value));
}

static inline bool sl_forbids_wrapping(uint32_t decoration)
{
    return decoration == SpvDecorationNoSignedWrap || decoration == SpvDecorationNoUnsignedWrap;
}

/* A conversion with a rounding mode may feed nothing but stores to 16-bit storage. */
static inline bool sl_must_be_stored(const struct sl_module *m, const struct sl_inst *value)
{
    return value->op == SpvOpFConvert &&
           sl_has_decoration(m, value->id, SpvDecorationFPRoundingMode);
}

/* Whether it may not be replaced by an operation that differs in denormals or signed zeros. */
static inline bool sl_is_strict(const struct sl_module *m, const struct sl_inst *inst)
{
    return m->has_float_controls || sl_has_decoration(m, inst->id, SpvDecorationFPFastMathMode);
}

/* For a load, this holds as long as its memory does not change. */
static inline enum sl_motion sl_motion_of(const struct sl_module *m, const struct sl_inst *inst)
{
    const enum sl_motion motion = inst->op == SpvOpExtInst && (inst->flags & SL_STABLE)
                                      ? SL_ANYWHERE
                                      : (enum sl_motion)sl_op_info(inst->op)->motion;
    if (!(inst->flags & SL_PLAIN))
        return SL_MIN(motion, sl_is_handle(m, inst) ? SL_WITHIN_BLOCK : SL_UNDER_GUARD);
    if (motion == SL_ANYWHERE && m->has_wrap_decorations &&
        (sl_has_decoration(m, inst->id, SpvDecorationNoSignedWrap) ||
         sl_has_decoration(m, inst->id, SpvDecorationNoUnsignedWrap)))
        return SL_UNDER_GUARD;
    return motion;
}

#endif
