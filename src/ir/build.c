#include "ir/build.h"

uint32_t sl_add_id(struct sl_module *m)
{
    const uint32_t id = m->ids.count;
    uint32_t capacity = m->ids.capacity;
    sl_push(&m->context->lasting, m->ids, (struct sl_id){0});
    if (capacity != m->ids.capacity)
        m->defs = sl_regrow(&m->context->lasting, m->defs, sizeof(struct sl_inst *), id, &capacity,
                            m->ids.capacity);
    m->defs[id] = m->none;
    return id;
}

uint32_t *sl_new_note(struct sl_module *m, uint32_t op, uint32_t target, uint32_t count)
{
    uint32_t *args = sl_zeroed(&m->context->lasting, uint32_t, 1 + SL_MAX(count, SL_READABLE_ARGS));
    *args++ = (count + 1) << 16 | op;
    args[0] = target;
    sl_push(&m->context->lasting, m->notes,
            (struct sl_inst){.args = args,
                             .id_args = sl_id_args(sl_op_info(op)->literals, count),
                             .next = m->ids.items[target].notes,
                             .op = (uint16_t)op,
                             .count = (uint16_t)count});
    m->ids.items[target].notes = m->notes.count;
    if (op == SpvOpName || op == SpvOpMemberName)
        m->decorations |= sl_decoration_bit(SL_NAME);
    m->revision++;
    return args;
}

static uint32_t note_op(const struct sl_inst *note, bool on_member)
{
    if (sl_is_name(note))
        return on_member ? SpvOpMemberName : SpvOpName;
    if (note->op == SpvOpDecorateString || note->op == SpvOpMemberDecorateString)
        return on_member ? SpvOpMemberDecorateString : SpvOpDecorateString;
    if (sl_is_id_note(note))
        return on_member ? SL_OP_MEMBER_DECORATE_ID : SpvOpDecorateId;
    return on_member ? SpvOpMemberDecorate : SpvOpDecorate;
}

void sl_copy_note(struct sl_module *m, struct sl_inst note, uint32_t to, uint32_t member)
{
    const bool on_member = member != SL_WHOLE;
    const uint32_t old_head = 1U + sl_is_member_note(&note);
    const uint32_t new_head = 1U + on_member;
    if (note.count <= old_head || note.count > UINT16_MAX - 3)
        return;
    uint32_t *args =
        sl_new_note(m, note_op(&note, on_member), to, note.count - old_head + new_head);
    m->decorations |= sl_decoration_bit(sl_note_kind(&note));
    if (on_member)
        args[1] = member;
    memcpy(args + new_head, note.args + old_head, (note.count - old_head) * sizeof *args);
}
