/* The spvlink command: finds which command is meant, and runs it. */
#include "cli/base/paths.h"
#include "cli/base/suggestion.h"
#include "cli/commands/commands.h"
#include "cli/files/outputs.h"
#include "cli/files/spirv_tools.h"
#include "cli/options/arguments.h"
#include "cli/options/opt_flags.h"
#include "cli/options/word_files.h"
#include "verify/verify.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The first is the one that needs no name. */
static const struct command commands[] = {
    {"link", FOR_LINK, command_link, 1, SIZE_MAX, true, "[OPTIONS] STAGE.spv... -o DIR",
     "link one pipeline; stages in any order",
     "  spvlink mesh.vert.spv pbr.frag.spv -o linked\n"
     "  spvlink -O --spec frag:0=false --verbose mesh.vert.spv pbr.frag.spv -o linked\n"
     "  spvlink --no-fragment --topology triangles mesh.vert.spv -o shadow\n"},
    {"analyze", FOR_ANALYZE, command_analyze, 1, SIZE_MAX, false, "analyze [OPTIONS] STAGE.spv...",
     "print the report; one stage is enough", "  spvlink analyze pbr.frag.spv > pbr.json\n"},
    {"eliminate", FOR_ELIMINATE, command_eliminate, 1, 1, true,
     "eliminate [OPTIONS] PRODUCER.spv --live REPORT.json -o FILE",
     "trim a stage against its consumer's saved report",
     "  spvlink eliminate mesh.vert.spv --live pbr.json -o trimmed.vert.spv\n"},
    {"check", FOR_CHECK, command_check, 1, SIZE_MAX, false,
     "check [OPTIONS] STAGE.spv... | MANIFEST.json | FOLDER",
     "find interface mismatches, waste and broken budgets",
     "  spvlink check --strict mesh.vert.spv pbr.frag.spv\n"
     "  spvlink check pipelines.json --budget locations=8 --baseline accepted.json --sarif "
     "ci.sarif\n"},
    {"why", FOR_WHY, command_why, 2, SIZE_MAX, false,
     "why [OPTIONS] [STAGE:]NAME|STAGE:LOCATION STAGE.spv... | MANIFEST.json PIPELINE",
     "show what keeps an input alive",
     "  spvlink why frag:2 mesh.vert.spv pbr.frag.spv\n"
     "  spvlink why tangent pipelines.json opaque\n"},
    {"verify", FOR_VERIFY, command_verify, 1, SIZE_MAX, false,
     "verify [OPTIONS] STAGE.spv... | MANIFEST.json [PIPELINE...] --against DIR",
     "draw with both pipelines and compare",
     "  spvlink verify mesh.vert.spv pbr.frag.spv --against linked\n"
     "  spvlink verify pipelines.json opaque --against linked\n"},
    {"measure", FOR_MEASURE, command_measure, 1, SIZE_MAX, false,
     "measure [OPTIONS] STAGE.spv... | MANIFEST.json [PIPELINE...] --against DIR",
     "time both pipelines on a device, and ask its driver for statistics",
     "  spvlink measure pipelines.json --against linked --html times.html\n"},
    {"build", FOR_BUILD, command_build, 1, 1, true,
     "build [OPTIONS] MANIFEST.json | FOLDER -o DIR [-j N]",
     "link many pipelines that share stages",
     "  spvlink build pipelines.json -o linked -O --html report.html\n"},
    {"opt", FOR_OPT, command_opt, 0, SIZE_MAX, false, "opt [FLAGS] IN.spv -o OUT.spv",
     "optimize one module, on spirv-opt's command line; also installed as spvlink-opt",
     "  spvlink opt -O cull.comp.spv -o cull.opt.spv\n"},
    {"diff", FOR_DIFF, command_diff, 2, 2, false, "diff OLD.json NEW.json", "compare two reports",
     "  spvlink diff yesterday.json today.json\n"},
    {"dis", FOR_DIS, command_dis, 1, 1, false, "dis FILE.spv [-o FILE]", "disassemble",
     "  spvlink dis linked/mesh.vert.spv\n"},
    {"run", FOR_RUN, command_run, 1, SIZE_MAX, false, "run [OPTIONS] -- PROGRAM ARGS...",
     "run a Vulkan program, linking its pipelines as it creates them",
     "  spvlink run -O -- vkcube\n"},
};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    }
    return NULL;
}

/* With no command, describes them all. */
static void print_help(const struct command *only)
{
    const struct command *first = only ? only : commands;
    const struct command *end = only ? only + 1 : commands + COUNT_OF(commands);
    printf("%sUsage:\n",
           only ? ""
                : "spvlink links the SPIR-V stages of a graphics pipeline as one program.\n\n");
    for (const struct command *command = first; command < end; command++)
        printf("  spvlink %s\n      %s\n", command->synopsis, command->purpose);
    if (!only)
        printf("  spvlink [COMMAND] --help | --version | --list-passes\n");
    if (first->bit == FOR_OPT)
        print_opt_flags();
    else
        print_options(first);
    printf("\nSTAGE is " STAGE_NAMES ".\n"
           "@FILE stands for the arguments in that file.\n"
           "Exit status: 0 done; 1 refused, or a fault found; 2 usage; 3 verify cannot judge.\n"
           "\nExamples:\n");
    for (const struct command *command = first; command < end; command++)
        printf("%s", command->examples);
}

/* Answers --help, --version or --list-passes, if one is there. */
static bool answer_question(const struct command *command, char **argv)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (command && command->bit == FOR_RUN && **argv != '-')
            break;
        if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0) {
            print_help(command);
        } else if (strcmp(*argv, "--version") == 0) {
            printf("spvlink %s (SPIRV-Tools %s)\n", spvlink_version(), spirv_tools_version());
        } else if (strcmp(*argv, "--list-passes") == 0) {
            for (size_t i = 0; spvlink_pass_name(i); i++)
                puts(spvlink_pass_name(i));
        } else {
            continue;
        }
        return true;
    }
    return false;
}

/* A first operand that is no file and looks like a word was probably meant as a command. */
static int check_not_a_command(const char *operand)
{
    if (strpbrk(operand, "./") || os_inspect(operand).kind != OS_MISSING)
        return EXIT_DONE;
    if (find_command(operand))
        return usage_error("the command comes first: spvlink %s [OPTIONS] ...", operand);
    struct suggestion suggestion = {.typed = operand};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        suggestion_offer(&suggestion, commands[i].name);
    const char *hint = suggestion_hint(&suggestion);
    return *hint ? usage_error("\"%s\" is neither a command nor a file%s", operand, hint)
                 : EXIT_DONE;
}

static int check_and_run(const struct command *command, const struct arguments *arguments)
{
    size_t count = arguments->operand_count;
    if (command == commands && count && check_not_a_command(arguments->operands[0]) != EXIT_DONE)
        return EXIT_USAGE;
    if (count < command->least_operands || count > command->most_operands) {
        return usage_error("too %s arguments; usage: spvlink %s",
                           count < command->least_operands ? "few" : "many", command->synopsis);
    }
    if (command->needs_output && !arguments->output)
        return usage_error("-o is missing; usage: spvlink %s", command->synopsis);
    return command->run(arguments);
}

/* `command` is NULL unless the program's own name chose it. */
static int run(const struct command *command, char **argv)
{
    if (!command && *argv && strcmp(*argv, "help") == 0) {
        print_help(find_command(argv[1]));
        return EXIT_DONE;
    }
    if (!command && (command = find_command(*argv)))
        argv++;
    if (answer_question(command, argv))
        return EXIT_DONE;

    struct arguments arguments = {0};
    command = command ? command : commands;
    int status = parse_arguments(command, argv, &arguments);
    if (status == EXIT_DONE)
        status = check_and_run(command, &arguments);
    settings_free(&arguments.settings);
    return status;
}

/* What follows "--" is taken as it is, and so is what follows the name of a program to run. */
static bool ends_own_arguments(const struct word_list *words)
{
    const char *last = words->items[words->count - 1];
    return strcmp(last, "--") == 0 ||
           (words->count > 1 && strcmp(words->items[0], "run") == 0 && *last != '-');
}

static int expand_and_run(const char *program, char *const *argv)
{
    struct word_list words = {0};
    int status = expand_word_files(argv, ends_own_arguments, &words);
    char *name = path_stem(path_name(program));
    const char *last_dash = strrchr(name, '-');
    /* Parsing reorders the list that it is given. */
    char **copy = duplicate(words.items, (words.count + 1) * sizeof *copy);
    if (status == EXIT_DONE)
        status =
            run(last_dash && strcmp(last_dash, "-opt") == 0 ? find_command("opt") : NULL, copy);
    free(copy);
    free(name);
    word_list_free(&words);
    return status;
}

static void *allocate_json(size_t size)
{
    return checked(malloc(size ? size : 1));
}

int main(int argc, char **argv)
{
    verify_start(argv);
    argv = os_start_program(&argc, argv);
    json_set_alloc_funcs(allocate_json, free);
    spirv_tools_start();
    outputs_start();
    int status = expand_and_run(argc ? argv[0] : "", argc ? argv + 1 : argv);
    if (fflush(stdout) != 0 && status == EXIT_DONE) {
        say(stderr, "spvlink: error: cannot write to standard output: %s\n", strerror(errno));
        return EXIT_REFUSED;
    }
    return status;
}
