/* Inputs and outputs, by location and component.
 *
 * In place of interpolating, a fragment takes each input from one vertex, and the decorations say
 * which. So nothing rounds, and an input that changes its interpolation changes its value. An
 * exact world takes the mean of two vertices, which tells an affine function from any other.
 */
#include "machine.h"

enum { SHARED_VERTEX = 0xffff, PAYLOAD = 0xffff };

struct slot {
    uint32_t vertex, location, component;
    uint32_t builtin; /* then `component` counts its leaves */
    uint32_t corner;  /* which vertex of its triangle a fragment takes */
};

struct walk {
    struct machine *machine;
    uint32_t invocation;
    struct leaf *leaf;
    void (*visit)(const struct walk *walk, const struct slot *slot, struct scalar scalar);
};

static uint64_t key_of(const struct slot *slot, uint32_t vertex)
{
    const uint32_t place = slot->builtin == ABSENT ? slot->location : ~slot->builtin;
    return mix((uint64_t)vertex << 32 | place, slot->component);
}

static void decorate(const struct program *p, struct slot *slot, const struct instruction *target,
                     uint32_t member)
{
    uint32_t value;
    if ((value = decoration(p, target, member, SpvDecorationLocation)) != ABSENT)
        slot->location = value;
    if ((value = decoration(p, target, member, SpvDecorationComponent)) != ABSENT)
        slot->component = value;
    if ((value = decoration(p, target, member, SpvDecorationIndex)) != ABSENT)
        slot->location += value << 16;
    if ((value = decoration(p, target, member, SpvDecorationBuiltIn)) != ABSENT)
        *slot = (struct slot){slot->vertex, .builtin = value};
    if (decoration(p, target, member, SpvDecorationFlat) != ABSENT ||
        decoration(p, target, member, SpvDecorationPerPrimitiveEXT) != ABSENT)
        slot->corner = 0;
    else if (decoration(p, target, member, SpvDecorationNoPerspective) != ABSENT)
        slot->corner = 2;
}

static void walk_type(struct walk *w, const struct instruction *type, struct slot *slot)
{
    const struct program *p = w->machine->program;
    if (type->op != SpvOpTypeVector && child_count(p, type)) {
        for (uint32_t i = 0; i < child_count(p, type); i++) {
            struct slot inner = *slot;
            if (type->op == SpvOpTypeStruct)
                decorate(p, &inner, type, i);
            walk_type(w, child_type(p, type, i), &inner);
            slot->location = inner.location;
            if (slot->builtin != ABSENT)
                slot->component = inner.component;
        }
        return;
    }
    struct slot lane = *slot;
    for (uint32_t i = 0; i < type->leaves; i++, w->leaf++) {
        if (lane.builtin == ABSENT && lane.component == 4)
            lane.location++, lane.component = 0;
        w->visit(w, &lane, type->scalar);
        lane.component += type->scalar.width > 32 ? 2 : 1;
    }
    slot->location = lane.location + 1;
    if (slot->builtin != ABSENT)
        slot->component = lane.component;
}

static bool is_patch(const struct program *p, const struct instruction *variable)
{
    const struct instruction *type = pointee(p, variable);
    while (type->op == SpvOpTypeArray)
        type = child_type(p, type, 0);
    return decoration(p, variable, ABSENT, SpvDecorationPatch) != ABSENT ||
           decoration(p, type, 0, SpvDecorationPatch) != ABSENT;
}

static bool is_of_vertex(uint32_t builtin)
{
    return builtin <= SpvBuiltInCullDistance || builtin == ABSENT;
}

static bool is_arrayed(const struct machine *m, const struct instruction *variable,
                       uint32_t builtin)
{
    const bool is_input = variable->args[0] == SpvStorageClassInput;
    switch (m->model) {
    case SpvExecutionModelMeshEXT:
        return variable->args[0] == SpvStorageClassOutput;
    case SpvExecutionModelFragment:
        return decoration(m->program, variable, ABSENT, SpvDecorationPerVertexKHR) != ABSENT;
    case SpvExecutionModelTessellationControl:
        return is_of_vertex(builtin);
    case SpvExecutionModelTessellationEvaluation:
    case SpvExecutionModelGeometry:
        return is_input && is_of_vertex(builtin);
    default:
        return false;
    }
}

/* A slot's vertex is ABSENT unless its variable says. */
static void walk_variables(struct walk *w, const struct frame *f, SpvStorageClass storage)
{
    const struct program *p = f->program;
    for (const struct instruction *inst = p->code; inst < &p->code[p->first_function]; inst++) {
        if (inst->op != SpvOpVariable || inst->args[0] != storage)
            continue;
        const struct instruction *type = pointee(p, inst);
        const bool is_payload = storage == SpvStorageClassTaskPayloadWorkgroupEXT;
        struct slot slot = {is_payload || is_patch(p, inst) ? SHARED_VERTEX : ABSENT,
                            .builtin = is_payload ? PAYLOAD : ABSENT, .corner = 1};
        decorate(p, &slot, inst, ABSENT);
        w->leaf = contents_of(w->machine, f, inst);
        if (slot.vertex == SHARED_VERTEX || !is_arrayed(w->machine, inst, slot.builtin)) {
            walk_type(w, type, &slot);
            continue;
        }
        for (slot.vertex = 0; slot.vertex < child_count(p, type); slot.vertex++) {
            struct slot element = slot;
            walk_type(w, child_type(p, type, 0), &element);
        }
    }
}

static bool counts_invocations(uint32_t builtin)
{
    return builtin == SpvBuiltInInvocationId || builtin == SpvBuiltInLocalInvocationId ||
           builtin == SpvBuiltInLocalInvocationIndex || builtin == SpvBuiltInGlobalInvocationId ||
           builtin == SpvBuiltInWorkgroupId;
}

static struct leaf mean_with_next(const struct machine *m, const struct slot *slot, uint32_t vertex,
                                  struct leaf own, unsigned width)
{
    const struct cell *next =
        find_cell(m->given->cells, key_of(slot, (vertex + 1) % m->given->count));
    return next ? from_real((as_real(own, width) + as_real(next->leaf, width)) / 2, width) : own;
}

static void take_input(const struct walk *w, const struct slot *slot, struct scalar scalar)
{
    const struct machine *m = w->machine;
    uint32_t vertex = slot->vertex == ABSENT ? m->run + slot->corner : slot->vertex;
    if (m->given && m->given->count && vertex != SHARED_VERTEX)
        vertex %= m->given->count;
    const struct cell *cell = m->given ? find_cell(m->given->cells, key_of(slot, vertex)) : NULL;
    const bool interpolates = m->world->is_exact && m->model == SpvExecutionModelFragment &&
                              slot->corner && slot->vertex == ABSENT && scalar.kind == REAL;
    if (cell && interpolates)
        *w->leaf = mean_with_next(m, slot, vertex, cell->leaf, scalar.width);
    else if (cell)
        *w->leaf = cell->leaf;
    else if (counts_invocations(slot->builtin))
        *w->leaf =
            known(slot->component || slot->builtin == SpvBuiltInWorkgroupId ? 0 : w->invocation);
    else if (!m->given || !is_of_vertex(slot->builtin))
        *w->leaf =
            data_for(m->world, key_of(slot, slot->vertex == ABSENT ? m->run : vertex), scalar);
}

void take_inputs(struct machine *m, uint32_t invocation)
{
    struct walk w = {m, invocation, .visit = take_input};
    walk_variables(&w, &m->invocations[invocation].frame, SpvStorageClassInput);
    if (m->model == SpvExecutionModelMeshEXT)
        walk_variables(&w, &m->invocations[invocation].frame,
                       SpvStorageClassTaskPayloadWorkgroupEXT);
}

static bool reaches_fixed_function(const struct machine *m, const struct slot *slot)
{
    if (slot->builtin == SpvBuiltInTessLevelOuter)
        return slot->component < 2;
    if (m->model == SpvExecutionModelFragment)
        return slot->builtin != ABSENT || !m->world->masked ||
               (slot->location < COLOR_TARGETS &&
                !(m->world->masked >> (slot->location * 4 + slot->component) & 1));
    return m->feeds_rasterizer && slot->builtin != ABSENT && slot->builtin != SpvBuiltInPrimitiveId;
}

static void give_output(const struct walk *w, const struct slot *slot, struct scalar scalar)
{
    struct machine *m = w->machine;
    const uint64_t key = key_of(slot, slot->vertex == ABSENT ? m->made->count : slot->vertex);
    put_cell(&m->made->cells, key, *w->leaf);
    if (reaches_fixed_function(m, slot))
        put_cell(&m->world->outputs, mix(key, m->model), without_zero_sign(*w->leaf, scalar));
    w->leaf->is_known = false; /* as after an emit */
}

void give_outputs(struct machine *m, const struct frame *frame)
{
    struct walk w = {m, .visit = give_output};
    walk_variables(&w, frame, SpvStorageClassOutput);
    if (m->model == SpvExecutionModelTaskEXT)
        walk_variables(&w, frame, SpvStorageClassTaskPayloadWorkgroupEXT);
    const bool is_whole_patch =
        m->model == SpvExecutionModelTessellationControl || m->model == SpvExecutionModelMeshEXT;
    m->made->count += is_whole_patch ? 3 : 1;
}
