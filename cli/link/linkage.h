/* One call of the library, with the command's checks around it. */
#ifndef SPVLINK_CLI_LINKAGE_H
#define SPVLINK_CLI_LINKAGE_H

#include "pipeline.h"

#include <spvlink/describe.h>

struct linkage {
    /* Set by the caller. Several pipelines are linked as a set, and then no other thread may be
     * working on a set that has any of their entries. */
    struct pipeline *const *pipelines;
    size_t pipeline_count;
    uint32_t flags;                   /* added to those of the settings */
    const spvlink_consumer *consumer; /* eliminate against it */
    bool is_check;                    /* the caller reads the diagnostics, and validates */
    bool trusts_inputs;               /* only the results are validated, unless one is bad */
    unsigned threads;                 /* that may validate the results; 0 for the caller alone */

    struct entry **entries;
    struct stages stages;
    spvlink_options *options;
    spvlink_pipeline *views; /* each pipeline's indices into `entries` and `stages` */
    uint32_t *indices;
    spvlink_result *result;
};

/* Links, and validates what went in and what came out. Either way, call linkage_close. */
bool linkage_run(struct linkage *linkage, struct messages *messages);
void linkage_close(struct linkage *linkage);

/* A linked stage. */
spvlink_stage linkage_output(const struct linkage *linkage, size_t index);

json_t *linkage_report(const struct linkage *linkage, size_t pipeline);

/* Draws a pipeline before and after if its settings ask for that. Returns an exit_status; the
 * pipeline's messages say why, and `verdicts`, unless it is NULL, gets what was judged. Not while
 * other threads run. */
int linkage_verify(const struct linkage *linkage, size_t pipeline,
                   const struct arguments *arguments, struct text *verdicts);

/* "FILE:LINE" for a message, or a copy of `otherwise`. */
char *source_place(spvlink_source source, const char *otherwise);

#endif
