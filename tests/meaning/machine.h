/* A few invocations of one stage. They take turns, each up to its next barrier. */
#ifndef MEANING_MACHINE_H
#define MEANING_MACHINE_H

#include "operations.h"
#include "world.h"

enum { MOST_INVOCATIONS = 12, MOST_CALLS = 64 };

struct invocation {
    struct frame frame;
    const struct instruction *next; /* NULL once it has ended */
    uint32_t block, depth;
    struct {
        const struct instruction *call;
        uint32_t block;
    } stack[MOST_CALLS];
};

/* What a stage hands on, by vertex and slot. */
struct vertices {
    struct cell *cells;
    uint32_t count;
};

struct machine {
    const struct program *program;
    SpvExecutionModel model;
    struct world *world;
    const struct vertices *given; /* NULL for the first stage */
    struct vertices *made;
    uint32_t run; /* which vertex or fragment it is */
    bool feeds_rasterizer, is_discarded;
    struct leaf *memory; /* the frames, one after another */
    struct invocation invocations[MOST_INVOCATIONS];
};

/* machine.c */
enum outcome run_stage(struct machine *machine);

/* memory.c. UNSUPPORTED if the instruction is none of its own. */
enum outcome access_memory(struct machine *machine, const struct frame *frame,
                           const struct instruction *inst);
void declare_variable(struct machine *machine, const struct frame *frame,
                      const struct instruction *variable);

static inline struct leaf *contents_of(const struct machine *machine, const struct frame *frame,
                                       const struct instruction *variable)
{
    return &machine->memory[frame->slots[variable->slot].bits];
}

/* opaque.c: stands in for any other instruction with a hash of its operands. */
struct leaf hash_operands(const struct frame *frame, const struct instruction *inst,
                          uint32_t first);
enum outcome imitate(struct machine *machine, const struct frame *frame,
                     const struct instruction *inst);

/* interface.c */
void take_inputs(struct machine *machine, uint32_t invocation);
void give_outputs(struct machine *machine, const struct frame *frame);

/* pipeline.c: the stages are in their order. */
enum outcome run_pipeline(const struct program *stages, size_t count, struct world *world);

#endif
