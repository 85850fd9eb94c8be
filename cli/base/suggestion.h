/* Finds the known word nearest to a mistyped one. */
#ifndef SPVLINK_CLI_SUGGESTION_H
#define SPVLINK_CLI_SUGGESTION_H

#include <stddef.h>

/* Fill in `typed`, then offer each known word. */
struct suggestion {
    const char *typed, *nearest;
    size_t distance;
    char hint[64];
};

void suggestion_offer(struct suggestion *suggestion, const char *known);

/* "; did you mean \"NEAREST\"?", or "" if nothing offered was near. */
const char *suggestion_hint(struct suggestion *suggestion);

#endif
