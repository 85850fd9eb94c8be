#include "shape.h"

#include "device.h"

enum { MAX_PATCH_SIZE = 32, VIEW_COUNT = 2, VIEWPORT_COUNT = 8, FAST_MATH_LEEWAY = 10 };

static bool has_mode(const struct vf_module *m, SpvExecutionMode mode)
{
    return m && vf_execution_mode(m, mode) != VF_NONE;
}

static bool writes(const struct vf_module *m, SpvBuiltIn builtin)
{
    return vf_find_builtin(m, SpvStorageClassOutput, builtin).is_used;
}

/* HLSL and Slang state the size of the input patch. GLSL does not; take that of the output. */
static uint32_t patch_size(const struct vf_module *control, const struct vf_module *evaluation)
{
    uint32_t size = vf_or(vf_execution_mode(control, SpvExecutionModeOutputVertices),
                          vf_execution_mode(evaluation, SpvExecutionModeOutputVertices));

    for (uint32_t i = 0; i < control->variable_count; i++) {
        uint32_t variable = control->variables[i];
        uint32_t length = vf_part_count(control, vf_pointee(control, variable));

        if (vf_storage(control, variable) == SpvStorageClassInput &&
            vf_is_marked(control, variable, VF_LISTED) && vf_is_arrayed(control, variable) &&
            length < MAX_PATCH_SIZE)
            size = length;
    }
    return vf_max(1, vf_min(size, MAX_PATCH_SIZE));
}

static void choose_topology(struct vf_shape *shape, const struct vf_stages *stages,
                            spvlink_topology stated)
{
    static const struct {
        SpvExecutionMode mode;
        VkPrimitiveTopology topology;
        uint32_t size;
    } kinds[] = {
        {SpvExecutionModeInputPoints, VK_PRIMITIVE_TOPOLOGY_POINT_LIST, 1},
        {SpvExecutionModeInputLines, VK_PRIMITIVE_TOPOLOGY_LINE_LIST, 2},
        {SpvExecutionModeInputLinesAdjacency, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, 4},
        {SpvExecutionModeInputTrianglesAdjacency,
         VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY, 6},
    };
    const struct vf_module *control = vf_find_stage(stages, SPVLINK_STAGE_TESS_CONTROL);
    const struct vf_module *geometry = vf_find_stage(stages, SPVLINK_STAGE_GEOMETRY);

    shape->topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    shape->primitive_size = 3;
    if (control) {
        shape->topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
        shape->primitive_size = patch_size(control, control + 1);
        return;
    }
    if (!stated && vf_uses_builtin(stages, SpvStorageClassInput, SpvBuiltInPointCoord))
        stated = SPVLINK_TOPOLOGY_POINTS;

    uint32_t stated_size =
        stated == SPVLINK_TOPOLOGY_POINTS ? 1 : (stated == SPVLINK_TOPOLOGY_LINES ? 2 : 3);

    for (uint32_t i = 0; i < VF_COUNT(kinds); i++) {
        if (geometry ? has_mode(geometry, kinds[i].mode) : kinds[i].size == stated_size) {
            shape->topology = kinds[i].topology;
            shape->primitive_size = kinds[i].size;
        }
    }
}

static bool makes_points(const struct vf_shape *shape, const struct vf_module *last)
{
    if (last->kind == SPVLINK_STAGE_VERTEX)
        return shape->topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    if (last->kind == SPVLINK_STAGE_TESS_EVALUATION)
        return has_mode(last, SpvExecutionModePointMode) ||
               has_mode(last - 1, SpvExecutionModePointMode);
    return has_mode(last, SpvExecutionModeOutputPoints);
}

/* Blending may read alpha, so that is then compared as well. */
static void apply_targets(struct vf_shape *shape, const spvlink_options *options)
{
    shape->alpha_to_coverage = options->flags & SPVLINK_ALPHA_TO_COVERAGE;
    for (uint32_t i = 0; i < VF_MAX_COLOURS; i++) {
        spvlink_color_target target = {0};

        if (i < options->color_target_count)
            target = options->color_targets[i];
        shape->colours[i].mask &=
            target.write_mask | (target.write_mask && target.blends ? VF_ALPHA : 0);
        if (i == 0)
            shape->dual_source &= target.write_mask && target.blends;
    }
}

static void choose_colours(struct vf_shape *shape, const struct vf_module *fragment,
                           const spvlink_options *options)
{
    struct vf_interface outputs = vf_interface_of(fragment, SpvStorageClassOutput);

    for (uint32_t i = 0; i < outputs.count; i++) {
        const struct vf_leaf *leaf = &outputs.leaves[i];

        if (!vf_is_marked(fragment, leaf->variable, VF_USED))
            continue;
        if (leaf->location >= vf_min(VF_MAX_COLOURS, vf_gpu.properties.limits.maxColorAttachments))
            vf_fail("has more colour outputs than the device takes");
        if (vf_decoration(fragment, leaf->variable, SpvDecorationIndex) == 1) {
            shape->dual_source = true;
            continue;
        }
        shape->colours[leaf->location].base = leaf->scalar.base;
        shape->colours[leaf->location].mask |= (((1U << leaf->lanes) - 1) << leaf->component) & 0xf;
    }
    if (options->flags & SPVLINK_KNOWN_TARGETS)
        apply_targets(shape, options);
    for (uint32_t i = 0; i < VF_MAX_COLOURS; i++)
        if (shape->colours[i].mask)
            shape->colour_count = i + 1;
    if (shape->dual_source && !vf_gpu.features.core.features.dualSrcBlend)
        vf_fail("needs dual-source blending, which the device lacks");
}

static bool tells_samples_apart(const struct vf_module *fragment)
{
    for (uint32_t i = 0; i < fragment->decoration_count; i++) {
        const struct vf_decoration *decoration = &fragment->decorations[i];

        if (decoration->kind == SpvDecorationCentroid ||
            (decoration->kind == SpvDecorationBuiltIn && decoration->value == SpvBuiltInSampleMask))
            return true;
    }
    return vf_has_capability(fragment, SpvCapabilitySampleRateShading) ||
           vf_has_capability(fragment, SpvCapabilityInterpolationFunction);
}

/* One flat colour proves nothing, unless the shaders cannot do better. */
static bool colour_should_vary(const struct vf_module *producer, const struct vf_module *fragment)
{
    struct vf_interface inputs = vf_interface_of(fragment, SpvStorageClassInput);
    bool reads = false;

    for (uint32_t i = 0; i < inputs.count; i++)
        reads |= vf_is_marked(fragment, inputs.leaves[i].variable, VF_USED);
    return reads && producer->computes_outputs && fragment->computes_outputs;
}

static uint32_t open_locations(const struct vf_module *last, bool has_fragment,
                               const spvlink_options *options)
{
    struct vf_interface outputs = vf_interface_of(last, SpvStorageClassOutput);
    uint32_t locations = 0;

    for (uint32_t i = 0; i < outputs.count; i++) {
        const struct vf_leaf *leaf = &outputs.leaves[i];
        bool is_open = !has_fragment && !(options->flags & SPVLINK_NO_FRAGMENT);

        for (size_t k = 0; k < options->keep_count && last->kind != SPVLINK_STAGE_MESH; k++)
            is_open |= options->keeps[k].stage == last->kind &&
                       options->keeps[k].location == leaf->location;
        if (is_open && leaf->location < 32 && vf_is_marked(last, leaf->variable, VF_USED))
            locations |= 1U << leaf->location;
    }
    if (locations && last->kind == SPVLINK_STAGE_MESH)
        vf_fail("has mesh outputs that nothing shows; add the fragment stage, or --no-fragment");
    return locations;
}

static void choose_attributes(struct vf_shape *shape, const struct vf_module *vertex)
{
    shape->attributes = vf_interface_of(vertex, SpvStorageClassInput);
    for (uint32_t i = 0; i < shape->attributes.count; i++) {
        const struct vf_leaf *leaf = &shape->attributes.leaves[i];

        if (leaf->scalar.width == 64 ||
            leaf->location >= vf_gpu.properties.limits.maxVertexInputAttributes)
            vf_fail("takes an attribute at location %u that verify cannot supply", leaf->location);
    }
}

static bool may_make_primitives(const struct vf_module *m)
{
    if (m->kind == SPVLINK_STAGE_MESH)
        return writes(m, SpvBuiltInPrimitivePointIndicesEXT) ||
               writes(m, SpvBuiltInPrimitiveLineIndicesEXT) ||
               writes(m, SpvBuiltInPrimitiveTriangleIndicesEXT);
    return m->kind != SPVLINK_STAGE_GEOMETRY || m->emits_vertices;
}

/* Without these the driver's behaviour is undefined, so drawing might not show the loss. */
static void check_kept(const struct vf_shape *shape, const struct vf_module *linked)
{
    vf_begin_step(VF_LINKED);
    if (shape->rasterizes && !shape->lacks_position && may_make_primitives(linked) &&
        !writes(linked, SpvBuiltInPosition))
        vf_fail("no longer writes Position");
    if (shape->captures && !has_mode(linked, SpvExecutionModeXfb))
        vf_fail("no longer captures transform feedback");
    vf_begin_step(VF_ORIGINAL);
}

static struct vf_shape shape_of_draw(const struct vf_stages *original,
                                     const struct vf_stages *linked, const spvlink_options *options)
{
    uint32_t last_index = vf_last_geometry_stage(original);
    const struct vf_module *last = &original->modules[last_index];
    const struct vf_module *fragment = vf_find_stage(original, SPVLINK_STAGE_FRAGMENT);
    struct vf_shape shape = {
        .layers = writes(last, SpvBuiltInLayer) ? VERIFY_MAX_LAYERS : 1,
        .viewports = writes(last, SpvBuiltInViewportIndex) ? VIEWPORT_COUNT : 1,
        .open_locations = open_locations(last, fragment, options),
        .mesh = last->kind == SPVLINK_STAGE_MESH,
        .instanced = vf_uses_builtin(original, SpvStorageClassInput, SpvBuiltInInstanceIndex),
        .rasterizes = writes(last, SpvBuiltInPosition),
        .captures = has_mode(last, SpvExecutionModeXfb),
        .writes_shading_rate = writes(last, SpvBuiltInPrimitiveShadingRateKHR),
    };

    shape.lacks_position = fragment && !shape.mesh && !shape.rasterizes;
    shape.rasterizes |= shape.lacks_position;
    choose_topology(&shape, original, options->topology);
    if (!shape.mesh)
        choose_attributes(&shape, &original->modules[0]);
    shape.multiview = !shape.mesh && !shape.captures && shape.layers == 1 &&
                      vf_uses_builtin(original, SpvStorageClassInput, SpvBuiltInViewIndex);
    if (shape.multiview)
        shape.layers = VIEW_COUNT;
    if (writes(last, SpvBuiltInPointSize)) {
        shape.may_draw_points = !options->topology && !makes_points(&shape, last);
        shape.point_size_matters = !options->topology || makes_points(&shape, last) ||
                                   (!fragment && !(options->flags & SPVLINK_NO_FRAGMENT));
    }
    if (fragment) {
        choose_colours(&shape, fragment, options);
        shape.writes_stencil = writes(fragment, SpvBuiltInFragStencilRefEXT);
        shape.colour_should_vary = shape.colour_count && colour_should_vary(last, fragment);
        shape.tells_samples_apart = shape.alpha_to_coverage || tells_samples_apart(fragment) ||
                                    tells_samples_apart(&linked->modules[last_index + 1]);
    }
    check_kept(&shape, &linked->modules[last_index]);
    return shape;
}

struct vf_shape vf_shape_of(const struct vf_stages *original, const struct vf_stages *linked,
                            const spvlink_options *options)
{
    struct vf_shape shape = {.lone_kind = vf_lone_kind(original), .layers = 1};

    if (!shape.lone_kind)
        shape = shape_of_draw(original, linked, options);
    shape.side = VERIFY_TARGET_SIZE;
    shape.leeway = options->flags & SPVLINK_FAST_MATH ? FAST_MATH_LEEWAY : 1;
    return shape;
}
