/* spvlink why: the chain from an input to the effect that needs it. */
#include "cli/base/suggestion.h"
#include "cli/build/selection.h"
#include "cli/link/linkage.h"
#include "commands.h"

#include <stdlib.h>

/* A longer chain is first given in short. */
enum { SHORT_CHAIN = 4 };

struct question {
    struct pipeline *pipeline;
    struct stages stages;
    spvlink_options options;
    const char *label, *name; /* no name: a location is given */
    spvlink_stage_kind stage; /* of the input; with a name it may be 0 */
    uint32_t first, last;     /* locations */
};

static void print_step(const struct question *question, const spvlink_step *step)
{
    const struct entry *entry = question->pipeline->entries[step->stage];
    char *place = source_place(step->source, entry->module->path);
    say(stdout, "%s: %s: %s\n", place, spvlink_stage_name(entry->kind), step->text);
    free(place);
}

/* In short, a chain is where it enters and leaves each stage. */
static void print_chain(const struct question *question, const spvlink_result *result)
{
    size_t count = 0;
    while (spvlink_result_step(result, count))
        count++;
    if (!count) {
        say(stdout, "%s is dead: nothing that reads it reaches an effect or a live output\n",
            question->label);
        return;
    }
    say(stdout, "%s is live:\n", question->label);
    for (size_t i = 0; i < count && count > SHORT_CHAIN; i++) {
        const spvlink_step *step = spvlink_result_step(result, i);
        if (!i || i + 1 == count || spvlink_result_step(result, i - 1)->stage != step->stage ||
            spvlink_result_step(result, i + 1)->stage != step->stage)
            print_step(question, step);
    }
    if (count > SHORT_CHAIN)
        say(stdout, "\nIn full, %zu steps:\n", count);
    for (size_t i = 0; i < count; i++)
        print_step(question, spvlink_result_step(result, i));
}

/* `stage` declares the variable, and `reader` has it as an input. */
static bool find_in_stage(struct question *question, const spvlink_result *result, size_t stage,
                          size_t reader, struct suggestion *suggestion)
{
    spvlink_stage_kind kind = question->pipeline->entries[reader]->kind;
    const spvlink_variable *variable;
    if (question->stage && question->stage != kind &&
        question->stage != question->pipeline->entries[stage]->kind)
        return false;
    for (size_t i = 0; (variable = spvlink_result_variable(result, stage, i)); i++) {
        if (variable->builtin || variable->is_output != (stage != reader) || !*variable->name)
            continue;
        suggestion_offer(suggestion, variable->name);
        if (strcmp(variable->name, question->name) != 0)
            continue;
        question->stage = kind;
        question->first = question->last = variable->location;
        for (size_t j = 0; j < variable->component_count; j++) {
            if (variable->components[j].location > question->last)
                question->last = variable->components[j].location;
        }
        return true;
    }
    return false;
}

/* An input's name is tried before an output's, and a later stage before an earlier one. */
static bool find_name(struct question *question)
{
    struct messages *messages = &question->pipeline->messages;
    struct suggestion suggestion = {.typed = question->name};
    spvlink_options options = question->options;
    options.flags |= SPVLINK_DESCRIBE | SPVLINK_MATCH_ONLY;
    spvlink_result *result = NULL;
    size_t count = question->stages.count;
    bool is_found = false;
    if (spvlink_link(question->stages.items, count, &options, &result) != SPVLINK_OK)
        fail(messages, "%s", spvlink_result_message(result));
    for (size_t back = 0; back < 2; back++) {
        for (size_t reader = count; reader-- > back && !is_found;)
            is_found = find_in_stage(question, result, reader - back, reader, &suggestion);
    }
    if (!is_found && !messages->failed)
        fail(messages, "%s: the pipeline has no input or varying called \"%s\"%s",
             question->pipeline->entries[count - 1]->module->path, question->label,
             suggestion_hint(&suggestion));
    spvlink_result_destroy(result);
    return is_found;
}

/* A variable is live if any of its locations is. An output may have no input at all. */
static void answer(const struct question *question)
{
    for (uint32_t location = question->first;; location++) {
        spvlink_result *result = NULL;
        spvlink_status status = spvlink_why(question->stages.items, question->stages.count,
                                            &question->options, question->stage, location, &result);
        bool is_bad = status != SPVLINK_OK && !(status == SPVLINK_ERROR_OPTION && question->name);
        bool is_settled = is_bad || location == question->last || spvlink_result_step(result, 0);
        if (is_bad)
            fail(&question->pipeline->messages, "%s", spvlink_result_message(result));
        else if (is_settled)
            print_chain(question, result);
        spvlink_result_destroy(result);
        if (is_settled)
            return;
    }
}

static bool parse_question(const char *text, struct question *question)
{
    spvlink_keep place;
    const char *colon = strchr(text, ':');
    *question = (struct question){.label = text};
    if (parse_stage_location(text, &place)) {
        question->stage = place.stage;
        question->first = question->last = place.location;
        return true;
    }
    question->stage = colon ? parse_stage(text, (size_t)(colon - text)) : SPVLINK_STAGE_ANY;
    question->name = colon ? colon + 1 : text;
    return (!colon || question->stage) && !strchr("0123456789-", *question->name) &&
           (colon || os_inspect(text).kind != OS_FILE);
}

static void ask(struct question *question, struct pipeline *pipeline)
{
    question->pipeline = pipeline;
    question->options = settings_options(&pipeline->settings);
    question->options.flags |= SPVLINK_PARTIAL;
    if (!pipeline->messages.failed &&
        stages_open(&question->stages, pipeline->entries, pipeline->stage_count,
                    &pipeline->messages) &&
        (!question->name || find_name(question)))
        answer(question);
    stages_close(&question->stages);
}

int command_why(const struct arguments *arguments)
{
    struct question question;
    if (!parse_question(arguments->operands[0], &question))
        return usage_error("expected STAGE:LOCATION, such as frag:2, or [STAGE:]NAME, not \"%s\"; "
                           "STAGE is " STAGE_NAMES,
                           arguments->operands[0]);
    struct selection selection;
    int status = selection_open(&selection, arguments, arguments->operands + 1,
                                arguments->operand_count - 1);
    if (status == EXIT_DONE && selection.count != 1)
        status = usage_error("why looks at one pipeline; put its name after the manifest");
    if (status == EXIT_DONE)
        ask(&question, &selection.chosen[0]->pipeline);
    int closed = selection_close(&selection);
    return status == EXIT_DONE ? closed : status;
}
