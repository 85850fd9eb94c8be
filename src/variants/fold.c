/* Works out what a variant's constants decide, and which code can then still run.
 *
 * A decided branch becomes a jump. That keeps the code structured unless something else breaks out
 * of its construct, or a construct that stays loses the way to its merge block or continue target.
 * Such variants are left to a whole link, as are those that decide an index to be negative, or
 * decide one before a run-time index into an input or output.
 */
#include "variants/variant.h"

#include "stage/spec_values.h"

/* For a value that the variant writes as a constant. */
static bool find_constant(const struct sl_variant *v, uint32_t node, uint64_t *bits)
{
    node = sl_stands_for(v, node);
    if (v->plan->nodes[node].kind == SL_CONSTANT_NODE)
        *bits = v->plan->constants[node];
    else if (v->marks[node] & SL_KNOWN)
        *bits = v->values[node];
    else
        return false;
    return true;
}

static bool find_bits(const struct sl_variant *v, uint32_t node, uint64_t *bits)
{
    node = sl_stands_for(v, node);
    if (v->plan->nodes[node].kind != SL_PARAMETER_NODE)
        return find_constant(v, node, bits);
    if (v->agreements[v->plan->constants[node]] != SL_ALL_AGREE)
        return false;
    *bits = v->values[node];
    return true;
}

static void set_known(struct sl_variant *v, const struct sl_plan_step *step, uint64_t bits)
{
    v->marks[step->node] |= SL_KNOWN;
    v->values[step->node] = bits;
    v->known_by[step->node] = step;
}

static void set_equal(struct sl_variant *v, const struct sl_plan_step *step, uint32_t node)
{
    uint64_t bits = 0;
    if (step->may_forward && node) {
        v->values[step->node] = sl_stands_for(v, node);
        v->marks[step->node] |= SL_GIVES_WAY;
    } else if (step->type_op && find_bits(v, node, &bits)) {
        set_known(v, step, bits);
    }
}

static void fold_operation(struct sl_variant *v, const struct sl_plan_step *step)
{
    const uint32_t op = step->operation.op;
    uint64_t operands[SL_MOST_OPERANDS] = {0};
    uint64_t bits = 0;
    uint32_t known = 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < step->operation.count; i++) {
        if (find_bits(v, step->operands[i], &operands[i])) {
            known++;
            last = i;
        }
    }
    if (known == step->operation.count) {
        if (sl_evaluate(&step->operation, operands, &bits))
            set_known(v, step, bits);
    } else if (known && (op == SpvOpLogicalAnd || op == SpvOpLogicalOr)) {
        if ((operands[last] != 0) == (op == SpvOpLogicalOr))
            set_known(v, step, operands[last]);
        else
            set_equal(v, step, step->operands[!last]);
    }
}

static void fold_phi(struct sl_variant *v, const struct sl_plan_step *step)
{
    const struct sl_plan_node *phi = &v->plan->nodes[step->node];
    uint32_t sole = 0;
    for (uint32_t i = phi->first_pair; i < phi[1].first_pair; i++) {
        const struct sl_plan_pair *entry = &v->plan->pairs.items[i];
        if (!sl_branch_runs(v, entry->place, phi->block))
            continue;
        const uint32_t value = sl_stands_for(v, entry->node);
        if (sole && sole != value)
            return;
        sole = value;
    }
    set_equal(v, step, sole);
}

/* Its parts are its edges, and those that are special have earlier steps. */
static void fold_composite(struct sl_variant *v, const struct sl_plan_step *step)
{
    const struct sl_plan *plan = v->plan;
    const struct sl_plan_node *node = &plan->nodes[step->node];
    for (uint32_t i = node->first_edge; i < node[1].first_edge; i++) {
        const uint32_t part = plan->edges[i].target;
        const uint32_t op = plan->words[plan->nodes[part].offset] & SpvOpCodeMask;
        if (op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstantOp &&
            !(v->marks[part] & SL_KNOWN))
            return;
    }
    set_known(v, step, 0);
}

static void pass_argument(struct sl_variant *v, const struct sl_plan_step *step)
{
    uint8_t *agreement = &v->agreements[v->plan->constants[step->node]];
    uint64_t bits = 0;
    const bool agrees = *agreement != SL_SOME_DIFFER && find_bits(v, step->operands[0], &bits) &&
                        (*agreement == SL_NO_CALL_YET || v->values[step->node] == bits);
    *agreement = agrees ? SL_ALL_AGREE : SL_SOME_DIFFER;
    v->values[step->node] = bits;
}

static void fold_step(struct sl_variant *v, const struct sl_plan_step *step, bool *is_called)
{
    uint64_t bits = 0;
    switch (step->kind) {
    case SL_STEP_COMPOSITE:
        fold_composite(v, step);
        break;
    case SL_STEP_COPY:
        set_equal(v, step, step->operands[0]);
        break;
    case SL_STEP_OPERATION:
        fold_operation(v, step);
        break;
    case SL_STEP_SELECT:
        if (find_bits(v, step->operands[0], &bits))
            set_equal(v, step, step->operands[bits ? 1 : 2]);
        break;
    case SL_STEP_PHI:
        fold_phi(v, step);
        break;
    case SL_STEP_ARGUMENT:
        pass_argument(v, step);
        break;
    default:
        is_called[step->operands[0]] = true;
    }
}

/* Marks in `is_used` the value that it takes. */
static bool fix_constant(struct sl_variant *v, const struct sl_plan_step *step,
                         spvlink_stage_kind stage, const spvlink_options *options, bool *is_used)
{
    const spvlink_spec *spec =
        step->operands[0] == SL_NONE
            ? NULL
            : sl_find_spec(options->specs, options->spec_count, stage, step->operands[0]);
    uint32_t type_args[SL_READABLE_ARGS] = {step->type_args[0], step->type_args[1]};
    const struct sl_inst type = {.op = step->type_op, .args = type_args, .count = 2};
    uint64_t bits = v->plan->constants[step->node];
    if (spec && !sl_convert_spec(&type, spec, &bits))
        return false;
    if (spec)
        is_used[spec - options->specs] = true;
    if (spec || (options->flags & SPVLINK_FIX_SPEC_DEFAULTS))
        set_known(v, step, bits);
    else if (step->operands[0] != SL_NONE)
        sl_mark_from(v, step->node, SL_ALL_LANES);
    return true;
}

/* A whole link says what is wrong with a value. */
static bool fold_globals(struct sl_variant *v, const spvlink_options *options, bool *is_called)
{
    const struct sl_plan *plan = v->plan;
    bool *is_used = sl_zeroed(&v->context->scratch, bool, options->spec_count);
    for (uint32_t s = 0; s < plan->stage_count; s++) {
        for (uint32_t i = plan->stages[s].first_step; i < plan->stages[s].end_step; i++) {
            const struct sl_plan_step *step = &plan->steps.items[i];
            if (step->kind != SL_STEP_CONSTANT)
                fold_step(v, step, is_called);
            else if (!fix_constant(v, step, plan->stages[s].kind, options, is_used))
                return false;
        }
    }
    for (size_t i = 0; i < options->spec_count; i++)
        if (!is_used[i] && options->specs[i].kind != SPVLINK_VALUE_BITS)
            return false;
    return true;
}

static uint32_t choose_target(const struct sl_plan *plan, const struct sl_plan_block *block,
                              uint64_t bits, uint32_t width)
{
    const uint32_t *targets = plan->targets.items + block->first_target;
    if (!block->case_words)
        return targets[!bits];
    const uint32_t *literal = plan->words + plan->nodes[block->last].offset + 3;
    for (uint32_t i = 1; i < block->end_target - block->first_target; i++) {
        const uint64_t high = block->case_words > 1 ? literal[1] : 0;
        if (sl_truncate(literal[0] | high << 32, width) == bits)
            return targets[i];
        literal += block->case_words + 1;
    }
    return targets[0];
}

/* 0 unless it is an integer. */
static uint32_t width_of(const struct sl_plan *plan, uint32_t value)
{
    const uint32_t *type = plan->words + plan->nodes[plan->nodes[value].lead].offset;
    return (*type & SpvOpCodeMask) == SpvOpTypeInt ? type[2] : 0;
}

static bool fold_branch(struct sl_variant *v, uint32_t b)
{
    const struct sl_plan *plan = v->plan;
    const struct sl_plan_block *block = &plan->blocks.items[b];
    const uint32_t condition = plan->nodes[block->last].lead;
    uint64_t bits = 0;
    if (!block->may_be_decided || !find_bits(v, condition, &bits)) {
        for (uint32_t i = block->first_target; i < block->end_target; i++)
            v->blocks[plan->targets.items[i]].runs = true;
        return true;
    }
    v->marks[block->last] |= SL_KNOWN;
    v->blocks[b].jump = choose_target(plan, block, bits, width_of(plan, condition));
    v->blocks[v->blocks[b].jump].runs = true;
    return !block->is_knotted;
}

static void rule_out(struct sl_variant *v, uint32_t first, uint32_t end)
{
    memset(v->marks + first, SL_NEVER_RUNS | SL_NAMED | SL_ALL_LANES, end - first);
}

static bool fold_function(struct sl_variant *v, const struct sl_plan_function *function,
                          bool *is_called)
{
    const struct sl_plan *plan = v->plan;
    v->blocks[function->first_block].runs = true;
    for (uint32_t b = function->first_block; b < function->end_block; b++) {
        const struct sl_plan_block *block = &plan->blocks.items[b];
        if (!v->blocks[b].runs && block->heads != SL_NONE && v->blocks[block->heads].runs &&
            !(v->marks[plan->blocks.items[block->heads].last] & SL_KNOWN)) {
            if (!block->is_dead_end)
                return false;
            v->blocks[b].runs = true;
        }
        if (!v->blocks[b].runs) {
            rule_out(v, block->label, block->last + 1);
            continue;
        }
        for (uint32_t i = block->first_step; i < block->end_step; i++)
            fold_step(v, &plan->steps.items[i], is_called);
        if (!fold_branch(v, b))
            return false;
    }
    return true;
}

static bool has_negative_index(const struct sl_variant *v)
{
    sl_for_each (const struct sl_plan_pair *index, v->plan->indices) {
        uint64_t bits = 0;
        if (!(v->marks[index->place] & SL_NEVER_RUNS) && find_constant(v, index->node, &bits) &&
            sl_sign_extend(bits, width_of(v->plan, index->node)) < 0)
            return true;
    }
    return false;
}

static bool has_nested_index(const struct sl_variant *v)
{
    sl_for_each (const struct sl_plan_pair *indices, v->plan->nested)
        if ((v->marks[indices->place] & (SL_KNOWN | SL_GIVES_WAY)) &&
            !find_constant(v, indices->node, &(uint64_t){0}))
            return true;
    return false;
}

bool sl_fold_variant(struct sl_variant *v, const spvlink_options *options)
{
    const struct sl_plan *plan = v->plan;
    bool *is_called = sl_zeroed(&v->context->scratch, bool, plan->functions.count);
    if (!fold_globals(v, options, is_called))
        return false;
    for (uint32_t i = 0; i < plan->callers_first.count; i++) {
        const struct sl_plan_function *function =
            &plan->functions.items[plan->callers_first.items[i]];
        if (!function->is_entry && !is_called[plan->callers_first.items[i]])
            rule_out(v, function->first, function->end);
        else if (!fold_function(v, function, is_called))
            return false;
    }
    return !has_negative_index(v) && !has_nested_index(v);
}
