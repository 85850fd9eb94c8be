/* Follows integers and booleans into the functions that were not inlined.
 *
 * A parameter is known where every call that runs passes the same known value. It may be a pointer,
 * as compilers like to make it, if the function only loads it and the caller has just stored it.
 */
#include "variants/planner.h"

#include "ir/pointers.h"
#include "ir/types.h"

enum { LONGEST_SEARCH = 64 };

static bool is_pointer_to_local(const struct sl_inst *type)
{
    return type->op == SpvOpTypePointer && type->args[SL_STORAGE] == SpvStorageClassFunction;
}

static bool may_follow(const struct sl_module *m, const struct sl_inst *parameter)
{
    const struct sl_inst *type = sl_type_of(m, parameter);
    if (is_pointer_to_local(type))
        type = sl_pointee(m, parameter);
    return type->op == SpvOpTypeBool || type->op == SpvOpTypeInt;
}

void sl_plan_parameters(struct sl_planner *p, const struct sl_planned_stage *s)
{
    const struct sl_module *m = s->m;
    struct sl_plan *plan = p->plan;
    if (!s->cfg->calls.count)
        return;
    sl_for_each_inst (inst, m) {
        const uint32_t node = sl_plan_node_of(s, inst->id);
        if (inst->op == SpvOpFunctionParameter && may_follow(m, inst)) {
            plan->nodes[node].kind = SL_PARAMETER_NODE;
            plan->constants[node] = plan->parameter_count++;
        }
        if ((inst->op == SpvOpLoad && !sl_is_volatile(m, inst)) || (inst->flags & SL_DEBUG))
            continue;
        sl_for_each_id (at, inst) {
            const struct sl_inst *operand = sl_arg_def(m, inst, at);
            if (operand->op == SpvOpFunctionParameter && sl_is_pointer(sl_type_of(m, operand)))
                plan->nodes[sl_plan_node_of(s, operand->id)].kind = SL_COPIED;
        }
    }
}

static uint32_t count_mentions(const struct sl_module *m, const struct sl_inst *inst,
                               const struct sl_inst *variable)
{
    uint32_t count = 0;
    sl_for_each_id (at, inst)
        count += sl_base_of(m, inst->args[at]) == variable;
    return count;
}

/* What the variable holds throughout the call; 0 if that is not plain to see. */
static uint32_t find_stored(const struct sl_module *m, const struct sl_inst *call,
                            const struct sl_inst *variable)
{
    if (variable->op != SpvOpVariable || count_mentions(m, call, variable) > 1)
        return 0;
    const struct sl_inst *inst = call - 1;
    for (int step = 0; step < LONGEST_SEARCH && inst->op != SpvOpLabel; step++, inst--)
        if (!(inst->flags & (SL_PURE | SL_DEBUG)) && count_mentions(m, inst, variable))
            return inst->op == SpvOpStore && inst->args[0] == variable->id
                       ? inst->args[SL_STORE_VALUE]
                       : 0;
    return 0;
}

void sl_plan_arguments(struct sl_planner *p, const struct sl_planned_stage *s,
                       const struct sl_inst *call)
{
    const struct sl_module *m = s->m;
    const struct sl_inst *function = sl_arg_def(m, call, 0);
    for (uint32_t at = 1; function[at].op == SpvOpFunctionParameter; at++) {
        const uint32_t parameter = sl_plan_node_of(s, function[at].id);
        if (p->plan->nodes[parameter].kind != SL_PARAMETER_NODE)
            continue;
        const struct sl_inst *argument = sl_arg_def(m, call, at);
        const uint32_t value = sl_plan_node_of(s, sl_is_pointer(sl_type_of(m, argument))
                                                      ? find_stored(m, call, argument)
                                                      : argument->id);
        if ((p->fates[value] & SL_MAY_BE_KNOWN) || p->plan->nodes[value].kind == SL_CONSTANT_NODE)
            p->fates[parameter] = SL_MAY_BE_KNOWN;
        sl_push(p->result, p->plan->steps,
                (struct sl_plan_step){
                    .kind = SL_STEP_ARGUMENT, .node = parameter, .operands = {value}});
    }
}
