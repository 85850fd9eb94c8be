/* A module, laid out for the interpreter. Nothing here shares code with the core. */
#ifndef MEANING_PROGRAM_H
#define MEANING_PROGRAM_H

#include "leaf.h"

#include <spirv/unified1/spirv.h>
#include <spvlink/spvlink.h>

#define ABSENT UINT32_MAX
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A pointer is an address and the layout of the matrix that it may be in. */
enum { POINTER_LEAVES = 2, MOST_LEAVES = 1 << 16 };

struct instruction {
    SpvOp op;
    uint32_t type, id, count;
    uint32_t *args;       /* after the type and the result */
    const bool *is_id;    /* by argument */
    uint32_t leaves;      /* of a type or a value */
    struct scalar scalar; /* of a scalar, vector or matrix, or of its type */
    uint32_t slot;        /* where its value starts; a variable's contents follow its pointer */
    uint32_t decoration;  /* the index of its last one, or of a decoration's predecessor; or 0 */
};

enum { HEADER_WORDS = 5, BOUND_WORD = 3 };

struct module {
    uint32_t *words;
    size_t count;
};

struct specs {
    spvlink_spec items[64];
    size_t count;
};

struct program {
    struct module module; /* a copy */
    bool *is_id;
    struct instruction *code; /* the first is unused */
    uint32_t length, first_function;
    uint32_t *index_of; /* by id */
    const struct instruction *entry;
    bool keeps_zero_signs;
    struct leaf *constants; /* by slot, for all that precedes the functions */
    uint32_t constant_count, slot_count;
};

/* Ends the process if memory runs out. */
void *allocate(size_t count, size_t size);
struct module copy_module(const uint32_t *words, size_t count);

/* False if the interpreter cannot hold it; it has to be freed either way. */
bool load_program(struct program *program, struct module module, const struct specs *specs);
void free_program(struct program *program);

static inline struct instruction *def(const struct program *p, uint32_t id)
{
    return &p->code[p->index_of[id]];
}

static inline const struct instruction *pointee(const struct program *p,
                                                const struct instruction *pointer)
{
    return def(p, def(p, pointer->type)->args[1]);
}

/* Its first operand, or 0 if it has none; ABSENT if it is not there. `member` may be ABSENT. */
uint32_t decoration(const struct program *p, const struct instruction *target, uint32_t member,
                    SpvDecoration kind);

/* 0 for a scalar; ABSENT for a runtime array. */
uint32_t child_count(const struct program *p, const struct instruction *type);
const struct instruction *child_type(const struct program *p, const struct instruction *type,
                                     uint32_t index);
uint32_t child_start(const struct program *p, const struct instruction *type, uint32_t index);

/* Whether pointers of that class lead to buffers and descriptors. */
bool is_external(uint32_t storage);

#endif
