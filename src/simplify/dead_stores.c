/* Remove a store that the same block overwrites through the same pointer.
 *
 * Liveness finds the others, but not those behind a run-time index or to memory
 * that invocations share. Nothing in between may read such memory or let another
 * invocation do so: without a barrier, none can rely on seeing the first value.
 * Buffers are left alone.
 */
#include "ir/pointers.h"
#include "simplify/simplify.h"

static bool is_own_memory(const struct sl_module *m, const struct sl_inst *access)
{
    const uint32_t storage = sl_arg(sl_type_of(m, sl_arg_def(m, access, 0)), SL_STORAGE);
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassOutput || storage == SpvStorageClassWorkgroup ||
           storage == SpvStorageClassTaskPayloadWorkgroupEXT;
}

static bool may_observe(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return is_own_memory(m, inst) || inst->count > 1;
    return !(inst->flags & (SL_STABLE | SL_DERIVATIVE | SL_DEBUG));
}

static inline bool is_store(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == SpvOpStore;
}

static bool stores_twice(const struct sl_module *m)
{
    const struct sl_id_set stored = sl_start_id_set(m);
    sl_for_each_selected (store, sl_select(m, is_store, NULL))
        if (stored.has[store->args[0] & stored.mask]++)
            return true;
    return false;
}

bool sl_remove_overwritten_stores(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (sl_count_of(m, SpvOpStore) < 2 || !stores_twice(m))
        return false;
    uint32_t *last_store = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count); /* by pointer */
    uint32_t observed = 0;
    sl_for_each_inst (inst, m) {
        if (inst->op != SpvOpStore || inst->count > 2 || sl_is_volatile(m, inst)) {
            if (may_observe(m, inst))
                observed = sl_index(m, inst);
            continue;
        }
        uint32_t *last = &last_store[sl_arg_def(m, inst, 0)->id];
        /* Through an untyped pointer, the later store may be the smaller. */
        if (*last > observed && is_own_memory(m, inst) && sl_pointee(m, sl_arg_def(m, inst, 0))->id)
            sl_kill(m, &m->code.items[*last]);
        *last = sl_index(m, inst);
    }
    return sl_commit(m);
}
