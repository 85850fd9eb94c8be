#include "analyze/faults.h"

#include "analyze/cfg.h"
#include "ir/motion.h"

const char *sl_fault_text(uint32_t fault)
{
    static const char *const texts[SL_FAULTS] = {
        "an image, sampler or acceleration structure is used outside its block",
        "an image, sampler or acceleration structure goes through a phi or a select",
        "a conversion with a rounding mode is not just stored to 16-bit storage",
        "an undefined value is used",
        "a switch has no case",
        "a switch is on a specialization expression",
        "an OpUnreachable is inside a loop"};
    return texts[fault];
}

static bool stores_to_interface(const struct sl_module *m, const struct sl_inst *user)
{
    const uint32_t storage = sl_arg(sl_type_of(m, sl_arg_def(m, user, 0)), SL_STORAGE);
    return user->op == SpvOpStore && storage != SpvStorageClassPrivate &&
           storage != SpvStorageClassFunction;
}

static uint32_t faults_of_use(const struct sl_cfg *cfg, const struct sl_inst *user,
                              const struct sl_inst *value)
{
    const struct sl_module *m = cfg->m;
    bool is_undefined = value->op == SpvOpUndef;
    for (uint32_t at = 0; value->op == SpvOpConstantComposite && at < value->count; at++)
        is_undefined |= sl_arg_def(m, value, at)->op == SpvOpUndef;
    uint32_t faults = (uint32_t)is_undefined << SL_USES_UNDEFINED;
    if (sl_must_be_stored(m, value) && !stores_to_interface(m, user))
        faults |= 1 << SL_ROUNDED_IS_NOT_STORED;
    if (!(value->flags & SL_LOCAL) || value->op == SpvOpFunction || !sl_is_handle(m, value))
        return faults;
    if (user->op == SpvOpPhi || user->op == SpvOpSelect)
        return faults | 1 << SL_HANDLE_IS_CHOSEN;
    if (value->op != SpvOpFunctionParameter && sl_block_at(cfg, value) != sl_block_at(cfg, user))
        return faults | 1 << SL_HANDLE_LEAVES_BLOCK;
    return faults;
}

static uint32_t faults_of_terminator(const struct sl_cfg *cfg, uint32_t block)
{
    const struct sl_inst *end = sl_terminator(cfg, block);
    if (end->op == SpvOpUnreachable && sl_loop_around(cfg, block) != SL_NONE)
        return 1 << SL_UNREACHABLE_IN_LOOP;
    if (end->op != SpvOpSwitch)
        return 0;
    const bool is_expression = sl_arg_def(cfg->m, end, 0)->op == SpvOpSpecConstantOp;
    return (uint32_t)(end->count == 2) << SL_SWITCH_HAS_NO_CASE | (uint32_t)is_expression
                                                                      << SL_SWITCH_ON_EXPRESSION;
}

uint32_t sl_find_faults(const struct sl_module *m)
{
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct sl_cfg *cfg = sl_build_cfg(m);
    uint32_t faults = 0;
    sl_for_each_inst (inst, m)
        sl_for_each_id (at, inst)
            if (!(inst->flags & SL_DEBUG))
                faults |= faults_of_use(cfg, inst, sl_arg_def(m, inst, at));
    for (uint32_t b = 0; b < cfg->block_count; b++)
        faults |= faults_of_terminator(cfg, b);
    sl_rewind(&m->context->scratch, mark);
    return faults;
}
