/* Keeps the dead lanes of a kept instruction from making its behaviour undefined.
 *
 * Once their code is gone they may hold anything: a float that no integer can hold, the
 * dividend that overflows, or a sum that wraps. So a conversion or signed division gets zeros in
 * them, and an instruction loses its promise not to wrap, which is only a hint.
 */
#include "eliminate/eliminate.h"

#include "ir/motion.h"

/* The lanes that every instance of it that runs has live. */
static sl_mask lanes_in_all(const struct sl_liveness *live, const struct sl_inst *inst)
{
    const struct sl_cfg *cfg = live->flow->cfg;
    sl_mask lanes = sl_first(inst->leaves);
    for (uint32_t i = live->active[cfg->blocks[sl_block_at(cfg, inst)].function]; i;
         i = live->earlier[i - 1])
        lanes = sl_and(lanes, sl_live_lanes(live, sl_node_of(live->flow, i - 1, inst)));
    return lanes;
}

/* Whether a lane is plainly a constant, which no pass will change. */
static bool is_constant_lane(const struct sl_module *m, const struct sl_inst *vector, uint32_t lane)
{
    const struct sl_inst *source = vector;
    if (vector->op == SpvOpVectorShuffle)
        source = sl_arg_def(
            m, vector, sl_arg(vector, SL_SHUFFLE_LANES + lane) >= sl_arg_def(m, vector, 0)->leaves);
    for (uint32_t at = 0; vector->op == SpvOpCompositeConstruct && at < vector->count; at++) {
        source = sl_arg_def(m, vector, at);
        if (lane < source->leaves)
            break;
        lane -= source->leaves;
    }
    return !(source->flags & SL_LOCAL);
}

static void mask(struct sl_module *m, struct sl_inst *inst, sl_mask live)
{
    const struct sl_inst *operand = sl_arg_def(m, inst, 0);
    uint32_t args[SL_SHUFFLE_LANES + 4] = {operand->id};
    bool is_safe = true;
    if (sl_type_of(m, operand)->op != SpvOpTypeVector || !(operand->flags & SL_PLAIN))
        return;
    for (uint32_t lane = 0; lane < operand->leaves; lane++) {
        is_safe &= sl_has(live, lane) || is_constant_lane(m, operand, lane);
        args[SL_SHUFFLE_LANES + lane] = sl_has(live, lane) ? lane : operand->leaves + lane;
    }
    if (is_safe)
        return;
    args[1] = sl_zero(m, operand->type);
    sl_set_operand(m, inst, 0,
                   sl_emit(m, inst, SpvOpVectorShuffle, operand->type, args,
                           SL_SHUFFLE_LANES + (uint32_t)operand->leaves));
}

void sl_mask_dead_lanes(struct sl_module *m, const struct sl_liveness *live)
{
    sl_for_each_value (const uint32_t at, live->partial)
        mask(m, &m->code.items[at], lanes_in_all(live, &m->code.items[at]));
    for (uint32_t i = 0; m->has_wrap_decorations && i < m->notes.count; i++) {
        struct sl_inst *note = &m->notes.items[i];
        const struct sl_inst *inst = sl_arg_def(m, note, 0);
        if (sl_forbids_wrapping(sl_note_kind(note)) && (inst->flags & SL_LOCAL) &&
            sl_any(sl_without(sl_first(inst->leaves), lanes_in_all(live, inst))))
            sl_kill(m, note);
    }
}
