/* Make a private variable local to each entry point that uses it, if nothing else does.
 *
 * An entry point runs once, so a local variable lives just as long. A variable
 * whose address reaches anything but loads, stores and access chains stays.
 */
#include "ir/pointers.h"
#include "simplify/simplify.h"

enum verdict { UNSEEN, MOVES, STAYS };

struct mover {
    struct sl_module *m;
    uint8_t *verdicts; /* by id */
    uint32_t *locals;  /* by id: the newest local variable that stands for it */
    uint32_t id_count;
};

static bool is_private_pointer(const struct sl_module *m, const struct sl_inst *value)
{
    const struct sl_inst *type = sl_type_of(m, value);
    return type->op == SpvOpTypePointer && type->args[SL_STORAGE] == SpvStorageClassPrivate;
}

static bool has_privates(const struct sl_module *m)
{
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (m->globals.items[i]->op == SpvOpVariable && is_private_pointer(m, m->globals.items[i]))
            return true;
    return false;
}

static void judge(const struct sl_cfg *cfg, uint8_t *verdicts)
{
    const struct sl_module *m = cfg->m;
    sl_for_each_inst (inst, m) {
        if (inst->flags & SL_DEBUG)
            continue;
        sl_for_each_id (at, inst) {
            if (!is_private_pointer(m, sl_arg_def(m, inst, at)))
                continue;
            const bool is_plain_use =
                !at && (sl_is_chain(inst) || inst->op == SpvOpLoad || inst->op == SpvOpStore);
            const bool in_entry =
                cfg->functions[cfg->blocks[sl_block_at(cfg, inst)].function].is_entry;
            uint8_t *verdict = &verdicts[sl_base_of(m, inst->args[at])->id];
            *verdict = is_plain_use && in_entry && *verdict != STAYS ? MOVES : STAYS;
        }
    }
}

static uint32_t add_local(struct sl_module *m, const struct sl_inst *variable,
                          const struct sl_inst *before)
{
    const uint32_t args[] = {SpvStorageClassFunction, sl_arg(variable, SL_INITIALIZER)};
    const uint32_t type = sl_pointer_type(m, SpvStorageClassFunction, sl_pointee(m, variable)->id);
    const uint32_t local =
        sl_emit(m, before, SpvOpVariable, type, args, SL_MIN(variable->count, 2));
    const struct sl_inst *name = sl_find_note(m, variable->id, SL_WHOLE, SL_NAME);
    if (name)
        sl_copy_note(m, *name, local, SL_WHOLE);
    sl_copy_decorations(m, variable->id, local);
    return local;
}

static bool moves(const struct mover *v, const struct sl_inst *variable)
{
    return variable->op == SpvOpVariable && variable->id < v->id_count &&
           v->verdicts[variable->id] == MOVES && !(variable->flags & SL_LOCAL);
}

static void localize_in(const struct mover *v, const struct sl_cfg *cfg,
                        const struct sl_function *function)
{
    struct sl_module *m = v->m;
    const uint32_t first_local = m->ids.count;
    struct sl_inst *first = sl_label(cfg, function->first_block) + 1;
    for (struct sl_inst *inst = first; inst < &m->code.items[function->last]; inst++) {
        const bool may_name_one =
            sl_is_chain(inst) || inst->op == SpvOpLoad || inst->op == SpvOpStore;
        if ((inst->flags & SL_DEBUG) && moves(v, sl_arg_def(m, inst, SL_DECLARED_VARIABLE)))
            sl_kill(m, inst);
        if (!may_name_one || !moves(v, sl_arg_def(m, inst, 0)))
            continue;
        uint32_t *local = &v->locals[inst->args[0]];
        if (*local < first_local)
            *local = add_local(m, sl_arg_def(m, inst, 0), first);
        sl_set_operand(m, inst, 0, *local);
    }
}

bool sl_localize_privates(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!has_privates(m))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    const struct mover v = {.m = m,
                            .verdicts = sl_zeroed(&m->context->scratch, uint8_t, m->ids.count),
                            .locals = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count),
                            .id_count = m->ids.count};
    judge(cfg, v.verdicts);
    if (!memchr(v.verdicts, MOVES, v.id_count))
        return false;

    sl_for_each_inst (inst, m)
        if (sl_is_chain(inst) && moves(&v, sl_base_of(m, inst->id)))
            sl_set_storage(m, inst, SpvStorageClassFunction);
    for (uint32_t f = 0; f < cfg->function_count; f++)
        localize_in(&v, cfg, &cfg->functions[f]);
    for (uint32_t i = 0; i < m->globals.count; i++)
        if (moves(&v, m->globals.items[i]))
            sl_kill(m, m->globals.items[i]);
    sl_unlist(m, 0);
    return sl_commit(m);
}
