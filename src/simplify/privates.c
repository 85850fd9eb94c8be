/* Make a private variable local to each entry point that uses it, if nothing else does.
 *
 * An entry point runs once, so a local variable lives just as long. A variable
 * whose address reaches anything but loads, stores and access chains stays.
 */
#include "edit/debug.h"
#include "simplify/simplify.h"

static bool has_privates(const struct sl_module *m)
{
    sl_for_each_value (struct sl_inst *global, m->variables)
        if (global->op == SpvOpVariable && global->args[SL_STORAGE] == SpvStorageClassPrivate)
            return true;
    return false;
}

static bool moves(const struct sl_local *local)
{
    return local->variable->args[SL_STORAGE] == SpvStorageClassPrivate && local->is_used &&
           !local->escapes && !local->in_callee;
}

static uint32_t add_local(struct sl_module *m, const struct sl_inst *variable,
                          const struct sl_inst *function)
{
    const uint32_t args[] = {SpvStorageClassFunction, sl_arg(variable, SL_INITIALIZER)};
    const uint32_t type = sl_pointer_type(m, SpvStorageClassFunction, sl_pointee(m, variable)->id);
    while (function->op != SpvOpLabel)
        function++;
    const uint32_t local =
        sl_emit(m, function + 1, SpvOpVariable, type, args, SL_MIN(variable->count, 2));
    sl_copy_name(m, variable->id, local);
    sl_copy_decorations(m, variable->id, local);
    return local;
}

static void redirect(struct sl_module *m, const struct sl_locals *locals)
{
    /* By owner: the newest local variable that stands for it. */
    uint32_t *newest = sl_zeroed(&m->context->scratch, uint32_t, locals->all.count);
    const struct sl_inst *function = m->code.items;
    uint32_t first_id = 0; /* that is new in this function */
    sl_for_each_value (struct sl_inst *inst, locals->mentions) {
        if (inst->op == SpvOpFunction) {
            function = inst;
            first_id = m->ids.count;
        }
        const uint32_t owner = sl_is_access(inst) ? sl_owner_of(locals, inst->args[0]) : 0;
        const struct sl_local *local = &locals->all.items[owner];
        if (!moves(local))
            continue;
        if (sl_is_chain(inst))
            sl_set_storage(m, inst, SpvStorageClassFunction);
        if (inst->args[0] != local->variable->id)
            continue;
        if (newest[owner] < first_id)
            newest[owner] = add_local(m, local->variable, function);
        sl_set_operand(m, inst, 0, newest[owner]);
    }
}

bool sl_localize_privates(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!has_privates(m))
        return false;
    const struct sl_locals *locals = sl_locals_of(view);
    bool any_moves = false;
    for (uint32_t i = 1;
         i < locals->all.count && !(locals->all.items[i].variable->flags & SL_LOCAL); i++)
        any_moves |= moves(&locals->all.items[i]);
    if (!any_moves)
        return false;

    redirect(m, locals);
    for (uint32_t i = 1; i < locals->all.count; i++)
        if (moves(&locals->all.items[i]))
            sl_kill(m, locals->all.items[i].variable);
    sl_kill_dangling_code(m);
    sl_unlist(m, 0);
    return sl_commit(m);
}
