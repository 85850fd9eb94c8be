/* Makes and inspects modules with other people's tools. */
#include "support.h"

#include <fcntl.h>
#include <spawn.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

#define PRELUDE "#version 460\n#define L(n) layout(location=n)\n#line 1\n"

static spvlink_stage module_of(const void *bytes, size_t size)
{
    return (spvlink_stage){.words = memcpy(test_allocate(size), bytes, size),
                           .word_count = size / sizeof(uint32_t)};
}

uint32_t *copy_words(spvlink_stage module)
{
    size_t size = module.word_count * sizeof(uint32_t);
    return memcpy(test_allocate(size), module.words, size);
}

bool same_words(spvlink_stage a, spvlink_stage b)
{
    return a.word_count == b.word_count &&
           memcmp(a.words, b.words, a.word_count * sizeof(uint32_t)) == 0;
}

static char *temporary_file(const void *bytes, size_t size)
{
    char *path = text_format("%s/test-XXXXXX", SCRATCH_DIR);
    int file = mkstemp(path);
    ck_assert(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    return path;
}

static bool succeeds_quietly(char *const *command)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = 0;
    ck_assert_int_eq(posix_spawn(&child, command[0], &actions, NULL, command, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return waitpid(child, &status, 0) == child && status == 0;
}

void prepare_compiler(void)
{
    size_t word_count = 0;
    free(glsl_compile(SPVLINK_STAGE_VERTEX, "", PRELUDE "void main() {}", 0, &word_count));
}

/* glslang 12 puts some code on line 0, which current validators reject. */
static spvlink_stage without_line_zero(spvlink_stage module, unsigned flags)
{
    const char *record = "^.* DebugLine %[0-9]+ %uint_0 .*$";
    const char *text = disassemble(module);
    while (count_matches(text, record) > 0)
        text = replace_match(text, record, "");
    return assemble(text, flags);
}

spvlink_stage compile_with(spvlink_stage_kind kind, const char *source, unsigned flags)
{
    size_t word_count = 0;
    uint32_t *words = glsl_compile(kind, text_format("shader.%s", spvlink_stage_name(kind)),
                                   text_format(PRELUDE "%s\n", source), flags, &word_count);
    ck_assert_msg(words != NULL, "the shader does not compile");
    spvlink_stage module = module_of(words, word_count * sizeof *words);
    free(words);
    return flags & COMPILE_DEBUG_RECORDS ? without_line_zero(module, flags) : module;
}

spvlink_stage vertex_stage(const char *source)
{
    return compile_with(SPVLINK_STAGE_VERTEX, source, 0);
}

spvlink_stage fragment_stage(const char *source)
{
    return compile_with(SPVLINK_STAGE_FRAGMENT, source, 0);
}

spvlink_stage assemble(const char *text, unsigned flags)
{
    spv_context context = spvContextCreate(flags & COMPILE_SPIRV_1_0   ? SPV_ENV_VULKAN_1_0
                                           : flags & COMPILE_SPIRV_1_6 ? SPV_ENV_VULKAN_1_3
                                                                       : SPV_ENV_VULKAN_1_2);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, &diagnostic) != SPV_SUCCESS)
        ck_abort_msg("line %zu: %s", diagnostic->position.line + 1, diagnostic->error);
    spvlink_stage module = module_of(binary->code, binary->wordCount * sizeof(uint32_t));
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return module;
}

bool assembler_knows(const char *op)
{
    enum { OPCODES = 1 << 13 };
    for (uint32_t opcode = 0; opcode < OPCODES; opcode++)
        if (strcmp(spvOpcodeString(opcode), op + strlen("Op")) == 0)
            return true;
    return false;
}

const char *disassemble(spvlink_stage module)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    spv_text text = NULL;
    spv_diagnostic diagnostic = NULL;
    uint32_t options =
        SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_NO_HEADER;
    if (spvBinaryToText(context, module.words, module.word_count, options, &text, &diagnostic))
        ck_abort_msg("cannot disassemble: %s", diagnostic->error);
    const char *copy = text_format("%.*s", (int)text->length, text->str);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

const char *validation_error(spvlink_stage module)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    spv_diagnostic diagnostic = NULL;
    const char *error = NULL;
    if (spvValidateBinary(context, module.words, module.word_count, &diagnostic) != SPV_SUCCESS)
        error = text_format("%s", diagnostic ? diagnostic->error : "invalid");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return error;
}

unsigned translations(spvlink_stage module)
{
    char *path = temporary_file(module.words, module.word_count * sizeof(uint32_t));
    char *commands[][7] = {{SPIRV_CROSS, path, "--hlsl", "--shader-model", "60"},
                           {SPIRV_CROSS, path, "--msl", "--msl-version", "20300"},
                           {SPIRV_CROSS, path, "--es", "--version", "320"}};
    unsigned translated = 0;
    for (unsigned i = 0; i < COUNT_OF(commands); i++)
        translated |= (unsigned)succeeds_quietly(commands[i]) << i;
    unlink(path);
    return translated;
}
