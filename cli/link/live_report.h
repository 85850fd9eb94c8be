/* What a consumer needs, read back from its saved report. */
#ifndef SPVLINK_CLI_LIVE_REPORT_H
#define SPVLINK_CLI_LIVE_REPORT_H

#include "cli/files/document.h"

#include <spvlink/spvlink.h>

struct live_report {
    struct document document;
    spvlink_consumer consumer;
    spvlink_consumer_location *locations;
    const char **builtins;
    const char *left_alone; /* why the consumer was not analyzed, or NULL */
};

/* Reads the stage that would follow `producer`. Either way, call live_report_close. */
bool live_report_open(struct live_report *report, const char *path, spvlink_stage_kind producer,
                      struct messages *messages);
void live_report_close(struct live_report *report);

#endif
