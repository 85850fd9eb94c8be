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
