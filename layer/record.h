/* What the layer writes about a link: its log line, its report and its capture. */
#ifndef SPVLINK_LAYER_RECORD_H
#define SPVLINK_LAYER_RECORD_H

#include "settings.h"

#include <spvlink/vulkan.h>

/* Writes whichever of the three the settings ask for. A failure is only a warning. */
void record_link(const struct layer_settings *settings, const spvlink_vk_link *link);

/* For layer_log. */
const char *log_of(const struct layer_settings *settings);

#endif
