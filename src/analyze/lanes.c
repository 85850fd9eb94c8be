#include "analyze/lanes.h"

#include "ir/types.h"

static sl_mask all_of(const struct sl_inst *value)
{
    return sl_first(value->leaves);
}

static sl_mask insert_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                            sl_mask lanes)
{
    const uint32_t first = sl_path_leaf(m, sl_type_of(m, inst), inst->args + SL_INSERT_PATH,
                                        inst->count - (uint32_t)SL_INSERT_PATH);
    if (at == SL_INSERT_OBJECT)
        return sl_down(lanes, first);
    const uint32_t hidden =
        inst->flags & SL_OVERLAID ? 0 : sl_arg_def(m, inst, SL_INSERT_OBJECT)->leaves;
    return sl_without(lanes, sl_range(first, hidden));
}

/* Bit c is set if a lane of column c is. */
static sl_mask columns_of(sl_mask lanes, uint32_t rows)
{
    uint64_t columns = 0;
    for (uint32_t column = 0; column < 4; column++)
        columns |= (uint64_t)sl_any(sl_slice(lanes, column * rows, rows)) << column;
    return sl_mask_of(columns);
}

static sl_mask whole_columns(sl_mask columns, uint32_t rows)
{
    sl_mask lanes = {0, 0};
    sl_for_each_lane (column, columns)
        lanes = sl_or(lanes, sl_range(column * rows, rows));
    return lanes;
}

static uint32_t rows_of(const struct sl_module *m, const struct sl_inst *value)
{
    const struct sl_inst *type = sl_type_of(m, value);
    return type->op == SpvOpTypeMatrix ? sl_part_type(m, type, 0)->leaves : type->leaves;
}

/* A product's rows come from its left operand, and its columns from its right one. */
static sl_mask product_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                             const struct sl_inst *operand, sl_mask lanes)
{
    const uint32_t rows = inst->op == SpvOpVectorTimesMatrix ? 1 : rows_of(m, inst);
    if (at == 0)
        return sl_repeat(sl_overlay(lanes, rows), rows, 4);
    const bool right_is_a_row = inst->op == SpvOpOuterProduct;
    return whole_columns(columns_of(lanes, rows), right_is_a_row ? 1 : rows_of(m, operand));
}

static sl_mask transposed_lanes(const struct sl_module *m, const struct sl_inst *inst,
                                const struct sl_inst *operand, sl_mask lanes)
{
    const uint32_t rows = SL_MAX(rows_of(m, inst), 1);
    sl_mask needed = {0, 0};
    sl_for_each_lane (lane, lanes)
        needed = sl_or(needed, sl_leaf(lane % rows * rows_of(m, operand) + lane / rows));
    return needed;
}

static sl_mask cross_lanes(sl_mask lanes)
{
    const uint64_t twice = (lanes.low & 7) * 9;
    return sl_mask_of(twice >> 1 | twice >> 2);
}

static sl_mask unclipped_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                               const struct sl_inst *operand, sl_mask lanes, uint32_t leaves_before)
{
    switch (inst->op) {
    case SpvOpCompositeExtract:
        return sl_up(lanes,
                     sl_path_leaf(m, sl_type_of(m, operand), inst->args + 1, inst->count - 1U));
    case SpvOpCompositeInsert:
        return insert_lanes(m, inst, at, lanes);
    case SpvOpCompositeConstruct:
        if (inst->flags & SL_OVERLAID)
            return sl_down(lanes, sl_part_leaf(m, sl_type_of(m, inst), at));
        return sl_down(lanes, leaves_before);
    case SpvOpVectorShuffle:
        return sl_mask_of(sl_shuffled_lanes(inst, lanes.low, leaves_before));
    case SpvOpMatrixTimesVector:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct:
        return product_lanes(m, inst, at, operand, lanes);
    case SpvOpTranspose:
        return transposed_lanes(m, inst, operand, lanes);
    case SpvOpBitcast:
    case SpvOpVectorInsertDynamic:
        return operand->leaves == inst->leaves ? lanes : all_of(operand);
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        return sl_overlay(lanes, operand->leaves);
    default:
        break;
    }
    switch (sl_glsl_op(m, inst)) {
    case GLSLstd450Cross:
        return cross_lanes(lanes);
    case GLSLstd450ModfStruct:
    case GLSLstd450FrexpStruct:
        return sl_overlay(lanes, operand->leaves);
    case GLSLstd450FaceForward:
        return at == SL_EXT_FIRST ? lanes : all_of(operand);
    default:
        return all_of(operand);
    }
}

sl_mask sl_operand_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                         const struct sl_inst *operand, sl_mask lanes, uint32_t leaves_before)
{
    if (inst->flags & SL_LANEWISE)
        return operand->leaves == inst->leaves ? lanes : all_of(operand);
    return sl_and(unclipped_lanes(m, inst, at, operand, lanes, leaves_before), all_of(operand));
}

/* A coordinate may be longer than its image needs. 0 if this is no such lookup. */
static uint32_t coordinate_length(const struct sl_module *m, const struct sl_inst *inst)
{
    uint32_t op = inst->op;
    if (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather)
        op -= SpvOpImageSparseSampleImplicitLod - SpvOpImageSampleImplicitLod;
    if (op < SpvOpImageSampleImplicitLod || op > SpvOpImageDrefGather)
        return 0;
    const struct sl_inst *image = sl_type_of(m, sl_arg_def(m, inst, 0));
    if (image->op == SpvOpTypeSampledImage)
        image = sl_arg_def(m, image, 0);
    if (image->op != SpvOpTypeImage || image->args[SL_IMAGE_DIM] > SpvDimCube)
        return 0;
    const bool projects =
        op >= SpvOpImageSampleProjImplicitLod && op <= SpvOpImageSampleProjDrefExplicitLod;
    return SL_MIN(image->args[SL_IMAGE_DIM] + 1, 3) + !!image->args[SL_IMAGE_ARRAYED] + projects;
}

/* The one operand of a division, Modf, Frexp or subgroup operation that may be anything. */
static uint32_t data_operand(const struct sl_inst *inst)
{
    if (inst->op == SpvOpExtInst || (inst->flags & SL_STABLE))
        return sl_first_operand(inst);
    return sl_is_id(inst, 1) ? 1 : 2; /* after the scope, and the kind of reduction */
}

sl_mask sl_guard_lanes(const struct sl_module *m, const struct sl_inst *inst, uint32_t at,
                       const struct sl_inst *operand)
{
    const sl_mask none = {0, 0};
    if (sl_guards_all(inst) || inst->op == SpvOpBranchConditional)
        return all_of(operand);
    if (inst->op == SpvOpStore && (operand->flags & SL_PLAIN))
        return none;
    /* A short number that can only be stored and converted is needed whenever its user is. */
    const bool follows_user = sl_width(sl_lane_type(m, sl_type_of(m, operand))) &&
                              (inst->op == SpvOpStore || inst->op == SpvOpCompositeExtract ||
                               ((inst->flags & SL_LANEWISE) && inst->count == 1));
    if (!(operand->flags & SL_PLAIN) && !follows_user)
        return all_of(operand); /* no undefined value can stand in for it */
    switch (inst->op) {
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpStore:
        return none;
    case SpvOpVectorInsertDynamic:
        return at == 0 ? none : all_of(operand);
    default:
        if ((inst->flags & SL_HARMLESS) ||
            ((inst->flags & SL_LANEWISE) && at == data_operand(inst)))
            return none;
        if (at == 1 && coordinate_length(m, inst))
            return sl_and(sl_first(coordinate_length(m, inst)), all_of(operand));
        return all_of(operand);
    }
}
