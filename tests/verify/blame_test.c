/* Which side `verify` blames for a crash, with stand-ins for the driver. */
#include "tests/core/support/support.h"
#include "verify/process/worker.h"

#include <signal.h>
#include <stdlib.h>

static const spvlink_stage original, linked;

static void crash_on_the_linked_modules(const verify_request *request, verify_report *report)
{
    (void)report;
    vf_begin_step(VF_LINKED);
    if (request->linked == &linked)
        abort();
    vf_conclude(VERIFY_SAME, "survived");
}

static void crash_after_the_original(const verify_request *request, verify_report *report)
{
    (void)request;
    (void)report;
    vf_begin_step(VF_LINKED);
    abort();
}

static void crash_on_both_for_different_causes(const verify_request *request, verify_report *report)
{
    if (vf_begin_draw(0)) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    crash_on_the_linked_modules(request, report);
}

static void expect_blame(vf_job *job, verify_verdict verdict, const char *reason)
{
    static verify_report report;
    vf_run_with_control(job, &(verify_request){&original, &linked, .stage_count = 1}, &report);
    ck_assert_int_eq(report.verdict, verdict);
    ck_assert_str_eq(report.reason, reason);
}

START_TEST(a_crash_that_needs_the_linked_modules_is_a_difference)
{
    expect_blame(crash_on_the_linked_modules, VERIFY_DIFFERENT,
                 "the linked pipeline crashes the driver");
}
END_TEST

START_TEST(a_late_crash_of_the_original_is_no_verdict)
{
    expect_blame(crash_after_the_original, VERIFY_CANNOT_JUDGE,
                 "the original pipeline crashes the driver");
}
END_TEST

START_TEST(one_fatal_draw_of_the_original_excuses_nothing)
{
    expect_blame(crash_on_both_for_different_causes, VERIFY_DIFFERENT,
                 "the linked pipeline crashes the driver");
}
END_TEST

int main(void)
{
    const TTest *tests[] = {a_crash_that_needs_the_linked_modules_is_a_difference,
                            a_late_crash_of_the_original_is_no_verdict,
                            one_fatal_draw_of_the_original_excuses_nothing};
    return run_tests("blame", tests, COUNT_OF(tests));
}
