/* The commands that create pipelines and shader objects. */
#ifndef SPVLINK_LAYER_CREATE_H
#define SPVLINK_LAYER_CREATE_H

#include "device.h"

extern const struct command creation_commands[];

#endif
