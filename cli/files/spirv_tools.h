/* Validation and disassembly, by SPIRV-Tools. Modules may be in either byte order. */
#ifndef SPVLINK_CLI_SPIRV_TOOLS_H
#define SPVLINK_CLI_SPIRV_TOOLS_H

#include "cli/base/text.h"

/* Call once, before any thread starts. */
void spirv_tools_start(void);

const char *spirv_tools_version(void);
bool is_target_env(const char *name);

/* What is wrong with a module, or NULL. Answers are remembered until the program ends, so a module
 * is validated once however many pipelines share it. A NULL `env` goes by the module's version. */
const char *validation_problem(const uint32_t *words, size_t word_count, const char *env);

/* Adds the module's text, or returns false and adds why it cannot be read. */
bool disassemble(const uint32_t *words, size_t word_count, struct text *text);

#endif
