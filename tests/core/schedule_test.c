/* The schedule, and the limits on growth. */
#include "support/support.h"

#include <string.h>

static void note_pass(void *user, size_t stage, const char *pass, const uint32_t *words,
                      size_t word_count)
{
    const char **passes = user;
    (void)stage, (void)words, (void)word_count;
    *passes = text_format("%s%s\n", *passes, pass);
}

static const char *passes_that_change(const spvlink_stage stages[2], uint32_t flags,
                                      const char *disabled)
{
    const char *passes = "";
    link_stages(stages, 2,
                (spvlink_options){.flags = flags,
                                  .disabled_passes = disabled,
                                  .pass_hook = note_pass,
                                  .pass_hook_user = &passes});
    return passes;
}

START_TEST(a_disabled_fold_stays_off_after_a_remap)
{
    const spvlink_stage stages[] = {
        vertex_stage("L(0) in vec4 p; L(0) out vec4 v; void main() { v = sinh(p); }"),
        fragment_stage("L(0) in vec4 v; L(0) out vec2 color; void main() { color = v.yw; }")};
    assert_matches(passes_that_change(stages, 0, NULL), "^fold$");
    const char *passes = passes_that_change(stages, 0, "fold");
    assert_matches(passes, "^narrow$");
    ck_assert_int_eq(count_matches(passes, "^fold$"), 0);
}
END_TEST

START_TEST(a_narrowed_read_that_is_not_folded_gets_zeros)
{
    const spvlink_stage stages[] = {
        vertex_stage("L(0) in vec4 p; L(0) out vec4 v; void main() { v = sinh(p); }"),
        fragment_stage("L(0) in vec4 v; L(0) out vec2 color; void main() { color = v.yw; }")};
    const spvlink_options options = {.disabled_passes = "fold-composites"};
    const spvlink_stage fragment = result_module(link_stages(stages, 2, options), 1);
    assert_holds(fragment, "OpCompositeConstruct %v4float %float_0");
    assert_lacks(fragment, "OpUndef");
}
END_TEST

START_TEST(a_stray_block_that_was_left_goes_with_the_construct_it_enters)
{
    const spvlink_stage module =
        assemble("OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
                 "OpEntryPoint Fragment %main \"main\"\n OpExecutionMode %main OriginUpperLeft\n"
                 "%void = OpTypeVoid\n %function = OpTypeFunction %void\n %bool = OpTypeBool\n"
                 "%again = OpUndef %bool\n"
                 "%main = OpFunction %void None %function\n %start = OpLabel\n OpBranch %loop\n"
                 "%loop = OpLabel\n OpLoopMerge %end %next None\n"
                 "OpBranchConditional %again %next %end\n"
                 "%next = OpLabel\n OpBranch %loop\n %stray = OpLabel\n OpBranch %next\n"
                 "%end = OpLabel\n OpReturn\n OpFunctionEnd\n",
                 0);
    const spvlink_options options = {.disabled_passes = "unreachable"};
    assert_lacks(result_module(link_stages(&module, 1, options), 0), "OpLoopMerge");
}
END_TEST

START_TEST(every_pass_of_the_last_phase_runs)
{
    const spvlink_stage stages[] = {
        vertex_stage("L(0) in vec4 p; L(5) out vec4 v; void main() { gl_Position = p; v = -p; }"),
        fragment_stage("L(5) in vec4 w; L(0) out vec4 color; void main() { color = w; }")};
    const char *passes = passes_that_change(stages, SPVLINK_OPTIMIZE | SPVLINK_PORTABLE, NULL);
    assert_matches(passes, "^compact-locations$");
    assert_matches(passes, "^portable-names$");
    assert_matches(passes, "^builtin-blocks$");
}
END_TEST

START_TEST(helpers_called_from_every_arm_do_not_multiply)
{
    const char *source = "layout(constant_id=0) const int MODE = 0; L(0) in vec4 v;"
                         "L(0) out vec4 color; vec4 helper(vec4 x) {";
    for (int i = 0; i < 60; i++)
        source = text_format("%s x = sin(x) * %d.5 + x.yzwx;", source, i);
    source = text_format("%s return x; } void main() { switch (MODE) {", source);
    for (int i = 0; i < 24; i++)
        source = text_format("%s case %d: color = helper(v + %d.0); break;", source, i, i);
    const spvlink_stage stage = fragment_stage(text_format("%s } }", source));
    const spvlink_stage_info *info = spvlink_result_stage(
        link_stages(&stage, 1, options_with(SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE)), 0);
    ck_assert_uint_lt(info->after->instructions, info->before->instructions);
}
END_TEST

/* Taking an array apart costs a nameless module more bytes than it saves. */
START_TEST(a_pipeline_that_would_grow_holds_no_other_back)
{
    const spvlink_stage growing[] = {
        vertex_stage("L(0) in vec4 p; L(0) out vec4 v[12]; void main() {"
                     "for (int i = 0; i < 12; i++) v[i] = p * float(i); }"),
        fragment_stage("L(0) in vec4 v[12]; L(0) out float color; void main() { color = 0;"
                       "for (int i = 0; i < 12; i++) color += v[i].x; }")};
    const spvlink_options small = options_with(SPVLINK_OPTIMIZE_SIZE);
    const spvlink_options full = options_with(SPVLINK_OPTIMIZE);
    const spvlink_stage stages[] = {
        growing[0], growing[1],
        vertex_stage("L(0) in vec4 p; L(0) out float a; L(1) out float b;"
                     "void main() { a = p.x; b = p.y; }"),
        fragment_stage("L(0) in float a; L(1) in float b; L(0) out float color;"
                       "void main() { color = a * b; }")};
    const spvlink_pipeline pipelines[] = {{(const uint32_t[]){0, 1}, 2, &small},
                                          {(const uint32_t[]){2, 3}, 2, &full}};
    spvlink_result *set = NULL;
    spvlink_status status = spvlink_link_set(stages, 4, pipelines, 2, NULL, &set);
    destroy_with_test(set);
    assert_linked(status, set, 4);
    const spvlink_result *alone = link_stages(stages + 2, 2, full);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_uint_le(result_module(set, i).word_count, growing[i].word_count);
        ck_assert(same_words(result_module(set, 2 + i), result_module(alone, i)));
    }
}
END_TEST

int main(void)
{
    const TTest *tests[] = {a_disabled_fold_stays_off_after_a_remap,
                            a_narrowed_read_that_is_not_folded_gets_zeros,
                            a_stray_block_that_was_left_goes_with_the_construct_it_enters,
                            every_pass_of_the_last_phase_runs,
                            helpers_called_from_every_arm_do_not_multiply,
                            a_pipeline_that_would_grow_holds_no_other_back};
    return run_tests("schedule", tests, COUNT_OF(tests));
}
