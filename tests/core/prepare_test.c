/* How spvlink_specialize takes its options. examples/variants.txt has what it does to code. */
#include "support/support.h"

static const spvlink_spec on = {.kind = SPVLINK_VALUE_BOOL, .as.bits = 1};
static const spvlink_spec off = {.kind = SPVLINK_VALUE_BOOL};

static const spvlink_result *prepare(spvlink_options options)
{
    const spvlink_stage stages[] = {
        vertex_stage("L(0) in vec4 p; L(0) out vec4 v; L(1) out vec4 w;"
                     "void main() { v = sinh(p); w = cosh(p); gl_PointSize = tanh(p.x); }"),
        fragment_stage("layout(constant_id=0) const bool ON = true; L(0) in vec4 v; L(1) in vec4 w;"
                       "L(0) out vec4 color; void main() { color = w; if (ON) color += tan(v); }")};
    options.flags |= SPVLINK_PREPARE;
    return link_stages(stages, 2, options);
}

static const spvlink_result *specialize(const spvlink_result *prepared, spvlink_options options,
                                        spvlink_status expected)
{
    spvlink_result *result = NULL;
    spvlink_status status = spvlink_specialize(prepared, &options, &result);
    destroy_with_test(result);
    ck_assert_int_eq(status, expected);
    if (expected == SPVLINK_OK)
        assert_linked(status, result, 2);
    return result;
}

static spvlink_stage vertex_of(const spvlink_result *prepared, spvlink_options options)
{
    return result_module(specialize(prepared, options, SPVLINK_OK), 0);
}

START_TEST(either_tier_gives_variants)
{
    for (uint32_t flags = 0; flags <= SPVLINK_OPTIMIZE; flags++) {
        const spvlink_result *prepared = prepare(options_with(flags));
        assert_holds(result_module(prepared, 1), "SpecId");
        assert_holds(vertex_of(prepared, (spvlink_options){.specs = &on, .spec_count = 1}), "Sinh");
        assert_lacks(vertex_of(prepared, (spvlink_options){.specs = &off, .spec_count = 1}),
                     "Sinh");
        assert_holds(result_module(specialize(prepared, (spvlink_options){0}, SPVLINK_OK), 1),
                     "SpecId");
    }
}
END_TEST

START_TEST(a_variant_inherits_what_it_does_not_say)
{
    const spvlink_result *prepared =
        prepare((spvlink_options){.flags = SPVLINK_OPTIMIZE,
                                  .topology = SPVLINK_TOPOLOGY_TRIANGLES,
                                  .keeps = &(spvlink_keep){SPVLINK_STAGE_VERTEX, 0},
                                  .keep_count = 1});
    const spvlink_stage vertex =
        vertex_of(prepared, (spvlink_options){.specs = &off, .spec_count = 1});
    assert_holds(vertex, "Sinh");
    assert_lacks(vertex, "Tanh");
}
END_TEST

START_TEST(a_variant_may_contradict_the_preparation)
{
    const spvlink_color_target none = {0}, all = {15, 0};
    const spvlink_result *prepared =
        prepare((spvlink_options){.flags = SPVLINK_OPTIMIZE | SPVLINK_KNOWN_TARGETS,
                                  .topology = SPVLINK_TOPOLOGY_TRIANGLES,
                                  .specs = &off,
                                  .spec_count = 1,
                                  .color_targets = &none,
                                  .color_target_count = 1});
    assert_lacks(result_module(prepared, 0), "Sinh|Cosh|Tanh");
    assert_holds(vertex_of(prepared, (spvlink_options){.topology = SPVLINK_TOPOLOGY_POINTS}),
                 "Tanh");
    spvlink_options colored = {
        .flags = SPVLINK_KNOWN_TARGETS, .color_targets = &all, .color_target_count = 1};
    assert_holds(vertex_of(prepared, colored), "Cosh");
    assert_lacks(vertex_of(prepared, colored), "Sinh");
    colored.specs = &on;
    colored.spec_count = 1;
    assert_holds(vertex_of(prepared, colored), "Sinh");
}
END_TEST

/* Without the plan, this variant would have other words. */
START_TEST(an_empty_list_of_passes_disables_none)
{
    spvlink_options options = {.specs = &off, .spec_count = 1};
    const spvlink_result *prepared = prepare(options_with(SPVLINK_OPTIMIZE));
    const spvlink_stage usual = vertex_of(prepared, options);
    const spvlink_result *with_list =
        prepare((spvlink_options){.flags = SPVLINK_OPTIMIZE, .disabled_passes = ""});
    ck_assert(same_words(vertex_of(with_list, options), usual));
    options.disabled_passes = "";
    ck_assert(same_words(vertex_of(prepared, options), usual));

    const spvlink_result *idle =
        prepare((spvlink_options){.flags = SPVLINK_OPTIMIZE, .disabled_passes = "all"});
    assert_lacks(vertex_of(idle, options), "Sinh");
}
END_TEST

START_TEST(a_variant_can_be_described)
{
    const spvlink_options options = {.flags = SPVLINK_DESCRIBE, .specs = &off, .spec_count = 1};
    const spvlink_result *result =
        specialize(prepare(options_with(SPVLINK_OPTIMIZE)), options, SPVLINK_OK);
    ck_assert_str_eq(input_components(result, 1, true), "1:xyzw");
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    const spvlink_result *prepared = prepare(options_with(SPVLINK_OPTIMIZE));
    const spvlink_spec wrong[] = {{.kind = SPVLINK_VALUE_FLOAT, .as.real = 0.5},
                                  {.id = 9, .kind = SPVLINK_VALUE_BOOL}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_matches(spvlink_result_message(specialize(
                           prepared, (spvlink_options){.specs = &wrong[i], .spec_count = 1},
                           SPVLINK_ERROR_OPTION)),
                       "specialization constant");
    specialize(prepared, (spvlink_options){.spec_count = 1}, SPVLINK_ERROR_ARGUMENT);
    specialize(prepared, (spvlink_options){.topology = 9}, SPVLINK_ERROR_ARGUMENT);
    specialize(NULL, (spvlink_options){0}, SPVLINK_ERROR_ARGUMENT);
    const spvlink_result *variant = specialize(prepared, (spvlink_options){0}, SPVLINK_OK);
    assert_matches(
        spvlink_result_message(specialize(variant, (spvlink_options){0}, SPVLINK_ERROR_ARGUMENT)),
        "SPVLINK_PREPARE");
}
END_TEST

int main(void)
{
    const TTest *tests[] = {either_tier_gives_variants,
                            a_variant_inherits_what_it_does_not_say,
                            a_variant_may_contradict_the_preparation,
                            an_empty_list_of_passes_disables_none,
                            a_variant_can_be_described,
                            bad_arguments_are_named};
    return run_tests("prepare", tests, COUNT_OF(tests));
}
