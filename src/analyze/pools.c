#include "analyze/pools.h"

#include "analyze/conduct.h"
#include "ir/notes.h"
#include "ir/types.h"
#include "ir/walk.h"

/* Pools are for code that calls would make LEAST_GROWTH times as long, plus LEAST_NODES. Each has
 * to spare LEAST_SPARED nodes, and together a third of them. */
enum { LEAST_GROWTH = 2, LEAST_NODES = 768, LEAST_SPARED = 96 };

/* An unfit pool wastes a whole analysis, and most are those with several lanes in their result. So
 * these are tried only past this growth, and not below a function that was unfit. */
enum { BOLD_GROWTH = 4 };

/* Pools within pools are walked by recursion, which this bounds. */
enum { TALLEST_POOL = 12 };

struct chooser {
    const struct sl_cfg *cfg;
    struct sl_pools *pools;
    const uint8_t *conduct;
    struct sl_id_set unfit;
    bool *is_read_back; /* by function: it would be found unfit for that */
    uint64_t most_nodes;
    uint32_t most_callers;
    size_t sites, arguments;
};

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

static bool may_pool(const struct chooser *c, uint32_t f, bool is_doubtful)
{
    const struct sl_function *function = &c->cfg->functions[f];
    const struct sl_inst *result = &c->cfg->m->code.items[function->first];
    return !(c->conduct[f] & (SL_HAS_EFFECT | SL_NAMES_STATE)) && !function->is_entry &&
           function->height <= TALLEST_POOL && has_plain_signature(c->cfg->m, function) &&
           !c->unfit.has[result->id] && !c->is_read_back[f] &&
           (!is_doubtful || result->leaves == 1);
}

/* As compilers copy out an `out` parameter. */
static bool loads_argument_next(const struct sl_inst *call)
{
    for (uint32_t at = 1; call[1].op == SpvOpLoad && at < call->count; at++)
        if (call->args[at] == call[1].args[0])
            return true;
    return false;
}

/* Returns the nodes that are left; UINT64_MAX if that is too many. */
static uint64_t choose(struct chooser *c, bool doubts_all, bool doubts_any)
{
    const struct sl_cfg *cfg = c->cfg;
    struct sl_arena *arena = &cfg->m->context->scratch;
    uint64_t *calls = sl_zeroed(arena, uint64_t, cfg->function_count); /* from all instances */
    bool *is_below_unfit = sl_zeroed(arena, bool, cfg->function_count);
    uint64_t nodes = 0;
    c->sites = c->arguments = c->pools->parameter_count = 0;
    for (uint32_t i = cfg->callees_first.count; i--;) {
        const uint32_t f = cfg->callees_first.items[i];
        const struct sl_function *function = &cfg->functions[f];
        const bool is_pooled = calls[f] > 1 &&
                               (calls[f] - 1) * function->whole_size >= LEAST_SPARED &&
                               may_pool(c, f, doubts_all || (doubts_any && is_below_unfit[f]));
        const uint64_t instances = is_pooled ? 1 : calls[f] + function->is_entry;
        nodes += instances * (function->last - function->first + 1);
        if (nodes > c->most_nodes || (!is_pooled && function->callers > c->most_callers))
            return UINT64_MAX;
        is_below_unfit[f] |= c->unfit.has[cfg->m->code.items[function->first].id];
        sl_for_each_value (const uint32_t callee, sl_callees_of(cfg, function)) {
            calls[callee] += instances;
            is_below_unfit[callee] |= is_below_unfit[f];
        }
        c->pools->by_function[f].is_pooled = is_pooled;
        c->pools->by_function[f].writes_argument = c->conduct[f] & SL_WRITES_ARGUMENT;
        if (is_pooled) {
            const uint32_t parameters = sl_parameter_count(cfg, function);
            c->pools->parameter_count += parameters;
            c->sites += (size_t)calls[f];
            c->arguments += (size_t)calls[f] * parameters;
        }
    }
    return nodes;
}

struct sl_pools *sl_choose_pools(const struct sl_cfg *cfg, sl_words unfit, uint64_t most_nodes,
                                 uint32_t most_callers)
{
    const struct sl_module *m = cfg->m;
    const uint64_t expanded = sl_expanded_size(cfg);
    /* One read of a Sample input stays, in whichever instance. */
    if (expanded <= (uint64_t)m->code.count * LEAST_GROWTH + LEAST_NODES ||
        sl_may_have_decoration(m, SpvDecorationSample))
        return NULL;
    struct sl_arena *arena = &m->context->scratch;
    struct sl_pools *pools = sl_zeroed(arena, struct sl_pools, 1);
    struct chooser c = {.cfg = cfg,
                        .pools = pools,
                        .conduct = sl_find_conduct(cfg),
                        .unfit = sl_start_id_set(m),
                        .is_read_back = sl_zeroed(arena, bool, cfg->function_count),
                        .most_nodes = most_nodes,
                        .most_callers = most_callers};
    pools->by_function = sl_zeroed(arena, struct sl_pool, cfg->function_count);
    sl_for_each_value (const uint32_t id, unfit)
        c.unfit.has[id & c.unfit.mask] = true;
    for (uint32_t i = 0; i < cfg->calls.count; i++)
        c.is_read_back[cfg->callees[i]] |= loads_argument_next(cfg->calls.items[i]);

    uint64_t nodes = choose(&c, expanded <= (uint64_t)m->code.count * BOLD_GROWTH, true);
    if (nodes == UINT64_MAX)
        nodes = choose(&c, false, false);
    if (nodes > expanded - expanded / 3)
        return NULL;
    sl_for_each_value (const uint32_t f, cfg->callees_first)
        if (pools->by_function[f].is_pooled)
            sl_push(arena, pools->functions, f);
    sl_reserve(arena, pools->sites, c.sites + 1);
    sl_reserve(arena, pools->loads, c.arguments);
    pools->sites.count = 1;
    return pools;
}
