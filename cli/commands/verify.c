/* spvlink verify: draws with the original and the linked stages, and compares. */
#include "cli/base/paths.h"
#include "cli/files/outputs.h"
#include "cli/files/spirv_tools.h"
#include "cli/link/drawing.h"
#include "cli/link/linkage.h"
#include "commands.h"

#include <stdlib.h>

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
    int status = line ? EXIT_REFUSED : drawing_judge(arguments, &request, messages, &line);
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
    if (!drawing_settings(arguments, &settings))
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
