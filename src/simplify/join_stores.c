/* Write an output vector whole where one block writes each of its lanes in turn, as after packing.
 *
 * The earlier stores wait for the last. Nothing in between may read an output, or let an emit or
 * another invocation do so, and no other store to the variable may lie among them. No lane is
 * written that was not before. Lanes of 16 bits are left alone: a module may be allowed only to
 * store them, and a conversion with a rounding mode may feed nothing else.
 */
#include "ir/pointers.h"
#include "simplify/simplify.h"

enum { MOST_LANES = 4 };

static bool goes_to_output(const struct sl_module *m, const struct sl_inst *access)
{
    return sl_arg(sl_type_of(m, sl_arg_def(m, access, 0)), SL_STORAGE) == SpvStorageClassOutput;
}

static inline bool is_store(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == SpvOpStore;
}

static bool stores_scalar_parts(const struct sl_module *m)
{
    uint32_t count = 0;
    sl_for_each_selected (store, sl_select(m, is_store, NULL))
        count += sl_is_chain(sl_arg_def(m, store, 0)) &&
                 sl_arg_def(m, store, SL_STORE_VALUE)->leaves == 1 && goes_to_output(m, store);
    return count > 1;
}

static bool may_observe_outputs(const struct sl_module *m, const struct sl_inst *inst)
{
    if (inst->op == SpvOpLoad)
        return goes_to_output(m, inst);
    if (inst->op == SpvOpStore)
        return inst->count > 2 || sl_is_volatile(m, inst) ||
               (goes_to_output(m, inst) && sl_base_of(m, inst->args[0])->op != SpvOpVariable);
    return !(inst->flags & (SL_PURE | SL_DEBUG));
}

/* The type that a chain's last index picks from; NULL unless it is a vector that may be built. */
static const struct sl_inst *indexed_vector(const struct sl_module *m, const struct sl_inst *chain)
{
    if (!sl_is_chain(chain) || chain->count < 2)
        return NULL;
    const struct sl_inst *type = sl_pointee(m, sl_arg_def(m, chain, 0));
    for (uint32_t at = 1; at + 1 < chain->count; at++)
        type = sl_part_type(m, type, sl_constant_index(m, chain->args[at]));
    return type->op == SpvOpTypeVector && type->leaves <= MOST_LANES &&
                   sl_width(sl_lane_type(m, type)) >= 32
               ? type
               : NULL;
}

/* The lane that a store writes of the vector that `chain` points into; SL_NONE for any other. */
static uint32_t lane_beside(const struct sl_module *m, const struct sl_inst *store,
                            const struct sl_inst *chain)
{
    const struct sl_inst *own = sl_arg_def(m, store, 0);
    const uint32_t last = chain->count - 1U;
    if (!sl_is_chain(own) || own->count != chain->count ||
        memcmp(own->args, chain->args, last * sizeof *own->args) != 0)
        return SL_NONE;
    return sl_constant_index(m, own->args[last]);
}

/* `earlier` is by instruction: a store's predecessor that may wait for it, or 0. */
static bool join_at(struct sl_module *m, struct sl_inst *last, const uint32_t *earlier)
{
    const struct sl_inst *chain = sl_arg_def(m, last, 0);
    const struct sl_inst *vector = indexed_vector(m, chain);
    if (!vector)
        return false;
    uint32_t values[MOST_LANES] = {0};
    uint32_t at = sl_index(m, last);
    for (uint32_t found = 0; found < vector->leaves; found++, at = earlier[at]) {
        const uint32_t lane = at ? lane_beside(m, &m->code.items[at], chain) : SL_NONE;
        if (lane >= vector->leaves || values[lane])
            return false;
        values[lane] = m->code.items[at].args[SL_STORE_VALUE];
    }
    for (uint32_t gone = earlier[sl_index(m, last)]; gone != at; gone = earlier[gone])
        sl_kill(m, &m->code.items[gone]);

    const uint32_t whole =
        sl_emit(m, last, SpvOpCompositeConstruct, vector->id, values, vector->leaves);
    const uint32_t pointer = chain->count == 2
                                 ? chain->args[0]
                                 : sl_emit(m, last, SpvOpAccessChain,
                                           sl_pointer_type(m, SpvStorageClassOutput, vector->id),
                                           chain->args, chain->count - 1U);
    sl_rewrite(m, last, SpvOpStore, SL_ARGS(pointer, whole));
    return true;
}

bool sl_join_stores(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!stores_scalar_parts(m))
        return false;
    uint32_t *newest = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count); /* by variable */
    uint32_t *earlier = sl_array(&m->context->scratch, uint32_t, m->code.count);
    uint32_t observed = 0;
    sl_for_each_inst (inst, m) {
        const uint32_t at = sl_index(m, inst);
        if (may_observe_outputs(m, inst)) {
            observed = at;
        } else if (inst->op == SpvOpStore && goes_to_output(m, inst)) {
            uint32_t *last = &newest[sl_base_of(m, inst->args[0])->id];
            earlier[at] = *last > observed ? *last : 0;
            *last = join_at(m, inst, earlier) ? 0 : at;
        }
    }
    return sl_progress_in_lanes(view, sl_commit(m), SL_LANES | SL_ACCESSES);
}
