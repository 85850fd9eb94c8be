/* Whole pipelines whose state decides what may be removed. */
#include "scenes.h"

static void use_colors(struct job *job, uint32_t count)
{
    job->state.rendering.colorAttachmentCount = job->state.blend.attachmentCount = count;
}

static void depth_pass(struct job *job)
{
    use_colors(job, 0);
    draw_state(job);
}

static void red_only(struct job *job)
{
    use_colors(job, 1);
    job->state.attachments[0].colorWriteMask = VK_COLOR_COMPONENT_R_BIT;
    draw_state(job);
}

static void blend_with(struct job *job, VkBlendFactor factor)
{
    job->state.attachments[0].blendEnable = VK_TRUE;
    job->state.attachments[0].srcColorBlendFactor = factor;
    job->state.attachments[0].dstColorBlendFactor = VK_BLEND_FACTOR_ONE;
    red_only(job);
}

static void blend_reads_masked_alpha(struct job *job)
{
    blend_with(job, VK_BLEND_FACTOR_SRC_ALPHA);
}

static void dual_source(struct job *job)
{
    blend_with(job, VK_BLEND_FACTOR_SRC1_COLOR);
}

static void alpha_to_coverage(struct job *job)
{
    job->state.multisample.alphaToCoverageEnable = VK_TRUE;
    job->state.attachments[0].colorWriteMask = 0;
    draw_state(job);
}

static void specialized(struct job *job)
{
    const float values[] = {0.1f, 0.5f};
    const VkSpecializationMapEntry entries[] = {{7, 0, sizeof(float)},
                                                {0, sizeof(float), sizeof(float)}};
    const VkSpecializationInfo info = {COUNT_OF(entries), entries, sizeof values, values};

    job->state.stages[1].pSpecializationInfo = &info;
    draw_state(job);
}

static void points(struct job *job)
{
    job->state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    draw_state(job);
}

static void polygon_points(struct job *job)
{
    job->state.rasterization.polygonMode = VK_POLYGON_MODE_POINT;
    draw_state(job);
}

static void tessellation_points(struct job *job)
{
    const VkPipelineTessellationStateCreateInfo patches = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = 3};

    job->state.info.pTessellationState = &patches;
    job->state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    draw_state(job);
}

static void mesh_points(struct job *job)
{
    VkPipeline pipeline = create_pipeline(job, &job->state.info);

    begin_drawing(job, pipeline);
    DEVICE_COMMAND(job, vkCmdDrawMeshTasksEXT)(job->vk.commands, 1, 1, 1);
    end_drawing(job, pipeline);
}

static void static_discard(struct job *job)
{
    job->state.rasterization.rasterizerDiscardEnable = VK_TRUE;
    draw_state(job);
}

static VkPipeline begin_with_dynamic(struct job *job, VkDynamicState state)
{
    const VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = 1,
        .pDynamicStates = &state};
    VkGraphicsPipelineCreateInfo info = job->state.info;

    info.pDynamicState = &dynamic;

    VkPipeline pipeline = create_pipeline(job, &info);
    begin_drawing(job, pipeline);
    return pipeline;
}

/* In these two, the static value that is overridden would remove the most. */
static void dynamic_discard(struct job *job)
{
    job->state.rasterization.rasterizerDiscardEnable = VK_TRUE;

    VkPipeline pipeline = begin_with_dynamic(job, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    vkCmdSetRasterizerDiscardEnable(job->vk.commands, VK_FALSE);
    end_drawing(job, pipeline);
}

static void dynamic_write_mask(struct job *job)
{
    const VkColorComponentFlags masks[COLOR_COUNT] = {0xf, 0xf};

    job->state.attachments[0].colorWriteMask = job->state.attachments[1].colorWriteMask = 0;

    VkPipeline pipeline = begin_with_dynamic(job, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    DEVICE_COMMAND(job, vkCmdSetColorWriteMaskEXT)(job->vk.commands, 0, COLOR_COUNT, masks);
    end_drawing(job, pipeline);
}

/* The first subpass has every attachment. The second, which draws, lacks colour 0. */
static VkRenderPass create_two_subpasses(const struct job *job)
{
    const VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    const VkAttachmentReference all[] = {{0, layout}, {1, layout}, {2, layout}};
    const VkAttachmentReference second_only[] = {{VK_ATTACHMENT_UNUSED, layout}, {1, layout}};
    const VkSubpassDescription subpasses[] = {
        {.colorAttachmentCount = 2, .pColorAttachments = all, .pDepthStencilAttachment = &all[2]},
        {.colorAttachmentCount = 2,
         .pColorAttachments = second_only,
         .pDepthStencilAttachment = &all[2]}};
    const VkSubpassDependency order = {0,
                                       1,
                                       VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                       VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                       VK_ACCESS_MEMORY_WRITE_BIT,
                                       VK_ACCESS_MEMORY_READ_BIT,
                                       0};
    VkAttachmentDescription attachments[IMAGE_COUNT];
    VkRenderPassCreateInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = IMAGE_COUNT,
                                   .pAttachments = attachments,
                                   .subpassCount = COUNT_OF(subpasses),
                                   .pSubpasses = subpasses,
                                   .dependencyCount = 1,
                                   .pDependencies = &order};
    VkRenderPass pass;

    for (uint32_t i = 0; i < IMAGE_COUNT; i++)
        attachments[i] =
            (VkAttachmentDescription){.format = i < COLOR_COUNT ? COLOR_FORMAT : DEPTH_FORMAT,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .initialLayout = layout,
                                      .finalLayout = layout};
    CHECK_VK(vkCreateRenderPass(job->vk.device, &info, NULL, &pass));
    return pass;
}

static void render_pass(struct job *job)
{
    VkCommandBuffer commands = job->vk.commands;
    VkRenderPass pass = create_two_subpasses(job);
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = pass,
                                           .attachmentCount = IMAGE_COUNT,
                                           .pAttachments = job->vk.views,
                                           .width = IMAGE_SIDE,
                                           .height = IMAGE_SIDE,
                                           .layers = 1};
    VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = pass,
                                   .renderArea = job->state.scissor};

    job->state.info.pNext = NULL;
    job->state.info.renderPass = pass;
    job->state.info.subpass = 1;

    VkPipeline pipeline = create_pipeline(job, &job->state.info);
    CHECK_VK(vkCreateFramebuffer(job->vk.device, &framebuffer, NULL, &begin.framebuffer));
    headless_begin(&job->vk);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
    headless_finish(&job->vk, &job->picture);
    vkDestroyPipeline(job->vk.device, pipeline, NULL);
    vkDestroyFramebuffer(job->vk.device, begin.framebuffer, NULL);
    vkDestroyRenderPass(job->vk.device, pass, NULL);
}

static VkPhysicalDeviceMeshShaderFeaturesEXT mesh_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
static VkPhysicalDeviceExtendedDynamicState3FeaturesEXT dynamic_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT};

const struct scene state_scenes[] = {
    {"opaque", draw_state, .shaders = {MATERIAL}},
    {"depth-pass", depth_pass, .shaders = {MATERIAL}},
    {"no-fragment", depth_pass, .shaders = {"material.vert"}},
    {"red-only", red_only, .shaders = {MATERIAL}},
    {"blend-reads-masked-alpha", blend_reads_masked_alpha,
     .shaders = {"material.vert", "dual.frag"}},
    {"dual-source", dual_source, .shaders = {"material.vert", "dual.frag"}},
    {"alpha-to-coverage", alpha_to_coverage, .shaders = {MATERIAL}},
    {"specialized", specialized, .shaders = {MATERIAL}},
    {"points", points, .shaders = {"material.vert", "fog.frag"}},
    {"polygon-points", polygon_points, .shaders = {"material.vert", "fog.frag"}},
    {"geometry-points", draw_state, .shaders = {"material.vert", "points.geom", "fog.frag"}},
    {"tessellation-points", tessellation_points,
     .shaders = {"material.vert", "points.tesc", "points.tese", "fog.frag"}},
    {"mesh-points",
     mesh_points,
     {"points.mesh", "fog.frag"},
     {{"VK_EXT_mesh_shader", &mesh_features}}},
    {"static-discard", static_discard, .shaders = {MATERIAL}},
    {"dynamic-discard", dynamic_discard, .shaders = {MATERIAL}},
    {"dynamic-write-mask",
     dynamic_write_mask,
     {MATERIAL},
     {{"VK_EXT_extended_dynamic_state3", &dynamic_features}}},
    {"render-pass", render_pass, .shaders = {MATERIAL}},
    {0},
};
