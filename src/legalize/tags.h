/* Which resources a ticket can stand for. */
#ifndef SL_TAGS_H
#define SL_TAGS_H

#include "legalize/resources.h"

/* The stores to each local or private variable. */
struct sl_stores {
    uint32_t *last;    /* by the variable's id: an instruction, plus 1 */
    uint32_t *earlier; /* by instruction: likewise */
};

struct sl_stores sl_find_stores(const struct sl_module *m);

struct sl_tag_finder;

struct sl_tags {
    uint32_t first, second; /* two of the variables, or 0 */
    bool is_nonuniform;
    bool is_unknown; /* it may be yet another */
};

/* Lives in scratch memory, and holds until the module's edits are committed. */
struct sl_tag_finder *sl_start_tag_finder(const struct sl_module *m);
struct sl_tags sl_find_tags(struct sl_tag_finder *finder, uint32_t tag);

#endif
