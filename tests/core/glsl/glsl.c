#include "glsl.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static glslang_input_t input_of(spvlink_stage_kind kind, const char *text, unsigned flags)
{
    static const glslang_stage_t stages[] = {
        GLSLANG_STAGE_COMPUTE,        GLSLANG_STAGE_VERTEX,    GLSLANG_STAGE_TESSCONTROL,
        GLSLANG_STAGE_TESSEVALUATION, GLSLANG_STAGE_GEOMETRY,  GLSLANG_STAGE_TASK,
        GLSLANG_STAGE_MESH,           GLSLANG_STAGE_FRAGMENT,  GLSLANG_STAGE_COMPUTE,
        GLSLANG_STAGE_RAYGEN,         GLSLANG_STAGE_INTERSECT, GLSLANG_STAGE_ANYHIT,
        GLSLANG_STAGE_CLOSESTHIT,     GLSLANG_STAGE_MISS,      GLSLANG_STAGE_CALLABLE};
    glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL,
                             .stage = stages[kind],
                             .client = GLSLANG_CLIENT_VULKAN,
                             .client_version = GLSLANG_TARGET_VULKAN_1_2,
                             .target_language = GLSLANG_TARGET_SPV,
                             .target_language_version = GLSLANG_TARGET_SPV_1_5,
                             .code = text,
                             .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
                             .resource = glslang_default_resource()};
    if (flags & COMPILE_SPIRV_1_0) {
        input.client_version = GLSLANG_TARGET_VULKAN_1_0;
        input.target_language_version = GLSLANG_TARGET_SPV_1_0;
    } else if (flags & COMPILE_SPIRV_1_6) {
        input.client_version = GLSLANG_TARGET_VULKAN_1_3;
        input.target_language_version = GLSLANG_TARGET_SPV_1_6;
    }
    return input;
}

uint32_t *glsl_compile(spvlink_stage_kind kind, const char *file, const char *text, unsigned flags,
                       size_t *word_count)
{
    glslang_initialize_process();
    glslang_input_t input = input_of(kind, text, flags);
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    uint32_t *words = NULL;
    if (glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input) &&
        glslang_program_link(program, (int)input.messages)) {
        bool records = flags & COMPILE_DEBUG_RECORDS;
        glslang_spv_options_t options = {.generate_debug_info = records || flags & COMPILE_LINES,
                                         .disable_optimizer = true,
                                         .emit_nonsemantic_shader_debug_info = records,
                                         .emit_nonsemantic_shader_debug_source = records};
        glslang_program_set_source_file(program, input.stage, file);
        glslang_program_add_source_text(program, input.stage, text, strlen(text));
        glslang_program_SPIRV_generate_with_options(program, input.stage, &options);
        *word_count = glslang_program_SPIRV_get_size(program);
        words = malloc(*word_count * sizeof *words);
        if (words)
            glslang_program_SPIRV_get(program, words);
    } else {
        fprintf(stderr, "%s%s", glslang_shader_get_info_log(shader),
                glslang_program_get_info_log(program));
    }
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return words;
}
