/* Unroll a small loop with a known count, if that makes an index constant.
 *
 * A constant index lets a variable be split, and a varying be narrowed. The loop
 * has to test in its header and have no break, continue or inner loop; each
 * iteration is then a copy of its blocks, in the same order. DontUnroll is
 * respected, and -Os unrolls only what runs at most once.
 */
#include "simplify/simplify.h"

#include "edit/clone.h"
#include "ir/evaluate.h"
#include "ir/pointers.h"

enum { MOST_TRIPS = 16, MOST_COPIED = 320, DEEPEST = 4 };

struct loop {
    uint32_t header, end; /* its blocks */
    uint32_t latch;
    uint32_t trips;
};

/* An induction variable and its value in one iteration. */
struct counter {
    const struct sl_inst *phi;
    uint64_t bits;
};

static bool value_of(const struct sl_module *m, const struct counter *counter, uint32_t id,
                     int depth, uint64_t *bits)
{
    const struct sl_inst *inst = sl_def(m, id);
    struct sl_operation operation;
    uint64_t operands[SL_MOST_OPERANDS] = {0};
    *bits = counter->bits;
    if (inst->leaves != 1)
        return false;
    if (inst == counter->phi || sl_constant_leaf(m, inst, 0, bits))
        return true;
    if (depth == DEEPEST || !sl_as_operation(m, inst, &operation))
        return false;
    for (uint32_t i = 0; i < operation.count; i++)
        if (!value_of(m, counter, inst->args[operation.first + i], depth + 1, &operands[i]))
            return false;
    return sl_evaluate(&operation, operands, bits);
}

/* Of a phi in the header: its value from before the loop, or from the latch. */
static uint32_t entry_of(const struct sl_cfg *cfg, const struct loop *loop,
                         const struct sl_inst *phi, bool from_latch)
{
    const bool latch_first = phi->args[1] == sl_label(cfg, loop->latch)->id;
    return phi->args[latch_first == from_latch ? 0 : 2];
}

static bool is_inside(const struct loop *loop, uint32_t block)
{
    return block > loop->header && block < loop->end;
}

/* The loop's blocks have to follow its header, with one way round and one way out. */
static bool find_blocks(const struct sl_cfg *cfg, struct loop *loop)
{
    const struct sl_block *header = &cfg->blocks[loop->header];
    uint32_t ways_round = 0;
    for (loop->end = loop->header + 1; loop->end < cfg->block_count; loop->end++) {
        const struct sl_block *block = &cfg->blocks[loop->end];
        if (block->parent != loop->header && !is_inside(loop, block->parent))
            break;
        if (sl_is_loop(block) || !block->reachable || block->last - header->first > MOST_COPIED)
            return false;
    }
    loop->latch = SL_NONE;
    for (uint32_t b = loop->header; b < loop->end; b++) {
        const bool only_jumps =
            sl_terminator(cfg, b)->op == SpvOpBranch && cfg->blocks[b].parent == loop->header;
        sl_for_each_target (target, cfg, b) {
            if (target == loop->header && only_jumps)
                loop->latch = b;
            else if (!is_inside(loop, target) && (b != loop->header || target != header->merge))
                return false;
            if (target == header->again)
                ways_round += only_jumps || b == loop->header ? 1 : 2;
        }
    }
    return loop->latch != SL_NONE && ways_round == 1;
}

static bool count_trips(const struct sl_cfg *cfg, struct loop *loop, const struct sl_inst *phi)
{
    const struct sl_module *m = cfg->m;
    const uint32_t condition = sl_terminator(cfg, loop->header)->args[0];
    const bool leaves_if =
        cfg->targets[cfg->first_edge[loop->header]] == cfg->blocks[loop->header].merge;
    struct counter counter = {phi, 0};
    if (!sl_constant_leaf(m, sl_def(m, entry_of(cfg, loop, phi, false)), 0, &counter.bits))
        return false;
    for (loop->trips = 0; loop->trips <= MOST_TRIPS; loop->trips++) {
        uint64_t bits = 0;
        if (!value_of(m, &counter, condition, 0, &bits))
            return false;
        if (bits == leaves_if)
            return true;
        if (!value_of(m, &counter, entry_of(cfg, loop, phi, true), 0, &bits))
            return false;
        counter.bits = bits;
    }
    return false;
}

/* The first index of a chain that is worth making constant: a vertex is not. */
static uint32_t first_useful_index(const struct sl_stage *stage, const struct sl_inst *chain)
{
    const struct sl_inst *base = sl_base_of(stage->m, chain->id);
    const uint32_t storage = base->op == SpvOpVariable ? base->args[SL_STORAGE] : SL_NONE;
    if (storage == SpvStorageClassFunction)
        return 1;
    if (storage != SpvStorageClassInput && storage != SpvStorageClassOutput)
        return SL_NONE;
    const struct sl_interface *interface =
        stage->sides[storage == SpvStorageClassInput ? SL_INPUTS : SL_OUTPUTS];
    sl_for_each (const struct sl_variable *variable, interface->variables)
        if (variable->id == base->id && !variable->is_builtin)
            return 1U + (variable->arrayed && chain->args[0] == base->id);
    return SL_NONE;
}

static bool frees_an_index(const struct sl_stage *stage, const struct sl_cfg *cfg,
                           const struct loop *loop, const struct sl_inst *phi)
{
    const struct counter counter = {phi, 0};
    const struct sl_inst *end = sl_terminator(cfg, loop->end - 1);
    for (const struct sl_inst *inst = phi; inst < end; inst++) {
        uint64_t bits = 0;
        for (uint32_t at = sl_is_chain(inst) ? first_useful_index(stage, inst) : SL_NONE;
             at < inst->count; at++)
            if ((sl_arg_def(cfg->m, inst, at)->flags & SL_LOCAL) &&
                value_of(cfg->m, &counter, inst->args[at], 0, &bits))
                return true;
    }
    return false;
}

static bool should_unroll(const struct sl_stage *stage, const struct sl_cfg *cfg, struct loop *loop)
{
    const struct sl_inst *branch = sl_terminator(cfg, loop->header);
    const uint32_t *targets = &cfg->targets[cfg->first_edge[loop->header]];
    const uint32_t merge = cfg->blocks[loop->header].merge;
    if (!sl_is_loop(&cfg->blocks[loop->header]) || branch->op != SpvOpBranchConditional ||
        (branch[-1].args[2] & SpvLoopControlDontUnrollMask) ||
        (targets[0] == merge) == (targets[1] == merge) || !find_blocks(cfg, loop))
        return false;

    uint32_t size = 0;
    for (const struct sl_inst *inst = sl_label(cfg, loop->header);
         inst < sl_terminator(cfg, loop->end - 1); inst++) {
        size += !(inst->flags & SL_DEBUG);
        if (inst < branch && inst->op == SpvOpPhi && inst->count != 4)
            return false;
    }
    for (const struct sl_inst *phi = sl_label(cfg, loop->header); phi < branch; phi++)
        if (phi->op == SpvOpPhi && count_trips(cfg, loop, phi))
            return loop->trips <= 1 ||
                   (stage->limits.may_grow && size * loop->trips <= MOST_COPIED &&
                    frees_an_index(stage, cfg, loop, phi));
    return false;
}

/* Appends the header under that label, with its phis as copies of `carried`. */
static void append_header(struct sl_cloner *c, const struct sl_cfg *cfg, const struct loop *loop,
                          uint32_t label, const uint32_t *carried, uint32_t next)
{
    const struct sl_inst *first = sl_label(cfg, loop->header);
    const struct sl_inst *branch = sl_terminator(cfg, loop->header);
    (void)sl_append_new(c, first, SpvOpLabel, 0, label, NULL, 0);
    for (const struct sl_inst *inst = first + 1; inst < branch - 1; inst++) {
        if (inst->op == SpvOpPhi)
            (void)sl_append_new(c, inst, SpvOpCopyObject, inst->type, sl_mapped(c, inst->id),
                                &carried[inst - first], 1);
        else
            (void)sl_append_clone(c, inst);
    }
    (void)sl_append_new(c, branch, SpvOpBranch, 0, 0, SL_ARGS(sl_mapped(c, next)));
}

static void carry(const struct sl_cloner *c, const struct sl_cfg *cfg, const struct loop *loop,
                  bool from_latch, uint32_t *carried)
{
    const struct sl_inst *first = sl_label(cfg, loop->header);
    for (const struct sl_inst *phi = first; phi < sl_terminator(cfg, loop->header); phi++)
        if (phi->op == SpvOpPhi)
            carried[phi - first] = sl_mapped(c, entry_of(cfg, loop, phi, from_latch));
}

/* The first copy of the header keeps its label, and the last keeps its values' ids. */
static void unroll(struct sl_cloner *c, const struct sl_cfg *cfg, const struct loop *loop)
{
    const struct sl_inst *first = sl_label(cfg, loop->header);
    const struct sl_inst *branch = sl_terminator(cfg, loop->header);
    const struct sl_inst *last = sl_terminator(cfg, loop->end - 1);
    struct sl_inst *merge = sl_label(cfg, cfg->blocks[loop->header].merge);
    uint32_t *carried = sl_array(&c->m->context->scratch, uint32_t, branch - first);
    uint32_t label = first->id;

    carry(c, cfg, loop, false, carried);
    for (uint32_t trip = 0; trip < loop->trips; trip++) {
        sl_rename(c, first + 1, last);
        c->map[first->id] = label;
        append_header(c, cfg, loop, label, carried,
                      branch->args[branch->args[1] == merge->id ? 2 : 1]);
        label = sl_new_id(c->m);
        for (const struct sl_inst *inst = branch + 1; inst <= last; inst++) {
            struct sl_inst *copy = sl_append_clone(c, inst);
            if (inst == sl_terminator(cfg, loop->latch))
                copy->args[0] = label;
        }
        carry(c, cfg, loop, true, carried);
    }
    for (const struct sl_inst *inst = first; inst <= last; inst++)
        c->map[inst->id] = 0;
    append_header(c, cfg, loop, label, carried, merge->id);

    for (struct sl_inst *phi = merge; !(phi->flags & SL_TERMINATOR); phi++)
        for (uint32_t at = 1; phi->op == SpvOpPhi && at < phi->count; at += 2)
            if (phi->args[at] == first->id)
                phi->args[at] = label;
}

bool sl_unroll_loops(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!sl_count_of(m, SpvOpLoopMerge))
        return false;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    struct sl_cloner cloner = {0};
    uint32_t copied = 0;
    for (uint32_t b = 0; cfg->has_choices && b < cfg->block_count; b++) {
        struct loop loop = {.header = b};
        if (!cfg->blocks[b].reachable || !should_unroll(view->stage, cfg, &loop))
            continue;
        if (!cloner.m)
            cloner = sl_start_cloner(m);
        while (copied < cfg->blocks[b].first)
            (void)sl_append_same(&cloner, &m->code.items[copied++]);
        unroll(&cloner, cfg, &loop);
        b = loop.end - 1;
        copied = cfg->blocks[b].last + 1;
    }
    if (!cloner.m)
        return false;
    while (copied < m->code.count)
        (void)sl_append_same(&cloner, &m->code.items[copied++]);
    sl_set_code(m, cloner.code.items, cloner.code.count);
    return true;
}
