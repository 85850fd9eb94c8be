/* Makes the nodes and blocks of a plan, and puts its other parts together. */
#include "variants/planner.h"

#include "ir/types.h"
#include "variants/variant.h"

static bool is_line(const struct sl_module *m, const uint32_t *words)
{
    const uint32_t op = words[0] & SpvOpCodeMask;
    return op == SpvOpLine || op == SpvOpNoLine || (op == SpvOpExtInst && words[3] == m->debug_set);
}

/* An instruction's operands lie in the reader's copy of the words, at the same place. */
static bool place(const struct sl_module *m, const struct sl_inst **at, const struct sl_inst *inst)
{
    const uintptr_t copy = (uintptr_t)(m->preamble.items[0]->args - 1 - SL_HEADER_WORDS);
    const size_t offset =
        ((uintptr_t)inst->args - copy) / sizeof *inst->args - 1 - !!inst->type - !!inst->id;
    if (offset >= m->input_count || (m->input[offset] & SpvOpCodeMask) != inst->op)
        return false;
    at[offset] = inst;
    return true;
}

static bool place_each(const struct sl_module *m, const struct sl_inst **at,
                       const sl_inst_list *list)
{
    sl_for_each_value (const struct sl_inst *inst, *list)
        if (!place(m, at, inst))
            return false;
    return true;
}

/* By word: the instruction that starts there. NULL if some instruction is not in the words. */
static const struct sl_inst **place_all(struct sl_arena *arena, const struct sl_module *m)
{
    const struct sl_inst **at = sl_zeroed(arena, const struct sl_inst *, m->input_count);
    bool are_placed = m->preamble.count && m->preamble.items[0]->op == SpvOpCapability &&
                      place_each(m, at, &m->preamble) && place_each(m, at, &m->globals) &&
                      place_each(m, at, &m->records);
    for (uint32_t i = 0; are_placed && i < m->notes.count; i++)
        are_placed = place(m, at, &m->notes.items[i]);
    for (uint32_t i = 0; are_placed && i < m->code.count; i++)
        are_placed = place(m, at, &m->code.items[i]);
    return are_placed ? at : NULL;
}

static bool number_stage(struct sl_planner *p, struct sl_planned_stage *s,
                         struct sl_plan_stage *planned, sl_words *offsets)
{
    const struct sl_module *m = s->m;
    const uint32_t base = (uint32_t)p->plan->word_count;
    const struct sl_inst **at = place_all(p->scratch, m);
    s->node_of = sl_zeroed(p->scratch, uint32_t, m->ids.count);
    s->code_nodes = sl_zeroed(p->scratch, uint32_t, m->code.count);
    *planned = (struct sl_plan_stage){.kind = m->stage, .first = p->insts.count};
    for (uint32_t word = 0; at && word < m->input_count;
         word += word ? m->input[word] >> SpvWordCountShift : SL_HEADER_WORDS) {
        const struct sl_inst *inst = at[word];
        if (word && !inst && !is_line(m, m->input + word))
            return false;
        if (inst && inst->id)
            s->node_of[inst->id] = p->insts.count;
        if (inst && inst >= m->code.items && inst < m->code.items + m->code.count)
            s->code_nodes[sl_index(m, inst)] = p->insts.count;
        else if (inst)
            planned->first_code = p->insts.count + 1;
        sl_push(p->scratch, p->insts, inst);
        sl_push(p->scratch, *offsets, base + word);
    }
    planned->end = p->insts.count;
    p->plan->word_count += m->input_count;
    return at && p->plan->word_count < SL_NONE / 2;
}

static uint32_t global_block(const struct sl_planned_stage *s, uint32_t block)
{
    return block == SL_NONE ? SL_NONE : s->first_block + block;
}

/* A variant takes the blocks in one walk, so only a loop may lead back. */
static bool add_block(struct sl_planner *p, const struct sl_planned_stage *s, uint32_t b)
{
    const struct sl_cfg *cfg = s->cfg;
    const struct sl_block *block = &cfg->blocks[b];
    const struct sl_inst *end = sl_terminator(cfg, b);
    struct sl_plan *plan = p->plan;
    struct sl_plan_block planned = {
        .label = s->code_nodes[block->first],
        .last = s->code_nodes[block->last],
        .merge = global_block(s, block->merge),
        .again = global_block(s, block->again),
        .heads = global_block(s, block->heads),
        .first_target = plan->targets.count,
        .case_words = (uint8_t)(end->op == SpvOpSwitch ? sl_words_per_case(s->m, end) - 1 : 0),
        .is_knotted = sl_is_loop(block) || (block->in_continue && block->merge == SL_NONE),
        .is_dead_end = !block->reachable && block->heads != SL_NONE &&
                       cfg->blocks[block->heads].merge == b && end->op == SpvOpUnreachable};
    bool is_in_order = (block->reachable || planned.is_dead_end) &&
                       (block->merge == SL_NONE ||
                        (block->merge > b && s->code_nodes[block->last - 1] + 1 == planned.last));
    for (uint32_t i = 0; i < sl_target_count(s->m, end); i++) {
        const uint32_t target = sl_block_named(cfg, *sl_target(s->m, end, i));
        const uint32_t left = cfg->blocks[target].heads;
        is_in_order &= target > b || sl_is_loop(&cfg->blocks[target]);
        if (left < b && cfg->blocks[left].merge == target &&
            (block->parent != left || block->merge != SL_NONE || end->op != SpvOpBranch))
            plan->blocks.items[s->first_block + left].is_knotted = true;
        sl_push(p->result, plan->targets, s->first_block + target);
    }
    planned.end_target = plan->targets.count;
    for (uint32_t node = planned.label; node <= planned.last; node++)
        plan->nodes[node].block = plan->blocks.count;
    sl_push(p->result, plan->blocks, planned);
    return is_in_order || !cfg->functions[block->function].height;
}

static bool add_functions(struct sl_planner *p, struct sl_planned_stage *s)
{
    struct sl_plan *plan = p->plan;
    const struct sl_cfg *cfg = s->cfg = sl_build_cfg(s->m);
    s->first_block = plan->blocks.count;
    s->first_function = plan->functions.count;
    for (uint32_t f = 0; f < cfg->function_count; f++) {
        const struct sl_function *function = &cfg->functions[f];
        sl_push(p->result, plan->functions,
                (struct sl_plan_function){
                    s->code_nodes[function->first], s->code_nodes[function->last] + 1,
                    s->first_block + function->first_block, s->first_block + function->end_block,
                    function->is_entry});
    }
    for (uint32_t i = cfg->callees_first.count; i--;)
        sl_push(p->result, plan->callers_first, s->first_function + cfg->callees_first.items[i]);
    sl_reserve(p->result, plan->blocks, (size_t)plan->blocks.count + cfg->block_count);
    for (uint32_t b = 0; b < cfg->block_count; b++)
        if (!add_block(p, s, b))
            return false;
    return true;
}

static bool names_local(const struct sl_module *m, const sl_inst_list *list)
{
    sl_for_each_value (const struct sl_inst *inst, *list)
        sl_for_each_id (at, inst)
            if (sl_arg_def(m, inst, at)->flags & SL_LOCAL)
                return true;
    return false;
}

static bool can_plan(const struct sl_stage *stage)
{
    const struct sl_module *m = stage->m;
    bool can = !m->left_alone && !m->debug_has_literals;
    /* One read of such an input has to stay, for the rate at which the stage runs. */
    sl_for_each (struct sl_variable *variable, stage->sides[SL_INPUTS]->variables)
        can &= !(variable->qualifiers & SL_SAMPLE);
    return can && !names_local(m, &m->globals) && !names_local(m, &m->records);
}

static void make_nodes(struct sl_planner *p, const sl_words *offsets)
{
    struct sl_plan *plan = p->plan;
    uint32_t *words = sl_array(p->result, uint32_t, plan->word_count);
    plan->words = words;
    plan->node_count = p->insts.count;
    for (uint32_t i = 0; i < plan->stage_count; i++) {
        const struct sl_module *m = p->stages[i].m;
        words =
            (uint32_t *)memcpy(words, m->input, m->input_count * sizeof *words) + m->input_count;
        plan->node_count = sl_plan_contents(p, &p->stages[i], plan->node_count);
    }
    plan->root = plan->node_count++;
    p->declarations = plan->node_count++;
    plan->nodes = sl_array(p->result, struct sl_plan_node, plan->node_count + 1);
    plan->constants = sl_zeroed(p->result, uint64_t, p->insts.count);
    p->fates = sl_zeroed(p->scratch, uint8_t, p->insts.count);
    for (uint32_t n = 0; n <= plan->node_count; n++) {
        const struct sl_inst *inst = n < p->insts.count ? p->insts.items[n] : NULL;
        plan->nodes[n] = (struct sl_plan_node){
            .offset = n < p->insts.count ? offsets->items[n] : (uint32_t)plan->word_count,
            .id = inst ? inst->id : 0,
            .block = SL_NONE};
    }
}

static void sort_edges(struct sl_planner *p)
{
    struct sl_plan *plan = p->plan;
    plan->edges = sl_array(p->result, struct sl_plan_edge, p->edges.count);
    for (uint32_t i = 0; i < p->edges.count; i++)
        plan->nodes[p->edges.items[i].source].first_edge++;
    for (uint32_t n = 1; n <= plan->node_count; n++)
        plan->nodes[n].first_edge += plan->nodes[n - 1].first_edge;
    for (uint32_t i = p->edges.count; i--;)
        plan->edges[--plan->nodes[p->edges.items[i].source].first_edge] = p->edges.items[i].edge;
    for (uint32_t n = p->insts.count; n <= plan->node_count; n++)
        plan->nodes[n].first_pair = plan->pairs.count;
}

struct sl_plan *sl_make_plan(struct sl_stage *stages, uint32_t count)
{
    struct sl_context *context = stages->m->context;
    struct sl_planner p = {.plan = sl_zeroed(&context->result, struct sl_plan, 1),
                           .scratch = &context->scratch,
                           .result = &context->result,
                           .stages = sl_zeroed(&context->scratch, struct sl_planned_stage, count)};
    struct sl_plan *plan = p.plan;
    sl_words offsets = {0};
    plan->stages = sl_array(p.result, struct sl_plan_stage, count);
    plan->stage_count = count;
    sl_push(p.scratch, p.insts, NULL);
    sl_push(p.scratch, offsets, 0);
    for (uint32_t i = 0; i < count; i++) {
        p.stages[i] = (struct sl_planned_stage){.stage = &stages[i], .m = stages[i].m};
        if (!can_plan(&stages[i]) || !number_stage(&p, &p.stages[i], &plan->stages[i], &offsets))
            return NULL;
    }
    make_nodes(&p, &offsets);
    for (uint32_t i = 0; i < count; i++) {
        if (!add_functions(&p, &p.stages[i]) || !sl_plan_steps(&p, &p.stages[i], &plan->stages[i]))
            return NULL;
        sl_plan_edges(&p, &p.stages[i], &plan->stages[i]);
        sl_plan_interface(&p, &p.stages[i]);
    }
    sort_edges(&p);

    struct sl_variant any = sl_start_variant(context, plan);
    sl_mark_from(&any, p.declarations, SL_ALL_LANES);
    plan->first_marks = memcpy(sl_alloc(p.result, plan->node_count), any.marks, plan->node_count);
    return plan;
}
