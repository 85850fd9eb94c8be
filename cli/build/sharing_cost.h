/* What pipelines lose by sharing a stage with others that want something else of it. */
#ifndef SPVLINK_CLI_SHARING_COST_H
#define SPVLINK_CLI_SHARING_COST_H

#include "cli/link/linkage.h"
#include "manifest.h"

/* A linked stage's cost. Its varyings are those that it writes; a fragment stage's, it reads. */
struct cost cost_of_stage(const spvlink_stage_info *info);

/* The sum over one of the linkage's pipelines, with each varying counted once. */
struct cost cost_of_pipeline(const struct linkage *linkage, size_t pipeline);

/* How one pipeline stands to the others. */
struct rivalry {
    const struct listed_pipeline *rival; /* one that it shares a stage with, or NULL */
    const struct entry *entry;           /* that stage */
    unsigned cancelled; /* a bit for each option that a stage loses; then `rival` is a cause */
};

/* By pipeline, among those that keep their sharing and have not failed. The caller frees them. */
struct rivalry *find_rivalries(const struct manifest *manifest);

/* The loss, as the report's "sharing_cost"; NULL if there is none. */
json_t *sharing_loss(const struct listed_pipeline *listed, const struct rivalry *rivalry,
                     struct cost shared, struct cost alone);

/* A loss in words, without the pipeline's name. The caller frees them. */
char *describe_sharing_loss(const json_t *loss);

#endif
