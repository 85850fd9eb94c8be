/* What describes a whole build: its manifest, report, page, depfile and summary. */
#ifndef SPVLINK_CLI_DOCUMENTS_H
#define SPVLINK_CLI_DOCUMENTS_H

#include "build.h"

struct totals {
    size_t built, written, modules[2], bytes[2], locations[2], components[2];
};

struct totals add_up(const struct build *build);

/* `target` is the path of the resulting manifest. */
void add_documents(struct build *build, const struct totals *totals, const char *target,
                   struct messages *messages);

/* Names the pipelines that lose most by sharing. */
void note_sharing_losses(const struct build *build, struct messages *messages);
void draw_grids(const struct build *build, FILE *stream);
void print_totals(const struct build *build, const struct totals *totals, FILE *stream);

#endif
