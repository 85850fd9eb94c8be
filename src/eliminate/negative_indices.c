/* Give an access chain an unsigned constant in place of a negative one, which is not valid there.
 *
 * Unrolling, inlining and specializing make such an index of `a[i - 1]`, behind a guard or in a
 * buffer whose accesses are robust. An index counts as signed whatever its type, so the same bits
 * reach the same element. A module that no pass changed is left as it is, and so is a chain into
 * physical memory, which may go backwards.
 */
#include "eliminate/eliminate.h"

#include "ir/pointers.h"

static bool is_negative(const struct sl_module *m, const struct sl_inst *value)
{
    /* The literal of a narrow signed integer is sign-extended. */
    return ((value->op == SpvOpConstant) & (value->args[value->count > 1] >> 31)) &&
           sl_is_signed(sl_type_of(m, value));
}

static bool has_negative_constant(const struct sl_module *m)
{
    sl_for_each_value (const struct sl_inst *global, m->globals)
        if (is_negative(m, global))
            return true;
    return false;
}

static inline bool may_be_chain(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return sl_op_is_in(inst, SpvOpAccessChain, SpvOpInBoundsPtrAccessChain) |
           (inst->op >= SL_DENSE_OPS);
}

static uint32_t as_unsigned(struct sl_module *m, const struct sl_inst *constant)
{
    uint64_t bits = 0;
    (void)sl_constant_leaf(m, constant, 0, &bits);
    const uint32_t width = sl_width(sl_type_of(m, constant));
    return sl_scalar_constant(m, sl_intern(m, SpvOpTypeInt, 0, SL_ARGS(width, 0)), bits);
}

bool sl_mend_negative_indices(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!m->revision || !has_negative_constant(m))
        return false;
    sl_for_each_selected (chain, sl_select(m, may_be_chain, NULL))
        for (uint32_t at = sl_first_logical_index(m, chain); at < chain->count; at++)
            if (is_negative(m, sl_arg_def(m, chain, at)))
                sl_set_operand(m, chain, at, as_unsigned(m, sl_arg_def(m, chain, at)));
    return sl_has_changed(view);
}
