/* What each instruction needs.
 *
 * Code needs its block, a block the branch that opens its construct, and a construct the breaks
 * and continues that name it. A function needs its effects and its ways out. Only arithmetic that
 * is safe on any operand does without some lanes.
 */
#include "variants/planner.h"

#include "analyze/conduct.h"
#include "analyze/lanes.h"
#include "analyze/roots.h"
#include "ir/limits.h"
#include "ir/notes.h"
#include "ir/pointers.h"
#include "ir/types.h"

struct linker {
    struct sl_planner *p;
    const struct sl_planned_stage *s;
    uint32_t lines[SL_LINE_PARTS]; /* the nodes in effect */
    const uint8_t *conduct;        /* by function */
};

static void need_id(const struct linker *k, uint32_t node, uint32_t id)
{
    sl_add_need(k->p, node, sl_plan_node_of(k->s, id));
}

static void add_pair(const struct linker *k, uint32_t node, enum sl_plan_kind kind, uint32_t place,
                     uint32_t id)
{
    k->p->plan->nodes[node].kind = (uint8_t)kind;
    sl_push(k->p->result, k->p->plan->pairs,
            (struct sl_plan_pair){place, sl_plan_node_of(k->s, id)});
}

static void link_line(struct linker *k, uint32_t node, const uint32_t *words)
{
    const bool is_core = (words[0] & SpvOpCodeMask) != SpvOpExtInst;
    const uint32_t length = words[0] >> SpvWordCountShift;
    for (uint32_t at = 1; at < (is_core ? SL_MIN(length, 2) : length); at++)
        if (is_core || (at != 2 && at != SL_EXT_INST_WORDS - 1))
            need_id(k, node, words[at]);
    const uint32_t op = is_core ? 0 : words[SL_EXT_INST_WORDS - 1];
    const bool is_scope = op == SL_DEBUG_OP_SCOPE || op == SL_DEBUG_OP_NO_SCOPE;
    k->lines[is_core ? SL_CORE_LINE : is_scope ? SL_DEBUG_SCOPE : SL_DEBUG_LINE] = node;
}

static void need_lines(const struct linker *k, uint32_t node)
{
    for (int part = 0; part < SL_LINE_PARTS; part++)
        sl_add_need(k->p, node, k->lines[part]);
}

static void link_entry_point(const struct linker *k, uint32_t node, const struct sl_inst *inst)
{
    const struct sl_plan *plan = k->p->plan;
    const uint32_t *words = plan->words + plan->nodes[node].offset;
    const uint32_t first = 1 + SL_ENTRY_NAME + sl_string_words(inst, SL_ENTRY_NAME);
    sl_add_need(k->p, plan->root, sl_plan_node_of(k->s, inst->args[SL_ENTRY_FUNCTION]));
    for (uint32_t at = first; at < words[0] >> SpvWordCountShift; at++)
        add_pair(k, node, SL_ENTRY_NODE, at, words[at]);
}

static bool is_declared_anyway(const struct linker *k, const struct sl_inst *inst)
{
    const struct sl_module *m = k->s->m;
    if (!inst->id)
        return true;
    if ((inst->flags & SL_DEBUG) && inst->args[SL_EXT_OP] == SL_DEBUG_OP_GLOBAL_VARIABLE)
        return !sl_is_variable(sl_arg_def(m, inst, SL_GLOBAL_VARIABLE));
    /* A specialization constant is, while it stays one. */
    return sl_is_root(m, inst, k->s->stage->flags | SPVLINK_PRUNE_SPEC_CONSTANTS);
}

static void link_global(const struct linker *k, uint32_t node, const struct sl_inst *inst)
{
    const struct sl_module *m = k->s->m;
    if (sl_op_info(inst->op)->section == SL_NOTE || inst->op == SpvOpTypeForwardPointer) {
        const struct sl_inst *target = sl_arg_def(m, inst, 0);
        const uint32_t owner = target->op == SpvOpLabel ? 0 : sl_plan_node_of(k->s, target->id);
        sl_push(k->p->result, k->p->plan->notes, (struct sl_plan_pair){owner, node});
        sl_for_each_id (at, inst)
            if (at && sl_is_id_note(inst))
                need_id(k, owner, inst->args[at]);
        return;
    }
    if (is_declared_anyway(k, inst))
        sl_add_need(k->p, k->p->declarations, node);
    if (inst->op == SpvOpEntryPoint) {
        link_entry_point(k, node, inst);
        return;
    }
    if (inst->op == SpvOpVariable)
        need_lines(k, node);
    sl_for_each_id (at, inst) {
        const struct sl_inst *operand = sl_arg_def(m, inst, at);
        if ((inst->flags & SL_DEBUG) && sl_is_variable(operand) && !is_declared_anyway(k, inst))
            sl_add_need(k->p, sl_plan_node_of(k->s, operand->id), node);
        if (!(operand->flags & SL_LOCAL))
            need_id(k, node, operand->id);
    }
}

static uint32_t lane_table(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                           uint32_t leaves_before)
{
    const struct sl_inst *operand = sl_arg_def(m, inst, at);
    if (!sl_is_arithmetic(inst) || inst->leaves > 4 || operand->leaves - 1U > 3 ||
        (operand->flags & (SL_LOCAL | SL_PLAIN | SL_OVERLAID)) != (SL_LOCAL | SL_PLAIN) ||
        (inst->flags & SL_OVERLAID) || !inst->leaves)
        return SL_WHOLE_EDGE;
    uint32_t table = 0;
    for (uint32_t lane = 0; lane < inst->leaves; lane++)
        table |=
            (uint32_t)(sl_operand_lanes(m, inst, at, operand, sl_leaf(lane), leaves_before).low &
                       SL_ALL_LANES)
            << lane * 4;
    return table;
}

/* See nested_indices.c. */
static void note_nested_indices(const struct linker *k, const struct sl_inst *chain)
{
    const struct sl_module *m = k->s->m;
    const struct sl_inst *base = sl_arg_def(m, chain, 0);
    if (base->op != SpvOpVariable || (base->args[SL_STORAGE] != SpvStorageClassInput &&
                                      base->args[SL_STORAGE] != SpvStorageClassOutput))
        return;
    const uint32_t end = SL_MIN(chain->count, SL_MAX_TYPE_DEPTH);
    for (uint32_t at = 1U + k->s->contents[base->id].is_arrayed; at < end; at++) {
        const uint32_t index = sl_plan_node_of(k->s, chain->args[at]);
        if (!k->p->fates[index] || !(sl_arg_def(m, chain, at)->flags & SL_LOCAL))
            continue;
        for (uint32_t later = at + 1; later < end; later++)
            sl_push(k->p->result, k->p->plan->nested,
                    (struct sl_plan_pair){index, sl_plan_node_of(k->s, chain->args[later])});
    }
}

static void link_operands(const struct linker *k, uint32_t node, const struct sl_inst *inst)
{
    const struct sl_module *m = k->s->m;
    const bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore;
    uint32_t leaves_before = 0;
    sl_for_each_id (at, inst) {
        const struct sl_inst *operand = sl_arg_def(m, inst, at);
        const uint32_t target = sl_plan_node_of(k->s, operand->id);
        if (operand->op == SpvOpLabel)
            continue;
        if (k->p->fates[target] & SL_MAY_GIVE_WAY)
            add_pair(k, node, SL_PATCHED, 1U + !!inst->type + !!inst->id + at, operand->id);
        if (k->p->fates[target] && at >= sl_first_logical_index(m, inst) &&
            sl_is_signed(sl_type_of(m, operand)))
            sl_push(k->p->result, k->p->plan->indices, (struct sl_plan_pair){node, target});
        if (at || !(is_access || sl_is_chain(inst)))
            sl_plan_escape(k->p, k->s, node, operand->id);
        if (k->p->plan->nodes[node].is_branch)
            k->p->plan->nodes[node].lead = target;
        else if (inst->op != SpvOpStore || at != SL_STORE_VALUE)
            sl_add_edge(k->p, node, target, lane_table(m, inst, at, leaves_before));
        leaves_before += operand->leaves;
    }
}

/* A record is no use of a value or variable; a variant looks whether those are still there. */
static void link_record(const struct linker *k, uint32_t node, const struct sl_inst *record)
{
    sl_push(k->p->result, k->p->plan->records, node);
    sl_for_each_id (at, record) {
        const struct sl_inst *operand = sl_arg_def(k->s->m, record, at);
        const bool is_described = (operand->flags & SL_LOCAL) || sl_is_variable(operand);
        sl_add_edge(k->p, node, sl_plan_node_of(k->s, operand->id),
                    is_described ? 0 : SL_WHOLE_EDGE);
    }
}

static uint32_t opener_of(const struct linker *k, uint32_t header, uint32_t function)
{
    const struct sl_cfg *cfg = k->s->cfg;
    return k->s
        ->code_nodes[header == SL_NONE ? cfg->functions[function].first : cfg->blocks[header].last];
}

static void link_branch(const struct linker *k, uint32_t node, uint32_t b)
{
    const struct sl_cfg *cfg = k->s->cfg;
    const struct sl_block *block = &cfg->blocks[b];
    const bool is_header = block->merge != SL_NONE;
    if (is_header ? !cfg->blocks[block->merge].reachable : sl_terminator(cfg, b)->op != SpvOpBranch)
        sl_add_need(k->p, opener_of(k, block->parent, block->function), node);
    sl_for_each_target (target, cfg, b) {
        const uint32_t left = cfg->blocks[target].heads;
        if (left != SL_NONE && left != b && (is_header || left != block->parent))
            sl_add_need(k->p, opener_of(k, left, block->function), node);
    }
}

static bool is_effect(const struct linker *k, uint32_t node, const struct sl_inst *inst)
{
    const struct sl_module *m = k->s->m;
    switch (inst->op) {
    case SpvOpLoad:
    case SpvOpStore:
        return (!sl_plan_access(k->p, k->s, node, inst) && inst->op == SpvOpStore) ||
               sl_is_volatile(m, inst);
    case SpvOpFunctionCall:
        return k->conduct[sl_callee(k->s->cfg, inst)] & SL_CHANGES_ANYTHING;
    case SpvOpVariable:
    case SpvOpFunctionParameter:
        return false;
    default:
        return !(inst->flags & SL_PURE) ||
               (!(inst->flags & SL_STABLE) && sl_is_volatile_read(m, inst));
    }
}

static void link_code(struct linker *k, uint32_t node, const struct sl_inst *inst)
{
    const struct sl_cfg *cfg = k->s->cfg;
    const uint32_t b = sl_block_at(cfg, inst);
    const struct sl_block *block = &cfg->blocks[b];
    const uint32_t function = opener_of(k, SL_NONE, block->function);
    if (inst->op == SpvOpLabel) {
        sl_add_need(k->p, node, opener_of(k, block->parent, block->function));
        sl_add_need(k->p, node, sl_is_loop(block) ? k->s->code_nodes[block->last] : 0);
        return;
    }
    if (inst->op == SpvOpFunctionParameter || inst->op == SpvOpFunctionEnd)
        sl_add_need(k->p, function, node);
    if (inst->op == SpvOpFunctionEnd || sl_is_merge(inst))
        return;
    need_lines(k, node);
    if (inst->flags & SL_DEBUG) {
        link_record(k, node, inst);
        return;
    }
    if (inst->op != SpvOpFunction && inst->op != SpvOpFunctionParameter)
        sl_add_need(k->p, node, k->s->code_nodes[block->first]);
    if (inst->op == SpvOpPhi) {
        for (uint32_t at = 0; at + 1 < inst->count; at += 2) {
            add_pair(k, node, SL_PHI_NODE,
                     k->s->first_block + sl_block_named(cfg, inst->args[at + 1]), inst->args[at]);
            sl_plan_escape(k->p, k->s, node, inst->args[at]);
        }
        return;
    }
    const bool is_branch = k->p->plan->nodes[node].is_branch = sl_target_count(k->s->m, inst);
    link_operands(k, node, inst);
    if (sl_is_chain(inst))
        note_nested_indices(k, inst);
    if (is_branch)
        link_branch(k, node, b);
    else if (inst->op != SpvOpFunction && is_effect(k, node, inst))
        sl_add_need(k->p, function, node);
    if (inst->flags & SL_TERMINATOR)
        memset(k->lines, 0, sizeof k->lines);
}

void sl_plan_edges(struct sl_planner *p, const struct sl_planned_stage *s,
                   const struct sl_plan_stage *planned)
{
    struct linker k = {.p = p, .s = s, .conduct = sl_find_conduct(s->cfg)};
    struct sl_plan *plan = p->plan;
    sl_add_need(p, p->declarations, planned->first);
    for (uint32_t node = planned->first; node < planned->end; node++) {
        const struct sl_inst *inst = p->insts.items[node];
        plan->nodes[node].first_pair = plan->pairs.count;
        if (inst)
            plan->nodes[node].lead = sl_plan_node_of(s, inst->type);
        if (inst && node < planned->first_code)
            link_global(&k, node, inst);
        else if (inst &&
                 s->cfg->functions[s->cfg->blocks[sl_block_at(s->cfg, inst)].function].height)
            link_code(&k, node, inst);
        else if (!inst && node > planned->first)
            link_line(&k, node, plan->words + plan->nodes[node].offset);
    }
}
