/* Asks verify/ whether two pipelines draw the same. */
#ifndef SPVLINK_CLI_DRAWING_H
#define SPVLINK_CLI_DRAWING_H

#include "cli/options/arguments.h"
#include "verify/verify.h"

/* False after a usage error. */
bool drawing_settings(const struct arguments *arguments, verify_settings *settings);

/* Returns an exit_status, and the verdict as a line for the caller to free. */
int drawing_judge(const struct arguments *arguments, verify_request *request,
                  struct messages *messages, char **line);

/* What --verify does before anything is written: draws with both pipelines, whose stages are in
 * the same order. Unless they draw the same, adds an error that says why and returns EXIT_REFUSED
 * or EXIT_CANNOT_JUDGE. Prints nothing. Called from one thread at a time. */
int verify_linked(const struct arguments *arguments, const spvlink_stage *original,
                  const spvlink_stage *linked, size_t stage_count, const spvlink_options *options,
                  struct messages *messages);

#endif
