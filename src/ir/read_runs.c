/* Nearly all of a module is runs of plain notes, globals and blocks. These loops
 * read them quickly. They stop at anything else, faults included, and leave it
 * to read.c. */
#include "ir/reader.h"

enum { VALUE = SL_HAS_TYPE | SL_HAS_ID, MOST_ARGS = 31 };

/* A copy of the reader's state that can stay in registers. */
struct run {
    uint32_t *word;
    const uint32_t *end;
    struct sl_id *ids;
    const struct sl_inst *none, *function;
    uint32_t last_id, line;
};

static inline struct run start_run(const struct sl_reader *r)
{
    return (struct run){.word = r->words + r->at,
                        .end = r->words + r->m->input_count,
                        .ids = r->m->ids.items,
                        .none = r->m->none,
                        .function = r->function,
                        .last_id = r->bound - 1,
                        .line = r->line_index};
}

static inline bool is_in_range(const struct run *run, uint32_t id)
{
    return id - 1 < run->last_id;
}

static inline bool has_dense_op(const struct run *run)
{
    return run->word < run->end && (*run->word & 0xFFFF) < SL_DENSE_OPS;
}

static inline bool is_plain_note(const uint32_t *word)
{
    const uint32_t length = *word >> 16;
    switch (*word & 0xFFFF) {
    case SpvOpName:
        return length > 2;
    case SpvOpMemberName:
        return length > 3;
    case SpvOpDecorate:
        return length > 2 && word[2] != SpvDecorationVolatile;
    case SpvOpMemberDecorate:
        return length > 3 && word[3] != SpvDecorationVolatile;
    default:
        return false;
    }
}

void sl_read_plain_notes(struct sl_reader *r)
{
    struct run run = start_run(r);
    uint32_t count = r->m->notes.count;
    struct sl_inst *note = r->m->notes.items + count;

    while (run.word < run.end && is_plain_note(run.word) && is_in_range(&run, run.word[1])) {
        const uint32_t first = *run.word;
        struct sl_id *target = &run.ids[run.word[1]];
        *note++ = (struct sl_inst){.args = run.word + 1,
                                   .id_args = 1,
                                   .next = target->notes,
                                   .op = (uint16_t)first,
                                   .count = (uint16_t)((first >> 16) - 1)};
        target->notes = ++count;
        run.word += first >> 16;
    }
    r->m->notes.count = count;
    r->at = (size_t)(run.word - r->words);
}

static SL_INLINE bool are_usable(const struct run *run, const uint32_t *args, uint32_t id_args,
                                 uint32_t flags)
{
    const struct sl_inst *first_usable = flags & SL_FORWARD ? run->none : run->function;
    for (; id_args; id_args &= id_args - 1) {
        const uint32_t id = args[sl_lowest_bit(id_args)];
        if (!is_in_range(run, id) || run->ids[id].def < first_usable)
            return false;
    }
    return true;
}

/* Fills `inst` from the run's next instruction and defines its id, unless there is a fault.
 * `layout` is a constant in each call, which leaves only that layout's code. */
static SL_INLINE bool decode(const struct run *run, const struct sl_op_info *info, uint32_t layout,
                             uint32_t flags, struct sl_inst *inst)
{
    const uint32_t head = 1U + !!(layout & SL_HAS_TYPE) + !!(layout & SL_HAS_ID);
    const uint32_t first = *run->word;
    const uint32_t count = (first >> 16) - head;
    if (count > MOST_ARGS || count < info->least_args)
        return false;
    uint32_t *args = run->word + head;
    const uint32_t id_args = sl_id_args(info->literals, count);
    const uint32_t id = layout & SL_HAS_ID ? args[-1] : 0;
    const uint32_t type_id = layout & SL_HAS_TYPE ? run->word[1] : 0;
    if (!are_usable(run, args, id_args, flags) ||
        ((layout & SL_HAS_ID) && (!is_in_range(run, id) || run->ids[id].def != run->none)) ||
        ((layout & SL_HAS_TYPE) && !is_in_range(run, type_id)))
        return false;
    const struct sl_inst *type = run->ids[type_id].def;
    if (layout & SL_HAS_TYPE) {
        if (!(type->flags & SL_TYPE))
            return false;
        flags |= type->flags & (SL_PLAIN | SL_OVERLAID);
    }

    /* Field by field, since a compound literal would be zeroed first. */
    inst->leaves = layout & SL_HAS_TYPE ? type->leaves : 0;
    inst->args = args;
    inst->type = type_id;
    inst->id = id;
    inst->id_args = id_args;
    inst->line = run->line;
    inst->op = (uint16_t)first;
    inst->count = (uint16_t)count;
    inst->flags = (uint16_t)flags;
    if ((layout & SL_HAS_TYPE) && inst->op == SpvOpVariable && !sl_is_sound_variable(inst, type))
        return false;
    if (layout & SL_HAS_ID)
        run->ids[id].def = inst;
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
        } else if (info->layout != VALUE || !decode(&run, info, VALUE, info->flags, inst)) {
            break;
        }
        *listed++ = inst--;
    }
    r->m->globals.count += (uint32_t)(r->record - inst);
    r->record = inst;
    r->at = (size_t)(run.word - r->words);
}

/* 0 unless it is a pure value whose operands lie as the grammar's table says. */
static inline uint32_t value_flags(const struct run *run, const struct sl_op_info *info,
                                   uint32_t glsl_set)
{
    enum { HEAD = 3 };
    const uint32_t length = *run->word >> 16;
    if (info->layout == VALUE)
        return info->op == SpvOpFunctionParameter ? 0 : info->flags;
    if (info->op == SpvOpLoad)
        return length == HEAD + 1 ? info->flags : 0;
    if (info->op != SpvOpExtInst || length < HEAD + SL_EXT_FIRST ||
        run->word[HEAD + SL_EXT_SET] != glsl_set || run->word[HEAD + SL_EXT_OP] >= GLSLstd450Count)
        return 0;
    const struct sl_glsl_info *glsl = &sl_glsl_ops[run->word[HEAD + SL_EXT_OP]];
    return length == HEAD + SL_EXT_FIRST + (uint32_t)glsl->operands ? glsl->flags : 0;
}

static inline bool is_plain_statement(const struct run *run, const struct sl_op_info *info)
{
    if (info->op == SpvOpStore)
        return *run->word >> 16 == 3;
    /* A terminator also ends a source position. */
    return !info->layout && info->section == SL_CODE && info->op != SpvOpFunctionEnd &&
           !((info->flags & SL_TERMINATOR) && run->line);
}

void sl_read_plain_blocks(struct sl_reader *r)
{
    struct run run = start_run(r);
    const uint32_t glsl_set = r->m->glsl_set;
    struct sl_inst *inst = r->m->code.items + r->m->code.count;

    for (; has_dense_op(&run); run.word += *run.word >> 16, inst++) {
        const struct sl_op_info *info = &sl_ops[*run.word & 0xFFFF];
        if (info->layout & SL_HAS_TYPE) {
            const uint32_t flags = value_flags(&run, info, glsl_set);
            if (!(flags & SL_PURE) || !decode(&run, info, VALUE, flags | SL_LOCAL, inst))
                break;
            continue;
        }
        if (!is_plain_statement(&run, info) || !decode(&run, info, 0, info->flags | SL_LOCAL, inst))
            break;
        if (!(info->flags & SL_TERMINATOR))
            continue;
        run.word += *run.word >> 16;
        inst++;
        if (run.word == run.end || (*run.word & 0xFFFF) != SpvOpLabel ||
            !decode(&run, &sl_ops[SpvOpLabel], SL_HAS_ID, SL_LOCAL, inst)) {
            r->position = SL_BETWEEN_BLOCKS;
            break;
        }
    }
    r->m->code.count = sl_index(r->m, inst);
    r->at = (size_t)(run.word - r->words);
}
