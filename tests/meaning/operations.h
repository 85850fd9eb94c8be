/* Instructions whose result follows from their operands alone. */
#ifndef MEANING_OPERATIONS_H
#define MEANING_OPERATIONS_H

#include "program.h"

enum outcome {
    DONE,
    UNDEFINED, /* behaviour, not just a value */
    ENDLESS,
    UNSUPPORTED
};

struct frame {
    const struct program *program;
    struct leaf *slots;
};

static inline struct leaf *value_of(const struct frame *frame, uint32_t id)
{
    return &frame->slots[def(frame->program, id)->slot];
}

enum outcome operate(const struct frame *frame, const struct instruction *inst);

/* lanewise.c. `op` may be GLSL plus a number of GLSL.std.450. */
enum { GLSL = 1 << 16 };

struct lane {
    struct leaf leaf;
    struct scalar scalar;
};

enum outcome operate_on_lane(uint32_t op, const struct lane *operands, uint32_t count,
                             struct lane *result);

#endif
