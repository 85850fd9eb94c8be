/* Debian 12's libspirv.h defines a variable, so only one file can include it. */
#ifndef MEANING_SPIRV_TOOLS_H
#define MEANING_SPIRV_TOOLS_H

#include "program.h"

/* Lists the instructions of its module. */
bool parse_program(struct program *program);
bool is_valid_module(struct module module, char *why, size_t size);

#endif
