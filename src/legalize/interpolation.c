/* Make InterpolateAt* read the inputs, where it was given a value or a copy.
 *
 * Interpolation works lane by lane and leaves a constant as it is. So it can be done on the loads
 * that a value was put together from, and the value put together again. One that took any
 * arithmetic is left as it is.
 */
#include "legalize/legalize.h"
#include "legalize/resources.h"

enum { MOST_STEPS = 64 };

struct rebuilder {
    struct sl_module *m;
    const struct sl_inst *reader;
    int steps;
    bool emits; /* otherwise it only finds out whether it can */
};

/* For a load of an input, or an extract from one. */
static uint32_t read_input(const struct rebuilder *r, const struct sl_inst *value)
{
    struct sl_module *m = r->m;
    if (value->op == SpvOpLoad)
        return sl_read_like(m, r->reader, value->args[0], value->type);
    const uint32_t type = sl_pointer_type(m, SpvStorageClassInput, value->type);
    return sl_read_like(m, r->reader, sl_point_at_part(m, r->reader, value, type), value->type);
}

static bool is_moved_operand(const struct sl_inst *inst, uint32_t at)
{
    switch (inst->op) {
    case SpvOpSelect:
        return at > 0;
    case SpvOpVectorExtractDynamic:
        return at == 0;
    default:
        return sl_is_id(inst, at);
    }
}

static bool only_moves_lanes(const struct sl_inst *inst)
{
    return inst->op == SpvOpCopyObject || inst->op == SpvOpCompositeExtract ||
           inst->op == SpvOpCompositeConstruct || inst->op == SpvOpCompositeInsert ||
           inst->op == SpvOpVectorShuffle || inst->op == SpvOpVectorExtractDynamic ||
           inst->op == SpvOpSelect;
}

/* The interpolated value; 0 if there is none. */
static uint32_t rebuild(struct rebuilder *r, const struct sl_inst *value)
{
    struct sl_module *m = r->m;
    const bool is_float = sl_lane_type(m, sl_type_of(m, value))->op == SpvOpTypeFloat;
    const bool is_extract = value->op == SpvOpCompositeExtract;
    if (!(value->flags & SL_LOCAL))
        return value->op == SpvOpVariable ? 0 : value->id;
    if (is_float && sl_loads_input(m, is_extract ? sl_arg_def(m, value, 0) : value))
        return r->emits ? read_input(r, value) : value->id;
    if (!only_moves_lanes(value) || r->steps++ >= MOST_STEPS)
        return 0;

    uint32_t *args = sl_array(&m->context->scratch, uint32_t, value->count);
    for (uint32_t at = 0; at < value->count; at++) {
        args[at] = value->args[at];
        if (is_moved_operand(value, at) && !(args[at] = rebuild(r, sl_arg_def(m, value, at))))
            return 0;
    }
    return r->emits ? sl_emit(m, r->reader, value->op, value->type, args, value->count) : value->id;
}

bool sl_interpolate_inputs(struct sl_view *view)
{
    struct sl_module *m = view->m;
    sl_for_each_inst (inst, m) {
        if (!sl_is_interpolation(m, inst))
            continue;
        const struct sl_inst *operand = sl_arg_def(m, inst, SL_EXT_FIRST);
        struct rebuilder r = {.m = m, .reader = inst};
        if (sl_is_own_storage(sl_storage_of(m, operand))) {
            sl_set_operand(m, inst, SL_EXT_FIRST,
                           sl_emit(m, inst, SpvOpLoad, inst->type, SL_ARGS(operand->id)));
        } else if (rebuild(&r, operand)) {
            r = (struct rebuilder){.m = m, .reader = inst, .emits = true};
            sl_rewrite(m, inst, SpvOpCopyObject, SL_ARGS(rebuild(&r, operand)));
        }
    }
    return sl_commit(m);
}
