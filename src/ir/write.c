/* Encodes a module, restoring line instructions wherever the position changes. */
#include "ir/binary.h"
#include "ir/limits.h"
#include "ir/notes.h"

/* Any instruction may be written with this many words more than it has operands. */
enum { SLACK = 3 + SL_READABLE_ARGS };

struct writer {
    const struct sl_module *m;
    struct sl_arena *arena;
    uint32_t *words, *next;
    const uint32_t *end; /* of the room, less SLACK */
    uint32_t bound;
    struct sl_line line; /* in effect */
    uint32_t next_entry;
    /* With several entry points: which variables, by id, are still listed, and the new ones. */
    bool *is_listed;
    sl_words added;
    uint32_t no_function; /* a DebugInfoNone, once one has been written */
};

bool sl_dangles(const struct sl_module *m, const struct sl_inst *inst)
{
    if (!(inst->flags & SL_DEBUG))
        return false;
    for (uint32_t at = SL_EXT_FIRST; at < inst->count; at++)
        if (sl_def(m, inst->args[at]) == m->none && sl_is_id(inst, at) &&
            !(at == SL_DESCRIBED_FUNCTION && sl_names_its_function(m, inst)))
            return true;
    return false;
}

static SL_APART void grow(struct writer *w, size_t more)
{
    const uint32_t count = (uint32_t)(w->next - w->words);
    uint32_t capacity = (uint32_t)(w->end - w->words) + SLACK;
    w->words =
        sl_regrow(w->arena, w->words, sizeof *w->words, count, &capacity, count + more + SLACK);
    w->next = w->words + count;
    w->end = w->words + capacity - SLACK;
}

static SL_INLINE void make_room(struct writer *w, size_t words)
{
    if (w->end - w->next < (ptrdiff_t)words)
        grow(w, words);
}

static void put_words(struct writer *w, const uint32_t *first, size_t count)
{
    make_room(w, count);
    memcpy(w->next, first, count * sizeof *first);
    w->next += count;
}

static inline void put(struct writer *w, const struct sl_inst *inst)
{
    make_room(w, inst->count);
    const uint32_t *args = inst->args;
    const size_t count = inst->count;
    const size_t head = (size_t)1 + (inst->type != 0) + (inst->id != 0);
    const uint32_t id = inst->id;
    uint32_t *out = w->next;
    /* What it lacks is overwritten. */
    out[1] = inst->type;
    out[head - 1] = id;
    out[0] = (uint32_t)(head + count) << 16 | inst->op;
    memcpy(out + head, args, SL_READABLE_ARGS * sizeof *args);
    for (size_t at = SL_READABLE_ARGS; at < count; at++)
        out[head + at] = args[at];
    w->next = out + head + count;
}

static void put_line_part(struct writer *w, enum sl_line_part part, const uint32_t *words)
{
    const uint32_t *previous = w->line.parts[part];
    if (words == previous)
        return;
    w->line.parts[part] = words;
    if (part == SL_CORE_LINE && !words) {
        put_words(w, &(const uint32_t){1U << 16 | SpvOpNoLine}, 1);
        return;
    }
    const uint32_t length = words ? words[0] >> 16 : SL_EXT_INST_WORDS;
    put_words(w, words ? words : previous, length);
    if (part == SL_CORE_LINE)
        return;
    uint32_t *out = w->next - length;
    out[2] = w->bound++;
    if (!words) {
        out[0] = length << 16 | SpvOpExtInst;
        out[4] = part == SL_DEBUG_SCOPE ? SL_DEBUG_OP_NO_SCOPE : SL_DEBUG_OP_NO_LINE;
    }
}

static void put_line(struct writer *w, const struct sl_inst *inst)
{
    const struct sl_line *line = &w->m->lines.items[inst->line];
    const bool shows_all = sl_shows_line(inst, SL_DEBUG_LINE);
    if (shows_all || (line->parts[SL_CORE_LINE] && sl_shows_line(inst, SL_CORE_LINE)))
        put_line_part(w, SL_CORE_LINE, line->parts[SL_CORE_LINE]);
    if (shows_all) {
        put_line_part(w, SL_DEBUG_SCOPE, line->parts[SL_DEBUG_SCOPE]);
        put_line_part(w, SL_DEBUG_LINE, line->parts[SL_DEBUG_LINE]);
    }
}

static void put_code(struct writer *w)
{
    if (w->m->lines.count == 1) {
        sl_for_each_inst (inst, w->m)
            put(w, inst);
        return;
    }
    sl_for_each_inst (inst, w->m) {
        put_line(w, inst);
        put(w, inst);
        if (inst->flags & SL_TERMINATOR)
            w->line = (struct sl_line){{0}};
    }
}

static void sort_out_interface(struct writer *w)
{
    const struct sl_module *m = w->m;
    bool *was_listed = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    w->is_listed = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each (const struct sl_entry *entry, m->entries)
        for (uint32_t i = 0; i < entry->listed.count; i++)
            was_listed[entry->listed.items[i]] = true;
    sl_for_each_value (const uint32_t listed, m->interface) {
        w->is_listed[listed] = true;
        if (!was_listed[listed])
            sl_push(&m->context->scratch, w->added, listed);
    }
}

/* One of several entry points lists what is left of its own variables, and every new one. */
static void put_interface(struct writer *w, ptrdiff_t start)
{
    const struct sl_module *m = w->m;
    const sl_words own = w->is_listed ? m->entries.items[w->next_entry++].listed : m->interface;
    make_room(w, (size_t)own.count + w->added.count);
    uint32_t *entry_point = w->words + start;
    for (uint32_t i = 0; i < own.count; i++)
        if (!w->is_listed || w->is_listed[own.items[i]])
            *w->next++ = own.items[i];
    for (uint32_t i = 0; i < w->added.count; i++)
        *w->next++ = w->added.items[i];
    if (w->next - entry_point > UINT16_MAX)
        sl_refuse(m, SPVLINK_ERROR_LIMIT, "the entry point would list too many variables");
    *entry_point = (uint32_t)(w->next - entry_point) << 16 | SpvOpEntryPoint;
}

static void put_preamble(struct writer *w, bool after_names)
{
    const struct sl_module *m = w->m;
    sl_for_each_value (const struct sl_inst *inst, m->preamble) {
        if (inst->op == SpvOpNop || after_names != (inst->op == SpvOpModuleProcessed))
            continue;
        const ptrdiff_t start = w->next - w->words;
        put(w, inst);
        if (inst->op == SpvOpEntryPoint)
            put_interface(w, start);
    }
}

/* Notes that still lie side by side, as most do, are copied together. */
static void put_notes(struct writer *w, bool names)
{
    const struct sl_module *m = w->m;
    const uint32_t *first = m->no_args;
    const uint32_t *end = first;
    const struct sl_inst *note = m->notes.items;
    for (const struct sl_inst *last = note + m->notes.count; note < last; note++) {
        if (sl_is_name(note) != names || !note->count || m->defs[note->args[0]] == m->none)
            continue;
        if (note->args - 1 != end) {
            put_words(w, first, (size_t)(end - first));
            first = note->args - 1;
        }
        end = note->args + note->count;
    }
    put_words(w, first, (size_t)(end - first));
}

static void put_without_function(struct writer *w, const struct sl_inst *record)
{
    if (!w->no_function) {
        const uint32_t none[SL_EXT_INST_WORDS] = {SL_EXT_INST_WORDS << 16 | SpvOpExtInst,
                                                  record->type, w->no_function = w->bound++,
                                                  w->m->debug_set, SL_DEBUG_OP_NONE};
        put_words(w, none, SL_EXT_INST_WORDS);
    }
    put(w, record);
    (w->next - record->count)[SL_DESCRIBED_FUNCTION] = w->no_function;
}

static void put_globals(struct writer *w)
{
    sl_for_each_value (const struct sl_inst *inst, w->m->globals) {
        if (inst->op == SpvOpNop)
            continue;
        if (inst->op == SpvOpVariable && inst->line)
            put_line(w, inst);
        put(w, inst);
    }
}

/* They go after the globals: a variable that one of them names may have been declared anew. */
static void put_records(struct writer *w)
{
    sl_for_each_value (const struct sl_inst *record, w->m->records) {
        if (record->op == SpvOpNop || sl_dangles(w->m, record))
            continue;
        if (sl_names_its_function(w->m, record) &&
            !sl_arg_def(w->m, record, SL_DESCRIBED_FUNCTION)->id)
            put_without_function(w, record);
        else
            put(w, record);
    }
}

const uint32_t *sl_write(const struct sl_module *m, struct sl_arena *arena, size_t *word_count)
{
    if (!m->revision || m->left_alone) {
        *word_count = m->input_count;
        return m->input;
    }
    struct writer w = {.m = m, .arena = arena, .bound = m->ids.count};
    if (m->entries.count > 1)
        sort_out_interface(&w);
    const size_t room = m->input_count + m->input_count / 16 + 64; /* enough for nearly all */
    w.words = sl_array(arena, uint32_t, room + SLACK);
    w.next = w.words + SL_HEADER_WORDS;
    w.end = w.words + room;
    while (w.bound > 1 && sl_def(m, w.bound - 1) == m->none)
        w.bound--;

    put_preamble(&w, false);
    if (sl_may_have_decoration(m, SL_NAME))
        put_notes(&w, true);
    put_preamble(&w, true);
    put_notes(&w, false);
    put_globals(&w);
    put_records(&w);
    put_code(&w);

    const uint32_t header[SL_HEADER_WORDS] = {SpvMagicNumber, m->version, m->generator, w.bound, 0};
    *word_count = (size_t)(w.next - w.words);
    return memcpy(w.words, header, sizeof header);
}
