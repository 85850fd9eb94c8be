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
    bool frees_guards; /* a lane of a divisor, say, was live only so that the others could run */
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

static uint32_t shrink(struct shrinker *s, const struct sl_inst *inst, int depth)
{
    uint32_t args[SL_EXT_FIRST + 4];
    memcpy(args, inst->args, inst->count * sizeof *args);
    s->is_used[inst->id] = false;
    s->frees_guards |= !sl_is_arithmetic(inst);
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

/* Adds a vector, and those that it may shrink with or start from. */
static void add_tree(const struct sl_module *m, struct sl_id_set set, const struct sl_inst *root,
                     sl_inst_list *stack)
{
    for (const struct sl_inst *value = root;; value = stack->items[--stack->count]) {
        const bool is_new = !set.has[value->id];
        set.has[value->id] = true;
        for (uint32_t at = sl_first_operand(value);
             is_new && (value->flags & SL_LANEWISE) && at < value->count; at++) {
            struct sl_inst *operand = sl_arg_def(m, value, at);
            if (operand->leaves > 1 && (operand->flags & SL_LOCAL))
                sl_push(&m->context->scratch, *stack, operand);
        }
        if (!stack->count)
            return;
    }
}

static void count_uses(const struct shrinker *s, struct sl_inst *const *users)
{
    const struct sl_id_set counted = sl_start_id_set(s->m);
    sl_inst_list stack = {0};
    sl_for_each_selected (user, users)
        add_tree(s->m, counted, sl_arg_def(s->m, user, 0), &stack);
    sl_for_each_inst (inst, s->m) {
        if (!sl_may_name_any(inst, counted) || (inst->flags & SL_DEBUG))
            continue;
        const bool is_swizzle = inst->op == SpvOpVectorShuffle && inst->args[0] == inst->args[1];
        sl_for_each_id (at, inst) {
            const uint32_t id = inst->args[at] < s->id_count ? inst->args[at] : 0;
            s->is_reused[id] = s->is_used[id];
            s->is_used[id] = true;
            if (is_swizzle)
                break;
        }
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
    count_uses(&s, users);
    struct sl_inst **end = users;
    while (*end)
        end++;
    /* Last to first, so that no operand has been replaced when it is looked at. */
    while (end-- > users) {
        struct sl_inst *user = *end;
        if (find_lanes(&s, user) &&
            is_worthwhile(&s, sl_arg_def(m, user, 0), view->stage->limits.may_grow))
            sl_rewrite(m, user, SpvOpCopyObject, SL_ARGS(shrink(&s, sl_arg_def(m, user, 0), 0)));
    }
    return sl_progress_in_lanes(view, sl_commit(m), s.frees_guards ? 0 : SL_LANES | SL_ACCESSES);
}
