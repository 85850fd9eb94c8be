/* spirv-opt's command line, as `spvlink opt` reads it. */
#ifndef SPVLINK_CLI_OPT_FLAGS_H
#define SPVLINK_CLI_OPT_FLAGS_H

#include "cli/files/spirv_tools.h"
#include "settings.h"

struct opt_request {
    char *input, *output; /* NULL if not given */
    struct settings settings;
    unsigned allowances; /* enum allowance */
    bool prints_all;
};

/* Returns an exit_status. Either way, call opt_request_free. */
int parse_opt_flags(char *const *argv, struct opt_request *request);
void opt_request_free(struct opt_request *request);

void print_opt_flags(void);

#endif
