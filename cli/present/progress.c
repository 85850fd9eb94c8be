#include "progress.h"

#include "cli/base/messages.h"

enum { REDRAWS = 200 };

static void draw(const struct progress *progress, size_t done)
{
    static const char full[] = "##############################";
    int width = (int)sizeof full - 1, filled = (int)(done * (size_t)width / progress->total);
    fprintf(stderr, "\r%s [%-*.*s] %zu/%zu\033[K", progress->label, width, filled, full, done,
            progress->total);
}

void progress_start(struct progress *progress, const char *label, size_t total, bool quiet)
{
    progress->label = total && !quiet && os_is_terminal(stderr) ? label : NULL;
    progress->total = total;
    atomic_init(&progress->done, 0);
    if (progress->label)
        draw(progress, 0);
}

void progress_advance(struct progress *progress, size_t steps)
{
    if (!progress->label)
        return;
    size_t before = atomic_fetch_add(&progress->done, steps), after = before + steps;
    if (before * REDRAWS / progress->total != after * REDRAWS / progress->total)
        draw(progress, after);
}

void progress_finish(const struct progress *progress)
{
    if (progress->label)
        fputs("\r\033[K", stderr);
}
