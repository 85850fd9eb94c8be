/* A producer against a consumer that is not at hand. */
#include "support/support.h"

static const spvlink_consumer_location locations[] = {{0, .live = 0x1, .declared = 0x3},
                                                      {1, .declared = 0x1}};

static spvlink_consumer consumer_of_kind(spvlink_stage_kind kind)
{
    return (spvlink_consumer){sizeof(spvlink_consumer), kind, .locations = locations,
                              .location_count = COUNT_OF(locations)};
}

static spvlink_stage eliminate(spvlink_consumer consumer, uint32_t flags)
{
    spvlink_stage producer = vertex_stage(
        "L(0) in vec4 p; L(0) out vec2 used; L(1) out float declared; L(2) out float unknown;"
        "void main() { used.x = cosh(p.x); used.y = sinh(p.y); declared = sin(p.z);"
        "              unknown = tan(p.w); gl_Position = tanh(p); }");
    spvlink_options options = options_with(flags);
    spvlink_result *result = NULL;
    spvlink_status status = spvlink_eliminate(&producer, &consumer, &options, &result);
    destroy_with_test(result);
    assert_linked(status, result, 1);
    return result_module(result, 0);
}

START_TEST(stores_go_but_declared_outputs_stay)
{
    for (uint32_t flags = 0; flags <= SPVLINK_OPTIMIZE; flags++) {
        spvlink_stage module = eliminate(consumer_of_kind(SPVLINK_STAGE_FRAGMENT), flags);
        assert_lacks(module, "Sinh|Sin\\b|Tan\\b|%unknown");
        assert_holds(module, "Cosh");
        assert_holds(module, "Tanh");
        assert_holds(module, "%used = OpVariable %_ptr_Output_v2float");
        assert_holds(module, "OpEntryPoint .*%declared");
    }
}
END_TEST

START_TEST(no_output_goes_if_the_declarations_are_unknown)
{
    spvlink_consumer consumer = consumer_of_kind(SPVLINK_STAGE_FRAGMENT);
    consumer.declares_everything = true;
    spvlink_stage module = eliminate(consumer, 0);
    assert_holds(module, "%unknown Location 2");
    assert_lacks(module, "Tan");
}
END_TEST

START_TEST(position_stays_only_if_a_geometry_stage_reads_it)
{
    spvlink_consumer consumer = consumer_of_kind(SPVLINK_STAGE_GEOMETRY);
    assert_lacks(eliminate(consumer, 0), "Tanh");
    consumer.live_builtins = (const char *const[]){"Position"};
    consumer.live_builtin_count = 1;
    assert_holds(eliminate(consumer, 0), "Tanh");
}
END_TEST

START_TEST(a_consumer_must_follow_its_producer)
{
    spvlink_stage producer = fragment_stage("void main() {}");
    spvlink_consumer consumer = consumer_of_kind(SPVLINK_STAGE_GEOMETRY);
    spvlink_result *result = NULL;
    ck_assert_int_eq(spvlink_eliminate(&producer, &consumer, NULL, &result),
                     SPVLINK_ERROR_PIPELINE);
    destroy_with_test(result);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {
        stores_go_but_declared_outputs_stay, no_output_goes_if_the_declarations_are_unknown,
        position_stays_only_if_a_geometry_stage_reads_it, a_consumer_must_follow_its_producer};
    return run_tests("eliminate", tests, COUNT_OF(tests));
}
