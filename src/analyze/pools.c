#include "analyze/pools.h"

#include "analyze/conduct.h"
#include "ir/notes.h"
#include "ir/types.h"
#include "ir/walk.h"

/* Pools are for code that calls would make LEAST_GROWTH times as long, plus LEAST_NODES. Each has
 * to spare LEAST_SPARED nodes. */
enum { LEAST_GROWTH = 2, LEAST_NODES = 768, LEAST_SPARED = 96 };

/* Pools within pools are walked by recursion, which this bounds. */
enum { TALLEST_POOL = 12 };

static bool has_plain_signature(const struct sl_module *m, const struct sl_function *function)
{
    const struct sl_inst *inst = &m->code.items[function->first];
    if (!(inst->flags & SL_PLAIN) || sl_type_of(m, inst)->op == SpvOpTypeVoid)
        return false;
    for (inst++; inst->op == SpvOpFunctionParameter; inst++) {
        const struct sl_inst *type = sl_type_of(m, inst);
        if (sl_is_pointer(type) && type->args[SL_STORAGE] != SpvStorageClassUniformConstant &&
            (type->op != SpvOpTypePointer || type->args[SL_STORAGE] != SpvStorageClassFunction))
            return false;
    }
    return true;
}

static bool may_pool(const struct sl_module *m, const struct sl_function *function,
                     unsigned conduct, struct sl_id_set unfit)
{
    return !(conduct & (SL_HAS_EFFECT | SL_NAMES_STATE)) && !function->is_entry &&
           function->height <= TALLEST_POOL && has_plain_signature(m, function) &&
           !unfit.has[m->code.items[function->first].id];
}

static bool is_worth_it(const struct sl_cfg *cfg)
{
    uint64_t nodes = 0;
    sl_for_each_value (const uint32_t f, cfg->entries)
        nodes += cfg->functions[f].whole_size;
    /* One read of a Sample input stays, in whichever instance. */
    return nodes > (uint64_t)cfg->m->code.count * LEAST_GROWTH + LEAST_NODES &&
           !sl_may_have_decoration(cfg->m, SpvDecorationSample);
}

struct sl_pools *sl_choose_pools(const struct sl_cfg *cfg, sl_words unfit, uint64_t most_nodes,
                                 uint32_t most_callers)
{
    if (!is_worth_it(cfg))
        return NULL;
    struct sl_arena *arena = &cfg->m->context->scratch;
    const uint8_t *conduct = sl_find_conduct(cfg);
    uint64_t *calls = sl_zeroed(arena, uint64_t, cfg->function_count); /* from all instances */
    struct sl_pools *pools = sl_zeroed(arena, struct sl_pools, 1);
    pools->by_function = sl_zeroed(arena, struct sl_pool, cfg->function_count);
    uint64_t nodes = 0;
    size_t sites = 0;
    const struct sl_id_set is_unfit = sl_start_id_set(cfg->m);
    sl_for_each_value (const uint32_t id, unfit)
        is_unfit.has[id & is_unfit.mask] = true;

    for (uint32_t i = cfg->callees_first.count; i--;) {
        const uint32_t f = cfg->callees_first.items[i];
        const struct sl_function *function = &cfg->functions[f];
        const bool is_pooled = calls[f] > 1 &&
                               (calls[f] - 1) * function->whole_size >= LEAST_SPARED &&
                               may_pool(cfg->m, function, conduct[f], is_unfit);
        const uint64_t instances = is_pooled ? 1 : calls[f] + function->is_entry;
        nodes += SL_MIN(instances, most_nodes) * (function->last - function->first + 1);
        if (nodes > most_nodes || (!is_pooled && function->callers > most_callers))
            return NULL;
        sl_for_each_value (const uint32_t callee, sl_callees_of(cfg, function))
            calls[callee] += instances;
        pools->by_function[f].is_pooled = is_pooled;
        pools->by_function[f].writes_argument = conduct[f] & SL_WRITES_ARGUMENT;
        sites += is_pooled ? (size_t)calls[f] : 0;
    }
    if (!sites)
        return NULL;
    sl_for_each_value (const uint32_t f, cfg->callees_first)
        if (pools->by_function[f].is_pooled)
            sl_push(arena, pools->functions, f);
    sl_reserve(arena, pools->sites, sites + 1);
    sl_reserve(arena, pools->loads, sites * 2);
    pools->sites.count = 1;
    return pools;
}
