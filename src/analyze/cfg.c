#include "analyze/cfg.h"

#include "ir/limits.h"
#include "ir/walk.h"

/* In place of a function's height while its callees are being visited. */
#define VISITING UINT32_MAX

static _Noreturn void damaged(const struct sl_module *m, const struct sl_inst *inst,
                              const char *cause)
{
    sl_refuse(m, SPVLINK_ERROR_MODULE, "damaged: %s %s", sl_op_name(inst->op), cause);
}

/* Goes from `at` to the label of that block, if there is one, ending and starting functions. */
static inline void open_block(struct sl_cfg *cfg, uint32_t block, uint32_t at)
{
    const struct sl_inst *code = cfg->m->code.items;
    for (; at < cfg->m->code.count && code[at].op != SpvOpLabel; at++) {
        if (code[at].op == SpvOpFunction) {
            cfg->functions[cfg->function_count++] = (struct sl_function){
                .first = at, .first_block = block, .first_call = cfg->calls.count};
        } else if (code[at].op == SpvOpFunctionEnd) {
            struct sl_function *ended = &cfg->functions[cfg->function_count - 1];
            ended->last = at;
            ended->end_block = block;
            ended->end_call = cfg->calls.count;
        }
    }
    cfg->blocks[block] = (struct sl_block){.first = at,
                                           .function = cfg->function_count - 1,
                                           .parent = SL_NONE,
                                           .merge = SL_NONE,
                                           .again = SL_NONE,
                                           .heads = SL_NONE};
}

/* Fills `block_of`. In the same walk it lists terminators and what may look ahead, as sl_select
 * would. */
static struct sl_inst **number_blocks(const struct sl_cfg *cfg)
{
    const struct sl_module *m = cfg->m;
    struct sl_inst **listed = sl_array(&m->context->scratch, struct sl_inst *, m->code.count + 1);
    struct sl_inst **next = listed;
    uint32_t *block_of = cfg->block_of;
    uint32_t block = 0;
    sl_for_each_inst (inst, m) {
        *block_of++ = block;
        block += (inst->flags & SL_TERMINATOR) != 0;
        *next = inst;
        next += (inst->flags & (SL_FORWARD | SL_TERMINATOR)) != 0;
    }
    *next = NULL;
    return listed;
}

/* Returns the number of edges. */
static uint32_t find_blocks(struct sl_cfg *cfg)
{
    const struct sl_module *m = cfg->m;
    struct sl_arena *scratch = &m->context->scratch;
    cfg->block_of = sl_array(scratch, uint32_t, m->code.count);
    cfg->blocks = sl_array(scratch, struct sl_block, sl_count_of(m, SpvOpLabel) + 1);
    cfg->functions = sl_array(scratch, struct sl_function, sl_count_of(m, SpvOpFunction));
    cfg->calls.items = sl_array(scratch, struct sl_inst *, sl_count_of(m, SpvOpFunctionCall));

    const struct sl_mark mark = sl_mark(scratch);
    uint32_t edges = 0;
    uint32_t block = 0;
    open_block(cfg, block, 0);
    sl_for_each_selected (inst, number_blocks(cfg)) {
        const uint32_t at = sl_index(m, inst);
        if (inst->flags & SL_TERMINATOR) {
            cfg->blocks[block].last = at;
            edges += sl_target_count(m, inst);
            open_block(cfg, ++block, at + 1);
        } else if (inst->op == SpvOpPhi) {
            cfg->blocks[block].last_phi = at;
        } else if (inst->op == SpvOpFunctionCall) {
            if (sl_arg_def(m, inst, 0)->op != SpvOpFunction)
                damaged(m, inst, "names no function");
            cfg->calls.items[cfg->calls.count++] = inst;
        } else if ((inst->op == SpvOpLoopMerge || inst->op == SpvOpSelectionMerge) &&
                   !sl_target_count(m, inst + 1)) {
            damaged(m, inst, "is not followed by a branch");
        }
    }
    for (uint32_t f = 0; f < cfg->function_count; f++)
        cfg->block_of[cfg->functions[f].last]--; /* an OpFunctionEnd is in the last block */
    cfg->block_count = block;
    sl_rewind(scratch, mark);
    return edges;
}

static inline uint32_t checked_block(const struct sl_cfg *cfg, const struct sl_function *function,
                                     const struct sl_inst *user, uint32_t label)
{
    const struct sl_inst *def = sl_def(cfg->m, label);
    const uint32_t at = def->op == SpvOpLabel ? sl_index(cfg->m, def) : SL_NONE;
    if (at < function->first || at > function->last)
        damaged(cfg->m, user, "names no block of its function");
    return cfg->block_of[at];
}

static inline uint32_t checked_target(const struct sl_cfg *cfg, const struct sl_function *function,
                                      const struct sl_inst *user, uint32_t label)
{
    const uint32_t block = checked_block(cfg, function, user, label);
    if (block == function->first_block)
        damaged(cfg->m, user, "names the first block of its function");
    return block;
}

static void check_phis(const struct sl_cfg *cfg, const struct sl_function *function,
                       const struct sl_block *block)
{
    const struct sl_inst *last = &cfg->m->code.items[block->last_phi];
    for (const struct sl_inst *phi = &cfg->m->code.items[block->first + 1]; phi <= last; phi++) {
        if (phi->op != SpvOpPhi)
            continue;
        if (phi->count % 2)
            damaged(cfg->m, phi, "has half an entry");
        for (uint32_t at = 1; at < phi->count; at += 2)
            (void)checked_block(cfg, function, phi, phi->args[at]);
    }
}

static void find_edges(struct sl_cfg *cfg, uint32_t edge_count)
{
    const struct sl_module *m = cfg->m;
    cfg->first_edge = sl_array(&m->context->scratch, uint32_t, cfg->block_count + 1);
    uint32_t *target = cfg->targets = sl_array(&m->context->scratch, uint32_t, edge_count);

    for (uint32_t b = 0; b < cfg->block_count; b++) {
        struct sl_block *block = &cfg->blocks[b];
        const struct sl_function *function = &cfg->functions[block->function];
        const struct sl_inst *branch = sl_terminator(cfg, b);
        const struct sl_inst *merge = branch - 1;
        cfg->first_edge[b] = (uint32_t)(target - cfg->targets);
        if (branch->op == SpvOpBranch) {
            *target++ = checked_target(cfg, function, branch, branch->args[0]);
        } else {
            for (uint32_t i = 0, count = sl_target_count(m, branch); i < count; i++) {
                *target++ = checked_target(cfg, function, branch, *sl_target(m, branch, i));
                cfg->has_choices = true;
            }
        }
        if (merge->op == SpvOpLoopMerge || merge->op == SpvOpSelectionMerge)
            block->merge = checked_target(cfg, function, merge, merge->args[SL_MERGE_BLOCK]);
        if (merge->op == SpvOpLoopMerge)
            block->again = checked_target(cfg, function, merge, merge->args[SL_CONTINUE_BLOCK]);
        if (block->last_phi)
            check_phis(cfg, function, block);
    }
    cfg->first_edge[cfg->block_count] = edge_count;
}

static bool is_placed(const struct sl_block *block)
{
    return block->reachable || block->heads != SL_NONE;
}

static void place(const struct sl_cfg *cfg, struct sl_block *block, uint32_t parent,
                  bool in_continue)
{
    const uint32_t depth = parent == SL_NONE ? 0 : cfg->blocks[parent].depth + 1U;
    if (depth > SL_MAX_CONSTRUCT_DEPTH)
        sl_refuse(cfg->m, SPVLINK_ERROR_LIMIT, "control flow nests deeper than the limit of %d",
                  SL_MAX_CONSTRUCT_DEPTH);
    block->parent = parent;
    block->depth = (uint16_t)depth;
    block->in_continue = in_continue;
}

static void place_exits(struct sl_cfg *cfg, uint32_t b)
{
    struct sl_block *header = &cfg->blocks[b];
    if (!is_placed(&cfg->blocks[header->merge])) {
        place(cfg, &cfg->blocks[header->merge], header->parent, header->in_continue);
        cfg->blocks[header->merge].heads = b;
    }
    if (sl_is_loop(header) && !is_placed(&cfg->blocks[header->again])) {
        place(cfg, &cfg->blocks[header->again], b, true);
        cfg->blocks[header->again].heads = b;
    }
}

/* A header is met before anything inside it, and says where its exits belong. */
static void find_constructs(struct sl_cfg *cfg)
{
    uint32_t *stack = sl_array(&cfg->m->context->scratch, uint32_t, cfg->block_count);
    uint32_t top = 0;
    for (uint32_t f = 0; f < cfg->function_count; f++) {
        stack[top++] = cfg->functions[f].first_block;
        cfg->blocks[cfg->functions[f].first_block].reachable = true;
    }
    while (top) {
        const uint32_t b = stack[--top];
        const struct sl_block *block = &cfg->blocks[b];
        if (block->merge != SL_NONE)
            place_exits(cfg, b);
        sl_for_each_target (next, cfg, b) {
            struct sl_block *target = &cfg->blocks[next];
            if (target->reachable)
                continue;
            if (!is_placed(target))
                place(cfg, target, block->merge == SL_NONE ? block->parent : b, block->in_continue);
            target->reachable = true;
            stack[top++] = next;
        }
    }
}

static bool is_canonical(const struct sl_cfg *cfg, uint32_t b)
{
    const struct sl_block *block = &cfg->blocks[b];
    const struct sl_inst *end = sl_terminator(cfg, b);
    if (block->heads == SL_NONE || block->last != block->first + 1)
        return false;
    if (cfg->blocks[block->heads].again == b)
        return end->op == SpvOpBranch && cfg->targets[cfg->first_edge[b]] == block->heads;
    return end->op == SpvOpUnreachable;
}

static void visit_calls(struct sl_cfg *cfg, uint32_t f, uint32_t depth)
{
    const struct sl_module *m = cfg->m;
    struct sl_function *function = &cfg->functions[f];
    uint32_t below = 0;
    uint64_t size = function->last - function->first + 1;
    function->height = VISITING;
    sl_for_each_value (const uint32_t target, sl_callees_of(cfg, function)) {
        struct sl_function *callee = &cfg->functions[target];
        if (callee->height == VISITING)
            sl_refuse(m, SPVLINK_ERROR_MODULE, "a function calls itself, which shaders may not");
        if (callee->is_entry)
            sl_refuse(m, SPVLINK_ERROR_MODULE, "damaged: an entry point is called as a function");
        if (depth + SL_MAX(callee->height, 1) > SL_MAX_CALL_DEPTH)
            sl_refuse(m, SPVLINK_ERROR_LIMIT, "calls nest deeper than the limit of %d",
                      SL_MAX_CALL_DEPTH);
        if (!callee->callers++)
            visit_calls(cfg, target, depth + 1);
        below = SL_MAX(below, callee->height);
        size += callee->whole_size;
    }
    function->whole_size = (uint32_t)SL_MIN(size, SL_NONE);
    function->height = below + 1;
    cfg->callees_first.items[cfg->callees_first.count++] = f;
}

static void visit_entries(struct sl_cfg *cfg)
{
    const struct sl_module *m = cfg->m;
    cfg->callees_first.items = sl_array(&m->context->scratch, uint32_t, cfg->function_count);
    cfg->entries.items = sl_array(&m->context->scratch, uint32_t, m->entries.count);
    sl_for_each (const struct sl_entry *entry, m->entries) {
        const uint32_t f = cfg->blocks[sl_block_named(cfg, entry->function)].function;
        if (!cfg->functions[f].is_entry)
            cfg->entries.items[cfg->entries.count++] = f;
        cfg->functions[f].is_entry = true;
    }
    cfg->callees = sl_array(&m->context->scratch, uint32_t, cfg->calls.count);
    for (uint32_t i = 0; i < cfg->calls.count; i++)
        cfg->callees[i] = sl_callee(cfg, cfg->calls.items[i]);
    for (uint32_t i = 0; i < cfg->entries.count; i++)
        visit_calls(cfg, cfg->entries.items[i], 0);
}

struct sl_cfg *sl_build_cfg(const struct sl_module *m)
{
    struct sl_cfg *cfg = sl_zeroed(&m->context->scratch, struct sl_cfg, 1);
    cfg->m = m;
    find_edges(cfg, find_blocks(cfg));
    find_constructs(cfg);
    for (uint32_t b = 0; b < cfg->block_count; b++)
        cfg->has_stray_blocks |= !cfg->blocks[b].reachable && !is_canonical(cfg, b);
    visit_entries(cfg);
    return cfg;
}

struct sl_graph *sl_block_graph(const struct sl_cfg *cfg)
{
    struct sl_arena *scratch = &cfg->m->context->scratch;
    struct sl_graph *graph = sl_array(scratch, struct sl_graph, 1);
    uint32_t *roots = sl_array(scratch, uint32_t, cfg->function_count);
    for (uint32_t f = 0; f < cfg->function_count; f++)
        roots[f] = cfg->functions[f].first_block;
    *graph = (struct sl_graph){
        .count = cfg->block_count, .first_edge = cfg->first_edge, .targets = cfg->targets};
    sl_analyze_graph(scratch, graph, roots, cfg->function_count);
    return graph;
}
