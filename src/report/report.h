/* A link as JSON: the report of docs/report.schema.json, and the options of a manifest.
 *
 * Callable from any thread. Each function returns a new reference, or NULL if memory ran out.
 */
#ifndef SPVLINK_REPORT_H
#define SPVLINK_REPORT_H

#include <jansson.h>
#include <spvlink/describe.h>

/* The `format` of reports and manifests. */
#define REPORT_FORMAT 1

/* Describes one pipeline of a successful link made with SPVLINK_DESCRIBE. `stages` is what the
 * link was given. `pipeline->stages` may be NULL for the first `stage_count` of them, and
 * `pipeline->options` may be NULL. */
json_t *report_pipeline(const spvlink_result *result, const spvlink_stage *stages,
                        const spvlink_pipeline *pipeline);

/* A manifest's "options" for the pipeline state that `options` holds: no fragment stage,
 * topology, specialization values, kept outputs and colour targets. */
json_t *report_state(const spvlink_options *options);

/* A JSON string in which each byte that is not UTF-8 has become U+FFFD; JSON's null for NULL. */
json_t *report_string(const char *text);

/* "xz" for bits 0 and 2 of `mask` with the letters "xyzw". Returns `out`. */
const char *report_letters(unsigned mask, const char *letters, char out[5]);

/* "points", "lines" or "triangles"; NULL for any other value. */
const char *report_topology_name(spvlink_topology topology);

#endif
