/* spvlink run: starts a program under the layer, then adds up the reports that it left. */
#include "cli/base/paths.h"
#include "cli/present/run_summary.h"
#include "commands.h"
#include "layer/names.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What a shell returns when it cannot start a program. */
enum { EXIT_CANNOT_START = 126, EXIT_NO_SUCH_PROGRAM = 127 };

static char *find_layer_folder(struct messages *messages)
{
    static const char *const places[] = {INSTALLED_LAYER_FOLDER, BUILT_LAYER_FOLDER};
    char *own = os_own_path(), *slash = own ? strrchr(own, '/') : NULL, *found = NULL;

    if (slash)
        *slash = 0;
    for (size_t i = 0; slash && !found && i < COUNT_OF(places); i++) {
        char *manifest = format("%s/%s/" LAYER_MANIFEST, own, places[i]);

        if (os_inspect(manifest).kind == OS_FILE)
            found = format("%s/%s", own, places[i]);
        free(manifest);
    }
    if (!found)
        fail(messages, "the layer is not installed: no %s/%s/" LAYER_MANIFEST, own ? own : ".",
             places[0]);
    free(own);
    return found;
}

static bool set_variable(const char *name, const char *value, struct messages *messages)
{
    int error = os_set_environment(name, value);

    return !error || fail(messages, "cannot set %s: %s", name, strerror(error));
}

/* An item that is listed already keeps its place. */
static bool put_first(const char *name, const char *item, struct messages *messages)
{
    char *old = os_environment(name);

    if (!old || !*old) {
        free(old);
        return set_variable(name, item, messages);
    }

    char *list = format(OS_LIST_SEPARATOR "%s" OS_LIST_SEPARATOR, old);
    char *wanted = format(OS_LIST_SEPARATOR "%s" OS_LIST_SEPARATOR, item);
    char *longer = format("%s" OS_LIST_SEPARATOR "%s", item, old);
    bool done = strstr(list, wanted) || set_variable(name, longer, messages);

    free(longer);
    free(wanted);
    free(list);
    free(old);
    return done;
}

static bool enable_layer(struct messages *messages)
{
    /* The loader ignores VK_ADD_LAYER_PATH where VK_LAYER_PATH is set. */
    char *replacing = os_environment("VK_LAYER_PATH");
    const char *search = replacing ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
    char *folder = find_layer_folder(messages);
    bool done = folder && put_first(search, folder, messages) &&
                put_first("VK_INSTANCE_LAYERS", LAYER_NAME, messages);

    free(folder);
    free(replacing);
    return done;
}

/* Makes the folder, and names it by an absolute path: the program may start elsewhere. */
static bool pass_folder(const char *variable, const char *folder, struct messages *messages)
{
    char *absolute = path_normalize(folder);
    int error = os_make_folders(absolute);
    bool done = error ? fail(messages, "%s: %s", folder, strerror(error))
                      : set_variable(variable, absolute, messages);

    free(absolute);
    return done;
}

/* Each option that was given and that the layer has becomes its variable. */
static bool pass_settings(struct arguments arguments, const char *report_dir,
                          struct messages *messages)
{
    arguments.report_dir = report_dir;
    const struct {
        const char *key, *value;
        bool is_folder;
    } given[] = {
#define LAYER_FLAG(key, name, value, commands, help, flag)                                         \
    {#key, arguments.settings.flags & (flag) ? "" : NULL, false},
#define LAYER_OPTION(key, name, value, ...) {#key, arguments.key, strcmp(value, "DIR") == 0},
#include "options/options.def"
    };
    for (size_t i = 0; i < COUNT_OF(given) && !messages->failed; i++) {
        char *variable = format(LAYER_VARIABLE_PREFIX "%s", given[i].key);
        for (char *at = variable; *at; at++)
            *at = (char)toupper((unsigned char)*at);
        if (given[i].value && given[i].is_folder)
            pass_folder(variable, given[i].value, messages);
        else if (given[i].value)
            set_variable(variable, *given[i].value ? given[i].value : "true", messages);
        free(variable);
    }
    return !messages->failed;
}

static void remove_from(void *folder, const char *name)
{
    char *path = path_join(folder, name);

    os_remove(path);
    free(path);
}

static int run_and_sum_up(const struct arguments *arguments, const char *report_dir,
                          struct messages *messages)
{
    const char *program = arguments->operands[0];
    json_t *earlier = run_list_reports(report_dir);
    int status = 0, error = os_run_program(arguments->operands, &status);

    if (error) {
        fail(messages, "cannot run %s: %s", program, strerror(error));
        status = error == ENOENT ? EXIT_NO_SUCH_PROGRAM : EXIT_CANNOT_START;
    } else if (!arguments->quiet) {
        run_print_summary(program, report_dir, earlier, messages);
    }
    json_decref(earlier);
    return status;
}

int command_run(const struct arguments *arguments)
{
    char *chosen = arguments->report_dir ? copy_string(arguments->report_dir)
                                         : os_environment(LAYER_VARIABLE_PREFIX "REPORT_DIR");
    if (chosen)
        path_use_slashes(chosen);

    struct messages messages = {0};
    bool is_temporary = !chosen || !*chosen;
    char *report_dir = is_temporary ? os_make_temporary_folder() : path_normalize(chosen);
    int status = EXIT_REFUSED;

    if (!report_dir)
        fail(&messages, "cannot make a temporary folder; name one with --report-dir");
    else if (enable_layer(&messages) && pass_settings(*arguments, report_dir, &messages))
        status = run_and_sum_up(arguments, report_dir, &messages);

    if (report_dir && is_temporary) {
        os_list_folder(report_dir, remove_from, report_dir);
        os_remove(report_dir);
    }
    free(report_dir);
    free(chosen);
    messages_flush(&messages);
    return status;
}
