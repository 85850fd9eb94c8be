#include "ir/notes.h"

struct sl_inst *sl_find_note(const struct sl_module *m, uint32_t id, uint32_t member, uint32_t kind)
{
    for (struct sl_inst *note = sl_first_note(m, id); note; note = sl_next_note(m, note))
        if (sl_note_kind(note) == kind && sl_note_member(note) == member && note->count)
            return note;
    return NULL;
}

uint32_t sl_decoration(const struct sl_module *m, uint32_t id, uint32_t member, uint32_t kind)
{
    const struct sl_inst *note = sl_find_note(m, id, member, kind);
    return note ? sl_note_value(note) : SL_NONE;
}

bool sl_any_member_has(const struct sl_module *m, uint32_t id, uint32_t kind)
{
    for (const struct sl_inst *note = sl_first_note(m, id); note; note = sl_next_note(m, note))
        if (sl_is_member_note(note) && sl_note_kind(note) == kind)
            return true;
    return false;
}

bool sl_has_other_decorations(const struct sl_module *m, uint32_t id, uint32_t a, uint32_t b)
{
    for (const struct sl_inst *note = sl_first_note(m, id); note; note = sl_next_note(m, note))
        if (sl_note_kind(note) != SL_NAME && sl_note_kind(note) != a && sl_note_kind(note) != b)
            return true;
    return false;
}

bool sl_has_decorations_of(const struct sl_module *m, uint32_t a, uint32_t b)
{
    for (const struct sl_inst *note = sl_first_note(m, b); note; note = sl_next_note(m, note)) {
        const uint32_t kind = sl_note_kind(note);
        if (kind != SL_NAME && sl_decoration(m, a, SL_WHOLE, kind) != sl_note_value(note))
            return false;
    }
    return true;
}

const char *sl_name(struct sl_arena *arena, const struct sl_module *m, uint32_t id, uint32_t member)
{
    const struct sl_inst *note = sl_find_note(m, id, member, SL_NAME);
    return note ? sl_string(arena, note, member == SL_WHOLE ? 1 : 2) : "";
}

/* Returns the operands, of which the target is filled in. */
static uint32_t *new_note(struct sl_module *m, uint32_t op, uint32_t target, uint32_t count)
{
    uint32_t *args = sl_zeroed(&m->context->lasting, uint32_t, 1 + SL_MAX(count, SL_READABLE_ARGS));
    *args++ = (count + 1) << 16 | op;
    args[0] = target;
    m->added_words += count + 1;
    sl_push(&m->context->lasting, m->notes,
            (struct sl_inst){.args = args,
                             .id_args = sl_id_args(sl_op_info(op)->literals, count),
                             .next = m->ids.items[target].notes,
                             .op = (uint16_t)op,
                             .count = (uint16_t)count});
    m->ids.items[target].notes = m->notes.count;
    m->changed = true;
    return args;
}

void sl_decorate(struct sl_module *m, uint32_t id, uint32_t kind, uint32_t value)
{
    uint32_t *args = new_note(m, SpvOpDecorate, id, value == SL_NONE ? 2 : 3);
    args[1] = kind;
    if (value != SL_NONE)
        args[2] = value;
}

uint32_t sl_encode_string(uint32_t *words, const char *text)
{
    const size_t length = SL_MIN(strlen(text), SL_NAME_WORDS * 4 - 1);
    for (size_t i = 0; i < length; i++)
        words[i / 4] |= (uint32_t)(unsigned char)text[i] << (i % 4 * 8);
    return (uint32_t)(length / 4 + 1);
}

void sl_set_name(struct sl_module *m, uint32_t id, const char *name)
{
    uint32_t words[SL_NAME_WORDS] = {0};
    const uint32_t count = sl_encode_string(words, name);
    if (*name)
        memcpy(new_note(m, SpvOpName, id, 1 + count) + 1, words, count * sizeof *words);
}

static uint32_t note_op(const struct sl_inst *note, bool on_member)
{
    if (sl_is_name(note))
        return on_member ? SpvOpMemberName : SpvOpName;
    if (note->op == SpvOpDecorateString || note->op == SpvOpMemberDecorateString)
        return on_member ? SpvOpMemberDecorateString : SpvOpDecorateString;
    if (note->op == SpvOpDecorateId && !on_member)
        return SpvOpDecorateId;
    return on_member ? SpvOpMemberDecorate : SpvOpDecorate;
}

void sl_copy_note(struct sl_module *m, struct sl_inst note, uint32_t to, uint32_t member)
{
    const bool on_member = member != SL_WHOLE;
    const uint32_t old_head = 1U + sl_is_member_note(&note);
    const uint32_t new_head = 1U + on_member;
    if (note.count <= old_head || note.count > UINT16_MAX - 3)
        return;
    uint32_t *args = new_note(m, note_op(&note, on_member), to, note.count - old_head + new_head);
    if (on_member)
        args[1] = member;
    memcpy(args + new_head, note.args + old_head, (note.count - old_head) * sizeof *args);
}

void sl_copy_decorations(struct sl_module *m, uint32_t from, uint32_t to)
{
    for (const struct sl_inst *note = sl_first_note(m, from); note; note = sl_next_note(m, note)) {
        const uint32_t kind = sl_note_kind(note);
        if (kind != SL_NAME && !sl_has_decoration(m, to, kind))
            sl_copy_note(m, *note, to, SL_WHOLE);
    }
}

void sl_remove_decorations(struct sl_module *m, uint32_t id)
{
    for (struct sl_inst *note = sl_first_note(m, id); note; note = sl_next_note(m, note))
        if (!sl_is_name(note))
            sl_kill(m, note);
}
