#ifndef MEANING_MUTATE_H
#define MEANING_MUTATE_H

#include "program.h"

static inline uint32_t below(uint64_t *random, size_t bound)
{
    *random = mix(*random, 1);
    return (uint32_t)(*random % bound);
}

/* Changes what the program does, keeping every type right. Most results are valid. The program is
 * then good only to be freed. */
struct module mutate(struct program *program, uint64_t *random);

#endif
