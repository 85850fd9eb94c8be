/* A dependency file that both Make and Ninja read. */
#ifndef SPVLINK_CLI_DEPFILE_H
#define SPVLINK_CLI_DEPFILE_H

#include "cli/base/messages.h"

/* Zero-filled is empty. */
struct depfile {
    struct text targets, prerequisites, empty_rules;
    bool is_incomplete; /* the build must run again whatever has changed */
    bool has_warned;
};

void depfile_add_target(struct depfile *depfile, const char *path, struct messages *messages);
void depfile_add_input(struct depfile *depfile, const char *path, struct messages *messages);

/* A file that the step also writes, and must write again if it goes. */
void depfile_add_byproduct(struct depfile *depfile, const char *path, struct messages *messages);

/* Returns the file's text, and frees the rest. */
struct text depfile_finish(struct depfile *depfile);

#endif
