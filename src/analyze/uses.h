/* The instructions that reach a stage's inputs and outputs. */
#ifndef SL_USES_H
#define SL_USES_H

#include "ir/limits.h"
#include "stage/stage.h"

/* The indices that lead from a variable to what a use reaches. */
struct sl_path {
    uint32_t vertex; /* the index into the per-vertex array; 0 for none */
    uint32_t count;
    const uint32_t *indices; /* the others */
    uint32_t storage[SL_MAX_TYPE_DEPTH + 1];
};

/* Refreshes every variable's `use`. The list, in the order of the code, lasts until the next scan.
 */
sl_use_list sl_scan_uses(struct sl_stage *stage);
/* The same, only if an earlier pass has changed the code. */
sl_use_list sl_ensure_scanned(struct sl_stage *stage);

/* False if the path is longer than any type is deep. */
bool sl_find_path(const struct sl_module *m, const struct sl_use *use, struct sl_path *path);

#endif
