/* Nearly all of a module is runs of plain notes, and of values inside blocks.
 * These loops read them quickly. They stop at anything else, faults included,
 * and leave it to read.c. */
#include "ir/reader.h"

void sl_read_plain_notes(struct sl_reader *r)
{
    struct sl_module *m = r->m;
    struct sl_id *ids = m->ids.items;
    uint32_t *word = r->words + r->at;
    const uint32_t *end = r->words + m->input_count;
    uint32_t count = m->notes.count;

    for (; word < end; word += *word >> 16) {
        const uint32_t op = *word & 0xFFFF;
        const uint32_t args = (*word >> 16) - 1;
        const bool is_name = op == SpvOpName || op == SpvOpMemberName;
        const uint32_t on_member = op == SpvOpMemberName || op == SpvOpMemberDecorate;
        if ((!is_name && !on_member && op != SpvOpDecorate) || args < 2 + on_member ||
            word[1] - 1 >= r->bound - 1 ||
            (!is_name && word[2 + on_member] == SpvDecorationVolatile))
            break;
        m->notes.items[count] = (struct sl_inst){.args = word + 1,
                                                 .literals = ~1U,
                                                 .next = ids[word[1]].notes,
                                                 .op = (uint16_t)op,
                                                 .count = (uint16_t)args};
        ids[word[1]].notes = ++count;
    }
    m->notes.count = count;
    r->at = (size_t)(word - r->words);
}

static inline bool are_usable(const struct sl_reader *r, const struct sl_id *ids,
                              const struct sl_inst *inst)
{
    sl_for_each_id (at, inst) {
        const struct sl_inst *def = inst->args[at] < r->bound ? ids[inst->args[at]].def : NULL;
        if (!def || ((def->flags & SL_LOCAL) && def < r->function))
            return false;
    }
    return true;
}

void sl_read_plain_values(struct sl_reader *r)
{
    enum { TYPE = 1, ID, ARGS };
    struct sl_module *m = r->m;
    struct sl_id *ids = m->ids.items;
    uint32_t *word = r->words + r->at;
    const uint32_t *end = r->words + m->input_count;
    struct sl_inst *inst = m->code.items + m->code.count;

    for (; word < end && (*word & 0xFFFF) < SL_DENSE_OPS; word += *word >> 16) {
        const struct sl_op_info *info = &sl_ops[*word & 0xFFFF];
        const uint32_t count = (*word >> 16) - ARGS;
        uint32_t flags = info->flags;
        if (*word >> 16 < ARGS + (uint32_t)info->least_args || !(info->layout & SL_HAS_TYPE))
            break;
        if (info->op == SpvOpExtInst && word[ARGS + SL_EXT_SET] == m->glsl_set &&
            word[ARGS + SL_EXT_OP] - 1 < GLSLstd450Count - 1) {
            const struct sl_glsl_info *glsl = &sl_glsl_ops[word[ARGS + SL_EXT_OP]];
            flags = count == SL_EXT_FIRST + (uint32_t)glsl->operands ? glsl->flags : 0;
        }
        if (!(flags & (SL_STABLE | SL_DERIVATIVE)) && (info->op != SpvOpLoad || count != 1))
            break;
        const struct sl_inst *type = word[TYPE] < r->bound ? ids[word[TYPE]].def : NULL;
        if (!type || !(type->flags & SL_TYPE) || word[ID] - 1 >= r->bound - 1 || ids[word[ID]].def)
            break;
        *inst = (struct sl_inst){
            .args = word + ARGS,
            .type = word[TYPE],
            .id = word[ID],
            .literals = info->literals,
            .line = r->line_index,
            .op = info->op,
            .count = (uint16_t)count,
            .flags = (uint16_t)(flags | SL_LOCAL | (type->flags & (SL_PLAIN | SL_OVERLAID))),
            .leaves = type->leaves};
        if (!are_usable(r, ids, inst))
            break;
        ids[inst->id].def = inst;
        inst++;
    }
    m->code.count = sl_index(m, inst);
    r->at = (size_t)(word - r->words);
}
