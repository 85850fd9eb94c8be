/* Give InterpolateAt* the pointer to an input, where it was given the loaded value.
 *
 * HLSL front ends leave it so, and it is invalid. Interpolation works lane by
 * lane, so a part or shuffle of an input is the same part of the interpolated input.
 */
#include "simplify/simplify.h"

/* A pointer to what a load of an input, or an extract from one, gives; 0 for any other value. */
static uint32_t pointer_to(struct sl_module *m, const struct sl_inst *before,
                           const struct sl_inst *value)
{
    if (sl_loads_input(m, value))
        return value->args[0];
    if (value->op != SpvOpCompositeExtract || !sl_loads_input(m, sl_arg_def(m, value, 0)))
        return 0;
    return sl_point_at_part(m, before, value,
                            sl_pointer_type(m, SpvStorageClassInput, value->type));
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
