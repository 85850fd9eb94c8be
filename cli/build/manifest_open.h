/* Gets the pipelines that a command line names, from a manifest or a folder. */
#ifndef SPVLINK_CLI_MANIFEST_OPEN_H
#define SPVLINK_CLI_MANIFEST_OPEN_H

#include "manifest.h"

/* Reads the command's operand, loads the modules and resolves each pipeline. A pipeline that is
 * bad says so in its own messages. Returns an exit_status; either way, call manifest_close. */
int manifest_open(struct manifest *manifest, const struct arguments *arguments,
                  struct messages *messages);

/* Whether an operand is a folder, a file named like JSON, or one that starts like it. */
bool names_manifest(const char *path);

/* The stages of a command line, as a manifest of one pipeline that has no name. */
void manifest_of_stages(struct manifest *manifest, char *const *paths, size_t count,
                        const struct settings *settings);

#endif
