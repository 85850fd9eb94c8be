#include "edit/variables.h"

enum { LARGEST_PRIVATE_ARRAY = 16 }; /* in scalars */

void sl_drop_variable(struct sl_module *m, struct sl_variable *variable)
{
    sl_unlist(m, variable->id);
    sl_kill(m, sl_def(m, variable->id));
    variable->gone = true;
}

/* A block's decorations can go only if no other variable relies on them. */
static bool has_own_type(const struct sl_module *m, const struct sl_variable *output)
{
    const struct sl_inst *type = sl_without_arrays(m, sl_def(m, output->type));
    for (uint32_t i = 0; sl_has_decoration(m, type->id, SpvDecorationBlock) && i < m->globals.count;
         i++) {
        const struct sl_inst *other = m->globals.items[i];
        if (other->op == SpvOpVariable && other->id != output->id &&
            sl_without_arrays(m, sl_pointee(m, other)) == type)
            return false;
    }
    return true;
}

static bool has_large_array(const struct sl_module *m, const struct sl_inst *type)
{
    if (type->leaves <= LARGEST_PRIVATE_ARRAY && !(type->flags & SL_OVERLAID))
        return false;
    for (uint32_t i = 0; type->op == SpvOpTypeStruct && i < type->count; i++)
        if (has_large_array(m, sl_part_type(m, type, i)))
            return true;
    return type->op == SpvOpTypeArray;
}

bool sl_can_make_private(const struct sl_module *m, const struct sl_variable *output)
{
    return !output->use.escapes && (sl_def(m, output->type)->flags & SL_PLAIN) &&
           !has_large_array(m, sl_def(m, output->type)) && has_own_type(m, output);
}

void sl_make_private(struct sl_module *m, struct sl_variable *output, const sl_use_list *uses)
{
    const uint32_t block = sl_without_arrays(m, sl_def(m, output->type))->id;
    if (sl_has_decoration(m, block, SpvDecorationBlock))
        sl_remove_decorations(m, block);
    sl_remove_decorations(m, output->id);
    if (output->qualifiers & SL_RELAXED && sl_def(m, block)->op != SpvOpTypeStruct)
        sl_decorate(m, output->id, SpvDecorationRelaxedPrecision, SL_NONE);
    sl_redeclare(m, output->id, SpvStorageClassPrivate, output->type);
    if (m->version < SL_VERSION_1_4)
        sl_unlist(m, output->id);

    sl_for_each (const struct sl_use *use, *uses) {
        struct sl_inst *inst = use->inst;
        if (use->variable == output && sl_is_chain(inst))
            sl_set_storage(m, inst, SpvStorageClassPrivate);
    }
    output->gone = true;
}
