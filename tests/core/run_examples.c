/* Runs a file of examples as a suite. Besides an example's own expectations,
 * its result must be valid, must not change when linked again, and must be the
 * same code whether or not the input has debug information. It must also be valid
 * when it is prepared first, and then specialized.
 */
#include "support/example.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct outcome {
    const struct example *example;
    spvlink_stage inputs[MAX_STAGES], outputs[MAX_STAGES];
    const spvlink_result *result, *relinked;
};

static void check_patterns(const char *verb, const char *patterns, spvlink_stage input,
                           spvlink_stage output)
{
    static const struct {
        const char *verb;
        bool before, after;
    } verbs[] = {{"keeps", true, true},
                 {"drops", true, false},
                 {"gains", false, true},
                 {"lacks", false, false}};
    size_t i = 0;
    while (strcmp(verb, verbs[i].verb) != 0)
        ck_assert_msg(++i < COUNT_OF(verbs), "unknown expectation %s", verb);
    const char *before = disassemble(input);
    const char *after = disassemble(output);
    while (*patterns) {
        const char *pattern = take_until(&patterns, ", ");
        if (!verbs[i].before && !verbs[i].after)
            assert_spelt(pattern, text_format("%s%s", before, after));
        ck_assert_msg((count_matches(before, pattern) > 0) == verbs[i].before,
                      "\"%s %s\" does not fit the input:\n%s", verb, pattern, before);
        ck_assert_msg((count_matches(after, pattern) > 0) == verbs[i].after, "expected: %s %s\n%s",
                      verb, pattern, after);
    }
}

static void check_stage(const struct outcome *outcome, size_t stage, const char *line)
{
    spvlink_stage input = outcome->inputs[stage];
    spvlink_stage output = outcome->outputs[stage];
    const spvlink_stage_info *info = spvlink_result_stage(outcome->result, stage);
    const char *verb = take_until(&line, " ");
    if (strcmp(verb, "needs") == 0) {
        ck_assert_str_eq(input_components(outcome->result, stage, true), line);
    } else if (strcmp(verb, "declares") == 0) {
        ck_assert_str_eq(input_components(outcome->relinked, stage, false), line);
    } else if (strcmp(verb, "takes") == 0) {
        ck_assert_str_eq(text_format("%u components in %u", info->after->input_components,
                                     info->after->input_locations),
                         line);
    } else if (strcmp(verb, "has") == 0) {
        long expected = strtol(take_until(&line, " "), NULL, 10);
        int count = count_matches(disassemble(output), line);
        if (!count)
            assert_spelt(line, text_format("%s%s", disassemble(input), disassemble(output)));
        ck_assert_msg(count == expected, "%d of %s, not %ld:\n%s", count, line, expected,
                      disassemble(output));
    } else if (strcmp(verb, "left-alone") == 0) {
        ck_assert(same_words(input, output) && info->left_alone);
        assert_matches(info->left_alone, line);
    } else if (strcmp(verb, "translates") == 0) {
        ck_assert_uint_eq(translations(input), 7);
        ck_assert_uint_eq(translations(output), 7);
    } else {
        check_patterns(verb, line, input, output);
    }
}

static void check_expectation(const struct outcome *outcome, const char *line)
{
    const char *subject = take_until(&line, " ");
    if (strcmp(subject, "warning") == 0) {
        const spvlink_diagnostic *diagnostic = spvlink_result_diagnostic(outcome->result, 0);
        ck_assert_msg(diagnostic != NULL, "there is no warning");
        assert_matches(diagnostic->message, line);
        return;
    }
    size_t stage = 0;
    while (outcome->example->stages[stage].kind != stage_named(subject))
        ck_assert_msg(++stage < outcome->example->stage_count, "there is no stage %s", subject);
    check_stage(outcome, stage, line);
}

static void check_refusal(const struct outcome *outcome, const char *line)
{
    const struct example *example = outcome->example;
    const char *cause = take_until(&line, " ");
    spvlink_status status = strcmp(cause, "mismatch") == 0 ? SPVLINK_ERROR_MISMATCH
                            : strcmp(cause, "option") == 0 ? SPVLINK_ERROR_OPTION
                            : strcmp(cause, "module") == 0 ? SPVLINK_ERROR_MODULE
                                                           : SPVLINK_ERROR_PIPELINE;
    const char *message =
        link_refusal(outcome->inputs, example->stage_count, example->options, status);
    while (*line) {
        const char *pattern = take_until(&line, ", ");
        assert_matches(message, pattern);
    }
}

static const spvlink_result *link_leniently(const spvlink_stage *stages, size_t count,
                                            spvlink_options options, spvlink_stage *outputs)
{
    spvlink_result *result = NULL;
    spvlink_status status = spvlink_link(stages, count, &options, &result);
    destroy_with_test(result);
    assert_linked(status, result, 0);
    for (size_t i = 0; i < count; i++) {
        outputs[i] = result_module(result, i);
        const char *error = same_words(stages[i], outputs[i]) ? NULL : validation_error(outputs[i]);
        ck_assert_msg(!error, "stage %zu is invalid: %s", i, error);
    }
    return result;
}

static void check_relink(struct outcome *outcome)
{
    size_t count = outcome->example->stage_count;
    spvlink_options options = outcome->example->options;
    options.spec_count = 0;
    spvlink_stage again[MAX_STAGES];
    outcome->relinked = link_leniently(outcome->outputs, count, options, again);
    for (size_t i = 0; i < count; i++) {
        ck_assert_msg(same_words(outcome->outputs[i], again[i]),
                      "linking again turns\n%s\ninto\n%s", disassemble(outcome->outputs[i]),
                      disassemble(again[i]));
    }
}

/* The opcodes of the functions, less debug information. */
static const char *code_of(spvlink_stage module)
{
    const char *code = "";
    uint32_t debug_set = 0;
    for (size_t at = HEADER_WORDS; at < module.word_count; at += module.words[at] >> 16) {
        const uint32_t *words = &module.words[at];
        uint32_t op = words[0] & SpvOpCodeMask;
        if (op == SpvOpExtInstImport && strstr((const char *)&words[2], "DebugInfo"))
            debug_set = words[1];
        bool is_debug =
            op == SpvOpLine || op == SpvOpNoLine || (op == SpvOpExtInst && words[3] == debug_set);
        if (!is_debug && (*code || op == SpvOpFunction))
            code = text_format("%s %u", code, op);
    }
    return code;
}

/* Links the example again, with lines if it has no debug information and bare if it has. */
static void check_debug_neutrality(const struct outcome *outcome)
{
    const struct example *example = outcome->example;
    unsigned debug = COMPILE_LINES | COMPILE_DEBUG_RECORDS;
    unsigned flags = example->compile_flags;
    flags = flags & debug ? flags & ~debug : flags | COMPILE_LINES;
    spvlink_stage inputs[MAX_STAGES];
    spvlink_stage outputs[MAX_STAGES];
    for (size_t i = 0; i < example->stage_count; i++) {
        if (example->stages[i].edits)
            return;
        inputs[i] = build_stage(&example->stages[i], flags);
    }
    link_leniently(inputs, example->stage_count, example->options, outputs);
    for (size_t i = 0; i < example->stage_count; i++) {
        ck_assert_msg(strcmp(code_of(outcome->outputs[i]), code_of(outputs[i])) == 0,
                      "debug information changes the code:\n%s\nagainst\n%s",
                      disassemble(outcome->outputs[i]), disassemble(outputs[i]));
    }
}

START_TEST(meets_its_expectations)
{
    const struct example *example = example_at(_i);
    struct outcome outcome = {.example = example};
    if (example->needed_op && !assembler_knows(example->needed_op)) {
        printf("skipped: this SPIRV-Tools does not know %s\n", example->needed_op);
        return;
    }
    for (size_t i = 0; i < example->stage_count; i++) {
        outcome.inputs[i] = build_stage(&example->stages[i], example->compile_flags);
        const char *error = example->input_is_invalid ? NULL : validation_error(outcome.inputs[i]);
        ck_assert_msg(!error, "input %zu is invalid: %s", i, error);
    }
    const char *lines = example->expectations;
    if (is_refusal(example)) {
        take_until(&lines, " ");
        check_refusal(&outcome, take_until(&lines, "\n"));
        return;
    }
    outcome.result =
        link_leniently(outcome.inputs, example->stage_count, example->options, outcome.outputs);
    check_relink(&outcome);
    const spvlink_result *variant = specialize_example(example, outcome.inputs);
    for (size_t i = 0; example->is_variant && i < example->stage_count; i++)
        outcome.outputs[i] = result_module(variant, i);
    while (*lines)
        check_expectation(&outcome, take_until(&lines, "\n"));
    if (!example->is_variant)
        check_debug_neutrality(&outcome);
}
END_TEST

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: run_examples FILE\n", stderr);
        return EXIT_FAILURE;
    }
    Suite *suite = suite_create(argv[1]);
    add_examples(suite, argv[1], meets_its_expectations);
    return run_suite(suite);
}
