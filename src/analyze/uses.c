#include "analyze/uses.h"

#include "ir/motion.h"
#include "ir/types.h"
#include "ir/walk.h"

/* A longer per-vertex array is not taken apart when it is accessed whole. */
enum { LONGEST_UNROLLED_ARRAY = 64 };

bool sl_find_path(const struct sl_module *m, const struct sl_use *use, struct sl_path *path)
{
    uint32_t *first = path->storage + SL_COUNT(path->storage);
    const struct sl_inst *chain =
        sl_is_chain(use->inst) ? use->inst : sl_arg_def(m, use->inst, sl_first_operand(use->inst));
    path->vertex = path->count = 0;
    path->indices = first;
    for (uint32_t links = 0; sl_is_chain(chain); chain = sl_arg_def(m, chain, 0)) {
        if (chain->count - 1 > first - path->storage || links++ > SL_MAX_TYPE_DEPTH)
            return false;
        first -= chain->count - 1;
        memcpy(first, chain->args + 1, (chain->count - 1U) * sizeof *first);
    }
    path->count = (uint32_t)(path->storage + SL_COUNT(path->storage) - first);
    if (use->variable->arrayed && path->count) {
        path->vertex = *first++;
        path->count--;
    }
    path->indices = first;
    return true;
}

/* Returns the leaves that the path may lead to. */
static sl_mask follow_path(const struct sl_module *m, struct sl_variable *variable,
                           const struct sl_path *path)
{
    const struct sl_inst *type = sl_def(m, variable->type);
    sl_mask reached = {0, 0};
    uint32_t leaf = 0;
    for (uint32_t i = 0; i < path->count; i++) {
        uint32_t index = sl_constant_index(m, path->indices[i]);
        if (index >= sl_part_count(m, type)) {
            variable->use.escapes |= type->op == SpvOpTypeStruct || !type->depth || !type->leaves;
            if (!sl_any(reached))
                reached = sl_range(leaf, type->leaves);
            variable->use.tied = sl_or(variable->use.tied,
                                       sl_without(reached, sl_first(sl_next_lane(reached, 0) + 1)));
            if (type->op == SpvOpTypeVector)
                variable->use.lane_indexed = sl_or(variable->use.lane_indexed, reached);
            index = 0;
        }
        leaf += sl_part_leaf(m, type, index);
        type = sl_part_type(m, type, index);
    }
    return sl_any(reached) ? reached : sl_range(leaf, type->leaves);
}

static void note_use(const struct sl_module *m, const struct sl_use *use)
{
    struct sl_variable *variable = use->variable;
    struct sl_usage *usage = &variable->use;
    const struct sl_inst *inst = use->inst;
    struct sl_path path;
    if (!sl_find_path(m, use, &path)) {
        usage->escapes = true;
        return;
    }
    usage->as_whole |= !path.count;
    if (sl_is_chain(inst))
        return;

    const sl_mask reached = follow_path(m, variable, &path);
    usage->touched = sl_or(usage->touched, reached);
    if (inst->op == SpvOpStore) {
        usage->written = sl_or(usage->written, reached);
        usage->escapes |= sl_must_be_stored(m, sl_arg_def(m, inst, SL_STORE_VALUE));
    }
    usage->loaded |= inst->op != SpvOpStore;
    if (inst->op != SpvOpExtInst) {
        const uint32_t memory_operands = sl_arg(inst, inst->op == SpvOpStore ? 2 : 1);
        usage->escapes |= memory_operands || (inst->op == SpvOpStore && use->side == SL_INPUTS);
    }
    if (variable->arrayed && !path.vertex)
        usage->escapes |=
            sl_part_count(m, sl_pointee(m, sl_def(m, variable->id))) - 1 >= LONGEST_UNROLLED_ARRAY;
}

static bool is_use(const struct sl_module *m, const struct sl_inst *inst, uint32_t at)
{
    return at == sl_first_operand(inst) && (sl_is_chain(inst) || inst->op == SpvOpLoad ||
                                            inst->op == SpvOpStore || sl_is_interpolation(m, inst));
}

/* By id: which variable a pointer leads into, as its index * 2 + its side + 1. */
static uint16_t *start_scan(struct sl_stage *stage, struct sl_id_set pointers)
{
    const struct sl_module *m = stage->m;
    uint16_t *owners = sl_zeroed(&m->context->scratch, uint16_t, m->ids.count);
    for (uint32_t side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        for (uint32_t v = 0; v < stage->sides[side]->variables.count; v++) {
            struct sl_variable *variable = &stage->sides[side]->variables.items[v];
            const bool is_initialized = sl_def(m, variable->id)->count > SL_INITIALIZER;
            variable->use = (struct sl_usage){.escapes = variable->qualifiers & SL_VOLATILE,
                                              .initialized = is_initialized};
            if (is_initialized)
                variable->use.touched = variable->use.written = sl_first(variable->leaves);
            if (variable->gone)
                continue;
            owners[variable->id] = (uint16_t)(v * 2 + side + 1);
            pointers.has[variable->id] = true;
        }
    }
    return owners;
}

sl_use_list sl_scan_uses(struct sl_stage *stage)
{
    const struct sl_module *m = stage->m;
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct sl_id_set pointers = sl_start_id_set(m);
    uint16_t *owners = start_scan(stage, pointers);
    stage->uses.count = 0;

    sl_for_each_inst (inst, m) {
        if (!sl_may_name_any(inst, pointers) || (inst->flags & SL_DEBUG) || sl_is_arithmetic(inst))
            continue;
        sl_for_each_id (at, inst) {
            const uint32_t owner = inst->args[at] < m->ids.count ? owners[inst->args[at]] : 0;
            if (!owner)
                continue;
            const enum sl_side side = (enum sl_side)((owner - 1) % 2);
            const struct sl_use use = {inst, &stage->sides[side]->variables.items[(owner - 1) / 2],
                                       side};
            struct sl_usage *usage = &use.variable->use;
            usage->referenced = true;
            if (!is_use(m, inst, at)) {
                usage->escapes = true;
                usage->touched = usage->written = sl_first(use.variable->leaves);
                continue;
            }
            if (sl_is_chain(inst)) {
                owners[inst->id] = (uint16_t)owner;
                pointers.has[inst->id] = true;
            }
            note_use(m, &use);
            sl_push(&m->context->lasting, stage->uses, use);
        }
    }
    stage->analyses |= SL_USES;
    sl_rewind(&m->context->scratch, mark);
    return stage->uses;
}

sl_use_list sl_ensure_scanned(struct sl_stage *stage)
{
    return stage->analyses & SL_USES ? stage->uses : sl_scan_uses(stage);
}
