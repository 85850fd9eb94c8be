/* Reads the command line, and describes it. */
#ifndef SPVLINK_CLI_ARGUMENTS_H
#define SPVLINK_CLI_ARGUMENTS_H

#include "settings.h"

/* An option's value is NULL if it was not given. A flag that was given is "". */
struct arguments {
    char **operands; /* ends with NULL */
    size_t operand_count;
    struct settings settings;
    const char *output, *report, *html, *depfile, *inputs_only, *live, *jobs, *sharing, *quiet,
        *verbose;
    const char *against, *images, *device, *seed, *trials, *timeout; /* verify */
    const char *report_dir, *capture_dir, *log;                      /* run */
};

enum command_bit {
    FOR_LINK = 1 << 0,
    FOR_ANALYZE = 1 << 1,
    FOR_ELIMINATE = 1 << 2,
    FOR_CHECK = 1 << 3,
    FOR_WHY = 1 << 4,
    FOR_VERIFY = 1 << 5,
    FOR_BUILD = 1 << 6,
    FOR_DIS = 1 << 7,
    FOR_RUN = 1 << 8
};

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
