/* Split a local struct or array into one variable for each member or element.
 *
 * Every access chain has to choose its part by a constant. Loads and stores of
 * the whole are taken apart. A variable that is only ever used whole gains
 * nothing and stays, as does one whose address goes anywhere else. So that the code
 * cannot grow much, a long one is split only if it is never used whole and has
 * about as many chains as parts.
 */
#include "simplify/simplify.h"

enum { MOST_PARTS = 128, PARTS_PER_CHAIN = 2 };

static bool can_split(const struct sl_module *m, const struct sl_inst *variable)
{
    const struct sl_inst *type = sl_pointee(m, variable);
    const struct sl_inst *initializer = sl_arg_def(m, variable, SL_INITIALIZER);
    return (type->op == SpvOpTypeArray ||
            (type->op == SpvOpTypeStruct &&
             (type->count <= MOST_PARTS ||
              !sl_any_member_has(m, type->id, SpvDecorationRelaxedPrecision)))) &&
           (!initializer->id || initializer->op == SpvOpConstantNull ||
            initializer->op == SpvOpConstantComposite);
}

static bool is_worth_splitting(const struct sl_module *m, const struct sl_local *local)
{
    if (!local->part_count || local->has_other_use || !(local->variable->flags & SL_LOCAL))
        return false;
    const uint32_t parts = sl_part_count(m, sl_pointee(m, local->variable));
    return parts <= MOST_PARTS ||
           (!local->is_used_whole && parts / PARTS_PER_CHAIN <= local->part_count);
}

/* Returns the id of the first new variable; the others follow. */
static uint32_t declare_parts(struct sl_module *m, const struct sl_inst *variable)
{
    const struct sl_inst *type = sl_pointee(m, variable);
    const struct sl_inst *initializer = sl_arg_def(m, variable, SL_INITIALIZER);
    const uint32_t count = sl_part_count(m, type);
    const uint32_t first_part = m->ids.count;
    for (uint32_t i = 0; i < count; i++)
        (void)sl_new_id(m);

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t part = sl_part_type(m, type, i)->id;
        const uint32_t id = first_part + i;
        const uint32_t args[] = {SpvStorageClassFunction,
                                 initializer->op == SpvOpConstantNull
                                     ? sl_intern(m, SpvOpConstantNull, part, NULL, 0)
                                     : sl_arg(initializer, i)};
        (void)sl_insert(m, variable, SpvOpVariable, sl_pointer_type(m, args[0], part), id, args,
                        args[1] ? 2 : 1);
        if (sl_is_relaxed(m, variable) ||
            (count <= MOST_PARTS && sl_find_note(m, type->id, i, SpvDecorationRelaxedPrecision)))
            sl_decorate(m, id, SpvDecorationRelaxedPrecision, SL_NONE);
        if (sl_is_pointer(sl_def(m, part)))
            sl_decorate(m, id, SpvDecorationAliasedPointer, SL_NONE);
    }
    return first_part;
}

static void rewrite_use(struct sl_module *m, struct sl_inst *user, uint32_t first_part)
{
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, user, 0));
    const uint32_t count = sl_part_count(m, type);
    uint32_t parts[MOST_PARTS];
    if (sl_is_chain(user)) {
        sl_set_operand(m, user, 1, first_part + sl_constant_index(m, user->args[1]));
        if (user->count == 2)
            sl_replace(m, user, user->args[1]);
        else
            sl_rewrite(m, user, user->op, user->args + 1, user->count - 1U);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t part = sl_part_type(m, type, i)->id;
        if (user->op == SpvOpLoad) {
            parts[i] = sl_emit(m, user, SpvOpLoad, part, SL_ARGS(first_part + i));
        } else {
            parts[i] = sl_emit(m, user, SpvOpCompositeExtract, part,
                               SL_ARGS(user->args[SL_STORE_VALUE], i));
            (void)sl_emit(m, user, SpvOpStore, 0, SL_ARGS(first_part + i, parts[i]));
        }
    }
    if (user->op == SpvOpLoad)
        sl_rewrite(m, user, SpvOpCompositeConstruct, parts, count);
    else
        sl_kill(m, user);
}

static bool is_aggregate(const struct sl_inst *type)
{
    return type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray;
}

static bool has_aggregate_part(const struct sl_module *m, const struct sl_inst *type)
{
    for (uint32_t i = 0; i < (type->op == SpvOpTypeStruct ? type->count : 1U); i++)
        if (is_aggregate(sl_part_type(m, type, i)))
            return true;
    return false;
}

/* Returns whether some of the new variables might be split in turn. */
static bool split_once(struct sl_module *m, const struct sl_locals *locals)
{
    const size_t revision = m->revision;
    uint32_t *first_parts = sl_zeroed(&m->context->scratch, uint32_t, locals->all.count);
    bool may_go_on = false;
    for (uint32_t i = 1; i < locals->all.count; i++) {
        const struct sl_local *local = &locals->all.items[i];
        if (!is_worth_splitting(m, local) || !can_split(m, local->variable))
            continue;
        first_parts[i] = declare_parts(m, local->variable);
        may_go_on |= has_aggregate_part(m, sl_pointee(m, local->variable));
    }
    for (uint32_t i = 0; m->revision != revision && i < locals->mentions.count; i++) {
        struct sl_inst *inst = locals->mentions.items[i];
        const uint32_t owner = sl_owner_of(locals, inst->args[0]);
        if (first_parts[owner] && sl_is_access(inst) &&
            inst->args[0] == locals->all.items[owner].variable->id)
            rewrite_use(m, inst, first_parts[owner]);
    }
    (void)sl_commit(m);
    return may_go_on;
}

/* The old variables are left to the sweep, which takes their debug records along. */
bool sl_split_aggregates(struct sl_view *view)
{
    const size_t revision = view->m->revision;
    while (sl_count_of(view->m, SpvOpVariable) && split_once(view->m, sl_locals_of(view)))
        sl_close_view(view);
    return view->m->revision != revision;
}
