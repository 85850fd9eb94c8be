/* Gets the pipelines that a command line names, from a manifest or a folder. */
#ifndef SPVLINK_CLI_MANIFEST_OPEN_H
#define SPVLINK_CLI_MANIFEST_OPEN_H

#include "manifest.h"

/* Reads the command's operand, loads the modules and resolves each pipeline. A pipeline that is
 * bad says so in its own messages. Returns an exit_status; either way, call manifest_close. */
int manifest_open(struct manifest *manifest, const struct arguments *arguments,
                  struct messages *messages);

#endif
