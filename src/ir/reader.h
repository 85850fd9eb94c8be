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
    const struct sl_inst *function;
    struct sl_inst *records; /* for instructions outside functions */
    struct sl_line line;
    uint32_t line_index;
    bool has_groups;
    struct sl_renumbering *renumbering; /* a hash table; NULL if ids stay */
    uint32_t renumbering_mask;
};

/* read_runs.c: each reads on from `at` for as long as it can. */
void sl_read_plain_notes(struct sl_reader *r);
void sl_read_plain_values(struct sl_reader *r);

/* groups.c */
void sl_resolve_groups(struct sl_module *m);

#endif
