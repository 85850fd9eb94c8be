/* What a producer leaves in an output, wherever that counts. */
#ifndef SL_READINGS_H
#define SL_READINGS_H

#include "analyze/uses.h"
#include "analyze/values.h"

enum { SL_MOST_READINGS = 32 };

/* Of one leaf. An ordered output is read at each emit or exit; a shared one at each store. */
struct sl_readings {
    struct sl_origin merged;
    struct sl_origin *each; /* the first SL_MOST_READINGS; NULL if they are not needed */
    uint32_t count;
    /* Of a shared output's store; the segment is SL_NONE unless there is surely just one. */
    uint32_t segment, vertex;
};

/* By leaf, in scratch memory. NULL if nothing can be said. */
struct sl_readings *sl_find_readings(const struct sl_stage *stage, const struct sl_inquiry *inquiry,
                                     struct sl_variable *variable, bool with_each);

#endif
