/* What posix.c or win32.c gives the portable files of this folder. */
#ifndef SPVLINK_NATIVE_H
#define SPVLINK_NATIVE_H

#include "platform.h"

#include <errno.h>
#include <stdatomic.h>

enum { OS_PATH_LIMIT = 4096, OS_MOST_HELPERS = 256, OS_THREAD_STACK = 8 << 20 };

static inline int os_last_errno(void)
{
    int error = errno;
    return error ? error : EIO;
}

/* NULL if the data is not UTF-16. */
char *os_utf16_to_utf8(const void *data, size_t size, bool big_endian, size_t *utf8_size);

bool os_process_exists(unsigned long id);
void os_pause_briefly(void);

/* Makes a request to end the process call os_wind_down first. */
void os_catch_interrupts(void);

/* Keeps that from happening on the calling thread, or allows it again. */
void os_block_interrupts(bool block);

/* interrupts.c: waits for the threads that hold signals, and cleans up. */
void os_wind_down(void);

int os_make_folder(const char *path);

struct os_task {
    atomic_size_t next;
    size_t count;
    void (*work)(void *user, size_t index);
    void *user;
};

/* parallel.c: takes turns of the task until none is left. */
void os_run_task(struct os_task *task);

/* Runs the task on this thread and on as many of the helpers as can start, and waits. */
void os_run_with_helpers(struct os_task *task, size_t helpers);

#endif
