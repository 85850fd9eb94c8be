/* Drop what is there only for tools: debug information, reflection, and non-semantic instructions.
 *
 * None has a meaning, and only instructions that go with it may use its results, so this is right
 * even for a module that is otherwise not understood. A string stays if any word of an instruction
 * that stays could name it.
 */
#include "words/listing.h"

static bool is_debug_set(const struct sl_inst *import)
{
    return sl_string_starts(import, "NonSemantic.Shader.DebugInfo.") ||
           sl_string_starts(import, "OpenCL.DebugInfo.") || sl_string_starts(import, "DebugInfo");
}

/* A member's decoration has one operand more before its kind. */
static bool is_reflection(const struct sl_inst *note)
{
    const uint32_t kind = sl_arg(note, note->op == SpvOpMemberDecorateString ? 2 : 1);
    return kind == SpvDecorationUserSemantic || kind == SpvDecorationUserTypeGOOGLE ||
           kind == SpvDecorationCounterBuffer;
}

/* The flags of which any removes the instruction. */
static uint32_t removed_by(const struct sl_listing *listing, const struct sl_inst *inst)
{
    switch (inst->op) {
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpLine:
    case SpvOpNoLine:
        return SPVLINK_STRIP_DEBUG;
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case SpvOpDecorateId:
        return is_reflection(inst) ? SPVLINK_STRIP_REFLECT : 0;
    case SpvOpExtension:
        return sl_string_starts(inst, "SPV_GOOGLE_hlsl_functionality1") ||
                       sl_string_starts(inst, "SPV_GOOGLE_user_type")
                   ? SPVLINK_STRIP_REFLECT
                   : 0;
    case SpvOpExtInstImport:
        return (is_debug_set(inst) ? SPVLINK_STRIP_DEBUG : 0) |
               (sl_string_starts(inst, "NonSemantic.") ? SPVLINK_STRIP_NONSEMANTIC : 0);
    case SpvOpExtInst:
    case SL_OP_EXT_INST_FORWARD: {
        const struct sl_listed *set = sl_listed_def(listing, sl_arg(inst, SL_EXT_SET));
        return set ? set->mark : 0;
    }
    default:
        return 0;
    }
}

static bool may_name_strings(const struct sl_inst *inst)
{
    return inst->op == SpvOpExtInst || inst->op == SL_OP_EXT_INST_FORWARD ||
           sl_op_info(inst->op)->section == SL_UNKNOWN_OP;
}

static void drop_strings(const struct sl_listing *listing)
{
    sl_for_each (struct sl_listed *item, *listing)
        item->mark = 0;
    sl_for_each (struct sl_listed *item, *listing) {
        const struct sl_inst *inst = &item->inst;
        for (uint32_t at = sl_first_operand(inst); may_name_strings(inst) && at < inst->count;
             at++) {
            struct sl_listed *named = sl_listed_def(listing, inst->args[at]);
            if (named)
                named->mark = 1;
        }
    }
    sl_for_each (struct sl_listed *item, *listing)
        if (item->inst.op == SpvOpString && !item->mark)
            item->inst.op = SpvOpNop;
}

static bool is_orphan(const struct sl_listing *listing, const struct sl_inst *inst)
{
    if (sl_op_info(inst->op)->section != SL_NOTE)
        return false;
    const struct sl_listed *target = sl_listed_def(listing, sl_arg(inst, 0));
    return target && target->inst.op == SpvOpNop;
}

/* Drops the names of what went, and the extensions that nothing needs any more. */
static void tidy(const struct sl_listing *listing)
{
    bool has_sets = false;
    bool has_forward_references = false;
    bool has_string_decorations = false;
    sl_for_each (struct sl_listed *item, *listing) {
        struct sl_inst *inst = &item->inst;
        if (is_orphan(listing, inst))
            inst->op = SpvOpNop;
        has_sets |= inst->op == SpvOpExtInstImport && sl_string_starts(inst, "NonSemantic.");
        has_forward_references |= inst->op == SL_OP_EXT_INST_FORWARD;
        has_string_decorations |=
            inst->op == SpvOpDecorateString || inst->op == SpvOpMemberDecorateString;
    }
    sl_for_each (struct sl_listed *item, *listing) {
        struct sl_inst *inst = &item->inst;
        if (inst->op == SpvOpExtension &&
            ((!has_sets && sl_string_starts(inst, "SPV_KHR_non_semantic_info")) ||
             (!has_string_decorations && sl_string_starts(inst, "SPV_GOOGLE_decorate_string")) ||
             (!has_forward_references &&
              sl_string_starts(inst, "SPV_KHR_relaxed_extended_instruction"))))
            inst->op = SpvOpNop;
    }
}

void sl_strip_words(struct sl_arena *scratch, struct sl_binary *binary, uint32_t flags)
{
    const struct sl_listing listing = sl_list_binary(scratch, binary);
    if (flags & SPVLINK_STRIP_NONSEMANTIC)
        flags |= SPVLINK_STRIP_REFLECT;
    sl_for_each (struct sl_listed *item, listing) {
        item->mark = removed_by(&listing, &item->inst);
        if (item->mark & flags)
            item->inst.op = SpvOpNop;
    }
    if (flags & SPVLINK_STRIP_DEBUG)
        drop_strings(&listing);
    tidy(&listing);
    sl_store_listing(&listing);
}
