/* Traces a tag back to the constants that it can be, whichever way the branches go.
 *
 * A value's scalars are numbered as cells, with all the elements of an array in the same ones, so
 * that a run-time index does not matter. A load may see any store to its variable.
 */
#include "legalize/tags.h"
#include "ir/pointers.h"

struct visit {
    uint32_t id, cell;
    uint32_t earlier; /* another visit to that id, plus 1 */
};

struct sl_tag_finder {
    const struct sl_module *m;
    struct sl_stores stores;
    uint32_t *cells;      /* by type */
    uint32_t *last_visit; /* by id, plus 1 */
    uint32_t id_count;
    SL_VECTOR(struct visit) visits;
    struct sl_tags tags;
};

/* The cells of a part. */
struct span {
    uint32_t first, count;
    bool is_shared; /* with the other elements of an array */
};

struct sl_stores sl_find_stores(const struct sl_module *m)
{
    const struct sl_stores stores = {sl_zeroed(&m->context->scratch, uint32_t, m->ids.count),
                                     sl_array(&m->context->scratch, uint32_t, m->code.count)};
    sl_for_each_inst (inst, m) {
        if (inst->op != SpvOpStore || !sl_is_own_storage(sl_storage_of(m, sl_arg_def(m, inst, 0))))
            continue;
        uint32_t *last = &stores.last[sl_base_of(m, inst->args[0])->id];
        stores.earlier[sl_index(m, inst)] = *last;
        *last = sl_index(m, inst) + 1;
    }
    return stores;
}

struct sl_tag_finder *sl_start_tag_finder(const struct sl_module *m)
{
    struct sl_arena *scratch = &m->context->scratch;
    struct sl_tag_finder *f = sl_array(scratch, struct sl_tag_finder, 1);
    *f = (struct sl_tag_finder){.m = m,
                                .stores = sl_find_stores(m),
                                .cells = sl_zeroed(scratch, uint32_t, m->ids.count),
                                .last_visit = sl_zeroed(scratch, uint32_t, m->ids.count),
                                .id_count = m->ids.count};
    sl_for_each_value (const struct sl_inst *type, m->globals) {
        if (!(type->flags & SL_TYPE))
            continue;
        f->cells[type->id] = sl_is_array(type) ? f->cells[type->args[0]] : 1;
        for (uint32_t at = 0; type->op == SpvOpTypeStruct && at < type->count; at++)
            f->cells[type->id] += f->cells[type->args[at]];
    }
    return f;
}

/* `are_ids`: the path is of an access chain, not of literals. */
static struct span span_of(const struct sl_tag_finder *f, const struct sl_inst *type,
                           const uint32_t *path, uint32_t count, bool are_ids)
{
    struct span span = {0};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = are_ids ? sl_constant_index(f->m, path[i]) : path[i];
        span.is_shared |= type->op != SpvOpTypeStruct;
        for (uint32_t at = 0; type->op == SpvOpTypeStruct && at < SL_MIN(index, type->count); at++)
            span.first += f->cells[type->args[at]];
        type = sl_part_type(f->m, type, index);
    }
    span.count = f->cells[type->id];
    return span;
}

static struct span span_in_variable(const struct sl_tag_finder *f, uint32_t pointer)
{
    struct sl_arena *scratch = &f->m->context->scratch;
    const struct sl_mark mark = sl_mark(scratch);
    const struct sl_route route = sl_route_of(f->m, pointer);
    const struct span span =
        span_of(f, sl_pointee(f->m, route.base), route.indices.items, route.indices.count, true);
    sl_rewind(scratch, mark);
    return span;
}

static void visit(struct sl_tag_finder *f, uint32_t id, uint32_t cell)
{
    id = id < f->id_count ? id : 0;
    for (uint32_t i = f->last_visit[id]; i; i = f->visits.items[i - 1].earlier)
        if (f->visits.items[i - 1].cell == cell)
            return;
    sl_push(&f->m->context->scratch, f->visits, (struct visit){id, cell, f->last_visit[id]});
    f->last_visit[id] = f->visits.count;
}

/* Returns whether the cell is among them. */
static bool visit_part(struct sl_tag_finder *f, uint32_t id, struct span span, uint32_t cell)
{
    const bool is_inside = cell - span.first < span.count;
    if (is_inside)
        visit(f, id, cell - span.first);
    return is_inside;
}

static void note_tag(struct sl_tag_finder *f, uint32_t tag)
{
    const uint32_t variable = tag >> 1;
    if (!tag)
        return;
    f->tags.is_nonuniform |= tag & 1;
    if (!sl_is_bound(sl_def(f->m, variable)))
        f->tags.is_unknown = true;
    else if (!f->tags.first)
        f->tags.first = variable;
    else if (f->tags.first != variable)
        f->tags.second = variable;
}

static void follow_variable(struct sl_tag_finder *f, const struct sl_inst *variable, uint32_t cell)
{
    f->tags.is_unknown |= !sl_is_own_storage(variable->args[SL_STORAGE]);
    if (variable->count > SL_INITIALIZER)
        visit(f, variable->args[SL_INITIALIZER], cell);
    for (uint32_t i = f->stores.last[variable->id]; i; i = f->stores.earlier[i - 1]) {
        const struct sl_inst *store = &f->m->code.items[i - 1];
        (void)visit_part(f, store->args[SL_STORE_VALUE], span_in_variable(f, store->args[0]), cell);
    }
}

static void follow(struct sl_tag_finder *f, const struct sl_inst *inst, uint32_t cell)
{
    const struct sl_module *m = f->m;
    struct span span;
    switch (inst->op) {
    case SpvOpConstant:
        note_tag(f, inst->args[0]);
        break;
    case SpvOpConstantNull:
    case SpvOpUndef:
        break;
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct:
        for (uint32_t at = 0; at < inst->count; at++)
            (void)visit_part(f, inst->args[at], span_of(f, sl_type_of(m, inst), &at, 1, false),
                             cell);
        break;
    case SpvOpCompositeExtract:
        span = span_of(f, sl_type_of(m, sl_arg_def(m, inst, 0)), inst->args + 1, inst->count - 1U,
                       false);
        visit(f, inst->args[0], span.first + cell);
        break;
    case SpvOpCompositeInsert:
        span = span_of(f, sl_type_of(m, inst), inst->args + SL_INSERT_PATH,
                       inst->count - (uint32_t)SL_INSERT_PATH, false);
        if (!visit_part(f, inst->args[SL_INSERT_OBJECT], span, cell) || span.is_shared)
            visit(f, inst->args[SL_INSERT_INTO], cell);
        break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpPhi:
        for (uint32_t at = 0; at < inst->count; at += 2)
            visit(f, inst->args[at], cell);
        break;
    case SpvOpSelect:
        visit(f, inst->args[1], cell);
        visit(f, inst->args[2], cell);
        break;
    case SpvOpLoad:
        visit(f, sl_base_of(m, inst->args[0])->id, span_in_variable(f, inst->args[0]).first + cell);
        break;
    case SpvOpVariable:
        follow_variable(f, inst, cell);
        break;
    default:
        f->tags.is_unknown = true;
    }
}

struct sl_tags sl_find_tags(struct sl_tag_finder *f, uint32_t tag)
{
    f->tags = (struct sl_tags){0};
    visit(f, tag, 0);
    for (uint32_t i = 0; i < f->visits.count && !f->tags.second; i++)
        follow(f, sl_def(f->m, f->visits.items[i].id), f->visits.items[i].cell);
    while (f->visits.count)
        f->last_visit[f->visits.items[--f->visits.count].id] = 0;
    return f->tags;
}
