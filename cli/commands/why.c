#include "cli/link/linkage.h"
#include "commands.h"

#include <stdlib.h>

static void print_chain(const struct loaded *loaded, const spvlink_result *result,
                        const char *input)
{
    if (!spvlink_result_step(result, 0)) {
        say(stdout, "%s is dead: nothing that reads it reaches an effect or a live output\n",
            input);
        return;
    }
    say(stdout, "%s is live:\n", input);
    const spvlink_step *step;
    for (size_t i = 0; (step = spvlink_result_step(result, i)); i++) {
        const struct entry *entry = loaded->pipeline.entries[step->stage];
        char *place = source_place(step->source, entry->module->path);
        say(stdout, "%s: %s: %s\n", place, spvlink_stage_name(entry->kind), step->text);
        free(place);
    }
}

int command_why(const struct arguments *arguments)
{
    const char *input = arguments->operands[0];
    spvlink_keep place;
    if (!parse_stage_location(input, &place))
        return usage_error(
            "expected STAGE:LOCATION, such as frag:2, not \"%s\"; STAGE is " STAGE_NAMES, input);

    struct loaded loaded;
    spvlink_result *result = NULL;
    if (loaded_open(&loaded, arguments->operands + 1, arguments->operand_count - 1,
                    &arguments->settings)) {
        loaded.options.flags |= SPVLINK_PARTIAL;
        if (spvlink_why(loaded.stages.items, loaded.stages.count, &loaded.options, place.stage,
                        place.location, &result) == SPVLINK_OK)
            print_chain(&loaded, result, input);
        else
            fail(&loaded.pipeline.messages, "%s", spvlink_result_message(checked(result)));
    }
    spvlink_result_destroy(result);
    return loaded_close(&loaded);
}
