#include "analyze/roots.h"

#include "ir/notes.h"

bool sl_is_resource(const struct sl_inst *variable)
{
    switch (variable->args[SL_STORAGE]) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassAtomicCounter:
        return true;
    default:
        return false;
    }
}

bool sl_is_ray_data(uint32_t storage)
{
    return storage == SpvStorageClassCallableDataKHR ||
           storage == SpvStorageClassIncomingCallableDataKHR ||
           storage == SpvStorageClassRayPayloadKHR || storage == SpvStorageClassHitAttributeKHR ||
           storage == SpvStorageClassIncomingRayPayloadKHR ||
           storage == SpvStorageClassShaderRecordBufferKHR;
}

bool sl_is_root(const struct sl_module *m, const struct sl_inst *inst, uint32_t flags)
{
    switch (inst->op) {
    case SpvOpVariable:
    case SL_OP_UNTYPED_VARIABLE:
        /* Before SPIR-V 1.4 no entry point lists ray data, and a trace names it by location. */
        return sl_is_resource(inst)
                   ? !(flags & SPVLINK_PRUNE_BINDINGS)
                   : m->version < SL_VERSION_1_4 && sl_is_ray_data(inst->args[SL_STORAGE]);
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        return !(flags & SPVLINK_PRUNE_SPEC_CONSTANTS) &&
               sl_has_decoration(m, inst->id, SpvDecorationSpecId);
    case SpvOpExtInst:
    case SL_OP_EXT_INST_FORWARD: {
        const uint32_t op = inst->args[SL_EXT_OP];
        return !(inst->flags & SL_DEBUG) || op == SL_DEBUG_OP_UNIT ||
               (op > SL_DEBUG_OP_EXPRESSION && op != SL_DEBUG_OP_TYPE_MATRIX);
    }
    default:
        return inst->leaves == 3 && inst->type && sl_kind_has(m, SL_HAS_WORKGROUP) &&
               sl_has_decoration(m, inst->id, SpvDecorationBuiltIn);
    }
}

static bool sets_shading_rate(const struct sl_interface *inputs, uint32_t v)
{
    sl_for_each (const struct sl_builtin *builtin, inputs->builtins)
        if (builtin->variable == v &&
            (builtin->builtin == SpvBuiltInSampleId ||
             builtin->builtin == SpvBuiltInSamplePosition ||
             builtin->builtin == SpvBuiltInSampleMask || (builtin->qualifiers & SL_SAMPLE)))
            return true;
    return false;
}

bool sl_input_may_go(const struct sl_stage *stage, uint32_t v)
{
    const struct sl_interface *inputs = stage->sides[SL_INPUTS];
    const struct sl_variable *input = &inputs->variables.items[v];
    if (input->gone || input->is_frozen || sl_any(input->live) || stage->facing[SL_INPUTS].is_open)
        return false;
    if (sl_is_attribute(stage, input))
        return stage->flags & SPVLINK_PRUNE_ATTRIBUTES;
    return input->is_builtin ? !sets_shading_rate(inputs, v) : input->slot_count > 0;
}
