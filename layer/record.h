/* What the layer writes about a link: its log line, its report and its capture. */
#ifndef SPVLINK_LAYER_RECORD_H
#define SPVLINK_LAYER_RECORD_H

#include "settings.h"

#include <spvlink/vulkan.h>

/* Writes whichever of the three the settings ask for. A failure is only a warning. */
void record_link(const struct layer_settings *settings, const spvlink_vk_link *link);

/* Adds `entry`, a line of JSON, to the manifest at `path` unless it is there. Safe among
 * threads and processes. Returns NULL, or what went wrong. */
const char *manifest_add(const char *path, const char *entry);

#endif
