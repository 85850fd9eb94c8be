/* What the layer tells its user. */
#ifndef SPVLINK_LAYER_LOG_H
#define SPVLINK_LAYER_LOG_H

#include "platform/platform.h"

/* Adds a line to the file, or to standard error for "", or nowhere for NULL. */
void layer_log(const char *log, const char *format, ...) OS_PRINTF(2, 3);

/* Writes a line to standard error. */
void layer_warn(const char *format, ...) OS_PRINTF(1, 2);

#endif
