/* A build under way: its outputs, and a record of each pipeline. */
#ifndef SPVLINK_CLI_BUILD_H
#define SPVLINK_CLI_BUILD_H

#include "cli/files/outputs.h"
#include "cli/link/linkage.h"
#include "cli/present/progress.h"
#include "manifest.h"

enum { BEFORE, AFTER };

/* What is left of a pipeline that was built. The JSON is text, which is far smaller than a tree. */
struct record {
    char *listing;                      /* its line in the resulting manifest */
    char *report, *page, *grids;        /* if they are asked for */
    size_t locations[2], components[2]; /* before and after */
};

struct build {
    const struct arguments *arguments;
    struct manifest manifest;
    struct record *records; /* by pipeline */
    struct progress progress;
    struct outputs outputs; /* all of the build's, which appear together at its end */
    struct os_mutex *lock;  /* over the rest */
    struct map stored;      /* the names of the linked modules */
    size_t byte_count;
};

/* Fails the pipeline if the resulting manifest could not hold the name of this file. */
void build_check_name(struct pipeline *pipeline, const char *name);

/* Adds the modules of one of the linkage's pipelines to the outputs, unless they are there, and
 * records it as built. `outputs` are its stages' paths under the folder. */
void build_record(struct build *build, const struct linkage *linkage, size_t pipeline,
                  char *const *outputs);
void build_record_failure(struct build *build, size_t index);

#endif
