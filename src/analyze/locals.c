#include "analyze/locals.h"

#include "ir/pointers.h"
#include "ir/types.h"
#include "ir/walk.h"

struct finder {
    const struct sl_module *m;
    struct sl_locals *locals;
    bool in_callee;
};

static inline void own(const struct finder *f, const struct sl_inst *pointer, uint32_t owner)
{
    f->locals->owners[pointer->id] = owner;
}

static inline void add_variable(const struct finder *f, struct sl_inst *variable)
{
    own(f, variable, f->locals->all.count);
    sl_push(&f->m->context->scratch, f->locals->all,
            (struct sl_local){.variable = variable, .is_stored = variable->count > SL_INITIALIZER});
}

static void note_chain(const struct sl_module *m, struct sl_local *local,
                       const struct sl_inst *chain)
{
    for (uint32_t at = 1; at < chain->count; at++)
        local->has_run_time_index |= sl_constant_index(m, chain->args[at]) == SL_NONE;
    if (chain->args[0] != local->variable->id)
        return;
    if (sl_constant_index(m, sl_arg(chain, 1)) < sl_part_count(m, sl_pointee(m, local->variable)))
        local->part_count++;
    else
        local->has_other_use = true;
}

static inline void note_access(const struct finder *f, struct sl_inst *access, uint32_t owner)
{
    struct sl_local *local = &f->locals->all.items[owner];
    f->locals->mentions.items[f->locals->mentions.count++] = access;
    local->is_used = true;
    local->in_callee |= f->in_callee;
    if (sl_is_chain(access)) {
        own(f, access, owner);
        note_chain(f->m, local, access);
        return;
    }
    const bool is_direct = access->args[0] == local->variable->id;
    local->is_loaded |= access->op == SpvOpLoad;
    local->is_stored |= access->op == SpvOpStore;
    local->is_used_whole |= is_direct;
    local->has_other_use |= sl_is_volatile(f->m, access) && is_direct;
}

static void note_escapes(const struct finder *f, const struct sl_inst *user, uint32_t from)
{
    for (uint32_t at = from; at < user->count; at++) {
        const uint32_t owner = sl_is_id(user, at) ? sl_owner_of(f->locals, user->args[at]) : 0;
        if (!owner)
            continue;
        struct sl_local *local = &f->locals->all.items[owner];
        local->is_used = local->escapes = true;
        local->has_other_use |= user->args[at] == local->variable->id;
        local->is_passed |= user->op == SpvOpFunctionCall;
        if (user->op == SpvOpCopyObject)
            own(f, user, owner);
    }
}

static inline void note_user(const struct finder *f, struct sl_inst *user)
{
    const uint32_t owner = sl_is_access(user) ? sl_owner_of(f->locals, user->args[0]) : 0;
    if (owner)
        note_access(f, user, owner);
    /* Of the other operands of an access, only a stored value can be a pointer. */
    if (!sl_is_access(user) || sl_owner_of(f->locals, user->args[SL_STORE_VALUE]))
        note_escapes(f, user, sl_is_access(user));
}

static inline bool may_use_pointer(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return !sl_is_arithmetic(inst) & !(inst->flags & SL_DEBUG) & (inst->count != 0);
}

struct sl_locals *sl_find_locals(const struct sl_module *m)
{
    struct sl_arena *scratch = &m->context->scratch;
    struct sl_locals *locals = sl_zeroed(scratch, struct sl_locals, 1);
    struct finder f = {m, locals, false};
    const struct sl_id_set entries = sl_start_id_set(m);
    locals->id_count = m->ids.count;
    locals->owners = sl_zeroed(scratch, uint32_t, m->ids.count);
    locals->mentions.items = sl_array(scratch, struct sl_inst *, m->code.count);
    sl_reserve(scratch, locals->all, sl_count_of(m, SpvOpVariable) + 32);
    sl_push(scratch, locals->all, (struct sl_local){.variable = m->none});

    sl_for_each (const struct sl_entry *entry, m->entries)
        entries.has[entry->function] = true;
    sl_for_each_value (struct sl_inst *inst, m->variables)
        if (inst->op == SpvOpVariable && (inst->args[SL_STORAGE] == SpvStorageClassPrivate ||
                                          inst->args[SL_STORAGE] == SpvStorageClassOutput))
            add_variable(&f, inst);
    sl_inst_list phis = {0};
    sl_for_each_selected (inst, sl_select(m, may_use_pointer, NULL)) {
        if (inst->op == SpvOpVariable) {
            add_variable(&f, inst);
            locals->mentions.items[locals->mentions.count++] = inst;
            if (inst->count > SL_INITIALIZER)
                note_escapes(&f, inst, SL_INITIALIZER);
        } else if (inst->op == SpvOpFunction) {
            f.in_callee = !entries.has[inst->id];
            locals->mentions.items[locals->mentions.count++] = inst;
        } else if (inst->op != SpvOpPhi) {
            note_user(&f, inst);
        } else if (!(inst->flags & SL_PLAIN)) {
            sl_push(scratch, phis, inst);
        }
    }
    /* A phi may name a pointer that comes after it. */
    sl_for_each_value (const struct sl_inst *phi, phis)
        note_escapes(&f, phi, 0);
    return locals;
}
