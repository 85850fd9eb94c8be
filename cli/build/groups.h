/* The pipelines that keep their sharing, in groups that are connected through shared stages. */
#ifndef SPVLINK_CLI_GROUPS_H
#define SPVLINK_CLI_GROUPS_H

#include "manifest.h"

struct group {
    struct pipeline **pipelines; /* in the manifest's order */
    size_t count;
};

struct groups {
    struct group *items; /* the largest first */
    size_t count, pipeline_count;
};

/* Leaves out the pipelines that have failed, or whose earlier results are used again. `with_split`
 * adds each pipeline that splits, as a group of its own. */
struct groups groups_form(struct manifest *manifest, bool with_split);
void groups_free(struct groups *groups);

#endif
