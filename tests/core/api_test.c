/* Arguments, entry points and the settings that help to hunt a fault. */
#include "support/support.h"

#include <string.h>

static spvlink_stage three_entry_points(void)
{
    return assemble("OpCapability Shader\n"
                    "OpMemoryModel Logical GLSL450\n"
                    "OpEntryPoint Vertex %vertex \"shared\" %varying\n"
                    "OpEntryPoint Fragment %red \"shared\" %color\n"
                    "OpEntryPoint Fragment %blue \"blue\" %color\n"
                    "OpExecutionMode %red OriginUpperLeft\n"
                    "OpExecutionMode %blue OriginUpperLeft\n"
                    "OpExecutionMode %blue EarlyFragmentTests\n"
                    "OpDecorate %varying Location 0\n"
                    "OpDecorate %color Location 0\n"
                    "%void = OpTypeVoid\n"
                    "%function = OpTypeFunction %void\n"
                    "%float = OpTypeFloat 32\n"
                    "%pointer = OpTypePointer Output %float\n"
                    "%varying = OpVariable %pointer Output\n"
                    "%color = OpVariable %pointer Output\n"
                    "%one = OpConstant %float 1\n"
                    "%two = OpConstant %float 2\n"
                    "%vertex = OpFunction %void None %function\n"
                    "%1 = OpLabel\nOpStore %varying %one\nOpReturn\nOpFunctionEnd\n"
                    "%red = OpFunction %void None %function\n"
                    "%2 = OpLabel\nOpStore %color %one\nOpReturn\nOpFunctionEnd\n"
                    "%blue = OpFunction %void None %function\n"
                    "%3 = OpLabel\nOpStore %color %two\nOpReturn\nOpFunctionEnd\n",
                    0);
}

START_TEST(one_module_supplies_two_stages)
{
    spvlink_stage stages[] = {three_entry_points(), three_entry_points()};
    stages[0].kind = SPVLINK_STAGE_VERTEX;
    stages[1].kind = SPVLINK_STAGE_FRAGMENT;
    stages[1].entry = "shared";
    const spvlink_result *result = link_stages(stages, 2, options_with(0));
    assert_lacks(result_module(result, 0), "Fragment|OpStore");
    assert_lacks(result_module(result, 1), "Vertex|blue|EarlyFragmentTests|%float_2");
    assert_holds(result_module(result, 1), "OpStore .* %float_1");
}
END_TEST

START_TEST(an_ambiguous_or_missing_entry_point_lists_the_choices)
{
    spvlink_stage stage = three_entry_points();
    stage.kind = SPVLINK_STAGE_FRAGMENT;
    assert_matches(link_refusal(&stage, 1, options_with(0), SPVLINK_ERROR_PIPELINE),
                   "shared.*blue");
    stage.entry = "green";
    assert_matches(link_refusal(&stage, 1, options_with(0), SPVLINK_ERROR_PIPELINE), "green");
}
END_TEST

START_TEST(entry_points_are_listed_up_to_the_capacity)
{
    spvlink_stage module = three_entry_points();
    spvlink_entry_point entries[2];
    ck_assert_uint_eq(spvlink_entry_points(module.words, module.word_count, entries, 2), 3);
    ck_assert_int_eq(entries[0].kind, SPVLINK_STAGE_VERTEX);
    ck_assert_int_eq(entries[1].kind, SPVLINK_STAGE_FRAGMENT);
    ck_assert_str_eq(entries[1].name, "shared");
    ck_assert_uint_eq(spvlink_entry_points(module.words + 1, module.word_count - 1, NULL, 0), 0);
}
END_TEST

START_TEST(a_compute_stage_joins_no_other)
{
    const spvlink_stage stages[] = {compile_with(SPVLINK_STAGE_VERTEX, "void main() {}", 0),
                                    compile_with(SPVLINK_STAGE_ANY, "void main() {}", 0)};
    assert_matches(link_refusal(stages, 2, options_with(0), SPVLINK_ERROR_PIPELINE),
                   "vertex stage and .* compute stage");
}
END_TEST

START_TEST(bad_arguments_are_results)
{
    spvlink_stage stage = fragment_stage("void main() {}");
    spvlink_options options = options_with(0);
    ck_assert_int_eq(spvlink_link(&stage, 1, NULL, NULL), SPVLINK_ERROR_ARGUMENT);
    link_refusal(NULL, 1, options, SPVLINK_ERROR_ARGUMENT);
    link_refusal(&stage, 1, options_with(1U << 31), SPVLINK_ERROR_ARGUMENT);
    link_refusal(&(spvlink_stage){.word_count = 9}, 1, options, SPVLINK_ERROR_ARGUMENT);
    options.spec_count = 1;
    link_refusal(&stage, 1, options, SPVLINK_ERROR_ARGUMENT);

    size_t word_count = 0;
    ck_assert_ptr_null(
        spvlink_result_words(link_stages(&stage, 1, options_with(0)), 1, &word_count));
    ck_assert_ptr_nonnull(spvlink_result_message(NULL));
    spvlink_result_destroy(NULL);
}
END_TEST

START_TEST(options_may_be_zero_filled_or_older)
{
    spvlink_stage stage = vertex_stage("L(0) out float v; void main() { v = 1; }");
    assert_holds(result_module(link_stages(&stage, 1, (spvlink_options){0}), 0), "OpStore");

    spvlink_options older;
    memset(&older, 0xFF, sizeof older);
    older.struct_size = offsetof(spvlink_options, allocator);
    older.flags = SPVLINK_NO_FRAGMENT;
    assert_lacks(result_module(link_stages(&stage, 1, older), 0), "OpStore");
}
END_TEST

START_TEST(a_stage_s_own_value_wins_and_raw_bits_need_no_constant)
{
    const spvlink_spec own = {.id = 0, .as.bits = 11};
    const spvlink_spec shared[] = {{SPVLINK_STAGE_FRAGMENT, .id = 0, .as.bits = 22}, {.id = 99}};
    const spvlink_stage_options stage_options = {sizeof stage_options, .specs = &own,
                                                 .spec_count = 1};
    spvlink_stage stage = fragment_stage("layout(constant_id=0) const int N = 1;"
                                         "L(0) out int color; void main() { color = N; }");
    stage.options = &stage_options;
    spvlink_options options = options_with(0);
    options.specs = shared;
    options.spec_count = COUNT_OF(shared);
    assert_holds(result_module(link_stages(&stage, 1, options), 0), "OpConstant %int 11");
}
END_TEST

struct pass_log {
    const char *disabled;
    size_t calls;
};

static void log_pass(void *user, size_t stage, const char *pass, const uint32_t *words,
                     size_t word_count)
{
    struct pass_log *log = user;
    ck_assert_uint_lt(stage, MAX_STAGES);
    ck_assert_str_ne(pass, log->disabled);
    ck_assert_uint_eq(spvlink_entry_points(words, word_count, NULL, 0), 1);
    log->calls++;
}

START_TEST(any_pass_can_be_switched_off)
{
    size_t count = 0;
    const struct pipeline *pipelines = corpus_pipelines(&count);
    ck_assert_ptr_nonnull(spvlink_pass_name(0));
    for (size_t pass = 0; spvlink_pass_name(pass); pass++) {
        struct pass_log log = {.disabled = spvlink_pass_name(pass)};
        spvlink_options options = options_with(SPVLINK_OPTIMIZE | SPVLINK_CHECK_PASSES);
        options.disabled_passes = log.disabled;
        options.pass_hook = log_pass;
        options.pass_hook_user = &log;
        for (size_t i = 0; i < count; i++)
            link_stages(pipelines[i].stages, pipelines[i].count, options);
        ck_assert_uint_gt(log.calls, 0);
    }
}
END_TEST

START_TEST(an_unknown_pass_is_refused)
{
    spvlink_stage stage = fragment_stage("void main() {}");
    spvlink_options options = options_with(SPVLINK_OPTIMIZE);
    options.disabled_passes = "no-such-pass";
    assert_matches(link_refusal(&stage, 1, options, SPVLINK_ERROR_OPTION), "no-such-pass");
}
END_TEST

int main(void)
{
    const TTest *tests[] = {one_module_supplies_two_stages,
                            an_ambiguous_or_missing_entry_point_lists_the_choices,
                            entry_points_are_listed_up_to_the_capacity,
                            a_compute_stage_joins_no_other,
                            bad_arguments_are_results,
                            options_may_be_zero_filled_or_older,
                            a_stage_s_own_value_wins_and_raw_bits_need_no_constant,
                            any_pass_can_be_switched_off,
                            an_unknown_pass_is_refused};
    return run_tests("api", tests, COUNT_OF(tests));
}
