/* Unroll the loops that keep a resource, an offset or an interpolated input from being known.
 *
 * Any loop with a known greatest count will do, whatever its hints say, and whatever breaks,
 * continues, returns and inner loops it has. Values that cross its bounds go through variables
 * first. Each iteration then becomes
 *
 *     if (goes_on) {
 *         loop { the body; each way to the continue target sets goes_on, and breaks }
 *         if (goes_on) { the continue construct; its back edge sets goes_on }
 *     }
 *
 * with the counters as constants, so the same blocks run in the same order. The ordinary passes
 * remove the flag and the inner loop, unless the body breaks or continues by a run-time value.
 */
#include "legalize/legalize.h"

#include "edit/clone.h"
#include "legalize/loops.h"

enum { MOST_TRIPS = 1 << 16, MOST_ADDED = 1 << 20 };

struct loop {
    uint32_t label; /* of its header */
    uint32_t flag;
    struct sl_trips trips;
    sl_words blocks[2]; /* of its body, and of its continue construct */
};

struct unroller {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    SL_VECTOR(struct loop) loops;
    uint32_t *regions; /* by block: 0, or 1 + twice its loop + whether it continues that */
    struct sl_cloner cloner;
    uint32_t bool_type;
};

/* One copy of a part of a loop. */
struct copy {
    const struct loop *loop;
    const struct sl_inst *header;
    const uint32_t *values; /* of the header's phis */
    uint32_t onward, merge; /* the old labels that end the part, by going on and by leaving */
    uint32_t exit;          /* the new label for both */
};

/* 0 if it has a shape that cannot be copied. */
static uint32_t size_of(const struct sl_cfg *cfg, uint32_t header)
{
    uint32_t size = 0;
    for (uint32_t b = header; b < cfg->functions[cfg->blocks[header].function].end_block; b++) {
        if (!sl_is_within(cfg, b, header))
            continue;
        size += cfg->blocks[b].last - cfg->blocks[b].first + 1;
        sl_for_each_target (target, cfg, b)
            if (sl_terminator(cfg, b)->op == SpvOpSwitch && cfg->blocks[target].heads == header)
                return 0;
    }
    return size;
}

/* An inner loop waits until the one around it has been copied, which may settle its count. */
static void choose(struct unroller *u, struct sl_view *view)
{
    const struct sl_graph *graph = sl_graph_of(view);
    const bool *is_culpable = sl_find_culpable_loops(view);
    bool *is_taken = sl_zeroed(&u->m->context->scratch, bool, u->cfg->block_count);
    uint32_t room = MOST_ADDED - SL_MIN(u->m->code.count, MOST_ADDED);
    for (uint32_t b = 0; b < u->cfg->block_count; b++) {
        const uint32_t parent = u->cfg->blocks[b].parent;
        is_taken[b] = parent != SL_NONE && is_taken[parent];
        const uint32_t size = is_culpable[b] && !is_taken[b] ? size_of(u->cfg, b) : 0;
        struct loop loop = {.label = sl_label(u->cfg, b)->id};
        if (!size ||
            !sl_count_trips(u->m, u->cfg, graph, b, SL_MIN(MOST_TRIPS, room / size), &loop.trips))
            continue;
        room -= size * loop.trips.count;
        is_taken[b] = true;
        sl_push(&u->m->context->scratch, u->loops, loop);
    }
}

static void spill_phis(struct unroller *u)
{
    bool *blocks = sl_zeroed(&u->m->context->scratch, bool, u->cfg->block_count);
    sl_for_each (struct loop *loop, u->loops) {
        const uint32_t header = sl_block_named(u->cfg, loop->label);
        blocks[header] = true;
        blocks[u->cfg->blocks[header].merge] = blocks[u->cfg->blocks[header].again] = true;
        loop->flag = sl_add_local(u->m, u->cfg, header, u->bool_type, true);
    }
    sl_spill_phis(u->m, u->cfg, blocks);
    u->cfg = sl_build_cfg(u->m);
}

static void find_regions(struct unroller *u)
{
    const struct sl_cfg *cfg = u->cfg;
    const struct sl_graph *graph = sl_block_graph(cfg);
    u->regions = sl_zeroed(&u->m->context->scratch, uint32_t, cfg->block_count);
    for (uint32_t i = 0; i < u->loops.count; i++) {
        struct loop *loop = &u->loops.items[i];
        const uint32_t header = sl_block_named(cfg, loop->label);
        const uint32_t again = cfg->blocks[header].again;
        for (uint32_t b = 0; b < cfg->block_count; b++) {
            if (!sl_is_within(cfg, b, header))
                continue;
            uint32_t reached = b; /* an unreachable block belongs with its header */
            while (!cfg->blocks[reached].reachable)
                reached = cfg->blocks[reached].heads;
            const bool continues = again != header && sl_dominates(graph, again, reached);
            u->regions[b] = 1 + 2 * i + continues;
            sl_push(&u->m->context->scratch, loop->blocks[continues], b);
        }
    }
}

static uint32_t append(struct unroller *u, const struct sl_inst *near, uint32_t op, uint32_t type,
                       const uint32_t *args, uint32_t count)
{
    return sl_append_new(&u->cloner, near, op, type, type ? sl_new_id(u->m) : 0, args, count)->id;
}

static void append_label(struct unroller *u, const struct copy *copy, uint32_t label)
{
    (void)sl_append_new(&u->cloner, copy->header, SpvOpLabel, 0, label, NULL, 0);
}

static void set_flag(struct unroller *u, const struct copy *copy, uint32_t value)
{
    (void)append(u, copy->header, SpvOpStore, 0, SL_ARGS(copy->loop->flag, value));
}

/* Ends the block with an if on the flag, and starts its arm by clearing that. */
static void open_if(struct unroller *u, const struct copy *copy, uint32_t merge, uint32_t next)
{
    const uint32_t arm = sl_new_id(u->m);
    const uint32_t flag = append(u, copy->header, SpvOpLoad, u->bool_type, &copy->loop->flag, 1);
    (void)append(u, copy->header, SpvOpSelectionMerge, 0,
                 SL_ARGS(merge, SpvSelectionControlMaskNone));
    (void)append(u, copy->header, SpvOpBranchConditional, 0, SL_ARGS(flag, arm, merge));
    append_label(u, copy, arm);
    set_flag(u, copy, sl_scalar_constant(u->m, u->bool_type, 0));
    (void)append(u, copy->header, SpvOpBranch, 0, SL_ARGS(next));
}

/* Whether that branch takes the way on, as a value; 0 if it has none. */
static uint32_t goes_on(struct unroller *u, const struct copy *copy, const struct sl_inst *branch)
{
    if (branch->op == SpvOpBranch)
        return branch->args[0] == copy->onward ? sl_scalar_constant(u->m, u->bool_type, 1) : 0;
    if (branch->op != SpvOpBranchConditional)
        return 0;
    const uint32_t condition = sl_mapped(&u->cloner, branch->args[0]);
    if (branch->args[2] != copy->onward)
        return branch->args[1] == copy->onward ? condition : 0;
    return branch->args[1] == copy->onward
               ? sl_scalar_constant(u->m, u->bool_type, 1)
               : append(u, branch, SpvOpLogicalNot, u->bool_type, &condition, 1);
}

/* `spare` is the continue target, never reached, that the copy of the header names. */
static void copy_block_end(struct unroller *u, const struct copy *copy, uint32_t b, uint32_t spare)
{
    struct sl_cloner *c = &u->cloner;
    const struct sl_inst *branch = sl_terminator(u->cfg, b);
    const uint32_t flag = goes_on(u, copy, branch);
    const uint32_t count = branch->op == SpvOpSwitch ? 0 : sl_target_count(u->m, branch);
    uint32_t exits = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t target = *sl_target(u->m, branch, i);
        exits |= (uint32_t)(target == copy->onward || target == copy->merge) << i;
    }
    if (flag)
        set_flag(u, copy, flag);
    if (sl_label(u->cfg, b) == copy->header)
        (void)append(u, branch, SpvOpLoopMerge, 0,
                     SL_ARGS(copy->exit, spare, SpvLoopControlMaskNone));
    else if (sl_is_merge(branch - 1) && exits != 3)
        (void)sl_append_clone(c, branch - 1);

    if (exits == 3) {
        (void)append(u, branch, SpvOpBranch, 0, &copy->exit, 1);
        return;
    }
    struct sl_inst *clone = sl_append_clone(c, branch);
    if (exits)
        *sl_target(u->m, clone, exits >> 1) = copy->exit;
}

static uint32_t known_value(const struct copy *copy, uint32_t id)
{
    for (uint32_t i = 0; i < copy->loop->trips.phis.count; i++)
        if (copy->loop->trips.phis.items[i] == id)
            return copy->values[i];
    return 0;
}

static void copy_blocks(struct unroller *u, const struct copy *copy, const sl_words *blocks,
                        uint32_t spare)
{
    struct sl_cloner *c = &u->cloner;
    for (uint32_t i = 0; i < blocks->count; i++) {
        const struct sl_inst *label = sl_label(u->cfg, blocks->items[i]);
        for (const struct sl_inst *inst = label; inst < sl_block_end(u->cfg, blocks->items[i]);
             inst++) {
            const uint32_t value = label == copy->header ? known_value(copy, inst->id) : 0;
            if (value)
                (void)sl_append_new(c, inst, SpvOpCopyObject, inst->type, sl_mapped(c, inst->id),
                                    &value, 1);
            else
                (void)sl_append_clone(c, inst);
        }
        copy_block_end(u, copy, blocks->items[i], spare);
    }
}

/* Starts in an open block, and leaves another open. */
static void copy_iteration(struct unroller *u, struct copy copy)
{
    struct sl_cloner *c = &u->cloner;
    const struct sl_cfg *cfg = u->cfg;
    const sl_words *blocks = copy.loop->blocks;
    const struct sl_block *header = &cfg->blocks[sl_block_at(cfg, copy.header)];
    const uint32_t after = sl_new_id(u->m);
    const uint32_t spare = sl_new_id(u->m);
    for (uint32_t part = 0; part < 2; part++)
        for (uint32_t i = 0; i < blocks[part].count; i++)
            sl_rename(c, sl_label(cfg, blocks[part].items[i]),
                      sl_terminator(cfg, blocks[part].items[i]));

    open_if(u, &copy, after, sl_mapped(c, copy.header->id));
    copy.onward = sl_label(cfg, header->again)->id;
    copy.exit = sl_new_id(u->m);
    copy_blocks(u, &copy, &blocks[0], spare);
    append_label(u, &copy, spare);
    (void)append(u, copy.header, SpvOpBranch, 0, SL_ARGS(sl_mapped(c, copy.header->id)));
    append_label(u, &copy, copy.exit);

    if (blocks[1].count) {
        copy.exit = sl_new_id(u->m);
        open_if(u, &copy, copy.exit, sl_mapped(c, copy.onward));
        copy.onward = copy.header->id;
        copy_blocks(u, &copy, &blocks[1], 0);
        append_label(u, &copy, copy.exit);
    }
    (void)append(u, copy.header, SpvOpBranch, 0, &after, 1);
    append_label(u, &copy, after);
}

static void unroll(struct unroller *u, const struct loop *loop)
{
    const struct sl_block *header = &u->cfg->blocks[sl_block_named(u->cfg, loop->label)];
    struct copy copy = {.loop = loop,
                        .header = sl_def(u->m, loop->label),
                        .merge = sl_label(u->cfg, header->merge)->id};
    append_label(u, &copy, loop->label);
    set_flag(u, &copy, sl_scalar_constant(u->m, u->bool_type, 1));
    for (uint32_t trip = 0; trip < loop->trips.count; trip++) {
        if (loop->trips.phis.count)
            copy.values = &loop->trips.values.items[(size_t)trip * loop->trips.phis.count];
        copy_iteration(u, copy);
    }
    (void)append(u, copy.header, SpvOpBranch, 0, &copy.merge, 1);
}

bool sl_unroll_for_legality(struct sl_view *view)
{
    struct sl_module *m = view->m;
    struct unroller u = {.m = m, .cfg = sl_cfg_of(view)};
    if (u.cfg->has_stray_blocks)
        return false;
    choose(&u, view);
    if (!u.loops.count)
        return false;
    u.bool_type = sl_intern(m, SpvOpTypeBool, 0, NULL, 0);
    spill_phis(&u);
    find_regions(&u);
    sl_spill_between_regions(m, u.cfg, u.regions);
    u.cfg = sl_build_cfg(m);

    u.cloner = sl_start_cloner(m);
    sl_for_each_inst (inst, m) {
        const uint32_t region = u.regions[sl_block_at(u.cfg, inst)];
        if (!region || inst->op == SpvOpFunctionEnd)
            (void)sl_append_same(&u.cloner, inst);
        else if (inst->id == u.loops.items[(region - 1) / 2].label)
            unroll(&u, &u.loops.items[(region - 1) / 2]);
    }
    sl_set_code(m, u.cloner.code.items, u.cloner.code.count);
    return true;
}
