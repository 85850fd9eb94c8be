/* What the report reads from a linked module's own words. The link needs SPVLINK_DESCRIBE. */
#ifndef SPVLINK_REPORT_LINKED_H
#define SPVLINK_REPORT_LINKED_H

#include <spvlink/describe.h>

/* Hashes a stage's linked inputs, then its outputs. False if memory ran out. */
bool report_interface_hashes(const spvlink_result *result, size_t stage, uint64_t hashes[2]);

/* Whether it is a fragment stage that does nothing, so that a pipeline can do without it. */
bool report_is_empty(const spvlink_result *result, size_t stage);

#endif
