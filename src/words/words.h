/* Rewrites of a whole module's words, before it is read or after it is written. They see every
 * entry point, and change nothing that runs. */
#ifndef SL_WORDS_H
#define SL_WORDS_H

#include "base/context.h"

/* A module in the host's byte order, whose instructions fill it exactly. */
struct sl_binary {
    uint32_t *words;
    size_t count;
};

/* A copy in `arena`. False if the words are no such module in either byte order. */
bool sl_copy_binary(struct sl_arena *arena, const uint32_t *words, size_t count,
                    struct sl_binary *copy);

/* Each works in place, takes the flags that concern it from `flags`, and leaves what it needed in
 * `scratch`. Only the first may be given a module that is not understood. */
void sl_strip_words(struct sl_arena *scratch, struct sl_binary *binary, uint32_t flags);
void sl_unlist_unused(struct sl_arena *scratch, struct sl_binary *binary);
void sl_renumber(struct sl_arena *scratch, struct sl_binary *binary, uint32_t flags);

#endif
