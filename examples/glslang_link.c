/* Compiles two stages with glslang, its optimizer off, and links them in the same process.
 *
 *   glslang_link VERTEX FRAGMENT VERTEX.spv FRAGMENT.spv
 *
 * A source whose name ends in .hlsl is HLSL, with the entry point `main`; any other is GLSL.
 */
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <spvlink/spvlink.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail(const char *subject, const char *cause)
{
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *text = size >= 0 ? calloc((size_t)size + 1, 1) : NULL;
    if (!text || fseek(file, 0, SEEK_SET) || fread(text, 1, (size_t)size, file) != (size_t)size)
        fail(path, "cannot be read");
    fclose(file);
    return text;
}

static int is_hlsl(const char *path)
{
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".hlsl") == 0;
}

/* The words belong to `program`. */
static spvlink_stage compile(const char *path, glslang_stage_t stage, glslang_program_t *program)
{
    char *text = read_text(path);
    const glslang_input_t input = {
        .language = is_hlsl(path) ? GLSLANG_SOURCE_HLSL : GLSLANG_SOURCE_GLSL,
        .stage = stage,
        .client = GLSLANG_CLIENT_VULKAN,
        .client_version = GLSLANG_TARGET_VULKAN_1_0,
        .target_language = GLSLANG_TARGET_SPV,
        .target_language_version = GLSLANG_TARGET_SPV_1_0,
        .code = text,
        .default_version = 100,
        .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT |
                    (is_hlsl(path) ? GLSLANG_MSG_READ_HLSL_BIT : 0),
        .resource = glslang_default_resource()};
    glslang_shader_t *shader = glslang_shader_create(&input);
    if (!glslang_shader_preprocess(shader, &input) || !glslang_shader_parse(shader, &input))
        fail(path, glslang_shader_get_info_log(shader));
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, (int)input.messages))
        fail(path, glslang_program_get_info_log(program));

    glslang_spv_options_t options = {.disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program, stage, &options);
    glslang_shader_delete(shader);
    free(text);
    return (spvlink_stage){.words = glslang_program_SPIRV_get_ptr(program),
                           .word_count = glslang_program_SPIRV_get_size(program)};
}

int main(int argc, char **argv)
{
    if (argc != 5)
        fail("usage", "glslang_link VERTEX FRAGMENT VERTEX.spv FRAGMENT.spv");
    glslang_initialize_process();
    glslang_program_t *programs[] = {glslang_program_create(), glslang_program_create()};
    const spvlink_stage stages[] = {compile(argv[1], GLSLANG_STAGE_VERTEX, programs[0]),
                                    compile(argv[2], GLSLANG_STAGE_FRAGMENT, programs[1])};

    spvlink_options options = {.struct_size = sizeof options, .flags = SPVLINK_OPTIMIZE};
    if (is_hlsl(argv[1]) || is_hlsl(argv[2]))
        options.flags |= SPVLINK_LEGALIZE_HLSL;
    spvlink_result *result = NULL;
    if (spvlink_link(stages, 2, &options, &result) != SPVLINK_OK)
        fail("spvlink", spvlink_result_message(result));

    for (size_t i = 0; i < 2; i++) {
        size_t count = 0;
        const uint32_t *words = spvlink_result_words(result, i, &count);
        FILE *file = fopen(argv[3 + i], "wb");
        if (!file || fwrite(words, sizeof *words, count, file) != count || fclose(file) != 0)
            fail(argv[3 + i], "cannot be written");
        glslang_program_delete(programs[i]);
    }
    spvlink_result_destroy(result);
    glslang_finalize_process();
    return EXIT_SUCCESS;
}
