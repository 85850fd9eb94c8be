#include "worker.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FATAL_DRAWS = 2,
    /* The linked side hangs if it outlasts the original's slowest step this many times. */
    HANG_RATIO = 8,
    /* Where processor time counts, the clock still ends a step that sleeps. */
    LOAD_ALLOWANCE = 20
};

/* Mapped into both processes, so that the parent can tell where a child died. */
struct progress {
    verify_report report;
    bool concluded, crashed, counts_processor_time;
    enum vf_side side;
    uint32_t draw, timeout;
    uint32_t fatal_draws[MAX_FATAL_DRAWS], fatal_draw_count;
    double step_start, slowest_original;
    max_align_t notes[];
};

static struct progress *progress; /* set in the child alone */

static const char *side_name(enum vf_side side)
{
    return side == VF_LINKED ? "the linked pipeline" : "the original pipeline";
}

void vf_begin_step(enum vf_side side)
{
    double now = vf_clock();

    if (progress->side == VF_ORIGINAL && now - progress->step_start > progress->slowest_original)
        progress->slowest_original = now - progress->step_start;
    progress->step_start = now;
    progress->side = side;
    progress->draw = VF_NONE;
    vf_limit_time(progress->timeout,
                  progress->timeout * (progress->counts_processor_time ? LOAD_ALLOWANCE : 1));
}

void *vf_notes(void)
{
    return progress->notes;
}

void vf_count_processor_time(void)
{
    progress->counts_processor_time = true;
}

bool vf_begin_draw(uint32_t draw)
{
    for (uint32_t i = 0; i < progress->fatal_draw_count; i++)
        if (progress->fatal_draws[i] == draw)
            return false;
    vf_begin_step(VF_ORIGINAL);
    progress->draw = draw;
    return true;
}

void vf_conclude(verify_verdict verdict, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(progress->report.reason, sizeof progress->report.reason, format, arguments);
    va_end(arguments);
    progress->report.verdict = verdict;
    progress->concluded = true;
    vf_exit();
}

void vf_fail(const char *format, ...)
{
    char text[sizeof progress->report.reason];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    vf_conclude(progress->side == VF_LINKED ? VERIFY_DIFFERENT : VERIFY_CANNOT_JUDGE, "%s %s",
                side_name(progress->side), text);
}

static void *checked(void *memory)
{
    if (!memory)
        vf_conclude(VERIFY_CANNOT_JUDGE, "out of memory");
    return memory;
}

void *vf_allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *vf_grow(void *items, uint32_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    return checked(realloc(items, (count ? 2 * (size_t)count : 1) * size));
}

static void start_child(const struct vf_child *child)
{
    progress = child->state;
    progress->side = VF_ORIGINAL;
    progress->step_start = vf_clock();
    vf_begin_step(VF_ORIGINAL);
    child->job(child->request, &progress->report);
    vf_exit();
}

static void explain_death(struct progress *last, enum vf_ending ending)
{
    verify_report *report = &last->report;
    const char *who = side_name(last->side);
    bool is_different = last->side == VF_LINKED;

    if (ending == VF_NOT_STARTED) {
        is_different = false;
        snprintf(report->reason, sizeof report->reason, "cannot start a process for the driver: %s",
                 strerror(errno));
    } else if (ending == VF_TIMED_OUT) {
        is_different &= last->slowest_original * HANG_RATIO < last->timeout;
        snprintf(report->reason, sizeof report->reason, "%s keeps the driver busy for over %u s",
                 who, last->timeout);
    } else if (ending == VF_KILLED) {
        is_different = false;
        snprintf(report->reason, sizeof report->reason, "the driver's process was killed");
    } else {
        last->crashed = true;
        snprintf(report->reason, sizeof report->reason, "%s crashes the driver", who);
    }
    report->verdict = is_different ? VERIFY_DIFFERENT : VERIFY_CANNOT_JUDGE;
}

/* Returns whether a child that leaves out the last draw could get further. */
static bool run_child(vf_job *job, const verify_request *request, struct progress *state,
                      size_t size)
{
    state->crashed = false;

    enum vf_ending ending = vf_run_child((struct vf_child){start_child, job, request, state, size});

    if (state->concluded)
        return false;
    explain_death(state, ending);
    return state->draw != VF_NONE && ending == VF_BAD_ACCESS;
}

static verify_request with_defaults(verify_request request)
{
    static const spvlink_options no_options;

    if (!request.options)
        request.options = &no_options;
    if (!request.settings.trials)
        request.settings.trials = VERIFY_DEFAULT_TRIALS;
    request.settings.trials = vf_min(request.settings.trials, VERIFY_MAX_TRIALS);
    if (!request.settings.timeout)
        request.settings.timeout = VERIFY_DEFAULT_TIMEOUT;
    return request;
}

bool vf_run_isolated(vf_job *job, const verify_request *request, verify_report *report, void *notes,
                     size_t notes_size)
{
    const verify_request complete = with_defaults(*request);
    size_t size = sizeof(struct progress) + notes_size;
    struct progress *state = calloc(1, size);

    if (!state) {
        report->verdict = VERIFY_CANNOT_JUDGE;
        snprintf(report->reason, sizeof report->reason, "out of memory");
        return false;
    }
    state->timeout = complete.settings.timeout;
    if (notes)
        memcpy(state->notes, notes, notes_size);
    while (run_child(job, &complete, state, size) && state->fatal_draw_count < MAX_FATAL_DRAWS)
        state->fatal_draws[state->fatal_draw_count++] = state->draw;
    *report = state->report;
    if (notes)
        memcpy(notes, state->notes, notes_size);

    const bool crashed = state->crashed;

    free(state);
    return crashed;
}

void vf_run_with_control(vf_job *job, const verify_request *request, verify_report *report)
{
    if (!vf_run_isolated(job, request, report, NULL, 0) || report->verdict != VERIFY_DIFFERENT)
        return;

    verify_request control = *request;
    verify_report *outcome = malloc(sizeof *outcome);

    control.linked = control.original;
    if (outcome && vf_run_isolated(job, &control, outcome, NULL, 0)) {
        report->verdict = VERIFY_CANNOT_JUDGE;
        report->image_height = 0;
        snprintf(report->reason, sizeof report->reason, "%s crashes the driver",
                 side_name(VF_ORIGINAL));
    }
    free(outcome);
}
