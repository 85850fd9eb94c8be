/* Fixed state that hides as little as it can: no culling, no near or far plane,
 * a depth test that always passes, and 32 bits to a channel. */
#include "target.h"

static VkShaderStageFlagBits stage_bit(spvlink_stage_kind kind)
{
    static const VkShaderStageFlagBits bits[] = {
        [SPVLINK_STAGE_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
        [SPVLINK_STAGE_TESS_CONTROL] = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
        [SPVLINK_STAGE_TESS_EVALUATION] = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
        [SPVLINK_STAGE_GEOMETRY] = VK_SHADER_STAGE_GEOMETRY_BIT,
        [SPVLINK_STAGE_TASK] = VK_SHADER_STAGE_TASK_BIT_EXT,
        [SPVLINK_STAGE_MESH] = VK_SHADER_STAGE_MESH_BIT_EXT,
        [SPVLINK_STAGE_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT,
        [SPVLINK_STAGE_COMPUTE] = VK_SHADER_STAGE_COMPUTE_BIT,
        [SPVLINK_STAGE_RAY_GENERATION] = VK_SHADER_STAGE_RAYGEN_BIT_KHR,
        [SPVLINK_STAGE_INTERSECTION] = VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
        [SPVLINK_STAGE_ANY_HIT] = VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
        [SPVLINK_STAGE_CLOSEST_HIT] = VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
        [SPVLINK_STAGE_MISS] = VK_SHADER_STAGE_MISS_BIT_KHR,
        [SPVLINK_STAGE_CALLABLE] = VK_SHADER_STAGE_CALLABLE_BIT_KHR};

    return bits[kind];
}

static VkPipelineShaderStageCreateInfo create_stage(const struct vf_module *m,
                                                    const VkSpecializationInfo *constants)
{
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize =
                                               (size_t)(m->end - m->words) * sizeof *m->words,
                                           .pCode = m->words};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage_bit(m->kind),
        .pName = m->entry,
        .pSpecializationInfo = constants->mapEntryCount ? constants : NULL};

    VF_CALL(vkCreateShaderModule, vf_gpu.device, &code, NULL, &stage.module);
    return stage;
}

static VkPipelineVertexInputStateCreateInfo vertex_state(const struct vf_inputs *inputs)
{
    const struct vf_interface *leaves = &inputs->shape->attributes;
    VkVertexInputAttributeDescription *attributes = vf_allocate(leaves->count, sizeof *attributes);
    VkVertexInputBindingDescription *stream = vf_allocate(1, sizeof *stream);
    uint32_t count = 0;

    stream->stride = inputs->stride;
    for (uint32_t i = 0; i < leaves->count; i++) {
        const struct vf_leaf *leaf = &leaves->leaves[i];
        uint32_t at = 0;

        while (at < count && attributes[at].location != leaf->location)
            at++;
        attributes[at] = (VkVertexInputAttributeDescription){leaf->location, 0,
                                                             vf_full_format(leaf->scalar.base).vk,
                                                             leaf->location * VF_ATTRIBUTE_BYTES};
        count = vf_max(count, at + 1);
    }
    return (VkPipelineVertexInputStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = count ? 1 : 0,
        .pVertexBindingDescriptions = stream,
        .vertexAttributeDescriptionCount = count,
        .pVertexAttributeDescriptions = attributes};
}

/* Each viewport is another, so that its index shows. */
static VkPipelineViewportStateCreateInfo viewport_state(uint32_t count, uint32_t side)
{
    VkViewport *viewports = vf_allocate(count, sizeof *viewports);
    VkRect2D *scissors = vf_allocate(count, sizeof *scissors);

    for (uint32_t i = 0; i < count; i++) {
        viewports[i] = (VkViewport){.x = (float)(4 * i),
                                    .width = (float)(side - 4 * i),
                                    .height = (float)(side - 3 * i),
                                    .maxDepth = 1};
        scissors[i].extent = (VkExtent2D){side, side};
    }
    return (VkPipelineViewportStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = count,
        .pViewports = viewports,
        .scissorCount = count,
        .pScissors = scissors};
}

static VkPipelineColorBlendStateCreateInfo blend_state(const struct vf_shape *shape)
{
    VkPipelineColorBlendAttachmentState *blends = vf_allocate(shape->colour_count, sizeof *blends);

    if (shape->dual_source) /* the first source, plus the background times the second */
        blends[0] = (VkPipelineColorBlendAttachmentState){
            .blendEnable = VK_TRUE,
            .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
            .dstColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR,
            .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
            .dstAlphaBlendFactor = VK_BLEND_FACTOR_SRC1_ALPHA};
    for (uint32_t i = 0; i < shape->colour_count; i++)
        blends[i].colorWriteMask = shape->colours[i].mask;
    return (VkPipelineColorBlendStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = shape->colour_count,
        .pAttachments = blends};
}

static VkPipelineDepthStencilStateCreateInfo depth_state(const struct vf_target *target)
{
    const VkStencilOpState replace = {
        .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = UINT8_MAX};

    return (VkPipelineDepthStencilStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_ALWAYS,
        .stencilTestEnable = target->stencil.size > 0,
        .front = replace,
        .back = replace};
}

static VkPipeline create(const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline = VK_NULL_HANDLE;

    VF_CALL(vkCreateGraphicsPipelines, vf_gpu.device, VK_NULL_HANDLE, 1, info, NULL, &pipeline);
    return pipeline;
}

/* Compiles the parts apart, and joins them without optimizing across. */
static VkPipeline create_from_libraries(const VkGraphicsPipelineCreateInfo *whole)
{
    static const VkGraphicsPipelineLibraryFlagsEXT kinds[] = {
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
        VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT};
    uint32_t fragments =
        whole->pStages[whole->stageCount - 1].stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    const uint32_t stage_counts[VF_COUNT(kinds)] = {whole->stageCount - fragments, fragments};
    VkPipeline parts[VF_COUNT(kinds)];
    const VkPipelineLibraryCreateInfoKHR libraries = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
        .libraryCount = VF_COUNT(kinds) - !whole->pVertexInputState,
        .pLibraries = parts};
    VkGraphicsPipelineCreateInfo info = *whole;

    info.flags |= VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    for (uint32_t i = 0; i < libraries.libraryCount; i++) {
        const VkGraphicsPipelineLibraryCreateInfoEXT part = {
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, (void *)whole->pNext,
            kinds[i]};

        info.pNext = &part;
        info.stageCount = stage_counts[i];
        parts[i] = create(&info);
        info.pStages += info.stageCount;
    }
    return create(&(VkGraphicsPipelineCreateInfo){.sType = whole->sType,
                                                  .pNext = &libraries,
                                                  .flags = whole->flags,
                                                  .layout = whole->layout});
}

static VkPipeline compile_graphics(const struct vf_variant *variant, const struct vf_stages *stages,
                                   const VkPipelineShaderStageCreateInfo *shaders)
{
    static const VkPipelineFragmentShadingRateStateCreateInfoKHR rate_of_primitive = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
        .fragmentSize = {1, 1},
        .combinerOps = {VK_FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR,
                        VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR}};
    const struct vf_target *target = variant->target;
    const struct vf_shape *shape = target->inputs->shape;
    bool assembles_points =
        variant->points &&
        stages->modules[vf_last_geometry_stage(stages)].kind == SPVLINK_STAGE_VERTEX;
    const VkPipelineVertexInputStateCreateInfo vertex = vertex_state(target->inputs);
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = assembles_points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : shape->topology};
    const VkPipelineTessellationStateCreateInfo patches = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = shape->primitive_size};
    const VkPipelineViewportStateCreateInfo viewports =
        viewport_state(shape->viewports, shape->side);
    const VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .depthClampEnable = vf_gpu.features.core.features.depthClamp,
        .rasterizerDiscardEnable = !shape->rasterizes,
        .polygonMode =
            variant->points && !assembles_points ? VK_POLYGON_MODE_POINT : VK_POLYGON_MODE_FILL,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = (VkSampleCountFlagBits)target->samples,
        .alphaToCoverageEnable = shape->alpha_to_coverage};
    const VkPipelineDepthStencilStateCreateInfo depth = depth_state(target);
    const VkPipelineColorBlendStateCreateInfo blend = blend_state(shape);
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = shape->writes_shading_rate ? &rate_of_primitive : NULL,
        .flags = variant->flags,
        .stageCount = stages->count,
        .pStages = shaders,
        .pVertexInputState = shape->mesh ? NULL : &vertex,
        .pInputAssemblyState = shape->mesh ? NULL : &assembly,
        .pTessellationState = &patches,
        .pViewportState = &viewports,
        .pRasterizationState = &raster,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = target->inputs->pipeline_layout,
        .renderPass = target->pass};

    return variant->from_libraries ? create_from_libraries(&info) : create(&info);
}

static VkPipeline compile_compute(VkPipelineShaderStageCreateInfo shader, VkPipelineLayout layout,
                                  VkPipelineCreateFlags flags)
{
    const VkComputePipelineCreateInfo info = {.sType =
                                                  VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                              .flags = flags,
                                              .stage = shader,
                                              .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;

    VF_CALL(vkCreateComputePipelines, vf_gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return pipeline;
}

VkPipeline vf_compile(const struct vf_variant *variant, const struct vf_stages *stages)
{
    const struct vf_inputs *inputs = variant->target->inputs;
    VkPipelineShaderStageCreateInfo shaders[VF_MAX_STAGES] = {0};

    for (uint32_t i = 0; i < stages->count; i++)
        shaders[i] = create_stage(&stages->modules[i], &variant->constants.stages[i]);
    if (vf_traces_rays(inputs->shape))
        return vf_compile_rays(inputs, stages, shaders);
    if (stages->modules[0].kind == SPVLINK_STAGE_COMPUTE)
        return compile_compute(shaders[0], inputs->pipeline_layout, variant->flags);
    return compile_graphics(variant, stages, shaders);
}
