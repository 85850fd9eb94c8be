/* The two ways of sharing. Each links those of its pipelines that have not failed, and records
 * them. */
#ifndef SPVLINK_CLI_SHARING_H
#define SPVLINK_CLI_SHARING_H

#include "build.h"

/* Comes first: gives `output` to the entries of those that keep their sharing. */
void name_outputs(struct manifest *manifest);

void build_keeping_shared(struct build *build);
void build_split(struct build *build);

#endif
