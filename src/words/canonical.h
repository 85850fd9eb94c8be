/* An order of instructions that depends on what they say, and not on their ids. */
#ifndef SL_CANONICAL_H
#define SL_CANONICAL_H

#include "words/listing.h"

/* Gives each definition a `hash`, and a constant that repeats another that one as its `twin`.
 * Sorts the types and constants. */
void sl_sort_declarations(struct sl_listing *listing);

/* Sorts names, decorations and interfaces, by the ids that they have by now. */
void sl_sort_notes(const struct sl_listing *listing);

#endif
