/* Drop the capabilities and extensions that nothing in the module needs any more.
 *
 * Only those in sl_droppable_capabilities are considered: the grammar states
 * their uses, or this file does. One stays if it implies another that is needed
 * and not declared itself.
 */
#include "eliminate/eliminate.h"

static uint64_t bit_of(uint32_t capability)
{
    for (size_t i = 0; i < sl_droppable_capability_count; i++)
        if (sl_droppable_capabilities[i].value == capability)
            return UINT64_C(1) << i;
    return 0;
}

static uint64_t bits_of(const uint32_t *capabilities, uint32_t count)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < count; i++)
        bits |= bit_of(capabilities[i]);
    return bits;
}

#define CAPABILITIES(...) bits_of(SL_ARGS(__VA_ARGS__))

/* An unknown value may need anything. */
static uint64_t enumerant_needs(const struct sl_enumeration *enumeration, uint32_t value)
{
    const struct sl_enumerant *known = sl_find_enumerant(enumeration, value);
    return known ? sl_capability_sets[known->needs] : UINT64_MAX;
}

static uint64_t number_needs(const struct sl_inst *type)
{
    const bool is_float = type->op == SpvOpTypeFloat;
    switch (sl_width(type)) {
    case 8:
        return CAPABILITIES(SpvCapabilityInt8, SpvCapabilityStorageBuffer8BitAccess,
                            SpvCapabilityUniformAndStorageBuffer8BitAccess,
                            SpvCapabilityStoragePushConstant8);
    case 16:
        return CAPABILITIES(is_float ? SpvCapabilityFloat16 : SpvCapabilityInt16,
                            SpvCapabilityStorageBuffer16BitAccess,
                            SpvCapabilityUniformAndStorageBuffer16BitAccess,
                            SpvCapabilityStoragePushConstant16) |
               (type->flags & SL_PLAIN ? 0 : bit_of(SpvCapabilityStorageInputOutput16));
    case 64:
        return bit_of(is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    default:
        return 0;
    }
}

static uint64_t global_needs(const struct sl_module *m)
{
    uint64_t needs = 0;
    bool has_image = false;
    sl_for_each_value (const struct sl_inst *inst, m->globals) {
        needs |= sl_capability_sets[sl_op_info(inst->op)->needs] | number_needs(inst);
        has_image |= inst->op == SpvOpTypeImage;
    }
    if (has_image)
        needs |=
            CAPABILITIES(SpvCapabilitySampled1D, SpvCapabilityImage1D, SpvCapabilitySampledBuffer,
                         SpvCapabilityImageBuffer, SpvCapabilitySampledCubeArray,
                         SpvCapabilityImageCubeArray, SpvCapabilityInputAttachment);
    return needs;
}

static uint64_t subgroup_scope_needs(void)
{
    return CAPABILITIES(SpvCapabilityGroupNonUniform, SpvCapabilitySubgroupBallotKHR,
                        SpvCapabilitySubgroupVoteKHR);
}

static uint64_t decoration_needs(const struct sl_inst *note)
{
    const uint32_t kind = sl_note_kind(note);
    if (kind == SpvDecorationUniformId)
        return subgroup_scope_needs();
    if (kind != SpvDecorationBuiltIn) {
        const struct sl_enumerant *known = sl_find_enumerant(&sl_decorations, kind);
        return known ? sl_capability_sets[known->needs] : 0;
    }
    uint64_t needs = enumerant_needs(&sl_builtins, sl_note_value(note));
    if (sl_note_value(note) == SpvBuiltInPointSize)
        needs |= CAPABILITIES(SpvCapabilityTessellationPointSize, SpvCapabilityGeometryPointSize);
    return needs;
}

/* Names, killed notes and the common decorations. */
static bool plainly_needs_nothing(const struct sl_inst *note)
{
    if (note->op != SpvOpDecorate && note->op != SpvOpMemberDecorate)
        return sl_note_kind(note) == SL_NAME;
    const uint32_t kind = note->args[1 + (note->op == SpvOpMemberDecorate)];
    return (kind < SpvDecorationBuiltIn) |
           (kind - SpvDecorationLocation <= SpvDecorationOffset - SpvDecorationLocation);
}

static uint64_t note_needs(const struct sl_module *m)
{
    uint64_t needs = 0;
    const struct sl_inst *note = m->notes.items;
    for (const struct sl_inst *end = note + m->notes.count; note < end; note++)
        if (!plainly_needs_nothing(note) && sl_arg_def(m, note, 0)->id)
            needs |= decoration_needs(note);
    return needs;
}

static bool takes_image_operands(uint32_t op)
{
    return (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageWrite) ||
           (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather) ||
           op == SpvOpImageSparseRead;
}

/* Scopes are not told from other operands, so any that may be 3 counts. */
static bool may_name_subgroup_scope(const struct sl_module *m, const struct sl_inst *inst)
{
    const struct sl_op_info *info = sl_op_info(inst->op);
    const bool is_access = info->layout & SL_MEMORY_OPERANDS;
    if (is_access ? inst->count <= sl_lowest_bit(info->literals)
                  : (inst->flags & (SL_PURE | SL_DEBUG | SL_FORWARD)) &&
                        inst->op != SpvOpImageRead && inst->op != SpvOpImageSparseRead)
        return false;
    sl_for_each_id (at, inst) {
        const struct sl_inst *operand = sl_arg_def(m, inst, at);
        if (operand->op == SpvOpSpecConstant || operand->op == SpvOpSpecConstantOp ||
            sl_constant_index(m, operand->id) == SpvScopeSubgroup)
            return true;
    }
    return false;
}

static uint64_t dense_op_needs(const struct sl_module *m)
{
    uint64_t needs = 0;
    const bool is_short = m->code.count < SL_DENSE_OPS;
    for (uint32_t at = 0; is_short && at < m->code.count; at++)
        needs |= sl_capability_sets[sl_op_info(m->code.items[at].op)->needs];
    for (uint32_t op = 0; !is_short && op < SL_DENSE_OPS; op++)
        if (sl_count_of(m, op))
            needs |= sl_capability_sets[sl_ops[op].needs];
    return needs;
}

static inline bool may_need_more(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    const bool is_plain_access =
        sl_op_is_in(inst, SpvOpLoad, SpvOpStore) & (inst->count <= 1 + (inst->op == SpvOpStore));
    return (inst->op >= SL_DENSE_OPS) |
           !((inst->flags & (SL_HARMLESS | SL_FORWARD)) | is_plain_access | !inst->count);
}

static uint64_t code_needs(const struct sl_module *m)
{
    uint64_t needs = 0;
    uint32_t image_operands = 0;
    bool interpolates = false;
    bool synchronizes = false;
    sl_for_each_selected (inst, sl_select(m, may_need_more, NULL)) {
        needs |= sl_capability_sets[sl_op_info(inst->op)->needs];
        if (inst->flags & SL_HARMLESS)
            continue;
        if (takes_image_operands(inst->op))
            image_operands |= sl_arg(inst, sl_lowest_bit(sl_op_info(inst->op)->literals));
        interpolates |= sl_is_interpolation(m, inst);
        synchronizes |= may_name_subgroup_scope(m, inst);
    }
    sl_for_each_lane (bit, sl_mask_of(image_operands))
        needs |= enumerant_needs(&sl_image_operands, 1U << bit);
    if (interpolates)
        needs |= bit_of(SpvCapabilityInterpolationFunction);
    return synchronizes ? needs | subgroup_scope_needs() : needs;
}

static uint64_t stage_needs(const struct sl_stage *stage)
{
    const struct sl_module *m = stage->m;
    /* The interfaces of several entry points are not mapped. */
    uint64_t needs = m->entries.count > 1 ? bit_of(SpvCapabilityStorageInputOutput16) : 0;
    sl_for_each (const struct sl_entry *entry, m->entries)
        needs |= enumerant_needs(&sl_execution_models, entry->inst->args[0]);
    sl_for_each_value (struct sl_inst *inst, m->preamble)
        if (inst->op == SpvOpExecutionMode || inst->op == SpvOpExecutionModeId)
            needs |= enumerant_needs(&sl_execution_modes, inst->args[1]);
    for (int side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        const struct sl_interface *interface = stage->sides[side];
        sl_for_each (const struct sl_slot *slot, interface->slots)
            if (sl_scalar_width(slot->scalar) == 16 && !sl_variable_of(interface, slot)->gone)
                needs |= bit_of(SpvCapabilityStorageInputOutput16);
    }
    return needs;
}

static uint64_t implied_by(uint64_t capabilities)
{
    uint64_t implied = 0;
    sl_for_each_lane (bit, sl_mask_of(capabilities))
        implied |= sl_droppable_capabilities[bit].implies;
    return implied;
}

static uint64_t find_unneeded(const struct sl_stage *stage, uint64_t declared)
{
    const struct sl_module *m = stage->m;
    uint64_t needs = stage_needs(stage) | global_needs(m);
    if (declared & ~needs)
        needs |= dense_op_needs(m);
    if (declared & ~needs)
        needs |= note_needs(m);
    if (declared & ~needs)
        needs |= code_needs(m);
    uint64_t unneeded = declared & ~needs;
    const uint64_t provided = (declared & needs) | implied_by(declared & needs);
    sl_for_each_lane (bit, sl_mask_of(declared & ~needs))
        if (sl_droppable_capabilities[bit].implies & needs & ~provided)
            unneeded &= ~(UINT64_C(1) << bit);
    return unneeded;
}

static bool refers_ahead(const sl_inst_list *list)
{
    sl_for_each_value (const struct sl_inst *inst, *list)
        if (inst->op == SL_OP_EXT_INST_FORWARD)
            return true;
    return false;
}

static bool extension_is_unneeded(const struct sl_module *m, const struct sl_inst *extension,
                                  uint64_t dropped, uint64_t staying)
{
    if (sl_string_starts(extension, "SPV_KHR_non_semantic_info")) {
        sl_for_each_value (struct sl_inst *inst, m->preamble)
            if (inst->op == SpvOpExtInstImport && sl_string_starts(inst, "NonSemantic."))
                return false;
        return true;
    }
    if (sl_string_starts(extension, "SPV_KHR_relaxed_extended_instruction"))
        return !refers_ahead(&m->records) && !refers_ahead(&m->globals);
    const struct sl_extension *known =
        dropped ? sl_find_extension(sl_string(&m->context->scratch, extension, 0)) : NULL;
    return known && (known->provides & dropped) &&
           !(known->provides & (staying | implied_by(staying)));
}

bool sl_drop_capabilities(struct sl_view *view)
{
    struct sl_module *m = view->m;
    uint64_t declared = 0;
    sl_for_each_value (const struct sl_inst *inst, m->preamble)
        if (inst->op == SpvOpCapability && inst->args[0] != SpvCapabilityShader)
            declared |= bit_of(inst->args[0]);
    /* Any of them may be what implies Shader. */
    const uint64_t dropped = declared && sl_has_capability(m, SpvCapabilityShader)
                                 ? find_unneeded(view->stage, declared)
                                 : 0;

    sl_for_each_value (struct sl_inst *inst, m->preamble)
        if ((inst->op == SpvOpCapability && dropped && (bit_of(inst->args[0]) & dropped)) ||
            (inst->op == SpvOpExtension &&
             extension_is_unneeded(m, inst, dropped, declared & ~dropped)))
            sl_kill(m, inst);
    return sl_has_changed(view);
}
