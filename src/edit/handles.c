/* Makes an image, sampler or acceleration structure again in each block that uses it.
 *
 * Descriptors do not change during a draw, and the operands that are not handles dominate the
 * first copy, so they dominate its users too. A parameter belongs to no block. A handle that
 * comes from a local variable, a call or a phi cannot be made again, and stays where it is.
 */
#include "edit/edit.h"

#include "ir/motion.h"

enum { LONGEST_RECIPE = 16 };

static bool can_be_remade(const struct sl_module *m, const struct sl_inst *value)
{
    if (value->op == SpvOpLoad)
        return sl_arg(sl_type_of(m, sl_arg_def(m, value, 0)), SL_STORAGE) ==
               SpvStorageClassUniformConstant;
    return value->op == SpvOpSampledImage || value->op == SpvOpImage ||
           value->op == SpvOpCopyObject || value->op == SpvOpCompositeExtract;
}

/* What `user`, in the block that starts at `label`, should name in place of `id`. */
static uint32_t at_hand(struct sl_module *m, const struct sl_inst *label,
                        const struct sl_inst *user, uint32_t id, int depth)
{
    const struct sl_inst *value = sl_def(m, id);
    uint32_t args[LONGEST_RECIPE];
    if (!(value->flags & SL_LOCAL) || !sl_is_handle(m, value) || !can_be_remade(m, value) ||
        (value > label && value < user) || depth == LONGEST_RECIPE || value->count > LONGEST_RECIPE)
        return id;
    for (uint32_t at = 0; at < value->count; at++)
        args[at] = at < 2 && sl_is_id(value, at)
                       ? at_hand(m, label, user, value->args[at], depth + 1)
                       : value->args[at];
    const uint32_t copy = sl_emit(m, user, value->op, value->type, args, value->count);
    sl_copy_decorations(m, id, copy);
    return copy;
}

static inline bool may_concern_handles(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    const uint32_t is_plain_load = (inst->op == SpvOpLoad) & ((inst->flags & SL_PLAIN) != 0);
    return !(is_plain_load | sl_op_is_in(inst, SpvOpAccessChain, SpvOpInBoundsAccessChain) |
             sl_is_arithmetic(inst) | (inst->op == SpvOpVariable));
}

void sl_remake_handles(struct sl_module *m)
{
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct sl_id_set handles = sl_start_id_set(m);
    const struct sl_inst *label = m->code.items;
    m->moves_handles = false;
    sl_for_each_selected (inst, sl_select(m, may_concern_handles, NULL)) {
        label = inst->op == SpvOpLabel ? inst : label;
        if (sl_is_handle_type(sl_type_of(m, inst)))
            handles.has[inst->id] = true;
        if (!sl_may_name_any(inst, handles) || inst->op == SpvOpPhi || (inst->flags & SL_DEBUG) ||
            inst->op == SpvOpFunction || sl_is_merge(inst - 1))
            continue;
        sl_for_each_id (at, inst)
            inst->args[at] = at_hand(m, label, inst, inst->args[at], 0);
    }
    sl_rewind(&m->context->scratch, mark);
    (void)sl_commit(m);
}
