/* The JSON report of a link, as `spvlink --report` writes it; see docs/report.md.
 *
 * This is a library of its own, spvlink-report, because it needs jansson and allocates with malloc.
 * Its functions may be called from any thread.
 */
#ifndef SPVLINK_PUBLIC_REPORT_H
#define SPVLINK_PUBLIC_REPORT_H

#include <spvlink/describe.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Describes a link of one pipeline that succeeded with SPVLINK_DESCRIBE. Pass the stages and
 * options that the link was given. Returns UTF-8 text for spvlink_report_free, or NULL if the
 * result holds no description or memory ran out. */
char *spvlink_report(const spvlink_result *result, const spvlink_stage *stages, size_t stage_count,
                     const spvlink_options *options);

/* The same for one pipeline of spvlink_link_set. `options` are the set's. */
char *spvlink_report_of_set(const spvlink_result *result, const spvlink_stage *stages,
                            const spvlink_pipeline *pipeline, const spvlink_options *options);

/* `report` may be NULL. */
void spvlink_report_free(char *report);

#ifdef __cplusplus
}
#endif

#endif
