/* A C header that embeds a build's results, with a table by the pipelines' names. */
#ifndef SPVLINK_CLI_HEADER_H
#define SPVLINK_CLI_HEADER_H

#include "build.h"

struct text make_header(const struct build *build);

#endif
