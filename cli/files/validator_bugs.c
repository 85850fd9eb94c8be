/* SPIRV-Tools 2026.1 and 2026.2 trace each pointer of a module with descriptor heaps to its
 * variable, and loop for ever on one that was loaded. That is valid: it is how a buffer address
 * is followed. */
#include "validator_bugs.h"

#include "cli/base/allocation.h"
#include "module.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

/* Newer than the oldest supported SPIRV-Headers. */
enum {
    UNTYPED_CHAIN = 4419,
    UNTYPED_IN_BOUNDS_CHAIN = 4420,
    UNTYPED_PTR_CHAIN = 4423,
    UNTYPED_IN_BOUNDS_PTR_CHAIN = 4424,
    UNTYPED_ARRAY_LENGTH = 4425,
    BUFFER_POINTER = 5119,
    DESCRIPTOR_HEAP = 5128
};

enum { RESULT_WORD = 2, MOST_IDS = 1 << 22 };

/* The instructions that the validator traces, and the word that holds the pointer. */
static const struct {
    uint32_t op, word;
} traced[] = {{SpvOpLoad, 3},           {BUFFER_POINTER, 3},
              {UNTYPED_CHAIN, 4},       {UNTYPED_IN_BOUNDS_CHAIN, 4},
              {UNTYPED_PTR_CHAIN, 4},   {UNTYPED_IN_BOUNDS_PTR_CHAIN, 4},
              {UNTYPED_ARRAY_LENGTH, 4}};

static bool has_descriptor_heaps(const uint32_t *words, size_t word_count)
{
    for (size_t at = 0; (at = words_find(words, word_count, at, SpvOpCapability, 2));)
        if (words[at + 1] == DESCRIPTOR_HEAP)
            return true;
    return false;
}

bool may_hang_validator(const char *version, const uint32_t *words, size_t word_count)
{
    if (!(strstr(version, "2026.1") || strstr(version, "2026.2")) ||
        !has_descriptor_heaps(words, word_count))
        return false;
    bool *is_loaded = checked(calloc(MOST_IDS, sizeof *is_loaded));
    bool found = false;
    for (size_t at = 0; (at = words_find(words, word_count, at, SpvOpLoad, RESULT_WORD + 1));)
        is_loaded[words[at + RESULT_WORD] % MOST_IDS] = true;
    for (size_t i = 0; i < COUNT_OF(traced); i++)
        for (size_t at = 0;
             (at = words_find(words, word_count, at, traced[i].op, traced[i].word + 1));)
            found |= is_loaded[words[at + traced[i].word] % MOST_IDS];
    free(is_loaded);
    return found;
}
