/* Remove the types, constants, variables, strings and debug records that nothing needs.
 *
 * What the application can see by reflection stays: inputs and outputs that are
 * still listed, payloads, the workgroup size, and specialization constants and resources unless
 * they are pruned. A debug record keeps no variable, and goes when one that it names is gone.
 */
#include "eliminate/eliminate.h"

#include "analyze/roots.h"
#include "edit/debug.h"
#include "ir/binary.h"

/* What `unmarked` holds for an id. */
enum { MARKED, UNMARKED, UNMARKED_VARIABLE };

struct marker {
    struct sl_module *m;
    struct sl_id_set unmarked; /* of the globals and the preamble */
    uint32_t *stack;           /* of marked globals whose operands are not */
    uint32_t top;
    sl_inst_list passed; /* the declarations that mark_backwards did not follow */
};

/* The states that being named by the instruction does not end. */
static inline uint8_t spared_by(const struct sl_inst *inst)
{
    return inst->flags & SL_DEBUG ? UNMARKED_VARIABLE : MARKED;
}

static inline void mark(struct marker *k, uint32_t id)
{
    if (id > k->unmarked.mask || !k->unmarked.has[id])
        return;
    k->unmarked.has[id] = MARKED;
    k->stack[k->top++] = id;
}

static inline void mark_operands(struct marker *k, const struct sl_inst *inst)
{
    mark(k, inst->type);
    sl_for_each_id (at, inst)
        if (k->unmarked.has[inst->args[at] & k->unmarked.mask] & ~spared_by(inst))
            mark(k, inst->args[at]);
}

/* The same without stacking them. */
static SL_INLINE void touch_operands(struct sl_id_set unmarked, const struct sl_inst *inst)
{
    unmarked.has[inst->type] = MARKED;
    if (inst->flags & SL_DEBUG) {
        sl_for_each_id (at, inst)
            unmarked.has[inst->args[at] & unmarked.mask] &= UNMARKED_VARIABLE;
    } else {
        sl_put_operands(unmarked, inst, MARKED);
    }
}

/* `marked` is a position that is marked already. */
static void mark_line(struct marker *k, const struct sl_inst *inst, uint32_t marked)
{
    const struct sl_line *lines = k->m->lines.items;
    for (enum sl_line_part part = SL_CORE_LINE; part < SL_LINE_PARTS; part++) {
        const uint32_t *words = lines[inst->line].parts[part];
        if (!words || words == lines[marked].parts[part] || !sl_shows_line(inst, part))
            continue;
        mark(k, words[1]); /* a file, or the result type */
        for (uint32_t at = 3; part != SL_CORE_LINE && at < words[0] >> 16; at++)
            if (at != SL_EXT_INST_WORDS - 1)
                mark(k, words[at]);
    }
}

static void mark_definition(struct marker *k, const struct sl_inst *inst)
{
    mark_operands(k, inst);
    if (inst->op == SpvOpVariable && inst->line)
        mark_line(k, inst, 0);
}

static void propagate(struct marker *k)
{
    while (k->top)
        mark_definition(k, sl_def(k->m, k->stack[--k->top]));
}

static void mark_code(const struct marker *k)
{
    const struct sl_id_set unmarked = k->unmarked;
    if (k->m->debug_set) {
        sl_for_each_inst (inst, k->m)
            touch_operands(unmarked, inst);
        return;
    }
    sl_for_each_inst (inst, k->m) {
        sl_put_operands(unmarked, inst, MARKED);
        unmarked.has[inst->type] = MARKED;
    }
}

/* Most declarations follow what they name, so a walk backwards marks nearly all that is needed. */
static void mark_backwards(struct marker *k, sl_inst_list list)
{
    const struct sl_id_set unmarked = k->unmarked;
    while (list.count) {
        struct sl_inst *inst = list.items[--list.count];
        if (inst->op == SpvOpNop)
            continue;
        if (unmarked.has[inst->id] || !inst->id || (inst->op == SpvOpVariable && inst->line))
            k->passed.items[k->passed.count++] = inst;
        else
            touch_operands(unmarked, inst);
    }
}

static void mark_declarations(struct marker *k)
{
    mark_backwards(k, k->m->records);
    mark_backwards(k, k->m->globals);
    k->top = 0; /* the walks have met all that was stacked */
    sl_for_each_value (const struct sl_inst *inst, k->passed)
        if (inst->id && !k->unmarked.has[inst->id])
            k->stack[k->top++] = inst->id;
    propagate(k);
}

static void mark_lines(struct marker *k)
{
    uint32_t line = 0;
    sl_for_each_inst (inst, k->m) {
        if (inst->line == line)
            continue;
        mark_line(k, inst, line);
        if (sl_shows_line(inst, SL_DEBUG_LINE))
            line = inst->line;
    }
}

/* What one of them names may have such a decoration itself. */
static void mark_id_decorations(struct marker *k)
{
    for (bool is_growing = true; is_growing;) {
        sl_for_each (const struct sl_inst *note, k->m->notes)
            if (sl_is_id_note(note) && sl_arg_def(k->m, note, 0)->id &&
                !k->unmarked.has[note->args[0]])
                mark_operands(k, note);
        is_growing = k->top > 0;
        propagate(k);
    }
}

static void mark_roots(struct marker *k, uint32_t flags)
{
    const struct sl_module *m = k->m;
    sl_for_each_value (struct sl_inst *inst, m->preamble)
        mark_operands(k, inst);
    sl_for_each_value (const uint32_t listed, m->interface) {
        const struct sl_inst *variable = sl_def(m, listed);
        const uint32_t storage = sl_arg(variable, SL_STORAGE);
        if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput ||
            storage == SpvStorageClassTaskPayloadWorkgroupEXT || sl_is_ray_data(storage) ||
            ((flags & SPVLINK_PRESERVE_INTERFACE) && sl_is_resource(variable)))
            mark(k, variable->id);
    }
}

static void mark_variable_records(struct marker *k, const sl_inst_list *list)
{
    sl_for_each_value (const struct sl_inst *record, *list) {
        if (!(record->flags & SL_DEBUG) || record->args[SL_EXT_OP] != SL_DEBUG_OP_GLOBAL_VARIABLE)
            continue;
        const struct sl_inst *described = sl_arg_def(k->m, record, SL_GLOBAL_VARIABLE);
        if (described->id && (!sl_is_variable(described) || !k->unmarked.has[described->id]))
            mark(k, record->id);
    }
}

static void kill_unmarked(const struct marker *k, const sl_inst_list *list)
{
    sl_for_each_value (struct sl_inst *inst, *list) {
        const uint32_t id = inst->op == SpvOpTypeForwardPointer ? inst->args[0] : inst->id;
        if (inst->op != SpvOpNop && k->unmarked.has[id])
            sl_kill(k->m, inst);
    }
}

static void unmark(const struct marker *k, const sl_inst_list *list, uint32_t flags)
{
    uint8_t *has = k->unmarked.has;
    sl_for_each_value (const struct sl_inst *inst, *list) {
        if (!sl_may_be_root(inst))
            has[inst->id] = UNMARKED;
        else if (inst->op != SpvOpNop && !sl_is_root(k->m, inst, flags))
            has[inst->id] = sl_is_variable(inst) ? UNMARKED_VARIABLE : UNMARKED;
    }
}

static void collect(struct sl_module *m, uint32_t flags)
{
    struct sl_arena *scratch = &m->context->scratch;
    struct marker k = {
        .m = m, .unmarked = sl_start_id_set(m), .stack = sl_array(scratch, uint32_t, m->ids.count)};
    sl_reserve(scratch, k.passed, m->globals.count + m->records.count);
    sl_for_each_value (const struct sl_inst *inst, m->preamble)
        k.unmarked.has[inst->id] |= inst->op != SpvOpNop;
    unmark(&k, &m->globals, flags);
    unmark(&k, &m->records, flags);
    k.unmarked.has[0] = MARKED;

    mark_code(&k);
    if (m->lines.count > 1)
        mark_lines(&k);
    mark_roots(&k, flags);
    mark_variable_records(&k, &m->records);
    mark_declarations(&k);
    if (m->has_id_decorations)
        mark_id_decorations(&k);
    mark_variable_records(&k, &k.passed); /* of variables that only a declaration names */
    propagate(&k);

    uint32_t listed = 0;
    for (uint32_t i = 0; i < m->interface.count; i++)
        if (sl_def(m, m->interface.items[i])->id && !k.unmarked.has[m->interface.items[i]])
            m->interface.items[listed++] = m->interface.items[i];
    m->interface.count = listed;
    kill_unmarked(&k, &k.passed);
    kill_unmarked(&k, &m->preamble);
}

bool sl_remove_unused_globals(struct sl_view *view)
{
    struct sl_module *m = view->m;
    collect(m, view->stage->flags);
    const size_t revision = m->revision;
    sl_for_each_value (struct sl_inst *record, m->records)
        if (sl_dangles(m, record))
            sl_kill(m, record);
    sl_kill_dangling_code(m);
    (void)sl_commit(m);
    if (m->revision != revision)
        collect(m, view->stage->flags);
    return sl_has_changed(view);
}
