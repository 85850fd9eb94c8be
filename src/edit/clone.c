#include "edit/clone.h"

struct sl_cloner sl_start_cloner(struct sl_module *m)
{
    struct sl_cloner c = {.m = m,
                          .map = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count),
                          .map_size = m->ids.count};
    sl_reserve(&m->context->scratch, c.code, m->code.count + m->code.count / 2);
    return c;
}

void sl_rename(struct sl_cloner *c, const struct sl_inst *first, const struct sl_inst *last)
{
    for (const struct sl_inst *inst = first; inst <= last; inst++) {
        if (!inst->id)
            continue;
        c->map[inst->id] = sl_new_id(c->m);
        sl_copy_decorations(c->m, inst->id, c->map[inst->id]);
        if (inst->op == SpvOpVariable)
            sl_copy_name(c->m, inst->id, c->map[inst->id]);
    }
}

struct sl_inst *sl_append_clone(struct sl_cloner *c, const struct sl_inst *inst)
{
    struct sl_inst *copy = sl_append_same(c, inst);
    copy->id = sl_mapped(c, inst->id);
    copy->is_folded = false;
    copy->line = sl_cloned_line(c, inst);
    copy->args = sl_new_args(c->m, inst->count);
    for (uint32_t at = 0; at < SL_READABLE_ARGS; at++) {
        const uint32_t id = sl_id_or_zero(inst, at);
        const uint32_t mapped = c->map[id < c->map_size ? id : 0];
        copy->args[at] = mapped ? mapped : inst->args[at];
    }
    for (uint32_t at = SL_READABLE_ARGS; at < inst->count; at++)
        copy->args[at] = sl_is_id(inst, at) ? sl_mapped(c, inst->args[at]) : inst->args[at];
    for (uint32_t i = 1; inst->op == SpvOpSwitch && i < sl_target_count(c->m, inst); i++) {
        const uint32_t *target = sl_target(c->m, inst, i);
        copy->args[target - inst->args] = sl_mapped(c, *target);
    }
    return copy;
}

struct sl_inst *sl_append_new(struct sl_cloner *c, const struct sl_inst *near, uint32_t op,
                              uint32_t type, uint32_t id, const uint32_t *args, uint32_t count)
{
    struct sl_inst inst = {.args = sl_new_args(c->m, count),
                           .type = type,
                           .id = id,
                           .line = sl_cloned_line(c, near),
                           .op = (uint16_t)op,
                           .count = (uint16_t)count,
                           .flags = SL_LOCAL};
    if (count)
        memcpy(inst.args, args, count * sizeof *args);
    sl_classify(c->m, &inst);
    return sl_append_same(c, &inst);
}
