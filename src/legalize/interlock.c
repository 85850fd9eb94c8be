/* Make the entry point begin and end its critical section exactly once on every path.
 *
 * DXC puts one around each access to a rasterizer-ordered view. They become one, from before the
 * first outermost statement that has any to after the last; a longer section orders no less. An
 * exit in between ends it first. Functions that have any have been inlined by now.
 */
#include "legalize/legalize.h"
#include "legalize/resources.h"

#define BEGIN SpvOpBeginInvocationInterlockEXT
#define END SpvOpEndInvocationInterlockEXT

struct placer {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    const struct sl_function *function;
    sl_words spine;   /* the blocks outside every construct, in the order that they run */
    uint32_t *places; /* by block: its place in `spine`, plus 1 */
};

static bool is_interlock(const struct sl_inst *inst)
{
    return inst->op == BEGIN || inst->op == END;
}

static void find_spine(struct placer *p)
{
    const struct sl_cfg *cfg = p->cfg;
    uint32_t b = p->function->first_block;
    while (b != SL_NONE && cfg->blocks[b].reachable && !p->places[b]) {
        sl_push(&p->m->context->scratch, p->spine, b);
        p->places[b] = p->spine.count;
        b = sl_terminator(cfg, b)->op == SpvOpBranch && cfg->blocks[b].merge == SL_NONE
                ? cfg->targets[cfg->first_edge[b]]
                : cfg->blocks[b].merge;
    }
}

/* Counts in half steps: the code of a block of the spine, then the construct that it heads. 0 for
 * what is never reached. */
static uint32_t step_of(const struct placer *p, const struct sl_inst *inst)
{
    const struct sl_block *blocks = p->cfg->blocks;
    uint32_t b = sl_block_at(p->cfg, inst);
    const bool is_nested = blocks[b].parent != SL_NONE || sl_is_loop(&blocks[b]);
    if (!blocks[b].reachable)
        return 0;
    while (blocks[b].parent != SL_NONE)
        b = blocks[b].parent;
    return p->places[b] ? p->places[b] * 2 + is_nested : 0;
}

static bool heads_loop(const struct placer *p, uint32_t place)
{
    return sl_is_loop(&p->cfg->blocks[p->spine.items[place - 1]]);
}

static const struct sl_inst *place_of_begin(const struct placer *p, const struct sl_inst *first)
{
    uint32_t place = step_of(p, first) / 2;
    if (step_of(p, first) % 2 == 0)
        return first;
    while (heads_loop(p, place) && place > 1)
        place--;
    return sl_block_end(p->cfg, p->spine.items[place - 1]);
}

/* NULL if no path goes on after it. */
static const struct sl_inst *place_of_end(const struct placer *p, const struct sl_inst *last)
{
    uint32_t place = step_of(p, last) / 2 + 1;
    if (step_of(p, last) % 2 == 0)
        return last;
    while (place <= p->spine.count && heads_loop(p, place))
        place++;
    if (place > p->spine.count)
        return NULL;
    const struct sl_block *block = &p->cfg->blocks[p->spine.items[place - 1]];
    return &p->m->code.items[SL_MAX(block->first, block->last_phi) + 1];
}

static void place(const struct placer *p, const struct sl_inst *begin, const struct sl_inst *end)
{
    struct sl_module *m = p->m;
    const uint32_t from = step_of(p, begin);
    const uint32_t to = end ? step_of(p, end) : SL_NONE;
    (void)sl_emit(m, begin, BEGIN, 0, NULL, 0);
    if (end)
        (void)sl_emit(m, end, END, 0, NULL, 0);
    for (uint32_t b = p->function->first_block; b < p->function->end_block; b++) {
        const struct sl_inst *exit = sl_terminator(p->cfg, b);
        if (!sl_target_count(m, exit) && exit->op != SpvOpUnreachable && step_of(p, exit) >= from &&
            step_of(p, exit) < to)
            (void)sl_emit(m, exit, END, 0, NULL, 0);
    }
}

static void place_in_function(struct placer *p)
{
    struct sl_inst *code = p->m->code.items;
    const struct sl_inst *first = NULL;
    const struct sl_inst *last = NULL;
    uint32_t count = 0;
    find_spine(p);
    for (const struct sl_inst *inst = &code[p->function->first]; inst < &code[p->function->last];
         inst++) {
        if (!is_interlock(inst) || !step_of(p, inst))
            continue;
        first = first && step_of(p, first) <= step_of(p, inst) ? first : inst;
        last = last && step_of(p, last) > step_of(p, inst) ? last : inst;
        count++;
    }
    if (!count || (count == 2 && first->op == BEGIN && last->op == END &&
                   step_of(p, first) % 2 == 0 && step_of(p, last) % 2 == 0))
        return;

    place(p, place_of_begin(p, first), place_of_end(p, last));
    for (uint32_t at = p->function->first; at < p->function->last; at++)
        if (is_interlock(&code[at]))
            sl_kill(p->m, &code[at]);
}

bool sl_place_interlock(struct sl_view *view)
{
    const struct sl_cfg *cfg = sl_cfg_of(view);
    uint32_t *places = sl_zeroed(&view->m->context->scratch, uint32_t, cfg->block_count);
    for (uint32_t f = 0; f < cfg->function_count; f++)
        place_in_function(&(struct placer){
            .m = view->m, .cfg = cfg, .function = &cfg->functions[f], .places = places});
    return sl_commit(view->m);
}
