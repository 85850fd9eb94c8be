/* The captured manifest. Safe among threads and processes. */
#ifndef SPVLINK_LAYER_MANIFEST_H
#define SPVLINK_LAYER_MANIFEST_H

/* What has been read of the file so far. */
struct manifest;

/* NULL if memory ran out. */
struct manifest *manifest_create(void);

/* `manifest` may be NULL. */
void manifest_destroy(struct manifest *manifest);

/* Adds `entry`, a line of JSON, to the file unless it is there. `path` is the same in every call.
 * Returns NULL, or what went wrong. */
const char *manifest_add(struct manifest *manifest, const char *path, const char *entry);

#endif
