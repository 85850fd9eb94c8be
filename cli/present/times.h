/* What `measure` found: as JSON, and from that as a table and a page. */
#ifndef SPVLINK_CLI_TIMES_H
#define SPVLINK_CLI_TIMES_H

#include "cli/base/messages.h"
#include "verify/measure.h"

json_t *times_of(const char *name, const measure_report *report);

/* Statistics that did not change are left out, unless `verbose`. */
void print_times(FILE *stream, const json_t *times, bool verbose);
struct text times_page(const json_t *document);

#endif
