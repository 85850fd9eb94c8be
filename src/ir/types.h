/* Types and constants, and how a type's scalars map to the leaves of a mask.
 *
 * A type has at most SL_MAX_LEAVES leaves. The elements of an array that would
 * pass that, or whose length is unknown, share the same leaves, as do the later
 * members of such a struct; the type is then SL_OVERLAID.
 */
#ifndef SL_TYPES_H
#define SL_TYPES_H

#include "ir/module.h"

/* Of an integer or floating-point type; otherwise 0. */
static inline uint32_t sl_width(const struct sl_inst *type)
{
    return type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat ? type->args[0] : 0;
}

static inline bool sl_is_scalar(const struct sl_inst *type)
{
    return type->op == SpvOpTypeBool || type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat;
}

static inline bool sl_is_signed(const struct sl_inst *type)
{
    return type->op == SpvOpTypeInt && type->args[1];
}

/* With or without a pointee. */
static inline bool sl_is_pointer(const struct sl_inst *type)
{
    return type->op == SpvOpTypePointer || type->op == SL_OP_TYPE_UNTYPED_POINTER;
}

/* A matrix that several invocations hold together. Each sees an array of unknown length, which
 * is never SL_PLAIN: they all have to run its operations, so those may not move. */
static inline bool sl_is_cooperative(const struct sl_inst *type)
{
    return type->op == SL_OP_TYPE_COOPERATIVE_MATRIX || type->op == SpvOpTypeCooperativeMatrixNV;
}

/* The lane type of a vector; any other type itself. */
static inline struct sl_inst *sl_lane_type(const struct sl_module *m, const struct sl_inst *type)
{
    return sl_def(m, type->op == SpvOpTypeVector ? type->args[0] : type->id);
}

/* The type that a pointer value points to. */
static inline struct sl_inst *sl_pointee(const struct sl_module *m, const struct sl_inst *pointer)
{
    const struct sl_inst *type = sl_type_of(m, pointer);
    return sl_def(m, type->op == SpvOpTypePointer ? type->args[SL_POINTEE] : 0);
}

static inline bool sl_loads_input(const struct sl_module *m, const struct sl_inst *inst)
{
    return inst->op == SpvOpLoad &&
           sl_arg(sl_type_of(m, sl_arg_def(m, inst, 0)), SL_STORAGE) == SpvStorageClassInput;
}

/* The type of a composite's member, element, column or lane. */
static inline struct sl_inst *sl_part_type(const struct sl_module *m, const struct sl_inst *type,
                                           uint32_t index)
{
    switch (type->op) {
    case SpvOpTypeStruct:
        return sl_arg_def(m, type, index);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return sl_def(m, type->args[0]);
    default:
        return sl_def(m, sl_is_cooperative(type) ? type->args[0] : 0);
    }
}

static inline const struct sl_inst *sl_without_arrays(const struct sl_module *m,
                                                      const struct sl_inst *type)
{
    while (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray)
        type = sl_part_type(m, type, 0);
    return type;
}

/* The value of an integer constant, or SL_NONE. */
static inline uint32_t sl_constant_index(const struct sl_module *m, uint32_t id)
{
    const struct sl_inst *constant = sl_def(m, id);
    if (constant->op == SpvOpConstant)
        return sl_arg(constant, 1) ? SL_NONE : constant->args[0];
    return constant->op == SpvOpConstantNull ? 0 : SL_NONE;
}

/* types.c */

void sl_measure_type(const struct sl_module *m, struct sl_inst *type);
/* 0 if the type is not a composite, or its length is not known. */
uint32_t sl_part_count(const struct sl_module *m, const struct sl_inst *type);
/* The first leaf of a part. */
uint32_t sl_part_leaf(const struct sl_module *m, const struct sl_inst *type, uint32_t index);
/* The same for a path of literal indices. */
uint32_t sl_path_leaf(const struct sl_module *m, const struct sl_inst *type, const uint32_t *path,
                      uint32_t count);
/* Descends from `*type` towards a leaf, to its scalar or to the type `goal`. Fills `path`,
 * which has room for SL_MAX_TYPE_DEPTH indices, and returns their number. */
uint32_t sl_leaf_path(const struct sl_module *m, const struct sl_inst **type, uint32_t leaf,
                      uint32_t goal, uint32_t *path);
/* As GLSL spells it. */
const char *sl_type_name(struct sl_arena *arena, const struct sl_module *m,
                         const struct sl_inst *type);
/* The bits of one leaf of a constant, zero-extended. */
bool sl_constant_leaf(const struct sl_module *m, const struct sl_inst *constant, uint32_t leaf,
                      uint64_t *bits);

static inline uint64_t sl_truncate(uint64_t bits, uint32_t width)
{
    return width && width < 64 ? bits & ((UINT64_C(1) << width) - 1) : bits;
}

static inline int64_t sl_sign_extend(uint64_t bits, uint32_t width)
{
    const uint64_t sign = width && width <= 64 ? UINT64_C(1) << (width - 1) : 0;
    return (int64_t)((sl_truncate(bits, width) ^ sign) - sign);
}

/* Sets the flags, id operands and leaves that follow from the rest. */
void sl_classify(const struct sl_module *m, struct sl_inst *inst);

#endif
