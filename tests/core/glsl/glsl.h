/* glslang in a shared library of its own, so that the SPIRV-Tools it was built
 * against never meets the one that the tests validate with. */
#ifndef SPVLINK_TESTS_GLSL_H
#define SPVLINK_TESTS_GLSL_H

#include <spvlink/spvlink.h>

enum compile_flags {
    COMPILE_SPIRV_1_0 = 1 << 0, /* otherwise 1.5 */
    COMPILE_SPIRV_1_6 = 1 << 1,
    COMPILE_LINES = 1 << 2,
    COMPILE_DEBUG_RECORDS = 1 << 3 /* NonSemantic.Shader.DebugInfo.100 */
};

/* Kind 0 is a compute shader. Returns words for the caller to free, or prints why not. */
__attribute__((visibility("default"))) uint32_t *glsl_compile(spvlink_stage_kind kind,
                                                              const char *file, const char *text,
                                                              unsigned flags, size_t *word_count);

#endif
