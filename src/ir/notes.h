/* Names and decorations. They are written only while their target is defined, by copying their
 * words: each has its first word just before its `args`. */
#ifndef SL_NOTES_H
#define SL_NOTES_H

#include "ir/module.h"

/* In place of a member: the id itself. In place of a decoration: its name. */
#define SL_WHOLE UINT32_MAX
#define SL_NAME UINT32_MAX

static inline struct sl_inst *sl_note_at(const struct sl_module *m, uint32_t link)
{
    return link ? &m->notes.items[link - 1] : NULL;
}

/* The notes of an id, newest first. After a note is added, an older pointer can only be read. */
static inline struct sl_inst *sl_first_note(const struct sl_module *m, uint32_t id)
{
    return sl_note_at(m, id < m->ids.count ? m->ids.items[id].notes : 0);
}

static inline struct sl_inst *sl_next_note(const struct sl_module *m, const struct sl_inst *note)
{
    return sl_note_at(m, note->next);
}

static inline bool sl_is_name(const struct sl_inst *note)
{
    return note->op == SpvOpName || note->op == SpvOpMemberName;
}

static inline bool sl_is_member_note(const struct sl_inst *note)
{
    return note->op == SpvOpMemberName || note->op == SpvOpMemberDecorate ||
           note->op == SpvOpMemberDecorateString || note->op == SL_OP_MEMBER_DECORATE_ID;
}

/* Whether the decoration's operands are ids. */
static inline bool sl_is_id_note(const struct sl_inst *note)
{
    return note->op == SpvOpDecorateId || note->op == SL_OP_MEMBER_DECORATE_ID;
}

static inline uint32_t sl_note_member(const struct sl_inst *note)
{
    return sl_is_member_note(note) ? note->args[1] : SL_WHOLE;
}

/* A decoration, or SL_NAME; the latter for a killed note too. */
static inline uint32_t sl_note_kind(const struct sl_inst *note)
{
    return sl_is_name(note) || !note->count ? SL_NAME : note->args[1 + sl_is_member_note(note)];
}

/* The first operand of a decoration. */
static inline uint32_t sl_note_value(const struct sl_inst *note)
{
    return sl_arg(note, 2U + sl_is_member_note(note));
}

struct sl_inst *sl_find_note(const struct sl_module *m, uint32_t id, uint32_t member,
                             uint32_t kind);

static inline uint64_t sl_decoration_bit(uint32_t kind)
{
    return UINT64_C(1) << kind % 64;
}

/* False if nothing in the module has it. */
static inline bool sl_may_have_decoration(const struct sl_module *m, uint32_t kind)
{
    return m->decorations & sl_decoration_bit(kind);
}

static inline bool sl_has_decoration(const struct sl_module *m, uint32_t id, uint32_t kind)
{
    return sl_may_have_decoration(m, kind) && sl_first_note(m, id) &&
           sl_find_note(m, id, SL_WHOLE, kind);
}

static inline bool sl_is_relaxed(const struct sl_module *m, const struct sl_inst *value)
{
    return sl_has_decoration(m, value->id, SpvDecorationRelaxedPrecision);
}

/* The decoration's operand, or SL_NONE. */
uint32_t sl_decoration(const struct sl_module *m, uint32_t id, uint32_t member, uint32_t kind);
bool sl_any_member_has(const struct sl_module *m, uint32_t id, uint32_t kind);
/* Whether it has a decoration that is neither of these. */
bool sl_has_other_decorations(const struct sl_module *m, uint32_t id, uint32_t a, uint32_t b);

static inline bool sl_is_decorated(const struct sl_module *m, uint32_t id)
{
    return sl_first_note(m, id) && sl_has_other_decorations(m, id, SL_NAME, SL_NAME);
}

/* Whether `a` has every decoration that `b` has. */
bool sl_has_decorations_of(const struct sl_module *m, uint32_t a, uint32_t b);
/* "" if there is none. */
const char *sl_name(struct sl_arena *arena, const struct sl_module *m, uint32_t id,
                    uint32_t member);

#endif
