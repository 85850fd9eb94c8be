/* The chain from an input to the effect that needs it. */
#include "support/support.h"

static const char vertex[] = "L(0) in float height;\n"
                             "L(1) in float unused;\n"
                             "L(0) out float cutoff; L(1) out float wasted;\n"
                             "void main() {\n"
                             "  cutoff = height * 2.0;\n"
                             "  wasted = unused;\n"
                             "}";
static const char fragment[] = "L(0) in float cutoff; L(1) in float wasted; L(0) out float color;\n"
                               "void main() {\n"
                               "  float slow = cosh(cosh(cosh(cosh(cosh(cosh(cutoff))))));\n"
                               "  if (cutoff < 0.5)\n"
                               "    discard;\n"
                               "  color = slow;\n"
                               "}";

/* The steps, a line each: "STAGE FILE:LINE TEXT". */
static const char *explain(spvlink_stage_kind kind, uint32_t location, spvlink_status expected)
{
    spvlink_stage stages[] = {compile_with(SPVLINK_STAGE_FRAGMENT, fragment, COMPILE_LINES),
                              compile_with(SPVLINK_STAGE_VERTEX, vertex, COMPILE_LINES)};
    spvlink_result *result = NULL;
    ck_assert_int_eq(spvlink_why(stages, 2, NULL, kind, location, &result), expected);
    destroy_with_test(result);
    const char *text = "";
    const spvlink_step *step = NULL;
    for (size_t i = 0; (step = spvlink_result_step(result, i)); i++) {
        text =
            text_format("%s%u %s:%u %s\n", text, step->stage,
                        step->source.file ? step->source.file : "", step->source.line, step->text);
    }
    return text;
}

START_TEST(the_chain_crosses_stages_with_names_and_lines)
{
    const char *chain = explain(SPVLINK_STAGE_VERTEX, 0, SPVLINK_OK);
    assert_matches(chain, "^1 .*height");
    assert_matches(chain, "^1 shader.vert:5");
    assert_matches(chain, "^0 .*cutoff");
    assert_matches(chain, "^0 shader.frag:5");
}
END_TEST

START_TEST(the_chain_is_the_shortest)
{
    const char *chain = explain(SPVLINK_STAGE_FRAGMENT, 0, SPVLINK_OK);
    assert_matches(chain, "^0 shader.frag:5");
    ck_assert_int_eq(count_matches(chain, "Cosh|slow"), 0);
}
END_TEST

START_TEST(a_dead_input_has_no_chain)
{
    ck_assert_str_eq(explain(SPVLINK_STAGE_VERTEX, 1, SPVLINK_OK), "");
    ck_assert_str_eq(explain(SPVLINK_STAGE_FRAGMENT, 1, SPVLINK_OK), "");
}
END_TEST

START_TEST(a_missing_input_is_refused)
{
    explain(SPVLINK_STAGE_FRAGMENT, 9, SPVLINK_ERROR_OPTION);
    explain(SPVLINK_STAGE_GEOMETRY, 0, SPVLINK_ERROR_OPTION);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {the_chain_crosses_stages_with_names_and_lines,
                            the_chain_is_the_shortest, a_dead_input_has_no_chain,
                            a_missing_input_is_refused};
    return run_tests("why", tests, COUNT_OF(tests));
}
