/* Applies a pass's edits: first where each instruction lies, then what it names. */
#include "edit/edit.h"

/* Makes `to` the instruction's place. Returns false if it has been killed. */
static SL_INLINE bool put(struct sl_inst **defs, const struct sl_inst *inst, struct sl_inst *to)
{
    const bool stays = inst->op != SpvOpNop;
    defs[sl_pick(stays, inst->id, 0)] = to;
    *to = *inst;
    return stays;
}

static void close_gaps(struct sl_module *m)
{
    struct sl_inst *next = m->code.items;
    const struct sl_inst *end = next + m->code.count;
    while (next < end && next->op != SpvOpNop)
        next++;
    struct sl_inst **defs = m->defs;
    for (const struct sl_inst *inst = next; inst < end; inst++)
        if (inst->op != SpvOpNop)
            (void)put(defs, inst, next++);
    m->code.count = sl_index(m, next);
}

/* The code moves up out of the way, and comes back with gaps for the insertions. */
static void merge_insertions(struct sl_module *m)
{
    struct sl_arena *scratch = &m->context->scratch;
    const struct sl_mark mark = sl_mark(scratch);
    const uint32_t count = m->code.count;
    uint32_t *gaps = sl_zeroed(scratch, uint32_t, count); /* their sizes, and then their places */
    for (const struct sl_insertion *i = m->insertions; i; i = i->next)
        gaps[i->before] += i->inst.op != SpvOpNop;

    const struct sl_inst *old = m->code.items;
    sl_reserve(&m->context->lasting, m->code, (size_t)count + m->insertion_count);
    struct sl_inst *code = m->code.items;
    if (old == code)
        old = memmove(code + m->insertion_count, code, count * sizeof *code);
    struct sl_inst **defs = m->defs;
    struct sl_inst *next = code;
    for (uint32_t at = 0; at < count; at++) {
        if (gaps[at]) {
            next += gaps[at];
            gaps[at] = (uint32_t)(next - code) - gaps[at];
        }
        if (old[at].op != SpvOpNop)
            (void)put(defs, &old[at], next++);
    }
    for (const struct sl_insertion *i = m->insertions; i; i = i->next)
        if (i->inst.op != SpvOpNop)
            (void)put(defs, &i->inst, &code[gaps[i->before]++]);
    m->code.count = sl_index(m, next);

    sl_rewind(scratch, mark);
    sl_rewind(&m->context->edits, (struct sl_mark){0});
    m->insertions = NULL;
    m->insertion_count = 0;
}

struct sl_id_set sl_take_replaced(struct sl_module *m)
{
    const struct sl_id_set replaced = sl_start_id_set(m);
    sl_for_each_value (const uint32_t id, m->replaced) {
        replaced.has[id] = true;
        (void)sl_follow_replacements(m, id);
    }
    m->has_edits |= m->replaced.count != 0;
    m->replaced.count = 0;
    return replaced;
}

static void apply_replacements(struct sl_module *m)
{
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct sl_id_set replaced = sl_take_replaced(m);
    sl_for_each_inst (inst, m)
        if (sl_may_name_any(inst, replaced))
            sl_update_operands(inst, m->ids.items, m->ids.count);
    sl_rewind(&m->context->scratch, mark);
}

bool sl_commit_walk(struct sl_module *m)
{
    const bool may_look_ahead = m->replaced.count && (sl_count_of(m, SpvOpPhi) || m->debug_set);
    if (may_look_ahead)
        sl_for_each_inst (inst, m)
            if (inst->op == SpvOpPhi || (inst->flags & SL_DEBUG))
                sl_update_operands(inst, m->ids.items, m->ids.count);
    m->replaced.count = 0;
    return sl_commit(m);
}

bool sl_commit(struct sl_module *m)
{
    if (!m->has_edits && !m->insertions && !m->replaced.count)
        return false;
    if (m->insertions)
        merge_insertions(m);
    else if (m->has_gaps)
        close_gaps(m);
    m->defs[0] = m->none;
    if (m->replaced.count)
        apply_replacements(m);
    m->has_edits = m->has_gaps = false;
    if (m->moves_handles)
        sl_remake_handles(m);
    return true;
}

void sl_set_code(struct sl_module *m, const struct sl_inst *code, uint32_t count)
{
    sl_for_each_inst (inst, m)
        m->defs[inst->id] = m->none;
    m->code.count = 0;
    sl_reserve(&m->context->lasting, m->code, count);
    memset(m->census, 0, sizeof m->census);
    struct sl_inst *next = m->code.items;
    for (const struct sl_inst *inst = code; inst < code + count; inst++) {
        m->census[SL_MIN(inst->op, SL_DENSE_OPS)]++;
        next += put(m->defs, inst, next);
    }
    m->code.count = sl_index(m, next);
    m->revision++;
    m->has_edits = true;
    m->has_gaps = false;
    (void)sl_commit(m);
}
