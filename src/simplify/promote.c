/* Turn local variables into SSA values.
 *
 * The flow analysis has already found which store reaches each load, and where
 * stores meet. A part is read by an extract and written by an insert. A variable
 * stays if it has a run-time index, a volatile access, a type that a phi cannot
 * have, or any other use. So does one whose phis would dwarf its loads and stores, as
 * after a wide switch. A DebugDeclare becomes a DebugValue at each store.
 *
 * What a variable holds before any store is a load of it where its function starts. That is
 * dead in a sound shader; one that reads what it never set leaves the driver the same choice.
 */
#include "simplify/simplify.h"

#include "edit/debug.h"
#include "ir/binary.h"
#include "ir/limits.h"
#include "ir/pointers.h"

enum { DECLARE_ARGS = SL_EXT_FIRST + 3, PHI_ENTRIES_PER_ACCESS = 64 };

struct promoter {
    struct sl_module *m;
    const struct sl_flow *flow;
    bool *promoted;                 /* by root */
    const struct sl_inst **records; /* by root: its DebugDeclare */
    const struct sl_inst **bodies;  /* by function: where its variables end, once that is needed */
    uint32_t *initials;             /* by root: its value before any store, once it is needed */
    uint32_t *values;               /* by access: the whole variable after it, once it is needed */
    sl_words pending;               /* accesses whose value has an id but no instruction yet */
};

/* The literal indices of an access, after room for an insert's two operands. */
struct path {
    uint32_t *indices;
    uint32_t count;
    uint32_t storage[SL_INSERT_PATH + SL_MAX_TYPE_DEPTH];
};

static inline bool find_path(const struct sl_module *m, const struct sl_inst *access,
                             struct path *path)
{
    uint32_t *end = path->indices = path->storage + SL_COUNT(path->storage);
    const struct sl_inst *link = access->op == SpvOpVariable ? access : sl_arg_def(m, access, 0);
    path->count = 0;
    if (link->op == SpvOpVariable)
        return true;
    for (int links = 0; sl_is_chain(link); link = sl_arg_def(m, link, 0)) {
        if (links++ > SL_MAX_TYPE_DEPTH || path->count + link->count - 1 > SL_MAX_TYPE_DEPTH)
            return false;
        for (uint32_t at = link->count; --at;)
            *--path->indices = sl_constant_index(m, link->args[at]);
        path->count = (uint32_t)(end - path->indices);
    }
    const struct sl_inst *type = sl_pointee(m, link);
    for (uint32_t i = 0; i < path->count; i++) {
        if (path->indices[i] >= sl_part_count(m, type))
            return false;
        type = sl_part_type(m, type, path->indices[i]);
    }
    return link->op == SpvOpVariable;
}

static uint32_t root_index(const struct promoter *p, const struct sl_access *access)
{
    return sl_place_of(p->flow, access)->root;
}

static void leave_wide_phis(const struct promoter *p)
{
    const struct sl_flow *flow = p->flow;
    int64_t *allowances = sl_zeroed(&p->m->context->scratch, int64_t, flow->roots.count);
    for (uint32_t i = 1; i < flow->accesses.count; i++) {
        const struct sl_access *access = &flow->accesses.items[i];
        allowances[root_index(p, access)] +=
            access->kind == SL_ACCESS_PHI
                ? -(int64_t)flow->graph.vertices[access->segment].source_count
                : PHI_ENTRIES_PER_ACCESS;
    }
    for (uint32_t r = 0; r < flow->roots.count; r++)
        p->promoted[r] &= allowances[r] >= 0;
}

static bool fits_a_phi(const struct sl_inst *type)
{
    return (type->flags & SL_PLAIN) || sl_is_cooperative(type);
}

/* Returns whether there is any load or store to do away with. */
static bool choose(const struct promoter *p)
{
    const struct sl_flow *flow = p->flow;
    const uint32_t end = flow->segments[flow->graph.count].first_access;
    for (uint32_t r = 0; r < flow->roots.count; r++) {
        const struct sl_root *root = &flow->roots.items[r];
        p->promoted[r] = root->instance != SL_NONE && root->ordered && root->last_store &&
                         fits_a_phi(sl_pointee(p->m, root->variable));
    }
    if (flow->phi_operands.count > PHI_ENTRIES_PER_ACCESS)
        leave_wide_phis(p);
    for (uint32_t i = 1; i < end; i++) {
        const struct sl_access *access = &flow->accesses.items[i];
        struct path path;
        if (!p->promoted[root_index(p, access)])
            continue;
        const struct sl_inst *inst = sl_inst_of(flow, access->node);
        const bool is_plain =
            inst->op == SpvOpVariable ||
            ((inst->op == SpvOpLoad || inst->op == SpvOpStore) && !sl_is_volatile(p->m, inst));
        p->promoted[root_index(p, access)] = is_plain && find_path(p->m, inst, &path);
    }
    for (uint32_t i = 1; i < end; i++)
        if (p->promoted[root_index(p, &flow->accesses.items[i])])
            return true;
    return false;
}

static bool is_whole(const struct promoter *p, const struct sl_access *store)
{
    struct path path;
    (void)find_path(p->m, sl_inst_of(p->flow, store->node), &path);
    return !path.count;
}

static uint32_t initial_value(const struct promoter *p, const struct sl_root *root)
{
    const struct sl_cfg *cfg = p->flow->cfg;
    const struct sl_inst *variable = root->variable;
    uint32_t *value = &p->initials[root - p->flow->roots.items];
    const struct sl_block *first = &cfg->blocks[sl_block_at(cfg, variable)];
    const struct sl_inst **body = &p->bodies[first->function];
    if (!*body)
        *body = sl_after_variables(p->m, first->first);
    if (!*value)
        *value =
            sl_emit(p->m, *body, SpvOpLoad, sl_pointee(p->m, variable)->id, SL_ARGS(variable->id));
    return *value;
}

static uint32_t value_after(struct promoter *p, const struct sl_root *root, uint32_t index)
{
    struct sl_module *m = p->m;
    const struct sl_access *access = &p->flow->accesses.items[index];
    if (!index)
        return initial_value(p, root);
    if (p->values[index])
        return p->values[index];
    if (access->kind == SL_ACCESS_STORE && is_whole(p, access))
        return p->values[index] = sl_inst_of(p->flow, access->node)->args[SL_STORE_VALUE];

    p->values[index] = sl_new_id(m);
    if (sl_is_relaxed(m, root->variable))
        sl_decorate(m, p->values[index], SpvDecorationRelaxedPrecision, SL_NONE);
    sl_push(&m->context->scratch, p->pending, index);
    return p->values[index];
}

static void make_phi(struct promoter *p, uint32_t index)
{
    const struct sl_flow *flow = p->flow;
    const struct sl_cfg *cfg = flow->cfg;
    const struct sl_access *phi = &flow->accesses.items[index];
    const struct sl_root *root = sl_root_of(flow, phi);
    const struct sl_vertex *vertex = &flow->graph.vertices[phi->segment];
    const uint32_t *sources = &flow->graph.sources[vertex->first_source];
    const uint32_t block = flow->segments[phi->segment].block;
    const uint32_t again = cfg->blocks[block].again;
    uint32_t *entries = sl_array(&p->m->context->scratch, uint32_t, vertex->source_count * 2 + 2);
    uint32_t count = 0;

    for (uint32_t i = 0; i < vertex->source_count; i++) {
        if (i && sources[i] == sources[i - 1])
            continue;
        entries[count++] = value_after(p, root, flow->phi_operands.items[phi->node + i]);
        entries[count++] = sl_label(cfg, flow->segments[sources[i]].block)->id;
    }
    if (again != SL_NONE && !cfg->blocks[again].reachable) {
        entries[count++] = p->values[index];
        entries[count++] = sl_label(cfg, again)->id;
    }
    (void)sl_insert(p->m, sl_label(cfg, block) + 1, SpvOpPhi, sl_pointee(p->m, root->variable)->id,
                    p->values[index], entries, count);
}

static void make_insert(struct promoter *p, uint32_t index)
{
    const struct sl_access *store = &p->flow->accesses.items[index];
    const struct sl_root *root = sl_root_of(p->flow, store);
    const struct sl_inst *inst = sl_inst_of(p->flow, store->node);
    struct path path;
    (void)find_path(p->m, inst, &path);
    uint32_t *args = path.indices - SL_INSERT_PATH;
    args[SL_INSERT_OBJECT] = inst->args[SL_STORE_VALUE];
    args[SL_INSERT_INTO] = value_after(p, root, store->prior);
    (void)sl_insert(p->m, inst, SpvOpCompositeInsert, sl_pointee(p->m, root->variable)->id,
                    p->values[index], args, SL_INSERT_PATH + path.count);
}

/* Phis come first, so that each lands before anything else in its block. */
static void make_values(struct promoter *p)
{
    const struct sl_flow *flow = p->flow;
    sl_words inserts = {0};
    while (p->pending.count) {
        const uint32_t index = p->pending.items[--p->pending.count];
        const struct sl_access *access = &flow->accesses.items[index];
        if (access->kind == SL_ACCESS_PHI) {
            make_phi(p, index);
        } else {
            (void)value_after(p, sl_root_of(flow, access), access->prior);
            sl_push(&p->m->context->scratch, inserts, index);
        }
    }
    for (uint32_t i = 0; i < inserts.count; i++)
        make_insert(p, inserts.items[i]);
}

static void replace_load(struct promoter *p, const struct sl_access *load)
{
    struct sl_inst *inst = sl_inst_of(p->flow, load->node);
    const uint32_t whole = value_after(p, sl_root_of(p->flow, load), load->prior);
    struct path path;
    (void)find_path(p->m, inst, &path);
    path.indices[-1] = whole;
    if (path.count)
        sl_rewrite(p->m, inst, SpvOpCompositeExtract, path.indices - 1, path.count + 1);
    else
        sl_forward(p->m, inst, whole);
}

static void remove_store(const struct promoter *p, uint32_t index)
{
    const struct sl_access *store = &p->flow->accesses.items[index];
    const struct sl_inst *record = p->records[root_index(p, store)];
    struct sl_inst *inst = sl_inst_of(p->flow, store->node);
    if (inst->op == SpvOpVariable) {
        sl_rewrite(p->m, inst, SpvOpVariable, inst->args, 1);
        return;
    }
    if (record && p->values[index])
        (void)sl_emit(p->m, inst, SpvOpExtInst, record->type,
                      SL_ARGS(p->m->debug_set, SL_DEBUG_OP_VALUE, record->args[SL_EXT_FIRST],
                              p->values[index], record->args[SL_DECLARED_VARIABLE + 1]));
    sl_kill(p->m, inst);
}

static inline bool derives_pointer(const struct sl_inst *inst, const void *unused)
{
    (void)unused;
    return sl_op_is_in(inst, SpvOpAccessChain, SpvOpInBoundsAccessChain) |
           (inst->op == SpvOpCopyObject);
}

/* The sweep would find them too, but only after several passes have walked over them. */
static void remove_pointers(const struct promoter *p)
{
    const struct sl_flow *flow = p->flow;
    sl_for_each_selected (pointer, sl_select(p->m, derives_pointer, NULL)) {
        const uint32_t place = flow->pointer_place[pointer->id];
        if (place && p->promoted[flow->places.items[place].root])
            sl_kill(p->m, pointer);
    }
    for (uint32_t r = 0; r < flow->roots.count; r++)
        if (p->promoted[r] && !p->initials[r])
            sl_kill(p->m, sl_def(p->m, flow->roots.items[r].variable->id));
    sl_kill_dangling_code(p->m);
}

static void find_records(const struct promoter *p)
{
    const struct sl_flow *flow = p->flow;
    for (uint32_t node = 0; p->m->debug_set && node < flow->node_count; node++) {
        const struct sl_inst *inst = sl_inst_of(flow, node);
        if (!(inst->flags & SL_DEBUG) || inst->args[SL_EXT_OP] != SL_DEBUG_OP_DECLARE ||
            inst->count != DECLARE_ARGS)
            continue;
        const struct sl_inst *variable = sl_arg_def(p->m, inst, SL_DECLARED_VARIABLE);
        const uint32_t at = sl_node_of(flow, flow->nodes[node].instance, variable);
        if (variable->op == SpvOpVariable && at != SL_NONE)
            p->records[flow->places.items[flow->nodes[at].link].root] = inst;
    }
}

/* Among many variables there surely is one, and it is quicker not to look. */
static bool may_have_candidate(struct sl_view *view)
{
    enum { MANY = 24 };
    if (!view->locals && sl_count_of(view->m, SpvOpVariable) > MANY)
        return true;
    const struct sl_locals *locals =
        sl_count_of(view->m, SpvOpVariable) ? sl_locals_of(view) : NULL;
    for (uint32_t i = 1; locals && i < locals->all.count; i++) {
        const struct sl_local *local = &locals->all.items[i];
        if ((local->variable->flags & SL_LOCAL) && local->is_stored && !local->escapes &&
            !local->has_run_time_index && fits_a_phi(sl_pointee(view->m, local->variable)))
            return true;
    }
    return false;
}

bool sl_promote_variables(struct sl_view *view)
{
    if (!may_have_candidate(view) || sl_cfg_of(view)->has_stray_blocks)
        return false;
    const struct sl_flow *flow = sl_flow_of(view, false);
    struct sl_arena *scratch = &view->m->context->scratch;
    struct promoter p = {.m = view->m,
                         .flow = flow,
                         .promoted = sl_array(scratch, bool, flow->roots.count),
                         .records = sl_zeroed(scratch, const struct sl_inst *, flow->roots.count),
                         .bodies =
                             sl_zeroed(scratch, const struct sl_inst *, flow->cfg->function_count),
                         .initials = sl_zeroed(scratch, uint32_t, flow->roots.count),
                         .values = sl_zeroed(scratch, uint32_t, flow->accesses.count)};
    if (!choose(&p))
        return false;
    find_records(&p);

    const struct sl_access *accesses = flow->accesses.items;
    for (uint32_t i = 1; i < flow->accesses.count; i++)
        if (accesses[i].kind == SL_ACCESS_LOAD && p.promoted[root_index(&p, &accesses[i])])
            replace_load(&p, &accesses[i]);
    make_values(&p);
    for (uint32_t i = 1; i < flow->accesses.count; i++)
        if (accesses[i].kind == SL_ACCESS_STORE && p.promoted[root_index(&p, &accesses[i])])
            remove_store(&p, i);
    remove_pointers(&p);
    return sl_commit(view->m);
}
