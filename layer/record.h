/* What the layer writes about a link: its log line, its report and its capture. */
#ifndef SPVLINK_LAYER_RECORD_H
#define SPVLINK_LAYER_RECORD_H

#include "device.h"

/* Writes whichever of the three the settings ask for. A failure is only a warning. */
void record_link(const struct device *device, const spvlink_vk_link *link);

/* For layer_log. */
const char *log_of(const struct layer_settings *settings);

#endif
