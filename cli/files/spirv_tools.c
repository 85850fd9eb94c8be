#include "spirv_tools.h"

#include "cli/base/map.h"
#include "module.h"
#include "validator_bugs.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

static struct os_mutex *lock;
static struct map verdicts; /* by environment and digest: the problem, or NULL */

void spirv_tools_start(void)
{
    lock = checked(os_mutex_create());
    os_catch_crashes();
}

const char *spirv_tools_version(void)
{
    return spvSoftwareVersionString();
}

bool is_target_env(const char *name)
{
    /* SPIRV-Tools matches prefixes, so "vulkan1.25" would pass for "vulkan1.2". */
    const char *dot = strrchr(name, '.');
    spv_target_env env;
    return dot && strlen(dot) == 2 && spvParseTargetEnv(name, &env);
}

/* The oldest Vulkan that takes the module's version of SPIR-V. */
static spv_target_env env_for_version(uint32_t version)
{
    static const spv_target_env by_minor[] = {SPV_ENV_VULKAN_1_0,           SPV_ENV_VULKAN_1_1,
                                              SPV_ENV_VULKAN_1_1,           SPV_ENV_VULKAN_1_1,
                                              SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2};
    uint32_t minor = version >> 8 & 0xff;
    return minor < COUNT_OF(by_minor) ? by_minor[minor] : SPV_ENV_VULKAN_1_3;
}

/* An older SPIRV-Tools rejects a whole module for a source language that it has not heard of. */
static void hide_source_language(uint32_t *words, size_t word_count)
{
    for (size_t at = 0; (at = words_find(words, word_count, at, SpvOpSource, 2));)
        words[at + 1] = SpvSourceLanguageUnknown;
}

#define TOO_NEW "it may be too new for SPIRV-Tools"

bool is_beyond_validator(const char *problem)
{
    return strstr(problem, TOO_NEW);
}

static void add_diagnostic(struct text *text, spv_diagnostic diagnostic)
{
    const char *error = diagnostic && *diagnostic->error ? diagnostic->error : "it is damaged";
    text_append(text, error, strcspn(error, "\n"));
    if (strncmp(error, "Invalid opcode", strlen("Invalid opcode")) == 0 ||
        (strncmp(error, "Invalid", strlen("Invalid")) == 0 && strstr(error, " operand: ")))
        text_add(text, " (" TOO_NEW " %s)", spirv_tools_version());
}

char *validate_module(const char *name, const uint32_t *given, size_t word_count,
                      const char *env_name, unsigned allowances)
{
    uint32_t *words = words_in_host_order(given, word_count);
    if (may_hang_validator(spirv_tools_version(), words, word_count)) {
        free(words);
        return format(
            "it has descriptor heaps and follows a loaded pointer, on which the validator "
            "may never finish (" TOO_NEW " %s)",
            spirv_tools_version());
    }
    hide_source_language(words, word_count);
    spv_target_env env = env_for_version(word_count > 1 ? words[1] : 0);
    if (env_name)
        spvParseTargetEnv(env_name, &env);

    spv_validator_options options = checked(spvValidatorOptionsCreate());
    spvValidatorOptionsSetBeforeHlslLegalization(options, allowances & ALLOW_UNLEGALIZED);
    spvValidatorOptionsSetRelaxLogicalPointer(
        options, allowances & (ALLOW_LOGICAL_POINTERS | ALLOW_UNLEGALIZED));
    spvValidatorOptionsSetRelaxStoreStruct(options, allowances & ALLOW_STRUCT_STORES);
    spvValidatorOptionsSetRelaxBlockLayout(options, allowances & ALLOW_RELAXED_LAYOUT);
    spvValidatorOptionsSetUniformBufferStandardLayout(options,
                                                      allowances & ALLOW_STANDARD_UNIFORMS);
    spvValidatorOptionsSetSkipBlockLayout(options, allowances & ALLOW_ANY_LAYOUT);
    spvValidatorOptionsSetScalarBlockLayout(options, allowances & ALLOW_SCALAR_LAYOUT);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, allowances & ALLOW_SCALAR_WORKGROUP);
    /* What else depends on a device feature is allowed: the device is not known here. */
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
#ifdef HAS_MAINTENANCE8_OPTION
    spvValidatorOptionsSetAllowOffsetTextureOperand(options, true);
#endif
#ifdef HAS_MAINTENANCE9_OPTION
    spvValidatorOptionsSetAllowVulkan32BitBitwise(options, true);
#endif
    spvValidatorOptionsSetFriendlyNames(options, false);

    spv_context context = checked(spvContextCreate(env));
    spv_const_binary_t binary = {words, word_count};
    spv_diagnostic diagnostic = NULL;
    struct text problem = {0};
    char *crash = format("spvlink: error: %s: it is probably damaged; it crashed the validator of "
                         "SPIRV-Tools %s\n",
                         name, spirv_tools_version());
    os_explain_crash(crash);
    spv_result_t verdict = spvValidateWithOptions(context, options, &binary, &diagnostic);
    os_explain_crash(NULL);
    if (verdict != SPV_SUCCESS)
        add_diagnostic(&problem, diagnostic);

    free(crash);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    spvValidatorOptionsDestroy(options);
    free(words);
    return problem.data;
}

const char *validation_problem(const spvlink_stage *stage, const char *env)
{
    char digest[DIGEST_SIZE];
    words_digest(stage->words, stage->word_count, digest);
    char *key = format("%s%s", digest, env ? env : "");

    os_lock(lock);
    if (!map_find(&verdicts, key)) {
        os_unlock(lock);
        char *verdict = validate_module(stage->options->name, stage->words, stage->word_count, env,
                                        ALLOW_SCALAR_LAYOUT | ALLOW_SCALAR_WORKGROUP);
        os_lock(lock);
        if (map_add(&verdicts, key))
            map_item(&verdicts, key)->value = verdict;
        else
            free(verdict); /* another thread was quicker */
    }
    const char *problem = map_find(&verdicts, key)->value;
    os_unlock(lock);
    free(key);
    return problem;
}

bool disassemble(const uint32_t *words, size_t word_count, struct text *text)
{
    const uint32_t style =
        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    uint32_t *copy = words_in_host_order(words, word_count);
    spv_context context = checked(spvContextCreate(SPV_ENV_UNIVERSAL_1_6));
    spv_diagnostic diagnostic = NULL;
    spv_text listing = NULL;

    bool read = spvBinaryToText(context, copy, word_count, style, &listing, NULL) == SPV_SUCCESS;
    if (!read) {
        size_t source = words_find(copy, word_count, 0, SpvOpSource, 2);
        unsigned language = source ? copy[source + 1] : 0;
        hide_source_language(copy, word_count);
        read =
            spvBinaryToText(context, copy, word_count, style, &listing, &diagnostic) == SPV_SUCCESS;
        if (read)
            text_add(text, "; Source language %u is shown as Unknown.\n", language);
    }
    if (read)
        text_append(text, listing->str, strlen(listing->str));
    else
        add_diagnostic(text, diagnostic);

    spvTextDestroy(listing);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    free(copy);
    return read;
}
