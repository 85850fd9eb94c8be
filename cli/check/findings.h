/* What `check` finds: first by pipeline, then merged, so that each fault of a module stands once.
 */
#ifndef SPVLINK_CLI_FINDINGS_H
#define SPVLINK_CLI_FINDINGS_H

#include "cli/build/manifest.h"

#include <spvlink/describe.h>

struct finding {
    /* These tell findings apart. None depends on a line, so they outlast edits to a shader. */
    enum code code;
    const char *module, *partner; /* paths; the partner is a producer that does not fit, or NULL */
    spvlink_stage_kind stage;     /* 0: the whole module */
    char *subject;                /* such as a variable's name; may be empty */

    enum level level;
    size_t amount; /* how bad it is, or 0 if it has no degrees */
    char *message;
    char *source; /* the file of `line`, or NULL */
    size_t line;

    size_t *pipelines, pipeline_count; /* indices into the manifest, once merged */
    bool is_accepted;
    const char *reason; /* the baseline's, or NULL */
};

/* Zero-filled is empty. */
struct findings {
    struct finding *items;
    size_t count;
};

/* Adds it at the level that the settings give it, unless that is off. Takes over `subject` and
 * `message`. */
void findings_add(struct findings *findings, const struct settings *settings,
                  struct finding finding, spvlink_source source);

void findings_move(struct findings *to, struct findings *from);

/* Moves each pipeline's findings into one list, ordered by module and line. */
struct findings findings_merge(struct findings *by_pipeline, size_t pipeline_count);
void findings_free(struct findings *findings);

/* What tells a finding apart, with paths from `folder`, as a baseline lists it. */
json_t *finding_identity(const struct finding *finding, const char *folder);

/* The message, and which pipelines it is about if they have names. The caller frees it. */
char *finding_text(const struct finding *finding, const struct manifest *manifest);

#endif
