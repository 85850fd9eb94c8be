/* Ending with a message, and with no file half written, when a library crashes on its input. */
#include "platform.h"

#include <signal.h>
#include <stdlib.h>

static _Thread_local const char *volatile explanation;

/* NOLINTBEGIN(bugprone-signal-handler): the thread was in a library that does not use stderr. */
static void on_crash(int number)
{
    if (explanation) {
        fputs(explanation, stderr);
        os_abandon(EXIT_FAILURE);
    }
    signal(number, SIG_DFL);
    raise(number);
}
/* NOLINTEND(bugprone-signal-handler) */

void os_catch_crashes(void)
{
    signal(SIGSEGV, on_crash);
    signal(SIGABRT, on_crash);
    signal(SIGILL, on_crash);
    signal(SIGFPE, on_crash);
}

void os_explain_crash(const char *message)
{
    explanation = message;
}
