/* The child process in which a pipeline is judged.
 *
 * It lives for one verdict and then exits. So nothing in it is freed, and a
 * failure does not unwind: it concludes on the spot.
 */
#ifndef VERIFY_WORKER_H
#define VERIFY_WORKER_H

#include "child.h"

#include <stdio.h>

#ifdef __MINGW_PRINTF_FORMAT
#define VF_PRINTF(position) __attribute__((format(__MINGW_PRINTF_FORMAT, position, (position) + 1)))
#elif defined(__GNUC__)
#define VF_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define VF_PRINTF(position)
#endif

#define VF_NONE UINT32_MAX
#define VF_COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

enum vf_side { VF_ORIGINAL, VF_LINKED };

/* Runs `job` in a child, again if one draw of the original brings it down. The job sees
 * the request with its defaults filled in, and may read and change `notes`, which may be NULL.
 * Returns whether it ended in a crash. */
bool vf_run_isolated(vf_job *job, const verify_request *request, verify_report *report, void *notes,
                     size_t notes_size);

/* The original can damage the driver's memory and leave the crash to a later step. So a crash of
 * the linked side counts only if the original, run in its place, survives. */
void vf_run_with_control(vf_job *job, const verify_request *request, verify_report *report);

void *vf_notes(void);

/* Restarts the time limit, and says who is to blame for a failure from here on. */
void vf_begin_step(enum vf_side side);

/* Begins a step of the original. False if an earlier child died in that draw. */
bool vf_begin_draw(uint32_t draw);

_Noreturn void vf_conclude(verify_verdict verdict, const char *format, ...) VF_PRINTF(2);

/* The linked side only gets work that the original has survived, so its failure
 * is a difference. The text continues "the original pipeline ...". */
_Noreturn void vf_fail(const char *format, ...) VF_PRINTF(1);

/* For a software driver: a busy machine does not use up the time limit. */
void vf_count_processor_time(void);

/* Zero-filled. */
void *vf_allocate(size_t count, size_t size);

/* Makes room for one more item in an array that only this function has sized. */
void *vf_grow(void *items, uint32_t count, size_t size);

static inline uint32_t vf_min(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t vf_max(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

#endif
