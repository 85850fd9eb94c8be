/* Changing a module's instructions. */
#include "edit/edit.h"

#include "ir/motion.h"
#include "ir/pointers.h"
#include "ir/types.h"

uint32_t sl_new_id(struct sl_module *m)
{
    m->revision++;
    return sl_add_id(m);
}

uint32_t *sl_new_args(const struct sl_module *m, uint32_t count)
{
    uint32_t *args = sl_array(&m->context->lasting, uint32_t, SL_MAX(count, SL_READABLE_ARGS));
    return memset(args, 0, SL_READABLE_ARGS * sizeof *args);
}

uint32_t sl_follow_replacements(struct sl_module *m, uint32_t id)
{
    struct sl_id *ids = m->ids.items;
    uint32_t last = id;
    while (ids[last].change)
        last ^= ids[last].change;
    while (id != last) {
        const uint32_t next = id ^ ids[id].change;
        ids[id].change = id ^ last;
        id = next;
    }
    return last;
}

void sl_replace(struct sl_module *m, struct sl_inst *inst, uint32_t value)
{
    value = sl_resolve(m, value);
    if (value == inst->id || value >= m->ids.count || !inst->id)
        return; /* only an invalid module defines a value by itself */
    m->ids.items[inst->id].change = inst->id ^ value;
    sl_push(&m->context->lasting, m->replaced, inst->id);
    m->revision++;
    sl_kill(m, inst);
}

static void set_operation(struct sl_module *m, struct sl_inst *inst, uint32_t op,
                          const uint32_t *args, uint32_t count)
{
    if (count > UINT16_MAX - 3)
        sl_refuse(m, SPVLINK_ERROR_LIMIT, "an instruction would pass 65535 words");
    if (count > inst->count || !inst->args)
        inst->args = sl_new_args(m, count);
    if (count)
        memmove(inst->args, args, count * sizeof *args);
    inst->op = (uint16_t)op;
    inst->count = (uint16_t)count;
    inst->is_folded = false;
    sl_classify(m, inst);
    if (inst->id)
        m->defs[inst->id] = inst;
    m->revision++;
}

void sl_rewrite(struct sl_module *m, struct sl_inst *inst, uint32_t op, const uint32_t *args,
                uint32_t count)
{
    if (inst->flags & SL_LOCAL) {
        m->census[SL_MIN(inst->op, SL_DENSE_OPS)]--;
        m->census[SL_MIN(op, SL_DENSE_OPS)]++;
    }
    set_operation(m, inst, op, args, count);
    m->has_edits = true;
}

void sl_forward(struct sl_module *m, struct sl_inst *inst, uint32_t value)
{
    value = sl_resolve(m, value);
    m->moves_handles |= inst->op != SpvOpCopyObject && sl_is_handle(m, inst);
    if (!sl_has_decoration(m, inst->id, SpvDecorationNonUniform) ||
        !(sl_def(m, value)->flags & SL_LOCAL) ||
        sl_has_decoration(m, value, SpvDecorationNonUniform)) {
        sl_replace(m, inst, value);
    } else if (inst->op != SpvOpCopyObject && inst->op != SpvOpPhi) {
        sl_rewrite(m, inst, SpvOpCopyObject, SL_ARGS(value));
        sl_remove_decorations(m, inst->id); /* some fit only the old opcode */
        sl_decorate(m, inst->id, SpvDecorationNonUniform, SL_NONE);
    }
}

struct sl_inst *sl_insert(struct sl_module *m, const struct sl_inst *before, uint32_t op,
                          uint32_t type, uint32_t id, const uint32_t *args, uint32_t count)
{
    struct sl_insertion *insertion = sl_array(&m->context->edits, struct sl_insertion, 1);
    *insertion = (struct sl_insertion){
        .inst = {.type = type, .id = id, .line = before->line, .flags = SL_LOCAL},
        .before = sl_index(m, before)};
    set_operation(m, &insertion->inst, op, args, count);
    *(m->insertions ? m->last_insertion : &m->insertions) = insertion;
    m->last_insertion = &insertion->next;
    m->insertion_count++;
    m->census[SL_MIN(op, SL_DENSE_OPS)]++;
    return &insertion->inst;
}

uint32_t sl_emit(struct sl_module *m, const struct sl_inst *before, uint32_t op, uint32_t type,
                 const uint32_t *args, uint32_t count)
{
    const uint32_t id = sl_op_info(op)->layout & SL_HAS_ID ? sl_new_id(m) : 0;
    return sl_insert(m, before, op, type, id, args, count)->id;
}

struct sl_inst *sl_add_global(struct sl_module *m, uint32_t op, uint32_t type, uint32_t id,
                              const uint32_t *args, uint32_t count)
{
    struct sl_inst *inst = sl_array(&m->context->lasting, struct sl_inst, 1);
    *inst = (struct sl_inst){.type = type, .id = id};
    set_operation(m, inst, op, args, count);
    sl_inst_list *list = inst->flags & SL_DEBUG ? &m->records : &m->globals;
    sl_push(&m->context->lasting, *list, inst);
    if (op == SpvOpVariable)
        sl_push(&m->context->lasting, m->variables, inst);
    return inst;
}

void sl_unlist(struct sl_module *m, uint32_t variable)
{
    uint32_t count = 0;
    sl_for_each_value (const uint32_t listed, m->interface)
        if (listed != variable && sl_def(m, listed)->id)
            m->interface.items[count++] = listed;
    m->interface.count = count;
}

uint32_t sl_read_like(struct sl_module *m, const struct sl_inst *reader, uint32_t pointer,
                      uint32_t type)
{
    const uint32_t args[] = {sl_arg(reader, SL_EXT_SET), sl_arg(reader, SL_EXT_OP), pointer,
                             sl_arg(reader, SL_EXT_FIRST + 1)};
    const uint32_t value = reader->op == SpvOpLoad
                               ? sl_emit(m, reader, SpvOpLoad, type, SL_ARGS(pointer))
                               : sl_emit(m, reader, SpvOpExtInst, type, args, reader->count);
    if (sl_is_relaxed(m, sl_base_of(m, pointer)))
        sl_decorate(m, value, SpvDecorationRelaxedPrecision, SL_NONE);
    return value;
}

uint32_t sl_point_at_part(struct sl_module *m, const struct sl_inst *before,
                          const struct sl_inst *extract, uint32_t type)
{
    uint32_t *args = sl_array(&m->context->scratch, uint32_t, extract->count);
    args[0] = sl_arg_def(m, extract, 0)->args[0];
    for (uint32_t at = 1; at < extract->count; at++)
        args[at] = sl_index_constant(m, extract->args[at]);
    return sl_emit(m, before, SpvOpAccessChain, type, args, extract->count);
}

void sl_redeclare(struct sl_module *m, uint32_t variable, uint32_t storage, uint32_t pointee)
{
    const struct sl_inst old = *sl_def(m, variable);
    const uint32_t args[] = {storage, sl_arg(&old, SL_INITIALIZER)};
    const uint32_t type = sl_pointer_type(m, storage, pointee);
    sl_kill(m, sl_def(m, variable));
    sl_add_global(m, SpvOpVariable, type, variable, args, SL_MIN(old.count, 2))->line = old.line;
}

void sl_drop_lines(struct sl_module *m)
{
    if (m->lines.count == 1)
        return;
    sl_for_each_value (struct sl_inst *global, m->globals)
        if (!(global->flags & SL_TYPE))
            global->line = 0;
    sl_for_each_inst (inst, m)
        inst->line = 0;
    m->lines.count = 1;
    m->revision++;
}
