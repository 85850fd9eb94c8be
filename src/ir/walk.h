/* Walks over the code that do not branch on each instruction.
 *
 * A processor cannot predict opcodes, and one wrong guess costs as much as all of an instruction's
 * other work. So a pass first picks out what concerns it, by arithmetic alone.
 */
#ifndef SL_WALK_H
#define SL_WALK_H

#include "ir/module.h"

/* To stay free of branches, a test joins its conditions with & and |. */
typedef bool sl_test(const struct sl_inst *inst, const void *context);

/* The instructions that pass a test, then NULL. In scratch memory. */
static SL_INLINE struct sl_inst **sl_select(const struct sl_module *m, sl_test *test,
                                            const void *context)
{
    struct sl_inst **selected = sl_array(&m->context->scratch, struct sl_inst *, m->code.count + 1);
    struct sl_inst **next = selected;
    sl_for_each_inst (inst, m) {
        *next = inst;
        next += test(inst, context);
    }
    *next = NULL;
    return selected;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define sl_for_each_selected(inst, selected)                                                       \
    for (struct sl_inst *const *inst##_at = (selected), *inst; (inst = *inst##_at++);)
/* NOLINTEND(bugprone-macro-parentheses) */

/* 0 or 1. */
static inline uint32_t sl_op_is_in(const struct sl_inst *inst, uint32_t first, uint32_t last)
{
    return inst->op - first <= last - first;
}

/* A load, a store or an access chain. */
static inline bool sl_is_access(const struct sl_inst *inst)
{
    return sl_op_is_in(inst, SpvOpLoad, SpvOpStore) |
           sl_op_is_in(inst, SpvOpAccessChain, SpvOpInBoundsAccessChain);
}

/* By the low bits of `id_args`, and by operand: all ones for an id. */
extern const uint32_t sl_id_masks[1 << SL_READABLE_ARGS][SL_READABLE_ARGS];

/* One of the first SL_READABLE_ARGS operands; 0 if it is absent or a literal. */
static inline uint32_t sl_id_or_zero(const struct sl_inst *inst, uint32_t at)
{
    return inst->args[at] & sl_id_masks[inst->id_args % SL_COUNT(sl_id_masks)][at];
}

/* A byte for each id. Its size is a power of two, so that any word can be made to fit. */
struct sl_id_set {
    uint8_t *has;
    uint32_t mask;
};

/* Empty, and in scratch memory. */
static inline struct sl_id_set sl_start_id_set(const struct sl_module *m)
{
    const uint32_t size = sl_table_size(m->ids.count);
    return (struct sl_id_set){sl_zeroed(&m->context->scratch, uint8_t, size), size - 1};
}

/* For a set that few instructions name. It errs towards yes: any word may be taken for an id.
 * The cases of a switch are left out. */
static inline bool sl_may_name_any(const struct sl_inst *inst, struct sl_id_set set)
{
    uint8_t found = inst->id_args >> SL_READABLE_ARGS != 0;
    for (uint32_t at = 0; at < SL_READABLE_ARGS; at++)
        found |= set.has[inst->args[at] & set.mask];
    return found;
}

/* Adds the ids that an instruction names, and perhaps 0; or takes them out. */
static inline void sl_put_operands(struct sl_id_set set, const struct sl_inst *inst, bool has)
{
    const struct sl_inst copy = *inst; /* which the stores cannot change */
    uint32_t ids[SL_READABLE_ARGS];    /* a load would wait for the stores' addresses */
    for (uint32_t at = 0; at < SL_READABLE_ARGS; at++)
        ids[at] = sl_id_or_zero(&copy, at) & set.mask;
    for (uint32_t at = 0; at < SL_READABLE_ARGS; at++)
        set.has[ids[at]] = has;
    for (uint32_t at = SL_READABLE_ARGS; copy.id_args >> SL_READABLE_ARGS && at < copy.count; at++)
        set.has[copy.args[at] & (sl_is_id(&copy, at) * set.mask)] = has;
}

static inline void sl_add_operands(struct sl_id_set set, const struct sl_inst *inst)
{
    sl_put_operands(set, inst, true);
}

#endif
