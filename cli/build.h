/* What the two ways of sharing stages have in common. */
#ifndef SPVLINK_CLI_BUILD_H
#define SPVLINK_CLI_BUILD_H

#include "linkage.h"
#include "manifest.h"
#include "progress.h"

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
    struct os_mutex *lock;                          /* over the counts */
    size_t module_count, byte_count, written_count; /* of the outputs */
};

/* Each links the pipelines that have not failed, and writes their modules. */
void build_keeping_shared(struct build *build);
void build_split(struct build *build);

/* Records a pipeline of the linkage as built. `outputs` are its stages' paths under the folder. */
void build_record(struct build *build, const struct linkage *linkage, size_t pipeline,
                  char *const *outputs);

#endif
