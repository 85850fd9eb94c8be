/* What `verify` takes from a driver's choices when it draws a trial again. Lavapipe computes
 * nothing in 16 bits unasked, so no picture of its would show this. */
#include "tests/core/support/support.h"
#include "verify/instrument/instrument.h"

static const char *const precise = "precise vec4 x = a * a; color = x;";
static const char *const plain = "color = a * a;";
static const char *const relaxed = "struct S { mediump vec4 x; } s = S(a); color = s.x * s.x;";

static unsigned count_of(const struct vf_module *m, SpvDecoration kind)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < m->decoration_count; i++)
        count += m->decorations[i].kind == kind;
    return count;
}

static void steady_the_linked_side(const verify_request *request, verify_report *report)
{
    struct vf_module original;
    struct vf_module linked;
    (void)report;
    vf_read_module(&original, request->original);
    vf_read_module(&linked, request->linked);
    const struct vf_module steady = vf_steady(&linked, &original);
    vf_conclude(VERIFY_SAME, "%s, %s",
                count_of(&steady, SpvDecorationRelaxedPrecision) ? "relaxed" : "full",
                count_of(&steady, SpvDecorationNoContraction) ? "unfused" : "free");
}

static spvlink_stage stage_with(const char *body)
{
    return fragment_stage(
        text_format("L(0) in vec4 a; L(0) out vec4 color; void main() { %s }", body));
}

static void expect(const char *original_body, const char *linked_body, const char *outcome)
{
    static verify_report report;
    const spvlink_stage original = stage_with(original_body);
    const spvlink_stage linked = stage_with(linked_body);
    (void)vf_run_isolated(steady_the_linked_side,
                          &(verify_request){&original, &linked, .stage_count = 1}, &report, NULL,
                          0);
    ck_assert_str_eq(report.reason, outcome);
}

START_TEST(the_choices_that_the_original_gave_go)
{
    expect(relaxed, relaxed, "full, unfused");
}
END_TEST

START_TEST(those_that_the_link_gave_stay)
{
    expect(plain, relaxed, "relaxed, unfused");
    expect(precise, plain, "full, free");
}
END_TEST

int main(void)
{
    const TTest *tests[] = {the_choices_that_the_original_gave_go, those_that_the_link_gave_stay};
    return run_tests("steady", tests, COUNT_OF(tests));
}
