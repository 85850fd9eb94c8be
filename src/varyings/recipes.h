/* How a consumer could compute some of its inputs itself. */
#ifndef SL_RECIPES_H
#define SL_RECIPES_H

#include "varyings/formulas.h"
#include "varyings/uniforms.h"

struct sl_recipes {
    struct sl_stage *consumer;
    struct sl_terms *terms;
    struct sl_uniforms uniforms;
    uint32_t *of_slot; /* a term, or 0; NULL if no slot has one */
};

/* recipes.c */

/* Whether the consumer and all its producers allow arithmetic to be regrouped. */
bool sl_allows_affine(const struct sl_stage *consumer);
/* Fills in `of_slot`, in scratch memory. `formulas` is by producer, then by its slot. */
void sl_find_recipes(struct sl_recipes *recipes, struct sl_formula *const *formulas);

/* recipe_code.c: has the consumer compute each slot that has a recipe, wherever it read it. */
bool sl_follow_recipes(struct sl_recipes *recipes);

#endif
