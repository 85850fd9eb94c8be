/* What HLSL front ends emit and Vulkan forbids. */
#ifndef SL_FLAWS_H
#define SL_FLAWS_H

#include "legalize/resources.h"

enum sl_flaw_kind {
    SL_NO_FLAW,
    SL_HELD_RESOURCE,  /* stored, chosen, returned, or part of a composite */
    SL_WRONG_POINTER,  /* of another type than its use says, or one that no call may take */
    SL_UNKNOWN_TAG,    /* an access chain into a booth */
    SL_VARYING_OFFSET, /* or another operand of an image instruction that must be constant */
    SL_NOT_AN_INPUT,   /* what InterpolateAt* is given */
    SL_LOCAL_ATOMIC,
    SL_LOADS_UNSIZED,
    SL_INTERLOCK /* not a flaw in itself, but its place may be */
};

struct sl_flaw {
    enum sl_flaw_kind kind;
    uint32_t culprit; /* the value that is at fault */
};

/* `holders` is from sl_find_holders; `stage` may be NULL before there are booths. */
struct sl_flaw sl_flaw_of(const struct sl_module *m, const struct sl_stage *stage,
                          const bool *holders, const struct sl_inst *inst);

/* Whether it is a resource variable whose type no descriptor can have. */
bool sl_has_unbindable_type(const struct sl_module *m, const bool *holders,
                            const struct sl_inst *variable);
/* Whether it is a resource variable that lacks its set or binding. */
bool sl_lacks_binding(const struct sl_module *m, const struct sl_inst *variable);

/* Of an image instruction: the position of its mask, and of the operand for one of its bits.
 * SL_NONE if it has none. */
uint32_t sl_image_mask_at(const struct sl_inst *inst);
uint32_t sl_image_operand_at(const struct sl_inst *inst, uint32_t bit);
/* A constant or a specialization constant. */
bool sl_is_fixed(const struct sl_inst *value);

#endif
