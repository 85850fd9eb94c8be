/* Put the real variable in place of a booth, where a ticket can name only one.
 *
 * A path on which the resource was never set is undefined, so it agrees with any. The index may
 * still vary; if it was NonUniform when the ticket was issued, so is what is reached by it now.
 * The caller repairs the pointers' types.
 */
#include "legalize/legalize.h"

#include "ir/motion.h"
#include "legalize/tags.h"

static void redeem(struct sl_module *m, struct sl_inst *chain, const struct sl_inst *variable)
{
    const struct sl_inst *booth = sl_pointee(m, sl_arg_def(m, chain, 0));
    const struct sl_inst *held = sl_part_type(m, sl_part_type(m, booth, 0), 0);
    const bool keeps_index = sl_is_array(sl_pointee(m, variable)) && !sl_is_array(held);
    const uint32_t base = keeps_index ? SL_BOOTH_TAG : SL_BOOTH_INDEX;
    sl_set_operand(m, chain, base, variable->id);
    sl_rewrite(m, chain, chain->op, chain->args + base, chain->count - base);
}

static bool passes_resource_on(const struct sl_module *m, const struct sl_inst *inst)
{
    return sl_is_chain(inst) || inst->op == SpvOpImageTexelPointer ||
           (inst->op != SpvOpFunction && sl_is_handle(m, inst));
}

static void spread_nonuniform(struct sl_module *m, bool *varies)
{
    sl_for_each_inst (inst, m) {
        if (!passes_resource_on(m, inst))
            continue;
        sl_for_each_id (at, inst)
            varies[inst->id] |= varies[inst->args[at]];
        if (varies[inst->id] && !sl_has_decoration(m, inst->id, SpvDecorationNonUniform))
            sl_decorate(m, inst->id, SpvDecorationNonUniform, SL_NONE);
    }
}

bool sl_redeem_tickets(struct sl_view *view)
{
    struct sl_module *m = view->m;
    struct sl_tag_finder *finder = sl_start_tag_finder(m);
    bool *varies = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_inst (inst, m) {
        if (!sl_is_chain(inst) || inst->count < SL_BOOTH_REST ||
            !sl_is_booth(view->stage, sl_arg_def(m, inst, 0)))
            continue;
        const struct sl_tags tags = sl_find_tags(finder, inst->args[SL_BOOTH_TAG]);
        if (!tags.first || tags.second || tags.is_unknown)
            continue;
        const struct sl_inst *variable = sl_def(m, tags.first);
        varies[inst->id] =
            sl_is_array(sl_pointee(m, variable)) &&
            (tags.is_nonuniform || sl_has_decoration(m, inst->id, SpvDecorationNonUniform));
        redeem(m, inst, variable);
    }
    spread_nonuniform(m, varies);
    return sl_commit(m);
}
