/* Links a manifest's pipelines, to see what is wrong with them. */
#ifndef SPVLINK_CLI_INSPECT_H
#define SPVLINK_CLI_INSPECT_H

#include "findings.h"

struct findings inspect_manifest(struct manifest *manifest, bool quiet);

#endif
