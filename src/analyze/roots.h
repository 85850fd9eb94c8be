/* The declarations that stay though no code names them. */
#ifndef SL_ROOTS_H
#define SL_ROOTS_H

#include "stage/stage.h"

bool sl_is_resource(const struct sl_inst *variable);
/* What ray-tracing stages hand to each other, and find in the shader binding table. */
bool sl_is_ray_data(uint32_t storage);

/* False for most globals that are not roots, and never for one that is. A constant with three
 * leaves may be the workgroup size. */
static inline bool sl_may_be_root(const struct sl_inst *global)
{
    return !(global->flags & (SL_TYPE | SL_CONSTANT)) | (global->leaves == 3);
}

/* For a global, whether or not an entry point lists it. */
bool sl_is_root(const struct sl_module *m, const struct sl_inst *inst, uint32_t flags);

static inline bool sl_is_attribute(const struct sl_stage *stage, const struct sl_variable *input)
{
    return sl_passage_of(stage->m, SL_INPUTS) == SL_ATTRIBUTES && !input->is_builtin;
}

/* Whether the input with that number goes once the code no longer names it. */
bool sl_input_may_go(const struct sl_stage *stage, uint32_t v);

#endif
