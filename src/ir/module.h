/* One SPIR-V module, with one of its entry points or with all of them.
 *
 * Functions are one array of instruction records. Decoration groups are resolved, and line
 * information is a property of instructions, so that no pass meets either.
 *
 * The reader checks lengths and ids but not types. Accessors therefore answer
 * harmlessly for an id of the wrong kind.
 */
#ifndef SL_MODULE_H
#define SL_MODULE_H

#include "base/context.h"
#include "base/mask.h"
#include "ir/grammar.h"

/* However few operands there are, this many words can be read in their place. Loops over the
 * code then need not branch on the count, which a processor would often mispredict. */
enum { SL_READABLE_ARGS = 4 };

struct sl_inst {
    uint32_t *args; /* the operands after the type and the result */
    uint32_t type, id;
    uint32_t id_args; /* bit n: args[n] is an id; bit 31 covers the rest */
    union {
        uint32_t line;  /* code and variables: index into `lines` */
        uint32_t depth; /* types */
        uint32_t next;  /* notes: the target's previous note, plus 1 */
    };
    uint16_t op, count;
    uint16_t flags; /* enum sl_flag */
    uint8_t leaves; /* of its type; of itself, for a type */
    bool is_folded; /* no rule applied to it, and it has not changed since */
};

/* Operand positions. */
enum {
    SL_EXT_SET = 0,
    SL_EXT_OP = 1,
    SL_EXT_FIRST = 2,
    SL_STORE_VALUE = 1,
    SL_STORAGE = 0, /* of a variable or a pointer type */
    SL_INITIALIZER = 1,
    SL_POINTEE = 1,
    SL_LENGTH = 1, /* of a vector, matrix or array type */
    SL_INSERT_OBJECT = 0,
    SL_INSERT_INTO = 1,
    SL_INSERT_PATH = 2,
    SL_SHUFFLE_LANES = 2,
    SL_MERGE_BLOCK = 0,
    SL_CONTINUE_BLOCK = 1,
    SL_IMAGE_DIM = 1,
    SL_IMAGE_ARRAYED = 3
};

/* Newer than the oldest supported SPIRV-Headers. */
enum {
    SL_OP_TYPE_UNTYPED_POINTER = 4417,
    SL_OP_UNTYPED_VARIABLE = 4418,
    SL_OP_UNTYPED_CHAIN = 4419,
    SL_OP_UNTYPED_IN_BOUNDS_CHAIN = 4420,
    SL_OP_UNTYPED_PTR_CHAIN = 4423,
    SL_OP_UNTYPED_IN_BOUNDS_PTR_CHAIN = 4424,
    SL_OP_EXT_INST_FORWARD = 4433,
    SL_OP_TYPE_COOPERATIVE_MATRIX = 4456,
    SL_OP_MEMBER_DECORATE_ID = 5127,
    SL_MODE_FAST_MATH_DEFAULT = 6028
};

enum { SL_VERSION_1_4 = 0x10400, SL_VERSION_1_6 = 0x10600 };

/* The three kinds of source position, each the whole instruction that set it, or NULL. */
enum sl_line_part { SL_CORE_LINE, SL_DEBUG_SCOPE, SL_DEBUG_LINE, SL_LINE_PARTS };

struct sl_line {
    const uint32_t *parts[SL_LINE_PARTS];
};

struct sl_id {
    uint32_t notes;  /* the last name or decoration, plus 1 */
    uint32_t change; /* xor with the id gives its replacement; 0 if it has none */
};

struct sl_insertion {
    struct sl_inst inst;
    struct sl_insertion *next;
    uint32_t before;
};

typedef SL_VECTOR(struct sl_inst *) sl_inst_list;

struct sl_entry {
    struct sl_inst *inst; /* its OpEntryPoint, without the interface */
    uint32_t function;
    spvlink_stage_kind kind;
    sl_words listed; /* the interface that it came with, if it is one of several */
};

struct sl_module {
    struct sl_context *context;
    const char *name;
    const uint32_t *input;
    size_t input_count;
    uint32_t version, generator;

    SL_VECTOR(struct sl_entry) entries;
    uint32_t kinds;     /* bit n: some entry point is of kind n */
    unsigned traits;    /* that any of those kinds has; see stage/kinds.h */
    sl_words interface; /* what any of them lists */
    /* Of the first. */
    spvlink_stage_kind stage;
    const char *entry_name;
    uint32_t entry_function;

    sl_inst_list preamble;           /* capabilities to source text */
    SL_VECTOR(struct sl_inst) notes; /* names and decorations */
    sl_inst_list globals;            /* types, constants and variables */
    sl_inst_list variables;          /* those of them that are an OpVariable, or were */
    sl_inst_list records;            /* debug records outside functions */
    SL_VECTOR(struct sl_inst) code;
    SL_VECTOR(struct sl_line) lines; /* the first is "unknown" */
    SL_VECTOR(struct sl_id) ids;
    struct sl_inst **defs; /* by id, with the capacity of `ids`; `none` for one without any */
    uint32_t glsl_set, debug_set;
    bool debug_has_literals; /* the set is OpenCL.DebugInfo.100 */

    const char *left_alone; /* what is not understood, or NULL */
    size_t revision;        /* 0 as it was read; every edit raises it */
    size_t removals;        /* the edits that only dropped a pure instruction */
    size_t shared_at;       /* see sl_share_expressions */
    uint64_t decorations;   /* see sl_may_have_decoration */
    bool has_volatile;      /* decorations */
    bool has_id_decorations, has_wrap_decorations;
    bool has_float_controls;
    uint8_t plain_widths[2]; /* of integers and floats, in bytes, as a sum */

    /* Uncommitted edits. */
    struct sl_insertion *insertions, **last_insertion;
    uint32_t insertion_count;
    sl_words replaced; /* ids */
    bool has_edits;
    bool has_gaps;      /* the code has killed instructions */
    bool moves_handles; /* one may now be used outside the block that made it */

    sl_words stand_ins; /* see sl_stand_in */

    /* Types and constants by content, for the first `interned` globals: the head of each chain,
     * and then each global's link. Both are positions, plus 1. */
    uint32_t *intern_table;
    uint32_t intern_size, interned;

    struct sl_inst *none; /* what an id without a definition leads to */
    uint32_t no_args[8];

    uint32_t census[SL_DENSE_OPS + 1]; /* see sl_count_of */
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define sl_for_each_inst(inst, m)                                                                  \
    for (struct sl_inst *inst = (m)->code.items, *inst##_end = inst + (m)->code.count;             \
         inst < inst##_end; inst++)

/* Gives each operand position that holds an id. The cases of a switch are left out. */
#define sl_for_each_id(at, inst)                                                                   \
    for (uint32_t at = 0, at##_ids = (inst)->id_args;                                              \
         at##_ids ? (at = sl_lowest_bit(at##_ids), true) : at >= 31 && ++at < (inst)->count;       \
         at##_ids &= at##_ids - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The `id_args` of `count` operands; `literals` has the opposite bits, for any count. */
static inline uint32_t sl_id_args(uint32_t literals, uint32_t count)
{
    return count < 32 ? ~literals & ((1U << count) - 1) : ~literals;
}

/* Drops the operands from `count` on. */
static inline void sl_shorten(struct sl_inst *inst, uint32_t count)
{
    inst->count = (uint16_t)count;
    inst->id_args = sl_id_args(~inst->id_args, count);
}

static inline bool sl_is_id(const struct sl_inst *inst, uint32_t at)
{
    return inst->id_args >> SL_MIN(at, 31) & 1;
}

static inline struct sl_inst *sl_def(const struct sl_module *m, uint32_t id)
{
    return m->defs[id < m->ids.count ? id : 0];
}

static inline uint32_t sl_arg(const struct sl_inst *inst, uint32_t at)
{
    return at < inst->count ? inst->args[at] : 0;
}

static inline struct sl_inst *sl_arg_def(const struct sl_module *m, const struct sl_inst *inst,
                                         uint32_t at)
{
    return sl_def(m, sl_arg(inst, at));
}

static inline struct sl_inst *sl_type_of(const struct sl_module *m, const struct sl_inst *inst)
{
    return sl_def(m, inst->type);
}

/* The position of a committed instruction in `code`. */
static inline uint32_t sl_index(const struct sl_module *m, const struct sl_inst *inst)
{
    return (uint32_t)(inst - m->code.items);
}

/* How often the code has an opcode. Those from SL_DENSE_OPS on count as one. */
static inline uint32_t sl_count_of(const struct sl_module *m, uint32_t op)
{
    return m->census[SL_MIN(op, SL_DENSE_OPS)];
}

static inline bool sl_is_chain(const struct sl_inst *inst)
{
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain;
}

/* With or without a type. */
static inline bool sl_is_variable(const struct sl_inst *inst)
{
    return inst->op == SpvOpVariable || inst->op == SL_OP_UNTYPED_VARIABLE;
}

static inline bool sl_has_kind(const struct sl_module *m, spvlink_stage_kind kind)
{
    return m->kinds >> kind & 1;
}

static inline bool sl_is_merge(const struct sl_inst *inst)
{
    return inst->op == SpvOpLoopMerge || inst->op == SpvOpSelectionMerge;
}

/* The position of its first real operand. */
static inline uint32_t sl_first_operand(const struct sl_inst *inst)
{
    return inst->op == SpvOpExtInst ? SL_EXT_FIRST : 0;
}

/* Whether it only computes numbers from numbers, and so touches no memory and needs no guard. */
static inline bool sl_is_arithmetic(const struct sl_inst *inst)
{
    return (inst->flags & (SL_HARMLESS | SL_PLAIN)) == (SL_HARMLESS | SL_PLAIN);
}

/* Whether the writer puts the instruction's source position, or that part of it, before it. */
static inline bool sl_shows_line(const struct sl_inst *inst, enum sl_line_part part)
{
    if (inst->op == SpvOpVariable || inst->op == SpvOpPhi || inst->op == SpvOpFunction ||
        inst->op == SpvOpFunctionParameter)
        return part == SL_CORE_LINE;
    return inst->op != SpvOpLabel && inst->op != SpvOpFunctionEnd && !sl_is_merge(inst - 1);
}

/* The GLSL.std.450 instruction that this is, or GLSLstd450Bad. */
static inline uint32_t sl_glsl_op(const struct sl_module *m, const struct sl_inst *inst)
{
    const bool is_glsl = inst->op == SpvOpExtInst && inst->args[SL_EXT_SET] == m->glsl_set;
    return is_glsl ? inst->args[SL_EXT_OP] : GLSLstd450Bad;
}

static inline bool sl_is_interpolation(const struct sl_module *m, const struct sl_inst *inst)
{
    const uint32_t op = sl_glsl_op(m, inst);
    return op >= GLSLstd450InterpolateAtCentroid && op <= GLSLstd450InterpolateAtOffset;
}

/* module.c */

_Noreturn void sl_refuse(const struct sl_module *m, spvlink_status status, const char *format, ...)
    SL_PRINTF(3, 4);
/* Records the first reason to return the module unchanged. */
void sl_leave_alone(struct sl_module *m, const char *format, ...) SL_PRINTF(2, 3);

/* Bit n: operand n is not an id; bit 31 covers the rest. Not for an entry point or a switch. */
uint32_t sl_literal_operands(const struct sl_inst *inst);
/* The same for a record of OpenCL.DebugInfo.100. */
uint32_t sl_opencl_literal_operands(const struct sl_inst *record);
/* The literal string that starts at that operand, in `arena`. */
const char *sl_string(struct sl_arena *arena, const struct sl_inst *inst, uint32_t at);
/* The words that it takes; 0 if it does not end. */
uint32_t sl_string_words(const struct sl_inst *inst, uint32_t at);
bool sl_string_starts(const struct sl_inst *inst, const char *prefix);
bool sl_has_capability(const struct sl_module *m, uint32_t capability);
bool sl_has_mode(const struct sl_module *m, uint32_t mode);

/* Those in functions, less labels, variables, parameters and debug records. */
uint32_t sl_count_instructions(const struct sl_module *m);

/* A literal and a label. */
uint32_t sl_words_per_case(const struct sl_module *m, const struct sl_inst *inst);

/* A terminator's branch targets. A switch has its default first. */
static inline uint32_t sl_target_count(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpSwitch)
        return 1 + (inst->count - 2U) / sl_words_per_case(m, inst);
    return (inst->op == SpvOpBranch) + 2U * (inst->op == SpvOpBranchConditional);
}

static inline uint32_t *sl_target(const struct sl_module *m, const struct sl_inst *inst,
                                  uint32_t index)
{
    if (inst->op == SpvOpSwitch)
        return &inst->args[1 + index * sl_words_per_case(m, inst)];
    return &inst->args[(inst->op != SpvOpBranch) + index];
}

#endif
