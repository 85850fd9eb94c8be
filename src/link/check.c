/* Checks the passes' own work. */
#include "link/link.h"

#include "analyze/faults.h"
#include "analyze/uses.h"

struct sl_module *sl_read_back(const struct sl_module *m, const uint32_t *words, size_t count,
                               const char *name)
{
    const spvlink_stage written = {.words = words, .word_count = count};
    return sl_read(m->context, &written, name, true, sl_choose_all_entries);
}

void sl_check_rules(const struct sl_link *link, const struct sl_stage *stage, const char *name,
                    uint32_t kinds)
{
    if (!(link->request->options.flags & SPVLINK_CHECK_PASSES) || stage->m->left_alone)
        return;
    const uint32_t gained =
        sl_find_faults(stage->m) & kinds & ~link->progress[stage->index].first_faults;
    if (gained)
        sl_fail_link(link, SPVLINK_ERROR_INTERNAL, "%s: %s", name,
                     sl_fault_text(sl_lowest_bit(gained)));
}

static bool same_use(const struct sl_usage *a, const struct sl_usage *b)
{
    return sl_same(a->touched, b->touched) && sl_same(a->written, b->written) &&
           sl_same(a->tied, b->tied) && sl_same(a->lane_indexed, b->lane_indexed) &&
           a->referenced == b->referenced && a->loaded == b->loaded &&
           a->initialized == b->initialized && a->as_whole == b->as_whole &&
           a->escapes == b->escapes;
}

void sl_check_analyses(const struct sl_link *link, struct sl_stage *stage, const char *name)
{
    if (!stage->analyses)
        return;
    struct sl_arena *scratch = &link->context->scratch;
    struct sl_stage copy = *stage;
    copy.uses = (sl_use_list){0};
    copy.unfit_for_pools.capacity = 0;
    struct sl_interface sides[2] = {*stage->sides[SL_INPUTS], *stage->sides[SL_OUTPUTS]};
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        copy.sides[side] = &sides[side];
        sides[side].variables.capacity = 0;
        sl_reserve(scratch, sides[side].variables, sides[side].variables.count);
    }
    struct sl_view view = sl_open_view(&copy);
    if (stage->analyses & SL_NEEDS)
        (void)sl_needs_of(&view);
    if (stage->analyses & SL_USES)
        (void)sl_scan_uses(&copy);

    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        for (uint32_t v = 0; v < sides[side].variables.count; v++) {
            const struct sl_variable *said = &stage->sides[side]->variables.items[v];
            const struct sl_variable *found = &sides[side].variables.items[v];
            if (!said->gone &&
                !(sl_same(said->live, found->live) && sl_same(said->read_back, found->read_back) &&
                  same_use(&said->use, &found->use)))
                sl_fail_link(link, SPVLINK_ERROR_INTERNAL,
                             "%s: an analysis that it preserves no longer holds for %%%u", name,
                             said->id);
        }
    }
}
