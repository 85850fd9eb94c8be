#include "ir/types.h"

#include "ir/limits.h"
#include "ir/notes.h"

uint32_t sl_part_count(const struct sl_module *m, const struct sl_inst *type)
{
    switch (type->op) {
    case SpvOpTypeStruct:
        return type->count;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return type->args[SL_LENGTH];
    case SpvOpTypeArray: {
        const uint32_t length = sl_constant_index(m, type->args[SL_LENGTH]);
        return length == SL_NONE ? 0 : length;
    }
    default:
        return 0;
    }
}

static bool is_plain_number(const struct sl_module *m, const struct sl_inst *type)
{
    const uint32_t width = sl_width(type);
    return width % 8 == 0 && (m->plain_widths[type->op == SpvOpTypeFloat] & width / 8);
}

void sl_measure_type(const struct sl_module *m, struct sl_inst *type)
{
    uint64_t leaves = 1;
    uint32_t depth = 0;
    uint32_t flags = 0;

    if (sl_is_scalar(type)) {
        flags = type->op == SpvOpTypeBool || is_plain_number(m, type) ? SL_PLAIN : 0;
    } else if (type->op == SpvOpTypeStruct && type->count) {
        leaves = 0;
        flags = SL_PLAIN;
        for (uint32_t i = 0; i < type->count; i++) {
            const struct sl_inst *member = sl_arg_def(m, type, i);
            leaves += SL_MAX(member->leaves, 1);
            depth = SL_MAX(depth, member->depth + 1);
            flags = (flags & (member->flags | SL_OVERLAID)) | (member->flags & SL_OVERLAID);
        }
        if (leaves > SL_MAX_LEAVES) {
            leaves = SL_MAX_LEAVES;
            flags |= SL_OVERLAID;
        }
    } else if (sl_part_type(m, type, 0)->op != SpvOpNop) {
        const struct sl_inst *element = sl_part_type(m, type, 0);
        leaves = (uint64_t)element->leaves * sl_part_count(m, type);
        depth = element->depth + 1;
        if (type->op != SpvOpTypeRuntimeArray && !sl_is_cooperative(type))
            flags = element->flags & (SL_PLAIN | SL_OVERLAID);
        if (!leaves || leaves > SL_MAX_LEAVES) {
            leaves = SL_MAX(element->leaves, 1);
            flags |= SL_OVERLAID;
        }
    }
    if (depth > SL_MAX_TYPE_DEPTH)
        sl_refuse(m, SPVLINK_ERROR_LIMIT, "types nest deeper than the limit of %d",
                  SL_MAX_TYPE_DEPTH);
    type->leaves = (uint8_t)leaves;
    type->depth = depth;
    type->flags = (uint16_t)(SL_TYPE | flags);
}

uint32_t sl_part_leaf(const struct sl_module *m, const struct sl_inst *type, uint32_t index)
{
    const uint32_t size = sl_part_type(m, type, index)->leaves;
    uint64_t leaf = 0;
    if (type->op == SpvOpTypeStruct && index >= SL_MAX_LEAVES && (type->flags & SL_OVERLAID)) {
        leaf = SL_MAX_LEAVES; /* without a walk, which would make a wide struct slow */
    } else if (type->op == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < index && i < type->count && leaf < SL_MAX_LEAVES; i++)
            leaf += sl_arg_def(m, type, i)->leaves;
    } else {
        leaf = (uint64_t)index * size;
    }
    return leaf + size <= type->leaves ? (uint32_t)leaf : type->leaves - SL_MIN(size, type->leaves);
}

uint32_t sl_path_leaf(const struct sl_module *m, const struct sl_inst *type, const uint32_t *path,
                      uint32_t count)
{
    uint32_t leaf = 0;
    for (uint32_t i = 0; i < count; i++) {
        leaf += sl_part_leaf(m, type, path[i]);
        type = sl_part_type(m, type, path[i]);
    }
    return leaf;
}

/* `shape` is "vec" or "mat", or NULL for the scalar. */
static const char *number_name(struct sl_arena *arena, const struct sl_inst *scalar,
                               const char *shape)
{
    static const char *const scalars[] = {"float", "int", "uint"};
    static const char *const letters[] = {"f", "i", "u"};
    const int kind = scalar->op == SpvOpTypeFloat ? 0 : sl_arg(scalar, 1) ? 1 : 2;
    const uint32_t width = sl_width(scalar);

    if (scalar->op == SpvOpTypeBool)
        return shape ? "bvec" : "bool";
    if (kind == 0 && width == 64)
        return shape ? sl_format(arena, "d%s", shape) : "double";
    if (width == 32)
        return shape ? sl_format(arena, "%s%s", kind ? letters[kind] : "", shape) : scalars[kind];
    return shape ? sl_format(arena, "%s%u%s", letters[kind], width, shape)
                 : sl_format(arena, "%s%u_t", scalars[kind], width);
}

const char *sl_type_name(struct sl_arena *arena, const struct sl_module *m,
                         const struct sl_inst *type)
{
    const char *suffix = "";
    for (; type->op == SpvOpTypeArray; type = sl_part_type(m, type, 0)) {
        const uint32_t length = sl_part_count(m, type);
        suffix =
            length ? sl_format(arena, "%s[%u]", suffix, length) : sl_format(arena, "%s[]", suffix);
    }
    const struct sl_inst *part = sl_part_type(m, type, 0);
    const uint32_t parts = sl_part_count(m, type);

    if (sl_is_scalar(type))
        return sl_format(arena, "%s%s", number_name(arena, type, NULL), suffix);
    if (type->op == SpvOpTypeVector)
        return sl_format(arena, "%s%u%s", number_name(arena, part, "vec"), parts, suffix);
    if (type->op == SpvOpTypeMatrix) {
        const char *prefix = number_name(arena, sl_lane_type(m, part), "mat");
        return part->leaves == parts
                   ? sl_format(arena, "%s%u%s", prefix, parts, suffix)
                   : sl_format(arena, "%s%ux%u%s", prefix, parts, (unsigned)part->leaves, suffix);
    }
    const char *name = sl_name(arena, m, type->id, SL_WHOLE);
    return sl_format(arena, "%s%s", *name ? name : "struct", suffix);
}

uint32_t sl_leaf_path(const struct sl_module *m, const struct sl_inst **type, uint32_t leaf,
                      uint32_t goal, uint32_t *path)
{
    uint32_t count = 0;
    while ((*type)->id != goal && sl_part_count(m, *type) && !((*type)->flags & SL_OVERLAID)) {
        uint32_t index = 0;
        while (index + 1 < sl_part_count(m, *type) && sl_part_leaf(m, *type, index + 1) <= leaf)
            index++;
        leaf -= sl_part_leaf(m, *type, index);
        *type = sl_part_type(m, *type, index);
        path[count++] = index;
    }
    return count;
}

bool sl_constant_leaf(const struct sl_module *m, const struct sl_inst *constant, uint32_t leaf,
                      uint64_t *bits)
{
    while (constant->op == SpvOpConstantComposite && !(constant->flags & SL_OVERLAID)) {
        uint32_t at = 0;
        for (; at < constant->count && leaf >= sl_arg_def(m, constant, at)->leaves; at++)
            leaf -= sl_arg_def(m, constant, at)->leaves;
        const struct sl_inst *part = sl_arg_def(m, constant, at);
        if (sl_type_of(m, part)->depth >= sl_type_of(m, constant)->depth)
            return false;
        constant = part;
    }
    switch (constant->op) {
    case SpvOpConstant:
        *bits = sl_truncate(constant->args[0] | (uint64_t)sl_arg(constant, 1) << 32,
                            sl_width(sl_type_of(m, constant)));
        return true;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
        *bits = constant->op == SpvOpConstantTrue;
        return (constant->flags & SL_PLAIN) != 0;
    default:
        return false;
    }
}

void sl_classify(const struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_op_info *info = sl_op_info(inst->op);
    const struct sl_inst *type = sl_type_of(m, inst);
    uint32_t flags =
        info->flags | (inst->flags & SL_LOCAL) | (type->flags & (SL_PLAIN | SL_OVERLAID));
    uint32_t literals = sl_literal_operands(inst);
    inst->leaves = type->leaves;

    if (inst->op == SpvOpExtInst || inst->op == SL_OP_EXT_INST_FORWARD) {
        if (inst->args[SL_EXT_SET] == m->debug_set) {
            flags |= SL_DEBUG;
            if (m->debug_has_literals)
                literals = sl_opencl_literal_operands(inst);
        } else if (sl_glsl_op(m, inst) < GLSLstd450Count) {
            flags |= sl_glsl_ops[sl_glsl_op(m, inst)].flags;
        }
    }
    inst->id_args = sl_id_args(literals, inst->count);
    inst->flags = (uint16_t)flags;
    if (flags & SL_TYPE)
        sl_measure_type(m, inst);
}
