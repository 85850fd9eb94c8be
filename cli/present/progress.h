/* A progress bar on standard error, if that is a terminal. */
#ifndef SPVLINK_CLI_PROGRESS_H
#define SPVLINK_CLI_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct progress {
    const char *label; /* NULL: nothing is drawn */
    size_t total;
    atomic_size_t done;
};

void progress_start(struct progress *progress, const char *label, size_t total, bool quiet);

/* Callable from any thread. */
void progress_advance(struct progress *progress, size_t steps);

/* Erases the bar. */
void progress_finish(const struct progress *progress);

#endif
