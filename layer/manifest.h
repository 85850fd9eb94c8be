/* The captured manifest. */
#ifndef SPVLINK_LAYER_MANIFEST_H
#define SPVLINK_LAYER_MANIFEST_H

/* Adds `entry`, a line of JSON, to the manifest at `path` unless it is there. Safe among
 * threads and processes. Returns NULL, or what went wrong. */
const char *manifest_add(const char *path, const char *entry);

#endif
