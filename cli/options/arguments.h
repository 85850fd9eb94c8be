/* Reads the command line, and describes it. */
#ifndef SPVLINK_CLI_ARGUMENTS_H
#define SPVLINK_CLI_ARGUMENTS_H

#include "table.h"

struct command {
    const char *name;
    enum command_bit bit;
    int (*run)(const struct arguments *arguments);
    size_t least_operands, most_operands;
    bool needs_output;
    const char *synopsis, *purpose, *examples;
};

/* Fills in `arguments`, reordering `argv`. Returns EXIT_DONE or EXIT_USAGE. */
int parse_arguments(const struct command *command, char **argv, struct arguments *arguments);

void print_options(const struct command *command);

#endif
