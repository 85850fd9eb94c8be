/* The edits that the reader needs too. All other code reaches them through edit/edit.h. */
#ifndef SL_BUILD_H
#define SL_BUILD_H

#include "ir/notes.h"

void sl_kill(struct sl_module *m, struct sl_inst *inst);
/* Returns the operands, of which the target is filled in. */
uint32_t *sl_new_note(struct sl_module *m, uint32_t op, uint32_t target, uint32_t count);
/* Gives `to`, or its member, a copy of the note. */
void sl_copy_note(struct sl_module *m, struct sl_inst note, uint32_t to, uint32_t member);

#endif
