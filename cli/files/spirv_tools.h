/* Validation and disassembly, by SPIRV-Tools. Modules may be in either byte order. */
#ifndef SPVLINK_CLI_SPIRV_TOOLS_H
#define SPVLINK_CLI_SPIRV_TOOLS_H

#include "cli/base/text.h"

#include <spvlink/spvlink.h>

/* Call once, before any thread starts. */
void spirv_tools_start(void);

const char *spirv_tools_version(void);
bool is_target_env(const char *name);

/* What the validator may let through. */
enum allowance {
    ALLOW_RELAXED_LAYOUT = 1 << 0,
    ALLOW_SCALAR_LAYOUT = 1 << 1,
    ALLOW_SCALAR_WORKGROUP = 1 << 2,
    ALLOW_STANDARD_UNIFORMS = 1 << 3,
    ALLOW_ANY_LAYOUT = 1 << 4,
    ALLOW_LOGICAL_POINTERS = 1 << 5,
    ALLOW_STRUCT_STORES = 1 << 6,
    ALLOW_UNLEGALIZED = 1 << 7
};

/* What is wrong with a module, for the caller to free; or NULL. Some damaged modules crash the
 * validator, which ends the program with an error about `name`. */
char *validate_module(const char *name, const uint32_t *given, size_t word_count,
                      const char *env_name, unsigned allowances);

/* Whether such a problem may only mean that the module is newer than the validator. */
bool is_beyond_validator(const char *problem);

/* The same for any device's layouts. Answers are remembered until the program ends, so a module
 * is validated once however many pipelines share it. A NULL `env` goes by the module's version. */
const char *validation_problem(const spvlink_stage *stage, const char *env);

/* Adds the module's text, or returns false and adds why it cannot be read. */
bool disassemble(const uint32_t *words, size_t word_count, struct text *text);

#endif
