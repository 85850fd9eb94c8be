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

/* A link follows common instructions by quick rules, and an explanation by the general ones. */
START_TEST(an_explanation_agrees_with_the_link)
{
    static const char *const colors[] = {"(vec4(a, b, c, d) * 2.0).y",
                                         "vec4(vec2(a, b) * c, d, 1.0).wzyx.z",
                                         "(vec4(vec2(a, b), vec2(c, d)) + 1.0).w",
                                         "(mat2(a, b, c, d) * 2.0)[1].x",
                                         "dot(vec2(a, b), vec2(c))",
                                         "length((vec3(a, b, c) + 1.0).xz)"};
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        spvlink_stage stage = fragment_stage(
            text_format("L(0) in float a; L(1) in float b; L(2) in float c; L(3) in float d;\n"
                        "L(0) out float color; void main() { color = %s; }",
                        colors[i]));
        const char *live =
            input_components(link_stages(&stage, 1, options_with(SPVLINK_DESCRIBE)), 0, true);
        int live_count = 0;
        for (uint32_t location = 0; location < 4; location++) {
            spvlink_result *result = NULL;
            ck_assert_int_eq(
                spvlink_why(&stage, 1, NULL, SPVLINK_STAGE_FRAGMENT, location, &result),
                SPVLINK_OK);
            destroy_with_test(result);
            int is_live = count_matches(live, text_format("%u:x", location));
            ck_assert_msg(is_live == (spvlink_result_step(result, 0) != NULL),
                          "%s needs %s, but not by its explanation of %u", colors[i], live,
                          location);
            live_count += is_live;
        }
        ck_assert(live_count > 0 && live_count < 4);
    }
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
                            an_explanation_agrees_with_the_link, a_missing_input_is_refused};
    return run_tests("why", tests, COUNT_OF(tests));
}
