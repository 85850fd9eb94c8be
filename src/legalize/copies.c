/* Read a copied array from what it is a copy of.
 *
 * The variable's one store has to write all of it, with a part of an input or of an array of
 * handles that constants choose. Those never change, and a read before the store may give
 * anything. A run-time index then reaches the descriptor or the input itself, however long the
 * array is. The caller repairs the pointers' types.
 */
#include "ir/pointers.h"
#include "legalize/legalize.h"
#include "legalize/resources.h"

struct copy {
    struct sl_inst *store;
    bool stays;
    sl_words source; /* the operands of an access chain; none if it stays */
};

static bool only_reads(const struct sl_module *m, const struct sl_inst *user, uint32_t at)
{
    if (user->op == SpvOpLoad)
        return !sl_is_volatile(m, user);
    return (!at && (sl_is_chain(user) || user->op == SpvOpImageTexelPointer)) ||
           (user->flags & SL_DEBUG) || sl_is_interpolation(m, user);
}

static void note_use(const struct sl_module *m, struct copy *copies, struct sl_inst *user,
                     uint32_t at)
{
    const struct sl_inst *variable = sl_base_of(m, user->args[at]);
    if (variable->op != SpvOpVariable || only_reads(m, user, at))
        return;
    struct copy *copy = &copies[variable->id];
    copy->stays |= copy->store || user->op != SpvOpStore || user->args[0] != variable->id;
    copy->store = user;
}

static sl_words find_source(struct sl_module *m, const struct sl_inst *value)
{
    struct sl_arena *scratch = &m->context->scratch;
    const struct sl_inst *load =
        value->op == SpvOpCompositeExtract ? sl_arg_def(m, value, 0) : value;
    sl_words source = {0};
    if (load->op != SpvOpLoad || sl_is_volatile(m, load))
        return source;
    const struct sl_route route = sl_route_of(m, load->args[0]);
    const uint32_t storage = sl_storage_of(m, route.base);
    if (route.base->op != SpvOpVariable || route.is_nonuniform ||
        (storage != SpvStorageClassInput && storage != SpvStorageClassUniformConstant))
        return source;
    sl_push(scratch, source, route.base->id);
    for (uint32_t i = 0; i < route.indices.count; i++) {
        if (sl_def(m, route.indices.items[i])->flags & SL_LOCAL)
            return (sl_words){0};
        sl_push(scratch, source, route.indices.items[i]);
    }
    for (uint32_t at = 1; value != load && at < value->count; at++)
        sl_push(scratch, source, sl_index_constant(m, value->args[at]));
    return source;
}

static void choose(struct sl_module *m, struct copy *copy)
{
    const struct sl_inst *variable = sl_arg_def(m, copy->store, 0);
    const struct sl_inst *type = sl_pointee(m, variable);
    if (copy->stays || variable->count > SL_INITIALIZER || !sl_part_type(m, type, 0)->id ||
        !sl_is_own_storage(variable->args[SL_STORAGE]))
        return;
    copy->source = find_source(m, sl_arg_def(m, copy->store, SL_STORE_VALUE));
    if (copy->source.count)
        sl_kill(m, copy->store);
}

bool sl_read_copies_at_source(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const uint32_t id_count = m->ids.count;
    struct copy *copies = sl_zeroed(&m->context->scratch, struct copy, id_count);
    sl_for_each_inst (inst, m)
        sl_for_each_id (at, inst)
            note_use(m, copies, inst, at);
    for (uint32_t id = 0; id < id_count; id++)
        if (copies[id].store)
            choose(m, &copies[id]);

    sl_for_each_inst (inst, m) {
        sl_for_each_id (at, inst) {
            const struct sl_inst *variable = sl_arg_def(m, inst, at);
            const sl_words *source = &copies[variable->id].source;
            if (source->count && !(inst->flags & SL_DEBUG))
                sl_set_operand(m, inst, at,
                               sl_emit(m, inst, SpvOpAccessChain, variable->type, source->items,
                                       source->count));
        }
    }
    return sl_commit(m);
}
