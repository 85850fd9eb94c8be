/* A loop whose turns several threads take. */
#include "native.h"

void os_run_task(struct os_task *task)
{
    for (size_t i; (i = atomic_fetch_add(&task->next, 1)) < task->count;)
        task->work(task->user, i);
}

void os_parallel_for(size_t count, unsigned threads, void (*work)(void *user, size_t index),
                     void *user)
{
    struct os_task task = {.count = count, .work = work, .user = user};
    size_t helpers = 0;
    while (helpers + 1 < threads && helpers + 1 < count && helpers < OS_MOST_HELPERS)
        helpers++;
    os_run_with_helpers(&task, helpers);
}
