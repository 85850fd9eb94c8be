/* Modules at and past the limits, and ones built to blow up, linked under caps
 * on memory, stack and processor time. */
#include "support/support.h"

#include "ir/limits.h"

#include <pthread.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    MEBIBYTE = 1 << 20,
    HEAP_CAP = 256 * MEBIBYTE,
    STACK_CAP = MEBIBYTE / 2,
    SECONDS_CAP = 60,
    BOUND_WORD = 3,
    FAR_PAST = 20000
};

struct capped_link {
    spvlink_stage module;
    uint32_t flags;
    size_t held, peak;
    spvlink_status status;
};

union block_header {
    size_t size;
    max_align_t alignment;
};

static void *allocate(void *user, size_t size)
{
    struct capped_link *link = user;
    union block_header *block = size > HEAP_CAP - link->held ? NULL : malloc(sizeof *block + size);
    if (!block)
        return NULL;
    block->size = size;
    link->held += size;
    if (link->held > link->peak)
        link->peak = link->held;
    return block + 1;
}

static void release(void *user, void *memory)
{
    union block_header *block = (union block_header *)memory - 1;
    ((struct capped_link *)user)->held -= block->size;
    free(block);
}

static void *run_link(void *argument)
{
    struct capped_link *link = argument;
    spvlink_options options = options_with(link->flags | SPVLINK_DESCRIBE);
    options.allocator = &(spvlink_allocator){allocate, release, link};
    spvlink_result *result = NULL;
    link->status = spvlink_link(&link->module, 1, &options, &result);
    spvlink_result_destroy(result);
    return NULL;
}

/* Returns the most memory that a link held, with or without optimizing. */
static size_t expect(spvlink_stage module, spvlink_status expected)
{
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS_CAP, SECONDS_CAP}), 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_CAP);
    struct capped_link link = {.module = module};
    for (; link.flags <= SPVLINK_OPTIMIZE; link.flags++) {
        pthread_t thread;
        ck_assert_int_eq(pthread_create(&thread, &attributes, run_link, &link), 0);
        pthread_join(thread, NULL);
        ck_assert_msg(link.status == expected, "status %d with flags %u", link.status, link.flags);
    }
    pthread_attr_destroy(&attributes);
    return link.peak;
}

/* `line` for each number from 1 to `count`, or back if that is negative. In it
 * # is the number, and < the one below. */
static const char *repeat(int count, const char *line)
{
    char *text = test_allocate((size_t)abs(count) * strlen(line) * 3 + 1);
    char *end = text;
    for (int i = 1; i <= abs(count); i++) {
        int number = count > 0 ? i : 1 - count - i;
        for (const char *c = line; *c; c++) {
            if (*c == '#' || *c == '<')
                end += sprintf(end, "%d", number - (*c == '<'));
            else
                *end++ = *c;
        }
    }
    return text;
}

struct parts {
    const char *listed, *decorations, *declarations, *variables, *body, *functions;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* A fragment shader in which %t0 is float, %v0 the input and %c a condition. */
static spvlink_stage shader(struct parts parts)
{
    return assemble(
        text_format("OpCapability Shader OpMemoryModel Logical GLSL450\n"
                    "OpEntryPoint Fragment %%main \"main\" %%in %%out %s\n"
                    "OpExecutionMode %%main OriginUpperLeft\n"
                    "OpDecorate %%in Location 0 OpDecorate %%out Location 0 %s\n"
                    "%%void = OpTypeVoid %%fn = OpTypeFunction %%void %%bool = OpTypeBool\n"
                    "%%t0 = OpTypeFloat 32 %%int = OpTypeInt 32 1 %%zero = OpConstant %%t0 0\n"
                    "%%one = OpConstant %%int 1 %%many = OpConstant %%int 65536\n"
                    "%%pi = OpTypePointer Input %%t0 %%po = OpTypePointer Output %%t0\n"
                    "%%in = OpVariable %%pi Input %%out = OpVariable %%po Output %s\n"
                    "%%main = OpFunction %%void None %%fn %%entry = OpLabel %s\n"
                    "%%v0 = OpLoad %%t0 %%in %%c = OpFOrdLessThan %%bool %%v0 %%zero %s\n"
                    "OpReturn OpFunctionEnd %s",
                    or_empty(parts.listed), or_empty(parts.decorations),
                    or_empty(parts.declarations), or_empty(parts.variables), or_empty(parts.body),
                    or_empty(parts.functions)),
        0);
}

/* Copies a local of the last of `depth` types, each made of the one before. */
static spvlink_stage nested_local(int depth, const char *type)
{
    return shader((struct parts){
        .declarations =
            text_format("%s %%p = OpTypePointer Function %%t%d", repeat(depth, type), depth),
        .variables = "%a = OpVariable %p Function %b = OpVariable %p Function",
        .body = text_format("%%whole = OpLoad %%t%d %%a OpStore %%b %%whole\n"
                            "%%copy = OpLoad %%t%d %%b\n"
                            "%%leaf = OpCompositeExtract %%t0 %%copy %s OpStore %%out %%leaf",
                            depth, depth, repeat(depth, "0 "))});
}

static spvlink_stage nested_input(int depth, const char *type, uint32_t location)
{
    return shader((struct parts){
        .listed = "%wide",
        .decorations = text_format("OpDecorate %%wide Location %u", location),
        .declarations =
            text_format("%s %%p = OpTypePointer Input %%t%d %%wide = OpVariable %%p Input",
                        repeat(depth, type), depth)});
}

static spvlink_stage nested_branches(int depth)
{
    const char *open = "OpSelectionMerge %m# None OpBranchConditional %c %b# %m# %b# = OpLabel\n";
    return shader(
        (struct parts){.body = text_format("%s OpStore %%out %%v0 %s", repeat(depth, open),
                                           repeat(-depth, "OpBranch %m# %m# = OpLabel\n"))});
}

/* main calls %f<depth>; each function makes `calls`, and %f0 adds to the output. */
static spvlink_stage nested_calls(int depth, const char *calls)
{
    const char *function = text_format(
        "%%f# = OpFunction %%void None %%fn %%l# = OpLabel %s OpReturn OpFunctionEnd\n", calls);
    return shader((struct parts){
        .body = text_format("%%r = OpFunctionCall %%void %%f%d", depth),
        .functions = text_format("%s %%f0 = OpFunction %%void None %%fn %%l0 = OpLabel\n"
                                 "%%old = OpLoad %%t0 %%out %%x = OpLoad %%t0 %%in\n"
                                 "%%new = OpFAdd %%t0 %%old %%x OpStore %%out %%new\n"
                                 "OpReturn OpFunctionEnd",
                                 repeat(depth, function))});
}

START_TEST(module_size)
{
    spvlink_stage small = shader((struct parts){0});
    spvlink_stage huge = {.word_count = SL_MAX_MODULE_WORDS + 1};
    huge.words = memcpy(test_allocate(huge.word_count * 4), small.words, small.word_count * 4);
    ck_assert_uint_lt(expect(huge, SPVLINK_ERROR_LIMIT), MEBIBYTE);
}
END_TEST

START_TEST(a_huge_id_bound_costs_nothing)
{
    spvlink_stage module = shader((struct parts){0});
    uint32_t *words = copy_words(module);
    module.words = words;
    words[BOUND_WORD] = SL_MAX_ID_BOUND;
    ck_assert_uint_lt(expect(module, SPVLINK_OK), MEBIBYTE);

    /* The result of the comparison, before OpReturn and OpFunctionEnd. */
    ck_assert_uint_eq(words[module.word_count - 7] & SpvOpCodeMask, SpvOpFOrdLessThan);
    words[module.word_count - 5] = SL_MAX_ID_BOUND - 1;
    ck_assert_uint_lt(expect(module, SPVLINK_OK), MEBIBYTE);

    words[BOUND_WORD] = UINT32_MAX;
    ck_assert_uint_lt(expect(module, SPVLINK_ERROR_LIMIT), MEBIBYTE);
}
END_TEST

START_TEST(nesting_of_types)
{
    const char *array = "%t# = OpTypeArray %t< %one\n";
    expect(nested_local(SL_MAX_TYPE_DEPTH - 2, array), SPVLINK_OK);
    expect(nested_local(SL_MAX_TYPE_DEPTH + 1, array), SPVLINK_ERROR_LIMIT);
    expect(nested_local(FAR_PAST, "%t# = OpTypeStruct %t<\n"), SPVLINK_ERROR_LIMIT);
}
END_TEST

START_TEST(nesting_of_control_flow)
{
    expect(nested_branches(SL_MAX_CONSTRUCT_DEPTH), SPVLINK_OK);
    expect(nested_branches(SL_MAX_CONSTRUCT_DEPTH + 1), SPVLINK_ERROR_LIMIT);
    expect(nested_branches(FAR_PAST), SPVLINK_ERROR_LIMIT);
}
END_TEST

START_TEST(call_depth)
{
    const char *call = "%r# = OpFunctionCall %void %f<";
    expect(nested_calls(SL_MAX_CALL_DEPTH - 2, call), SPVLINK_OK);
    expect(nested_calls(SL_MAX_CALL_DEPTH + 1, call), SPVLINK_ERROR_LIMIT);
    expect(nested_calls(FAR_PAST, call), SPVLINK_ERROR_LIMIT);
    expect(nested_calls(1, "%r# = OpFunctionCall %void %f#"), SPVLINK_ERROR_MODULE);
}
END_TEST

START_TEST(locations)
{
    expect(nested_input(0, "", SL_MAX_LOCATIONS - 1), SPVLINK_OK);
    expect(nested_input(0, "", SL_MAX_LOCATIONS), SPVLINK_ERROR_LIMIT);
    expect(nested_input(1, "%t# = OpTypeStruct %t< %t<\n", UINT32_MAX - 1), SPVLINK_ERROR_LIMIT);
    expect(nested_input(4, "%t# = OpTypeArray %t< %many\n", 1), SPVLINK_ERROR_LIMIT);
    expect(nested_input(60, "%t# = OpTypeStruct %t< %t<\n", 1), SPVLINK_ERROR_LIMIT);
}
END_TEST

START_TEST(interface_variables)
{
    int count = SL_MAX_INTERFACE_VARIABLES + 1;
    expect(shader((struct parts){.listed = repeat(count, "%i# "),
                                 .decorations = repeat(count, "OpDecorate %i# Location 1\n"),
                                 .declarations = repeat(count, "%i# = OpVariable %pi Input\n")}),
           SPVLINK_ERROR_LIMIT);
}
END_TEST

START_TEST(types_with_astronomically_many_leaves)
{
    expect(nested_local(60, "%t# = OpTypeStruct %t< %t<\n"), SPVLINK_OK);
    expect(nested_local(8, "%t# = OpTypeArray %t< %many\n"), SPVLINK_OK);
}
END_TEST

START_TEST(a_call_tree_that_doubles_at_each_level)
{
    expect(nested_calls(60, "%r# = OpFunctionCall %void %f< %s# = OpFunctionCall %void %f<"),
           SPVLINK_OK);
}
END_TEST

START_TEST(nested_loops_that_could_each_unroll)
{
    expect(fragment_stage(text_format("L(0) in vec4 a; L(0) out float color;"
                                      "void main() { color = 0; %s color += %s 1; }",
                                      repeat(16, "for (int i# = 0; i# != 4; i#++) "),
                                      repeat(16, "a[i#] * "))),
           SPVLINK_OK);
}
END_TEST

static spvlink_stage nested_loops(int depth)
{
    const char *tower =
        text_format("%s color += a;", repeat(depth, "for (int i# = 0; i# != n; i#++) "));
    return fragment_stage(text_format("L(0) in float a; L(1) flat in int n; L(0) out float color;"
                                      "void main() { color = 0; %s %s %s }",
                                      tower, tower, tower));
}

START_TEST(a_loops_counter_costs_nothing_in_the_loops_around_it)
{
    ck_assert_uint_lt(expect(nested_loops(200), SPVLINK_OK),
                      13 * expect(nested_loops(20), SPVLINK_OK));
}
END_TEST

START_TEST(a_wide_switch_does_not_give_every_local_a_phi)
{
    enum { CASES = 1000 };
    spvlink_stage module = fragment_stage(
        text_format("L(0) in float a; L(1) flat in int n; L(0) out float color;"
                    "void main() { %s switch (n) { %s } color = 0; %s }",
                    repeat(CASES, "float v# = a;"), repeat(CASES, "case #: v# = a * #; break;"),
                    repeat(CASES, "color += v#;")));
    const spvlink_result *result = link_stages(&module, 1, options_with(SPVLINK_OPTIMIZE));
    ck_assert_uint_le(result_module(result, 0).word_count, module.word_count);
}
END_TEST

START_TEST(a_long_array_with_constant_indices_comes_apart)
{
    enum { LENGTH = 1000 };
    spvlink_stage module =
        fragment_stage(text_format("L(0) in float a; L(0) out float color;"
                                   "void main() { float v[%d]; v[0] = a; %s color = v[%d]; }",
                                   LENGTH + 1, repeat(LENGTH, "v[#] = v[<] * v[# / 2];"), LENGTH));
    spvlink_options options = options_with(SPVLINK_OPTIMIZE);
    options.disabled_passes = "promote,forward-stores";
    assert_lacks(result_module(link_stages(&module, 1, options), 0), "OpTypeArray");
}
END_TEST

/* `a` feeds thousands of calls whose results are unused, and `b` one whose result is drawn. To read
 * a private variable keeps the function out of a pool. */
static spvlink_stage popular_function(const char *body)
{
    return fragment_stage(text_format(
        "L(0) in float a; L(1) in float b; L(0) out float color;"
        "layout(binding=0) buffer Data { float value; }; float noted;"
        "float f(const float x) { %s; return sin(x) * cos(x) + tan(x) * noted - x / exp(x); }"
        "void main() { %s color = f(b) + noted; }",
        body, repeat(3000, "f(a);")));
}

static const char *live_inputs(spvlink_stage module)
{
    return input_components(link_stages(&module, 1, options_with(SPVLINK_DESCRIBE)), 0, true);
}

START_TEST(thousands_of_calls_share_one_analysis)
{
    const spvlink_stage module = popular_function("");
    ck_assert_uint_lt(expect(module, SPVLINK_OK), 30 * module.word_count * sizeof *module.words);
}
END_TEST

START_TEST(a_hundred_calls_of_a_long_function_share_one_analysis)
{
    const spvlink_stage module = fragment_stage(
        text_format("L(0) in vec4 a; L(0) out vec4 color; vec4 f(vec4 v) { %s return v; }"
                    "void main() { color = a; %s }",
                    repeat(60, "v += sin(v.yzwx);"), repeat(100, "color = f(color);")));
    ck_assert_uint_lt(expect(module, SPVLINK_OK), 30 * module.word_count * sizeof *module.words);
}
END_TEST

START_TEST(calls_that_run_for_nothing_share_it_too)
{
    const spvlink_stage module = fragment_stage(
        text_format("L(0) in vec4 a; L(0) out vec4 color; float f(float x) { %s return x; }"
                    "vec2 g(vec2 v) { return vec2(f(v.x), v.y); }"
                    "void main() { color = a; %s color.z = g(color.zw).y; }",
                    repeat(60, "x += sin(x);"), repeat(100, "color.xy = g(color.xy);")));
    ck_assert_uint_lt(expect(module, SPVLINK_OK), 30 * module.word_count * sizeof *module.words);
}
END_TEST

START_TEST(an_unexpanded_call_goes_only_if_it_has_no_effect)
{
    static const char *const effects[] = {"value = x", "noted += x", "if (x < 0) discard"};
    ck_assert_str_eq(live_inputs(popular_function("float y = x; y++")), "1:x");
    for (size_t i = 0; i < COUNT_OF(effects); i++)
        ck_assert_str_eq(live_inputs(popular_function(effects[i])), "0:x 1:x");
}
END_TEST

/* The first call of `relay` is kept for its store, and then runs a loop that counts to `n`. */
START_TEST(an_unexpanded_call_needs_its_arguments_wherever_it_runs)
{
    const spvlink_stage module = fragment_stage(text_format(
        "L(0) flat in int n; L(1) flat in int m; L(0) out int color;"
        "layout(binding=0) buffer Data { int count; };"
        "int start = 0;"
        "int f(const int x) { int s = start; for (int i = 1; i != x; i++) s += i / x; return s; }"
        "int relay(const int x) { count++; return f(x); }"
        "void main() { %s relay(n); color = relay(m); }",
        repeat(3000, "f(7);")));
    ck_assert_str_eq(live_inputs(module), "0:x 1:x");
}
END_TEST

/* Invalid. The return then seems to lie both inside the switch and after it. */
START_TEST(a_case_that_jumps_into_a_later_loop)
{
    expect(
        shader((struct parts){
            .body = "%r = OpFunctionCall %t0 %f OpStore %out %r",
            .declarations = "%ft = OpTypeFunction %t0",
            .functions =
                "%f = OpFunction %t0 None %ft %start = OpLabel %x = OpLoad %t0 %in\n"
                "%n = OpConvertFToS %int %x %more = OpFOrdLessThan %bool %x %zero\n"
                "OpSelectionMerge %after None OpSwitch %n %after 0 %first 1 %case\n"
                "%first = OpLabel OpBranch %after\n"
                "%case = OpLabel OpSelectionMerge %inner None OpSwitch %n %inner 0 %body 1 %last\n"
                "%stray = OpLabel OpBranch %inner %last = OpLabel OpBranch %inner\n"
                "%inner = OpLabel OpBranch %after %after = OpLabel OpBranch %loop\n"
                "%loop = OpLabel OpLoopMerge %end %again None OpBranch %test\n"
                "%test = OpLabel OpBranchConditional %more %body %end\n"
                "%body = OpLabel OpBranch %again %again = OpLabel OpBranch %loop\n"
                "%end = OpLabel OpReturnValue %x OpFunctionEnd"}),
        SPVLINK_OK);
}
END_TEST

START_TEST(long_chains)
{
    const char *store = text_format("OpStore %%out %%v%d", FAR_PAST);
    const char *const links[] = {
        "%v# = OpFAdd %t0 %v< %v<\n", "%v# = OpCopyObject %t0 %v<\n",
        "OpBranch %b# %b# = OpLabel OpStore %local %v< %v# = OpLoad %t0 %local\n",
        ("OpSelectionMerge %m# None OpBranchConditional %c %b# %m# %b# = OpLabel\n"
         "%n# = OpFNegate %t0 %v< OpStore %local %n# OpBranch %m#\n"
         "%m# = OpLabel %v# = OpLoad %t0 %local\n")};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        expect(
            shader((struct parts){.declarations = "%p = OpTypePointer Function %t0",
                                  .variables = "%local = OpVariable %p Function",
                                  .body = text_format("%s %s", repeat(FAR_PAST, links[i]), store)}),
            SPVLINK_OK);
    }
}
END_TEST

int main(void)
{
    const TTest *tests[] = {module_size,
                            a_huge_id_bound_costs_nothing,
                            nesting_of_types,
                            nesting_of_control_flow,
                            call_depth,
                            locations,
                            interface_variables,
                            types_with_astronomically_many_leaves,
                            a_call_tree_that_doubles_at_each_level,
                            nested_loops_that_could_each_unroll,
                            a_loops_counter_costs_nothing_in_the_loops_around_it,
                            a_wide_switch_does_not_give_every_local_a_phi,
                            a_long_array_with_constant_indices_comes_apart,
                            thousands_of_calls_share_one_analysis,
                            a_hundred_calls_of_a_long_function_share_one_analysis,
                            calls_that_run_for_nothing_share_it_too,
                            an_unexpanded_call_goes_only_if_it_has_no_effect,
                            an_unexpanded_call_needs_its_arguments_wherever_it_runs,
                            a_case_that_jumps_into_a_later_loop,
                            long_chains};
    return run_tests("limits", tests, COUNT_OF(tests));
}
