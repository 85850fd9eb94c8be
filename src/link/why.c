/* Follows the reasons that liveness recorded, from an input to what needs it. */
#include "link/link.h"

#include "ir/notes.h"
#include "ir/pointers.h"
#include "ir/types.h"

struct explainer {
    struct sl_link *link;
    struct sl_arena *arena;
    const struct sl_liveness **analyses; /* by stage */
};

/* Some leaves of one input. */
struct subject {
    const struct sl_stage *stage;
    const struct sl_variable *variable;
    sl_mask leaves;
};

static void add_step(const struct explainer *e, const struct sl_stage *stage, spvlink_source source,
                     const char *text)
{
    sl_push(e->arena, e->link->result->steps, (spvlink_step){stage->index, text, source});
}

static const char *name_of(const struct explainer *e, const struct sl_module *m, uint32_t id)
{
    const char *name = sl_name(e->arena, m, id, SL_WHOLE);
    const struct sl_inst *pointee = sl_pointee(m, sl_def(m, id));
    if (!*name && pointee->op == SpvOpTypeStruct)
        name = sl_name(e->arena, m, pointee->id, SL_WHOLE);
    /* glslang appends the signature to a function's name. */
    return *name ? sl_format(e->arena, "%.*s", (int)strcspn(name, "("), name)
                 : sl_format(e->arena, "%%%u", id);
}

static const char *action_of(const struct explainer *e, const struct sl_module *m,
                             const struct sl_inst *inst)
{
    switch (inst->op) {
    case SpvOpLoad:
    case SpvOpStore:
        return sl_format(e->arena, "%s %s", inst->op == SpvOpLoad ? "loaded from" : "stored to",
                         name_of(e, m, sl_base_of(m, inst->args[0])->id));
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return sl_format(e->arena, "indexes %s", name_of(e, m, sl_base_of(m, inst->id)->id));
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return "decides a branch";
    case SpvOpFunctionCall:
        return sl_format(e->arena, "call of %s", name_of(e, m, inst->args[0]));
    case SpvOpFunctionParameter:
        return sl_format(e->arena, "passed as %s", name_of(e, m, inst->id));
    case SpvOpReturnValue:
        return "returned";
    default:
        return sl_glsl_op(m, inst) ? sl_glsl_ops[sl_glsl_op(m, inst)].name : sl_op_name(inst->op);
    }
}

static void add_action(const struct explainer *e, const struct sl_stage *stage,
                       const struct sl_inst *inst, const char *remark)
{
    add_step(e, stage, sl_source_of(stage->m, inst),
             sl_format(e->arena, "%s%s", action_of(e, stage->m, inst), remark));
}

static const struct sl_builtin *builtin_at(const struct sl_interface *interface,
                                           const struct sl_variable *variable, sl_mask leaves)
{
    sl_for_each (const struct sl_builtin *builtin, interface->builtins)
        if (&interface->variables.items[builtin->variable] == variable &&
            sl_any(sl_slice(leaves, builtin->first_leaf, builtin->leaves)))
            return builtin;
    return NULL;
}

static const char *title_of(const struct explainer *e, enum sl_side side, struct subject subject)
{
    const struct sl_interface *interface = subject.stage->sides[side];
    const struct sl_builtin *builtin = builtin_at(interface, subject.variable, subject.leaves);
    const struct sl_slot *slots = sl_slots_of(interface, subject.variable);
    const char *name = name_of(e, subject.stage->m, subject.variable->id);
    const char *kind = side == SL_INPUTS ? "input" : "output";
    if (builtin)
        return sl_format(e->arena, "%s %s", kind, sl_builtin_name(e->arena, builtin->builtin));
    for (uint32_t i = 0; i < subject.variable->slot_count; i++)
        if (sl_has(subject.leaves, slots[i].leaf))
            return sl_format(e->arena, "%s %s at location %d", kind, name, slots[i].index / 4);
    return sl_format(e->arena, "%s %s", kind, name);
}

/* The live input of the next stage that those leaves of an output feed. */
static struct subject find_reader(struct subject output)
{
    const struct sl_interface *outputs = output.stage->sides[SL_OUTPUTS];
    if (!output.stage->facing[SL_OUTPUTS].partners.count)
        return (struct subject){0};
    const struct sl_stage *next = output.stage->facing[SL_OUTPUTS].partners.items[0];
    const struct sl_interface *inputs = next->sides[SL_INPUTS];
    const struct sl_builtin *written = builtin_at(outputs, output.variable, output.leaves);
    const struct sl_slot *slots = sl_slots_of(outputs, output.variable);

    for (uint32_t i = 0; i < output.variable->slot_count; i++) {
        const struct sl_slot *facing = sl_facing_slot(inputs, &slots[i]);
        if (sl_has(output.leaves, slots[i].leaf) && facing && sl_slot_is_live(inputs, facing))
            return (struct subject){next, sl_variable_of(inputs, facing), sl_leaf(facing->leaf)};
    }
    for (uint32_t i = 0; written && !output.stage->demands.rasterizes && i < inputs->builtins.count;
         i++) {
        const struct sl_builtin *read = &inputs->builtins.items[i];
        const sl_mask lanes =
            sl_and(sl_builtin_lanes(inputs, read), sl_down(output.leaves, written->first_leaf));
        if (read->builtin == written->builtin && sl_any(lanes))
            return (struct subject){next, &inputs->variables.items[read->variable],
                                    sl_up(lanes, read->first_leaf)};
    }
    return (struct subject){0};
}

static const char *final_reason(struct subject output)
{
    if (sl_any(sl_and(output.variable->captured, output.leaves)))
        return "is captured by transform feedback";
    if (sl_contains(output.stage->demands.kept, output.variable->id))
        return "is kept on request";
    if (output.stage->facing[SL_OUTPUTS].is_open)
        return "may be read by a stage that was not given";
    return output.variable->is_builtin ? "feeds fixed function" : "is drawn";
}

/* Ends the stage's chain at an output; returns the input that carries it on, if any. */
static struct subject leave_stage(const struct explainer *e, const struct sl_stage *stage,
                                  const struct sl_root *root, sl_mask leaves)
{
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    sl_for_each (const struct sl_variable *variable, outputs->variables) {
        if (variable->id != root->variable->id || root->escapes)
            continue;
        const struct subject output = {stage, variable, sl_overlay(leaves, variable->leaves)};
        const struct subject reader = find_reader(output);
        add_step(e, stage, sl_variable_source(stage->m, variable->id),
                 sl_format(e->arena, "%s %s", title_of(e, SL_OUTPUTS, output),
                           reader.stage ? "goes to the next stage" : final_reason(output)));
        return reader;
    }
    add_step(e, stage, (spvlink_source){0},
             sl_format(e->arena, "%s is used in a way that is not followed",
                       name_of(e, stage->m, root->variable->id)));
    return (struct subject){0};
}

static const struct sl_reason *first_reason(const struct sl_liveness *live, struct subject input)
{
    const uint32_t root = sl_global_root(live->flow, input.variable->id);
    for (uint32_t i = 0; root != SL_NONE && i < live->reasons.count; i++) {
        const struct sl_reason *reason = &live->reasons.items[i];
        if (reason->item == live->first_root + root &&
            sl_any(sl_and(sl_overlay(reason->lanes, input.variable->leaves), input.leaves)))
            return reason;
    }
    return NULL;
}

static struct subject follow(const struct explainer *e, struct subject input)
{
    const struct sl_stage *stage = input.stage;
    const struct sl_liveness *live = e->analyses[stage->index];
    const struct sl_flow *flow = live->flow;
    const struct sl_reason *reason = first_reason(live, input);
    if (!reason)
        return (struct subject){0};
    add_step(e, stage, sl_variable_source(stage->m, input.variable->id),
             title_of(e, SL_INPUTS, input));

    sl_mask leaves = reason->lanes; /* of the last store's variable */
    for (; reason->cause != SL_NONE; reason = &live->reasons.items[reason->cause]) {
        const struct sl_reason *cause = &live->reasons.items[reason->cause];
        if (reason->item < live->first_access)
            add_action(e, stage, sl_inst_of(flow, reason->item), "");
        if (reason->guard != SL_NONE &&
            (cause->item >= live->first_access ||
             sl_inst_of(flow, cause->item) != &stage->m->code.items[reason->guard]))
            add_action(e, stage, &stage->m->code.items[reason->guard], "");
        leaves = cause->lanes;
    }
    if (reason->item >= live->first_root)
        return leave_stage(e, stage, &flow->roots.items[reason->item - live->first_root], leaves);
    if (reason->item >= live->first_access)
        return leave_stage(
            e, stage, sl_root_of(flow, &flow->accesses.items[reason->item - live->first_access]),
            leaves);
    add_action(e, stage, sl_inst_of(flow, reason->item), ", which has an effect");
    return (struct subject){0};
}

static struct subject find_input(const struct sl_link *link, const struct sl_stage *stage)
{
    const struct sl_interface *inputs = stage->sides[SL_INPUTS];
    struct subject input = {0};
    sl_for_each (const struct sl_slot *slot, inputs->slots) {
        if (slot->index / 4U != link->request->why_location)
            continue;
        if (!input.variable || (!sl_any(input.leaves) && sl_slot_is_live(inputs, slot)))
            input = (struct subject){stage, sl_variable_of(inputs, slot), {0, 0}};
        if (input.variable == sl_variable_of(inputs, slot) && sl_slot_is_live(inputs, slot))
            input.leaves = sl_or(input.leaves, sl_leaf(slot->leaf));
    }
    if (!input.variable)
        sl_fail_link(link, SPVLINK_ERROR_OPTION, "%s has no input at location %u", stage->m->name,
                     link->request->why_location);
    return input;
}

void sl_explain(struct sl_link *link)
{
    const struct sl_stage *stage = link->pipelines->stages[link->request->why_stage];
    const struct explainer e = {
        link, &link->context->result,
        sl_zeroed(&link->context->scratch, const struct sl_liveness *, link->stage_count)};
    if (!stage)
        sl_fail_link(link, SPVLINK_ERROR_OPTION, "there is no %s stage",
                     spvlink_stage_name(link->request->why_stage));

    for (uint32_t i = link->in_order.count; i--;) {
        struct sl_view view = sl_open_view(link->in_order.items[i]);
        sl_update_demand(view.stage);
        e.analyses[view.stage->index] = sl_find_needs(view.stage, sl_values_of(&view), true);
    }
    struct subject input = find_input(link, stage);
    if (stage->m->left_alone)
        add_step(&e, stage, (spvlink_source){0},
                 sl_format(e.arena, "every input counts as live: %s", stage->m->left_alone));
    while (input.stage && !input.stage->m->left_alone)
        input = follow(&e, input);
}
