/* Give InterpolateAt* the pointer to an input, where it was given the loaded value.
 *
 * HLSL front ends leave it so, and it is invalid. Interpolation works lane by
 * lane, so a part or shuffle of an input is the same part of the interpolated input.
 */
#include "simplify/simplify.h"

#include "ir/limits.h"

static bool loads_input(const struct sl_module *m, const struct sl_inst *inst)
{
    return inst->op == SpvOpLoad &&
           sl_arg(sl_type_of(m, sl_arg_def(m, inst, 0)), SL_STORAGE) == SpvStorageClassInput;
}

/* A pointer to what a load of an input, or an extract from one, gives; 0 for any other value. */
static uint32_t pointer_to(struct sl_module *m, const struct sl_inst *before,
                           const struct sl_inst *value)
{
    uint32_t args[SL_MAX_TYPE_DEPTH + 1];
    if (loads_input(m, value))
        return value->args[0];
    if (value->op != SpvOpCompositeExtract || !loads_input(m, sl_arg_def(m, value, 0)) ||
        value->count > SL_COUNT(args))
        return 0;
    args[0] = sl_arg_def(m, value, 0)->args[0];
    for (uint32_t at = 1; at < value->count; at++)
        args[at] = sl_index_constant(m, value->args[at]);
    return sl_emit(m, before, SpvOpAccessChain,
                   sl_pointer_type(m, SpvStorageClassInput, value->type), args, value->count);
}

bool sl_repair_interpolation(struct sl_module *m, struct sl_inst *inst)
{
    if (!sl_is_interpolation(m, inst) || !(sl_arg_def(m, inst, SL_EXT_FIRST)->flags & SL_PLAIN))
        return false;
    const struct sl_inst *value = sl_arg_def(m, inst, SL_EXT_FIRST);
    const bool is_swizzle = value->op == SpvOpVectorShuffle && value->args[0] == value->args[1] &&
                            value->count <= SL_SHUFFLE_LANES + 4;
    const struct sl_inst *whole = is_swizzle ? sl_arg_def(m, value, 0) : value;
    const uint32_t pointer = pointer_to(m, inst, whole);
    if (!pointer)
        return false;

    uint32_t args[6] = {inst->args[SL_EXT_SET], inst->args[SL_EXT_OP], pointer,
                        sl_arg(inst, SL_EXT_FIRST + 1)};
    if (!is_swizzle) {
        sl_rewrite(m, inst, SpvOpExtInst, args, inst->count);
        return true;
    }
    const uint32_t interpolated = sl_emit(m, inst, SpvOpExtInst, whole->type, args, inst->count);
    memcpy(args, value->args, value->count * sizeof *args);
    args[0] = args[1] = interpolated;
    sl_rewrite(m, inst, SpvOpVectorShuffle, args, value->count);
    return true;
}
