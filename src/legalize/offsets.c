/* Turn an image instruction's Offset into a ConstOffset, once it is a constant.
 *
 * The two mean the same, and have the same place among the operands. Only a gather may have the
 * former without a device feature.
 */
#include "legalize/flaws.h"
#include "legalize/legalize.h"

bool sl_make_offsets_constant(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const size_t revision = m->revision;
    sl_for_each_inst (inst, m) {
        const uint32_t at = sl_image_operand_at(inst, SpvImageOperandsOffsetMask);
        if (at == SL_NONE || !sl_is_fixed(sl_arg_def(m, inst, at)))
            continue;
        const uint32_t mask = sl_image_mask_at(inst);
        sl_set_operand(m, inst, mask,
                       inst->args[mask] ^ SpvImageOperandsOffsetMask ^
                           SpvImageOperandsConstOffsetMask);
    }
    return m->revision != revision;
}
