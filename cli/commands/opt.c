/* spvlink opt: one module with all its entry points, on spirv-opt's command line. */
#include "cli/files/module.h"
#include "cli/files/outputs.h"
#include "cli/options/opt_flags.h"
#include "commands.h"

#include <spvlink/describe.h>
#include <stdlib.h>

struct job {
    struct opt_request request;
    struct module *module;
    struct messages messages;
    char *first_fault; /* under --validate-after-all */
};

/* The caller frees it. */
static char *problem_of(const struct job *job, const uint32_t *words, size_t word_count)
{
    const char *env = job->request.settings.target_env;
    return validate_module(job->module->path, words, word_count, env ? env : "spv1.6",
                           job->request.allowances);
}

static void print_module(const char *heading, const char *pass, const uint32_t *words,
                         size_t word_count)
{
    struct text text = {0};
    disassemble(words, word_count, &text);
    say(stderr, "; IR %s%s\n%s\n", heading, pass, text.data);
    free(text.data);
}

static void after_pass(void *user, size_t stage, const char *pass, const uint32_t *words,
                       size_t word_count)
{
    struct job *job = user;
    (void)stage;
    if (job->request.prints_all)
        print_module("after pass ", pass, words, word_count);
    char *problem = job->request.settings.flags & SPVLINK_CHECK_PASSES && !job->first_fault
                        ? problem_of(job, words, word_count)
                        : NULL;
    if (problem)
        job->first_fault = format("after %s: %s", pass, problem);
    free(problem);
}

/* spirv-opt passes over a default for a constant that the module lacks. */
static void drop_unknown_specs(struct settings *settings, const struct module *module)
{
    size_t count = 0;
    for (size_t i = 0; i < settings->spec_count; i++) {
        if (has_id(module->spec_ids, module->spec_id_count, settings->specs[i].id))
            settings->specs[count++] = settings->specs[i];
    }
    settings->spec_count = count;
}

/* Returns whether the validator can vouch for the result. */
static bool check_input(struct job *job)
{
    const struct module *module = job->module;
    if (job->request.settings.flags & SPVLINK_LEGALIZE_HLSL)
        return true;
    char *problem = problem_of(job, module->words, module->word_count);
    bool is_valid = !problem;
    if (problem && is_beyond_validator(problem))
        messages_add(&job->messages, SEVERITY_WARNING, NULL, "%s: it is not validated: %s",
                     module->path, problem);
    else if (problem)
        fail(&job->messages, "%s: it fails validation: %s", module->path, problem);
    free(problem);
    return is_valid;
}

static void check_result(struct job *job, const uint32_t *words, size_t word_count)
{
    char *problem =
        job->first_fault ? copy_string(job->first_fault) : problem_of(job, words, word_count);
    if (problem && !(job->request.settings.flags & SPVLINK_LEGALIZE_HLSL))
        fail(&job->messages,
             "%s: the module was valid, but its result is not: %s\n"
             "This is a bug in spvlink, so nothing was written. Please report it.",
             job->module->path, problem);
    else if (problem && !is_beyond_validator(problem))
        fail(&job->messages, "%s: it is not valid after legalizing: %s", job->module->path,
             problem);
    free(problem);
}

/* The output may be the input, as with spirv-opt: it is replaced in one step. */
static void write_result(struct job *job, const spvlink_result *result)
{
    size_t word_count;
    const uint32_t *words = spvlink_result_words(result, 0, &word_count);
    const spvlink_diagnostic *found;
    for (size_t i = 0; (found = spvlink_result_diagnostic(result, i)); i++)
        messages_add(&job->messages, SEVERITY_WARNING, NULL, "%s", found->message);
    if (job->request.prints_all)
        print_module("after last pass", "", words, word_count);
    if (!(job->request.settings.flags & SETTING_NO_VALIDATE) && check_input(job))
        check_result(job, words, word_count);
    if (job->messages.failed)
        return;
    struct outputs outputs = {0};
    struct text bytes = {0};
    text_append(&bytes, (const char *)words, word_count * sizeof *words);
    outputs_add_named(&outputs, job->request.output, bytes);
    outputs_commit(&outputs, &job->messages);
}

static void optimize(struct job *job)
{
    const struct module *module = job->module;
    drop_unknown_specs(&job->request.settings, module);
    spvlink_options options = settings_options(&job->request.settings);
    if (job->request.prints_all || options.flags & SPVLINK_CHECK_PASSES) {
        options.pass_hook = after_pass;
        options.pass_hook_user = job;
    }
    spvlink_stage stage = {.words = module->words,
                           .word_count = module->word_count,
                           .options = &module->stage_options};
    spvlink_result *result = NULL;
    if (spvlink_optimize(&stage, &options, &result) == SPVLINK_OK)
        write_result(job, result);
    else
        fail(&job->messages, "%s", spvlink_result_message(result));
    spvlink_result_destroy(result);
}

int command_opt(const struct arguments *arguments)
{
    struct job job = {0};
    int status = parse_opt_flags(arguments->operands, &job.request);
    if (status == EXIT_DONE && !job.request.output)
        status = usage_error("-o is missing; usage: spvlink opt [FLAGS] IN.spv -o OUT.spv");
    if (status == EXIT_DONE) {
        bool is_piped = !job.request.input || is_standard_output(job.request.input);
        job.module = module_create(is_piped ? "standard input" : job.request.input);
        job.module->is_standard_input = is_piped;
        if (module_load(job.module))
            optimize(&job);
        else
            fail(&job.messages, "%s", job.module->error);
        module_destroy(job.module);
        status = messages_flush(&job.messages);
    }
    free(job.first_fault);
    opt_request_free(&job.request);
    return status;
}
