/* Drop the memory operand None, which Tint writes on every load and store.
 *
 * The specification makes it the same as no operand, but several passes leave an access with any
 * operand alone. Every other mask stays.
 */
#include "simplify/simplify.h"

static inline bool ends_in_empty_mask(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    const uint32_t mask_at = 1U + (inst->op == SpvOpStore);
    return sl_op_is_in(inst, SpvOpLoad, SpvOpStore) & (inst->count == mask_at + 1) &
           (inst->args[mask_at] == SpvMemoryAccessMaskNone);
}

bool sl_drop_empty_masks(struct sl_view *view)
{
    struct sl_module *m = view->m;
    sl_for_each_selected (access, sl_select(m, ends_in_empty_mask, NULL))
        sl_rewrite(m, access, access->op, access->args, access->count - 1U);
    return sl_commit(m);
}
