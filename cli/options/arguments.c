#include "arguments.h"

#include "cli/base/paths.h"
#include "cli/base/suggestion.h"

#include <stdlib.h>
#include <string.h>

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
    if (!*expected) {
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
    if (strcmp(expected, "DIR") == 0 || strcmp(expected, "FILE") == 0 ||
        strcmp(expected, "PATH") == 0)
        path_use_slashes(value);
    return value;
}

static int apply_option(const struct option *option, const char *value, struct arguments *arguments)
{
    if (!option_is_setting(option))
        memcpy((char *)arguments + option->member, &value, sizeof value);
    const char *expected = option->apply ? option->apply(&arguments->settings, value) : NULL;
    arguments->settings.flags |= option->flag;
    if (expected)
        return usage_error("%s expects %s, not \"%s\"", option->name, expected, value);
    return EXIT_DONE;
}

static int parse_option(const struct command *command, char ***next, struct arguments *arguments)
{
    struct word word = split_word(*(*next)++);
    struct suggestion suggestion = {.typed = word.name};
    bool is_known = false;
    for (const struct option *option = option_table; option->name; option++) {
        size_t first_length = strcspn(option->name, ",");
        const char *last =
            option->name[first_length] ? strchr(option->name, ' ') + 1 : option->name;
        bool matches =
            is_word(option->name, first_length, word.name) || strcmp(last, word.name) == 0;
        is_known |= matches;
        if (!(option->commands & command->bit))
            continue;
        suggestion_offer(&suggestion, last);
        if (matches) {
            const char *value = take_value(&word, option->value, next);
            return value ? apply_option(option, value, arguments) : EXIT_USAGE;
        }
    }
    if (is_known)
        return usage_error("%s is not an option of %s", word.name, command->name);
    return usage_error("unknown option %s%s", word.name, suggestion_hint(&suggestion));
}

int parse_arguments(const struct command *command, char **argv, struct arguments *arguments)
{
    bool takes_options = command->bit != FOR_OPT;
    arguments->command = command->bit;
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
            else if (command->bit != FOR_OPT)
                path_use_slashes(*next);
            argv[arguments->operand_count++] = *next++;
        }
    }
    argv[arguments->operand_count] = NULL;
    return EXIT_DONE;
}

void print_options(const struct command *command)
{
    printf("\nOptions:\n");
    for (const struct option *option = option_table; option->name; option++) {
        char *usage = format("%s %s", option->name, option->value);
        if (option->commands & command->bit)
            printf("  %-23s  %s\n", usage, option->help);
        free(usage);
    }
    if (command->bit == FOR_CHECK)
        printf("\nCodes:\n");
    for (size_t i = 0; command->bit == FOR_CHECK && i < CODE_COUNT; i++)
        printf("  %-16s  %-7s  %s\n", code_table[i].name, level_names[code_table[i].level],
               code_table[i].meaning);
}
