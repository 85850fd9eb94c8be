/* How the code uses its Function, Private and Output variables. It takes one quick walk, where the
 * flow analysis takes many. */
#ifndef SL_LOCALS_H
#define SL_LOCALS_H

#include "ir/module.h"

struct sl_local {
    struct sl_inst *variable;
    /* The uses of the variable itself. */
    uint32_t part_count; /* of chains whose first index is constant */
    bool is_used_whole;  /* by a plain load or store */
    bool has_other_use;
    /* Those of any pointer into it. */
    bool is_used, is_loaded, is_stored, has_run_time_index;
    bool escapes;   /* to anything but a load, a store or a chain */
    bool is_passed; /* to a call */
    bool in_callee; /* a function that is not an entry point uses it */
};

struct sl_locals {
    SL_VECTOR(struct sl_local) all; /* the first stands for none */
    uint32_t *owners;               /* by the id of a pointer: an index into `all` */
    uint32_t id_count;
    /* Their loads, stores and chains, and every OpFunction and OpVariable, in order. */
    sl_inst_list mentions;
};

/* Lives in scratch memory. */
struct sl_locals *sl_find_locals(const struct sl_module *m);

static inline uint32_t sl_owner_of(const struct sl_locals *locals, uint32_t pointer)
{
    return pointer < locals->id_count ? locals->owners[pointer] : 0;
}

#endif
