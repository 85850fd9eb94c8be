#include "edit/debug.h"

#include "ir/limits.h"

enum { BASIC_SIZE = SL_EXT_FIRST + 1, BASIC_ENCODING, FLOAT = 3, SIGNED = 4, UNSIGNED = 6 };
enum { INLINED_LINE = SL_EXT_FIRST, INLINED_SCOPE, INLINED_OUTER };
/* Words of a DebugScope, a DebugLine and an OpLine. */
enum { SCOPE = SL_EXT_INST_WORDS, SCOPE_INLINED_AT, FIRST_LINE = SCOPE + 1, CORE_LINE = 2 };

static bool is_record(const struct sl_inst *inst, uint32_t op)
{
    return (inst->flags & SL_DEBUG) && inst->args[SL_EXT_OP] == op;
}

static uint32_t number(struct sl_module *m, uint32_t value)
{
    return sl_scalar_constant(m, sl_intern(m, SpvOpTypeInt, 0, SL_ARGS(32, 0)), value);
}

/* A line, an encoding or a vector's length, as the module's set takes it. */
static uint32_t small_number(struct sl_module *m, uint32_t value)
{
    return m->debug_has_literals ? value : number(m, value);
}

uint32_t sl_debug_number(const struct sl_module *m, const struct sl_inst *record, uint32_t at)
{
    return sl_is_id(record, at) ? sl_constant_index(m, record->args[at]) : sl_arg(record, at);
}

static uint32_t add_record(struct sl_module *m, uint32_t type, const uint32_t *args, uint32_t count)
{
    return sl_add_global(m, SpvOpExtInst, type, sl_new_id(m), args, count)->id;
}

struct sl_inst *sl_record_of(const struct sl_module *m, uint32_t variable)
{
    sl_for_each_value (struct sl_inst *record, m->records)
        if (is_record(record, SL_DEBUG_OP_GLOBAL_VARIABLE) &&
            sl_arg(record, SL_GLOBAL_VARIABLE) == variable)
            return record;
    return NULL;
}

static uint32_t basic_type(const struct sl_module *m, const struct sl_inst *type)
{
    const uint32_t encoding = type->op == SpvOpTypeFloat ? FLOAT
                              : sl_arg(type, 1)          ? SIGNED
                                                         : UNSIGNED;
    sl_for_each_value (const struct sl_inst *record, m->records)
        if (is_record(record, SL_DEBUG_OP_TYPE_BASIC) &&
            sl_constant_index(m, sl_arg(record, BASIC_SIZE)) == sl_width(type) &&
            sl_debug_number(m, record, BASIC_ENCODING) == encoding)
            return record->id;
    return 0;
}

/* 0 for a type that is not made of one kind of number, or if the module describes no such. */
static uint32_t debug_type(struct sl_module *m, const struct sl_inst *type, uint32_t void_type)
{
    if (sl_width(type))
        return basic_type(m, type);
    const uint32_t count = type->op == SpvOpTypeStruct ? 0 : sl_part_count(m, type);
    const uint32_t part = count ? debug_type(m, sl_part_type(m, type, 0), void_type) : 0;
    const uint32_t op =
        type->op == SpvOpTypeVector ? SL_DEBUG_OP_TYPE_VECTOR : SL_DEBUG_OP_TYPE_ARRAY;
    if (!part)
        return 0;
    const uint32_t length =
        op == SL_DEBUG_OP_TYPE_VECTOR ? small_number(m, count) : number(m, count);
    return add_record(m, void_type, SL_ARGS(m->debug_set, op, part, length));
}

static uint32_t add_string(struct sl_module *m, const char *text)
{
    uint32_t words[SL_NAME_WORDS] = {0};
    const uint32_t count = sl_encode_string(words, text);
    struct sl_inst *string = sl_add_global(m, SpvOpString, 0, sl_new_id(m), words, count);
    m->globals.count--;
    sl_push(&m->context->lasting, m->preamble, string);
    return string->id;
}

void sl_describe_like(struct sl_module *m, uint32_t variable, uint32_t source, const char *name)
{
    enum { ARGS = SL_GLOBAL_VARIABLE + 2 };
    struct sl_inst *record = sl_record_of(m, source);
    uint32_t args[ARGS];
    if (!record || record->count < ARGS)
        return;
    memcpy(args, record->args, sizeof args);
    args[SL_GLOBAL_VARIABLE] = variable;
    args[SL_GLOBAL_TYPE] = debug_type(m, sl_pointee(m, sl_def(m, variable)), record->type);
    if (!args[SL_GLOBAL_TYPE])
        return;
    if (name && *name)
        args[SL_GLOBAL_NAME] = args[SL_GLOBAL_LINKAGE_NAME] = add_string(m, name);
    (void)add_record(m, record->type, args, ARGS);
    if (!name)
        sl_kill(m, record);
}

void sl_describe_as_gone(struct sl_module *m, uint32_t variable)
{
    struct sl_inst *record = sl_record_of(m, variable);
    if (!record)
        return;
    /* A record follows what it names. */
    const struct sl_inst old = *record;
    old.args[SL_GLOBAL_VARIABLE] = add_record(m, old.type, SL_ARGS(m->debug_set, SL_DEBUG_OP_NONE));
    sl_kill(m, record);
    (void)add_record(m, old.type, old.args, old.count);
}

static uint32_t word_of(const uint32_t *words, uint32_t at)
{
    return words && at < words[0] >> 16 ? words[at] : 0;
}

static uint32_t site_record(struct sl_module *m, struct sl_call_site *site)
{
    if (site->inlined_at)
        return site->inlined_at;
    const struct sl_line call = m->lines.items[site->line];
    const uint32_t *scope = call.parts[SL_DEBUG_SCOPE];
    uint32_t line = word_of(call.parts[SL_DEBUG_LINE], FIRST_LINE);
    if (!line)
        line = small_number(m, word_of(call.parts[SL_CORE_LINE], CORE_LINE));
    const uint32_t args[] = {m->debug_set, SL_DEBUG_OP_INLINED_AT, line, scope[SCOPE],
                             word_of(scope, SCOPE_INLINED_AT)};
    return site->inlined_at =
               add_record(m, scope[1], args, INLINED_OUTER + (args[INLINED_OUTER] != 0));
}

/* A copy of a chain of DebugInlinedAt, which may be empty, with the site at its outer end. */
static uint32_t extend_chain(struct sl_module *m, struct sl_call_site *site, uint32_t id, int depth)
{
    const struct sl_inst *inner = sl_def(m, id);
    if (!is_record(inner, SL_DEBUG_OP_INLINED_AT) || depth == SL_MAX_CALL_DEPTH)
        return site_record(m, site);
    for (uint32_t i = site->records.count; i; i -= 2)
        if (site->records.items[i - 2] == id)
            return site->records.items[i - 1];
    const uint32_t outer = extend_chain(m, site, sl_arg(inner, INLINED_OUTER), depth + 1);
    const uint32_t copy =
        add_record(m, inner->type,
                   SL_ARGS(m->debug_set, SL_DEBUG_OP_INLINED_AT, sl_arg(inner, INLINED_LINE),
                           sl_arg(inner, INLINED_SCOPE), outer));
    sl_push(&m->context->scratch, site->records, id);
    sl_push(&m->context->scratch, site->records, copy);
    return copy;
}

static const uint32_t *inlined_scope(struct sl_module *m, struct sl_call_site *site,
                                     const uint32_t *scope)
{
    if (scope == m->lines.items[site->last_line].parts[SL_DEBUG_SCOPE])
        return m->lines.items[site->last_inlined_line].parts[SL_DEBUG_SCOPE];
    uint32_t *words = sl_array(&m->context->lasting, uint32_t, SCOPE_INLINED_AT + 1);
    memcpy(words, scope, SCOPE_INLINED_AT * sizeof *words);
    words[0] = (SCOPE_INLINED_AT + 1U) << 16 | SpvOpExtInst;
    words[SCOPE_INLINED_AT] = extend_chain(m, site, word_of(scope, SCOPE_INLINED_AT), 0);
    return words;
}

uint32_t sl_inlined_line(struct sl_module *m, struct sl_call_site *site, uint32_t line)
{
    if (line == site->last_line)
        return site->last_inlined_line;
    struct sl_line inlined = m->lines.items[line];
    if (!word_of(inlined.parts[SL_DEBUG_SCOPE], SCOPE) ||
        !word_of(m->lines.items[site->line].parts[SL_DEBUG_SCOPE], SCOPE))
        return line;
    inlined.parts[SL_DEBUG_SCOPE] = inlined_scope(m, site, inlined.parts[SL_DEBUG_SCOPE]);
    sl_push(&m->context->lasting, m->lines, inlined);
    site->last_line = line;
    return site->last_inlined_line = m->lines.count - 1;
}

static inline bool is_any_record(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return inst->flags & SL_DEBUG;
}

void sl_kill_dangling_code(struct sl_module *m)
{
    if (m->debug_set)
        sl_for_each_selected (record, sl_select(m, is_any_record, NULL)) {
            sl_for_each_id (at, record)
                record->args[at] = sl_resolve(m, record->args[at]);
            if (sl_dangles(m, record))
                sl_kill(m, record);
        }
}
