/* Files that appear all together or not at all, and never in the place of an input. */
#ifndef SPVLINK_CLI_OUTPUTS_H
#define SPVLINK_CLI_OUTPUTS_H

#include "messages.h"

/* From now on no output may replace this file. Not while other threads run. */
void protect_input(const char *path, struct os_file file);

/* Whether an output may go to `path`; if not, adds an error. */
bool may_write(const char *path, struct messages *messages);

/* Zero-filled is empty. */
struct outputs {
    struct output *items;
    size_t count;
    bool skips_unchanged; /* a file that already holds the bytes is not touched */
    size_t written;       /* by the last commit */
};

/* Adds the file `name` under `folder`. `data` is borrowed until the commit. */
void outputs_add(struct outputs *outputs, const char *folder, const char *name, const void *data,
                 size_t size);

/* Adds a file that the user named, which may be "-", a device or a link. Takes over `text`. */
void outputs_add_named(struct outputs *outputs, const char *path, struct text text);

/* Writes them unless `messages` has failed, and empties the list. */
bool outputs_commit(struct outputs *outputs, struct messages *messages);

bool is_standard_output(const char *path);

#endif
