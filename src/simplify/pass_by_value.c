/* Pass an argument by value where its variable is there only to carry it into the call.
 *
 * A carrier is a local variable that is only stored whole and passed, and that is stored anew, in
 * the same block, before each time that it is passed. So no other pointer leads into it, and
 * nothing sees what a callee leaves there. If every call gives a parameter a carrier, the callee
 * can as well have a variable of its own, which promotion then removes.
 * Left alone: handles and long arrays, what is decorated, a function that returns a pointer, and
 * code with any RelaxedPrecision, as NVIDIA's driver fails on some such arguments.
 */
#include "ir/pointers.h"
#include "simplify/simplify.h"

struct converter {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    struct sl_id_set chosen; /* parameters */
    struct sl_id_set has_other_use;
    sl_words stores; /* for each argument of each call: where it was last stored */
};

static bool may_convert(const struct sl_module *m, const struct sl_inst *parameter)
{
    const struct sl_inst *type = sl_type_of(m, parameter);
    return type->op == SpvOpTypePointer && type->args[SL_STORAGE] == SpvStorageClassFunction &&
           (sl_pointee(m, parameter)->flags & (SL_PLAIN | SL_OVERLAID)) == SL_PLAIN &&
           !sl_is_decorated(m, parameter->id);
}

/* Returns whether there is any. */
static bool choose_candidates(const struct converter *c)
{
    bool has_any = false;
    sl_for_each_value (const uint32_t f, c->cfg->callees_first) {
        const struct sl_inst *inst = &c->m->code.items[c->cfg->functions[f].first];
        if (c->cfg->functions[f].is_entry || sl_is_pointer(sl_type_of(c->m, inst)))
            continue;
        while ((++inst)->op == SpvOpFunctionParameter)
            has_any |= c->chosen.has[inst->id] = may_convert(c->m, inst);
    }
    return has_any;
}

static void find_uses(struct converter *c)
{
    const struct sl_module *m = c->m;
    uint32_t *stored_at = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count);
    uint32_t label_at = 0;
    sl_for_each_inst (inst, m) {
        if (sl_is_arithmetic(inst) || (inst->flags & SL_DEBUG))
            continue;
        if (inst->op == SpvOpLabel) {
            label_at = sl_index(m, inst);
        } else if (inst->op == SpvOpStore && inst->count == 2 && !sl_is_volatile(m, inst)) {
            stored_at[sl_arg_def(m, inst, 0)->id] = sl_index(m, inst);
            c->has_other_use.has[sl_arg_def(m, inst, SL_STORE_VALUE)->id] = true;
        } else if (inst->op == SpvOpFunctionCall) {
            for (uint32_t at = 1; at < inst->count; at++) {
                const uint32_t id = sl_arg_def(m, inst, at)->id;
                c->has_other_use.has[id] |= stored_at[id] <= label_at;
                sl_push(&m->context->scratch, c->stores, stored_at[id]);
                stored_at[id] = 0;
            }
        } else {
            sl_add_operands(c->has_other_use, inst);
        }
    }
}

static bool is_carrier_for(const struct converter *c, const struct sl_inst *argument,
                           const struct sl_inst *parameter)
{
    return argument->op == SpvOpVariable && argument->type == parameter->type &&
           !c->has_other_use.has[argument->id] && !sl_is_decorated(c->m, argument->id);
}

static void check_arguments(const struct converter *c, const struct sl_inst *call)
{
    const struct sl_inst *function = sl_arg_def(c->m, call, 0);
    for (uint32_t at = 1; function[at].op == SpvOpFunctionParameter; at++)
        c->chosen.has[function[at].id] &=
            is_carrier_for(c, sl_arg_def(c->m, call, at), &function[at]);
}

/* `first` is the call's first entry in `stores`. */
static void pass_values(const struct converter *c, struct sl_inst *call, uint32_t first)
{
    const struct sl_inst *function = sl_arg_def(c->m, call, 0);
    for (uint32_t at = 1; function[at].op == SpvOpFunctionParameter; at++) {
        if (!c->chosen.has[function[at].id])
            continue;
        struct sl_inst *store = &c->m->code.items[c->stores.items[first + at - 1]];
        sl_set_operand(c->m, call, at, store->args[SL_STORE_VALUE]);
        sl_kill(c->m, store);
    }
}

/* Each variable takes over its parameter's id, and with that its uses and its debug record. */
static void take_values(const struct converter *c, const struct sl_function *function)
{
    struct sl_module *m = c->m;
    struct sl_inst *code = &m->code.items[function->first];
    const uint32_t count = 1 + sl_parameter_count(c->cfg, function);
    uint32_t *types = sl_array(&m->context->scratch, uint32_t, count);
    uint32_t *values = sl_zeroed(&m->context->scratch, uint32_t, count);
    types[0] = code->type;
    for (uint32_t at = 1; at < count; at++) {
        const struct sl_inst old = code[at];
        types[at] = c->chosen.has[old.id] ? sl_pointee(m, &old)->id : old.type;
        if (!c->chosen.has[old.id])
            continue;
        values[at] = sl_emit(m, &code[at], SpvOpFunctionParameter, types[at], NULL, 0);
        sl_copy_name(m, old.id, values[at]);
        sl_kill(m, &code[at]);
        (void)sl_insert(m, &code[count + 1], SpvOpVariable, old.type, old.id,
                        SL_ARGS(SpvStorageClassFunction));
    }
    const struct sl_inst *body = sl_after_variables(m, function->first + count);
    bool is_changed = false;
    for (uint32_t at = 1; at < count; at++) {
        if (values[at])
            (void)sl_emit(m, body, SpvOpStore, 0, SL_ARGS(code[at].id, values[at]));
        is_changed |= values[at] != 0;
    }
    if (is_changed)
        sl_set_operand(m, code, 1, sl_intern(m, SpvOpTypeFunction, 0, types, count));
}

static bool has_relaxed_code(const struct sl_module *m)
{
    if (!sl_may_have_decoration(m, SpvDecorationRelaxedPrecision))
        return false;
    sl_for_each_inst (inst, m)
        if (sl_is_relaxed(m, inst))
            return true;
    return false;
}

bool sl_pass_by_value(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!sl_count_of(m, SpvOpFunctionParameter) || view->stage->legalizing.is_under_way ||
        has_relaxed_code(m))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    struct converter c = {m, cfg, sl_start_id_set(m), sl_start_id_set(m), {0}};
    if (!choose_candidates(&c))
        return false;
    find_uses(&c);
    sl_for_each_value (const struct sl_inst *call, cfg->calls)
        check_arguments(&c, call);

    uint32_t first = 0;
    sl_for_each_value (struct sl_inst *call, cfg->calls) {
        pass_values(&c, call, first);
        first += call->count - 1U;
    }
    sl_for_each_value (const uint32_t f, cfg->callees_first)
        take_values(&c, &cfg->functions[f]);
    return sl_commit(m);
}
