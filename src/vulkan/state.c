#include "state.h"

#include "chain.h"
#include "newer.h"

/* Any other structure could bring stages or consumers of its own, as shader groups do. */
static const VkStructureType understood_extensions[] = {
    SLVK_TYPE_ATTACHMENT_LOCATIONS,
    SLVK_TYPE_CREATE_FLAGS_2,
    SLVK_TYPE_INPUT_ATTACHMENT_INDICES,
    SLVK_TYPE_LAYERED_DENSITY_MAP,
    SLVK_TYPE_PIPELINE_BINARIES,
    VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD,
    VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
    VK_STRUCTURE_TYPE_PIPELINE_COMPILER_CONTROL_CREATE_INFO_AMD,
    VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
    VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT,
    VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV,
    VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
    VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
    VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
    VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV,
    VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
};

static bool cannot_affect_linking(VkDynamicState state)
{
    switch ((uint32_t)state) {
    case SLVK_STATE_DEPTH_CLAMP_RANGE:
    case SLVK_STATE_DISCARD_RECTANGLE_ENABLE:
    case SLVK_STATE_DISCARD_RECTANGLE_MODE:
    case SLVK_STATE_EXCLUSIVE_SCISSOR_ENABLE:
    case VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_BLEND_CONSTANTS:
    case VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT:
    case VK_DYNAMIC_STATE_COVERAGE_MODULATION_MODE_NV:
    case VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_ENABLE_NV:
    case VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV:
    case VK_DYNAMIC_STATE_COVERAGE_REDUCTION_MODE_NV:
    case VK_DYNAMIC_STATE_COVERAGE_TO_COLOR_LOCATION_NV:
    case VK_DYNAMIC_STATE_CULL_MODE:
    case VK_DYNAMIC_STATE_DEPTH_BIAS:
    case VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE:
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS:
    case VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE:
    case VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT:
    case VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT:
    case VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT:
    case VK_DYNAMIC_STATE_DEPTH_COMPARE_OP:
    case VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE:
    case VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE:
    case VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT:
    case VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV:
    case VK_DYNAMIC_STATE_EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT:
    case VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR:
    case VK_DYNAMIC_STATE_FRONT_FACE:
    case VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT:
    case VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_LINE_STIPPLE_EXT:
    case VK_DYNAMIC_STATE_LINE_WIDTH:
    case VK_DYNAMIC_STATE_LOGIC_OP_EXT:
    case VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT:
    case VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE:
    case VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT:
    case VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT:
    case VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT:
    case VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR:
    case VK_DYNAMIC_STATE_REPRESENTATIVE_FRAGMENT_TEST_ENABLE_NV:
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_MASK_EXT:
    case VK_DYNAMIC_STATE_SCISSOR:
    case VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT:
    case VK_DYNAMIC_STATE_SHADING_RATE_IMAGE_ENABLE_NV:
    case VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK:
    case VK_DYNAMIC_STATE_STENCIL_OP:
    case VK_DYNAMIC_STATE_STENCIL_REFERENCE:
    case VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE:
    case VK_DYNAMIC_STATE_STENCIL_WRITE_MASK:
    case VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT:
    case VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE:
    case VK_DYNAMIC_STATE_VERTEX_INPUT_EXT:
    case VK_DYNAMIC_STATE_VIEWPORT:
    case VK_DYNAMIC_STATE_VIEWPORT_COARSE_SAMPLE_ORDER_NV:
    case VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV:
    case VK_DYNAMIC_STATE_VIEWPORT_SWIZZLE_NV:
    case VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT:
    case VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_ENABLE_NV:
    case VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV:
        return true;
    default:
        return false;
    }
}

/* A state that we have not heard of could stand for any other. */
static uint32_t dynamic_bits(VkDynamicState state)
{
    switch ((uint32_t)state) {
    case VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY:
        return SLVK_DYNAMIC_TOPOLOGY;
    case VK_DYNAMIC_STATE_POLYGON_MODE_EXT:
        return SLVK_DYNAMIC_POLYGON_MODE;
    case VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE:
        return SLVK_DYNAMIC_DISCARD;
    case VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT:
        return SLVK_DYNAMIC_ALPHA_TO_COVERAGE;
    case VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT:
        return SLVK_DYNAMIC_BLEND_ENABLE;
    case VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT:
    case VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT:
        return SLVK_DYNAMIC_BLEND_EQUATION;
    case VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT:
        return SLVK_DYNAMIC_LOGIC_OP;
    case VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT:
        return SLVK_DYNAMIC_WRITE_MASK;
    case VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT:
        return SLVK_DYNAMIC_WRITE_ENABLE;
    case SLVK_STATE_FEEDBACK_LOOP_ENABLE:
    case VK_DYNAMIC_STATE_COVERAGE_TO_COLOR_ENABLE_NV:
        return SLVK_DYNAMIC_OUTPUT_USE;
    default:
        return cannot_affect_linking(state) ? 0 : UINT32_MAX;
    }
}

static bool links_libraries(const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineLibraryCreateInfoKHR *libraries =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);

    return libraries && libraries->libraryCount;
}

static void read_subsets(struct slvk_state *state)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *named =
        chain_find(state->info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    bool whole = !(state->create_flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) &&
                 !links_libraries(state->info);
    VkGraphicsPipelineLibraryFlagsEXT subsets = named ? named->flags : whole ? UINT32_MAX : 0;

    state->vertex_input = subsets & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
    state->pre_rasterization =
        subsets & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
    state->fragment_shader = subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    state->fragment_output =
        subsets & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
}

spvlink_status slvk_read_state(spvlink_vk_result *result, const VkGraphicsPipelineCreateInfo *info,
                               struct slvk_state *state)
{
    const struct slvk_create_flags_2 *flags = chain_find(info->pNext, SLVK_TYPE_CREATE_FLAGS_2);
    const struct slvk_list *binaries = chain_find(info->pNext, SLVK_TYPE_PIPELINE_BINARIES);
    const VkBaseInStructure *other =
        chain_find_other(info->pNext, understood_extensions, COUNT_OF(understood_extensions));

    *state = (struct slvk_state){.info = info, .create_flags = flags ? flags->flags : info->flags};
    if (other)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE,
                         "the create info chains structure type %d, which is not understood",
                         (int)other->sType);
    if (binaries && binaries->count)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "the pipeline is made of driver binaries");
    if (state->create_flags &
        (SLVK_CREATE_INDIRECT_BINDABLE | VK_PIPELINE_CREATE_INDIRECT_BINDABLE_BIT_NV))
        return slvk_refuse_indirect(result);

    read_subsets(state);
    if (!(state->pre_rasterization || state->fragment_shader) || !info->stageCount)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "no shader stages of its own");
    /* If that library discards, everything about fragments here is ignored. */
    if (!state->pre_rasterization && links_libraries(info))
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE,
                         "the rasterizer's state may lie in another library");

    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        state->dynamic |= dynamic_bits(info->pDynamicState->pDynamicStates[i]);
    state->discards = state->pre_rasterization && !(state->dynamic & SLVK_DYNAMIC_DISCARD) &&
                      info->pRasterizationState &&
                      info->pRasterizationState->rasterizerDiscardEnable;
    return SPVLINK_OK;
}

spvlink_topology slvk_topology(const struct slvk_state *state, VkShaderStageFlags stages)
{
    const VkGraphicsPipelineCreateInfo *info = state->info;

    if (!state->pre_rasterization || (state->dynamic & SLVK_DYNAMIC_POLYGON_MODE) ||
        !info->pRasterizationState)
        return SPVLINK_TOPOLOGY_UNKNOWN;
    if (info->pRasterizationState->polygonMode != VK_POLYGON_MODE_FILL &&
        info->pRasterizationState->polygonMode != VK_POLYGON_MODE_LINE)
        return SPVLINK_TOPOLOGY_UNKNOWN;

    /* These stages declare what they emit, so only the polygon mode is left to promise. */
    if (stages & (VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT | VK_SHADER_STAGE_GEOMETRY_BIT |
                  VK_SHADER_STAGE_MESH_BIT_EXT))
        return SPVLINK_TOPOLOGY_TRIANGLES;

    if (!state->vertex_input || (state->dynamic & SLVK_DYNAMIC_TOPOLOGY) ||
        !info->pInputAssemblyState)
        return SPVLINK_TOPOLOGY_UNKNOWN;
    switch (info->pInputAssemblyState->topology) {
    case VK_PRIMITIVE_TOPOLOGY_POINT_LIST:
        return SPVLINK_TOPOLOGY_POINTS;
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
    case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
    case VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY:
    case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY:
        return SPVLINK_TOPOLOGY_LINES;
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST:
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP:
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN:
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY:
    case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY:
        return SPVLINK_TOPOLOGY_TRIANGLES;
    default:
        return SPVLINK_TOPOLOGY_UNKNOWN;
    }
}
