/* Replace a phi that can have only one value.
 *
 * If every entry is that value or the phi itself, the value dominates the phi.
 * An undefined entry may be taken for it only if it is global: nothing says that
 * any other was computed on that path.
 */
#include "simplify/simplify.h"

bool sl_fold_phi(struct sl_module *m, struct sl_inst *inst)
{
    if (inst->op != SpvOpPhi)
        return false;
    const struct sl_inst *only = NULL;
    const struct sl_inst *undefined = NULL;
    for (uint32_t at = 0; at < inst->count; at += 2) {
        const struct sl_inst *entry = sl_def(m, inst->args[at]);
        if (entry->op == SpvOpUndef && !(entry->flags & SL_LOCAL))
            undefined = entry;
        else if (entry != inst && only && entry != only)
            return false;
        else if (entry != inst)
            only = entry;
    }
    if (only && undefined && (only->flags & SL_LOCAL))
        return false;
    return (only || undefined) && sl_fold_to(m, inst, only ? only->id : undefined->id);
}
