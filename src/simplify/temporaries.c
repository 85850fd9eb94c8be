/* Part of inlining: replace a load of a local variable by what the same block has stored in it.
 *
 * Most variables only pass an argument or hold a temporary, and now live within one block. They go
 * here in one walk, which leaves the passes that analyze memory much less code. Only a store
 * through the variable's own id is known. So from any other use on, which may make another pointer
 * into it, a variable is left to those passes, and one that a debug record describes is left
 * altogether. So is a module with Volatile, NonUniform or variable pointers. A variable that has no
 * use left goes, with its stores, and so does the copy that stands for a call's result.
 */
#include "simplify/simplify.h"

struct temporary {
    struct sl_inst *variable;
    uint32_t value, label; /* of its last store */
    bool is_loaded;        /* by a load that stays */
    bool is_left;          /* to the other passes */
};

struct forwarder {
    struct sl_module *m;
    SL_VECTOR(struct temporary) all; /* the first stands for any other pointer */
    uint32_t *numbers;               /* by id: an index into `all` */
    sl_inst_list stores;
    uint32_t label;
};

static inline struct temporary *temporary_of(const struct forwarder *f, uint32_t id)
{
    return &f->all.items[f->numbers[id < f->m->ids.count ? sl_resolve(f->m, id) : 0]];
}

static inline void leave_operands(const struct forwarder *f, const struct sl_inst *user)
{
    sl_for_each_id (at, user)
        temporary_of(f, user->args[at])->is_left = true;
}

static inline void add_variable(struct forwarder *f, struct sl_inst *variable, bool is_described)
{
    if (is_described || !(sl_pointee(f->m, variable)->flags & SL_PLAIN))
        return;
    f->numbers[variable->id] = f->all.count;
    sl_push(&f->m->context->scratch, f->all, (struct temporary){.variable = variable});
}

static inline void note_load(const struct forwarder *f, struct sl_inst *load)
{
    struct temporary *temporary = temporary_of(f, load->args[0]);
    if (temporary->label == f->label && !temporary->is_left)
        sl_replace(f->m, load, temporary->value);
    else
        temporary->is_loaded = true;
}

static inline void note_store(struct forwarder *f, struct sl_inst *store)
{
    struct temporary *temporary = temporary_of(f, store->args[0]);
    temporary->value = store->args[SL_STORE_VALUE];
    temporary->label = f->label;
    temporary_of(f, temporary->value)->is_left = true;
    f->stores.items[f->stores.count] = store;
    f->stores.count += temporary != f->all.items;
}

static bool is_unused(const struct temporary *temporary)
{
    return !temporary->is_loaded && !temporary->is_left;
}

void sl_forward_temporaries(struct sl_module *m, struct sl_inst *code, uint32_t count)
{
    struct sl_arena *scratch = &m->context->scratch;
    if (m->has_volatile || sl_may_have_decoration(m, SpvDecorationNonUniform) ||
        sl_has_capability(m, SpvCapabilityVariablePointers))
        return;
    struct forwarder f = {.m = m,
                          .numbers = sl_zeroed(scratch, uint32_t, m->ids.count),
                          .stores.items = sl_array(scratch, struct sl_inst *, count)};
    sl_reserve(scratch, f.all, count / 4);
    sl_push(scratch, f.all, (struct temporary){.is_left = true});
    const struct sl_id_set described = sl_start_id_set(m);
    for (uint32_t at = 0; m->debug_set && at < count; at++)
        if (code[at].flags & SL_DEBUG)
            sl_for_each_id (i, &code[at])
                described.has[sl_resolve(m, code[at].args[i]) & described.mask] = true;

    for (struct sl_inst *inst = code; inst < code + count; inst++) {
        if (inst->op == SpvOpLoad && inst->count == 1)
            note_load(&f, inst);
        else if (inst->op == SpvOpStore && inst->count == 2)
            note_store(&f, inst);
        else if (inst->op == SpvOpVariable)
            add_variable(&f, inst, described.has[inst->id]);
        else if (inst->op == SpvOpLabel)
            f.label = inst->id;
        else if (!sl_is_arithmetic(inst))
            leave_operands(&f, inst);
        else if (inst->op == SpvOpCopyObject)
            sl_replace(m, inst, inst->args[0]);
    }
    sl_for_each_value (struct sl_inst *store, f.stores)
        if (is_unused(temporary_of(&f, store->args[0])))
            sl_kill(m, store);
    sl_for_each (const struct temporary *temporary, f.all)
        if (is_unused(temporary))
            sl_kill(m, temporary->variable);
}
