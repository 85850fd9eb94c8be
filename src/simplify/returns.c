/* Give a function a single return, so that it can be inlined.
 *
 * The body is wrapped in a switch with one case, and each return becomes a store
 * of its value and a break. A break leaves only the innermost loop or switch, so
 * from inside one it also sets a flag, which is tested after that construct.
 * Those new edges can rob a value of its dominance over later uses; such a value
 * goes through a variable. A function is left as it is if one of them cannot be
 * stored, or such a merge block also heads or continues a loop.
 */
#include "simplify/simplify.h"

#include "ir/notes.h"
#include "ir/types.h"

struct spill {
    struct sl_inst *user;
    uint32_t at;
};

struct merger {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    const struct sl_function *function;
    struct sl_inst *body; /* where the variables end */
    bool *is_left;        /* by block of the function: a return breaks out of this header */
    uint32_t *end_label;  /* likewise: the label that it ends under, if it is split */
    SL_VECTOR(struct spill) spills;
    uint32_t exit, value, flag, bool_type;
    bool needs_flag;
};

/* The innermost loop or switch from that header outwards. */
static uint32_t breakable_from(const struct sl_cfg *cfg, uint32_t header)
{
    while (header != SL_NONE && !sl_is_loop(&cfg->blocks[header]) &&
           sl_terminator(cfg, header)->op != SpvOpSwitch)
        header = cfg->blocks[header].parent;
    return header;
}

static uint32_t breakable_around(const struct sl_cfg *cfg, uint32_t block)
{
    return breakable_from(cfg, cfg->blocks[block].parent);
}

static bool find_left_constructs(struct merger *g)
{
    const struct sl_cfg *cfg = g->cfg;
    for (uint32_t b = g->function->first_block; b < g->function->end_block; b++) {
        if (!sl_is_return(sl_terminator(cfg, b)))
            continue;
        if (cfg->blocks[b].in_continue)
            return false;
        for (uint32_t header = breakable_around(cfg, b);
             header != SL_NONE && !g->is_left[header - g->function->first_block];
             header = breakable_around(cfg, header)) {
            const struct sl_block *merge = &cfg->blocks[cfg->blocks[header].merge];
            if (sl_is_loop(merge) || merge->heads != header)
                return false;
            g->is_left[header - g->function->first_block] = g->needs_flag = true;
        }
    }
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
    while (header != SL_NONE && !g->is_left[header - g->function->first_block])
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

static uint32_t add_variable(const struct merger *g, uint32_t type)
{
    const struct sl_inst *first = sl_label(g->cfg, g->function->first_block) + 1;
    return sl_emit(g->m, first, SpvOpVariable, sl_pointer_type(g->m, SpvStorageClassFunction, type),
                   SL_ARGS(SpvStorageClassFunction));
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
    if (before[-1].op == SpvOpLoopMerge || before[-1].op == SpvOpSelectionMerge)
        before--;
    const uint32_t variable = add_variable(g, value->type);
    (void)sl_emit(m, after_phis(value + 1), SpvOpStore, 0, SL_ARGS(variable, value->id));
    const uint32_t loaded = sl_emit(m, before, SpvOpLoad, value->type, SL_ARGS(variable));
    use.user->args[use.at] = loaded;
    if (sl_has_decoration(m, value->id, SpvDecorationNonUniform))
        sl_decorate(m, loaded, SpvDecorationNonUniform, SL_NONE);
}

/* Where a break from inside that block goes. */
static uint32_t way_out(const struct merger *g, uint32_t block)
{
    const uint32_t header = breakable_around(g->cfg, block);
    return header == SL_NONE ? g->exit : sl_label(g->cfg, g->cfg->blocks[header].merge)->id;
}

static void open_wrapper(struct merger *g)
{
    struct sl_module *m = g->m;
    const uint32_t body = g->end_label[0] = sl_new_id(m);
    if (g->needs_flag)
        (void)sl_emit(m, g->body, SpvOpStore, 0,
                      SL_ARGS(g->flag, sl_scalar_constant(m, g->bool_type, 0)));
    (void)sl_emit(m, g->body, SpvOpSelectionMerge, 0,
                  SL_ARGS(g->exit, SpvSelectionControlMaskNone));
    (void)sl_emit(m, g->body, SpvOpSwitch, 0, SL_ARGS(sl_index_constant(m, 0), body));
    (void)sl_insert(m, g->body, SpvOpLabel, 0, body, NULL, 0);
}

static void test_flag_after(struct merger *g, uint32_t header)
{
    struct sl_module *m = g->m;
    const uint32_t merge = g->cfg->blocks[header].merge;
    if (!g->cfg->blocks[merge].reachable) {
        sl_rewrite(m, sl_terminator(g->cfg, merge), SpvOpBranch, SL_ARGS(way_out(g, header)));
        return;
    }
    const struct sl_inst *before = after_phis(sl_label(g->cfg, merge) + 1);
    const uint32_t rest = g->end_label[merge - g->function->first_block] = sl_new_id(m);
    const uint32_t flag = sl_emit(m, before, SpvOpLoad, g->bool_type, SL_ARGS(g->flag));
    (void)sl_emit(m, before, SpvOpSelectionMerge, 0, SL_ARGS(rest, SpvSelectionControlMaskNone));
    (void)sl_emit(m, before, SpvOpBranchConditional, 0, SL_ARGS(flag, way_out(g, header), rest));
    (void)sl_insert(m, before, SpvOpLabel, 0, rest, NULL, 0);
}

static void break_instead(const struct merger *g, uint32_t block)
{
    struct sl_module *m = g->m;
    struct sl_inst *end = sl_terminator(g->cfg, block);
    const uint32_t target = way_out(g, block);
    if (end->count && g->value)
        (void)sl_emit(m, end, SpvOpStore, 0, SL_ARGS(g->value, end->args[0]));
    if (target != g->exit)
        (void)sl_emit(m, end, SpvOpStore, 0,
                      SL_ARGS(g->flag, sl_scalar_constant(m, g->bool_type, 1)));
    sl_rewrite(m, end, SpvOpBranch, SL_ARGS(target));
}

static void close_wrapper(const struct merger *g, uint32_t type)
{
    struct sl_module *m = g->m;
    const struct sl_inst *end = &m->code.items[g->function->last];
    (void)sl_insert(m, end, SpvOpLabel, 0, g->exit, NULL, 0);
    if (g->value)
        (void)sl_emit(m, end, SpvOpReturnValue, 0,
                      SL_ARGS(sl_emit(m, end, SpvOpLoad, type, SL_ARGS(g->value))));
    else
        (void)sl_emit(m, end, SpvOpReturn, 0, NULL, 0);

    for (struct sl_inst *phi = g->body; phi < end; phi++) {
        for (uint32_t at = 1; phi->op == SpvOpPhi && at < phi->count; at += 2) {
            const uint32_t from = sl_block_named(g->cfg, phi->args[at]) - g->function->first_block;
            if (g->end_label[from])
                phi->args[at] = g->end_label[from];
        }
    }
}

bool sl_merge_returns(struct sl_module *m, const struct sl_cfg *cfg, uint32_t f)
{
    const struct sl_function *function = &cfg->functions[f];
    const struct sl_inst *type = sl_type_of(m, &m->code.items[function->first]);
    const uint32_t block_count = function->end_block - function->first_block;
    struct merger g = {.m = m,
                       .cfg = cfg,
                       .function = function,
                       .body = sl_after_variables(m, cfg->blocks[function->first_block].first),
                       .is_left = sl_zeroed(&m->context->scratch, bool, block_count),
                       .end_label = sl_zeroed(&m->context->scratch, uint32_t, block_count)};
    if ((type->op != SpvOpTypeVoid && !(type->flags & SL_PLAIN)) || !find_left_constructs(&g) ||
        !find_spills(&g))
        return false;

    g.exit = sl_new_id(m);
    if (type->op != SpvOpTypeVoid)
        g.value = add_variable(&g, type->id);
    if (g.needs_flag) {
        g.bool_type = sl_intern(m, SpvOpTypeBool, 0, NULL, 0);
        g.flag = add_variable(&g, g.bool_type);
    }
    for (uint32_t i = 0; i < g.spills.count; i++)
        spill(&g, g.spills.items[i]);
    open_wrapper(&g);
    for (uint32_t i = 0; i < block_count; i++)
        if (g.is_left[i])
            test_flag_after(&g, function->first_block + i);
    for (uint32_t b = function->first_block; b < function->end_block; b++)
        if (sl_is_return(sl_terminator(cfg, b)))
            break_instead(&g, b);
    close_wrapper(&g, type->id);
    return true;
}
