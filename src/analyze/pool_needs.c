/* Liveness through a pool.
 *
 * What its parameters need follows from all the lanes of its result that are needed anywhere. So a
 * site takes that over only while it needs all those lanes itself. A site that took more than its
 * due could, round a loop, come to need them for that reason alone. One that needs no lanes, and
 * runs only because another instance of its caller does, is due nothing if the pool has no guards.
 */
#include "analyze/lanes.h"
#include "analyze/liveness.h"

static bool needs_all(const struct sl_liveness *live, const struct sl_site *site)
{
    return !sl_any(sl_without(live->pools[site->function].result, sl_live_lanes(live, site->node)));
}

static const struct sl_instance *pool_of(const struct sl_flow *flow, const struct sl_site *site)
{
    return &flow->instances.items[flow->pools->by_function[site->function].instance];
}

static void need_argument(struct sl_liveness *live, const struct sl_site *site, uint32_t parameter)
{
    const struct sl_flow *flow = live->flow;
    const uint32_t copy = sl_parameter_of(flow->pools, site->function, parameter)->copy;
    const struct sl_access *load = sl_site_load(flow, site, parameter);
    if (copy && load->place)
        sl_need_memory(live, load,
                       sl_lanes_in_root(sl_place_of(flow, load),
                                        sl_live_lanes(live, live->first_access + copy)));
    if (!(pool_of(flow, site)->code[parameter + 1].flags & SL_PLAIN))
        return; /* the call's guard needs all of it */
    const uint32_t argument = sl_node_of(flow, flow->nodes[site->node].instance,
                                         sl_def(live->m, sl_site_argument(flow, site, parameter)));
    if (argument != SL_NONE)
        sl_need(live, argument,
                sl_live_lanes(live, pool_of(flow, site)->first_node + parameter + 1));
}

void sl_follow_site(struct sl_liveness *live, uint32_t index)
{
    const struct sl_flow *flow = live->flow;
    const struct sl_site *site = &flow->pools->sites.items[index];
    const uint32_t instance = flow->pools->by_function[site->function].instance;
    sl_mask *result = &live->pools[site->function].result;
    const sl_mask fresh = sl_without(sl_live_lanes(live, site->node), *result);
    live->site_runs[index] = true;
    *result = sl_or(*result, fresh);
    sl_activate(live, instance);
    if (sl_any(fresh))
        sl_need_result(live, instance, fresh);
    if (!needs_all(live, site))
        return;
    for (uint32_t i = 0; pool_of(flow, site)->code[i + 1].op == SpvOpFunctionParameter; i++)
        need_argument(live, site, i);
}

void sl_follow_passed(struct sl_liveness *live, uint32_t node)
{
    const struct sl_flow *flow = live->flow;
    const struct sl_instance *pool = &flow->instances.items[flow->nodes[node].instance];
    sl_for_each_site (site, flow->pools, pool->function)
        if (live->site_runs[site] && needs_all(live, &flow->pools->sites.items[site]))
            need_argument(live, &flow->pools->sites.items[site], node - pool->first_node - 1);
}

void sl_follow_pool_access(struct sl_liveness *live, const struct sl_access *access, sl_mask lanes)
{
    const struct sl_flow *flow = live->flow;
    if (access->kind == SL_ACCESS_SPOILED) {
        const uint32_t site = sl_site_at(flow, flow->nodes[access->node].link);
        sl_find_unfit(flow->pools, flow->pools->sites.items[site].function);
        return;
    }
    (void)sl_add_lanes(live, live->first_access + (uint32_t)(access - flow->accesses.items), lanes);
    sl_follow_passed(live, access->node);
}

static bool guards_a_value(const struct sl_module *m, const struct sl_inst *inst)
{
    sl_for_each_id (at, inst) {
        const struct sl_inst *operand = sl_def(m, inst->args[at]);
        if ((operand->flags & SL_LOCAL) && operand->leaves && operand->op != SpvOpFunction &&
            !sl_guards_itself(operand) &&
            (sl_is_partial(inst) || sl_any(sl_guard_lanes(m, inst, at, operand))))
            return true;
    }
    return false;
}

/* By function, for those in pools: what is kept of it may be unsafe to run on other arguments. */
static const bool *find_guarded_functions(const struct sl_liveness *live)
{
    const struct sl_module *m = live->m;
    const struct sl_cfg *cfg = live->flow->cfg;
    bool *is_guarded = sl_array(&m->context->scratch, bool, cfg->function_count);
    sl_for_each_value (const uint32_t f, cfg->callees_first) {
        is_guarded[f] = m->has_wrap_decorations;
        for (uint32_t i = live->last_guarded[f]; i && !is_guarded[f];
             i = live->guarded.items[i - 1].earlier) {
            const struct sl_inst *inst = &m->code.items[live->guarded.items[i - 1].at];
            is_guarded[f] = guards_a_value(m, inst) ||
                            (inst->op == SpvOpFunctionCall && is_guarded[sl_callee(cfg, inst)]);
        }
    }
    return is_guarded;
}

void sl_check_pools(const struct sl_liveness *live)
{
    struct sl_pools *pools = live->flow->pools;
    const bool *is_guarded = NULL;
    for (uint32_t index = 1; index < pools->sites.count; index++) {
        const struct sl_site *site = &pools->sites.items[index];
        if (!live->site_runs[index] || needs_all(live, site))
            continue;
        is_guarded = is_guarded ? is_guarded : find_guarded_functions(live);
        if (sl_any(sl_live_lanes(live, site->node)) || is_guarded[site->function])
            sl_find_unfit(pools, site->function);
    }
}
