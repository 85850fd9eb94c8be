/* Pipelines that share stages. */
#include "support/support.h"

static const uint32_t one_to_two[2][2] = {{0, 1}, {0, 2}};
static const uint32_t two_to_one[2][2] = {{0, 2}, {1, 2}};

static spvlink_stage producer(const char *body)
{
    return vertex_stage(text_format("layout(constant_id=0) const bool ON = true; L(0) in vec4 p;"
                                    "L(0) out float a; L(1) out float b; L(2) out float c;"
                                    "void main() { %s }",
                                    body));
}

static spvlink_stage marked_producer(void)
{
    return producer("a = cosh(p.x); b = tanh(p.y); c = sinh(p.z);");
}

static spvlink_stage consumer(const char *qualifier_of_b, const char *color)
{
    return fragment_stage(text_format("L(0) in float a; L(1) %s in float b; L(2) in float c;"
                                      "L(0) out float color; void main() { color = %s; }",
                                      qualifier_of_b, color));
}

/* Also checks that the stages of each pipeline still fit each other. */
static const spvlink_result *link_set(const spvlink_stage *stages, size_t count,
                                      const spvlink_pipeline pipelines[2], uint32_t flags)
{
    spvlink_options options = options_with(flags | SPVLINK_DESCRIBE);
    spvlink_result *result = NULL;
    spvlink_status status = spvlink_link_set(stages, count, pipelines, 2, &options, &result);
    destroy_with_test(result);
    assert_linked(status, result, count);
    for (size_t i = 0; i < 2; i++) {
        spvlink_stage linked[MAX_STAGES];
        for (size_t k = 0; k < pipelines[i].stage_count; k++)
            linked[k] = result_module(result, pipelines[i].stages[k]);
        ck_assert_ptr_null(spvlink_result_diagnostic(
            link_stages(linked, pipelines[i].stage_count, options_with(0)), 0));
    }
    return result;
}

static const spvlink_result *link_pairs(const spvlink_stage stages[3], const uint32_t pairs[2][2],
                                        uint32_t flags)
{
    return link_set(stages, 3, (spvlink_pipeline[]){{pairs[0], 2, NULL}, {pairs[1], 2, NULL}},
                    flags);
}

static const spvlink_sizes *sizes_of(const spvlink_result *result, size_t stage)
{
    return spvlink_result_stage(result, stage)->after;
}

START_TEST(a_producer_keeps_what_any_consumer_needs)
{
    spvlink_stage stages[] = {marked_producer(), consumer("", "a"), consumer("", "b")};
    const spvlink_result *result = link_pairs(stages, one_to_two, 0);
    assert_holds(result_module(result, 0), "Cosh");
    assert_holds(result_module(result, 0), "Tanh");
    assert_lacks(result_module(result, 0), "Sinh");
    ck_assert_uint_eq(sizes_of(result, 1)->input_components, 1);
}
END_TEST

START_TEST(partners_share_one_packing)
{
    spvlink_stage stages[] = {marked_producer(), consumer("", "a * b"), consumer("", "b * c")};
    ck_assert_uint_eq(
        sizes_of(link_pairs(stages, one_to_two, SPVLINK_OPTIMIZE), 0)->output_locations, 1);
}
END_TEST

START_TEST(packing_respects_every_consumer_s_interpolation)
{
    spvlink_stage stages[] = {marked_producer(), consumer("", "a * b * c"),
                              consumer("flat", "a * b * c")};
    const spvlink_result *result = link_pairs(stages, one_to_two, SPVLINK_OPTIMIZE);
    ck_assert_uint_ge(sizes_of(result, 0)->output_locations, 2);
    assert_lacks(result_module(result, 1), "Flat");
    ck_assert_int_eq(count_matches(disassemble(result_module(result, 2)), "Flat"), 1);
}
END_TEST

START_TEST(a_constant_crosses_only_if_all_producers_agree)
{
    spvlink_stage stages[] = {producer("a = 7; b = 1; c = 3;"), producer("a = 7; b = 2; c = p.x;"),
                              consumer("", "a * b * c")};
    const spvlink_result *result = link_pairs(stages, two_to_one, SPVLINK_OPTIMIZE);
    assert_holds(result_module(result, 2), "%float_7");
    ck_assert_uint_eq(sizes_of(result, 2)->input_components, 2);
}
END_TEST

START_TEST(duplicates_merge_only_if_all_producers_agree)
{
    spvlink_stage stages[] = {producer("a = p.x; b = p.x; c = p.x;"),
                              producer("a = p.y; b = p.z; c = p.y;"), consumer("", "a * b * c")};
    ck_assert_uint_eq(
        sizes_of(link_pairs(stages, two_to_one, SPVLINK_OPTIMIZE), 2)->input_components, 2);
}
END_TEST

START_TEST(a_depth_pass_needs_nothing_but_an_open_end_everything)
{
    spvlink_stage stages[] = {marked_producer(), consumer("", "a")};
    spvlink_options depth_only = options_with(SPVLINK_NO_FRAGMENT);
    spvlink_pipeline pipelines[] = {{one_to_two[0], 2, NULL}, {one_to_two[0], 1, &depth_only}};
    ck_assert_uint_eq(sizes_of(link_set(stages, 2, pipelines, 0), 0)->output_locations, 1);
    pipelines[1].options = NULL;
    ck_assert_uint_eq(sizes_of(link_set(stages, 2, pipelines, 0), 0)->output_locations, 3);
}
END_TEST

START_TEST(settings_hold_only_where_all_pipelines_agree)
{
    spvlink_stage stages[] = {producer("a = 0; if (ON) a = sinh(p.x); gl_PointSize = sin(p.y);"),
                              consumer("", "a"), consumer("", "-a")};
    const spvlink_spec off = {.kind = SPVLINK_VALUE_BOOL};
    spvlink_options fixed = options_with(SPVLINK_STRIP_DEBUG);
    fixed.topology = SPVLINK_TOPOLOGY_TRIANGLES;
    fixed.specs = &off;
    fixed.spec_count = 1;
    spvlink_pipeline pipelines[] = {{one_to_two[0], 2, &fixed}, {one_to_two[1], 2, &fixed}};
    assert_lacks(result_module(link_set(stages, 3, pipelines, 0), 0), "SpecId|Sinh?|OpName");

    pipelines[1].options = NULL;
    const spvlink_result *result = link_set(stages, 3, pipelines, 0);
    const char *const kept[] = {"SpecId", "Sinh", "Sin", "OpName"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        assert_holds(result_module(result, 0), kept[i]);
    assert_lacks(result_module(result, 1), "OpName");
}
END_TEST

START_TEST(a_stage_that_is_last_in_one_pipeline_keeps_its_position)
{
    spvlink_stage stages[] = {
        producer("a = p.x; gl_Position = cosh(p);"), consumer("", "a"),
        compile_with(SPVLINK_STAGE_GEOMETRY,
                     "layout(points) in; layout(points, max_vertices=1) out;"
                     "L(0) in float i[]; L(0) out float o[3];"
                     "void main() { gl_Position = vec4(i[0]); EmitVertex(); }",
                     0)};
    spvlink_options depth_only = options_with(SPVLINK_NO_FRAGMENT);
    spvlink_pipeline pipelines[] = {{one_to_two[0], 2, NULL}, {one_to_two[1], 2, &depth_only}};
    assert_holds(result_module(link_set(stages, 3, pipelines, 0), 0), "Cosh");
}
END_TEST

START_TEST(bad_sets_are_refused)
{
    spvlink_stage stages[] = {marked_producer(), consumer("", "a"), consumer("", "b")};
    spvlink_pipeline pipelines[] = {{one_to_two[0], 2, NULL}, {one_to_two[1], 2, NULL}};
    const size_t stage_and_pipeline_counts[][2] = {{3, 1}, {2, 2}};
    for (size_t i = 0; i < COUNT_OF(stage_and_pipeline_counts); i++) {
        const size_t *counts = stage_and_pipeline_counts[i];
        spvlink_result *result = NULL;
        spvlink_status status =
            spvlink_link_set(stages, counts[0], pipelines, counts[1], NULL, &result);
        destroy_with_test(result);
        ck_assert_int_ne(status, SPVLINK_OK);
        ck_assert_str_ne(spvlink_result_message(result), "");
    }
}
END_TEST

int main(void)
{
    const TTest *tests[] = {a_producer_keeps_what_any_consumer_needs,
                            partners_share_one_packing,
                            packing_respects_every_consumer_s_interpolation,
                            a_constant_crosses_only_if_all_producers_agree,
                            duplicates_merge_only_if_all_producers_agree,
                            a_depth_pass_needs_nothing_but_an_open_end_everything,
                            settings_hold_only_where_all_pipelines_agree,
                            a_stage_that_is_last_in_one_pipeline_keeps_its_position,
                            bad_sets_are_refused};
    return run_tests("sets", tests, COUNT_OF(tests));
}
