#include "ir/walk.h"

#define BIT(pattern, at) (0U - ((pattern) >> (at)&1U))
#define MASKS(p)                                                                                   \
    {                                                                                              \
        BIT(p, 0), BIT(p, 1), BIT(p, 2), BIT(p, 3)                                                 \
    }
#define FOUR(p) MASKS(p), MASKS((p) + 1), MASKS((p) + 2), MASKS((p) + 3)

const uint32_t sl_id_masks[][SL_READABLE_ARGS] = {FOUR(0), FOUR(4), FOUR(8), FOUR(12)};
