/* A build under way: its outputs, and a record of each pipeline. */
#ifndef SPVLINK_CLI_BUILD_H
#define SPVLINK_CLI_BUILD_H

#include "cli/files/outputs.h"
#include "cli/link/linkage.h"
#include "cli/present/progress.h"
#include "sharing_cost.h"

enum { BEFORE, AFTER };

/* What is left of a pipeline that was built. The JSON is text, which is far smaller than a tree. */
struct record {
    char *listing;                      /* its line in the resulting manifest */
    char *files;                        /* the names of its stages' outputs */
    char *report, *page, *grids;        /* if they are asked for */
    char *hashes;                       /* for the header: each stage's two */
    char *loss;                         /* by sharing, if that cancelled an option */
    size_t locations[2], components[2]; /* before and after */
};

/* The value of an item of `stored`. */
struct stored_module {
    char digest[DIGEST_SIZE];
    size_t size;
    uint32_t words[]; /* only for the header */
};

struct build {
    const struct arguments *arguments;
    struct manifest manifest;
    struct record *records;    /* by pipeline */
    struct rivalry *rivalries; /* likewise */
    struct progress progress;
    size_t drawn, drawn_alike, to_draw; /* pipelines, under --verify */
    struct outputs outputs;             /* all of the build's, which appear together at its end */
    struct os_mutex *lock;              /* over the rest */
    struct map stored;                  /* the names of the linked modules */
    size_t byte_count;
};

/* Fails the pipeline if the resulting manifest could not hold the name of this file. */
void build_check_name(struct pipeline *pipeline, const char *name);

/* Counts a module among the results; false if it already is. */
bool build_note_module(struct build *build, const char *name, const char *digest, const void *data,
                       size_t size);

/* Draws a pipeline if its settings ask for that, and says what was judged. False if it fails. */
bool build_verify(struct build *build, const struct linkage *linkage, size_t pipeline);

/* Adds the modules of one of the linkage's pipelines to the outputs, unless they are there, and
 * records it as built. `outputs` are its stages' paths under the folder. */
void build_record(struct build *build, const struct linkage *linkage, size_t pipeline,
                  char *const *outputs);
void build_record_failure(struct build *build, size_t index);
void record_free(struct record *record);

#endif
