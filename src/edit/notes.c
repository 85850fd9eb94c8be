/* Adding and removing names and decorations. */
#include "edit/edit.h"

void sl_decorate(struct sl_module *m, uint32_t id, uint32_t kind, uint32_t value)
{
    uint32_t *args = sl_new_note(m, SpvOpDecorate, id, value == SL_NONE ? 2 : 3);
    args[1] = kind;
    m->decorations |= sl_decoration_bit(kind);
    if (value != SL_NONE)
        args[2] = value;
}

void sl_change_decoration(struct sl_module *m, uint32_t id, uint32_t member, uint32_t kind,
                          uint32_t value)
{
    sl_set_operand(m, sl_find_note(m, id, member, kind), member == SL_WHOLE ? 2 : 3, value);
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
        memcpy(sl_new_note(m, SpvOpName, id, 1 + count) + 1, words, count * sizeof *words);
}

void sl_copy_name(struct sl_module *m, uint32_t from, uint32_t to)
{
    const struct sl_inst *name = sl_find_note(m, from, SL_WHOLE, SL_NAME);
    if (name)
        sl_copy_note(m, *name, to, SL_WHOLE);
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
