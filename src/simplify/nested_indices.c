/* Keep an input or output from being reached by a constant index and then a run-time one.
 *
 * That is valid, but NVIDIA's driver takes the wrong element for `a[1][i]`, and unrolling or
 * inlining makes that of `a[j][i]`. So the constant gets the sign bit of `i` added to it, which is
 * zero for any `i` that is in range. Left alone: a constant zero, the index of a vertex, members of
 * structs, lanes of vectors, indices of unlike widths, chains that start at a chain, and a module
 * that no pass changed.
 */
#include "simplify/simplify.h"

#include "stage/interface.h"

/* The driver looks through arithmetic on constants. This bounds how much of it we look through. */
enum { MOST_OPERATIONS = 32 };

/* Two levels of arrays take at least that depth. A matrix or an array of vectors has only one. */
static bool is_nested(const struct sl_module *m, const struct sl_inst *variable)
{
    if (variable->op != SpvOpVariable || (variable->args[SL_STORAGE] != SpvStorageClassInput &&
                                          variable->args[SL_STORAGE] != SpvStorageClassOutput))
        return false;
    const struct sl_inst *type = sl_pointee(m, variable);
    return type->depth >= 2 &&
           (type->op == SpvOpTypeStruct || sl_part_type(m, type, 0)->op != SpvOpTypeVector) &&
           !sl_any_member_has(m, sl_without_arrays(m, type)->id, SpvDecorationBuiltIn);
}

static bool has_nested_variable(const struct sl_module *m)
{
    sl_for_each_value (const uint32_t listed, m->interface)
        if (is_nested(m, sl_def(m, listed)))
            return true;
    return false;
}

static bool comes_from_constants(const struct sl_module *m, const struct sl_inst *value,
                                 uint32_t *budget)
{
    if (!(value->flags & SL_LOCAL))
        return true;
    if (!*budget || !sl_is_arithmetic(value) || value->op == SpvOpPhi || !value->id_args)
        return false;
    --*budget;
    sl_for_each_id (at, value)
        if (!comes_from_constants(m, sl_arg_def(m, value, at), budget))
            return false;
    return true;
}

static bool is_fixed(const struct sl_module *m, const struct sl_inst *index)
{
    return comes_from_constants(m, index, &(uint32_t){MOST_OPERATIONS});
}

static void hide_index(struct sl_module *m, struct sl_inst *chain, uint32_t at,
                       const struct sl_inst *later)
{
    const struct sl_inst *index = sl_arg_def(m, chain, at);
    const uint32_t width = sl_width(sl_type_of(m, index));
    if (!sl_constant_index(m, index->id) || !width || width != sl_width(sl_type_of(m, later)))
        return;
    const uint32_t zero = sl_emit(m, chain, SpvOpShiftRightLogical, later->type,
                                  SL_ARGS(later->id, sl_index_constant(m, width - 1)));
    sl_set_operand(m, chain, at,
                   sl_emit(m, chain, SpvOpIAdd, index->type, SL_ARGS(zero, index->id)));
}

/* Mends the indices from `at` on, which start in `type`. Returns a run-time one, or NULL. */
static const struct sl_inst *mend_from(struct sl_module *m, struct sl_inst *chain, uint32_t at,
                                       const struct sl_inst *type)
{
    if (at >= chain->count || !type->depth || type->op == SpvOpTypeVector)
        return NULL;
    const struct sl_inst *index = sl_arg_def(m, chain, at);
    const struct sl_inst *later =
        mend_from(m, chain, at + 1, sl_part_type(m, type, sl_constant_index(m, index->id)));
    if (!is_fixed(m, index))
        return later ? later : index;
    if (later && type->op == SpvOpTypeArray)
        hide_index(m, chain, at, later);
    return later;
}

static void mend(struct sl_module *m, struct sl_inst *chain, const struct sl_inst *variable)
{
    const struct sl_inst *type = sl_pointee(m, variable);
    if (sl_has_vertex_level(m, variable))
        (void)mend_from(m, chain, 2, sl_part_type(m, type, 0));
    else
        (void)mend_from(m, chain, 1, type);
}

bool sl_mend_nested_indices(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!m->revision || !has_nested_variable(m))
        return false;
    sl_for_each_inst (chain, m)
        if (sl_is_chain(chain) && chain->count > 2 && is_nested(m, sl_arg_def(m, chain, 0)))
            mend(m, chain, sl_arg_def(m, chain, 0));
    return sl_commit(m);
}
