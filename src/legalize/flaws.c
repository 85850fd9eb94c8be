#include "legalize/flaws.h"

#include "legalize/legalize.h"

enum { GATHER_COMPONENT = 2 };

static const struct sl_flaw none = {SL_NO_FLAW, 0};

static struct sl_flaw flaw_if(bool condition, enum sl_flaw_kind kind, uint32_t culprit)
{
    return condition ? (struct sl_flaw){kind, culprit} : none;
}

uint32_t sl_image_mask_at(const struct sl_inst *inst)
{
    const bool takes_mask =
        (inst->op >= SpvOpImageSampleImplicitLod && inst->op <= SpvOpImageWrite) ||
        (inst->op >= SpvOpImageSparseSampleImplicitLod && inst->op <= SpvOpImageSparseDrefGather) ||
        inst->op == SpvOpImageSparseRead;
    const uint32_t at = takes_mask ? sl_lowest_bit(sl_op_info(inst->op)->literals) : SL_NONE;
    return at < inst->count ? at : SL_NONE;
}

uint32_t sl_image_operand_at(const struct sl_inst *inst, uint32_t bit)
{
    uint32_t at = sl_image_mask_at(inst);
    const uint32_t mask = sl_arg(inst, at);
    if (!(mask & bit))
        return SL_NONE;
    for (uint32_t lower = 1; lower < bit; lower *= 2)
        at += !(mask & lower) ? 0 : lower == SpvImageOperandsGradMask ? 2 : 1;
    return at + 1 < inst->count ? at + 1 : SL_NONE;
}

bool sl_is_fixed(const struct sl_inst *value)
{
    return (value->flags & SL_CONSTANT) ||
           (value->op >= SpvOpSpecConstantTrue && value->op <= SpvOpSpecConstantOp);
}

static struct sl_flaw flaw_of_image_operands(const struct sl_module *m, const struct sl_inst *inst)
{
    const bool takes_component = inst->op == SpvOpImageGather || inst->op == SpvOpImageSparseGather;
    const bool gathers = takes_component || inst->op == SpvOpImageDrefGather ||
                         inst->op == SpvOpImageSparseDrefGather;
    const uint32_t offset = sl_image_operand_at(inst, SpvImageOperandsOffsetMask);
    if (offset != SL_NONE && !gathers)
        return (struct sl_flaw){SL_VARYING_OFFSET, inst->args[offset]};

    const uint32_t constants[] = {sl_image_operand_at(inst, SpvImageOperandsConstOffsetMask),
                                  sl_image_operand_at(inst, SpvImageOperandsConstOffsetsMask),
                                  takes_component ? GATHER_COMPONENT : SL_NONE};
    for (size_t i = 0; i < SL_COUNT(constants); i++)
        if (constants[i] != SL_NONE && !sl_is_fixed(sl_arg_def(m, inst, constants[i])))
            return (struct sl_flaw){SL_VARYING_OFFSET, inst->args[constants[i]]};
    return none;
}

static bool has_inner_arrays(const struct sl_module *m, const struct sl_inst *type)
{
    return sl_is_array(type) && sl_is_array(sl_part_type(m, type, 0));
}

static struct sl_flaw flaw_of_parameter(const struct sl_module *m, const bool *holders,
                                        const struct sl_inst *inst)
{
    const struct sl_inst *pointee = sl_pointee(m, inst);
    const uint32_t storage = sl_storage_of(m, inst);
    switch (storage) {
    case SL_NONE:
        return flaw_if(holders[inst->type] && sl_is_aggregate(sl_type_of(m, inst)),
                       SL_HELD_RESOURCE, inst->id);
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        return flaw_if(holders[pointee->id], SL_HELD_RESOURCE, inst->id);
    case SpvStorageClassUniformConstant:
        return flaw_if(has_inner_arrays(m, pointee), SL_WRONG_POINTER, inst->id);
    case SpvStorageClassWorkgroup:
    case SpvStorageClassShaderRecordBufferKHR:
        return none;
    default:
        return flaw_if(!sl_allows_pointer_values(m, storage), SL_WRONG_POINTER, inst->id);
    }
}

/* A pointer that is passed has to be a whole variable, of the parameter's own type. */
static struct sl_flaw flaw_of_call(const struct sl_module *m, const struct sl_inst *call)
{
    const struct sl_inst *signature = sl_arg_def(m, sl_arg_def(m, call, 0), 1);
    for (uint32_t at = 1; at < call->count; at++) {
        const struct sl_inst *argument = sl_arg_def(m, call, at);
        const uint32_t storage = sl_storage_of(m, argument);
        const bool may_be_passed = storage == SL_NONE || argument->op == SpvOpVariable ||
                                   argument->op == SpvOpFunctionParameter ||
                                   storage == SpvStorageClassUniformConstant ||
                                   sl_allows_pointer_values(m, storage);
        if (!may_be_passed || argument->type != sl_arg(signature, at))
            return (struct sl_flaw){SL_WRONG_POINTER, argument->id};
    }
    return none;
}

static bool is_unsized(const struct sl_module *m, const struct sl_inst *type)
{
    while (type->op == SpvOpTypeStruct && type->count)
        type = sl_arg_def(m, type, type->count - 1U);
    return type->op == SpvOpTypeRuntimeArray;
}

static struct sl_flaw flaw_of_access(const struct sl_module *m, const bool *holders,
                                     const struct sl_inst *inst)
{
    const struct sl_inst *pointer = sl_arg_def(m, inst, 0);
    const struct sl_inst *type = sl_pointee(m, pointer);
    if (!type->id)
        return none;
    if (holders[type->id] && (inst->op != SpvOpLoad || sl_is_aggregate(type) ||
                              sl_is_own_storage(sl_storage_of(m, pointer))))
        return (struct sl_flaw){SL_HELD_RESOURCE, pointer->id};
    if (is_unsized(m, type))
        return (struct sl_flaw){SL_LOADS_UNSIZED, pointer->id};
    const uint32_t moved = inst->op == SpvOpLoad    ? inst->type
                           : inst->op == SpvOpStore ? sl_arg_def(m, inst, SL_STORE_VALUE)->type
                                                    : sl_pointee(m, sl_arg_def(m, inst, 1))->id;
    return flaw_if(moved && moved != type->id, SL_WRONG_POINTER, pointer->id);
}

static struct sl_flaw flaw_of_chain(const struct sl_module *m, const struct sl_stage *stage,
                                    const struct sl_inst *chain)
{
    const struct sl_inst *base = sl_arg_def(m, chain, 0);
    if (stage && sl_is_booth(stage, base))
        return (struct sl_flaw){SL_UNKNOWN_TAG, sl_arg(chain, SL_BOOTH_TAG)};
    if (sl_is_bound(base) && has_inner_arrays(m, sl_pointee(m, base)))
        return (struct sl_flaw){SL_WRONG_POINTER, base->id};
    return flaw_if(sl_storage_of(m, base) != sl_storage_of(m, chain), SL_WRONG_POINTER, base->id);
}

static struct sl_flaw flaw_of_other(const struct sl_module *m, const struct sl_inst *inst)
{
    if (sl_is_interpolation(m, inst))
        return flaw_if(sl_storage_of(m, sl_arg_def(m, inst, SL_EXT_FIRST)) != SpvStorageClassInput,
                       SL_NOT_AN_INPUT, sl_arg(inst, SL_EXT_FIRST));
    if ((inst->op >= SpvOpAtomicLoad && inst->op <= SpvOpAtomicXor) ||
        inst->op == SpvOpAtomicFAddEXT || inst->op == SpvOpAtomicFMinEXT ||
        inst->op == SpvOpAtomicFMaxEXT)
        return flaw_if(sl_is_own_storage(sl_storage_of(m, sl_arg_def(m, inst, 0))), SL_LOCAL_ATOMIC,
                       inst->args[0]);
    return flaw_of_image_operands(m, inst);
}

struct sl_flaw sl_flaw_of(const struct sl_module *m, const struct sl_stage *stage,
                          const bool *holders, const struct sl_inst *inst)
{
    switch (inst->op) {
    case SpvOpVariable:
        return flaw_if(holders[sl_pointee(m, inst)->id], SL_HELD_RESOURCE, inst->id);
    case SpvOpImageTexelPointer:
        return flaw_if(sl_is_own_storage(sl_storage_of(m, sl_arg_def(m, inst, 0))),
                       SL_HELD_RESOURCE, inst->args[0]);
    case SpvOpFunction:
    case SpvOpUndef:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCompositeConstruct:
        return flaw_if(holders[inst->type], SL_HELD_RESOURCE, inst->id);
    case SpvOpFunctionParameter:
        return flaw_of_parameter(m, holders, inst);
    case SpvOpFunctionCall:
        return flaw_of_call(m, inst);
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
        return flaw_of_access(m, holders, inst);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return flaw_of_chain(m, stage, inst);
    case SpvOpCopyObject:
        return flaw_if(sl_arg_def(m, inst, 0)->type != inst->type, SL_WRONG_POINTER, inst->args[0]);
    case SpvOpBeginInvocationInterlockEXT:
    case SpvOpEndInvocationInterlockEXT:
        return (struct sl_flaw){SL_INTERLOCK, 0};
    default:
        return flaw_of_other(m, inst);
    }
}

bool sl_has_unbindable_type(const struct sl_module *m, const bool *holders,
                            const struct sl_inst *variable)
{
    const struct sl_inst *type = sl_pointee(m, variable);
    const struct sl_inst *element = sl_without_arrays(m, type);
    return sl_is_bound(variable) &&
           (has_inner_arrays(m, type) || (element->op == SpvOpTypeStruct && holders[element->id]));
}

bool sl_lacks_binding(const struct sl_module *m, const struct sl_inst *variable)
{
    return sl_is_bound(variable) && !sl_has_decoration(m, variable->id, SpvDecorationBuiltIn) &&
           (!sl_has_decoration(m, variable->id, SpvDecorationBinding) ||
            !sl_has_decoration(m, variable->id, SpvDecorationDescriptorSet));
}

static bool is_flawed_global(const struct sl_module *m, const bool *holders,
                             const struct sl_inst *inst)
{
    if (inst->op == SpvOpVariable && inst->args[SL_STORAGE] == SpvStorageClassPrivate)
        return holders[sl_pointee(m, inst)->id];
    return (inst->op == SpvOpTypeStruct && holders[inst->id]) ||
           sl_has_unbindable_type(m, holders, inst) || sl_lacks_binding(m, inst);
}

bool sl_has_flaws(const struct sl_module *m)
{
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const bool *holders = sl_find_holders(m);
    bool found = false;
    for (uint32_t i = 0; i < m->globals.count && !found; i++)
        found = is_flawed_global(m, holders, m->globals.items[i]);
    for (uint32_t i = 0; i < m->code.count && !found; i++)
        found = sl_flaw_of(m, NULL, holders, &m->code.items[i]).kind != SL_NO_FLAW;
    sl_rewind(&m->context->scratch, mark);
    return found;
}

bool sl_has_open_flaws(const struct sl_stage *stage)
{
    const struct sl_module *m = stage->m;
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const bool *holders = sl_find_holders(m);
    bool found = false;
    for (uint32_t i = 0; i < m->code.count && !found; i++) {
        const enum sl_flaw_kind kind = sl_flaw_of(m, stage, holders, &m->code.items[i]).kind;
        found = kind != SL_NO_FLAW && kind != SL_INTERLOCK;
    }
    sl_rewind(&m->context->scratch, mark);
    return found;
}
