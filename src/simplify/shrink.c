/* Compute only the lanes of a vector that its one user takes.
 *
 * Each lane gets the same operation, at the same place. The choice of lanes
 * moves to the operands, which costs an instruction for each vector that the
 * operations start from. So it is done only where there is one, or where more
 * operations shrink than that; never the latter under -Os.
 */
#include "simplify/simplify.h"

#include "ir/evaluate.h"
#include "ir/motion.h"

enum { DEEPEST = 16, MOST_SOURCES = 4 };

struct shrinker {
    struct sl_module *m;
    bool *is_used, *is_reused; /* by id */
    uint32_t id_count;
    uint32_t lanes[4], lane_count;
};

static bool is_single_use(const struct shrinker *s, const struct sl_inst *value)
{
    return value->id < s->id_count && s->is_used[value->id] && !s->is_reused[value->id] &&
           (value->flags & SL_LOCAL);
}

/* Whether taking lanes from it folds away. */
static bool is_free(const struct shrinker *s, const struct sl_inst *value)
{
    const bool is_built = value->op == SpvOpCompositeConstruct && value->count == value->leaves;
    return value->leaves == 1 || (value->flags & SL_CONSTANT) || (is_built && s->lane_count == 1) ||
           ((is_built || value->op == SpvOpVectorShuffle) && is_single_use(s, value));
}

static bool can_shrink(const struct shrinker *s, const struct sl_inst *inst)
{
    const uint32_t wanted = SL_LANEWISE | SL_PLAIN;
    if ((inst->flags & wanted) != wanted || sl_motion_of(s->m, inst) == SL_IMMOVABLE ||
        !is_single_use(s, inst) || inst->op == SpvOpCopyObject ||
        sl_type_of(s->m, inst)->op != SpvOpTypeVector || inst->leaves <= s->lane_count ||
        inst->count > SL_EXT_FIRST + 4)
        return false;
    for (uint32_t at = sl_first_operand(inst); at < inst->count; at++) {
        const struct sl_inst *operand = sl_arg_def(s->m, inst, at);
        if (!(operand->flags & SL_PLAIN) ||
            (operand->leaves != 1 && operand->leaves != inst->leaves))
            return false;
    }
    return true;
}

/* The operations that would shrink together, and the vectors that they start from. */
struct tree {
    uint32_t operations, source_count;
    uint32_t sources[MOST_SOURCES];
};

static void measure(const struct shrinker *s, const struct sl_inst *inst, int depth,
                    struct tree *tree)
{
    tree->operations++;
    for (uint32_t at = sl_first_operand(inst); at < inst->count; at++) {
        const struct sl_inst *operand = sl_arg_def(s->m, inst, at);
        uint32_t known = 0;
        while (known < tree->source_count && tree->sources[known] != operand->id)
            known++;
        if (depth < DEEPEST && can_shrink(s, operand))
            measure(s, operand, depth + 1, tree);
        else if (!is_free(s, operand) && known == tree->source_count && known < MOST_SOURCES)
            tree->sources[tree->source_count++] = operand->id;
    }
}

static bool is_worthwhile(const struct shrinker *s, const struct sl_inst *inst, bool may_grow)
{
    struct tree tree = {0};
    if (!can_shrink(s, inst))
        return false;
    measure(s, inst, 0, &tree);
    return tree.source_count <= 1 ||
           (may_grow && tree.source_count < MOST_SOURCES && tree.source_count < tree.operations);
}

static uint32_t narrow_type(const struct shrinker *s, const struct sl_inst *value)
{
    return sl_vector_type(s->m, sl_lane_type(s->m, sl_type_of(s->m, value))->id, s->lane_count);
}

static uint32_t take_lanes(const struct shrinker *s, const struct sl_inst *value,
                           const struct sl_inst *before)
{
    uint32_t args[6] = {value->id, value->id};
    if (s->lane_count == 1)
        return sl_emit(s->m, before, SpvOpCompositeExtract, narrow_type(s, value),
                       SL_ARGS(value->id, s->lanes[0]));
    memcpy(args + SL_SHUFFLE_LANES, s->lanes, sizeof s->lanes);
    return sl_emit(s->m, before, SpvOpVectorShuffle, narrow_type(s, value), args,
                   2 + s->lane_count);
}

static uint32_t shrink(const struct shrinker *s, const struct sl_inst *inst, int depth)
{
    uint32_t args[SL_EXT_FIRST + 4];
    memcpy(args, inst->args, inst->count * sizeof *args);
    s->is_used[inst->id] = false;
    for (uint32_t at = sl_first_operand(inst); at < inst->count; at++) {
        const struct sl_inst *operand = sl_arg_def(s->m, inst, at);
        if (operand->leaves > 1)
            args[at] = depth < DEEPEST && can_shrink(s, operand) ? shrink(s, operand, depth + 1)
                                                                 : take_lanes(s, operand, inst);
    }
    const bool is_product = inst->op == SpvOpVectorTimesScalar && s->lane_count == 1;
    const uint32_t id = sl_emit(s->m, inst, is_product ? SpvOpFMul : inst->op, narrow_type(s, inst),
                                args, inst->count);
    sl_copy_decorations(s->m, inst->id, id);
    return id;
}

/* False unless it is an extract or a shuffle from one vector. */
static bool find_lanes(struct shrinker *s, const struct sl_inst *user)
{
    const bool extracts = user->op == SpvOpCompositeExtract && user->count == 2;
    if (!extracts && (user->op != SpvOpVectorShuffle || user->args[0] != user->args[1] ||
                      user->count - (uint32_t)SL_SHUFFLE_LANES - 2 > 2))
        return false;
    const uint32_t first = extracts ? 1 : SL_SHUFFLE_LANES;
    s->lane_count = user->count - first;
    for (uint32_t i = 0; i < s->lane_count; i++) {
        s->lanes[i] = user->args[first + i];
        if (s->lanes[i] >= sl_arg_def(s->m, user, 0)->leaves)
            return false;
    }
    return true;
}

static inline bool may_take_lanes(const struct sl_inst *inst, const void *module)
{
    return ((inst->op == SpvOpCompositeExtract) | (inst->op == SpvOpVectorShuffle)) &
           ((sl_def(module, inst->args[0])->flags & SL_LANEWISE) != 0);
}

static inline void add_use(const struct shrinker *s, uint32_t id)
{
    id = id < s->id_count ? id : 0;
    s->is_reused[id] = s->is_used[id];
    s->is_used[id] = true;
}

static void count_uses(const struct shrinker *s)
{
    const struct shrinker own = *s; /* which the stores cannot change */
    sl_for_each_inst (inst, s->m) {
        if (inst->flags & SL_DEBUG)
            continue;
        struct sl_inst user = *inst;
        const uint32_t is_swizzle =
            (user.op == SpvOpVectorShuffle) & (user.args[0] == user.args[1]);
        user.id_args &= ~(is_swizzle << 1);
        for (uint32_t at = 0; at < SL_READABLE_ARGS; at++)
            add_use(&own, sl_id_or_zero(&user, at));
        for (uint32_t at = SL_READABLE_ARGS; user.id_args >> SL_READABLE_ARGS && at < user.count;
             at++)
            add_use(&own, sl_is_id(&user, at) ? user.args[at] : 0);
    }
}

bool sl_shrink_vectors(struct sl_view *view)
{
    struct sl_module *m = view->m;
    struct shrinker s = {.m = m,
                         .is_used = sl_zeroed(&m->context->scratch, bool, m->ids.count),
                         .is_reused = sl_zeroed(&m->context->scratch, bool, m->ids.count),
                         .id_count = m->ids.count};
    struct sl_inst **users = sl_select(m, may_take_lanes, m);
    if (!*users)
        return false;
    count_uses(&s);
    struct sl_inst **end = users;
    while (*end)
        end++;
    /* Last to first, so that no operand has been replaced when it is looked at. */
    while (end-- > users) {
        struct sl_inst *user = *end;
        if (find_lanes(&s, user) && s.is_used[user->id] &&
            is_worthwhile(&s, sl_arg_def(m, user, 0), view->stage->limits.may_grow))
            sl_rewrite(m, user, SpvOpCopyObject, SL_ARGS(shrink(&s, sl_arg_def(m, user, 0), 0)));
    }
    return sl_commit(m);
}
