/* Remove the inputs and outputs that are wholly dead.
 *
 * An input goes when the code no longer names it. An output goes when nothing
 * demands it and no consumer still declares it; if its own stage reads it back
 * it becomes private memory, unless invocations share it or it is a large array,
 * which has crashed drivers there. Vertex inputs, fragment outputs, open ends and the
 * built-ins whose mere listing changes the shading rate stay.
 */
#include "eliminate/eliminate.h"

#include "ir/notes.h"
#include "ir/types.h"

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
    return !output->use.pinned && (sl_def(m, output->type)->flags & SL_PLAIN) &&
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

    for (uint32_t i = 0; i < uses->count; i++) {
        struct sl_inst *inst = uses->items[i].inst;
        if (uses->items[i].variable == output && sl_is_chain(inst))
            inst->type = sl_pointer_type(m, SpvStorageClassPrivate, sl_pointee(m, inst)->id);
    }
    output->gone = true;
}

static bool sets_shading_rate(const struct sl_interface *inputs, uint32_t v)
{
    for (uint32_t i = 0; i < inputs->builtins.count; i++) {
        const struct sl_builtin *builtin = &inputs->builtins.items[i];
        if (builtin->variable == v &&
            (builtin->builtin == SpvBuiltInSampleId ||
             builtin->builtin == SpvBuiltInSamplePosition ||
             builtin->builtin == SpvBuiltInSampleMask || (builtin->qualifiers & SL_SAMPLE)))
            return true;
    }
    return false;
}

static bool is_attribute(const struct sl_stage *stage, const struct sl_variable *input)
{
    return stage->m->stage == SPVLINK_STAGE_VERTEX && !input->is_builtin;
}

static bool input_may_go(const struct sl_stage *stage, uint32_t v)
{
    const struct sl_interface *inputs = stage->sides[SL_INPUTS];
    const struct sl_variable *input = &inputs->variables.items[v];
    if (input->gone || input->held || sl_any(input->live) || stage->open[SL_INPUTS])
        return false;
    if (is_attribute(stage, input))
        return stage->flags & SPVLINK_PRUNE_ATTRIBUTES;
    return input->is_builtin ? !sets_shading_rate(inputs, v) : input->slot_count > 0;
}

static bool is_declared_downstream(const struct sl_stage *stage, const struct sl_variable *output)
{
    const struct sl_slot *slots = sl_slots_of(stage->sides[SL_OUTPUTS], output);
    for (uint32_t i = 0; i < output->slot_count; i++) {
        if (stage->absent_consumer &&
            sl_absent_consumer_has(stage->absent_consumer, &slots[i], false))
            return true;
        for (uint32_t c = 0; c < stage->partners[SL_OUTPUTS].count; c++)
            if (sl_facing_slot(stage->partners[SL_OUTPUTS].items[c]->sides[SL_INPUTS], &slots[i]))
                return true;
    }
    return false;
}

static bool output_may_go(const struct sl_stage *stage, const struct sl_variable *output)
{
    if (output->gone || output->held || sl_any(output->live) ||
        stage->m->stage == SPVLINK_STAGE_FRAGMENT)
        return false;
    /* An absent consumer may declare a block of built-ins without reading it. */
    if (output->is_builtin)
        return !stage->absent_consumer || stage->rasterizes;
    return output->slot_count && !is_declared_downstream(stage, output);
}

static bool shorten_attribute(struct sl_module *m, const struct sl_variable *input)
{
    const struct sl_inst *type = sl_def(m, input->type);
    if (type->op != SpvOpTypeArray || (type->flags & SL_OVERLAID) || input->use.pinned ||
        input->use.as_whole)
        return false;
    const struct sl_inst *element = sl_part_type(m, type, 0);
    uint32_t length = 1;
    while (sl_any(sl_down(input->use.touched, length * element->leaves)))
        length++;
    if (length >= sl_part_count(m, type))
        return false;
    const uint32_t length_id = sl_index_constant(m, length);
    sl_redeclare(m, input->id, SpvStorageClassInput,
                 sl_intern(m, SpvOpTypeArray, 0, SL_ARGS(element->id, length_id)));
    return true;
}

static bool drop_inputs(struct sl_stage *stage)
{
    const struct sl_interface *inputs = stage->sides[SL_INPUTS];
    bool changed = false;
    bool shortened = false;
    for (uint32_t v = 0; v < inputs->variables.count; v++) {
        struct sl_variable *input = &inputs->variables.items[v];
        const bool may_go = input_may_go(stage, v);
        const bool may_shrink =
            is_attribute(stage, input) && !input->gone && (stage->flags & SPVLINK_PRUNE_ATTRIBUTES);
        if (may_go || may_shrink)
            sl_ensure_scanned(stage);
        if (may_go && !input->use.referenced) {
            sl_drop_variable(stage->m, input);
            changed = true;
        } else if (may_shrink) {
            shortened |= shorten_attribute(stage->m, input);
        }
    }
    if (shortened)
        sl_remap_side(stage, SL_INPUTS);
    return changed || shortened;
}

bool sl_drop_variables(struct sl_view *view)
{
    struct sl_module *m = view->m;
    struct sl_stage *stage = view->stage;
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    bool changed = drop_inputs(stage);
    sl_use_list uses = {0};

    for (uint32_t v = 0; v < outputs->variables.count; v++) {
        struct sl_variable *output = &outputs->variables.items[v];
        if (!output_may_go(stage, output))
            continue;
        sl_ensure_scanned(stage);
        if (!output->use.referenced) {
            sl_drop_variable(m, output);
        } else if (!sl_shares_outputs(stage) && sl_can_make_private(m, output)) {
            if (!uses.items)
                uses = sl_scan_uses(stage);
            sl_make_private(m, output, &uses);
            stage->analyzed &= !(stage->flags & SPVLINK_OPTIMIZE);
        }
        changed |= output->gone;
    }
    return changed;
}
