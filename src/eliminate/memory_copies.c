/* Write OpCopyMemory as a load and a store, so that no other pass has to know it.
 *
 * That is its definition. A copy with memory operands, or between two buffers,
 * stays; the analysis then takes it for an effect.
 */
#include "eliminate/eliminate.h"

static bool is_own_memory(const struct sl_module *m, const struct sl_inst *pointer)
{
    const uint32_t storage = sl_arg(sl_type_of(m, pointer), SL_STORAGE);
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}

bool sl_lower_memory_copies(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!sl_count_of(m, SpvOpCopyMemory))
        return false;
    sl_for_each_inst (inst, m) {
        if (inst->op != SpvOpCopyMemory || sl_arg(inst, 2) || sl_arg(inst, 3))
            continue;
        const struct sl_inst *target = sl_arg_def(m, inst, 0);
        const struct sl_inst *source = sl_arg_def(m, inst, 1);
        const struct sl_inst *type = sl_pointee(m, source);
        if (!(type->flags & SL_PLAIN) || type != sl_pointee(m, target) ||
            !(is_own_memory(m, target) || is_own_memory(m, source)))
            continue;
        const uint32_t value = sl_emit(m, inst, SpvOpLoad, type->id, SL_ARGS(source->id));
        sl_rewrite(m, inst, SpvOpStore, SL_ARGS(target->id, value));
    }
    return sl_commit(m);
}
