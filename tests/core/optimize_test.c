/* spvlink_optimize: one module with all its entry points. */
#include "support/support.h"

#include <string.h>

#define HEAD "OpCapability Shader\n%glsl = OpExtInstImport \"GLSL.std.450\"\n"
#define LOGICAL "OpMemoryModel Logical GLSL450\n"
#define TYPES                                                                                      \
    "%void = OpTypeVoid\n%function = OpTypeFunction %void\n%float = OpTypeFloat 32\n"              \
    "%uint = OpTypeInt 32 0\n%in = OpTypePointer Input %float\n"                                   \
    "%out = OpTypePointer Output %float\n%zero = OpConstant %float 0\n"                            \
    "%one = OpConstant %float 1\n%two = OpConstant %float 2\n"
#define BEGIN(name) "%" name " = OpFunction %void None %function\n%" name "_body = OpLabel\n"
#define END "OpReturn\nOpFunctionEnd\n"

/* clang-format off */
/* Three kinds that share a function and a private variable, and reuse location 0. */
static const char three_stages[] =
    HEAD LOGICAL
    "OpEntryPoint Vertex %vs \"vs\" %a %v %seed\n"
    "OpEntryPoint Fragment %fs \"fs\" %w %unread %color %seed\n"
    "OpEntryPoint GLCompute %cs \"cs\" %buffer\n"
    "OpExecutionMode %fs OriginUpperLeft\n"
    "OpName %vs \"vs\"\nOpName %fs \"fs\"\nOpName %cs \"cs\"\nOpName %a \"a\"\nOpName %v \"v\"\n"
    "OpName %w \"w\"\nOpName %unread \"unread\"\nOpName %color \"color\"\nOpName %buffer \"buffer\"\n"
    "OpDecorate %a Location 0\nOpDecorate %v Location 0\nOpDecorate %w Location 0\n"
    "OpDecorate %unread Location 1\nOpDecorate %unread Sample\nOpDecorate %color Location 0\n"
    "OpDecorate %size BuiltIn WorkgroupSize\nOpDecorate %width SpecId 5\nOpDecorate %block Block\n"
    "OpMemberDecorate %block 0 Offset 0\n"
    "OpDecorate %buffer DescriptorSet 0\nOpDecorate %buffer Binding 0\n"
    TYPES
    "%private = OpTypePointer Private %float\n%scaling = OpTypeFunction %float %float\n"
    "%uvec3 = OpTypeVector %uint 3\n%width = OpSpecConstant %uint 1\n"
    "%size = OpSpecConstantComposite %uvec3 %width %width %width\n"
    "%block = OpTypeStruct %float\n%to_block = OpTypePointer StorageBuffer %block\n"
    "%to_float = OpTypePointer StorageBuffer %float\n%first = OpConstant %uint 0\n"
    "%a = OpVariable %in Input\n%v = OpVariable %out Output\n%w = OpVariable %in Input\n"
    "%unread = OpVariable %in Input\n%color = OpVariable %out Output\n"
    "%seed = OpVariable %private Private %two\n%buffer = OpVariable %to_block StorageBuffer\n"
    "%scale = OpFunction %float None %scaling\n%x = OpFunctionParameter %float\n%body = OpLabel\n"
    "%factor = OpLoad %float %seed\n%scaled = OpFMul %float %x %factor\n"
    "%dead = OpExtInst %float %glsl Sinh %x\nOpReturnValue %scaled\nOpFunctionEnd\n"
    BEGIN("vs") "OpStore %seed %one\n%1 = OpLoad %float %a\n%2 = OpFunctionCall %float %scale %1\n"
    "OpStore %v %zero\nOpStore %v %2\n" END
    BEGIN("fs") "%3 = OpLoad %float %w\n%4 = OpFunctionCall %float %scale %3\n"
    "%5 = OpLoad %float %unread\nOpStore %color %4\n" END
    BEGIN("cs") "%6 = OpAccessChain %to_float %buffer %first\n%7 = OpFAdd %float %one %two\n"
    "OpStore %6 %7\n" END;
/* clang-format on */

static spvlink_stage mixed_module(void)
{
    return assemble(replace_match(three_stages, "Shader", "Shader\nOpCapability SampleRateShading"),
                    0);
}

static const spvlink_result *optimize(spvlink_stage module, spvlink_options options)
{
    spvlink_result *result = NULL;
    options.flags |= SPVLINK_DESCRIBE | SPVLINK_CHECK_PASSES;
    spvlink_status status = spvlink_optimize(&module, &options, &result);
    destroy_with_test(result);
    assert_linked(status, result, validation_error(module) ? 0 : 1);
    return result;
}

static spvlink_stage optimized(spvlink_stage module)
{
    return result_module(optimize(module, options_with(SPVLINK_OPTIMIZE)), 0);
}

static const char *refusal(spvlink_stage module, uint32_t flags, spvlink_status expected)
{
    spvlink_result *result = NULL;
    spvlink_options options = options_with(flags);
    spvlink_status status = spvlink_optimize(&module, &options, &result);
    destroy_with_test(result);
    ck_assert_int_eq(status, expected);
    return spvlink_result_message(result);
}

START_TEST(every_entry_point_stays_with_its_own_interface)
{
    spvlink_stage module = optimized(mixed_module());
    assert_holds(module, "Vertex %vs \"vs\" %a %v$");
    assert_holds(module, "Fragment %fs \"fs\" %w %unread %color$");
    assert_holds(module, "GLCompute %cs \"cs\" %buffer$");
    assert_holds(module, "OpExecutionMode %fs OriginUpperLeft");
    assert_holds(module, "BuiltIn WorkgroupSize");
    ck_assert(same_words(module, optimized(module)));
}
END_TEST

START_TEST(every_entry_point_is_optimized_with_its_own_private_memory)
{
    spvlink_stage module = optimized(mixed_module());
    assert_lacks(module, "OpFunctionCall|Sinh|Private|OpFAdd|OpStore %v %float_0");
    /* Only the vertex stage sets the factor to 1. */
    ck_assert_int_eq(count_matches(disassemble(module), "OpFMul"), 1);
    assert_holds(module, "OpFMul %float %[0-9]+ %float_2");
    assert_holds(module, "OpStore %[0-9]+ %float_3");
    ck_assert_int_eq(count_matches(disassemble(module), "OpStore"), 3);
}
END_TEST

START_TEST(a_read_that_sets_the_shading_rate_stays)
{
    assert_holds(optimized(mixed_module()), "OpLoad %float %unread");
}
END_TEST

START_TEST(a_function_that_stays_serves_all_its_callers)
{
    const char *text = replace_match(disassemble(mixed_module()), "OpFunction %float None",
                                     "OpFunction %float DontInline");
    spvlink_stage module = optimized(assemble(text, 0));
    ck_assert_int_eq(count_matches(disassemble(module), "OpFunctionCall"), 2);
    assert_holds(module, "OpFMul");
    assert_holds(module, "Private %float_2");
    assert_holds(module, "OpStore %[0-9]+ %float_1");
    assert_lacks(module, "Sinh");
}
END_TEST

START_TEST(constants_are_fixed_for_all_entry_points)
{
    spvlink_spec spec = {.id = 5, .kind = SPVLINK_VALUE_UNSIGNED, .as.bits = 4};
    spvlink_options options = options_with(0);
    options.specs = &spec;
    options.spec_count = 1;
    spvlink_stage module = mixed_module();
    assert_holds(result_module(optimize(module, options), 0), "%uint_4 %uint_4 %uint_4");

    spvlink_result *result = NULL;
    spec.stage = SPVLINK_STAGE_VERTEX;
    ck_assert_int_eq(spvlink_optimize(&module, &options, &result), SPVLINK_ERROR_OPTION);
    destroy_with_test(result);
    assert_matches(spvlink_result_message(result), "all its entry points");
}
END_TEST

START_TEST(the_end_of_a_vertex_stage_reads_outputs_beside_a_geometry_stage)
{
    /* clang-format off */
    spvlink_stage module = optimized(assemble(
        "OpCapability Geometry\n" HEAD LOGICAL
        "OpEntryPoint Geometry %gs \"gs\" %v\nOpEntryPoint Vertex %vs \"vs\" %v\n"
        "OpEntryPoint Vertex %vs \"twin\" %v\n"
        "OpExecutionMode %gs InputPoints\nOpExecutionMode %gs OutputPoints\n"
        "OpExecutionMode %gs OutputVertices 2\nOpDecorate %v Location 0\n"
        TYPES "%v = OpVariable %out Output\n"
        BEGIN("gs") "OpStore %v %zero\nOpEmitVertex\nOpStore %v %one\nOpEmitVertex\n" END
        BEGIN("vs") "OpStore %v %zero\nOpStore %v %two\n" END, 0));
    /* clang-format on */
    ck_assert_int_eq(count_matches(disassemble(module), "OpEntryPoint"), 3);
    ck_assert_int_eq(count_matches(disassemble(module), "OpStore"), 3);
    assert_holds(module, "OpStore .* %float_2");
}
END_TEST

START_TEST(both_ends_are_open)
{
    spvlink_stage module = optimized(compile_with(
        SPVLINK_STAGE_TESS_EVALUATION,
        "layout(triangles) in; L(0) in vec4 unread[]; L(1) in vec4 p[]; L(3) out vec4 v;"
        "void main() { float dead = sinh(p[0].x); v = cosh(p[1]); gl_PointSize = 2; }",
        0));
    assert_holds(module, "%unread = OpVariable");
    assert_holds(module, "%v Location 3");
    assert_holds(module, "Cosh");
    assert_holds(module, "OpStore .* %float_2");
    assert_lacks(module, "Sinh");
}
END_TEST

START_TEST(what_is_not_understood_comes_back_with_a_reason)
{
    const char *const cases[][2] = {
        {replace_match(disassemble(mixed_module()), "OpEntryPoint GLCompute %cs \"cs\" %buffer",
                       "OpEntryPoint !9999 %cs \"cs\""),
         "execution model 9999"},
        {HEAD LOGICAL "OpEntryPoint !9999 %main \"main\"\n" TYPES BEGIN("main") END, "9999"},
        {"OpCapability Linkage\n" HEAD LOGICAL TYPES, "Linkage"},
        {"OpCapability Addresses\nOpCapability Kernel\nOpCapability Vector16\n"
         "OpMemoryModel Physical32 OpenCL\nOpEntryPoint Kernel %main \"main\"\n" TYPES
         "%long = OpTypeVector %float 16\n" BEGIN("main") END,
         "kernels"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        spvlink_stage module = assemble(cases[i][0], 0);
        const spvlink_result *result = optimize(module, options_with(SPVLINK_OPTIMIZE));
        ck_assert(same_words(module, result_module(result, 0)));
        assert_matches(spvlink_result_stage(result, 0)->left_alone, cases[i][1]);
        assert_matches(spvlink_result_diagnostic(result, 0)->message, cases[i][1]);
    }
}
END_TEST

START_TEST(what_would_choose_or_close_an_end_is_refused)
{
    spvlink_stage module = mixed_module();
    assert_matches(refusal(module, SPVLINK_NO_FRAGMENT, SPVLINK_ERROR_OPTION), "open");
    assert_matches(refusal(module, SPVLINK_KNOWN_TARGETS, SPVLINK_ERROR_OPTION), "open");
    module.entry = "vs";
    assert_matches(refusal(module, 0, SPVLINK_ERROR_ARGUMENT), "entry points");

    spvlink_result *result = NULL;
    ck_assert_int_eq(spvlink_optimize(NULL, NULL, &result), SPVLINK_ERROR_ARGUMENT);
    destroy_with_test(result);
}
END_TEST

START_TEST(damage_is_refused)
{
    assert_matches(refusal(assemble(HEAD LOGICAL TYPES, 0), 0, SPVLINK_ERROR_MODULE),
                   "no entry point");
    const char *text = replace_match(disassemble(mixed_module()), "OpStore %v %float_0",
                                     "%call = OpFunctionCall %void %cs");
    assert_matches(refusal(assemble(text, 0), 0, SPVLINK_ERROR_MODULE), "entry point is called");
}
END_TEST

int main(void)
{
    const TTest *const tests[] = {every_entry_point_stays_with_its_own_interface,
                                  every_entry_point_is_optimized_with_its_own_private_memory,
                                  a_read_that_sets_the_shading_rate_stays,
                                  a_function_that_stays_serves_all_its_callers,
                                  constants_are_fixed_for_all_entry_points,
                                  the_end_of_a_vertex_stage_reads_outputs_beside_a_geometry_stage,
                                  both_ends_are_open,
                                  what_is_not_understood_comes_back_with_a_reason,
                                  what_would_choose_or_close_an_end_is_refused,
                                  damage_is_refused};
    return run_tests("optimize", tests, COUNT_OF(tests));
}
