/* Nearly all of a module is runs of plain notes, globals and blocks. These loops
 * read them quickly. They stop at anything else, faults included, and leave it
 * to read.c. The zeros after the module stop them at the latest. */
#include "ir/reader.h"

#include "ir/motion.h"

enum { VALUE = SL_HAS_TYPE | SL_HAS_ID, USUAL_ARGS = 3, MOST_ARGS = 31 };
enum { FIRST_ARG = 1, SECOND_ARG = 2 }; /* as `id_args` has them */

/* A copy of the reader's state that can stay in registers. */
struct run {
    uint32_t *word;
    struct sl_inst **defs;
    uint32_t *census;
    const struct sl_inst *none, *function;
    size_t bound;
    uint32_t line;
    uint32_t debug_set; /* 0 if its records have literals */
};

static inline struct run start_run(const struct sl_reader *r)
{
    return (struct run){.word = r->words + r->at,
                        .defs = r->m->defs,
                        .census = r->m->census,
                        .none = r->m->none,
                        .function = r->function,
                        .bound = r->bound,
                        .line = r->line_index,
                        .debug_set = r->m->debug_has_literals ? 0 : r->m->debug_set};
}

static inline bool is_in_range(const struct run *run, size_t id)
{
    return id - 1 < run->bound - 1;
}

static inline bool has_dense_op(const struct run *run)
{
    return (*run->word & 0xFFFF) < SL_DENSE_OPS;
}

/* Also gives what sl_note_kind would. */
static inline bool is_plain_note(const uint32_t *word, uint32_t *kind)
{
    const uint32_t length = *word >> 16;
    *kind = SL_NAME;
    switch (*word & 0xFFFF) {
    case SpvOpName:
        return length > 2;
    case SpvOpMemberName:
        return length > 3;
    case SpvOpDecorate:
        *kind = word[2];
        return length > 2 && *kind != SpvDecorationVolatile && !sl_forbids_wrapping(*kind);
    case SpvOpMemberDecorate:
        *kind = word[3];
        return length > 3 && *kind != SpvDecorationVolatile;
    default:
        return false;
    }
}

void sl_read_plain_notes(struct sl_reader *r)
{
    struct run run = start_run(r);
    struct sl_id *ids = r->m->ids.items;
    uint32_t count = r->m->notes.count;
    struct sl_inst *note = r->m->notes.items + count;
    uint64_t decorations = 0;

    for (uint32_t kind; is_plain_note(run.word, &kind) && is_in_range(&run, run.word[1]);) {
        const uint32_t first = *run.word;
        if (first >> 16 > 1 + MOST_ARGS) /* it might end past the zeros */
            break;
        struct sl_id *target = &ids[run.word[1]];
        *note++ = (struct sl_inst){.args = run.word + 1,
                                   .id_args = 1,
                                   .next = target->notes,
                                   .op = (uint16_t)first,
                                   .count = (uint16_t)((first >> 16) - 1)};
        target->notes = ++count;
        decorations |= sl_decoration_bit(kind);
        run.word += first >> 16;
    }
    r->m->notes.count = count;
    r->m->decorations |= decorations;
    r->at = (size_t)(run.word - r->words);
}

/* For any word, and without a branch: the id after the last is undefined too. */
static SL_INLINE const struct sl_inst *def_of(const struct run *run, size_t id)
{
    const size_t bound = run->bound;
    const size_t index = SL_MIN(id, bound);
    return run->defs[index];
}

static SL_INLINE bool is_unusable(const struct run *run, uint32_t id, bool looks_ahead)
{
    return looks_ahead ? !is_in_range(run, id) : def_of(run, id) < run->function;
}

/* Tests the first words whether or not they are ids, which spares a branch on their number. */
static SL_INLINE bool are_usable(const struct run *run, const uint32_t *args, uint32_t id_args,
                                 bool looks_ahead)
{
    uint32_t unusable = 0;
    for (uint32_t at = USUAL_ARGS; at--;)
        unusable = unusable * 2 + is_unusable(run, args[at], looks_ahead);
    for (uint32_t rest = id_args >> USUAL_ARGS << USUAL_ARGS; rest; rest &= rest - 1)
        if (is_unusable(run, args[sl_lowest_bit(rest)], looks_ahead))
            return false;
    return !(unusable & id_args);
}

static SL_INLINE uint32_t head_of(uint32_t layout)
{
    return 1U + !!(layout & SL_HAS_TYPE) + !!(layout & SL_HAS_ID);
}

static SL_INLINE uint32_t arg_count(const struct run *run, uint32_t layout)
{
    return (*run->word >> 16) - head_of(layout);
}

static SL_INLINE uint32_t id_args_of(const struct run *run, const struct sl_op_info *info,
                                     uint32_t layout)
{
    return sl_id_args(info->literals, arg_count(run, layout) % 32);
}

/* Fills `inst` from the run's next instruction, whose length is checked, and defines its id,
 * unless there is a fault. `layout` is a constant in each call, which leaves only its code. */
static SL_INLINE bool take(const struct run *run, uint32_t layout, uint32_t id_args, uint32_t flags,
                           bool looks_ahead, struct sl_inst *inst)
{
    const uint32_t count = arg_count(run, layout);
    uint32_t *args = run->word + head_of(layout);
    const uint32_t id = layout & SL_HAS_ID ? args[-1] : 0;
    const uint32_t type_id = layout & SL_HAS_TYPE ? run->word[1] : 0;
    const struct sl_inst *type = def_of(run, type_id);
    if ((layout & SL_HAS_TYPE) && !(type->flags & SL_TYPE))
        return false;
    if (!are_usable(run, args, id_args, looks_ahead))
        return false;
    if (layout & SL_HAS_ID) {
        if (!is_in_range(run, id) || run->defs[id] != run->none)
            return false;
        run->defs[id] = inst;
    }

    /* Field by field, since a compound literal would be zeroed first. */
    const uint32_t op = *run->word & 0xFFFF;
    inst->flags =
        (uint16_t)(layout & SL_HAS_TYPE ? flags | (type->flags & (SL_PLAIN | SL_OVERLAID)) : flags);
    inst->leaves = layout & SL_HAS_TYPE ? type->leaves : 0;
    inst->is_folded = false;
    inst->op = (uint16_t)op;
    inst->count = (uint16_t)count;
    inst->args = args;
    inst->type = type_id;
    inst->id = id;
    inst->id_args = id_args;
    inst->line = run->line;
    if (flags & SL_LOCAL)
        run->census[op]++;
    return true;
}

static inline bool is_unsound_variable(const struct run *run, uint32_t flags)
{
    if ((*run->word & 0xFFFF) != SpvOpVariable)
        return false;
    return !sl_is_sound_variable(def_of(run, run->word[1]), run->word[head_of(VALUE) + SL_STORAGE],
                                 flags);
}

/* The same for an instruction of which only the layout is known. */
static SL_INLINE bool decode(const struct run *run, const struct sl_op_info *info, uint32_t layout,
                             uint32_t flags, struct sl_inst *inst)
{
    const uint32_t count = arg_count(run, layout);
    return count <= MOST_ARGS && count >= info->least_args &&
           !(layout == VALUE && is_unsound_variable(run, flags)) &&
           take(run, layout, id_args_of(run, info, layout), flags, flags & SL_FORWARD, inst);
}

static inline bool is_debug_record(const struct run *run)
{
    return (*run->word & 0xFFFF) == SpvOpExtInst && *run->word >> 16 >= SL_EXT_INST_WORDS &&
           run->debug_set && run->word[head_of(VALUE) + SL_EXT_SET] == run->debug_set;
}

/* Fills `inst`, unless the record only sets the source position; then `inst` has no id. */
static SL_INLINE bool decode_record(struct sl_reader *r, struct run *run, uint32_t flags,
                                    struct sl_inst *inst)
{
    const struct sl_op_info *info = &sl_ops[SpvOpExtInst];
    if (arg_count(run, VALUE) > MOST_ARGS ||
        !take(run, VALUE, id_args_of(run, info, VALUE), info->flags | SL_DEBUG | flags, true, inst))
        return false;
    if (sl_absorb_line(r, inst, run->word)) {
        run->line = r->line_index;
        run->census[SpvOpExtInst] -= !!(flags & SL_LOCAL);
        run->defs[inst->id] = r->m->none;
        inst->id = 0;
    }
    return true;
}

void sl_read_plain_globals(struct sl_reader *r)
{
    struct run run = start_run(r);
    struct sl_inst *inst = r->record;
    struct sl_inst **listed = r->m->globals.items + r->m->globals.count;

    for (; has_dense_op(&run); run.word += *run.word >> 16) {
        const struct sl_op_info *info = &sl_ops[*run.word & 0xFFFF];
        if (info->section != SL_GLOBAL && info->section != SL_GLOBAL_OR_CODE)
            break;
        if ((info->flags & SL_TYPE) && decode(&run, info, SL_HAS_ID, info->flags, inst)) {
            r->at = (size_t)(run.word - r->words);
            sl_finish_type(r, inst);
        } else if (is_debug_record(&run)) {
            if (!decode_record(r, &run, 0, inst))
                break;
            if (inst->id)
                sl_push(&r->m->context->lasting, r->m->records, inst--);
            continue;
        } else if (info->layout != VALUE || !decode(&run, info, VALUE, info->flags, inst)) {
            break;
        } else if (inst->op == SpvOpVariable) {
            sl_push(&r->m->context->lasting, r->m->variables, inst);
        }
        *listed++ = inst--;
    }
    r->m->globals.count = (uint32_t)(listed - r->m->globals.items);
    r->record = inst;
    r->at = (size_t)(run.word - r->words);
}

/* For what `plain_counts` leaves: phis, variables, calls, GLSL.std.450, and loads whose one memory
 * operand is the mask. 0 for any other value. */
static inline uint32_t value_flags(const struct run *run, const struct sl_op_info *info,
                                   uint32_t glsl_set)
{
    const uint32_t *args = run->word + head_of(VALUE);
    if (info->op == SpvOpVariable || info->op == SpvOpFunctionCall || info->op == SpvOpPhi ||
        *run->word == (5 << 16 | SpvOpLoad))
        return info->flags;
    if (info->op != SpvOpExtInst || *run->word >> 16 < SL_EXT_INST_WORDS ||
        args[SL_EXT_SET] != glsl_set || args[SL_EXT_OP] >= GLSLstd450Count)
        return 0;
    const struct sl_glsl_info *glsl = &sl_glsl_ops[args[SL_EXT_OP]];
    return (glsl->flags & SL_PURE) &&
                   arg_count(run, VALUE) == SL_EXT_FIRST + (uint32_t)glsl->operands
               ? glsl->flags
               : 0;
}

static inline bool is_plain_statement(const struct sl_op_info *info)
{
    return !info->layout && info->section == SL_CODE && info->op != SpvOpFunctionEnd;
}

/* Takes the next instruction if it has that opcode and that many operands. */
static SL_INLINE bool expect(struct run *run, uint32_t op, uint32_t layout, uint32_t count,
                             uint32_t id_args, struct sl_inst **next)
{
    const uint32_t length = head_of(layout) + count;
    if (*run->word != (length << 16 | op) ||
        (layout == VALUE && is_unsound_variable(run, SL_LOCAL)) ||
        !take(run, layout, id_args, sl_ops[op].flags | SL_LOCAL, false, *next))
        return false;
    run->word += length;
    ++*next;
    return true;
}

/* Goes from the end of a block into the next, which may be in the next function. */
static SL_INLINE enum sl_position enter_block(struct run *run, struct sl_inst **next)
{
    if (expect(run, SpvOpLabel, SL_HAS_ID, 0, 0, next))
        return SL_IN_BLOCK;
    if (!expect(run, SpvOpFunctionEnd, 0, 0, 0, next))
        return SL_BETWEEN_BLOCKS;
    if (!expect(run, SpvOpFunction, VALUE, 2, SECOND_ARG, next))
        return SL_OUTSIDE;
    run->function = *next - 1;
    while (expect(run, SpvOpFunctionParameter, VALUE, 0, 0, next))
        continue;
    if (!expect(run, SpvOpLabel, SL_HAS_ID, 0, 0, next))
        return SL_BEFORE_BLOCKS;
    while (expect(run, SpvOpVariable, VALUE, 1, 0, next))
        continue;
    return SL_IN_BLOCK;
}

void sl_read_plain_code(struct sl_reader *r)
{
    struct run run = start_run(r);
    const uint32_t glsl_set = r->m->glsl_set;
    struct sl_inst *inst = r->m->code.items + r->m->code.count;

    while (has_dense_op(&run)) {
        if (expect(&run, SpvOpStore, 0, 2, FIRST_ARG | SECOND_ARG, &inst))
            continue;
        const struct sl_op_info *info = &sl_ops[*run.word & 0xFFFF];
        if (arg_count(&run, VALUE) - info->least_args < info->plain_counts) {
            if (!take(&run, VALUE, id_args_of(&run, info, VALUE), info->flags | SL_LOCAL, false,
                      inst))
                break;
            run.word += *run.word >> 16;
            inst++;
            continue;
        }
        if (*run.word == (4 << 16 | SpvOpStore)) {
            if (!take(&run, 0, FIRST_ARG | SECOND_ARG, info->flags | SL_LOCAL, false, inst))
                break;
        } else if (is_debug_record(&run)) {
            if (!decode_record(r, &run, SL_LOCAL, inst))
                break;
            inst -= !inst->id;
        } else if (info->layout & SL_HAS_TYPE) {
            const uint32_t flags = value_flags(&run, info, glsl_set);
            if (!flags || !decode(&run, info, VALUE, flags | SL_LOCAL, inst))
                break;
        } else if (!is_plain_statement(info) ||
                   !decode(&run, info, 0, info->flags | SL_LOCAL, inst)) {
            break;
        }
        run.word += *run.word >> 16;
        inst++;
        if (!(info->flags & SL_TERMINATOR))
            continue;
        r->line = (struct sl_line){{0}};
        r->line_index = run.line = 0;
        r->position = enter_block(&run, &inst);
        if (r->position != SL_IN_BLOCK)
            break;
    }
    r->function = run.function;
    r->m->code.count = sl_index(r->m, inst);
    r->at = (size_t)(run.word - r->words);
}
