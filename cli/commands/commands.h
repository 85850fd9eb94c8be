/* The commands. Each returns an exit_status. */
#ifndef SPVLINK_CLI_COMMANDS_H
#define SPVLINK_CLI_COMMANDS_H

#include "cli/options/arguments.h"

int command_link(const struct arguments *arguments);
int command_analyze(const struct arguments *arguments);
int command_eliminate(const struct arguments *arguments);
int command_check(const struct arguments *arguments);
int command_why(const struct arguments *arguments);
int command_verify(const struct arguments *arguments);
int command_build(const struct arguments *arguments);
int command_opt(const struct arguments *arguments);
int command_measure(const struct arguments *arguments);
int command_diff(const struct arguments *arguments);
int command_dis(const struct arguments *arguments);
int command_run(const struct arguments *arguments);

#endif
