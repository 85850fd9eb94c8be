/* Between SPIR-V words and a module. */
#ifndef SL_BINARY_H
#define SL_BINARY_H

#include "ir/module.h"

enum { SL_BOUND_WORD = 3, SL_HEADER_WORDS = 5 };

/* Follow the reader's copy of the words, so that no short instruction can end past them. */
enum { SL_TRAILING_ZEROS = 40 };

/* An id bound this far above the word count would waste memory, so ids are renumbered. */
enum { SL_SPARSE_SLACK = 4096 };

/* Instructions of NonSemantic.Shader.DebugInfo.100 that the IR has to know. Those below 100 are
 * the same in OpenCL.DebugInfo.100, which has literals for most numbers. */
enum sl_debug_op {
    SL_DEBUG_OP_NONE = 0,
    SL_DEBUG_OP_UNIT = 1,
    SL_DEBUG_OP_TYPE_BASIC = 2,
    SL_DEBUG_OP_TYPE_ARRAY = 5,
    SL_DEBUG_OP_TYPE_VECTOR = 6,
    SL_DEBUG_OP_GLOBAL_VARIABLE = 18,
    SL_DEBUG_OP_FUNCTION = 20,
    SL_DEBUG_OP_SCOPE = 23,
    SL_DEBUG_OP_NO_SCOPE = 24,
    SL_DEBUG_OP_INLINED_AT = 25,
    SL_DEBUG_OP_DECLARE = 28,
    SL_DEBUG_OP_VALUE = 29,
    SL_DEBUG_OP_EXPRESSION = 31,
    SL_DEBUG_OP_FUNCTION_DEFINITION = 101,
    SL_DEBUG_OP_LINE = 103,
    SL_DEBUG_OP_NO_LINE = 104,
    SL_DEBUG_OP_TYPE_MATRIX = 108
};

/* Operand positions. */
enum { SL_ENTRY_MODEL, SL_ENTRY_FUNCTION, SL_ENTRY_NAME };
enum {
    SL_DECLARED_VARIABLE = SL_EXT_FIRST + 1, /* of a DebugDeclare */
    SL_GLOBAL_NAME = SL_EXT_FIRST,           /* of a DebugGlobalVariable */
    SL_GLOBAL_TYPE = SL_EXT_FIRST + 1,
    SL_GLOBAL_SOURCE = SL_EXT_FIRST + 2,
    SL_GLOBAL_LINE = SL_EXT_FIRST + 3,
    SL_GLOBAL_LINKAGE_NAME = SL_EXT_FIRST + 6,
    SL_GLOBAL_VARIABLE = SL_EXT_FIRST + 7,
    SL_DESCRIBED_FUNCTION = SL_EXT_FIRST + 9 /* see sl_names_its_function */
};

/* Such a record outlives its function, as the scope of inlined code. The writer then puts a
 * DebugInfoNone in the function's place. */
static inline bool sl_names_its_function(const struct sl_module *m, const struct sl_inst *inst)
{
    return m->debug_has_literals && (inst->flags & SL_DEBUG) &&
           inst->args[SL_EXT_OP] == SL_DEBUG_OP_FUNCTION && inst->count > SL_DESCRIBED_FUNCTION;
}

/* The words of an OpExtInst before its own operands. */
enum { SL_EXT_INST_WORDS = 5 };

static inline uint32_t sl_swap_bytes(uint32_t word)
{
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

/* read.c */

/* Adds one of the module's entry points, or all of them, or refuses it. */
typedef void sl_entry_chooser(struct sl_module *m, const spvlink_stage *stage);

/* Reads the chosen entry points, or refuses the module. With
 * `renumber`, ids are made dense whether or not they are sparse. */
struct sl_module *sl_read(struct sl_context *context, const spvlink_stage *stage, const char *name,
                          bool renumber, sl_entry_chooser *choose);

/* header.c */

/* Checks the header, and returns a copy of the words in the host's byte order, and zeros after.
 * Where ids fit in 16 bits, there are at most `*counted` instructions. */
uint32_t *sl_read_header(struct sl_module *m, uint32_t *counted);
void sl_add_entry(struct sl_module *m, struct sl_inst *inst, spvlink_stage_kind kind);
/* Drops the entry points that were not added, with their execution modes. */
void sl_settle_entries(struct sl_module *m);
/* Notes what a capability, extension or import means for the rest of the module. */
void sl_understand_preamble(struct sl_module *m, const struct sl_inst *inst);
/* The same for what an extended instruction names, as far as that has been read. */
void sl_understand_operand(struct sl_module *m, const struct sl_inst *inst,
                           const struct sl_inst *operand);

/* write.c */

/* Whether it is a debug record that names something that has gone. */
bool sl_dangles(const struct sl_module *m, const struct sl_inst *inst);
/* The words are in `arena`, or are the input's own if nothing changed. */
const uint32_t *sl_write(const struct sl_module *m, struct sl_arena *arena, size_t *word_count);

#endif
