/* Keeping debug records true as code and variables change. */
#ifndef SL_DEBUG_H
#define SL_DEBUG_H

#include "edit/edit.h"
#include "ir/binary.h"

/* An operand that is a literal in one set of records and a constant in the other. */
uint32_t sl_debug_number(const struct sl_module *m, const struct sl_inst *record, uint32_t at);
/* The DebugGlobalVariable of a variable, or NULL. */
struct sl_inst *sl_record_of(const struct sl_module *m, uint32_t variable);
/* Gives a new variable a record like that of `source`, under `name` unless that is NULL. */
void sl_describe_like(struct sl_module *m, uint32_t variable, uint32_t source, const char *name);
/* Keeps the record of a variable that goes, unless another has taken its name. */
void sl_describe_as_gone(struct sl_module *m, uint32_t variable);

/* One call that is being inlined. */
struct sl_call_site {
    uint32_t line;       /* of the call, as it is in the code being built */
    uint32_t inlined_at; /* its record, once that is needed */
    uint32_t last_line, last_inlined_line;
    sl_words records; /* pairs: a DebugInlinedAt of the callee, and its copy */
};

/* What a line of the callee becomes at that site. */
uint32_t sl_inlined_line(struct sl_module *m, struct sl_call_site *site, uint32_t line);
/* Kills the records in functions that name something that has gone. */
void sl_kill_dangling_code(struct sl_module *m);

#endif
