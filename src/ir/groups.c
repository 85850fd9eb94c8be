/* Gives each target of a decoration group its own copies of the decorations. */
#include "ir/reader.h"

#include "ir/build.h"

static void apply_group(struct sl_module *m, struct sl_inst use)
{
    enum { MOST_NOTES_PER_WORD = 4 };
    const bool on_members = use.op == SpvOpGroupMemberDecorate;
    for (uint32_t at = 1; at + on_members < use.count; at += 1U + on_members) {
        const struct sl_inst *note = sl_first_note(m, use.args[0]);
        for (; note; note = sl_next_note(m, note))
            if (sl_note_kind(note) != SL_NAME)
                sl_copy_note(m, *note, use.args[at], on_members ? use.args[at + 1] : SL_WHOLE);
        if (m->notes.count > MOST_NOTES_PER_WORD * m->input_count)
            sl_refuse(m, SPVLINK_ERROR_LIMIT, "decoration groups expand too far");
    }
}

void sl_resolve_groups(struct sl_module *m)
{
    struct sl_arena *scratch = &m->context->scratch;
    SL_VECTOR(struct sl_inst) uses = {0};
    sl_for_each (struct sl_inst *note, m->notes) {
        if (note->op == SpvOpGroupDecorate || note->op == SpvOpGroupMemberDecorate) {
            sl_push(scratch, uses, *note);
            sl_kill(m, note);
        }
    }
    /* Unlink the uses, which would lengthen each walk over a group's decorations. */
    sl_for_each (struct sl_inst *note, m->notes)
        if (note->next && !sl_next_note(m, note)->count)
            note->next = sl_next_note(m, note)->next;
    for (uint32_t i = 0; i < uses.count; i++)
        apply_group(m, uses.items[i]);
}
