/* What posix.c or win32.c does for worker.c: a child process, and a limit on its time. */
#ifndef VERIFY_CHILD_H
#define VERIFY_CHILD_H

#include "verify.h"

enum vf_ending {
    VF_NOT_STARTED, /* errno says why */
    VF_ENDED,       /* by exiting, or by a crash of another kind than the next */
    VF_BAD_ACCESS,
    VF_TIMED_OUT,
    VF_KILLED
};

/* Must conclude. */
typedef void vf_job(const verify_request *request, verify_report *report);

struct vf_child {
    void (*start)(const struct vf_child *child); /* runs in the child, and does not return */
    vf_job *job;
    const verify_request *request;
    /* Holds no pointers. What the child writes there reaches the parent, however it ends. */
    void *state;
    size_t state_size;
};

/* Starts the child and waits. Its standard output goes where its errors do, which is nowhere
 * unless the request is verbose. */
enum vf_ending vf_run_child(struct vf_child child);

/* Ends the calling child when either is used up. Replaces the earlier limit. */
void vf_limit_time(uint32_t processor_seconds, uint32_t clock_seconds);

/* Seconds on a clock that never goes back. */
double vf_clock(void);

/* For the driver, which reads its environment when it is opened. */
void vf_set_variable(const char *name, const char *value);

/* Ends the calling child at once, without the driver's own clean-up. */
_Noreturn void vf_exit(void);

#endif
