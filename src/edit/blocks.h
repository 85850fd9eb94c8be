/* Edits to whole blocks. */
#ifndef SL_BLOCKS_H
#define SL_BLOCKS_H

#include "analyze/cfg.h"
#include "edit/edit.h"

/* Gives each phi one entry for each branch to its block, drops stray blocks, and commits. */
bool sl_repair_control_flow(struct sl_module *m, const struct sl_cfg *cfg);
bool sl_blocks_are_in_order(const struct sl_cfg *cfg);
void sl_order_blocks(struct sl_module *m);
/* Queues a new variable for the function that the block is in. Only numbers can be zeroed. */
uint32_t sl_add_local(struct sl_module *m, const struct sl_cfg *cfg, uint32_t block, uint32_t type,
                      bool is_zeroed);

#endif
