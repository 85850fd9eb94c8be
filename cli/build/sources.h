/* The two sources of pipelines: the manifest's `path`, or the modules under its `folder`. */
#ifndef SPVLINK_CLI_SOURCES_H
#define SPVLINK_CLI_SOURCES_H

#include "manifest.h"

/* `output` is the build's folder, or NULL. */
bool manifest_read_file(struct manifest *manifest, const char *output, struct messages *messages);
bool manifest_pair_folder(struct manifest *manifest, const struct arguments *arguments,
                          struct messages *messages);

#endif
