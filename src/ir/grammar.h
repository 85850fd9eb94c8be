/* Facts about opcodes, capabilities and extensions; tools/generate_grammar.py holds them. */
#ifndef SL_GRAMMAR_H
#define SL_GRAMMAR_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum sl_flag {
    SL_PURE = 1 << 0,       /* may go when its result is unused */
    SL_STABLE = 1 << 1,     /* the same operands give the same result anywhere */
    SL_HARMLESS = 1 << 2,   /* safe to run on any operands, undefined ones too */
    SL_LANEWISE = 1 << 3,   /* a result lane depends on that lane of each operand */
    SL_DERIVATIVE = 1 << 4, /* stable within one block only */
    SL_COMMUTES = 1 << 5,
    SL_TERMINATOR = 1 << 6,
    SL_FORWARD = 1 << 7, /* may name ids that are defined later */
    SL_TYPE = 1 << 8,
    SL_CONSTANT = 1 << 9, /* and not a specialization constant */
    SL_READS_QUERY = 1 << 10,
    SL_WRITES_QUERY = 1 << 11,
    /* The rest describe one instruction, not its opcode. */
    SL_DEBUG = 1 << 12,   /* a debug record, which is not a use of what it names */
    SL_LOCAL = 1 << 13,   /* part of a function */
    SL_PLAIN = 1 << 14,   /* its type is made of numbers that any instruction may handle */
    SL_OVERLAID = 1 << 15 /* its type is too large, so several scalars share a leaf */
};

enum sl_section { SL_UNKNOWN_OP, SL_PREAMBLE, SL_NOTE, SL_GLOBAL, SL_CODE, SL_GLOBAL_OR_CODE };

enum sl_op_layout { SL_HAS_TYPE = 1, SL_HAS_ID = 2, SL_IRREGULAR = 4, SL_MEMORY_OPERANDS = 8 };

/* How far an instruction may move; each allows what those before it do. See motion.h. */
enum sl_motion {
    SL_IMMOVABLE,
    SL_WITHIN_BLOCK, /* an equal one earlier in its block may stand for it */
    SL_UNDER_GUARD,  /* so may one that dominates it */
    SL_ANYWHERE      /* it may also run where it did not */
};

struct sl_op_info {
    uint32_t literals; /* bit n: operand n is not an id; bit 31 covers the rest */
    uint16_t op, flags;
    uint8_t section, layout;
    uint8_t least_args;
    uint8_t needs; /* index into sl_capability_sets */
    /* With fewer than this many operands past the least, it is a pure value that the table
     * describes in full, and whose operands are defined before it. */
    uint8_t plain_counts;
    uint8_t motion; /* enum sl_motion */
};

/* Opcodes below this index the table; the rest follow in order. */
enum { SL_DENSE_OPS = 404 };

extern const struct sl_op_info sl_ops[];
extern const char *const sl_op_names[];
extern const size_t sl_op_count;

const struct sl_op_info *sl_find_sparse_op(uint32_t op);

/* An unknown opcode has the section SL_UNKNOWN_OP. */
static inline const struct sl_op_info *sl_op_info(uint32_t op)
{
    return op < SL_DENSE_OPS ? &sl_ops[op] : sl_find_sparse_op(op);
}

const char *sl_op_name(uint32_t op);

struct sl_glsl_info {
    const char *name;
    uint16_t flags;
    uint8_t operands;
};

extern const struct sl_glsl_info sl_glsl_ops[GLSLstd450Count];

/* As `literals` above, for the records of OpenCL.DebugInfo.100. */
enum { SL_OPENCL_DEBUG_OPS = 37 };
extern const uint32_t sl_opencl_debug_literals[SL_OPENCL_DEBUG_OPS];

/* A value of an operand enumeration. Tables are sorted by value. */
struct sl_enumerant {
    const char *name;
    uint32_t value;
    uint8_t needs; /* index into sl_capability_sets */
};

struct sl_enumeration {
    const struct sl_enumerant *values;
    size_t count;
};

/* Execution modes and decorations list only those that are understood. */
extern const struct sl_enumeration sl_builtins, sl_decorations, sl_execution_models,
    sl_execution_modes, sl_image_operands;

const struct sl_enumerant *sl_find_enumerant(const struct sl_enumeration *enumeration,
                                             uint32_t value);

/* Capabilities that may be dropped: those whose every use is recognized. Bit n of
 * a set stands for the nth of them. */
struct sl_capability {
    uint32_t value;
    uint64_t implies;
};

extern const struct sl_capability sl_droppable_capabilities[];
extern const size_t sl_droppable_capability_count;
extern const uint64_t sl_capability_sets[];

struct sl_extension {
    const char *name;
    uint64_t provides; /* 0 if it may be needed for more than droppable capabilities */
};

extern const struct sl_extension sl_extensions[];
extern const size_t sl_extension_count;

/* NULL if the extension is not understood. */
const struct sl_extension *sl_find_extension(const char *name);

#endif
