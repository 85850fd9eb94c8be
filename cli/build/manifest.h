/* Many pipelines: read from a manifest, or paired up from a folder. */
#ifndef SPVLINK_CLI_MANIFEST_H
#define SPVLINK_CLI_MANIFEST_H

#include "cli/base/map.h"
#include "cli/link/pipeline.h"

/* What a build calls its own manifest, and what it looks for in a folder. */
#define MANIFEST_NAME "pipelines.json"
#define HISTORY_NAME ".spvlink-build"

struct listed_pipeline {
    struct pipeline pipeline; /* first, so that a pointer to it is a pointer to this */
    char *name;
    size_t line; /* in the manifest; 0 without one */
    bool has_own_sharing, splits;
    bool is_reused;      /* an earlier build's results still hold */
    json_t *user;        /* the user's own value, or NULL */
    json_t *stage_users; /* the list of stages as written, if one has such a value */
};

struct manifest {
    char *path; /* NULL for a folder without one */
    char *folder;
    bool splits; /* unless a pipeline says otherwise */
    json_t *user;
    unsigned threads;
    bool was_built;         /* so most modules will not be needed past their digests */
    struct settings shared; /* the manifest's options, with the command line's over them */
    struct listed_pipeline *pipelines;
    size_t pipeline_count;
    struct module **modules;
    char **places; /* each module's normalized path */
    size_t module_count;
    struct map module_index; /* by normalized path, and by each spelling that led to it */
    char **searched;         /* the folders that were listed */
    size_t searched_count;
};

void manifest_close(struct manifest *manifest);

/* How many pipelines split, or how many do not. */
size_t manifest_count_sharing(const struct manifest *manifest, bool splits);

/* Sets the scratch `number` of every entry. */
void manifest_number_entries(const struct manifest *manifest, size_t number);

/* NULL if none has that name. */
struct listed_pipeline *manifest_find(const struct manifest *manifest, const char *name);

/* "split" or "keep". */
const char *sharing_name(bool splits);

/* Calls `work` with each pipeline's index, on the manifest's threads. */
void manifest_for_each_pipeline(const struct manifest *manifest,
                                void (*work)(void *user, size_t index), void *user);

/* Prints each pipeline's messages, a repeated warning once. Returns how many pipelines failed. */
size_t manifest_print_messages(struct manifest *manifest);

/* The module at a path relative to the manifest; NULL if another file has its normalized path. */
struct module *manifest_module(struct manifest *manifest, const char *path);

/* A new module, at a path from the current folder. */
struct module *manifest_add_module(struct manifest *manifest, const char *path);
void manifest_load_modules(struct manifest *manifest);

/* Takes over `name`. The pointer lasts until the next call. */
struct listed_pipeline *manifest_add_pipeline(struct manifest *manifest, char *name, size_t line);

#endif
