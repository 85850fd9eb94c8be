/* How memory passes from a site to its pool. */
#include "analyze/scanner.h"

static uint32_t root_at(const struct sl_flow *flow, uint32_t access)
{
    return sl_place_of(flow, &flow->accesses.items[access])->root;
}

/* A copy would not see what the pool writes through another pointer to the same variable. */
static void spoil_arguments(struct sl_scanner *b, const struct sl_inst *call,
                            const struct sl_site *site)
{
    struct sl_flow *flow = b->flow;
    const uint32_t first = flow->accesses.count;
    for (uint32_t i = site->first_load; i < flow->pools->loads.count; i++) {
        const uint32_t load = flow->pools->loads.items[i];
        const struct sl_inst *argument = sl_arg_def(b->m, call, i - site->first_load + 1);
        const struct sl_inst *type = sl_type_of(b->m, argument);
        if (load ? flow->roots.items[root_at(flow, load)].last_store >= first
                 : sl_is_pointer(type) && type->args[SL_STORAGE] != SpvStorageClassUniformConstant)
            sl_find_unfit(flow->pools, site->function);
        if (load)
            (void)sl_add_access(b, SL_ACCESS_SPOILED, site->node, flow->accesses.items[load].place);
    }
}

uint32_t sl_scan_site(struct sl_scanner *b, const struct sl_inst *call, uint32_t node,
                      uint32_t function)
{
    struct sl_pools *pools = b->flow->pools;
    struct sl_pool *pool = &pools->by_function[function];
    const struct sl_inst *code = b->flow->instances.items[pool->instance].code;
    const struct sl_site site = {node, b->segment, function, pools->loads.count, pool->last_site};
    for (uint32_t at = 1; code[at].op == SpvOpFunctionParameter; at++) {
        const uint32_t place = at < call->count ? sl_operand_place(b, call, at) : 0;
        sl_push(b->arena, pools->loads, sl_add_access(b, SL_ACCESS_LOAD, node, place));
    }
    if (pool->writes_argument)
        spoil_arguments(b, call, &site);
    pool->last_site = pools->sites.count;
    sl_push(b->arena, pools->sites, site);
    return b->flow->instances.count + pool->last_site - 1;
}

void sl_copy_arguments(struct sl_scanner *b, const struct sl_instance *pool)
{
    struct sl_flow *flow = b->flow;
    flow->pools->by_function[pool->function].first_parameter = flow->pools->parameters.count;
    for (uint32_t at = 1; pool->code[at].op == SpvOpFunctionParameter; at++) {
        const struct sl_inst *parameter = &pool->code[at];
        const struct sl_inst *type = sl_type_of(b->m, parameter);
        const uint32_t node = pool->first_node + at;
        uint32_t access = 0;
        if (sl_is_pointer(type) && type->args[SL_STORAGE] == SpvStorageClassFunction) {
            const uint32_t place = sl_add_root(b, parameter, b->instance, true);
            flow->nodes[node].link = sl_define_pointer(b, parameter, place);
            /* It overwrites the copy as a store does, but has no value to lead to. */
            access = sl_add_access(b, SL_ACCESS_STORE, node, place);
            flow->accesses.items[access].kind = SL_ACCESS_PASSED;
            flow->accesses.items[access].is_whole = false;
        }
        sl_push(b->arena, flow->pools->parameters, (struct sl_parameter){.copy = access});
    }
}

void sl_finish_pools(struct sl_flow *flow)
{
    const struct sl_instance *instances = flow->instances.items;
    sl_for_each (const struct sl_instance *in, flow->instances)
        if (in->in_pool)
            flow->instance_counts[in->function] = SL_MAX(flow->instance_counts[in->function], 2);
    /* What escapes is live, which would keep a pool that no site needs. */
    sl_for_each (const struct sl_root *root, flow->roots)
        if (root->escapes && root->instance != SL_NONE && instances[root->instance].in_pool)
            sl_find_unfit(flow->pools, sl_pool_around(flow, root->instance));
}
