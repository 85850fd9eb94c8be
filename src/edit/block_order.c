/* Put blocks back after their dominators.
 *
 * Removing an edge can give a block a dominator that comes later, as when only a
 * case that falls into the default is left of a switch. Reverse postorder always
 * has dominators first; unreachable blocks follow it.
 */
#include "edit/blocks.h"

bool sl_blocks_are_in_order(const struct sl_cfg *cfg)
{
    /* If each block can be entered from an earlier one, its dominators are earlier too. */
    bool *is_entered = sl_zeroed(&cfg->m->context->scratch, bool, cfg->block_count);
    for (uint32_t b = 0; b < cfg->block_count; b++) {
        const struct sl_block *block = &cfg->blocks[b];
        if (!block->reachable)
            continue;
        if (!is_entered[b] && b != cfg->functions[block->function].first_block)
            return false;
        sl_for_each_target (target, cfg, b)
            is_entered[target] = true;
    }
    return true;
}

static struct sl_inst *append(struct sl_inst *to, const struct sl_module *m, uint32_t first,
                              uint32_t last)
{
    memcpy(to, &m->code.items[first], (last - first + 1) * sizeof *to);
    return to + (last - first + 1);
}

void sl_order_blocks(struct sl_module *m)
{
    const struct sl_cfg *cfg = sl_build_cfg(m);
    const struct sl_graph *graph = sl_block_graph(cfg);
    struct sl_inst *code = sl_array(&m->context->scratch, struct sl_inst, m->code.count);
    struct sl_inst *end = code;
    uint32_t rank = 0;

    for (uint32_t f = 0; f < cfg->function_count; f++) {
        const struct sl_function *function = &cfg->functions[f];
        end = append(end, m, function->first, cfg->blocks[function->first_block].first - 1);
        for (; rank < graph->reached && graph->order[rank] < function->end_block; rank++) {
            const struct sl_block *block = &cfg->blocks[graph->order[rank]];
            end = append(end, m, block->first, block->last);
        }
        for (uint32_t b = function->first_block; b < function->end_block; b++)
            if (!cfg->blocks[b].reachable)
                end = append(end, m, cfg->blocks[b].first, cfg->blocks[b].last);
        end = append(end, m, function->last, function->last);
    }
    sl_set_code(m, code, m->code.count);
}
