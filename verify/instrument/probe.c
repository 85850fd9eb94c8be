/* Positions computed from generated data often cover no pixel, and then the
 * fragment stage goes untested. The probe runs wherever a vertex is complete. It
 * writes what the stage computed to a buffer, to be compared as data, and puts a
 * vertex of a grid in its place.
 *
 * Several invocations may share a record. Each word takes the greatest bit
 * pattern, which depends neither on their order nor on repeated invocations.
 */
#include "editor.h"
#include "instrument.h"
#include "spirv/interface.h"

enum {
    MAX_DISTANCES = 8,
    DOMAIN_STEPS = 3 /* a patch has this many records along each side */
};

struct prober {
    struct vf_editor e;
    uint32_t word, real, vec4; /* types */
    uint32_t buffer, scope, zero;
    uint32_t record; /* where this vertex's record starts */
};

static uint32_t pointer_to_builtin(struct prober *p, SpvStorageClass storage,
                                   const struct vf_builtin *builtin)
{
    return vf_pointer_to(&p->e, storage, builtin->variable, builtin->type, &builtin->member,
                         builtin->member == VF_NONE ? 0 : 1);
}

/* `type` is declared if the stage lacks the built-in. */
static struct vf_builtin find_or_add(struct prober *p, SpvStorageClass storage, SpvBuiltIn which,
                                     uint32_t type)
{
    struct vf_builtin found = vf_find_builtin(p->e.m, storage, which);

    if (found.variable)
        return found;
    return (struct vf_builtin){vf_add_builtin(&p->e, storage, type, which), VF_NONE, type, true};
}

/* An integer comes back unsigned. */
static uint32_t load_input(struct prober *p, SpvBuiltIn which, uint32_t type)
{
    struct vf_editor *e = &p->e;
    struct vf_builtin input = find_or_add(p, SpvStorageClassInput, which, type);
    uint32_t value =
        VF_COMPUTE(e, SpvOpLoad, input.type, pointer_to_builtin(p, SpvStorageClassInput, &input));

    return type == p->word ? vf_as_uint(e, value, input.type) : value;
}

static uint32_t multiply_add(struct prober *p, uint32_t value, uint32_t factor, uint32_t addend)
{
    uint32_t product = VF_COMPUTE(&p->e, SpvOpIMul, p->word, value, vf_uint(&p->e, factor));

    return VF_COMPUTE(&p->e, SpvOpIAdd, p->word, product, addend);
}

/* Where item `index` starts in a table of VF_RECORD_COUNT items, wrapping round. */
static uint32_t item_start(struct prober *p, uint32_t index, uint32_t size, uint32_t table)
{
    uint32_t wrapped =
        VF_COMPUTE(&p->e, SpvOpUMod, p->word, index, vf_uint(&p->e, VF_RECORD_COUNT));

    return multiply_add(p, wrapped, size, vf_uint(&p->e, table));
}

static uint32_t buffer_word(struct prober *p, uint32_t start, uint32_t offset)
{
    uint32_t index = VF_COMPUTE(&p->e, SpvOpIAdd, p->word, start, vf_uint(&p->e, offset));

    return vf_word_pointer(&p->e, p->buffer, index);
}

static uint32_t grid_vertex(struct prober *p, uint32_t index)
{
    uint32_t start = item_start(p, index, 4, VF_GRID_START);
    uint32_t lanes[4];

    for (uint32_t i = 0; i < 4; i++) {
        uint32_t bits = VF_COMPUTE(&p->e, SpvOpLoad, p->word, buffer_word(p, start, i));

        lanes[i] = VF_COMPUTE(&p->e, SpvOpBitcast, p->real, bits);
    }
    return vf_define(&p->e, &p->e.code, SpvOpCompositeConstruct, p->vec4, lanes, 4);
}

/* Spreads the patch's domain over one triangle of the grid. */
static uint32_t place_in_patch(struct prober *p, uint32_t *index)
{
    struct vf_editor *e = &p->e;
    uint32_t patch = load_input(p, SpvBuiltInPrimitiveId, p->word);
    uint32_t domain = load_input(p, SpvBuiltInTessCoord, VF_TYPE(e, SpvOpTypeVector, p->real, 3));
    uint32_t origin = grid_vertex(p, multiply_add(p, patch, 3, p->zero));
    uint32_t position = origin;

    *index = patch;
    for (uint32_t axis = 0; axis < 2; axis++) {
        uint32_t along = VF_COMPUTE(e, SpvOpCompositeExtract, p->real, domain, axis);
        uint32_t corner = grid_vertex(p, multiply_add(p, patch, 3, vf_uint(e, 1 + axis)));
        uint32_t side = VF_COMPUTE(e, SpvOpFSub, p->vec4, corner, origin);
        uint32_t offset = VF_COMPUTE(e, SpvOpVectorTimesScalar, p->vec4, side, along);
        uint32_t step =
            VF_COMPUTE(e, SpvOpFMul, p->real, along, vf_real(&p->e, DOMAIN_STEPS - 0.03F));

        position = VF_COMPUTE(e, SpvOpFAdd, p->vec4, position, offset);
        *index =
            multiply_add(p, *index, DOMAIN_STEPS, VF_COMPUTE(e, SpvOpConvertFToU, p->word, step));
    }
    return position;
}

static uint32_t count_emitted_vertex(struct prober *p)
{
    struct vf_editor *e = &p->e;
    uint32_t counter = vf_add_variable(e, SpvStorageClassPrivate, p->word, p->zero);
    uint32_t count = VF_COMPUTE(e, SpvOpLoad, p->word, counter);

    VF_EMIT(&e->code, SpvOpStore, counter, VF_COMPUTE(e, SpvOpIAdd, p->word, count, vf_uint(e, 1)));
    return count;
}

/* Chooses this vertex's record, and returns its place in the grid. */
static uint32_t place_vertex(struct prober *p)
{
    uint32_t index = 0;
    uint32_t position = 0;

    if (p->e.m->kind == SPVLINK_STAGE_TESS_EVALUATION) {
        position = place_in_patch(p, &index);
    } else {
        bool emits = p->e.m->kind == SPVLINK_STAGE_GEOMETRY;
        uint32_t group =
            load_input(p, emits ? SpvBuiltInPrimitiveId : SpvBuiltInInstanceIndex, p->word);
        uint32_t vertex =
            emits ? count_emitted_vertex(p) : load_input(p, SpvBuiltInVertexIndex, p->word);

        index = multiply_add(p, group, emits ? 3 : VF_GRID_VERTICES, vertex);
        position = grid_vertex(p, index);
    }
    p->record = item_start(p, index, VF_RECORD_WORDS, VF_RECORDS_START);
    return position;
}

/* Records a scalar or vector as 32-bit floats. */
static void record(struct prober *p, uint32_t pointer, uint32_t type, uint32_t offset)
{
    struct vf_editor *e = &p->e;
    struct vf_scalar scalar = vf_scalar_of(e->m, type);
    uint32_t lanes = vf_lane_count(e->m, type);
    uint32_t reals = vf_with_lanes(e, p->real, lanes);
    uint32_t value = VF_COMPUTE(e, SpvOpLoad, type, pointer);

    if (scalar.base != VF_FLOAT)
        value = VF_COMPUTE(e, SpvOpConvertSToF, reals, value);
    else if (scalar.width != 32)
        value = VF_COMPUTE(e, SpvOpFConvert, reals, value);
    for (uint32_t i = 0; i < lanes && offset + i < VF_RECORD_WORDS; i++) {
        uint32_t lane = lanes > 1 ? VF_COMPUTE(e, SpvOpCompositeExtract, p->real, value, i) : value;
        uint32_t bits = VF_COMPUTE(e, SpvOpBitcast, p->word, lane);

        VF_COMPUTE(e, SpvOpAtomicUMax, p->word, buffer_word(p, p->record, offset + i), p->scope,
                   p->zero, bits);
    }
}

/* Records a built-in output that the stage writes, and stores `value` in it or in each element. */
static void replace(struct prober *p, SpvBuiltIn which, uint32_t offset, uint32_t value)
{
    const struct vf_module *m = p->e.m;
    struct vf_builtin output = vf_find_builtin(m, SpvStorageClassOutput, which);

    if (!output.is_used)
        return;

    bool is_array = vf_is_array(m, output.type);
    uint32_t type = vf_without_arrays(m, output.type);
    uint32_t whole = pointer_to_builtin(p, SpvStorageClassOutput, &output);
    uint32_t count = is_array ? vf_min(vf_part_count(m, output.type), MAX_DISTANCES) : 1;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t pointer =
            vf_pointer_to(&p->e, SpvStorageClassOutput, whole, type, &i, is_array ? 1 : 0);

        record(p, pointer, type, offset + i);
        VF_EMIT(&p->e.code, SpvOpStore, pointer, value);
    }
}

static void lend_position(struct prober *p, uint32_t value)
{
    struct vf_builtin output = find_or_add(p, SpvStorageClassOutput, SpvBuiltInPosition, p->vec4);

    VF_EMIT(&p->e.code, SpvOpStore, pointer_to_builtin(p, SpvStorageClassOutput, &output), value);
}

static void record_locations(struct prober *p, uint32_t locations)
{
    struct vf_interface outputs = vf_interface_of(p->e.m, SpvStorageClassOutput);

    for (uint32_t i = 0; i < outputs.count; i++) {
        const struct vf_leaf *leaf = &outputs.leaves[i];

        if (leaf->location < VF_RECORD_LOCATIONS && locations >> leaf->location & 1)
            record(p,
                   vf_pointer_to(&p->e, SpvStorageClassOutput, leaf->variable, leaf->type,
                                 leaf->path, leaf->depth),
                   leaf->type, VF_RECORD_OUTPUTS + leaf->location * 4 + leaf->component);
    }
}

/* Copies the module's functions, with a call of `function` wherever a vertex is complete. */
static void insert_calls(struct vf_editor *e, uint32_t function, uint32_t nothing)
{
    const struct vf_module *m = e->m;
    uint32_t current = 0;

    for (const uint32_t *inst = m->functions; inst < m->end; inst = vf_next(inst)) {
        SpvOp op = vf_opcode(inst);

        if (op == SpvOpFunction)
            current = inst[2];
        if (m->kind == SPVLINK_STAGE_GEOMETRY
                ? op == SpvOpEmitVertex ||
                      (op == SpvOpEmitStreamVertex && !vf_constant(m, vf_word(inst, 1)))
                : op == SpvOpReturn && current == vf_entry_function(m))
            VF_COMPUTE(e, SpvOpFunctionCall, nothing, function);
        vf_copy(&e->code, inst);
    }
}

struct vf_module vf_add_probe(const struct vf_module *m, const struct vf_probe *probe)
{
    struct prober p = {.e = vf_begin_edit(m)};
    struct vf_editor *e = &p.e;
    const uint32_t *entry = vf_definition(m, vf_entry_function(m));
    uint32_t function = e->bound++;

    p.word = vf_uint_type(e);
    p.real = VF_TYPE(e, SpvOpTypeFloat, 32);
    p.vec4 = VF_TYPE(e, SpvOpTypeVector, p.real, 4);
    p.zero = vf_uint(e, 0);
    p.buffer = vf_add_word_buffer(e, probe->binding);
    p.scope = vf_uint(e, vf_has_capability(m, SpvCapabilityVulkanMemoryModel) ? SpvScopeQueueFamily
                                                                              : SpvScopeDevice);
    insert_calls(e, function, entry[1]);

    vf_begin_function(e, function);
    if (probe->lends_position)
        lend_position(&p, place_vertex(&p));
    else
        replace(&p, SpvBuiltInPosition, VF_RECORD_POSITION, place_vertex(&p));
    replace(&p, SpvBuiltInClipDistance, VF_RECORD_CLIP, vf_real(&p.e, 1));
    replace(&p, SpvBuiltInCullDistance, VF_RECORD_CULL, vf_real(&p.e, 1));
    if (probe->point_size)
        replace(&p, SpvBuiltInPointSize, VF_RECORD_POINT_SIZE, vf_real(&p.e, 5));
    record_locations(&p, probe->locations);
    vf_end_function(e);
    return vf_end_edit(e);
}
