/* Give each pointer the storage class and the type of what it really points into.
 *
 * DXC declares every reference parameter as a local pointer without a layout, whatever is passed.
 * After inlining, the variable at the start of a chain decides. An aggregate that is loaded or
 * stored is converted part by part, so that the code around it keeps its types; a handle just
 * takes the type that its variable has.
 */
#include "legalize/legalize.h"
#include "legalize/resources.h"

enum { MOST_CONVERTED_PARTS = 1 << 16 };

struct converter {
    struct sl_module *m;
    const struct sl_inst *before;
    uint32_t parts_left;
};

/* The value itself if there is no such conversion. */
static uint32_t convert(struct converter *c, uint32_t value, const struct sl_inst *to)
{
    struct sl_module *m = c->m;
    const struct sl_inst *from = sl_type_of(m, sl_def(m, value));
    const uint32_t count = sl_part_count(m, to);
    if (from == to || from->op != to->op || !sl_is_aggregate(to) ||
        count != sl_part_count(m, from) || count > c->parts_left ||
        (!count && to->op != SpvOpTypeStruct))
        return value;
    c->parts_left -= count;

    uint32_t *parts = sl_array(&m->context->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t part = sl_emit(m, c->before, SpvOpCompositeExtract,
                                      sl_part_type(m, from, i)->id, SL_ARGS(value, i));
        parts[i] = convert(c, part, sl_part_type(m, to, i));
    }
    return sl_emit(m, c->before, SpvOpCompositeConstruct, to->id, parts, count);
}

static uint32_t converted(struct sl_module *m, const struct sl_inst *before, uint32_t value,
                          const struct sl_inst *to)
{
    struct converter c = {m, before, MOST_CONVERTED_PARTS};
    return convert(&c, value, to);
}

static void repair_chain(struct sl_module *m, struct sl_inst *chain)
{
    const struct sl_inst *base = sl_arg_def(m, chain, 0);
    const struct sl_inst *type = sl_pointee(m, base);
    for (uint32_t at = 1; at < chain->count; at++)
        type = sl_part_type(m, type, sl_constant_index(m, chain->args[at]));
    if (type->id &&
        (type != sl_pointee(m, chain) || sl_storage_of(m, base) != sl_storage_of(m, chain)))
        sl_retype(m, chain, sl_pointer_type(m, sl_storage_of(m, base), type->id));
}

/* For a load or a copy, whose result really has that type. */
static void repair_result(struct sl_module *m, struct sl_inst *inst, const struct sl_inst *type)
{
    if (!type->id || type->id == inst->type)
        return;
    if (!sl_is_aggregate(type)) {
        if (type->op == sl_type_of(m, inst)->op && !(type->flags & SL_PLAIN))
            sl_retype(m, inst, type->id);
        return;
    }
    const uint32_t real = sl_emit(m, inst, inst->op, type->id, inst->args, inst->count);
    const uint32_t value = converted(m, inst, real, sl_type_of(m, inst));
    if (value != real)
        sl_rewrite(m, inst, SpvOpCopyObject, SL_ARGS(value));
}

static void repair_store(struct sl_module *m, struct sl_inst *store)
{
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, store, 0));
    sl_set_operand(m, store, SL_STORE_VALUE,
                   converted(m, store, store->args[SL_STORE_VALUE], type));
}

/* What is left of these is between different types, or moves resources. */
static void repair_memory_copy(struct sl_module *m, struct sl_inst *copy)
{
    const struct sl_inst *target = sl_arg_def(m, copy, 0);
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, copy, 1));
    if (copy->count > 2 || !type->id ||
        (type == sl_pointee(m, target) && !sl_is_own_storage(sl_storage_of(m, target))))
        return;
    const uint32_t value = sl_emit(m, copy, SpvOpLoad, type->id, SL_ARGS(copy->args[1]));
    sl_rewrite(m, copy, SpvOpStore, SL_ARGS(target->id, value));
    repair_store(m, copy);
}

static void repair(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *first = sl_arg_def(m, inst, inst->op == SpvOpSelect);
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        repair_chain(m, inst);
        break;
    case SpvOpPhi:
    case SpvOpSelect:
        if (sl_storage_of(m, inst) != SL_NONE)
            repair_result(m, inst, sl_type_of(m, first));
        break;
    case SpvOpCopyObject:
        repair_result(m, inst, sl_type_of(m, first));
        break;
    case SpvOpCopyLogical:
        if (first->type == inst->type)
            sl_rewrite(m, inst, SpvOpCopyObject, inst->args, 1);
        break;
    case SpvOpLoad:
        repair_result(m, inst, sl_pointee(m, first));
        break;
    case SpvOpStore:
        repair_store(m, inst);
        break;
    case SpvOpCopyMemory:
        repair_memory_copy(m, inst);
        break;
    default:
        break;
    }
}

bool sl_repair_pointer_types(struct sl_view *view)
{
    sl_for_each_inst (inst, view->m)
        repair(view->m, inst);
    return sl_commit(view->m);
}
