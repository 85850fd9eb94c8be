/* One pipeline: which entry points of which files, and with what settings. */
#ifndef SPVLINK_CLI_PIPELINE_H
#define SPVLINK_CLI_PIPELINE_H

#include "cli/files/module.h"
#include "cli/options/arguments.h"

/* A file as the user named it, perhaps with a choice among its entry points. */
struct input {
    struct module *module;
    spvlink_stage_kind kind; /* 0: any */
    char *entry;             /* NULL: any */
    spvlink_spec *specs;
    size_t spec_count;
};

struct pipeline {
    struct input *inputs;
    size_t input_count;
    struct settings settings;
    struct entry *entries[STAGE_KIND_COUNT];       /* in pipeline order, once resolved */
    const struct input *sources[STAGE_KIND_COUNT]; /* of each entry */
    size_t stage_count;
    bool is_lone; /* its one input is optimized whole, with both ends open */
    struct messages messages;
};

void pipeline_add_input(struct pipeline *pipeline, struct input input);

/* Chooses `entries` from the loaded inputs, and moves their own values into `settings`. */
bool pipeline_resolve(struct pipeline *pipeline);

/* Fails if `settings` chooses an entry point for a stage that the resolved pipeline lacks. */
bool pipeline_check_entries(struct pipeline *pipeline, const struct settings *settings);

/* The resolved entry of that kind, or NULL. */
struct entry *pipeline_stage(const struct pipeline *pipeline, spvlink_stage_kind kind);

/* Says which of a module's entry points no result has: those whose `number` is 0. */
void report_dropped_entries(const struct module *module, bool quiet, struct messages *messages);

/* Frees everything but the modules. */
void pipeline_free(struct pipeline *pipeline);

/* The file name of a stage's output. The caller frees it. */
char *pipeline_output_name(const struct pipeline *pipeline, size_t stage);

/* Entries as the library takes them. */
struct stages {
    spvlink_stage *items;
    uint32_t **copies;
    size_t count;
};

bool stages_open(struct stages *stages, struct entry *const *entries, size_t count,
                 struct messages *messages);
void stages_close(struct stages *stages);

/* The pipeline that a command line names, loaded, resolved and ready for the library. */
struct loaded {
    struct pipeline pipeline;
    struct stages stages; /* in the order of pipeline.entries */
    spvlink_options options;
};

/* On failure, pipeline.messages says why. Either way, call loaded_close. */
bool loaded_open(struct loaded *loaded, char *const *paths, size_t count,
                 const struct settings *settings);

/* Prints the messages and frees everything. Returns what messages_flush does. */
int loaded_close(struct loaded *loaded);

#endif
