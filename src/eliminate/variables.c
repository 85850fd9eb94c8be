/* Remove the inputs and outputs that are wholly dead.
 *
 * An input goes when the code no longer names it. An output goes when nothing
 * demands it and no consumer still declares it; if its own stage reads it back
 * it becomes private memory, unless invocations share it or it is a large array,
 * which has crashed drivers there. Vertex inputs, fragment outputs, open ends and the
 * built-ins whose mere listing changes the shading rate stay.
 */
#include "eliminate/eliminate.h"

#include "analyze/roots.h"
#include "edit/variables.h"

static bool is_declared_downstream(const struct sl_stage *stage, const struct sl_variable *output)
{
    const struct sl_slot *slots = sl_slots_of(stage->sides[SL_OUTPUTS], output);
    for (uint32_t i = 0; i < output->slot_count; i++) {
        if (stage->demands.absent_consumer &&
            sl_absent_consumer_has(stage->demands.absent_consumer, &slots[i], false))
            return true;
        sl_for_each_value (struct sl_stage *partner, stage->facing[SL_OUTPUTS].partners)
            if (sl_facing_slot(partner->sides[SL_INPUTS], &slots[i]))
                return true;
    }
    return false;
}

static bool output_may_go(const struct sl_stage *stage, const struct sl_variable *output)
{
    if (output->gone || output->is_frozen || sl_any(output->live) ||
        sl_passage_of(stage->m, SL_OUTPUTS) == SL_ATTACHMENTS)
        return false;
    /* An absent consumer may declare a block of built-ins without reading it. */
    if (output->is_builtin)
        return !stage->demands.absent_consumer || stage->demands.rasterizes;
    return output->slot_count && !is_declared_downstream(stage, output);
}

static bool shorten_attribute(struct sl_module *m, const struct sl_variable *input)
{
    const struct sl_inst *type = sl_def(m, input->type);
    if (type->op != SpvOpTypeArray || (type->flags & SL_OVERLAID) || input->use.escapes ||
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

static void drop_inputs(struct sl_stage *stage)
{
    const struct sl_interface *inputs = stage->sides[SL_INPUTS];
    bool shortened = false;
    for (uint32_t v = 0; v < inputs->variables.count; v++) {
        struct sl_variable *input = &inputs->variables.items[v];
        const bool may_go = sl_input_may_go(stage, v);
        const bool may_shrink = sl_is_attribute(stage, input) && !input->gone &&
                                (stage->flags & SPVLINK_PRUNE_ATTRIBUTES);
        if (may_go || may_shrink)
            sl_ensure_scanned(stage);
        if (may_go && !input->use.referenced)
            sl_drop_variable(stage->m, input);
        else if (may_shrink)
            shortened |= shorten_attribute(stage->m, input);
    }
    if (shortened)
        sl_remap_side(stage, SL_INPUTS);
}

bool sl_drop_variables(struct sl_view *view)
{
    struct sl_module *m = view->m;
    struct sl_stage *stage = view->stage;
    const struct sl_interface *outputs = stage->sides[SL_OUTPUTS];
    if (stage->flags & SPVLINK_PRESERVE_INTERFACE)
        return false;
    drop_inputs(stage);
    unsigned preserved = SL_NEEDS | SL_USES;

    sl_for_each (struct sl_variable *output, outputs->variables) {
        if (!output_may_go(stage, output))
            continue;
        const sl_use_list uses = sl_ensure_scanned(stage);
        if (!output->use.referenced) {
            sl_drop_variable(m, output);
        } else if (!sl_kind_has(stage->m, SL_SHARES_OUTPUTS) && sl_can_make_private(m, output)) {
            sl_make_private(m, output, &uses);
            /* Under -O there is more to be done with private memory. */
            preserved = stage->flags & SPVLINK_OPTIMIZE ? 0 : SL_NEEDS;
        }
    }
    return sl_progress(view, sl_has_changed(view), preserved);
}
