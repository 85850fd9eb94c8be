/* The edits that the reader needs too. All other code reaches them through edit/edit.h. */
#ifndef SL_BUILD_H
#define SL_BUILD_H

#include "ir/notes.h"

static inline void sl_kill(struct sl_module *m, struct sl_inst *inst)
{
    if (inst->op == SpvOpNop)
        return;
    m->defs[sl_pick(m->defs[inst->id] == inst, inst->id, 0)] = m->none;
    if (inst->flags & SL_LOCAL) {
        m->has_edits = m->has_gaps = true;
        m->census[SL_MIN(inst->op, SL_DENSE_OPS)]--;
    }
    m->revision++;
    m->removals += inst->flags & SL_PURE;
    inst->op = SpvOpNop;
    sl_shorten(inst, 0);
    inst->flags = 0;
}

/* Returns the next id, which has no definition yet. */
uint32_t sl_add_id(struct sl_module *m);
/* Returns the operands, of which the target is filled in. */
uint32_t *sl_new_note(struct sl_module *m, uint32_t op, uint32_t target, uint32_t count);
/* Gives `to`, or its member, a copy of the note. */
void sl_copy_note(struct sl_module *m, struct sl_inst note, uint32_t to, uint32_t member);

#endif
