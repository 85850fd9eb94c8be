/* Under SPVLINK_FAST_MATH, turn (A * B) * v into A * (B * v), and v * (A * B) into (v * A) * B.
 *
 * The two are equal but for rounding. A depth pass and its colour pass have to round alike, yet
 * different code dies in them, and a product may have other uses in only one. So what can reach a
 * position is decided once, on the module as it was given, and by nothing but the expression
 * itself: it is regrouped whatever else uses the product. Everything else is regrouped as it is
 * uncovered, where the product has no other use.
 *
 * Left alone: what feeds an Invariant output or the fragment's depth, NoContraction, float
 * controls, 16-bit numbers, which might overflow, and a product outside the vector's loop.
 */
#include "simplify/simplify.h"

#include "ir/motion.h"
#include "ir/pointers.h"
#include "ir/types.h"

/* For one vector, and from a factor to its product. */
enum { MOST_PRODUCTS = 8, MOST_STEPS = 8 };

struct regrouper {
    struct sl_view *view;
    struct sl_module *m;
    const uint32_t *uses;   /* by id; NULL if other uses do not matter */
    const uint32_t *stores; /* by variable: its only store, SL_NONE or 0; NULL for none at all */
    const struct sl_inst *inst; /* the vector's product */
    uint32_t products_left;
};

static bool is_vector_product(const struct sl_inst *inst)
{
    return inst->op == SpvOpMatrixTimesVector || inst->op == SpvOpVectorTimesMatrix;
}

static bool may_change(const struct sl_module *m, const struct sl_inst *inst)
{
    return !sl_has_other_decorations(m, inst->id, SpvDecorationRelaxedPrecision, SL_NAME);
}

static uint32_t loop_of(const struct sl_cfg *cfg, const struct sl_inst *inst)
{
    const uint32_t block = sl_block_at(cfg, inst);
    return sl_is_loop(&cfg->blocks[block]) ? block : sl_loop_around(cfg, block);
}

/* What a load surely reads, or 0. */
static uint32_t stored_value(const struct regrouper *r, const struct sl_inst *load)
{
    const uint32_t at = r->stores ? r->stores[sl_arg_def(r->m, load, 0)->id] : 0;
    if (!at || at == SL_NONE || sl_is_volatile(r->m, load))
        return 0;
    const struct sl_cfg *cfg = sl_cfg_of(r->view);
    const struct sl_inst *store = &r->m->code.items[at];
    const uint32_t from = sl_block_at(cfg, store);
    const uint32_t to = sl_block_at(cfg, load);
    const bool comes_first = from == to
                                 ? store < load
                                 : cfg->blocks[to].reachable && cfg->blocks[from].reachable &&
                                       sl_dominates(sl_graph_of(r->view), from, to);
    return comes_first ? store->args[SL_STORE_VALUE] : 0;
}

/* The product that a matrix is, or is the transpose of; NULL if there is none to take apart. */
static const struct sl_inst *find_product(const struct regrouper *r, uint32_t matrix,
                                          bool *is_transposed)
{
    *is_transposed = false;
    for (int step = 0; step < MOST_STEPS; step++) {
        const struct sl_inst *inst = sl_def(r->m, matrix);
        if (!(inst->flags & SL_LOCAL) || (r->uses && r->uses[inst->id] != 1) ||
            !may_change(r->m, inst))
            return NULL;
        if (inst->op == SpvOpMatrixTimesMatrix) {
            const struct sl_cfg *cfg = sl_cfg_of(r->view);
            return loop_of(cfg, inst) == loop_of(cfg, r->inst) ? inst : NULL;
        }
        *is_transposed ^= inst->op == SpvOpTranspose;
        matrix = inst->op == SpvOpLoad                                       ? stored_value(r, inst)
                 : inst->op == SpvOpTranspose || inst->op == SpvOpCopyObject ? inst->args[0]
                                                                             : 0;
    }
    return NULL;
}

/* matrix * vector or, unless `is_column`, vector * matrix. */
static uint32_t multiply(struct regrouper *r, uint32_t matrix, uint32_t vector, bool is_column,
                         bool is_relaxed)
{
    struct sl_module *m = r->m;
    bool is_transposed = false;
    const struct sl_inst *product =
        r->products_left ? find_product(r, matrix, &is_transposed) : NULL;
    if (product) {
        r->products_left--;
        is_column ^= is_transposed;
        is_relaxed &= sl_is_relaxed(m, product);
        vector = multiply(r, product->args[is_column], vector, is_column, is_relaxed);
        return multiply(r, product->args[!is_column], vector, is_column, is_relaxed);
    }
    const struct sl_inst *type = sl_type_of(m, sl_def(m, matrix));
    const struct sl_inst *column = sl_part_type(m, type, 0);
    const uint32_t result =
        is_column ? sl_emit(m, r->inst, SpvOpMatrixTimesVector, column->id, SL_ARGS(matrix, vector))
                  : sl_emit(m, r->inst, SpvOpVectorTimesMatrix,
                            sl_vector_type(m, sl_lane_type(m, column)->id, sl_part_count(m, type)),
                            SL_ARGS(vector, matrix));
    if (is_relaxed)
        sl_decorate(m, result, SpvDecorationRelaxedPrecision, SL_NONE);
    return result;
}

static uint32_t matrix_of(const struct sl_inst *inst)
{
    return inst->args[inst->op == SpvOpVectorTimesMatrix];
}

/* Those that could be regrouped, as positions in the code. */
static sl_words find_candidates(struct regrouper *r)
{
    struct sl_module *m = r->m;
    sl_words candidates = {0};
    sl_for_each_inst (inst, m) {
        bool is_transposed = false;
        r->inst = inst;
        if (is_vector_product(inst) && may_change(m, inst) &&
            sl_width(sl_lane_type(m, sl_type_of(m, inst))) >= 32 &&
            find_product(r, matrix_of(inst), &is_transposed))
            sl_push(&m->context->scratch, candidates, sl_index(m, inst));
    }
    return candidates;
}

/* Regroups the candidates that are in `only` and not in `never`; either may be NULL. */
static bool regroup(struct regrouper *r, sl_words candidates, const bool *only, const bool *never)
{
    sl_for_each_value (const uint32_t at, candidates) {
        struct sl_inst *inst = &r->m->code.items[at];
        if ((only && !only[at]) || (never && never[at]))
            continue;
        const bool is_column = inst->op == SpvOpMatrixTimesVector;
        r->inst = inst;
        r->products_left = MOST_PRODUCTS;
        const bool is_relaxed = sl_is_relaxed(r->m, inst);
        sl_replace(r->m, inst,
                   multiply(r, matrix_of(inst), inst->args[is_column], is_column, is_relaxed));
    }
    return sl_commit(r->m);
}

/* Whether all its outputs may become positions later on. */
static bool may_feed_geometry(const struct sl_stage *stage)
{
    bool feeds = stage->facing[SL_OUTPUTS].is_open || stage->demands.absent_consumer;
    sl_for_each_value (struct sl_stage *partner, stage->facing[SL_OUTPUTS].partners)
        feeds |= partner->m->stage != SPVLINK_STAGE_FRAGMENT;
    return feeds;
}

static bool is_marked(const struct sl_module *m, const struct sl_inst *variable,
                      uint32_t decoration)
{
    return sl_has_decoration(m, variable->id, decoration) ||
           sl_any_member_has(m, sl_without_arrays(m, sl_pointee(m, variable))->id, decoration);
}

enum outputs { INVARIANT = 1, POSITIONS = 2 };

/* By instruction: whether it can reach one of those outputs, or an effect. NULL if the stage has
 * no such output. Declarations are asked, since a module of several entry points has no sides. */
static const bool *find_feeders(struct sl_view *view, enum outputs outputs)
{
    const struct sl_module *m = view->m;
    const struct sl_values *values = sl_values_of(view);
    const struct sl_flow *flow = values->flow;
    const bool all_are_positions =
        m->stage != SPVLINK_STAGE_FRAGMENT && may_feed_geometry(view->stage);
    sl_mask *demands = sl_zeroed(&m->context->scratch, sl_mask, flow->outward_roots);
    bool has_any = false;
    for (uint32_t i = 0; i < flow->outward_roots; i++) {
        const struct sl_inst *variable = flow->roots.items[i].variable;
        if (((outputs & INVARIANT) && is_marked(m, variable, SpvDecorationInvariant)) ||
            ((outputs & POSITIONS) &&
             (all_are_positions || is_marked(m, variable, SpvDecorationBuiltIn)))) {
            demands[i] = sl_first(SL_MAX_LEAVES);
            has_any = true;
        }
    }
    if (!has_any)
        return NULL;
    struct sl_liveness *live = sl_start_liveness(values, false);
    sl_demand_roots(live, demands);
    sl_solve_liveness(live);
    return live->kept;
}

static bool has_products(const struct sl_view *view)
{
    if (!(view->stage->flags & SPVLINK_FAST_MATH) || view->m->has_float_controls)
        return false;
    sl_for_each_inst (inst, view->m)
        if (inst->op == SpvOpMatrixTimesMatrix)
            return true;
    return false;
}

/* By id: the one store to a variable that is otherwise only loaded. */
static const uint32_t *find_only_stores(const struct sl_module *m)
{
    uint32_t *stores = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count);
    sl_for_each_inst (inst, m) {
        if ((inst->flags & SL_DEBUG) || inst->op == SpvOpLoad || sl_is_chain(inst))
            continue;
        sl_for_each_id (at, inst) {
            const struct sl_inst *variable = sl_base_of(m, inst->args[at]);
            if (variable->op != SpvOpVariable)
                continue;
            const uint32_t storage = variable->args[SL_STORAGE];
            const bool is_only_store =
                inst->op == SpvOpStore && !at && inst->args[0] == variable->id &&
                !stores[variable->id] &&
                (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate);
            stores[variable->id] = is_only_store ? sl_index(m, inst) : SL_NONE;
        }
    }
    return stores;
}

/* A geometry stage applies one product to many vertices, so it would lose. */
static bool may_regroup_positions(const struct sl_stage *stage)
{
    const spvlink_stage_kind kind = stage->m->stage;
    return !(stage->flags & SPVLINK_EXACT_POSITION) &&
           (kind == SPVLINK_STAGE_VERTEX || kind == SPVLINK_STAGE_TESS_EVALUATION ||
            kind == SPVLINK_STAGE_MESH);
}

/* Analyses go below a pass's own scratch memory. */
static struct regrouper start(struct sl_view *view)
{
    (void)sl_graph_of(view);
    (void)sl_values_of(view);
    return (struct regrouper){.view = view, .m = view->m};
}

bool sl_regroup_positions(struct sl_view *view)
{
    if (!may_regroup_positions(view->stage) || !has_products(view))
        return false;
    struct regrouper r = start(view);
    r.stores = find_only_stores(r.m);
    const sl_words candidates = find_candidates(&r);
    const bool *positions = candidates.count ? find_feeders(view, POSITIONS) : NULL;
    return positions && regroup(&r, candidates, positions, find_feeders(view, INVARIANT));
}

bool sl_regroup_products(struct sl_view *view)
{
    const sl_stage_list *consumers = &view->stage->facing[SL_OUTPUTS].partners;
    if (!has_products(view))
        return false;
    sl_for_each_value (struct sl_stage *consumer, *consumers)
        if (sl_has_invariant(consumer->sides[SL_OUTPUTS]))
            return false;

    struct regrouper r = start(view);
    uint32_t *uses = sl_zeroed(&r.m->context->scratch, uint32_t, r.m->ids.count);
    sl_for_each_inst (inst, r.m)
        sl_for_each_id (at, inst)
            uses[sl_arg_def(r.m, inst, at)->id] += !(inst->flags & SL_DEBUG);
    r.uses = uses;
    const sl_words candidates = find_candidates(&r);
    return candidates.count &&
           regroup(&r, candidates, NULL, find_feeders(view, INVARIANT | POSITIONS));
}
