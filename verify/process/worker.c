#include "worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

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
    bool concluded, counts_processor_time;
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

double vf_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void vf_begin_step(enum vf_side side)
{
    double now = vf_clock();

    if (progress->side == VF_ORIGINAL && now - progress->step_start > progress->slowest_original)
        progress->slowest_original = now - progress->step_start;
    progress->step_start = now;
    progress->side = side;
    progress->draw = VF_NONE;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = progress->timeout}, NULL);
    alarm(progress->timeout * (progress->counts_processor_time ? LOAD_ALLOWANCE : 1));
}

void *vf_notes(void)
{
    return progress->notes;
}

void vf_set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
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
    _exit(0);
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

static void prepare_child(struct progress *shared, bool verbose)
{
    const struct rlimit no_core = {0, 0};
    sigset_t none;

    progress = shared;
    setrlimit(RLIMIT_CORE, &no_core);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    signal(SIGPROF, SIG_DFL);
    /* Without rasterizer threads, lavapipe keeps stores and atomics in one order. */
    vf_set_variable("LP_NUM_THREADS", "0");
    if (!verbose) {
        int nowhere = open("/dev/null", O_WRONLY);

        if (nowhere >= 0)
            dup2(nowhere, STDERR_FILENO);
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    shared->side = VF_ORIGINAL;
    shared->step_start = vf_clock();
    vf_begin_step(VF_ORIGINAL);
}

static void explain_death(struct progress *shared, int signal_number)
{
    verify_report *report = &shared->report;
    const char *who = side_name(shared->side);
    bool is_different = shared->side == VF_LINKED;

    if (signal_number == SIGALRM || signal_number == SIGPROF) {
        is_different &= shared->slowest_original * HANG_RATIO < shared->timeout;
        snprintf(report->reason, sizeof report->reason, "%s keeps the driver busy for over %u s",
                 who, shared->timeout);
    } else if (signal_number == SIGKILL || signal_number == SIGTERM || signal_number == SIGINT) {
        is_different = false;
        snprintf(report->reason, sizeof report->reason, "the driver's process was killed");
    } else {
        snprintf(report->reason, sizeof report->reason, "%s crashes the driver", who);
    }
    report->verdict = is_different ? VERIFY_DIFFERENT : VERIFY_CANNOT_JUDGE;
}

static void explain_system_error(verify_report *report)
{
    report->verdict = VERIFY_CANNOT_JUDGE;
    snprintf(report->reason, sizeof report->reason, "cannot start a process for the driver: %s",
             strerror(errno));
}

/* Returns whether a child that leaves out the last draw could get further. */
static bool run_child(vf_job *job, const verify_request *request, struct progress *shared)
{
    int status = 0;
    pid_t child = fork();

    if (child < 0) {
        explain_system_error(&shared->report);
        return false;
    }
    if (child == 0) {
        prepare_child(shared, request->settings.verbose);
        job(request, &shared->report);
        _exit(1);
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (shared->concluded)
        return false;

    int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

    explain_death(shared, signal_number);
    return shared->draw != VF_NONE && (signal_number == SIGSEGV || signal_number == SIGBUS);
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

void vf_run_isolated(vf_job *job, const verify_request *request, verify_report *report, void *notes,
                     size_t notes_size)
{
    const verify_request complete = with_defaults(*request);
    size_t size = sizeof(struct progress) + notes_size;
    struct progress *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (shared == MAP_FAILED) {
        explain_system_error(report);
        return;
    }
    shared->timeout = complete.settings.timeout;
    if (notes)
        memcpy(shared->notes, notes, notes_size);
    while (run_child(job, &complete, shared) && shared->fatal_draw_count < MAX_FATAL_DRAWS)
        shared->fatal_draws[shared->fatal_draw_count++] = shared->draw;
    *report = shared->report;
    if (notes)
        memcpy(notes, shared->notes, notes_size);
    munmap(shared, size);
}
