/* Files that appear all together or not at all, and never in the place of an input. */
#ifndef SPVLINK_CLI_OUTPUTS_H
#define SPVLINK_CLI_OUTPUTS_H

#include "cli/base/map.h"
#include "cli/base/messages.h"

/* Call once, before any thread starts. */
void outputs_start(void);

/* From now on no output may replace this file. Not while other threads run. */
void protect_input(const char *path, struct os_file file);

bool is_protected_input(struct os_file file);

/* Zero-filled is empty. Several threads may add at once. The first fault fails them all. */
struct outputs {
    bool skips_unchanged; /* a file that already holds the bytes is not touched */
    size_t written;       /* how many were not skipped */

    struct output *items;
    size_t count;
    struct map places;
    struct temporary *made;
    char *error;
};

/* Adds the file `name` under `folder`. */
void outputs_add(struct outputs *outputs, const char *folder, const char *name, const void *data,
                 size_t size);

/* Keeps other outputs from the place of a file that is there already, and stays as it is. */
void outputs_keep(struct outputs *outputs, const char *folder, const char *name);

/* The same for the one file that vouches for the others: it is absent while they are replaced. */
void outputs_add_seal(struct outputs *outputs, const char *folder, const char *name,
                      const void *data, size_t size);

/* Adds a file that the user named, which may be "-", a device or a link. Takes over `text`. */
void outputs_add_named(struct outputs *outputs, const char *path, struct text text);

/* The same for a tree, which it lays out and frees. */
void outputs_add_json(struct outputs *outputs, const char *path, json_t *value);

/* Fails at once if a file could not be added later. */
void outputs_expect(struct outputs *outputs, const char *path);

/* Makes the folder, and waits until no other process has reserved it. */
void outputs_reserve(struct outputs *outputs, const char *folder);

bool outputs_have_failed(struct outputs *outputs);

/* Puts them in place, unless they or `messages` have failed, and empties the list. */
bool outputs_commit(struct outputs *outputs, struct messages *messages);

bool is_standard_output(const char *path);

#endif
