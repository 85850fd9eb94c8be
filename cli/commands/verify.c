/* spvlink verify: draws with the original and the linked stages, and compares. */
#include "cli/build/selection.h"
#include "cli/files/spirv_tools.h"
#include "cli/link/drawing.h"
#include "commands.h"

#include <stdlib.h>

/* A driver takes an invalid module on trust, and may well draw the same with it. */
static char *invalid_stage(const struct pairing *pairing, const struct settings *settings)
{
    for (size_t i = 0; i < pairing->original.count && !(settings->flags & SETTING_NO_VALIDATE);
         i++) {
        const spvlink_stage *original = &pairing->original.items[i], *linked = &pairing->linked[i];
        const char *problem = validation_problem(linked, settings->target_env);
        if (problem && !validation_problem(original, settings->target_env))
            return format("different: %s is not valid: %s", linked->options->name, problem);
    }
    return NULL;
}

/* A difference outweighs the lack of a verdict. */
static int worse(int status, int other)
{
    return status == EXIT_REFUSED || other == EXIT_DONE ? status : other;
}

static int compare(struct pairing *pairing, struct listed_pipeline *listed,
                   const struct arguments *arguments, verify_settings settings)
{
    struct pipeline *pipeline = &listed->pipeline;
    int verdict = EXIT_DONE;
    for (size_t i = 0; i < drawing_count(pipeline); i++) {
        drawing_choose(pipeline, i, pairing->original.items, pairing->linked);
        verify_request request = {pairing->original.items, pairing->linked, pairing->original.count,
                                  &pairing->options, settings};
        char *line = invalid_stage(pairing, &pipeline->settings);
        int status =
            line ? EXIT_REFUSED : drawing_judge(arguments, &request, &pipeline->messages, &line);
        if (!arguments->quiet || status != EXIT_DONE)
            say(stdout, "%s%s%s\n", listed->name ? listed->name : "", listed->name ? ": " : "",
                line);
        fflush(stdout);
        free(line);
        verdict = worse(verdict, status);
    }
    return verdict;
}

int command_verify(const struct arguments *arguments)
{
    verify_settings settings;
    if (!arguments->against)
        return usage_error("verify needs --against DIR, the folder of the linked stages");
    if (!drawing_settings(arguments, &settings))
        return EXIT_USAGE;
    settings.verbose = arguments->verbose;

    struct selection selection;
    int opened =
        selection_open(&selection, arguments, arguments->operands, arguments->operand_count);
    int verdict = opened;
    for (size_t i = 0; opened == EXIT_DONE && i < selection.count; i++) {
        struct pairing pairing;
        if (pairing_open(&pairing, &selection, selection.chosen[i]))
            verdict = worse(verdict, compare(&pairing, selection.chosen[i], arguments, settings));
        pairing_close(&pairing);
    }
    return worse(verdict, selection_close(&selection));
}
