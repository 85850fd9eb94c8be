/* Lists what specialization constants may decide, in the order that a variant works it out. */
#include "variants/planner.h"

#include "analyze/phi_edges.h"
#include "ir/motion.h"
#include "stage/spec_values.h"

struct stepper {
    struct sl_planner *p;
    const struct sl_planned_stage *s;
    const bool *must_stay; /* by id, or NULL; see relaxed_phis.c */
    bool follows_choice;   /* a branch before it may be decided */
};

static bool may_be_known(const struct stepper *t, uint32_t node)
{
    return t->p->fates[node] & SL_MAY_BE_KNOWN;
}

static struct sl_plan_step step_for(const struct stepper *t, enum sl_step_kind kind,
                                    const struct sl_inst *inst)
{
    const struct sl_module *m = t->s->m;
    const struct sl_inst *type = sl_type_of(m, inst);
    const bool is_bare =
        !sl_has_other_decorations(m, inst->id, SpvDecorationRelaxedPrecision, SL_NAME);
    const bool is_local = inst->flags & SL_LOCAL;
    const bool has_bits =
        sl_is_scalar(type) && sl_width(type) <= 64 && (!is_local || (inst->flags & SL_PLAIN));
    return (struct sl_plan_step){.kind = (uint8_t)kind,
                                 .may_forward = is_local && is_bare && (inst->flags & SL_PLAIN),
                                 .type_op = has_bits ? type->op : 0,
                                 .type_args = {sl_arg(type, 0), sl_arg(type, 1)},
                                 .node = sl_plan_node_of(t->s, inst->id)};
}

static void add_step(const struct stepper *t, struct sl_plan_step step, bool may_give_way)
{
    if (step.kind != SL_STEP_CALL)
        t->p->fates[step.node] =
            (uint8_t)((step.type_op ? SL_MAY_BE_KNOWN : 0) |
                      (may_give_way && step.may_forward ? SL_MAY_GIVE_WAY : 0));
    step.may_forward &= may_give_way;
    sl_push(t->p->result, t->p->plan->steps, step);
}

/* 0 unless it comes before its user, as it does in a valid module. */
static uint32_t operand_node(const struct stepper *t, uint32_t user, uint32_t id)
{
    const uint32_t node = sl_plan_node_of(t->s, id);
    return node < user ? node : 0;
}

/* The scalar that a path leads to in a composite that is put together where it is declared. */
static uint32_t find_part(const struct sl_module *m, const uint32_t *args, uint32_t count)
{
    const struct sl_inst *part = sl_def(m, count ? args[0] : 0);
    for (uint32_t i = 1; i < count; i++) {
        if (part->op != SpvOpSpecConstantComposite && part->op != SpvOpConstantComposite)
            return 0;
        part = sl_arg_def(m, part, args[i]);
    }
    return part->id;
}

/* A vector of conditions that are all one is as good as that one. */
static uint32_t sole_condition(const struct sl_inst *condition)
{
    const bool is_built =
        condition->op == SpvOpCompositeConstruct || condition->op == SpvOpSpecConstantComposite;
    for (uint32_t i = 1; is_built && i < condition->count; i++)
        if (condition->args[i] != condition->args[0])
            return 0;
    return is_built ? sl_arg(condition, 0) : condition->id;
}

static bool add_operation(const struct stepper *t, const struct sl_inst *inst)
{
    const struct sl_module *m = t->s->m;
    const bool is_wrapped = inst->op == SpvOpSpecConstantOp;
    const uint32_t op = is_wrapped ? inst->args[0] : inst->op;
    struct sl_plan_step step = step_for(t, SL_STEP_OPERATION, inst);
    bool depends = is_wrapped;
    if (op == SpvOpCompositeExtract) {
        step.kind = SL_STEP_COPY;
        step.operands[0] = operand_node(
            t, step.node, find_part(m, inst->args + is_wrapped, inst->count - is_wrapped));
        depends = step.operands[0] && (is_wrapped || may_be_known(t, step.operands[0]));
    } else if (inst->op == SpvOpSelect) {
        step.kind = SL_STEP_SELECT;
        step.operands[0] = operand_node(t, step.node, sole_condition(sl_arg_def(m, inst, 0)));
        step.operands[1] = operand_node(t, step.node, inst->args[1]);
        step.operands[2] = operand_node(t, step.node, inst->args[2]);
        depends = may_be_known(t, step.operands[0]) && step.operands[1] && step.operands[2];
    } else if (sl_as_operation(m, inst, &step.operation)) {
        bool is_float = step.type_op == SpvOpTypeFloat;
        for (uint32_t i = 0; i < step.operation.count; i++) {
            const struct sl_inst *operand = sl_arg_def(m, inst, step.operation.first + i);
            step.operands[i] = operand_node(t, step.node, operand->id);
            depends |= may_be_known(t, step.operands[i]);
            is_float |= sl_type_of(m, operand)->op == SpvOpTypeFloat;
        }
        depends &= is_wrapped || !is_float || !sl_is_strict(m, inst);
    } else {
        return false;
    }
    if (!depends || (!step.type_op && step.kind != SL_STEP_SELECT))
        return false;
    add_step(t, step, op == SpvOpSelect || op == SpvOpLogicalAnd || op == SpvOpLogicalOr);
    return true;
}

static bool add_global(const struct stepper *t, const struct sl_inst *inst)
{
    const struct sl_module *m = t->s->m;
    struct sl_plan *plan = t->p->plan;
    struct sl_plan_step step = step_for(t, SL_STEP_CONSTANT, inst);
    switch (inst->op) {
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
        step.operands[0] = sl_decoration(m, inst->id, SL_WHOLE, SpvDecorationSpecId);
        plan->constants[step.node] = sl_default_bits(m, inst);
        add_step(t, step, false);
        return step.type_op;
    case SpvOpSpecConstantComposite:
        step.kind = SL_STEP_COMPOSITE;
        step.type_op = 0;
        add_step(t, step, false);
        return true;
    case SpvOpSpecConstantOp:
        return add_operation(t, inst);
    default:
        if (step.type_op && (inst->flags & SL_CONSTANT) &&
            sl_constant_leaf(m, inst, 0, &plan->constants[step.node]))
            plan->nodes[step.node].kind = SL_CONSTANT_NODE;
        return true;
    }
}

static void add_phi(const struct stepper *t, const struct sl_inst *phi)
{
    const struct sl_plan_step step = step_for(t, SL_STEP_PHI, phi);
    bool depends = t->follows_choice;
    for (uint32_t at = 0; at < phi->count; at += 2) {
        if (!operand_node(t, step.node, phi->args[at]))
            return;
        depends |= may_be_known(t, sl_plan_node_of(t->s, phi->args[at]));
    }
    if (depends)
        add_step(t, step, true);
}

static void add_call(const struct stepper *t, const struct sl_inst *call)
{
    const uint32_t callee = t->s->first_function + sl_callee(t->s->cfg, call);
    add_step(t, (struct sl_plan_step){.kind = SL_STEP_CALL, .operands = {callee}}, false);
    sl_plan_arguments(t->p, t->s, call);
}

/* Only a parameter can be a pointer that may be known. */
static void add_load(const struct stepper *t, const struct sl_inst *load)
{
    const uint32_t pointer = sl_plan_node_of(t->s, load->args[0]);
    if (!may_be_known(t, pointer))
        return;
    struct sl_plan_step step = step_for(t, SL_STEP_COPY, load);
    step.operands[0] = pointer;
    add_step(t, step, false);
}

static void add_block(struct stepper *t, uint32_t b)
{
    const struct sl_cfg *cfg = t->s->cfg;
    const struct sl_block *block = &cfg->blocks[b];
    struct sl_plan *plan = t->p->plan;
    struct sl_plan_block *planned = &plan->blocks.items[t->s->first_block + b];
    planned->first_step = plan->steps.count;
    for (uint32_t at = block->first; at < block->last; at++) {
        const struct sl_inst *inst = &t->s->m->code.items[at];
        if (inst->op == SpvOpFunctionCall)
            add_call(t, inst);
        else if (t->must_stay && t->must_stay[inst->id])
            continue;
        else if (inst->op == SpvOpLoad)
            add_load(t, inst);
        else if (inst->op == SpvOpPhi && !sl_is_loop(block))
            add_phi(t, inst);
        else if (inst->id && (inst->flags & SL_STABLE))
            (void)add_operation(t, inst);
    }
    planned->end_step = plan->steps.count;
    const struct sl_inst *end = sl_terminator(cfg, b);
    planned->may_be_decided = (end->op == SpvOpBranchConditional || end->op == SpvOpSwitch) &&
                              may_be_known(t, sl_plan_node_of(t->s, end->args[0]));
    t->follows_choice |= planned->may_be_decided;
}

bool sl_plan_steps(struct sl_planner *p, const struct sl_planned_stage *s,
                   struct sl_plan_stage *planned)
{
    struct stepper t = {p, s, sl_find_awkward_values(s->cfg), false};
    planned->first_step = p->plan->steps.count;
    sl_for_each_value (struct sl_inst *global, s->m->globals)
        if (global->type && !add_global(&t, global))
            return false;
    planned->end_step = p->plan->steps.count;
    sl_plan_parameters(p, s);
    for (uint32_t i = s->cfg->callees_first.count; i--;) {
        const struct sl_function *function = &s->cfg->functions[s->cfg->callees_first.items[i]];
        t.follows_choice = false;
        for (uint32_t b = function->first_block; b < function->end_block; b++)
            add_block(&t, b);
    }
    return true;
}
