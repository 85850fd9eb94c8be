/* Read a copied array from what it is a copy of.
 *
 * The variable's one store has to write all of it, with a part of an input or of an array of
 * handles that constants choose. Those never change, and a read before the store may give
 * anything. A run-time index then reaches the descriptor or the input itself, however long the
 * array is. The caller repairs the pointers' types.
 *
 * -O does the same for a local copy of part of a uniform buffer. Push constants stay copied, since
 * an index into them has to be dynamically uniform, and so do whole arrays of buffers.
 */
#include "ir/limits.h"
#include "ir/pointers.h"
#include "legalize/legalize.h"
#include "legalize/resources.h"

enum { DEEPEST_REBUILT = 3 };

struct copy {
    struct sl_inst *store;
    bool stays, has_aggregate_load;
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
    if (variable->op != SpvOpVariable)
        return;
    struct copy *copy = &copies[variable->id];
    copy->has_aggregate_load |= user->op == SpvOpLoad && sl_is_aggregate(sl_type_of(m, user));
    if (only_reads(m, user, at))
        return;
    copy->stays |= copy->store || user->op != SpvOpStore || user->args[0] != variable->id;
    copy->store = user;
}

/* What a value holds that DXC has rebuilt, part by part, to shed its layout. */
struct part {
    const struct sl_inst *whole;
    uint32_t path[SL_MAX_TYPE_DEPTH], length;
};

static struct part find_part(const struct sl_module *m, const struct sl_inst *value, int depth)
{
    struct part part = {.whole = value};
    if (value->op == SpvOpCopyLogical)
        part.whole = sl_arg_def(m, value, 0);
    if (value->op == SpvOpCompositeExtract && value->count <= SL_MAX_TYPE_DEPTH) {
        part = (struct part){.whole = sl_arg_def(m, value, 0), .length = value->count - 1U};
        memcpy(part.path, value->args + 1, part.length * sizeof *part.path);
    }
    if (value->op != SpvOpCompositeConstruct || !sl_is_aggregate(sl_type_of(m, value)) ||
        depth == DEEPEST_REBUILT)
        return part;
    struct part first = part;
    for (uint32_t i = 0; i < value->count; i++) {
        struct part each = find_part(m, sl_arg_def(m, value, i), depth + 1);
        if (!each.length || each.path[--each.length] != i)
            return part;
        if (i && (each.whole != first.whole || each.length != first.length ||
                  memcmp(each.path, first.path, each.length * sizeof *each.path) != 0))
            return part;
        first = each;
    }
    const struct sl_inst *type = sl_type_of(m, first.whole);
    for (uint32_t i = 0; i < first.length; i++)
        type = sl_part_type(m, type, first.path[i]);
    return type->op == sl_type_of(m, value)->op ? first : part;
}

static bool is_source(const struct sl_module *m, const struct sl_route *route, bool is_optimizing)
{
    const uint32_t storage = sl_storage_of(m, route->base);
    if (route->base->op != SpvOpVariable || route->is_nonuniform)
        return false;
    if (!is_optimizing)
        return storage == SpvStorageClassInput || storage == SpvStorageClassUniformConstant;
    const struct sl_inst *type = sl_pointee(m, route->base);
    return storage == SpvStorageClassUniform &&
           sl_has_decoration(m, sl_without_arrays(m, type)->id, SpvDecorationBlock) &&
           (type->op == SpvOpTypeStruct || route->indices.count);
}

static sl_words find_source(struct sl_module *m, const struct sl_inst *value, bool is_optimizing)
{
    struct sl_arena *scratch = &m->context->scratch;
    const struct part part = find_part(m, value, 0);
    const struct sl_inst *load = part.whole;
    sl_words source = {0};
    if (load->op != SpvOpLoad || sl_is_volatile(m, load))
        return source;
    const struct sl_route route = sl_route_of(m, load->args[0]);
    if (!is_source(m, &route, is_optimizing))
        return source;
    sl_push(scratch, source, route.base->id);
    for (uint32_t i = 0; i < route.indices.count; i++) {
        if (sl_def(m, route.indices.items[i])->flags & SL_LOCAL)
            return (sl_words){0};
        sl_push(scratch, source, route.indices.items[i]);
    }
    for (uint32_t i = 0; i < part.length; i++)
        sl_push(scratch, source, sl_index_constant(m, part.path[i]));
    return source;
}

static void choose(struct sl_module *m, struct copy *copy, bool is_optimizing)
{
    const struct sl_inst *variable = sl_arg_def(m, copy->store, 0);
    const struct sl_inst *type = sl_pointee(m, variable);
    if (copy->stays || variable->count > SL_INITIALIZER || !sl_part_type(m, type, 0)->id ||
        !sl_is_own_storage(variable->args[SL_STORAGE]))
        return;
    if (is_optimizing && (copy->has_aggregate_load || !(variable->flags & SL_LOCAL)))
        return;
    copy->source = find_source(m, sl_arg_def(m, copy->store, SL_STORE_VALUE), is_optimizing);
    if (copy->source.count)
        sl_kill(m, copy->store);
}

static bool read_at_source(struct sl_module *m, bool is_optimizing)
{
    const uint32_t id_count = m->ids.count;
    struct copy *copies = sl_zeroed(&m->context->scratch, struct copy, id_count);
    sl_for_each_inst (inst, m)
        sl_for_each_id (at, inst)
            note_use(m, copies, inst, at);
    for (uint32_t id = 0; id < id_count; id++)
        if (copies[id].store)
            choose(m, &copies[id], is_optimizing);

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

bool sl_read_copies_at_source(struct sl_view *view)
{
    return read_at_source(view->m, false);
}

static bool copies_uniforms(struct sl_module *m)
{
    sl_for_each_inst (inst, m) {
        if (inst->op != SpvOpStore || !(sl_arg_def(m, inst, 0)->flags & SL_LOCAL))
            continue;
        const struct sl_inst *value = sl_arg_def(m, inst, SL_STORE_VALUE);
        if (sl_is_aggregate(sl_type_of(m, value)) && find_source(m, value, true).count)
            return true;
    }
    return false;
}

bool sl_read_uniform_copies_at_source(struct sl_view *view)
{
    if (!sl_count_of(view->m, SpvOpVariable) || !copies_uniforms(view->m) ||
        !read_at_source(view->m, true))
        return false;
    (void)sl_repair_pointer_types(view);
    return true;
}
