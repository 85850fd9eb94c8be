/* What a producer's outputs are, as terms. */
#ifndef SL_FORMULAS_H
#define SL_FORMULAS_H

#include "stage/stage.h"
#include "varyings/terms.h"

/* One output slot at each emit or exit, or at each store where invocations share outputs. */
struct sl_formula {
    uint32_t *terms; /* 0 where nothing can be said */
    uint32_t count;
    uint32_t segment, vertex; /* as in sl_readings */
};

/* By slot, in the arena of `terms`. Without `with_affine`, terms are uniform or opaque. */
struct sl_formula *sl_find_formulas(struct sl_stage *producer, struct sl_terms *terms,
                                    bool with_affine);

/* The operand through which a term that is no base varies. */
static inline uint32_t sl_varying_operand(const struct sl_terms *terms, const struct sl_term *term)
{
    uint32_t at = 0;
    while (at + 1U < term->key.count && !sl_term_at(terms, term->key.args[at])->base)
        at++;
    return at;
}

#endif
