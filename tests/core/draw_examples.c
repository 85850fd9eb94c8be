/* Draws the examples in the given files before and after their link, and compares. */
#include "support/example.h"
#include "verify/verify.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 4, TIMEOUT = 5, LEAST_PERCENT_JUDGED = 70 };

static FILE *verdicts; /* a byte from each test's process */

START_TEST(draws_the_same)
{
    const struct example *example = example_at(_i);
    if (example->input_is_invalid || example->is_undrawable || is_refusal(example) ||
        (example->needed_op && !assembler_knows(example->needed_op)))
        return;
    spvlink_stage inputs[MAX_STAGES];
    spvlink_stage outputs[MAX_STAGES];
    for (size_t i = 0; i < example->stage_count; i++)
        inputs[i] = build_stage(&example->stages[i], example->compile_flags);
    const spvlink_result *result =
        example->is_variant ? specialize_example(example, inputs)
                            : link_stages(inputs, example->stage_count, example->options);
    for (size_t i = 0; i < example->stage_count; i++)
        outputs[i] = result_module(result, i);

    verify_report *report =
        verify_pipeline(&(verify_request){inputs,
                                          outputs,
                                          example->stage_count,
                                          &example->options,
                                          {.trials = TRIALS, .timeout = TIMEOUT}});
    ck_assert_ptr_nonnull(report);
    verify_verdict verdict = report->verdict;
    const char *reason = text_format("%s", report->reason);
    free(report);
    if (verdict == VERIFY_CANNOT_JUDGE)
        printf("not judged: %s: %s\n", example->title, reason);
    fputc((int)verdict, verdicts);
    fflush(NULL);
    ck_assert_msg(verdict != VERIFY_DIFFERENT, "%s", reason);
}
END_TEST

static bool judged_enough(void)
{
    unsigned drawn = 0;
    unsigned judged = 0;
    rewind(verdicts);
    for (int verdict = 0; (verdict = fgetc(verdicts)) != EOF; drawn++)
        judged += verdict != VERIFY_CANNOT_JUDGE;
    printf("The driver judged %u of %u examples.\n", judged, drawn);
    return judged * 100 >= drawn * LEAST_PERCENT_JUDGED;
}

int main(int argc, char **argv)
{
    Suite *suite = suite_create("drawn examples");
    verdicts = tmpfile();
    if (argc < 2 || !verdicts) {
        fputs("usage: draw_examples FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    for (int i = 1; i < argc; i++)
        add_examples(suite, argv[i], draws_the_same);
    int status = run_suite(suite);
    return judged_enough() ? status : EXIT_FAILURE;
}
