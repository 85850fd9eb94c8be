/* What the parts of the reader share. */
#ifndef SL_READER_H
#define SL_READER_H

#include "ir/binary.h"

enum sl_position { SL_OUTSIDE, SL_BEFORE_BLOCKS, SL_IN_BLOCK, SL_BETWEEN_BLOCKS };

struct sl_renumbering {
    uint32_t old_id, new_id;
};

struct sl_reader {
    struct sl_module *m;
    uint32_t *words;
    size_t at;
    uint32_t bound;
    enum sl_position position;
    /* One array holds the module's `none`, its notes, its code, and from the end down the other
     * records. So an id can be used if its definition does not lie before the current function. */
    const struct sl_inst *function;
    struct sl_inst *record; /* the next of those */
    struct sl_line line;
    uint32_t line_index;
    bool has_groups;
    struct sl_renumbering *renumbering; /* a hash table; NULL if ids stay */
    uint32_t renumbering_mask;
};

static inline bool sl_is_sound_variable(const struct sl_inst *type, uint32_t storage,
                                        uint32_t flags)
{
    return type->op == SpvOpTypePointer && type->args[SL_STORAGE] == storage &&
           (storage == SpvStorageClassFunction) == !!(flags & SL_LOCAL);
}

/* read.c: checks and measures the type at `at`. */
void sl_finish_type(const struct sl_reader *r, struct sl_inst *type);

static inline void sl_set_line(struct sl_reader *r, enum sl_line_part part, const uint32_t *words)
{
    r->line.parts[part] = words;
    r->line_index = r->m->lines.count;
    sl_push(&r->m->context->lasting, r->m->lines, r->line);
}

/* Takes up an instruction, which starts at `words`, if it only sets the source position. */
static inline bool sl_absorb_line(struct sl_reader *r, const struct sl_inst *inst,
                                  const uint32_t *words)
{
    if (inst->op == SpvOpLine || inst->op == SpvOpNoLine) {
        sl_set_line(r, SL_CORE_LINE, inst->op == SpvOpLine ? words : NULL);
        return true;
    }
    if (!(inst->flags & SL_DEBUG))
        return inst->op == SpvOpNop;
    const uint32_t op = inst->args[SL_EXT_OP];
    if (op == SL_DEBUG_OP_SCOPE || op == SL_DEBUG_OP_NO_SCOPE)
        sl_set_line(r, SL_DEBUG_SCOPE, op == SL_DEBUG_OP_SCOPE ? words : NULL);
    else if (op == SL_DEBUG_OP_LINE || op == SL_DEBUG_OP_NO_LINE)
        sl_set_line(r, SL_DEBUG_LINE, op == SL_DEBUG_OP_LINE ? words : NULL);
    else
        return false;
    return true;
}

/* read_runs.c: each reads on from `at` for as long as it can. */
void sl_read_plain_notes(struct sl_reader *r);
void sl_read_plain_globals(struct sl_reader *r);
void sl_read_plain_code(struct sl_reader *r);

/* groups.c */
void sl_resolve_groups(struct sl_module *m);

#endif
