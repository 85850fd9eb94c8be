/* Asks verify/ whether two pipelines draw the same. */
#ifndef SPVLINK_CLI_DRAWING_H
#define SPVLINK_CLI_DRAWING_H

#include "pipeline.h"
#include "verify/verify.h"

/* False after a usage error. */
bool drawing_settings(const struct arguments *arguments, verify_settings *settings);

/* Returns an exit_status, and the verdict as a line for the caller to free. */
int drawing_judge(const struct arguments *arguments, verify_request *request,
                  struct messages *messages, char **line);

/* What --verify does before anything is written. Unless the pipelines draw the same, adds an error
 * that says why and returns EXIT_REFUSED or EXIT_CANNOT_JUDGE. Adds the verdict to `verdicts`,
 * unless that is NULL. Called from one thread at a time. */
int verify_linked(const struct arguments *arguments, verify_request request,
                  struct messages *messages, struct text *verdicts);

/* A lone module is drawn once for each entry point, and any other pipeline once. */
size_t drawing_count(const struct pipeline *pipeline);

/* Has the two sides' stages name the entry point of that drawing. */
void drawing_choose(const struct pipeline *pipeline, size_t drawing, spvlink_stage *original,
                    spvlink_stage *linked);

#endif
