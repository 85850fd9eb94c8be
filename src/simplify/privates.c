/* Make a private variable local to the entry point, if nothing else uses it.
 *
 * The entry point runs once, so a local variable lives just as long. A variable
 * whose address reaches anything but loads, stores and access chains stays.
 */
#include "simplify/simplify.h"

enum verdict { UNSEEN, MOVES, STAYS };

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
            const bool in_entry = cfg->blocks[sl_block_at(cfg, inst)].function == cfg->entry;
            uint8_t *verdict = &verdicts[sl_base_of(m, inst->args[at])->id];
            *verdict = is_plain_use && in_entry && *verdict != STAYS ? MOVES : STAYS;
        }
    }
}

static void move(struct sl_module *m, struct sl_inst *variable, const struct sl_inst *before)
{
    const uint32_t args[] = {SpvStorageClassFunction, sl_arg(variable, SL_INITIALIZER)};
    const uint32_t type = sl_pointer_type(m, SpvStorageClassFunction, sl_pointee(m, variable)->id);
    const uint32_t local =
        sl_emit(m, before, SpvOpVariable, type, args, SL_MIN(variable->count, 2));
    const struct sl_inst *name = sl_find_note(m, variable->id, SL_WHOLE, SL_NAME);
    if (name)
        sl_copy_note(m, *name, local, SL_WHOLE);
    sl_copy_decorations(m, variable->id, local);
    sl_replace(m, variable, local);
}

bool sl_localize_privates(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!has_privates(m))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    const uint32_t id_count = m->ids.count;
    uint8_t *verdicts = sl_zeroed(&m->context->scratch, uint8_t, id_count);
    judge(cfg, verdicts);

    sl_for_each_inst (inst, m) {
        const struct sl_inst *base = sl_is_chain(inst) ? sl_base_of(m, inst->id) : m->none;
        if (base->op == SpvOpVariable && !(base->flags & SL_LOCAL) && verdicts[base->id] == MOVES)
            sl_set_storage(m, inst, SpvStorageClassFunction);
    }
    const struct sl_inst *first = sl_label(cfg, cfg->functions[cfg->entry].first_block) + 1;
    for (uint32_t i = 0; i < m->globals.count; i++) {
        struct sl_inst *variable = m->globals.items[i];
        if (variable->op == SpvOpVariable && variable->id < id_count &&
            verdicts[variable->id] == MOVES)
            move(m, variable, first);
    }
    sl_unlist(m, 0);
    return sl_commit(m);
}
