/* Outputs that linking removes: in every pipeline of their stage, or only in some. */
#ifndef SPVLINK_CLI_WASTE_H
#define SPVLINK_CLI_WASTE_H

#include "cli/link/linkage.h"
#include "findings.h"

/* Zero-filled is empty. */
struct waste {
    struct map outputs; /* struct wasted_output */
};

/* Notes what a pipeline that was linked alone does with its outputs. One thread at a time. */
void waste_note(struct waste *waste, const struct linkage *linkage, size_t index);

/* Adds the findings of every pipeline that was noted, and frees the rest. */
void waste_finish(struct waste *waste, const struct manifest *manifest,
                  struct findings *by_pipeline);

/* A variable's name or, unless that tells it from the stage's others, its place. To be freed. */
char *variable_subject(const spvlink_result *result, size_t stage,
                       const spvlink_variable *variable);

#endif
