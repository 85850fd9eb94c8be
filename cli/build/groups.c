#include "groups.h"

#include <stdlib.h>

static bool is_grouped(const struct listed_pipeline *listed, bool with_split)
{
    return (with_split || !listed->splits) && !listed->is_reused &&
           !listed->pipeline.messages.failed;
}

static size_t find_leader(size_t *leaders, size_t index)
{
    while (leaders[index] != index)
        index = leaders[index] = leaders[leaders[index]];
    return index;
}

/* For each pipeline, an earlier one that it is connected to, or itself. */
static size_t *connect_pipelines(const struct manifest *manifest)
{
    size_t *leaders = allocate(manifest->pipeline_count, sizeof *leaders);
    manifest_number_entries(manifest, SIZE_MAX);
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        const struct pipeline *pipeline = &manifest->pipelines[i].pipeline;
        leaders[i] = i;
        for (size_t j = 0; j < pipeline->stage_count && is_grouped(&manifest->pipelines[i], false);
             j++) {
            size_t *first_user = &pipeline->entries[j]->number;
            if (*first_user == SIZE_MAX || pipeline->is_lone)
                *first_user = i;
            size_t a = find_leader(leaders, i), b = find_leader(leaders, *first_user);
            leaders[a > b ? a : b] = a > b ? b : a;
        }
    }
    return leaders;
}

/* Large groups start first, so that none is left to run alone at the end. */
static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->count != b->count || !a->count)
        return (a->count < b->count) - (a->count > b->count);
    return (a->pipelines[0] > b->pipelines[0]) - (a->pipelines[0] < b->pipelines[0]);
}

struct groups groups_form(struct manifest *manifest, bool with_split)
{
    size_t *leaders = connect_pipelines(manifest);
    struct groups groups = {.items = allocate(manifest->pipeline_count, sizeof *groups.items)};
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        struct pipeline *pipeline = &manifest->pipelines[i].pipeline;
        struct group *group = &groups.items[find_leader(leaders, i)];
        if (!is_grouped(&manifest->pipelines[i], with_split))
            continue;
        groups.count += group->count == 0;
        group->pipelines = with_room(group->pipelines, group->count, sizeof pipeline);
        group->pipelines[group->count++] = pipeline;
        groups.pipeline_count++;
    }
    qsort(groups.items, manifest->pipeline_count, sizeof *groups.items, compare_groups);
    free(leaders);
    return groups;
}

void groups_free(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].pipelines);
    free(groups->items);
}
