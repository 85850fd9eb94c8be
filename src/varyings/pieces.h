/* One side of one stage, while a layout is applied to it. */
#ifndef SL_PIECES_H
#define SL_PIECES_H

#include "varyings/layout.h"

/* A piece as this stage declares it. */
struct sl_declared {
    uint32_t variable; /* 0 if the stage has no need of it */
    uint32_t type;     /* of what one vertex has */
    uint32_t vector;   /* of one vector of it */
    uint32_t vertices; /* the length of the per-vertex array; 0 for none */
    uint32_t qualifiers;
    const struct sl_variable *source; /* the first variable that needs it */
};

struct sl_remap {
    const struct sl_layout *layout;
    struct sl_stage *stage;
    struct sl_module *m;
    enum sl_side side;
    uint32_t storage;
    struct sl_declared *declared; /* by piece */
};

static inline const struct sl_varying *sl_rewritten_varying(const struct sl_remap *remap,
                                                            const struct sl_variable *variable)
{
    const uint32_t v = (uint32_t)(variable - remap->stage->sides[remap->side]->variables.items);
    const struct sl_varying *varying =
        sl_varying_of(remap->layout, remap->side, remap->stage->facing[remap->side].index, v);
    return varying && varying->rewrites ? varying : NULL;
}

/* Declares each piece that holds a leaf that the stage needs. */
void sl_declare_pieces(struct sl_remap *remap);

#endif
