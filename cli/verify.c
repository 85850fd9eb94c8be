/* The verify command, and --verify on a link. */
#include "verify/verify.h"
#include "linkage.h"
#include "outputs.h"
#include "paths.h"
#include "spirv_tools.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TIMEOUT = 86400 };

static bool read_number(const char *option, const char *text, uint32_t least, uint32_t most,
                        uint32_t *number)
{
    if (!text || (parse_number(text, strlen(text), number) && *number >= least && *number <= most))
        return true;
    usage_error("%s expects a number from %u to %u, not \"%s\"", option, (unsigned)least,
                (unsigned)most, text);
    return false;
}

static bool read_settings(const struct arguments *arguments, verify_settings *settings)
{
    *settings = (verify_settings){.device = arguments->device};
    return read_number("--seed", arguments->seed, 0, UINT32_MAX, &settings->seed) &&
           read_number("--trials", arguments->trials, 1, VERIFY_MAX_TRIALS, &settings->trials) &&
           read_number("--timeout", arguments->timeout, 1, MAX_TIMEOUT, &settings->timeout);
}

/* In a build, each pipeline that differs after the first gets a numbered folder. */
static void write_images(const verify_report *report, const char *top, struct messages *messages)
{
    static const char *const names[VERIFY_IMAGE_COUNT] = {"before.png", "after.png",
                                                          "difference.png"};
    static unsigned written;
    char *folder = written++ ? format("%s/%u", top, written) : copy_string(top);
    void *files[VERIFY_IMAGE_COUNT];
    struct outputs outputs = {0};
    for (int i = 0; i < VERIFY_IMAGE_COUNT; i++) {
        size_t size = 0;
        files[i] = checked(verify_encode_png(report, (verify_image)i, &size));
        outputs_add(&outputs, folder, names[i], files[i], size);
    }
    if (outputs_commit(&outputs, messages))
        messages_add(messages, SEVERITY_NOTE, NULL, "pictures of the difference are in %s", folder);
    for (int i = 0; i < VERIFY_IMAGE_COUNT; i++)
        free(files[i]);
    free(folder);
}

/* Returns an exit_status, and the verdict as a line for the caller to free. */
static int judge(const struct arguments *arguments, verify_request *request,
                 struct messages *messages, char **line)
{
    static const int statuses[] = {[VERIFY_SAME] = EXIT_DONE,
                                   [VERIFY_DIFFERENT] = EXIT_REFUSED,
                                   [VERIFY_CANNOT_JUDGE] = EXIT_CANNOT_JUDGE};
    verify_report *report = checked(verify_pipeline(request));
    int status = statuses[report->verdict];
    *line = format("%s: %s%s%s%s", verify_verdict_name(report->verdict), report->reason,
                   *report->device ? " [" : "", report->device, *report->device ? "]" : "");
    if (report->verdict == VERIFY_DIFFERENT && arguments->images) {
        if (report->image_height)
            write_images(report, arguments->images, messages);
        else
            messages_add(messages, SEVERITY_NOTE, NULL, "no picture shows this difference");
    }
    free(report);
    return status;
}

int verify_linked(const struct arguments *arguments, const spvlink_stage *original,
                  const spvlink_stage *linked, size_t stage_count, const spvlink_options *options,
                  struct messages *messages)
{
    verify_request request = {
        .original = original, .linked = linked, .stage_count = stage_count, .options = options};
    char *line = NULL;
    if (!read_settings(arguments, &request.settings))
        return EXIT_USAGE;
    int status = judge(arguments, &request, messages, &line);
    if (status != EXIT_DONE) {
        fail(messages, "%s: --verify says %s%s", original[stage_count - 1].options->name, line,
             status == EXIT_REFUSED ? "\nThis is likely a bug in spvlink. Please report it." : "");
    }
    free(line);
    return status;
}

/* A driver takes an invalid module on trust, and may well draw the same with it. */
static char *invalid_stage(const struct loaded *loaded, const spvlink_stage *linked)
{
    const struct settings *settings = &loaded->pipeline.settings;
    for (size_t i = 0; i < loaded->stages.count && !(settings->flags & SETTING_NO_VALIDATE); i++) {
        const spvlink_stage *original = &loaded->stages.items[i];
        const char *problem =
            validation_problem(linked[i].words, linked[i].word_count, settings->target_env);
        if (problem &&
            !validation_problem(original->words, original->word_count, settings->target_env))
            return format("different: %s is not valid: %s", linked[i].options->name, problem);
    }
    return NULL;
}

static int compare(struct loaded *loaded, const spvlink_stage *linked,
                   const struct arguments *arguments, verify_settings settings)
{
    struct messages *messages = &loaded->pipeline.messages;
    verify_request request = {loaded->stages.items, linked, loaded->stages.count, &loaded->options,
                              settings};
    char *line = invalid_stage(loaded, linked);
    int status = line ? EXIT_REFUSED : judge(arguments, &request, messages, &line);
    messages_flush(messages);
    if (!arguments->quiet || status != EXIT_DONE)
        say(stdout, "%s\n", line);
    free(line);
    return status;
}

static int load_and_compare(struct loaded *loaded, const struct arguments *arguments,
                            verify_settings settings)
{
    struct module *modules[STAGE_KIND_COUNT];
    spvlink_stage linked[STAGE_KIND_COUNT];
    struct messages *messages = &loaded->pipeline.messages;
    for (size_t i = 0; i < loaded->stages.count; i++) {
        char *name = pipeline_output_name(&loaded->pipeline, i);
        char *path = path_join(arguments->against, name);
        struct module *module = modules[i] = module_create(path);
        if (module_load(module))
            protect_input(module->path, module->file);
        else
            fail(messages, "%s", module->error);
        linked[i] = loaded->stages.items[i];
        linked[i].words = module->words;
        linked[i].word_count = module->word_count;
        linked[i].options = &module->stage_options;
        free(path);
        free(name);
    }
    int status = messages->failed ? EXIT_REFUSED : compare(loaded, linked, arguments, settings);
    for (size_t i = 0; i < loaded->stages.count; i++)
        module_destroy(modules[i]);
    return status;
}

int command_verify(const struct arguments *arguments)
{
    verify_settings settings;
    if (!arguments->against)
        return usage_error("verify needs --against DIR, the folder of the linked stages");
    if (!read_settings(arguments, &settings))
        return EXIT_USAGE;
    settings.verbose = arguments->verbose;

    struct loaded loaded;
    struct pipeline *pipeline = &loaded.pipeline;
    /* Stages and options that a link would refuse are refused here, in the same words. */
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = SPVLINK_MATCH_ONLY | SPVLINK_PARTIAL};
    int verdict = EXIT_DONE;
    if (loaded_open(&loaded, arguments->operands, arguments->operand_count, &arguments->settings) &&
        linkage_run(&linkage, &pipeline->messages))
        verdict = load_and_compare(&loaded, arguments, settings);
    linkage_close(&linkage);
    int status = loaded_close(&loaded);
    return verdict == EXIT_DONE ? status : verdict;
}
