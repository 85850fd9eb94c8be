/* Passes values through variables, so that blocks can be copied and their branches changed without
 * regard to phis or dominance. A pointer or handle cannot be stored, and is made again instead. */
#include "legalize/loops.h"

#include "ir/motion.h"

enum { LONGEST_RECIPE = 16 };

struct spiller {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    const uint32_t *regions;
    uint32_t *variables; /* by id */
    uint32_t id_count;
};

/* The variables come first: a store may be due at the very start of their block. */
void sl_spill_phis(struct sl_module *m, const struct sl_cfg *cfg, const bool *blocks)
{
    uint32_t *variables = sl_zeroed(&m->context->scratch, uint32_t, m->code.count);
    sl_for_each_inst (phi, m)
        if (phi->op == SpvOpPhi && blocks[sl_block_at(cfg, phi)])
            variables[sl_index(m, phi)] =
                sl_add_local(m, cfg, sl_block_at(cfg, phi), phi->type, true);
    sl_for_each_inst (phi, m) {
        const uint32_t variable = variables[sl_index(m, phi)];
        if (!variable)
            continue;
        for (uint32_t at = 0; at < phi->count; at += 2) {
            const uint32_t source = sl_block_named(cfg, phi->args[at + 1]);
            if (cfg->blocks[source].reachable)
                (void)sl_emit(m, sl_block_end(cfg, source), SpvOpStore, 0,
                              SL_ARGS(variable, phi->args[at]));
        }
        sl_rewrite(m, phi, SpvOpLoad, SL_ARGS(variable));
    }
    (void)sl_commit(m);
}

static bool is_foreign(const struct spiller *s, const struct sl_inst *value, uint32_t region)
{
    if (!(value->flags & SL_LOCAL) || !value->type || value->id >= s->id_count)
        return false;
    const uint32_t home = s->regions[sl_block_at(s->cfg, value)];
    return home && home != region && value->op != SpvOpFunction;
}

static bool is_made_again(const struct sl_module *m, const struct sl_inst *value)
{
    const uint32_t storage = sl_storage_of(m, value);
    return sl_is_handle(m, value) || (storage != SL_NONE && !sl_allows_pointer_values(m, storage));
}

static uint32_t variable_for(const struct spiller *s, const struct sl_inst *value)
{
    uint32_t *variable = &s->variables[value->id];
    if (!*variable) {
        const uint32_t block = sl_block_at(s->cfg, value);
        *variable = sl_add_local(s->m, s->cfg, block, value->type, true);
        const uint32_t after = SL_MAX(sl_index(s->m, value), s->cfg->blocks[block].last_phi) + 1;
        (void)sl_emit(s->m, &s->m->code.items[after], SpvOpStore, 0, SL_ARGS(*variable, value->id));
    }
    return *variable;
}

/* Without `before` it only sees to the stores, which have to be queued ahead of any load. */
static uint32_t fetch(const struct spiller *s, const struct sl_inst *before, uint32_t region,
                      uint32_t id, int depth)
{
    struct sl_module *m = s->m;
    const struct sl_inst *value = sl_def(m, id);
    uint32_t copy = 0;
    if (!is_foreign(s, value, region) || depth == LONGEST_RECIPE)
        return id;
    if (is_made_again(m, value)) {
        uint32_t *args = sl_array(&m->context->scratch, uint32_t, value->count);
        for (uint32_t at = 0; at < value->count; at++)
            args[at] = sl_is_id(value, at) ? fetch(s, before, region, value->args[at], depth + 1)
                                           : value->args[at];
        copy = before ? sl_emit(m, before, value->op, value->type, args, value->count) : id;
    } else {
        const uint32_t variable = variable_for(s, value);
        copy = before ? sl_emit(m, before, SpvOpLoad, value->type, SL_ARGS(variable)) : id;
    }
    if (before && sl_has_decoration(m, id, SpvDecorationNonUniform))
        sl_decorate(m, copy, SpvDecorationNonUniform, SL_NONE);
    return copy;
}

static void fetch_operands(const struct spiller *s, struct sl_inst *user, bool emits)
{
    const struct sl_cfg *cfg = s->cfg;
    sl_for_each_id (at, user) {
        const bool is_entry = user->op == SpvOpPhi && at % 2 == 0;
        const uint32_t block =
            is_entry ? sl_block_named(cfg, user->args[at + 1]) : sl_block_at(cfg, user);
        if (!is_foreign(s, sl_arg_def(s->m, user, at), s->regions[block]))
            continue;
        if (user->flags & SL_DEBUG) {
            sl_kill(s->m, user);
            return;
        }
        const struct sl_inst *before =
            is_entry || (user->flags & SL_TERMINATOR) ? sl_block_end(cfg, block) : user;
        sl_set_operand(s->m, user, at,
                       fetch(s, emits ? before : NULL, s->regions[block], user->args[at], 0));
    }
}

void sl_spill_between_regions(struct sl_module *m, const struct sl_cfg *cfg,
                              const uint32_t *regions)
{
    const struct spiller s = {.m = m,
                              .cfg = cfg,
                              .regions = regions,
                              .variables = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count),
                              .id_count = m->ids.count};
    for (int emits = 0; emits < 2; emits++)
        sl_for_each_inst (inst, m)
            fetch_operands(&s, inst, emits);
    (void)sl_commit(m);
}
