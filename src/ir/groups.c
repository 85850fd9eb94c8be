/* Gives each target of a decoration group its own copies of the decorations. */
#include "ir/reader.h"

#include "ir/build.h"

/* Groups may repeat a decoration that a target may have only once. */
static bool has_already(const struct sl_module *m, uint32_t target, uint32_t member,
                        const struct sl_inst *note)
{
    enum { MOST_SEARCHED = 256 };
    const uint32_t head = 1U + (member != SL_WHOLE);
    const struct sl_inst *own = sl_first_note(m, target);
    for (int i = 0; own && i < MOST_SEARCHED; i++, own = sl_next_note(m, own))
        if (sl_note_kind(own) == sl_note_kind(note) && sl_note_member(own) == member &&
            own->count - head == note->count - 1U &&
            !memcmp(own->args + head, note->args + 1, (note->count - 1U) * sizeof *own->args))
            return true;
    return false;
}

static void apply_group(struct sl_module *m, struct sl_inst use, size_t *steps)
{
    enum { MOST_NOTES_PER_WORD = 4 };
    const bool on_members = use.op == SpvOpGroupMemberDecorate;
    for (uint32_t at = 1; at + on_members < use.count; at += 1U + on_members) {
        const uint32_t member = on_members ? use.args[at + 1] : SL_WHOLE;
        const struct sl_inst *note = sl_first_note(m, use.args[0]);
        for (; note; note = sl_next_note(m, note), ++*steps)
            if (sl_note_kind(note) != SL_NAME && !has_already(m, use.args[at], member, note))
                sl_copy_note(m, *note, use.args[at], member);
        if (*steps > MOST_NOTES_PER_WORD * m->input_count)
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
    size_t steps = 0;
    for (uint32_t i = 0; i < uses.count; i++)
        apply_group(m, uses.items[i], &steps);
}
