/* The child is a fork, so it has the request already. */
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void verify_start(char **argv)
{
    (void)argv;
}

double vf_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void vf_limit_time(uint32_t processor_seconds, uint32_t clock_seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = processor_seconds}, NULL);
    alarm(clock_seconds);
}

void vf_set_variable(const char *name, const char *value)
{
    setenv(name, value, 1);
}

void vf_exit(void)
{
    _exit(0);
}

static void prepare_child(bool verbose)
{
    const struct rlimit no_core = {0, 0};
    sigset_t none;

    setrlimit(RLIMIT_CORE, &no_core);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    signal(SIGPROF, SIG_DFL);
    /* Without rasterizer threads, lavapipe keeps stores and atomics in one order. */
    setenv("LP_NUM_THREADS", "0", 1);
    if (!verbose) {
        int nowhere = open("/dev/null", O_WRONLY);

        if (nowhere >= 0)
            dup2(nowhere, STDERR_FILENO);
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

static enum vf_ending wait_for(pid_t child)
{
    int status = 0;

    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    switch (WIFSIGNALED(status) ? WTERMSIG(status) : 0) {
    case SIGALRM:
    case SIGPROF:
        return VF_TIMED_OUT;
    case SIGINT:
    case SIGKILL:
    case SIGTERM:
        return VF_KILLED;
    case SIGBUS:
    case SIGSEGV:
        return VF_BAD_ACCESS;
    default:
        return VF_ENDED;
    }
}

enum vf_ending vf_run_child(struct vf_child child)
{
    void *shared =
        mmap(NULL, child.state_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (shared == MAP_FAILED)
        return VF_NOT_STARTED;
    memcpy(shared, child.state, child.state_size);

    pid_t id = fork();
    if (id == 0) {
        child.state = shared;
        prepare_child(child.request->settings.verbose);
        child.start(&child);
    }

    enum vf_ending ending = id < 0 ? VF_NOT_STARTED : wait_for(id);
    memcpy(child.state, shared, child.state_size);
    munmap(shared, child.state_size);
    return ending;
}
