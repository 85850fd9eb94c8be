/* The commands, and the command line as they receive it. Each returns an exit_status. */
#ifndef SPVLINK_CLI_COMMANDS_H
#define SPVLINK_CLI_COMMANDS_H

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

int command_link(const struct arguments *arguments);
int command_analyze(const struct arguments *arguments);
int command_eliminate(const struct arguments *arguments);
int command_check(const struct arguments *arguments);
int command_why(const struct arguments *arguments);
int command_verify(const struct arguments *arguments);
int command_build(const struct arguments *arguments);
int command_dis(const struct arguments *arguments);
int command_run(const struct arguments *arguments);

/* What --verify does before anything is written: draws with both pipelines, whose stages are in
 * the same order. Unless they draw the same, adds an error that says why and returns EXIT_REFUSED
 * or EXIT_CANNOT_JUDGE. Prints nothing. Called from one thread at a time. */
int verify_linked(const struct arguments *arguments, const spvlink_stage *original,
                  const spvlink_stage *linked, size_t stage_count, const spvlink_options *options,
                  struct messages *messages);

#endif
