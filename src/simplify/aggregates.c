/* Split a local struct or array into one variable for each member or element.
 *
 * Every access chain has to choose its part by a constant. Loads and stores of
 * the whole are taken apart. A variable that is only ever used whole gains
 * nothing and stays, as does one whose address goes anywhere else. So that the code
 * cannot grow much, a long one is split only if it is never used whole and has
 * about as many chains as parts.
 */
#include "ir/pointers.h"
#include "simplify/simplify.h"

enum { MOST_PARTS = 128, PARTS_PER_CHAIN = 2 };

struct candidate {
    uint32_t first_part; /* the id of its first new variable; the others follow */
    uint32_t chains;
    bool is_used_whole, stays;
};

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

static void note_use(const struct sl_module *m, struct candidate *candidate,
                     const struct sl_inst *user, uint32_t at)
{
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, user, at));
    if (!at && sl_is_chain(user) && sl_constant_index(m, sl_arg(user, 1)) < sl_part_count(m, type))
        candidate->chains++;
    else if (at || (user->op != SpvOpLoad && user->op != SpvOpStore) || sl_is_volatile(m, user))
        candidate->stays |= !(user->flags & SL_DEBUG);
    else
        candidate->is_used_whole = true;
}

static bool is_worth_splitting(const struct sl_module *m, const struct sl_inst *variable,
                               const struct candidate *candidate)
{
    const uint32_t parts = sl_part_count(m, sl_pointee(m, variable));
    return candidate->chains && !candidate->stays &&
           (parts <= MOST_PARTS ||
            (!candidate->is_used_whole && parts / PARTS_PER_CHAIN <= candidate->chains));
}

static void declare_parts(struct sl_module *m, const struct sl_inst *variable,
                          struct candidate *candidate)
{
    const struct sl_inst *type = sl_pointee(m, variable);
    const struct sl_inst *initializer = sl_arg_def(m, variable, SL_INITIALIZER);
    const uint32_t count = sl_part_count(m, type);
    candidate->first_part = m->ids.count;
    for (uint32_t i = 0; i < count; i++)
        (void)sl_new_id(m);

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t part = sl_part_type(m, type, i)->id;
        const uint32_t id = candidate->first_part + i;
        const uint32_t args[] = {SpvStorageClassFunction,
                                 initializer->op == SpvOpConstantNull
                                     ? sl_intern(m, SpvOpConstantNull, part, NULL, 0)
                                     : sl_arg(initializer, i)};
        (void)sl_insert(m, variable, SpvOpVariable, sl_pointer_type(m, args[0], part), id, args,
                        args[1] ? 2 : 1);
        if (sl_has_decoration(m, variable->id, SpvDecorationRelaxedPrecision) ||
            (count <= MOST_PARTS && sl_find_note(m, type->id, i, SpvDecorationRelaxedPrecision)))
            sl_decorate(m, id, SpvDecorationRelaxedPrecision, SL_NONE);
        if (sl_is_pointer(sl_def(m, part)))
            sl_decorate(m, id, SpvDecorationAliasedPointer, SL_NONE);
    }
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

static bool has_candidates(const struct sl_cfg *cfg)
{
    for (uint32_t f = 0; f < cfg->function_count; f++) {
        const uint32_t label = cfg->blocks[cfg->functions[f].first_block].first;
        const struct sl_inst *end = sl_after_variables(cfg->m, label);
        for (const struct sl_inst *inst = &cfg->m->code.items[label]; inst < end; inst++)
            if (inst->op == SpvOpVariable && can_split(cfg->m, inst))
                return true;
    }
    return false;
}

static bool is_local_variable(const struct sl_inst *inst)
{
    return inst->op == SpvOpVariable && (inst->flags & SL_LOCAL);
}

/* The old variables are left to the sweep, which takes their debug records along. */
bool sl_split_aggregates(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!has_candidates(sl_cfg_of(view)))
        return false;
    const uint32_t id_count = m->ids.count;
    struct candidate *candidates = sl_zeroed(&m->context->scratch, struct candidate, id_count);
    sl_for_each_inst (inst, m) {
        if (sl_is_arithmetic(inst))
            continue;
        sl_for_each_id (at, inst)
            if (is_local_variable(sl_def(m, inst->args[at])))
                note_use(m, &candidates[inst->args[at]], inst, at);
    }

    sl_for_each_inst (inst, m) {
        const bool is_use = sl_is_chain(inst) || inst->op == SpvOpLoad || inst->op == SpvOpStore;
        struct candidate *own = &candidates[inst->id];
        if (inst->op == SpvOpVariable && is_worth_splitting(m, inst, own) && can_split(m, inst))
            declare_parts(m, inst, own);
        else if (is_use && inst->args[0] < id_count && candidates[inst->args[0]].first_part)
            rewrite_use(m, inst, candidates[inst->args[0]].first_part);
    }
    return sl_commit(m);
}
