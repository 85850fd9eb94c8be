/* Replace a branch that always goes one way by a jump.
 *
 * It has to go the same way in every instance of its function. A selection that
 * something inside it breaks out of stays, with one way in; a switch keeps that as a
 * case, since drivers have crashed on one that has none. Its other way leads to the merge block,
 * unless code after that may use a value from inside; then a switch goes in either way, and an if
 * stays as it is. A loop loses its back edge only by ceasing to be a loop; nothing else but a
 * selection is folded in a continue construct.
 */
#include "eliminate/eliminate.h"

#define UNDECIDED 0
#define VARIES SL_NONE

/* By block: the target that it always takes, plus 1. */
static uint32_t *agree(const struct sl_values *values)
{
    const struct sl_flow *flow = values->flow;
    uint32_t *choices = sl_zeroed(&flow->m->context->scratch, uint32_t, flow->cfg->block_count);
    for (uint32_t s = 0; s < flow->graph.count; s++) {
        const struct sl_segment *segment = &flow->segments[s];
        if (values->skipped[s] || segment->block == SL_NONE ||
            s != sl_last_segment(flow, segment->instance, segment->block))
            continue;
        const uint32_t choice =
            values->taken[s] ? flow->segments[values->taken[s] - 1].block + 1 : VARIES;
        uint32_t *agreed = &choices[segment->block];
        *agreed = *agreed == UNDECIDED || *agreed == choice ? choice : VARIES;
    }
    return choices;
}

/* By header: the branches to its exits that would be unstructured without it. */
static uint32_t *count_breaks(const struct sl_cfg *cfg)
{
    uint32_t *breaks = sl_zeroed(&cfg->m->context->scratch, uint32_t, cfg->block_count);
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const struct sl_block *block = &cfg->blocks[b];
        sl_for_each_target (target, cfg, b) {
            const uint32_t left = cfg->blocks[target].heads;
            if (left != SL_NONE && left != b &&
                (block->parent != left || block->merge != SL_NONE ||
                 sl_terminator(cfg, b)->op != SpvOpBranch))
                breaks[left]++;
        }
    }
    return breaks;
}

/* Whether a branch from a header to its merge block leaves every value dominating its uses. */
static bool may_skip_construct(const struct sl_cfg *cfg, const struct sl_graph **graph, uint32_t b)
{
    if (!*graph)
        *graph = sl_block_graph(cfg);
    return (*graph)->vertices[cfg->blocks[b].merge].dominator == b;
}

/* `other` is the label for the way that is never taken. */
static void leave_one_way_in(struct sl_module *m, struct sl_inst *branch, uint32_t target,
                             uint32_t other)
{
    const struct sl_inst *condition = sl_arg_def(m, branch, 0);
    const bool is_constant = condition->flags & SL_CONSTANT;
    if (branch->op == SpvOpSwitch) {
        const uint32_t count = branch->count == 2 ? 2 : 2 + sl_words_per_case(m, branch);
        if (is_constant && branch->count == count && (count == 2 || branch->args[1] == other))
            return;
        uint32_t args[5] = {sl_scalar_constant(m, condition->type, 0), other};
        args[count - 1] = target;
        sl_rewrite(m, branch, SpvOpSwitch, args, count);
    } else if (other != target &&
               (!is_constant || (branch->args[1] != other && branch->args[2] != other))) {
        sl_rewrite(m, branch, SpvOpBranchConditional,
                   SL_ARGS(sl_scalar_constant(m, condition->type, 1), target, other));
    }
}

/* The header of the loop that this block ends, if it never goes round and has no other exit. */
static uint32_t loop_run_once(const struct sl_cfg *cfg, const uint32_t *breaks, uint32_t b,
                              uint32_t choice)
{
    const uint32_t header = cfg->blocks[choice].heads;
    const uint32_t *targets = &cfg->targets[cfg->first_edge[b]];
    if (header == SL_NONE || cfg->blocks[header].merge != choice ||
        !sl_is_loop(&cfg->blocks[header]) || sl_terminator(cfg, b)->op != SpvOpBranchConditional ||
        (targets[0] != header && targets[1] != header))
        return SL_NONE;
    const bool is_plain =
        header == b ? !breaks[header]
                    : breaks[header] == 1 && sl_terminator(cfg, header)->op == SpvOpBranch;
    return is_plain ? header : SL_NONE;
}

/* The one block that leaves a loop by a conditional break of its own; SL_NONE if it is nested. */
static uint32_t find_test(const struct sl_cfg *cfg, uint32_t header)
{
    for (uint32_t b = header + 1; b < cfg->blocks[header].merge; b++) {
        const uint32_t *targets = &cfg->targets[cfg->first_edge[b]];
        if (cfg->blocks[b].parent == header && cfg->blocks[b].merge == SL_NONE &&
            sl_terminator(cfg, b)->op == SpvOpBranchConditional &&
            (targets[0] == cfg->blocks[header].merge || targets[1] == cfg->blocks[header].merge))
            return b;
    }
    return SL_NONE;
}

/* A loop that can no longer go round becomes straight code, or an if where it has one test. */
static bool open_loops(struct sl_module *m, const struct sl_cfg *cfg)
{
    const uint32_t *breaks = NULL;
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const struct sl_block *block = &cfg->blocks[b];
        if (!sl_is_loop(block) || !block->reachable || cfg->blocks[block->again].reachable)
            continue;
        breaks = breaks ? breaks : count_breaks(cfg);
        const bool tests_first = sl_terminator(cfg, b)->op != SpvOpBranch;
        const uint32_t test = tests_first ? b : breaks[b] == 1 ? find_test(cfg, b) : SL_NONE;
        if (breaks[b] > (test != SL_NONE && !tests_first))
            continue;
        sl_kill(m, sl_terminator(cfg, b) - 1);
        if (test != SL_NONE)
            (void)sl_emit(m, sl_terminator(cfg, test), SpvOpSelectionMerge, 0,
                          SL_ARGS(sl_label(cfg, block->merge)->id, SpvSelectionControlMaskNone));
    }
    return sl_commit(m);
}

static bool take_constant_branches(struct sl_module *m, const struct sl_values *values)
{
    const struct sl_cfg *cfg = values->flow->cfg;
    const uint32_t *choices = agree(values);
    const uint32_t *breaks = count_breaks(cfg);
    const struct sl_graph *graph = NULL;

    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const struct sl_block *block = &cfg->blocks[b];
        if (choices[b] == UNDECIDED || choices[b] == VARIES)
            continue;
        struct sl_inst *branch = sl_terminator(cfg, b);
        const uint32_t target = sl_label(cfg, choices[b] - 1)->id;
        const bool is_selection = branch[-1].op == SpvOpSelectionMerge;
        const uint32_t loop =
            is_selection ? SL_NONE : loop_run_once(cfg, breaks, b, choices[b] - 1);
        if (loop != SL_NONE)
            sl_kill(m, sl_terminator(cfg, loop) - 1);
        else if (!is_selection && (block->in_continue || block->again == b))
            continue;
        if (is_selection && breaks[b] && choices[b] - 1 != block->merge) {
            const bool may_skip = branch->count > 2 && may_skip_construct(cfg, &graph, b);
            leave_one_way_in(m, branch, target,
                             may_skip ? sl_label(cfg, block->merge)->id : target);
            continue;
        }
        if (is_selection)
            sl_kill(m, branch - 1);
        sl_rewrite(m, branch, SpvOpBranch, SL_ARGS(target));
    }
    return sl_commit(m);
}

bool sl_fold_branches(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (view->stage->analyses & SL_LANES)
        return false;
    if (!open_loops(m, sl_cfg_of(view)) &&
        !(sl_cfg_of(view)->has_choices && sl_choices_of(view)->has_constant_branch &&
          take_constant_branches(m, sl_choices_of(view))))
        return false;
    (void)sl_repair_control_flow(m, sl_build_cfg(m));
    return true;
}

bool sl_remove_stray_blocks(struct sl_view *view)
{
    return sl_cfg_of(view)->has_stray_blocks && sl_repair_control_flow(view->m, sl_cfg_of(view));
}
