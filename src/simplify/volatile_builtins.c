/* Make reads of HelperInvocation volatile in a SPIR-V 1.6 fragment stage.
 *
 * Vulkan requires that (VUIDs 04678 and 04679), since demotion changes it. The
 * other built-ins under that rule belong to ray-tracing stages. The Vulkan
 * memory model forbids the decoration, so there each load gets the operand.
 */
#include "simplify/simplify.h"

static bool mark_loads(struct sl_module *m, uint32_t variable)
{
    sl_for_each_inst (inst, m) {
        if (inst->op != SpvOpLoad || sl_base_of(m, inst->args[0])->id != variable ||
            (sl_arg(inst, 1) & SpvMemoryAccessVolatileMask))
            continue;
        if (inst->count == 1)
            sl_rewrite(m, inst, SpvOpLoad, SL_ARGS(inst->args[0], 0));
        else
            sl_rewrite(m, inst, SpvOpLoad, inst->args, inst->count);
        sl_set_operand(m, inst, 1, inst->args[1] | SpvMemoryAccessVolatileMask);
    }
    return sl_commit(m);
}

bool sl_mark_volatile_builtins(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const struct sl_interface *inputs = view->stage->sides[SL_INPUTS];
    bool changed = false;
    for (uint32_t i = 0; m->version >= SL_VERSION_1_6 && i < inputs->builtins.count; i++) {
        const struct sl_builtin *builtin = &inputs->builtins.items[i];
        const struct sl_variable *variable = &inputs->variables.items[builtin->variable];
        if (builtin->builtin != SpvBuiltInHelperInvocation || variable->gone)
            continue;
        if (sl_has_capability(m, SpvCapabilityVulkanMemoryModel)) {
            changed |= mark_loads(m, variable->id);
        } else if (!sl_has_decoration(m, variable->id, SpvDecorationVolatile)) {
            sl_decorate(m, variable->id, SpvDecorationVolatile, SL_NONE);
            changed = m->has_volatile = true;
        }
    }
    return changed;
}
