/* Builds a module's code anew, with parts of it repeated under new ids. */
#ifndef SL_CLONE_H
#define SL_CLONE_H

#include "edit/debug.h"

struct sl_cloner {
    struct sl_module *m;
    uint32_t *map; /* by original id: what it stands for in the copy being made, or 0 */
    uint32_t map_size;
    struct sl_call_site *site; /* of the innermost call being inlined, or NULL */
    SL_VECTOR(struct sl_inst) code;
};

/* In scratch memory. */
struct sl_cloner sl_start_cloner(struct sl_module *m);
/* Gives every result from `first` to `last` a new id, with the same decorations. */
void sl_rename(struct sl_cloner *c, const struct sl_inst *first, const struct sl_inst *last);

/* Each appends an instruction, and returns it until the next is appended. */
static inline struct sl_inst *sl_append_same(struct sl_cloner *c, const struct sl_inst *inst)
{
    sl_push(&c->m->context->scratch, c->code, *inst);
    return &c->code.items[c->code.count - 1];
}

struct sl_inst *sl_append_clone(struct sl_cloner *c, const struct sl_inst *inst);
/* It takes the line of `near`. */
struct sl_inst *sl_append_new(struct sl_cloner *c, const struct sl_inst *near, uint32_t op,
                              uint32_t type, uint32_t id, const uint32_t *args, uint32_t count);

static inline uint32_t sl_cloned_line(const struct sl_cloner *c, const struct sl_inst *inst)
{
    return c->site && c->m->debug_set ? sl_inlined_line(c->m, c->site, inst->line) : inst->line;
}

static inline uint32_t sl_mapped(const struct sl_cloner *c, uint32_t id)
{
    return id < c->map_size && c->map[id] ? c->map[id] : id;
}

#endif
