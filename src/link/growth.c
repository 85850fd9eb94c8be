/* Finds the modules that grew too far, so that the next attempt does less to them and to the
 * stages that they are joined to by pipelines. Other pipelines get the same result again. */
#include "link/link.h"

static bool has_grown_too_far(const struct sl_link *link, const struct sl_stage *stage)
{
    const struct sl_module *m = stage->m;
    if (link->progress[stage->index].fallback == SL_NO_PASSES)
        return false;
    return ((stage->flags & (SPVLINK_OPTIMIZE_SIZE | SPVLINK_PORTABLE)) == SPVLINK_OPTIMIZE_SIZE &&
            link->result->stages[stage->index].word_count > m->input_count) ||
           (m->code.count > stage->limits.most_instructions &&
            sl_count_instructions(m) > stage->limits.most_instructions);
}

/* By stage: a forest in which the stages of a pipeline have one root. */
static uint32_t *join_stages(const struct sl_link *link)
{
    uint32_t *groups = sl_array(&link->context->lasting, uint32_t, link->stage_count);
    for (uint32_t i = 0; i < link->stage_count; i++)
        groups[i] = i;
    for (uint32_t p = 0; p < link->pipeline_count; p++) {
        uint32_t root = SL_NONE;
        for (uint32_t kind = 0; kind < SL_STAGE_KINDS; kind++) {
            const struct sl_stage *stage = link->pipelines[p].stages[kind];
            const uint32_t own = stage ? sl_find_group(groups, stage->index) : SL_NONE;
            if (root == SL_NONE)
                root = own;
            else if (stage)
                groups[own] = root;
        }
    }
    return groups;
}

bool sl_fall_back(const struct sl_link *link)
{
    uint32_t *groups = NULL;
    for (uint32_t i = 0; i < link->stage_count; i++) {
        const struct sl_stage *stage = &link->stages[i];
        if (!has_grown_too_far(link, stage))
            continue;
        groups = groups ? groups : join_stages(link);
        enum sl_fallback *fallback = &link->fallbacks[sl_find_group(groups, i)];
        const enum sl_fallback least = stage->limits.may_grow ? SL_NO_COPYING : SL_NO_PACKING;
        *fallback = SL_MAX(*fallback, SL_MAX(least, link->progress[stage->index].fallback + 1));
    }
    for (uint32_t i = 0; groups && i < link->stage_count; i++)
        link->fallbacks[i] = link->fallbacks[sl_find_group(groups, i)];
    return groups != NULL;
}
