/* What the layer tells its user. */
#ifndef SPVLINK_LAYER_LOG_H
#define SPVLINK_LAYER_LOG_H

#include "settings.h"

/* Writes a line to the log, if there is one. */
void layer_log(const struct layer_settings *settings, const char *format, ...) OS_PRINTF(2, 3);

/* Writes a line to standard error. */
void layer_warn(const char *format, ...) OS_PRINTF(1, 2);

#endif
