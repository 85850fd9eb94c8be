#include "analyze/conduct.h"

#include "ir/pointers.h"
#include "ir/types.h"
#include "ir/walk.h"

static unsigned writing_through(const struct sl_module *m, uint32_t pointer)
{
    const struct sl_inst *base = sl_base_of(m, pointer);
    if (base->op == SpvOpFunctionParameter)
        return SL_WRITES_ARGUMENT;
    return base->op == SpvOpVariable && (base->flags & SL_LOCAL) ? 0 : SL_HAS_EFFECT;
}

static unsigned calling(const struct sl_module *m, const struct sl_inst *call, unsigned callee)
{
    unsigned conduct = callee & ~(unsigned)SL_WRITES_ARGUMENT;
    for (uint32_t at = 1; (callee & SL_WRITES_ARGUMENT) && at < call->count; at++) {
        const struct sl_inst *type = sl_type_of(m, sl_arg_def(m, call, at));
        if (sl_is_pointer(type) && type->args[SL_STORAGE] != SpvStorageClassUniformConstant)
            conduct |= writing_through(m, call->args[at]);
    }
    return conduct;
}

static inline bool only_gives_structure(const struct sl_inst *inst)
{
    return sl_op_is_in(inst, SpvOpFunction, SpvOpFunctionEnd) |
           (sl_op_is_in(inst, SpvOpPhi, SpvOpUnreachable) & (inst->op != SpvOpKill));
}

struct sieve {
    struct sl_id_set state;
    bool has_volatile;
};

static inline bool may_matter(const struct sl_inst *inst, const void *context)
{
    const struct sieve *sieve = context;
    const bool is_harmless = ((inst->flags & SL_STABLE) != 0) | only_gives_structure(inst) |
                             (inst->op == SpvOpVariable) | (inst->op == SpvOpFunctionCall) |
                             ((inst->op == SpvOpLoad) & (inst->count == 1) & !sieve->has_volatile);
    return (!is_harmless | sl_may_name_any(inst, sieve->state)) & !(inst->flags & SL_DEBUG);
}

/* Apart from what a call does. */
static unsigned conduct_of(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
        if (sl_is_volatile(m, inst))
            return SL_HAS_EFFECT;
        return inst->op == SpvOpStore ? writing_through(m, inst->args[0]) : 0;
    }
    if (inst->flags & SL_PURE)
        return sl_is_volatile_read(m, inst) ? SL_HAS_EFFECT : 0;
    return inst->op == SpvOpFunctionCall || only_gives_structure(inst) ? 0 : SL_HAS_EFFECT;
}

static bool names_any(const struct sl_inst *inst, struct sl_id_set set)
{
    sl_for_each_id (at, inst)
        if (set.has[inst->args[at] & set.mask])
            return true;
    return false;
}

const uint8_t *sl_find_conduct(const struct sl_cfg *cfg)
{
    const struct sl_module *m = cfg->m;
    uint8_t *by_function = sl_zeroed(&m->context->scratch, uint8_t, cfg->function_count);
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct sl_id_set state = sl_start_id_set(m);
    sl_for_each_value (const struct sl_inst *variable, m->variables)
        state.has[variable->id] =
            variable->op == SpvOpVariable && (variable->args[SL_STORAGE] == SpvStorageClassOutput ||
                                              variable->args[SL_STORAGE] == SpvStorageClassPrivate);

    sl_for_each_selected (inst, sl_select(m, may_matter, &(struct sieve){state, m->has_volatile}))
        by_function[cfg->blocks[sl_block_at(cfg, inst)].function] |=
            (uint8_t)(conduct_of(m, inst) | (names_any(inst, state) ? SL_NAMES_STATE : 0));
    sl_for_each_value (const uint32_t f, cfg->callees_first)
        for (uint32_t i = cfg->functions[f].first_call; i < cfg->functions[f].end_call; i++)
            by_function[f] |=
                (uint8_t)calling(m, cfg->calls.items[i], by_function[cfg->callees[i]]);
    sl_rewind(&m->context->scratch, mark);
    return by_function;
}
