#include "arguments.h"

#include "cli/base/paths.h"
#include "cli/base/suggestion.h"

#include <stdlib.h>
#include <string.h>

/* An option that is not a setting of the link. Its text goes into a member of the arguments. */
struct option {
    const char *name, *alias, *value, *help;
    unsigned commands;
    size_t member;
};

#define MEMBER(name) offsetof(struct arguments, name)

enum {
    FOR_REPORTS = FOR_LINK | FOR_ANALYZE | FOR_ELIMINATE | FOR_BUILD,
    FOR_DRAWING = FOR_VERIFY | FOR_LINK | FOR_BUILD
};

/* clang-format off */
static const struct option options[] = {
    {"--output", "-o", "DIR", "where the results go", FOR_LINK | FOR_BUILD, MEMBER(output)},
    {"--output", "-o", "FILE", "where the result goes",
     FOR_ELIMINATE | FOR_ANALYZE | FOR_DIS, MEMBER(output)},
    {"--live", NULL, "REPORT.json", "the consumer's report", FOR_ELIMINATE, MEMBER(live)},
    {"--against", NULL, "DIR", "the folder of the linked stages", FOR_VERIFY, MEMBER(against)},
    {"--sharing", NULL, "keep|split", "one output for each input, or the best for each pipeline",
     FOR_BUILD, MEMBER(sharing)},
    {"--jobs", "-j", "N", "threads; one for each core by default",
     FOR_BUILD | FOR_CHECK, MEMBER(jobs)},
    {"--report", NULL, "FILE", "write the JSON report; - is standard output",
     FOR_REPORTS, MEMBER(report)},
    {"--html", NULL, "FILE", "write the report as one page", FOR_REPORTS, MEMBER(html)},
    {"--depfile", NULL, "FILE", "write dependencies for Make or Ninja",
     FOR_LINK | FOR_BUILD, MEMBER(depfile)},
    {"--depfile-inputs-only", NULL, NULL, "leave the linked modules out of the depfile",
     FOR_BUILD, MEMBER(inputs_only)},
    {"--verbose", "-v", NULL, "draw each boundary as a grid", FOR_REPORTS, MEMBER(verbose)},
    {"--quiet", "-q", NULL, "print no summary",
     FOR_REPORTS | FOR_CHECK | FOR_VERIFY | FOR_RUN, MEMBER(quiet)},
    {"--device", NULL, "NAME", "the Vulkan device to draw with", FOR_DRAWING, MEMBER(device)},
    {"--images", NULL, "DIR", "write pictures of a difference", FOR_DRAWING, MEMBER(images)},
    {"--seed", NULL, "N", "the seed of what is drawn", FOR_DRAWING, MEMBER(seed)},
    {"--trials", NULL, "N", "how many sets of inputs to draw", FOR_DRAWING, MEMBER(trials)},
    {"--timeout", NULL, "SECONDS", "the limit for one compile or draw", FOR_DRAWING, MEMBER(timeout)},
    {"--verbose", "-v", NULL, "print each trial", FOR_VERIFY, MEMBER(verbose)},
    {"--report-dir", NULL, "DIR", "keep a report for each pipeline", FOR_RUN, MEMBER(report_dir)},
    {"--capture-dir", NULL, "DIR", "save the modules and a manifest", FOR_RUN, MEMBER(capture_dir)},
    {"--log", NULL, NULL, "say what happens to each pipeline", FOR_RUN, MEMBER(log)},
};
/* clang-format on */

static bool takes_setting(const struct command *command, const struct setting *setting)
{
    if (command->bit == FOR_RUN)
        return setting->flag == SPVLINK_OPTIMIZE;
    if (setting->flag == SETTING_VERIFY)
        return command->bit & FOR_DRAWING;
    return command->bit != FOR_DIS;
}

/* One word of the command line that starts with a dash. */
struct word {
    char name[64];
    char *attached; /* the value in "--name=value" or "-j4" */
};

static struct word split_word(char *text)
{
    struct word word = {0};
    size_t length = strcspn(text, "=");
    if ((text[1] == 'j' || text[1] == 'o') && text[2]) {
        length = 2;
        word.attached = text + 2;
    } else if (text[length]) {
        word.attached = text + length + 1;
    }
    snprintf(word.name, sizeof word.name, "%.*s", (int)length, text);
    return word;
}

/* The option's value, "" for a flag, or NULL after a usage error. */
static char *take_value(const struct word *word, const char *expected, char ***next)
{
    static char no_value[] = "";
    if (!expected) {
        if (word->attached)
            usage_error("%s takes no value", word->name);
        return word->attached ? NULL : no_value;
    }
    char *value = word->attached ? word->attached : **next;
    if (!value || !*value || (!word->attached && value[0] == '-' && value[1] == '-')) {
        usage_error("%s needs a value: %s %s", word->name, word->name, expected);
        return NULL;
    }
    *next += !word->attached;
    if (strcmp(expected, "DIR") == 0 || strcmp(expected, "FILE") == 0)
        path_use_slashes(value);
    return value;
}

static int apply_setting(const struct setting *setting, const char *value,
                         struct settings *settings)
{
    const char *expected = setting->apply ? setting->apply(settings, value) : NULL;
    settings->flags |= setting->flag;
    if (expected)
        return usage_error("%s expects %s, not \"%s\"", setting->option, expected, value);
    return EXIT_DONE;
}

static int parse_option(const struct command *command, char ***next, struct arguments *arguments)
{
    struct word word = split_word(*(*next)++);
    struct suggestion suggestion = {.typed = word.name};
    bool is_known = false;

    const struct setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++) {
        bool matches = strcmp(word.name, setting->option) == 0;
        is_known |= matches;
        if (!takes_setting(command, setting))
            continue;
        suggestion_offer(&suggestion, setting->option);
        if (matches) {
            const char *value = take_value(&word, setting->value, next);
            return value ? apply_setting(setting, value, &arguments->settings) : EXIT_USAGE;
        }
    }
    for (const struct option *option = options; option < options + COUNT_OF(options); option++) {
        bool matches = strcmp(word.name, option->name) == 0 ||
                       (option->alias && strcmp(word.name, option->alias) == 0);
        is_known |= matches;
        if (!(option->commands & command->bit))
            continue;
        suggestion_offer(&suggestion, option->name);
        if (matches) {
            const char *value = take_value(&word, option->value, next);
            memcpy((char *)arguments + option->member, &value, sizeof value);
            return value ? EXIT_DONE : EXIT_USAGE;
        }
    }
    if (is_known)
        return usage_error("%s is not an option of %s", word.name, command->name);
    return usage_error("unknown option %s%s", word.name, suggestion_hint(&suggestion));
}

int parse_arguments(const struct command *command, char **argv, struct arguments *arguments)
{
    bool takes_options = true;
    arguments->operands = argv;
    for (char **next = argv; *next;) {
        if (takes_options && strcmp(*next, "--") == 0) {
            takes_options = false;
            next++;
        } else if (takes_options && (*next)[0] == '-' && (*next)[1]) {
            if (parse_option(command, &next, arguments) != EXIT_DONE)
                return EXIT_USAGE;
        } else {
            if (command->bit == FOR_RUN)
                takes_options = false; /* the rest is the program's own */
            else
                path_use_slashes(*next);
            argv[arguments->operand_count++] = *next++;
        }
    }
    argv[arguments->operand_count] = NULL;
    return EXIT_DONE;
}

static void print_option(const char *alias, const char *name, const char *value, const char *help)
{
    char *usage =
        format("%s%s%s %s", alias ? alias : "", alias ? ", " : "", name, value ? value : "");
    printf("  %-25s%s\n", usage, help);
    free(usage);
}

void print_options(const struct command *command)
{
    printf("\nOptions:\n");
    for (const struct option *option = options; option < options + COUNT_OF(options); option++) {
        if (option->commands & command->bit)
            print_option(option->alias, option->name, option->value, option->help);
    }
    const struct setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++) {
        if (takes_setting(command, setting))
            print_option(NULL, setting->option, setting->value, setting->help);
    }
}
