/* Replace calls by their callees' code.
 *
 * A function is inlined at every call or at none. It stays if it is marked
 * DontInline, never returns, is called from a loop header, may stop the invocation
 * and is called from a continue construct, where that is not allowed, or would bring
 * an OpUnreachable into a loop. It also stays if its copies would add more than a few
 * instructions, or any under -Os: drivers inline what is left.
 * temporaries.c then removes most of the variables that passed arguments.
 *
 * While a stage is legalized, a function marked Inline stays only where the result would be
 * invalid.
 */
#include "simplify/simplify.h"

#include "edit/blocks.h"
#include "edit/clone.h"
#include "ir/binary.h"
#include "ir/limits.h"

/* The instructions that the copies of one function may add. */
enum { ALLOWANCE = 48 };
/* The most that one may have if it is required. */
enum { LARGEST_REQUIRED = 1 << 18 };

/* With the callees that are inlined into it. */
struct facts {
    uint64_t size; /* once its local variables are values */
    uint32_t depth;
    uint32_t copies; /* that the new code will have, up to 2 */
    uint32_t returns, return_block;
    bool stops, has_unreachable, has_phis;
    bool in_header, in_continue, in_loop; /* some call of it is */
    bool is_repeated;                     /* it, or a function above it, has several calls */
    bool is_inlined;
};

struct label_change {
    uint32_t first, last;
};

struct inliner {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    bool obeys_hints;
    struct facts *facts;
    struct sl_cloner cloner;
    uint32_t label;                        /* of the block being built */
    SL_VECTOR(struct sl_inst) variables;   /* for the function being built */
    SL_VECTOR(struct label_change) splits; /* blocks that end under another label */
};

static void survey(const struct inliner *n, uint32_t f)
{
    const struct sl_cfg *cfg = n->cfg;
    const struct sl_function *function = &cfg->functions[f];
    struct facts *facts = &n->facts[f];
    facts->returns = 0;
    for (uint32_t b = function->first_block; b < function->end_block; b++) {
        const struct sl_inst *end = sl_terminator(cfg, b);
        facts->depth = SL_MAX(facts->depth, cfg->blocks[b].depth + 1U);
        facts->has_phis |= cfg->blocks[b].last_phi != 0;
        if (sl_is_return(end)) {
            facts->returns++;
            facts->return_block = b;
        } else {
            facts->stops |= !sl_target_count(n->m, end);
            facts->has_unreachable |= end->op == SpvOpUnreachable && cfg->blocks[b].reachable;
        }
    }
    sl_for_each_value (const struct sl_inst *call, sl_calls_of(cfg, function)) {
        const struct sl_block *site = &cfg->blocks[sl_block_at(cfg, call)];
        struct facts *callee = &n->facts[sl_callee(cfg, call)];
        callee->is_repeated |= facts->is_repeated || cfg->functions[callee - n->facts].callers > 1;
        callee->in_header |= sl_is_loop(site);
        callee->in_continue |= site->in_continue;
        callee->in_loop |= sl_loop_around(cfg, (uint32_t)(site - cfg->blocks)) != SL_NONE;
    }
}

static bool is_local_access(const struct sl_module *m, const struct sl_inst *inst)
{
    return (inst->op == SpvOpLoad || inst->op == SpvOpStore || sl_is_chain(inst)) &&
           sl_arg(sl_type_of(m, sl_arg_def(m, inst, 0)), SL_STORAGE) == SpvStorageClassFunction;
}

static uint32_t own_size(const struct sl_cfg *cfg, const struct sl_function *function)
{
    uint32_t size = 0;
    for (const struct sl_inst *inst = sl_label(cfg, function->first_block);
         inst < &cfg->m->code.items[function->last]; inst++)
        size += sl_is_arithmetic(inst) ||
                !((inst->flags & SL_DEBUG) || inst->op == SpvOpLabel || inst->op == SpvOpVariable ||
                  sl_is_return(inst) || is_local_access(cfg->m, inst));
    return size;
}

/* A call costs itself and, for each pointer that it passes, a store and a load. */
static bool is_worth_inlining(const struct inliner *n, uint32_t f, uint32_t allowance)
{
    const struct sl_function *function = &n->cfg->functions[f];
    uint64_t call_cost = 1;
    for (const struct sl_inst *parameter = &n->m->code.items[function->first + 1];
         parameter->op == SpvOpFunctionParameter; parameter++)
        call_cost += allowance && !(parameter->flags & SL_PLAIN) ? 2 : 0;
    return (function->callers - 1) * n->facts[f].size <= function->callers * call_cost + allowance;
}

static bool is_required(const struct inliner *n, uint32_t f)
{
    return n->obeys_hints &&
           (n->m->code.items[n->cfg->functions[f].first].args[0] & SpvFunctionControlInlineMask);
}

static bool is_wanted(const struct inliner *n, uint32_t f, uint32_t allowance)
{
    const struct facts *facts = &n->facts[f];
    if (is_required(n, f))
        return facts->size <= LARGEST_REQUIRED;
    return !(facts->has_unreachable && facts->in_loop) &&
           !(n->m->code.items[n->cfg->functions[f].first].args[0] &
             SpvFunctionControlDontInlineMask) &&
           is_worth_inlining(n, f, allowance);
}

static void choose(const struct inliner *n, uint32_t allowance)
{
    const struct sl_cfg *cfg = n->cfg;
    sl_for_each_value (const uint32_t f, cfg->callees_first) {
        const struct sl_function *function = &cfg->functions[f];
        struct facts *facts = &n->facts[f];
        facts->size = facts->is_repeated || n->obeys_hints ? own_size(cfg, function) : 0;
        sl_for_each_value (const struct sl_inst *call, sl_calls_of(cfg, function)) {
            const struct facts *callee = &n->facts[sl_callee(cfg, call)];
            const uint32_t depth = cfg->blocks[sl_block_at(cfg, call)].depth + 1U;
            if (!callee->is_inlined)
                continue;
            facts->size = SL_MIN(facts->size + SL_MAX(callee->size, 1) - 1, UINT32_MAX);
            facts->depth = SL_MAX(facts->depth, depth + callee->depth);
            facts->stops |= callee->stops;
            facts->has_unreachable |= callee->has_unreachable;
        }
        /* Early returns become nested ifs. */
        facts->depth += SL_MIN(facts->returns, SL_MOST_MERGED_CONSTRUCTS) - !!facts->returns;
        facts->is_inlined = function->callers && facts->returns && !facts->in_header &&
                            !(facts->stops && facts->in_continue) &&
                            facts->depth < SL_MAX_CONSTRUCT_DEPTH / 4 && is_wanted(n, f, allowance);
    }
}

static void merge_returns(struct inliner *n)
{
    for (uint32_t f = 0; f < n->cfg->function_count; f++) {
        struct facts *facts = &n->facts[f];
        if (facts->is_inlined &&
            (facts->returns > 1 || n->cfg->blocks[facts->return_block].parent != SL_NONE))
            facts->is_inlined = sl_merge_returns(n->m, n->cfg, f, is_required(n, f));
    }
    if (!sl_commit(n->m))
        return;
    n->cfg = sl_build_cfg(n->m);
    if (sl_repair_control_flow(n->m, n->cfg))
        n->cfg = sl_build_cfg(n->m);
    for (uint32_t f = 0; f < n->cfg->function_count; f++) {
        survey(n, f);
        n->facts[f].is_inlined &= n->facts[f].returns == 1;
    }
}

static void count_copies(const struct inliner *n)
{
    const struct sl_cfg *cfg = n->cfg;
    for (uint32_t i = cfg->callees_first.count; i--;) {
        const struct sl_function *function = &cfg->functions[cfg->callees_first.items[i]];
        const struct facts *facts = &n->facts[cfg->callees_first.items[i]];
        sl_for_each_value (const uint32_t called, sl_callees_of(cfg, function)) {
            struct facts *callee = &n->facts[called];
            callee->copies = SL_MIN(callee->copies + (facts->is_inlined ? facts->copies : 1), 2);
        }
    }
}

/* The only copy of a function keeps its ids, and with them its names and decorations. */
enum manner { AS_IT_IS, MOVED, CLONED };

static inline struct sl_inst *append(struct inliner *n, const struct sl_inst *inst,
                                     enum manner manner)
{
    if (manner == CLONED)
        return sl_append_clone(&n->cloner, inst);
    struct sl_inst *copy = sl_append_same(&n->cloner, inst);
    copy->line = sl_cloned_line(&n->cloner, inst);
    return copy;
}

static void expand(struct inliner *n, const struct sl_inst *call);

static bool is_dropped_record(const struct sl_module *m, const struct sl_inst *inst)
{
    return (inst->flags & SL_DEBUG) &&
           (inst->args[SL_EXT_OP] == SL_DEBUG_OP_FUNCTION_DEFINITION ||
            (inst->args[SL_EXT_OP] == SL_DEBUG_OP_DECLARE &&
             sl_arg_def(m, inst, SL_DECLARED_VARIABLE)->op == SpvOpFunctionParameter));
}

/* An initializer applies at each call, so it becomes a store. */
static void hoist_variable(struct inliner *n, const struct sl_inst *inst, enum manner manner)
{
    struct sl_inst variable = *append(n, inst, manner);
    n->cloner.code.count--;
    if (variable.count > SL_INITIALIZER)
        (void)sl_append_new(&n->cloner, inst, SpvOpStore, 0, 0,
                            SL_ARGS(variable.id, variable.args[SL_INITIALIZER]));
    sl_shorten(&variable, SL_INITIALIZER);
    sl_push(&n->m->context->scratch, n->variables, variable);
}

/* Copies code up to `end`, expanding its calls. */
static void copy_run(struct inliner *n, const struct sl_inst *inst, const struct sl_inst *end,
                     enum manner manner)
{
    for (; inst < end; inst++) {
        if (inst->op == SpvOpFunctionCall && n->facts[sl_callee(n->cfg, inst)].is_inlined)
            expand(n, inst);
        else if (inst->op == SpvOpVariable && manner != AS_IT_IS)
            hoist_variable(n, inst, manner);
        else if (manner == AS_IT_IS || !is_dropped_record(n->m, inst))
            (void)append(n, inst, manner);
    }
}

static void copy_block(struct inliner *n, uint32_t block, const struct sl_inst *end,
                       enum manner manner)
{
    const uint32_t label = n->label = append(n, sl_label(n->cfg, block), manner)->id;
    copy_run(n, sl_label(n->cfg, block) + 1, end, manner);
    if (n->label != label)
        sl_push(&n->m->context->scratch, n->splits, (struct label_change){label, n->label});
}

/* Leaves the callee's last block open for the rest of the caller's. */
static void expand(struct inliner *n, const struct sl_inst *call)
{
    struct sl_cloner *c = &n->cloner;
    const struct sl_cfg *cfg = n->cfg;
    const struct sl_function *callee = &cfg->functions[sl_callee(cfg, call)];
    const uint32_t last = n->facts[sl_callee(cfg, call)].return_block;
    const struct sl_inst *entry = sl_label(cfg, callee->first_block);
    const struct sl_inst *end = sl_terminator(cfg, last);
    const enum manner manner = n->facts[sl_callee(cfg, call)].copies > 1 ? CLONED : MOVED;

    if (manner == CLONED)
        sl_rename(c, entry, &n->m->code.items[callee->last]);
    struct sl_inst *parameters = &n->m->code.items[callee->first];
    for (uint32_t at = 1; &parameters[at] < entry; at++)
        c->map[parameters[at].id] = sl_mapped(c, sl_arg(call, at));
    /* The first block needs a label of its own only if a phi may name it. */
    const bool is_spliced = !n->facts[sl_callee(cfg, call)].has_phis;
    if (!is_spliced)
        (void)sl_append_new(c, call, SpvOpBranch, 0, 0, SL_ARGS(sl_mapped(c, entry->id)));
    struct sl_call_site *outer = c->site;
    struct sl_call_site site = {.line = sl_cloned_line(c, call)};
    c->site = &site;
    if (is_spliced)
        copy_run(n, entry + 1,
                 last == callee->first_block ? end : sl_terminator(cfg, callee->first_block) + 1,
                 manner);
    for (uint32_t b = callee->first_block + is_spliced; b < callee->end_block; b++)
        if (b != last)
            copy_block(n, b, sl_terminator(cfg, b) + 1, manner);
    if (!is_spliced || last != callee->first_block)
        copy_block(n, last, end, manner);
    c->site = outer;
    for (uint32_t at = 1; manner == MOVED && &parameters[at] < entry; at++)
        sl_replace(n->m, &parameters[at], sl_mapped(c, parameters[at].id));
    if (end->count)
        (void)sl_append_new(c, call, SpvOpCopyObject, call->type, sl_mapped(c, call->id),
                            SL_ARGS(sl_mapped(c, end->args[0])));
}

static void copy_function(struct inliner *n, const struct sl_function *function)
{
    struct sl_cloner *c = &n->cloner;
    const struct sl_inst *code = n->m->code.items;
    for (uint32_t at = function->first; at < n->cfg->blocks[function->first_block].first; at++)
        (void)sl_append_same(c, &code[at]);
    const uint32_t body = c->code.count + 1;
    n->variables.count = 0;
    for (uint32_t b = function->first_block; b < function->end_block; b++)
        copy_block(n, b, sl_terminator(n->cfg, b) + 1, AS_IT_IS);
    (void)sl_append_same(c, &code[function->last]);

    const uint32_t count = n->variables.count;
    if (!count)
        return;
    sl_reserve(&n->m->context->scratch, c->code, (size_t)c->code.count + count);
    memmove(c->code.items + body + count, c->code.items + body,
            (c->code.count - body) * sizeof *code);
    memcpy(c->code.items + body, n->variables.items, count * sizeof *code);
    c->code.count += count;
}

/* Phis name the block that a branch comes from. */
static void mend_split_blocks(const struct inliner *n)
{
    struct sl_module *m = n->m;
    if (!sl_count_of(m, SpvOpPhi))
        return;
    uint32_t *ends = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count);
    for (uint32_t i = 0; i < n->splits.count; i++)
        ends[n->splits.items[i].first] = n->splits.items[i].last;

    sl_for_each_inst (inst, m)
        for (uint32_t at = 1; inst->op == SpvOpPhi && at < inst->count; at += 2)
            if (ends[inst->args[at]])
                sl_set_operand(m, inst, at, ends[inst->args[at]]);
}

static bool any_inlined(const struct inliner *n)
{
    for (uint32_t f = 0; f < n->cfg->function_count; f++)
        if (n->facts[f].is_inlined)
            return true;
    return false;
}

bool sl_inline(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!sl_count_of(m, SpvOpFunctionCall))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    if (cfg->callees_first.count == cfg->entries.count || cfg->has_stray_blocks)
        return false;
    struct inliner n = {.m = m,
                        .cfg = cfg,
                        .obeys_hints = view->stage->legalizing.is_under_way,
                        .facts =
                            sl_zeroed(&m->context->scratch, struct facts, cfg->function_count)};
    for (uint32_t i = cfg->callees_first.count; i--;)
        survey(&n, cfg->callees_first.items[i]);
    choose(&n, view->stage->limits.may_grow ? ALLOWANCE : 0);
    merge_returns(&n);
    if (!any_inlined(&n))
        return n.cfg != cfg;

    count_copies(&n);
    n.cloner = sl_start_cloner(m);
    for (uint32_t f = 0; f < n.cfg->function_count; f++)
        if (n.cfg->functions[f].height && !n.facts[f].is_inlined)
            copy_function(&n, &n.cfg->functions[f]);
    if (!n.obeys_hints) /* or pointers may yet be stored and joined */
        sl_forward_temporaries(m, n.cloner.code.items, n.cloner.code.count);
    sl_set_code(m, n.cloner.code.items, n.cloner.code.count);
    mend_split_blocks(&n);
    sl_remake_handles(m);
    return true;
}
