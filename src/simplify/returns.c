/* Give a function a single return, so that it can be inlined.
 *
 * Each return becomes a store of its value and a branch past the rest. Nothing is wrapped in a
 * switch or loop that runs once, since drivers have crashed on those. Instead:
 *
 * - Where only one arm of an if goes on, the code after the if becomes part of that arm.
 * - Out of any other if, and by a break out of a loop or switch, a return sets a flag and goes to
 *   the merge block, and the code after that runs only if the flag is clear.
 *
 * Either way each block runs for the same invocations as before. The new edges can rob a value of
 * its dominance over later uses; such a value goes through a variable. A function is left as it
 * is if one of them cannot be stored, if such a merge block also heads or continues a loop, or if
 * an arm leaves its if before its end.
 */
#include "simplify/simplify.h"

#include "edit/blocks.h"

struct spill {
    struct sl_inst *user;
    uint32_t at;
};

/* What is known of one block of the function. */
struct block_plan {
    uint32_t ways_in;
    uint32_t end_label; /* the label that it ends under, if it is split */
    bool is_left;       /* a return lies in the construct that it heads */
    bool is_walked;
};

struct merger {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    const struct sl_function *function;
    struct sl_inst *body; /* where the variables end */
    struct block_plan *plans;
    SL_VECTOR(struct spill) spills;
    uint32_t value, flag, bool_type;
    bool needs_flag;
};

/* Where a run of blocks ends. */
struct ending {
    uint32_t exit;  /* the label that it branches to once it is done, or has returned */
    uint32_t merge; /* the block that it reaches then, which tests the flag; SL_NONE for none */
};

static struct block_plan *plan_of(const struct merger *g, uint32_t block)
{
    return &g->plans[block - g->function->first_block];
}

static bool is_breakable(const struct sl_cfg *cfg, uint32_t header)
{
    return sl_is_loop(&cfg->blocks[header]) || sl_terminator(cfg, header)->op == SpvOpSwitch;
}

/* The innermost loop or switch around a block. */
static uint32_t breakable_around(const struct sl_cfg *cfg, uint32_t block)
{
    do
        block = cfg->blocks[block].parent;
    while (block != SL_NONE && !is_breakable(cfg, block));
    return block;
}

/* For a header that is left. */
static bool tests_flag_after(const struct merger *g, uint32_t header)
{
    return is_breakable(g->cfg, header) || plan_of(g, g->cfg->blocks[header].merge)->ways_in > 1;
}

static bool can_test_flag_after(const struct merger *g, uint32_t header)
{
    const struct sl_block *merge = &g->cfg->blocks[g->cfg->blocks[header].merge];
    for (uint32_t at = merge->first; at <= merge->last_phi; at++)
        if (g->m->code.items[at].op == SpvOpPhi && !(g->m->code.items[at].flags & SL_PLAIN))
            return false;
    return !sl_is_loop(merge) && merge->heads == header;
}

/* Marks the loops and switches around a return, and the ifs around all of those. */
static bool mark_left(struct merger *g, uint32_t block, uint32_t *nested)
{
    const struct sl_cfg *cfg = g->cfg;
    for (uint32_t header = 0; cfg->blocks[block].parent != SL_NONE; block = header) {
        header = breakable_around(cfg, block);
        if (header == SL_NONE)
            header = cfg->blocks[block].parent;
        if (plan_of(g, header)->is_left)
            break;
        plan_of(g, header)->is_left = true;
        g->needs_flag |= tests_flag_after(g, header);
        *nested += breakable_around(cfg, header) == SL_NONE;
        if (tests_flag_after(g, header) && !can_test_flag_after(g, header))
            return false;
    }
    return *nested <= SL_MOST_MERGED_CONSTRUCTS;
}

/* Whether the arms of the ifs that are left are plain runs of blocks and constructs. */
static bool is_plain_block(const struct merger *g, uint32_t b)
{
    const struct sl_cfg *cfg = g->cfg;
    const struct sl_block *block = &cfg->blocks[b];
    sl_for_each_target (target, cfg, b) {
        const uint32_t left = cfg->blocks[target].heads;
        if (left != SL_NONE && left != b && plan_of(g, left)->is_left && !is_breakable(cfg, left) &&
            (block->parent != left || block->merge != SL_NONE))
            return false;
    }
    if (block->parent != SL_NONE &&
        (!plan_of(g, block->parent)->is_left || is_breakable(cfg, block->parent)))
        return true;
    if (plan_of(g, b)->ways_in > 1 && block->heads == SL_NONE && !sl_is_loop(block))
        return false;
    return block->merge == SL_NONE ? cfg->first_edge[b + 1] - cfg->first_edge[b] < 2
                                   : cfg->blocks[block->merge].heads == b;
}

static bool find_left_constructs(struct merger *g)
{
    const struct sl_cfg *cfg = g->cfg;
    const uint32_t first = g->function->first_block;
    uint32_t nested = 0;
    for (uint32_t b = first; b < g->function->end_block; b++)
        sl_for_each_target (target, cfg, b)
            plan_of(g, target)->ways_in += cfg->blocks[b].reachable;
    for (uint32_t b = first; b < g->function->end_block; b++)
        if (sl_is_return(sl_terminator(cfg, b)) &&
            (cfg->blocks[b].in_continue || !mark_left(g, b, &nested)))
            return false;
    for (uint32_t b = first; b < g->function->end_block; b++)
        if (cfg->blocks[b].reachable && !is_plain_block(g, b))
            return false;
    return true;
}

static bool is_inside(const struct sl_cfg *cfg, uint32_t block, uint32_t header)
{
    while (block != SL_NONE && cfg->blocks[block].depth > cfg->blocks[header].depth)
        block = cfg->blocks[block].parent;
    return block == header;
}

/* The block in which an operand has to be available. */
static uint32_t block_of_use(const struct sl_cfg *cfg, const struct sl_inst *user, uint32_t at)
{
    return user->op == SpvOpPhi ? sl_block_named(cfg, user->args[at + 1]) : sl_block_at(cfg, user);
}

static bool loses_dominance(const struct merger *g, const struct sl_inst *user, uint32_t at)
{
    const struct sl_cfg *cfg = g->cfg;
    const struct sl_inst *value = sl_arg_def(g->m, user, at);
    if (!(value->flags & SL_LOCAL) || !value->type || value->op == SpvOpFunction ||
        cfg->blocks[sl_block_at(cfg, value)].function !=
            cfg->blocks[sl_block_at(cfg, user)].function)
        return false;
    uint32_t header = breakable_around(cfg, sl_block_at(cfg, value));
    while (header != SL_NONE && !plan_of(g, header)->is_left)
        header = breakable_around(cfg, header);
    return header != SL_NONE && !is_inside(cfg, block_of_use(cfg, user, at), header);
}

static bool find_spills(struct merger *g)
{
    struct sl_inst *code = g->m->code.items;
    for (struct sl_inst *inst = g->body; g->needs_flag && inst < &code[g->function->last]; inst++) {
        sl_for_each_id (at, inst) {
            if ((inst->op == SpvOpPhi && at % 2) || !loses_dominance(g, inst, at))
                continue;
            if (!(inst->flags & SL_DEBUG) && !(sl_arg_def(g->m, inst, at)->flags & SL_PLAIN))
                return false;
            sl_push(&g->m->context->scratch, g->spills, (struct spill){inst, at});
        }
    }
    return true;
}

/* With a flag, analyses cannot tell that it is always written before it is read. */
static uint32_t add_variable(const struct merger *g, uint32_t type)
{
    return sl_add_local(g->m, g->cfg, g->function->first_block, type, g->needs_flag);
}

static struct sl_inst *after_phis(struct sl_inst *inst)
{
    struct sl_inst *after = inst;
    for (; inst->op == SpvOpPhi || (inst->flags & SL_DEBUG) || inst->op == SpvOpNop; inst++)
        if (inst->op == SpvOpPhi)
            after = inst + 1;
    return after;
}

static void spill(const struct merger *g, struct spill use)
{
    struct sl_module *m = g->m;
    struct sl_inst *value = sl_arg_def(m, use.user, use.at);
    if (use.user->flags & SL_DEBUG || use.user->op == SpvOpNop) {
        sl_kill(m, use.user);
        return;
    }
    const struct sl_inst *before = use.user;
    if (use.user->op == SpvOpPhi)
        before = sl_terminator(g->cfg, block_of_use(g->cfg, use.user, use.at));
    before -= sl_is_merge(before - 1);
    const uint32_t variable = add_variable(g, value->type);
    (void)sl_emit(m, after_phis(value + 1), SpvOpStore, 0, SL_ARGS(variable, value->id));
    const uint32_t loaded = sl_emit(m, before, SpvOpLoad, value->type, SL_ARGS(variable));
    sl_set_operand(m, use.user, use.at, loaded);
    if (sl_has_decoration(m, value->id, SpvDecorationNonUniform))
        sl_decorate(m, loaded, SpvDecorationNonUniform, SL_NONE);
}

/* The arms of an if are about to end in other blocks, so the phis after it become loads. */
static void spill_phis(const struct merger *g, const struct sl_block *merge)
{
    for (uint32_t at = merge->first; at <= merge->last_phi; at++) {
        struct sl_inst *phi = &g->m->code.items[at];
        if (phi->op != SpvOpPhi)
            continue;
        const uint32_t variable = add_variable(g, phi->type);
        for (uint32_t entry = 0; entry < phi->count; entry += 2) {
            const struct sl_inst *end = sl_terminator(g->cfg, block_of_use(g->cfg, phi, entry));
            (void)sl_emit(g->m, end - sl_is_merge(end - 1), SpvOpStore, 0,
                          SL_ARGS(variable, phi->args[entry]));
        }
        sl_rewrite(g->m, phi, SpvOpLoad, SL_ARGS(variable));
    }
}

/* Starts a merge block with a branch to `exit` if the flag is set. That heads an if which ends at
 * `exit` or, where it is a break, right after it. */
static void test_flag(const struct merger *g, uint32_t merge, uint32_t exit, bool is_break)
{
    struct sl_module *m = g->m;
    if (!g->cfg->blocks[merge].reachable) {
        sl_rewrite(m, sl_terminator(g->cfg, merge), SpvOpBranch, SL_ARGS(exit));
        return;
    }
    const struct sl_inst *before = after_phis(sl_label(g->cfg, merge) + 1);
    const uint32_t rest = plan_of(g, merge)->end_label = sl_new_id(m);
    const uint32_t flag = sl_emit(m, before, SpvOpLoad, g->bool_type, SL_ARGS(g->flag));
    (void)sl_emit(m, before, SpvOpSelectionMerge, 0,
                  SL_ARGS(is_break ? rest : exit, SpvSelectionControlMaskNone));
    (void)sl_emit(m, before, SpvOpBranchConditional, 0, SL_ARGS(flag, exit, rest));
    (void)sl_insert(m, before, SpvOpLabel, 0, rest, NULL, 0);
}

static void branch_instead(const struct merger *g, uint32_t block, uint32_t target, bool sets_flag)
{
    struct sl_module *m = g->m;
    struct sl_inst *end = sl_terminator(g->cfg, block);
    if (end->count && g->value)
        (void)sl_emit(m, end, SpvOpStore, 0, SL_ARGS(g->value, end->args[0]));
    if (sets_flag)
        (void)sl_emit(m, end, SpvOpStore, 0,
                      SL_ARGS(g->flag, sl_scalar_constant(m, g->bool_type, 1)));
    sl_rewrite(m, end, SpvOpBranch, SL_ARGS(target));
}

static void walk(const struct merger *g, uint32_t b, struct ending ending);

static void walk_arms(const struct merger *g, uint32_t header, struct ending ending)
{
    const struct sl_cfg *cfg = g->cfg;
    sl_for_each_target (target, cfg, header)
        if (target != ending.merge)
            walk(g, target, ending);
}

/* Makes the rest of a run, after a construct that is left, part of an if. */
static void walk_left_construct(const struct merger *g, uint32_t header, struct ending ending)
{
    const struct sl_cfg *cfg = g->cfg;
    const uint32_t merge = cfg->blocks[header].merge;
    const struct ending inner = {sl_new_id(g->m), ending.merge};
    if (tests_flag_after(g, header)) {
        test_flag(g, merge, inner.exit, false);
        if (!is_breakable(cfg, header)) {
            spill_phis(g, &cfg->blocks[merge]);
            walk_arms(g, header, (struct ending){sl_label(cfg, merge)->id, merge});
        }
        walk(g, merge, inner);
    } else {
        sl_set_operand(g->m, sl_terminator(cfg, header) - 1, SL_MERGE_BLOCK, inner.exit);
        walk_arms(g, header, inner);
        /* Left to the repair, it would cost two walks over the module. */
        for (uint32_t at = cfg->blocks[merge].first;
             !cfg->blocks[merge].reachable && at <= cfg->blocks[merge].last; at++)
            sl_kill(g->m, &g->m->code.items[at]);
    }
    const struct sl_inst *before = ending.merge == SL_NONE ? &g->m->code.items[g->function->last]
                                                           : sl_label(cfg, ending.merge);
    (void)sl_insert(g->m, before, SpvOpLabel, 0, inner.exit, NULL, 0);
    (void)sl_emit(g->m, before, SpvOpBranch, 0, SL_ARGS(ending.exit));
}

/* Follows a run of blocks outside every loop and switch. */
static void walk(const struct merger *g, uint32_t b, struct ending ending)
{
    const struct sl_cfg *cfg = g->cfg;
    while (cfg->blocks[b].reachable && !plan_of(g, b)->is_walked) {
        struct sl_inst *end = sl_terminator(cfg, b);
        /* In a damaged module it may be a return that has already become a break. */
        const bool jumps = end->op == SpvOpBranch && cfg->first_edge[b] < cfg->first_edge[b + 1];
        plan_of(g, b)->is_walked = true;
        if (plan_of(g, b)->is_left)
            walk_left_construct(g, b, ending);
        else if (cfg->blocks[b].merge != SL_NONE)
            b = cfg->blocks[b].merge;
        else if (sl_is_return(end))
            branch_instead(g, b, ending.exit, ending.merge != SL_NONE);
        else if (jumps && cfg->targets[cfg->first_edge[b]] == ending.merge)
            sl_set_operand(g->m, end, 0, ending.exit);
        else if (jumps)
            b = cfg->targets[cfg->first_edge[b]];
    }
}

/* Inside a loop or switch, a return breaks, and so does a set flag after an inner one. */
static void break_out(const struct merger *g)
{
    const struct sl_cfg *cfg = g->cfg;
    for (int returns = 0; returns < 2; returns++) {
        for (uint32_t b = g->function->first_block; b < g->function->end_block; b++) {
            const bool leaves =
                returns ? sl_is_return(sl_terminator(cfg, b)) : plan_of(g, b)->is_left;
            const uint32_t header = leaves ? breakable_around(cfg, b) : SL_NONE;
            if (header == SL_NONE)
                continue;
            const uint32_t exit = sl_label(cfg, cfg->blocks[header].merge)->id;
            if (returns)
                branch_instead(g, b, exit, true);
            else
                test_flag(g, cfg->blocks[b].merge, exit, true);
        }
    }
}

static void add_return(const struct merger *g, uint32_t exit, uint32_t type)
{
    struct sl_module *m = g->m;
    const struct sl_inst *end = &m->code.items[g->function->last];
    (void)sl_insert(m, end, SpvOpLabel, 0, exit, NULL, 0);
    if (g->value)
        (void)sl_emit(m, end, SpvOpReturnValue, 0,
                      SL_ARGS(sl_emit(m, end, SpvOpLoad, type, SL_ARGS(g->value))));
    else
        (void)sl_emit(m, end, SpvOpReturn, 0, NULL, 0);

    for (struct sl_inst *phi = g->body; phi < end; phi++) {
        for (uint32_t at = 1; phi->op == SpvOpPhi && at < phi->count; at += 2) {
            const uint32_t label = plan_of(g, sl_block_named(g->cfg, phi->args[at]))->end_label;
            if (label)
                sl_set_operand(m, phi, at, label);
        }
    }
}

bool sl_merge_returns(struct sl_module *m, const struct sl_cfg *cfg, uint32_t f,
                      bool stores_anything)
{
    const struct sl_function *function = &cfg->functions[f];
    const struct sl_inst *type = sl_type_of(m, &m->code.items[function->first]);
    struct merger g = {.m = m,
                       .cfg = cfg,
                       .function = function,
                       .body = sl_after_variables(m, cfg->blocks[function->first_block].first),
                       .plans = sl_zeroed(&m->context->scratch, struct block_plan,
                                          function->end_block - function->first_block)};
    if ((type->op != SpvOpTypeVoid && !(type->flags & SL_PLAIN) && !stores_anything) ||
        !find_left_constructs(&g) || !find_spills(&g))
        return false;

    const uint32_t exit = sl_new_id(m);
    if (type->op != SpvOpTypeVoid)
        g.value = add_variable(&g, type->id);
    if (g.needs_flag) {
        g.bool_type = sl_intern(m, SpvOpTypeBool, 0, NULL, 0);
        g.flag = add_variable(&g, g.bool_type);
    }
    for (uint32_t i = 0; i < g.spills.count; i++)
        spill(&g, g.spills.items[i]);
    break_out(&g);
    walk(&g, function->first_block, (struct ending){exit, SL_NONE});
    add_return(&g, exit, type->id);
    return true;
}
