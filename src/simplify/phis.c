/* Replace a phi that can have only one value.
 *
 * If every entry is that value or the phi itself, the value dominates the phi.
 * An undefined entry is not taken to agree with the others. That would be
 * allowed, but shipped shaders read variables that they never set, and draw by
 * what the driver makes of that.
 */
#include "simplify/simplify.h"

bool sl_fold_phi(struct sl_module *m, struct sl_inst *inst)
{
    uint32_t only = 0;
    if (inst->op != SpvOpPhi)
        return false;
    for (uint32_t at = 0; at < inst->count; at += 2) {
        if (inst->args[at] == inst->id)
            continue;
        if (only && inst->args[at] != only)
            return false;
        only = inst->args[at];
    }
    return only && sl_fold_to(m, inst, only);
}
