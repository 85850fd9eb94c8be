/* Mends phis after a change to branches, and removes the blocks that nothing reaches.
 *
 * A reachable header still needs its merge block and continue target. They stay
 * in canonical form: a lone OpUnreachable, and a lone branch to the header. No
 * reachable instruction but a phi can use a value of an unreachable block.
 */
#include "edit/blocks.h"

struct source {
    uint32_t block, next;
};

struct sources {
    struct source *entries; /* the first is unused */
    uint32_t *first;        /* by block */
    uint32_t count;
};

static void add_source(struct sources *sources, uint32_t from, uint32_t to)
{
    if (sources->first[to] && sources->entries[sources->first[to]].block == from)
        return;
    sources->entries[++sources->count] = (struct source){from, sources->first[to]};
    sources->first[to] = sources->count;
}

static bool is_continue_target(const struct sl_cfg *cfg, uint32_t b)
{
    return cfg->blocks[b].heads != SL_NONE && cfg->blocks[cfg->blocks[b].heads].again == b;
}

static struct sources find_sources(const struct sl_cfg *cfg)
{
    struct sl_arena *scratch = &cfg->m->context->scratch;
    struct sources sources = {
        sl_array(scratch, struct source, cfg->first_edge[cfg->block_count] + cfg->block_count + 1),
        sl_zeroed(scratch, uint32_t, cfg->block_count), 0};
    for (uint32_t b = cfg->block_count; b--;) {
        if (cfg->blocks[b].reachable)
            sl_for_each_target (target, cfg, b)
                add_source(&sources, b, target);
        else if (is_continue_target(cfg, b))
            add_source(&sources, b, cfg->blocks[b].heads);
    }
    return sources;
}

/* Entries keep their order, and those for new branches follow. `lacks_entry` is by block, and all
 * false before and after. */
static void repair_phi(struct sl_module *m, const struct sl_cfg *cfg, const struct sources *sources,
                       struct sl_inst *phi, bool *lacks_entry)
{
    struct sl_arena *scratch = &m->context->scratch;
    const struct sl_mark mark = sl_mark(scratch);
    const uint32_t first = sources->first[sl_block_at(cfg, phi)];
    sl_words entries = {0};
    for (uint32_t i = first; i; i = sources->entries[i].next)
        lacks_entry[sources->entries[i].block] = true;

    for (uint32_t at = 0; at < phi->count; at += 2) {
        const uint32_t from = sl_block_named(cfg, phi->args[at + 1]);
        if (!lacks_entry[from])
            continue;
        lacks_entry[from] = false;
        sl_push(scratch, entries, cfg->blocks[from].reachable ? phi->args[at] : phi->id);
        sl_push(scratch, entries, phi->args[at + 1]);
    }
    for (uint32_t i = first; i; i = sources->entries[i].next) {
        const uint32_t from = sources->entries[i].block;
        if (!lacks_entry[from])
            continue;
        lacks_entry[from] = false;
        sl_push(scratch, entries, cfg->blocks[from].reachable ? sl_zero(m, phi->type) : phi->id);
        sl_push(scratch, entries, sl_label(cfg, from)->id);
    }
    if (entries.count != phi->count ||
        (entries.count && memcmp(entries.items, phi->args, entries.count * sizeof *phi->args) != 0))
        sl_rewrite(m, phi, SpvOpPhi, entries.items, entries.count);
    sl_rewind(scratch, mark);
}

static void empty_block(struct sl_module *m, const struct sl_cfg *cfg, uint32_t b)
{
    const uint32_t header = cfg->blocks[b].heads;
    struct sl_inst *end = sl_terminator(cfg, b);
    for (struct sl_inst *inst = sl_label(cfg, b) + (header != SL_NONE); inst < end; inst++)
        sl_kill(m, inst);
    if (header == SL_NONE)
        sl_kill(m, end);
    else if (!is_continue_target(cfg, b) && end->op != SpvOpUnreachable)
        sl_rewrite(m, end, SpvOpUnreachable, NULL, 0);
    else if (is_continue_target(cfg, b))
        sl_rewrite(m, end, SpvOpBranch, SL_ARGS(sl_label(cfg, header)->id));
}

bool sl_repair_control_flow(struct sl_module *m, const struct sl_cfg *cfg)
{
    const struct sources sources = find_sources(cfg);
    bool *lacks_entry = sl_zeroed(&m->context->scratch, bool, cfg->block_count);
    for (const struct sl_block *block = cfg->blocks; block < cfg->blocks + cfg->block_count;
         block++)
        for (uint32_t at = block->first + 1; at <= block->last_phi && block->reachable; at++)
            if (m->code.items[at].op == SpvOpPhi)
                repair_phi(m, cfg, &sources, &m->code.items[at], lacks_entry);
    for (uint32_t b = 0; cfg->has_stray_blocks && b < cfg->block_count; b++)
        if (!cfg->blocks[b].reachable)
            empty_block(m, cfg, b);
    const bool is_ordered = sl_blocks_are_in_order(cfg);
    const bool changed = sl_commit(m);
    if (!is_ordered)
        sl_order_blocks(m);
    return changed || !is_ordered;
}

uint32_t sl_add_local(struct sl_module *m, const struct sl_cfg *cfg, uint32_t block, uint32_t type,
                      bool is_zeroed)
{
    const struct sl_function *function = &cfg->functions[cfg->blocks[block].function];
    const bool is_set = is_zeroed && (sl_def(m, type)->flags & SL_PLAIN);
    const uint32_t args[] = {SpvStorageClassFunction, is_set ? sl_zero(m, type) : 0};
    const uint32_t variable =
        sl_emit(m, sl_label(cfg, function->first_block) + 1, SpvOpVariable,
                sl_pointer_type(m, SpvStorageClassFunction, type), args, 1U + is_set);
    if (sl_def(m, type)->op == SpvOpTypePointer)
        sl_decorate(m, variable, SpvDecorationAliasedPointer, SL_NONE);
    return variable;
}
