/* Decodes a module and checks, once, what every pass relies on: instruction
 * lengths, id ranges, definition before use, and the nesting of functions and
 * blocks. Types are not checked.
 */
#include "ir/reader.h"

#include "ir/build.h"
#include "ir/limits.h"
#include "ir/motion.h"
#include "ir/types.h"

/* Records to spare, for what passes add. */
enum { ROOM = 16 };

/* Refuses the module unless its instructions fill it exactly. Returns their number. */
static uint32_t check_lengths(const struct sl_reader *r)
{
    const size_t end = r->m->input_count;
    size_t next = SL_HEADER_WORDS;
    size_t length = 1;
    uint32_t count = 0;
    for (; next < end && length; count++)
        next += length = r->words[next] >> 16;
    size_t zeros = next;
    while (!length && zeros < end && !r->words[zeros])
        zeros++;
    if (!length && zeros == end)
        sl_refuse(r->m, SPVLINK_ERROR_MODULE,
                  "its last %zu bytes are zeros: it was padded, or cut short and filled up",
                  (end - next) * sizeof *r->words);
    if (!length || next > end)
        sl_refuse(r->m, SPVLINK_ERROR_MODULE, "%s: the instruction at word %zu %s",
                  length ? "truncated or damaged" : "damaged", next - length,
                  length ? "runs past the end" : "has no length");
    return count;
}

static _Noreturn void damaged(const struct sl_reader *r, const char *cause)
{
    (void)check_lengths(r); /* a wrong one is the likelier cause */
    sl_refuse(r->m, SPVLINK_ERROR_MODULE, "damaged: %s at word %zu %s",
              sl_op_name(r->words[r->at] & 0xFFFF), r->at, cause);
}

static void make_room(struct sl_reader *r, uint32_t counted)
{
    struct sl_module *m = r->m;
    struct sl_arena *arena = &m->context->lasting;
    const uint32_t most = r->words[SL_BOUND_WORD] > UINT16_MAX ? check_lengths(r) : counted;
    const uint32_t size = most + most / 32 + 2 * ROOM;
    m->none = sl_array(arena, struct sl_inst, 1 + size);
    *m->none = (struct sl_inst){.args = m->no_args};
    r->function = m->code.items = m->notes.items = m->none + 1;
    r->record = m->none + size;
    sl_reserve(arena, m->preamble, ROOM);
    sl_reserve(arena, m->variables, 2 * ROOM);
    sl_reserve(&m->context->scratch, m->globals, size);
    sl_push(arena, m->lines, r->line);
}

/* Gives the code the room that is left, and the list of globals a lasting place. */
static void end_declarations(struct sl_reader *r)
{
    struct sl_module *m = r->m;
    m->notes.capacity = m->notes.count + ROOM;
    m->code.items = m->notes.items + m->notes.capacity;
    m->code.capacity = (uint32_t)(r->record + 1 - m->code.items);
    m->globals.capacity = 0;
    sl_reserve(&m->context->lasting, m->globals, m->globals.count + 4 * ROOM);
}

static void make_id_table(struct sl_reader *r, bool renumber)
{
    struct sl_module *m = r->m;
    uint32_t count = r->bound = SL_MAX(r->words[SL_BOUND_WORD], 1);
    if (!renumber && r->bound > SL_MAX_ID_BOUND)
        sl_refuse(m, SPVLINK_ERROR_LIMIT, "the id bound %u is past the limit of %d", r->bound,
                  SL_MAX_ID_BOUND);
    if (renumber || r->bound > m->input_count + SL_SPARSE_SLACK) {
        const uint32_t size = sl_table_size(m->input_count);
        r->renumbering = sl_zeroed(&m->context->scratch, struct sl_renumbering, size);
        r->renumbering_mask = size - 1;
        count = 1;
    }
    sl_reserve(&m->context->lasting, m->ids, count + count / 8 + 64);
    memset(m->ids.items, 0, count * sizeof *m->ids.items);
    m->defs = sl_array(&m->context->lasting, struct sl_inst *, m->ids.capacity);
    /* With one more, to which read_runs.c takes any word that is out of range. */
    struct sl_inst *const none = m->none;
    for (struct sl_inst **def = m->defs, **end = def + count; def <= end; def++)
        *def = none;
    m->ids.count = count;
}

static uint32_t renumbered(struct sl_reader *r, uint32_t id)
{
    if (!id || id >= r->bound)
        damaged(r, "has an id out of range");
    for (uint32_t hash = sl_hash(0, id);; hash++) {
        struct sl_renumbering *entry = &r->renumbering[hash & r->renumbering_mask];
        if (!entry->old_id)
            *entry = (struct sl_renumbering){id, sl_add_id(r->m)};
        if (entry->old_id == id)
            return entry->new_id;
    }
}

static inline uint32_t take_id(struct sl_reader *r, uint32_t *word)
{
    if (r->renumbering)
        *word = renumbered(r, *word);
    else if (*word - 1 >= r->bound - 1)
        damaged(r, "has an id out of range");
    return *word;
}

static inline void check_defined(const struct sl_reader *r, uint32_t id)
{
    if (sl_def(r->m, id) < r->function && !r->m->left_alone)
        damaged(r, "uses an id that is not defined");
}

static void take_operands(struct sl_reader *r, struct sl_inst *inst, bool defined_by_now)
{
    sl_for_each_id (at, inst) {
        const uint32_t id = take_id(r, &inst->args[at]);
        if (defined_by_now)
            check_defined(r, id);
    }
}

static void check_string(const struct sl_reader *r, const struct sl_inst *inst, uint32_t at)
{
    const bool ends_last_word = at < inst->count && !(inst->args[inst->count - 1] >> 24);
    if (!ends_last_word && !sl_string_words(inst, at))
        damaged(r, "has a string without an end");
}

static void take_extended(struct sl_reader *r, struct sl_inst *inst)
{
    struct sl_module *m = r->m;
    if (sl_def(m, take_id(r, &inst->args[SL_EXT_SET]))->op != SpvOpExtInstImport)
        damaged(r, "names no instruction set");
    sl_classify(m, inst);
    const uint32_t op = inst->args[SL_EXT_OP];
    if (inst->args[SL_EXT_SET] == m->glsl_set) {
        if (op >= GLSLstd450Count || !sl_glsl_ops[op].name)
            sl_leave_alone(m, "GLSL.std.450 instruction %u is not understood", op);
        else if (inst->count != SL_EXT_FIRST + sl_glsl_ops[op].operands)
            damaged(r, "has the wrong number of operands");
    } else if (m->debug_has_literals && (inst->flags & SL_DEBUG) && op >= SL_OPENCL_DEBUG_OPS) {
        sl_leave_alone(m, "OpenCL.DebugInfo.100 instruction %u is not understood", op);
    }
    /* Some compilers let debug records refer ahead without saying so. */
    for (uint32_t at = SL_EXT_FIRST; at < inst->count && !m->left_alone; at++) {
        if (!sl_is_id(inst, at))
            continue;
        const uint32_t id = take_id(r, &inst->args[at]);
        sl_understand_operand(m, inst, sl_def(m, id));
        if (!(inst->flags & (SL_FORWARD | SL_DEBUG)))
            check_defined(r, id);
    }
}

static void take_irregular(struct sl_reader *r, struct sl_inst *inst)
{
    switch (inst->op) {
    case SpvOpExtInst:
    case SL_OP_EXT_INST_FORWARD:
        take_extended(r, inst);
        return;
    case SpvOpEntryPoint:
        check_string(r, inst, 2);
        (void)take_id(r, &inst->args[1]);
        for (uint32_t at = 2 + sl_string_words(inst, 2); at < inst->count; at++)
            (void)take_id(r, &inst->args[at]);
        return;
    case SpvOpSwitch:
        check_defined(r, take_id(r, &inst->args[0]));
        for (uint32_t i = 0; i < sl_target_count(r->m, inst) && !r->m->left_alone; i++)
            (void)take_id(r, sl_target(r->m, inst, i));
        return;
    case SpvOpSpecConstantOp:
        if (sl_op_info(inst->args[0])->section != SL_CODE ||
            inst->count <= sl_op_info(inst->args[0])->least_args)
            damaged(r, "has a bad operation");
        break;
    default:
        break;
    }
    sl_classify(r->m, inst);
    take_operands(r, inst, true);
}

static void define(const struct sl_reader *r, struct sl_inst *inst)
{
    struct sl_inst **def = &r->m->defs[inst->id];
    if (*def != r->m->none && ((*def)->op != SpvOpTypeForwardPointer || !sl_is_pointer(inst)))
        damaged(r, "defines an id again");
    *def = inst;
}

static void read_note(struct sl_reader *r, uint32_t op, uint32_t *args, uint32_t count,
                      uint32_t literals)
{
    struct sl_module *m = r->m;
    struct sl_inst *note = &m->notes.items[m->notes.count];
    *note = (struct sl_inst){.args = args,
                             .id_args = sl_id_args(literals, count),
                             .op = (uint16_t)op,
                             .count = (uint16_t)count};

    if (sl_is_id_note(note) || op == SpvOpGroupDecorate || op == SpvOpGroupMemberDecorate) {
        r->has_groups |= !sl_is_id_note(note);
        m->has_id_decorations |= sl_is_id_note(note);
        for (uint32_t at = 1; at < count; at++)
            if (op == SpvOpGroupMemberDecorate ? at % 2 : sl_is_id(note, at))
                (void)take_id(r, &args[at]);
    }
    const uint32_t id = take_id(r, &args[0]);
    struct sl_id *target = &m->ids.items[id];
    note->next = target->notes;
    target->notes = ++m->notes.count;
    m->decorations |= sl_decoration_bit(sl_note_kind(note));
    m->has_volatile |= sl_note_kind(note) == SpvDecorationVolatile;
    m->has_wrap_decorations |= sl_forbids_wrapping(sl_note_kind(note));
}

static void check_parts(const struct sl_reader *r, const struct sl_inst *inst)
{
    const struct sl_module *m = r->m;
    if (inst->op == SpvOpTypePointer)
        return;
    sl_for_each_id (at, inst) {
        const struct sl_inst *part = sl_arg_def(m, inst, at);
        const bool is_length = at && (inst->op == SpvOpTypeArray || sl_is_cooperative(inst));
        if (!is_length && !(part->flags & SL_TYPE) && part->op != SpvOpTypeForwardPointer)
            damaged(r, "is made of something that is not a type");
    }
    const struct sl_inst *part = sl_part_type(m, inst, 0);
    if ((inst->op == SpvOpTypeVector && !sl_is_scalar(part)) ||
        (inst->op == SpvOpTypeMatrix && part->op != SpvOpTypeVector))
        damaged(r, "has a bad element type");
    if ((inst->op == SpvOpTypeVector || inst->op == SpvOpTypeMatrix) &&
        (inst->args[SL_LENGTH] < 2 || inst->args[SL_LENGTH] > 4))
        damaged(r, "has a bad length");
}

/* A type made of something unknown becomes opaque, so that no type contains itself. */
static void hide_unknown_parts(const struct sl_module *m, struct sl_inst *type)
{
    sl_for_each_id (at, type) {
        const struct sl_inst *part = sl_arg_def(m, type, at);
        if (part == m->none || part == type)
            type->op = SpvOpTypeOpaque;
    }
}

void sl_finish_type(const struct sl_reader *r, struct sl_inst *type)
{
    if (r->m->left_alone)
        hide_unknown_parts(r->m, type);
    else
        check_parts(r, type);
    sl_measure_type(r->m, type);
}

static void place_global(struct sl_reader *r, struct sl_inst *inst, enum sl_section section)
{
    struct sl_module *m = r->m;
    r->record--;
    if (section == SL_PREAMBLE) {
        if (inst->op == SpvOpExtension || inst->op == SpvOpExtInstImport || inst->op == SpvOpString)
            check_string(r, inst, 0);
        sl_understand_preamble(m, inst);
        sl_push(&m->context->lasting, m->preamble, inst);
        return;
    }
    if (inst->flags & SL_TYPE)
        sl_finish_type(r, inst);
    if (inst->op == SpvOpTypeForwardPointer && sl_def(m, inst->args[0]) == m->none) {
        m->defs[inst->args[0]] = inst;
        inst->leaves = 1;
        inst->depth = 0;
    }
    if (inst->op == SpvOpVariable)
        sl_push(&m->context->lasting, m->variables, inst);
    if (inst->flags & SL_DEBUG)
        sl_push(&m->context->lasting, m->records, inst);
    else
        m->globals.items[m->globals.count++] = inst;
}

static void advance_position(struct sl_reader *r, const struct sl_inst *inst)
{
    enum sl_position expected = SL_IN_BLOCK;
    enum sl_position next = SL_IN_BLOCK;
    switch (inst->op) {
    case SpvOpFunction:
        expected = SL_OUTSIDE;
        next = SL_BEFORE_BLOCKS;
        break;
    case SpvOpFunctionParameter:
        expected = next = SL_BEFORE_BLOCKS;
        break;
    case SpvOpLabel:
        expected = r->position == SL_BEFORE_BLOCKS ? SL_BEFORE_BLOCKS : SL_BETWEEN_BLOCKS;
        break;
    case SpvOpFunctionEnd:
        expected = SL_BETWEEN_BLOCKS;
        next = SL_OUTSIDE;
        break;
    default:
        if (inst->flags & SL_TERMINATOR) {
            next = SL_BETWEEN_BLOCKS;
            r->line = (struct sl_line){{0}};
            r->line_index = 0;
        }
    }
    if (r->position != expected && !r->m->left_alone)
        damaged(r, "is out of place");
    r->position = next;
}

static void place_code(struct sl_reader *r, struct sl_inst *inst)
{
    if (r->position == SL_OUTSIDE && inst->op == SpvOpExtInst)
        sl_leave_alone(r->m, "an extended instruction between functions is not understood");
    if (r->position == SL_BEFORE_BLOCKS && inst->op == SpvOpExtInst)
        sl_leave_alone(r->m, "an extended instruction among parameters is not understood");
    if (inst->op == SpvOpFunction)
        r->function = inst;
    advance_position(r, inst);
    r->m->census[SL_MIN(inst->op, SL_DENSE_OPS)]++;
    r->m->code.count++;
}

/* Vulkan gives these no untyped pointers, and passes take every variable there to have a type. */
static bool is_own_storage(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}

static void read_instruction(struct sl_reader *r)
{
    struct sl_module *m = r->m;
    uint32_t *word = &r->words[r->at];
    const uint32_t op = *word & 0xFFFF;
    const uint32_t *end = word + (*word >> 16);
    const struct sl_op_info *info = sl_op_info(op);
    const bool in_code = m->code.count || op == SpvOpFunction;
    const uint32_t head = 1U + (info->layout & SL_HAS_TYPE) + !!(info->layout & SL_HAS_ID);

    if (info->section == SL_UNKNOWN_OP) {
        sl_leave_alone(m, "opcode %u is not understood", op);
        return;
    }
    if (end - word < (ptrdiff_t)head + info->least_args)
        damaged(r, "is too short");
    if (info->section != SL_GLOBAL_OR_CODE && in_code != (info->section == SL_CODE))
        damaged(r, "is out of place");
    const uint32_t count = (uint32_t)(end - word) - head;
    if (info->section == SL_NOTE) {
        read_note(r, op, word + 1, count, info->literals);
        return;
    }

    if (in_code && !m->code.count)
        end_declarations(r);
    struct sl_inst *inst = in_code ? &m->code.items[m->code.count] : r->record;
    *inst = (struct sl_inst){.args = word + head,
                             .id_args = sl_id_args(info->literals, count),
                             .line = r->line_index,
                             .op = (uint16_t)op,
                             .count = (uint16_t)count,
                             .flags = (uint16_t)(info->flags | (in_code ? SL_LOCAL : 0))};
    if (info->layout & SL_HAS_TYPE) {
        const struct sl_inst *type = sl_def(m, inst->type = take_id(r, ++word));
        if (!(type->flags & SL_TYPE) && !m->left_alone)
            damaged(r, "has no valid type");
        inst->flags |= type->flags & (SL_PLAIN | SL_OVERLAID);
        inst->leaves = type->leaves;
    }
    if (info->layout & SL_HAS_ID)
        inst->id = take_id(r, ++word);
    if (!(info->layout & SL_IRREGULAR)) {
        take_operands(r, inst, !(info->flags & SL_FORWARD));
    } else {
        take_irregular(r, inst);
        if (sl_absorb_line(r, inst, &r->words[r->at]))
            return;
    }
    if (op == SpvOpVariable && !m->left_alone &&
        !sl_is_sound_variable(sl_type_of(m, inst), inst->args[SL_STORAGE], inst->flags))
        damaged(r, "has the wrong type or storage class");
    if (op == SL_OP_UNTYPED_VARIABLE && is_own_storage(inst->args[SL_STORAGE]))
        sl_leave_alone(m, "an untyped variable in storage class %u is not understood",
                       inst->args[SL_STORAGE]);
    if (inst->id)
        define(r, inst);
    if (in_code)
        place_code(r, inst);
    else
        place_global(r, inst, info->section);
}

static void read_all(struct sl_reader *r)
{
    for (r->at = SL_HEADER_WORDS; r->at < r->m->input_count;) {
        const uint32_t notes = r->m->notes.count;
        const uint32_t globals = r->m->globals.count + r->m->records.count;
        if ((r->words[r->at] >> 16) - (size_t)1 >= r->m->input_count - r->at)
            (void)check_lengths(r);
        read_instruction(r);
        r->at += r->words[r->at] >> 16;
        if (r->renumbering)
            continue;
        if (r->position == SL_IN_BLOCK && r->m->code.count)
            sl_read_plain_code(r);
        else if (r->m->globals.count + r->m->records.count != globals)
            sl_read_plain_globals(r);
        else if (r->m->notes.count != notes)
            sl_read_plain_notes(r);
    }
    if (r->at > r->m->input_count)
        (void)check_lengths(r);
    if (!r->m->code.count)
        end_declarations(r);
}

static void check_forward_references(struct sl_module *m)
{
    for (uint32_t i = 0; i < m->entries.count; i++)
        if (sl_def(m, m->entries.items[i].function)->op != SpvOpFunction)
            sl_refuse(m, SPVLINK_ERROR_MODULE,
                      "truncated or damaged: the entry point has no function");
    sl_for_each_value (const uint32_t listed, m->interface) {
        const struct sl_inst *variable = sl_def(m, listed);
        if (!sl_is_variable(variable) || (variable->flags & SL_LOCAL))
            sl_refuse(m, SPVLINK_ERROR_MODULE, "damaged: the entry point lists no variable");
    }
}

struct sl_module *sl_read(struct sl_context *context, const spvlink_stage *stage, const char *name,
                          bool renumber, sl_entry_chooser *choose)
{
    const struct sl_mark mark = sl_mark(&context->scratch);
    struct sl_module *m = sl_array(&context->lasting, struct sl_module, 1);
    *m = (struct sl_module){.context = context,
                            .name = name,
                            .entry_name = "",
                            .input = stage->words,
                            .input_count = stage->word_count,
                            .plain_widths = {4 | 8, 4 | 8}};
    uint32_t counted = 0;
    struct sl_reader r = {.m = m, .words = sl_read_header(m, &counted)};
    make_room(&r, counted);
    make_id_table(&r, renumber);

    read_all(&r);
    if (r.position != SL_OUTSIDE && !m->left_alone)
        sl_refuse(m, SPVLINK_ERROR_MODULE, "truncated: the last function has no end");
    if (r.has_groups)
        sl_resolve_groups(m);
    choose(m, stage);
    sl_settle_entries(m);
    if (!m->left_alone)
        check_forward_references(m);
    m->revision += renumber;
    sl_rewind(&context->scratch, mark);
    return m;
}
