/* What a program's pipelines wasted, from the layer's reports. */
#ifndef SPVLINK_CLI_RUN_SUMMARY_H
#define SPVLINK_CLI_RUN_SUMMARY_H

#include "cli/base/messages.h"

#include <jansson.h>

/* An object whose keys are the names of the JSON files in `folder`. */
json_t *run_list_reports(const char *folder);

/* Sums up, on standard error, the reports in `folder` that are not among `earlier`. */
void run_print_summary(const char *program, const char *folder, const json_t *earlier,
                       struct messages *messages);

#endif
