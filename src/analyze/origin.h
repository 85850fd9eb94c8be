/* What a traced scalar turns out to be. */
#ifndef SL_ORIGIN_H
#define SL_ORIGIN_H

#include <stdint.h>

enum sl_origin_kind {
    SL_ORIGIN_UNKNOWN,   /* equal to nothing, not even itself */
    SL_ORIGIN_UNDEFINED, /* nothing has written it */
    SL_ORIGIN_CONSTANT,
    SL_ORIGIN_VALUE,   /* `bits` identifies one lane of one computed value */
    SL_ORIGIN_CYCLE,   /* whatever the open phi at depth `bits` turns out to be */
    SL_ORIGIN_BY_SITE, /* perhaps constant at some site of the pooled function `bits` */
    SL_ORIGIN_UNASKED  /* the trace needs to know more of a pool's parameter; see sl_origin_node */
};

struct sl_origin {
    enum sl_origin_kind kind;
    uint64_t bits;
};

#endif
