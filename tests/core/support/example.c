#include "example.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_EXAMPLES = 4096 };

char *take_until(const char **text, const char *separator)
{
    const char *start = *text;
    const char *found = strstr(start, separator);
    size_t length = found ? (size_t)(found - start) : strlen(start);
    *text += length + (found ? strlen(separator) : 0);
    return text_format("%.*s", (int)length, start);
}

spvlink_stage_kind stage_named(const char *name)
{
    for (spvlink_stage_kind kind = SPVLINK_STAGE_VERTEX; kind <= SPVLINK_STAGE_CALLABLE; kind++) {
        if (strcmp(name, spvlink_stage_name(kind)) == 0)
            return kind;
    }
    return SPVLINK_STAGE_ANY;
}

static uint32_t number(const char *text, int base)
{
    return (uint32_t)strtoul(text, NULL, base);
}

static spvlink_spec parse_spec(const char *text)
{
    spvlink_spec spec = {0};
    if (strchr(text, ':'))
        spec.stage = stage_named(take_until(&text, ":"));
    spec.id = number(take_until(&text, "="), 10);
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        spec.kind = SPVLINK_VALUE_BOOL;
        spec.as.bits = *text == 't';
    } else if (strchr(text, '.')) {
        spec.kind = SPVLINK_VALUE_FLOAT;
        spec.as.real = strtod(text, NULL);
    } else {
        spec.kind = SPVLINK_VALUE_SIGNED;
        spec.as.integer = strtoll(text, NULL, 10);
    }
    return spec;
}

static bool parse_switch(struct example *example, const char *name)
{
    static const struct {
        const char *name;
        uint32_t flags, compile_flags;
        spvlink_topology topology;
    } switches[] = {{"-O", .flags = SPVLINK_OPTIMIZE},
                    {"-Os", .flags = SPVLINK_OPTIMIZE_SIZE},
                    {"--no-pack", .flags = SPVLINK_NO_PACK},
                    {"--shared-bindings", .flags = SPVLINK_SHARED_BINDINGS},
                    {"--fast-math", .flags = SPVLINK_FAST_MATH},
                    {"--exact-position", .flags = SPVLINK_EXACT_POSITION},
                    {"--portable", .flags = SPVLINK_PORTABLE},
                    {"--no-fragment", .flags = SPVLINK_NO_FRAGMENT},
                    {"--prune-attributes", .flags = SPVLINK_PRUNE_ATTRIBUTES},
                    {"--prune-bindings", .flags = SPVLINK_PRUNE_BINDINGS},
                    {"--compact-ids", .flags = SPVLINK_COMPACT_IDS},
                    {"--canonicalize-ids", .flags = SPVLINK_CANONICAL_IDS},
                    {"--strip-debug", .flags = SPVLINK_STRIP_DEBUG},
                    {"--fix-defaults", .flags = SPVLINK_FIX_SPEC_DEFAULTS},
                    {"--known-targets", .flags = SPVLINK_KNOWN_TARGETS},
                    {"--alpha-to-coverage", .flags = SPVLINK_ALPHA_TO_COVERAGE},
                    {"--partial", .flags = SPVLINK_PARTIAL},
                    {"--points", .topology = SPVLINK_TOPOLOGY_POINTS},
                    {"--triangles", .topology = SPVLINK_TOPOLOGY_TRIANGLES},
                    {"--spirv-1.0", .compile_flags = COMPILE_SPIRV_1_0},
                    {"--spirv-1.6", .compile_flags = COMPILE_SPIRV_1_6},
                    {"--lines", .compile_flags = COMPILE_LINES},
                    {"--debug-records", .compile_flags = COMPILE_DEBUG_RECORDS}};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(name, switches[i].name) != 0)
            continue;
        example->options.flags |= switches[i].flags;
        example->compile_flags |= switches[i].compile_flags;
        if (switches[i].topology)
            example->options.topology = switches[i].topology;
        return true;
    }
    return false;
}

static void parse_option(struct example *example, const char *text)
{
    spvlink_options *options = &example->options;
    const char *name = take_until(&text, "=");
    ck_assert(options->spec_count < MAX_SETTINGS && options->keep_count < MAX_SETTINGS &&
              options->color_target_count < MAX_SETTINGS);
    if (strcmp(name, "--spec") == 0) {
        example->specs[options->spec_count++] = parse_spec(text);
    } else if (strcmp(name, "--keep") == 0) {
        spvlink_stage_kind stage = stage_named(take_until(&text, ":"));
        example->keeps[options->keep_count++] = (spvlink_keep){stage, number(text, 10)};
    } else if (strcmp(name, "--target") == 0) {
        options->flags |= SPVLINK_KNOWN_TARGETS;
        example->targets[options->color_target_count++] =
            (spvlink_color_target){number(text, 16), strstr(text, "+blend") != NULL};
    } else if (strcmp(name, "--needs") == 0) {
        example->needed_op = text;
    } else if (strcmp(name, "--invalid-input") == 0) {
        example->input_is_invalid = true;
    } else if (strcmp(name, "--variant") == 0) {
        example->is_variant = true;
    } else if (strcmp(name, "--undrawable") == 0) {
        example->is_undrawable = true;
    } else {
        ck_assert_msg(parse_switch(example, name), "unknown option %s", name);
    }
}

static void parse_section(struct example *example, const char *text)
{
    const char *heading = take_until(&text, "\n");
    const char *name = take_until(&heading, " ");
    if (strcmp(name, "expect") == 0) {
        example->expectations = text;
    } else if (strcmp(name, "edit") == 0) {
        ck_assert_uint_gt(example->stage_count, 0);
        example->stages[example->stage_count - 1].edits = text;
    } else {
        ck_assert_uint_lt(example->stage_count, MAX_STAGES);
        ck_assert_msg(stage_named(name) != SPVLINK_STAGE_ANY, "unknown section %s", name);
        example->stages[example->stage_count++] = (struct example_stage){
            .kind = stage_named(name), .is_assembly = strcmp(heading, "asm") == 0, .source = text};
    }
}

static const char *texts[MAX_EXAMPLES]; /* each starts at a title */
static int text_count;

void add_examples(Suite *suite, const char *path, const TTest *test)
{
    size_t capacity = 0;
    char *text = NULL;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    for (const char *at = text_format("\n%s", text); (at = strstr(at, "\n== ")); text_count++) {
        if (text_count == MAX_EXAMPLES)
            abort();
        texts[text_count] = at += strlen("\n== ");
        const char *title = text_format("%.*s", (int)strcspn(at, "\n"), at);
        tcase_add_loop_test(add_case(suite, title), test, text_count, text_count + 1);
    }
    free(text);
}

bool is_refusal(const struct example *example)
{
    return strncmp(example->expectations, "refused ", strlen("refused ")) == 0;
}

const struct example *example_at(int index)
{
    const char *text = texts[index];
    struct example *example = test_allocate(sizeof *example);
    example->options = options_with(SPVLINK_DESCRIBE | SPVLINK_CHECK_PASSES);
    example->options.specs = example->specs;
    example->options.keeps = example->keeps;
    example->options.color_targets = example->targets;

    text = take_until(&text, "\n== ");
    const char *head = take_until(&text, "\n-- ");
    example->title = take_until(&head, "\n");
    while (*head)
        parse_option(example, take_until(&head, " "));
    while (*text)
        parse_section(example, take_until(&text, "\n-- "));
    ck_assert_msg(example->stage_count > 0 && example->expectations, "the example is incomplete");
    return example;
}

static const char *expand_shorthands(const char *text)
{
    static const char *const shorthands[][2] = {
        {"@head", "OpCapability Shader\n%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                  "OpMemoryModel Logical GLSL450"},
        {"@fragment", "OpEntryPoint Fragment %main \"main\" %a %color\n"
                      "OpExecutionMode %main OriginUpperLeft\n"
                      "OpName %a \"a\"\nOpName %color \"color\"\n"
                      "OpDecorate %a Location 0\nOpDecorate %color Location 0"},
        {"@types", "%void = OpTypeVoid\n%function = OpTypeFunction %void\n%bool = OpTypeBool\n"
                   "%int = OpTypeInt 32 1\n%float = OpTypeFloat 32\n"
                   "%vec2 = OpTypeVector %float 2\n%vec4 = OpTypeVector %float 4\n"
                   "%in_vec4 = OpTypePointer Input %vec4\n%out_vec4 = OpTypePointer Output %vec4\n"
                   "%a = OpVariable %in_vec4 Input\n%color = OpVariable %out_vec4 Output\n"
                   "%zero = OpConstant %float 0\n%one = OpConstant %float 1\n"
                   "%int_0 = OpConstant %int 0\n%int_1 = OpConstant %int 1"},
        {"@main", "%main = OpFunction %void None %function\n%entry = OpLabel"},
        {"@load", "%value = OpLoad %vec4 %a\n%x = OpCompositeExtract %float %value 0\n"
                  "%positive = OpFOrdGreaterThan %bool %x %zero"},
        {"@end", "OpReturn\nOpFunctionEnd"}};
    for (size_t i = 0; i < COUNT_OF(shorthands); i++) {
        while (strstr(text, shorthands[i][0]))
            text = replace_match(text, shorthands[i][0], shorthands[i][1]);
    }
    return text;
}

/* An edit is a line "- PATTERN", then lines "+ TEXT" that replace its match. */
static const char *apply_edits(const char *text, const char *edits)
{
    take_until(&edits, "- ");
    while (*edits) {
        const char *edit = take_until(&edits, "\n- ");
        const char *pattern = take_until(&edit, "\n");
        const char *replacement = "";
        while (*edit)
            replacement =
                text_format("%s\n%s", replacement, take_until(&edit, "\n") + strlen("+ "));
        text = replace_match(text, pattern, *replacement ? replacement + 1 : "");
    }
    return text;
}

spvlink_stage build_stage(const struct example_stage *stage, unsigned compile_flags)
{
    if (stage->is_assembly)
        return assemble(expand_shorthands(stage->source), compile_flags);
    spvlink_stage module = compile_with(stage->kind, stage->source, compile_flags);
    if (!stage->edits)
        return module;
    return assemble(apply_edits(disassemble(module), stage->edits), compile_flags);
}

const spvlink_result *specialize_example(const struct example *example, const spvlink_stage *inputs)
{
    const uint32_t state =
        SPVLINK_FIX_SPEC_DEFAULTS | SPVLINK_KNOWN_TARGETS | SPVLINK_ALPHA_TO_COVERAGE;
    spvlink_options variant = example->options;
    const spvlink_options once = {.flags = (variant.flags & ~(state | SPVLINK_DESCRIBE)) |
                                           SPVLINK_PREPARE,
                                  .keeps = variant.keeps,
                                  .keep_count = variant.keep_count};
    spvlink_result *prepared = NULL;
    spvlink_result *result = NULL;
    ck_assert_int_eq(spvlink_link(inputs, example->stage_count, &once, &prepared), SPVLINK_OK);
    variant.flags &= state;
    variant.keep_count = 0;
    spvlink_status status = spvlink_specialize(prepared, &variant, &result);
    spvlink_result_destroy(prepared);
    destroy_with_test(result);
    assert_linked(status, result, example->input_is_invalid ? 0 : example->stage_count);
    return result;
}
