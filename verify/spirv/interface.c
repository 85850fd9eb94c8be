#include "interface.h"

enum { MAX_LEAVES = 1024, MAX_LOCATION = 4096 };

struct walk {
    const struct vf_module *m;
    struct vf_interface found;
    uint32_t path[VF_MAX_TYPE_DEPTH];
};

const char *vf_stage_name(const struct vf_module *m)
{
    static const char *const names[] = {"",     "vert",  "tesc",  "tese",  "geom",
                                        "task", "mesh",  "frag",  "comp",  "rgen",
                                        "rint", "rahit", "rchit", "rmiss", "rcall"};

    return names[m->kind];
}

static uint32_t word_count(const struct vf_leaf *leaf)
{
    return leaf->lanes * (leaf->scalar.width == 64 ? 2 : 1);
}

static uint32_t add_leaf(struct walk *walk, struct vf_leaf leaf)
{
    struct vf_interface *found = &walk->found;
    uint32_t *path = vf_allocate(leaf.depth, sizeof *path);

    if (leaf.location > MAX_LOCATION || leaf.component > 3 || found->count == MAX_LEAVES)
        vf_fail("has a %s input or output without a usable location", vf_stage_name(walk->m));
    leaf.path = memcpy(path, walk->path, leaf.depth * sizeof *path);
    leaf.scalar = vf_scalar_of(walk->m, leaf.type);
    leaf.lanes = vf_lane_count(walk->m, leaf.type);
    found->leaves = vf_grow(found->leaves, found->count, sizeof *found->leaves);
    found->leaves[found->count++] = leaf;
    return leaf.location + (leaf.component + word_count(&leaf) + 3) / 4;
}

/* Returns the next free location. */
static uint32_t add_leaves(struct walk *walk, struct vf_leaf whole)
{
    const struct vf_module *m = walk->m;
    SpvOp op = vf_op(m, whole.type);
    uint32_t count = vf_part_count(m, whole.type);
    uint32_t location = whole.location;

    if (op != SpvOpTypeArray && op != SpvOpTypeMatrix && op != SpvOpTypeStruct)
        return add_leaf(walk, whole);
    if (op == SpvOpTypeArray && (!count || count > MAX_LEAVES))
        vf_fail("has a %s input or output whose length cannot be worked out", vf_stage_name(m));
    for (uint32_t i = 0; i < count; i++) {
        struct vf_leaf part = whole;

        walk->path[part.depth++] = i;
        part.type = vf_part_type(m, whole.type, i);
        part.location = location;
        if (op == SpvOpTypeMatrix)
            part.column = i;
        if (op == SpvOpTypeStruct) {
            uint32_t type = whole.type;

            if (vf_member_decoration(m, type, i, SpvDecorationBuiltIn) != VF_NONE)
                continue;
            part.location =
                vf_or(vf_member_decoration(m, type, i, SpvDecorationLocation), location);
            part.component = vf_or(vf_member_decoration(m, type, i, SpvDecorationComponent), 0);
            part.patch |= vf_member_decoration(m, type, i, SpvDecorationPatch) != VF_NONE;
            part.per_primitive |=
                vf_member_decoration(m, type, i, SpvDecorationPerPrimitiveEXT) != VF_NONE;
        }
        location = add_leaves(walk, part);
    }
    return location;
}

bool vf_is_arrayed(const struct vf_module *m, uint32_t variable)
{
    uint32_t type = vf_pointee(m, variable);
    bool is_input = vf_storage(m, variable) == SpvStorageClassInput;
    bool patch =
        vf_is_decorated(m, variable, SpvDecorationPatch) ||
        vf_member_decoration(m, vf_without_arrays(m, type), 0, SpvDecorationPatch) != VF_NONE;

    if (!vf_is_array(m, type) || (!is_input && vf_storage(m, variable) != SpvStorageClassOutput))
        return false;
    switch (m->kind) {
    case SPVLINK_STAGE_TESS_CONTROL:
        return !patch;
    case SPVLINK_STAGE_TESS_EVALUATION:
        return is_input && !patch;
    case SPVLINK_STAGE_GEOMETRY:
        return is_input;
    case SPVLINK_STAGE_MESH:
        return !is_input;
    default:
        return vf_is_decorated(m, variable, SpvDecorationPerVertexKHR);
    }
}

struct vf_interface vf_interface_of(const struct vf_module *m, SpvStorageClass storage)
{
    struct walk walk = {.m = m};

    for (uint32_t i = 0; i < m->variable_count; i++) {
        uint32_t variable = m->variables[i];
        uint32_t type = vf_pointee(m, variable);

        if (vf_storage(m, variable) != storage || !vf_is_marked(m, variable, VF_LISTED) ||
            vf_is_decorated(m, variable, SpvDecorationBuiltIn))
            continue;
        add_leaves(&walk,
                   (struct vf_leaf){
                       .variable = variable,
                       .type = vf_is_arrayed(m, variable) ? vf_part_type(m, type, 0) : type,
                       .location = vf_decoration(m, variable, SpvDecorationLocation),
                       .component = vf_or(vf_decoration(m, variable, SpvDecorationComponent), 0),
                       .column = VF_NONE,
                       .patch = vf_is_decorated(m, variable, SpvDecorationPatch),
                       .per_primitive = vf_is_decorated(m, variable, SpvDecorationPerPrimitiveEXT),
                   });
    }
    return walk.found;
}

static const struct vf_leaf *leaf_at(const struct vf_interface *interface, uint32_t slot,
                                     bool patch)
{
    for (uint32_t i = 0; i < interface->count; i++) {
        const struct vf_leaf *leaf = &interface->leaves[i];

        if (leaf->patch == patch &&
            slot - (leaf->location * 4 + leaf->component) < word_count(leaf))
            return leaf;
    }
    return NULL;
}

enum fit { FITS, BENT, UNMATCHED };

static enum fit fit_of(const struct vf_leaf *input, const struct vf_interface *provided)
{
    enum fit fit = FITS;

    for (uint32_t i = 0; i < word_count(input); i++) {
        const struct vf_leaf *output =
            leaf_at(provided, input->location * 4 + input->component + i, input->patch);

        if (!output || output->scalar.width != input->scalar.width ||
            (output->scalar.base == VF_FLOAT) != (input->scalar.base == VF_FLOAT))
            return UNMATCHED;
        if (output->scalar.base != input->scalar.base ||
            output->per_primitive != input->per_primitive)
            fit = BENT;
    }
    return fit;
}

/* Fails at an input that fits worse than `allowed`, or is read and has no output.
 * Returns the worst fit. */
static enum fit check_boundary(const struct vf_module *producer, const struct vf_module *consumer,
                               enum fit allowed)
{
    struct vf_interface outputs = vf_interface_of(producer, SpvStorageClassOutput);
    struct vf_interface inputs = vf_interface_of(consumer, SpvStorageClassInput);
    enum fit worst = FITS;

    for (uint32_t i = 0; i < inputs.count; i++) {
        const struct vf_leaf *input = &inputs.leaves[i];
        enum fit fit = fit_of(input, &outputs);

        if (fit > allowed || (fit == UNMATCHED && vf_is_marked(consumer, input->variable, VF_USED)))
            vf_fail("has no %s output that matches the %s input at location %u",
                    vf_stage_name(producer), vf_stage_name(consumer), input->location);
        if (fit > worst)
            worst = fit;
    }
    return worst;
}

static void check_attributes(const struct vf_module *original, const struct vf_module *linked)
{
    vf_begin_step(VF_ORIGINAL);

    struct vf_interface provided = vf_interface_of(original, SpvStorageClassInput);

    vf_begin_step(VF_LINKED);

    struct vf_interface taken = vf_interface_of(linked, SpvStorageClassInput);

    for (uint32_t i = 0; i < taken.count; i++) {
        bool is_provided = false;

        for (uint32_t j = 0; j < provided.count; j++)
            is_provided |= provided.leaves[j].location == taken.leaves[i].location &&
                           provided.leaves[j].scalar.base == taken.leaves[i].scalar.base;
        if (!is_provided)
            vf_fail("takes another vertex attribute at location %u", taken.leaves[i].location);
    }
}

void vf_check_interfaces(const struct vf_stages *original, const struct vf_stages *linked)
{
    check_attributes(&original->modules[0], &linked->modules[0]);
    for (uint32_t i = 1; i < original->count; i++) {
        vf_begin_step(VF_ORIGINAL);

        enum fit before =
            check_boundary(&original->modules[i - 1], &original->modules[i], UNMATCHED);

        vf_begin_step(VF_LINKED);
        check_boundary(&linked->modules[i - 1], &linked->modules[i], before);
    }
}
