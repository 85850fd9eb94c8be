/* Modules that some versions of SPIRV-Tools must not be given to validate. */
#ifndef SPVLINK_CLI_VALIDATOR_BUGS_H
#define SPVLINK_CLI_VALIDATOR_BUGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `words` are in the host's byte order. */
bool may_hang_validator(const char *version, const uint32_t *words, size_t word_count);

#endif
