#include "edit/import.h"

#include "ir/notes.h"
#include "ir/types.h"

/* A type that is made of more than this many is not imported. */
enum { MOST_TYPES = 1024 };

struct importer {
    struct sl_module *m;
    const struct sl_module *from;
    uint32_t *copies; /* by id in `from` */
};

/* Capabilities come first in a module, then extensions, then instruction sets. */
static void add_to_preamble(struct sl_module *m, uint32_t op, uint32_t id, const uint32_t *args,
                            uint32_t count)
{
    struct sl_inst *inst = sl_add_global(m, op, 0, id, args, count);
    m->globals.count--;
    sl_push(&m->context->lasting, m->preamble, inst);
    uint32_t at = 0;
    for (uint32_t i = 0; i + 1 < m->preamble.count; i++) {
        const uint32_t other = m->preamble.items[i]->op;
        if (other == SpvOpCapability || (other == SpvOpExtension && op != SpvOpCapability))
            at = i + 1;
    }
    for (uint32_t i = m->preamble.count - 1; i > at; i--)
        m->preamble.items[i] = m->preamble.items[i - 1];
    m->preamble.items[at] = inst;
}

uint32_t sl_glsl_set(struct sl_module *m)
{
    if (sl_def(m, m->glsl_set)->op != SpvOpExtInstImport) {
        uint32_t words[SL_NAME_WORDS] = {0};
        const uint32_t count = sl_encode_string(words, "GLSL.std.450");
        m->glsl_set = sl_new_id(m);
        add_to_preamble(m, SpvOpExtInstImport, m->glsl_set, words, count);
    }
    return m->glsl_set;
}

uint32_t sl_number_type(struct sl_module *m, uint32_t op, uint32_t width, bool is_signed)
{
    const uint32_t capability = op == SpvOpTypeFloat ? SpvCapabilityFloat64 : SpvCapabilityInt64;
    if (width == 64 && !sl_has_capability(m, capability))
        add_to_preamble(m, SpvOpCapability, 0, SL_ARGS(capability));
    const uint32_t args[] = {width, is_signed};
    return sl_intern(m, op, 0, args, op == SpvOpTypeFloat ? 1 : 2);
}

void sl_list_global(struct sl_module *m, uint32_t variable)
{
    sl_for_each_value (const uint32_t listed, m->interface)
        if (listed == variable)
            return;
    if (m->version >= SL_VERSION_1_4)
        sl_push(&m->context->lasting, m->interface, variable);
}

/* The bytes from a member's start to the end of its last scalar; SL_NONE or more if not known. */
static uint64_t size_of(const struct sl_module *m, const struct sl_inst *holder, uint32_t member)
{
    const struct sl_inst *type = sl_part_type(m, holder, member);
    uint64_t size = 0;
    while (size < SL_NONE && (type->op == SpvOpTypeArray || type->op == SpvOpTypeStruct)) {
        if (type->op == SpvOpTypeArray) {
            size += (uint64_t)(sl_part_count(m, type) - 1) *
                    sl_decoration(m, type->id, SL_WHOLE, SpvDecorationArrayStride);
            type = sl_part_type(m, type, 0);
            continue;
        }
        uint32_t last = 0;
        holder = type;
        for (uint32_t i = member = 0; i < holder->count; i++) {
            const uint32_t offset = sl_decoration(m, holder->id, i, SpvDecorationOffset);
            member = offset > last ? i : member;
            last = SL_MAX(last, offset);
        }
        size += last;
        type = sl_part_type(m, holder, member);
    }
    uint64_t lanes = type->op == SpvOpTypeVector ? type->args[SL_LENGTH] : 1;
    if (type->op == SpvOpTypeMatrix) {
        const uint32_t columns = sl_part_count(m, type);
        type = sl_part_type(m, type, 0);
        const uint32_t rows = sl_part_count(m, type);
        const bool by_row = sl_find_note(m, holder->id, member, SpvDecorationRowMajor);
        lanes = by_row ? columns : rows;
        size += (uint64_t)((by_row ? rows : columns) - 1) *
                sl_decoration(m, holder->id, member, SpvDecorationMatrixStride);
    }
    const uint32_t width = type->op == SpvOpTypePointer ? 64 : sl_width(sl_lane_type(m, type));
    return width && size < SL_NONE ? size + lanes * width / 8 : SL_NONE;
}

bool sl_member_lies_in(const struct sl_module *m, const struct sl_inst *block, uint32_t member,
                       struct sl_byte_range range)
{
    const uint32_t offset = sl_decoration(m, block->id, member, SpvDecorationOffset);
    return offset >= range.offset &&
           (range.size == SL_NONE ||
            offset - range.offset + size_of(m, block, member) <= range.size);
}

static bool can_import_type(const struct sl_module *from, const struct sl_inst *type,
                            uint32_t least_width, uint32_t *budget)
{
    if (!*budget)
        return false;
    --*budget;
    if (!type->depth)
        return sl_width(type) >= least_width && sl_width(type) <= 64;
    for (uint32_t i = 0; i < (type->op == SpvOpTypeStruct ? type->count : 1); i++)
        if (!can_import_type(from, sl_part_type(from, type, i), least_width, budget))
            return false;
    return sl_part_count(from, type);
}

bool sl_can_import_member(const struct sl_module *from, const struct sl_inst *block,
                          uint32_t member, struct sl_byte_range range)
{
    uint32_t budget = MOST_TYPES;
    return can_import_type(from, sl_part_type(from, block, member), 32, &budget) &&
           sl_member_lies_in(from, block, member, range);
}

/* Those that say where memory is and how it is read; the others need what the module may lack. */
static bool is_imported(uint32_t decoration)
{
    switch (decoration) {
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationBlock:
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
    case SpvDecorationOffset:
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
    case SpvDecorationLocation:
    case SpvDecorationComponent:
    case SpvDecorationFlat:
    case SpvDecorationNoPerspective:
    case SpvDecorationCentroid:
        return true;
    default:
        return false;
    }
}

static bool is_name_taken(const struct sl_module *m, const char *name)
{
    uint32_t words[SL_NAME_WORDS] = {0};
    const uint32_t count = sl_encode_string(words, name);
    sl_for_each (const struct sl_inst *note, m->notes)
        if (note->op == SpvOpName && note->count == count + 1 && sl_arg_def(m, note, 0)->id &&
            !memcmp(note->args + 1, words, count * sizeof *words))
            return true;
    return false;
}

/* `members` gives each member's new number, or SL_NONE. Translators need names to differ. */
static void import_notes(const struct importer *in, uint32_t source, uint32_t copy,
                         const uint32_t *members)
{
    struct sl_arena *scratch = &in->m->context->scratch;
    SL_VECTOR(const struct sl_inst *) notes = {0};
    for (const struct sl_inst *note = sl_first_note(in->from, source); note;
         note = sl_next_note(in->from, note))
        if (note->op == SpvOpMemberName || is_imported(sl_note_kind(note)))
            sl_push(scratch, notes, note);
    while (notes.count--) {
        const struct sl_inst *note = notes.items[notes.count];
        const uint32_t member = sl_note_member(note);
        if (member == SL_WHOLE)
            sl_copy_note(in->m, *note, copy, SL_WHOLE);
        else if (members && member < sl_def(in->from, source)->count && members[member] != SL_NONE)
            sl_copy_note(in->m, *note, copy, members[member]);
    }
    const char *wanted = sl_name(scratch, in->from, source, SL_WHOLE);
    const char *name = wanted;
    for (uint32_t ordinal = 1; *name && is_name_taken(in->m, name); ordinal++)
        name = sl_format(scratch, "%.200s_v%u", wanted, ordinal);
    sl_set_name(in->m, copy, name);
}

static uint32_t import_type(const struct importer *in, const struct sl_inst *type);

/* With `range`, only the members that can be imported. */
static uint32_t import_struct(const struct importer *in, const struct sl_inst *type,
                              const struct sl_byte_range *range)
{
    struct sl_module *m = in->m;
    uint32_t *members = sl_array(&m->context->scratch, uint32_t, type->count);
    uint32_t *args = sl_array(&m->context->scratch, uint32_t, type->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        members[i] = !range || sl_can_import_member(in->from, type, i, *range) ? count : SL_NONE;
        if (members[i] != SL_NONE)
            args[count++] = import_type(in, sl_part_type(in->from, type, i));
    }
    const uint32_t id = sl_add_global(m, SpvOpTypeStruct, 0, sl_new_id(m), args, count)->id;
    import_notes(in, type->id, id, members);
    return id;
}

static void allow_short_varyings(struct sl_module *m)
{
    enum { FIRST_VERSION_WITH_THEM = 0x10300 };
    static const char extension[] = "SPV_KHR_16bit_storage";
    if (!sl_has_capability(m, SpvCapabilityStorageInputOutput16))
        add_to_preamble(m, SpvOpCapability, 0, SL_ARGS(SpvCapabilityStorageInputOutput16));
    bool has_extension = m->version >= FIRST_VERSION_WITH_THEM;
    sl_for_each_value (struct sl_inst *inst, m->preamble)
        has_extension |= inst->op == SpvOpExtension && sl_string_starts(inst, extension);
    uint32_t words[SL_NAME_WORDS] = {0};
    if (!has_extension)
        add_to_preamble(m, SpvOpExtension, 0, words, sl_encode_string(words, extension));
}

static uint32_t import_type(const struct importer *in, const struct sl_inst *type)
{
    struct sl_module *m = in->m;
    uint32_t *copy = &in->copies[type->id];
    if (*copy)
        return *copy;
    if (sl_width(type) == 16)
        allow_short_varyings(m);
    if (!type->depth)
        return *copy = sl_number_type(m, type->op, sl_width(type), sl_arg(type, 1));
    if (type->op == SpvOpTypeStruct)
        return *copy = import_struct(in, type, NULL);

    const uint32_t part = import_type(in, sl_part_type(in->from, type, 0));
    const uint32_t count = sl_part_count(in->from, type);
    if (type->op != SpvOpTypeArray)
        return *copy = sl_intern(m, type->op, 0, SL_ARGS(part, count));
    const uint32_t length = sl_index_constant(m, count);
    *copy = sl_add_global(m, SpvOpTypeArray, 0, sl_new_id(m), SL_ARGS(part, length))->id;
    import_notes(in, type->id, *copy, NULL);
    return *copy;
}

uint32_t sl_import_block(struct sl_module *m, const struct sl_module *from, uint32_t variable,
                         struct sl_byte_range range)
{
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct importer in = {m, from,
                                sl_zeroed(&m->context->scratch, uint32_t, from->ids.count)};
    const struct sl_inst *source = sl_def(from, variable);
    const uint32_t storage = source->args[SL_STORAGE];
    const uint32_t block = import_struct(&in, sl_pointee(from, source), &range);
    const uint32_t type = sl_pointer_type(m, storage, block);
    const uint32_t id = sl_add_global(m, SpvOpVariable, type, sl_new_id(m), SL_ARGS(storage))->id;
    import_notes(&in, variable, id, NULL);
    sl_rewind(&m->context->scratch, mark);
    return id;
}

uint32_t sl_import_varying_type(struct sl_module *m, const struct sl_module *from, uint32_t type)
{
    uint32_t budget = MOST_TYPES;
    if (!can_import_type(from, sl_def(from, type), 16, &budget))
        return 0;
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct importer in = {m, from,
                                sl_zeroed(&m->context->scratch, uint32_t, from->ids.count)};
    const uint32_t copy = import_type(&in, sl_def(from, type));
    sl_rewind(&m->context->scratch, mark);
    return copy;
}
