#ifndef MEANING_MUTATE_H
#define MEANING_MUTATE_H

#include "program.h"

static inline uint32_t below(uint64_t *random, size_t bound)
{
    *random = mix(*random, 1);
    return (uint32_t)(*random % bound);
}

/* Changes what the module does, keeping every type right. Most results are valid. */
void mutate(struct module *module, uint64_t *random);

#endif
