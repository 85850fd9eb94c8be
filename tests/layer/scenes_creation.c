/* The ways of creating pipelines and shaders. */
#include "scenes.h"

#include "platform/platform.h"

enum {
    VERTEX_INPUT = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT,
    PRE_RASTERIZATION = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
    FRAGMENT_SHADER = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT,
    FRAGMENT_OUTPUT = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT
};

enum { THREAD_COUNT = 8, THREADED_PIPELINES = 64, MODULE_ROUNDS = 6 };

static VkPipeline create_library(const struct job *job, VkGraphicsPipelineLibraryFlagsEXT subsets)
{
    VkGraphicsPipelineCreateInfo info = job->state.info;
    VkGraphicsPipelineLibraryCreateInfoEXT library = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        .pNext = (void *)info.pNext,
        .flags = subsets};
    uint32_t early_stages = info.stageCount - 1;

    info.pNext = &library;
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    if (!(subsets & FRAGMENT_SHADER))
        info.stageCount--;
    if (!(subsets & PRE_RASTERIZATION)) {
        info.pStages += early_stages;
        info.stageCount -= early_stages;
    }
    return create_pipeline(job, &info);
}

static void draw_libraries(struct job *job, const VkGraphicsPipelineLibraryFlagsEXT *subsets,
                           uint32_t count)
{
    VkPipeline libraries[4];
    VkPipelineLibraryCreateInfoKHR list = {.sType =
                                               VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                           .libraryCount = count,
                                           .pLibraries = libraries};
    VkGraphicsPipelineCreateInfo info = {
        .sType = job->state.info.sType, .pNext = &list, .layout = job->vk.layout};

    for (uint32_t i = 0; i < count; i++)
        libraries[i] = create_library(job, subsets[i]);

    VkPipeline pipeline = create_pipeline(job, &info);
    begin_drawing(job, pipeline);
    end_drawing(job, pipeline);
    for (uint32_t i = 0; i < count; i++)
        vkDestroyPipeline(job->vk.device, libraries[i], NULL);
}

static void separate_libraries(struct job *job)
{
    const VkFlags subsets[] = {VERTEX_INPUT, PRE_RASTERIZATION, FRAGMENT_SHADER, FRAGMENT_OUTPUT};

    draw_libraries(job, subsets, COUNT_OF(subsets));
}

static void one_shader_library(struct job *job)
{
    const VkFlags subsets[] = {VERTEX_INPUT, PRE_RASTERIZATION | FRAGMENT_SHADER, FRAGMENT_OUTPUT};

    draw_libraries(job, subsets, COUNT_OF(subsets));
}

static void inline_modules(struct job *job)
{
    VkShaderModuleCreateInfo modules[2];

    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        modules[i] = shader_module_info(shader_code(job->scene->shaders[i]));
        job->state.stages[i].module = VK_NULL_HANDLE;
        job->state.stages[i].pNext = &modules[i];
    }
    draw_state(job);
}

/* Creates the job's pipeline from modules that are gone when it returns. */
static VkPipeline create_from_code(const struct job *job, spvlink_vk_code vertex,
                                   spvlink_vk_code fragment)
{
    VkPipelineShaderStageCreateInfo stages[] = {job->state.stages[0], job->state.stages[1]};
    VkGraphicsPipelineCreateInfo info = job->state.info;

    stages[0].module = create_module(job->vk.device, vertex.words, vertex.word_count);
    stages[1].module = create_module(job->vk.device, fragment.words, fragment.word_count);
    info.pStages = stages;

    VkPipeline pipeline = create_pipeline(job, &info);
    vkDestroyShaderModule(job->vk.device, stages[0].module, NULL);
    vkDestroyShaderModule(job->vk.device, stages[1].module, NULL);
    return pipeline;
}

/* Draws the fog and then the material over it, whose holes show both. */
static void draw_both_and_destroy(struct job *job, const VkPipeline *pipelines, size_t count)
{
    begin_drawing(job, pipelines[count - 2]);
    vkCmdDraw(job->vk.commands, 3, 1, 0, 0);
    vkCmdBindPipeline(job->vk.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[count - 1]);
    end_drawing(job, VK_NULL_HANDLE);
    for (size_t i = 0; i < count; i++)
        vkDestroyPipeline(job->vk.device, pipelines[i], NULL);
}

struct workload {
    const struct job *job;
    spvlink_vk_code vertex, fragments[2];
    VkPipeline pipelines[THREADED_PIPELINES];
};

static void create_one(void *user, size_t index)
{
    struct workload *work = user;

    work->pipelines[index] = create_from_code(work->job, work->vertex, work->fragments[index % 2]);
}

static void create_many(struct job *job, size_t count, unsigned threads)
{
    struct workload work = {.job = job,
                            .vertex = shader_code("material.vert"),
                            .fragments = {shader_code("fog.frag"), shader_code("material.frag")}};

    os_parallel_for(count, threads, create_one, &work);
    draw_both_and_destroy(job, work.pipelines, count);
}

static void modules_destroyed_early(struct job *job)
{
    create_many(job, MODULE_ROUNDS, 1);
}

static void many_threads(struct job *job)
{
    create_many(job, THREADED_PIPELINES, THREAD_COUNT);
}

/* Two pipelines in one call share a vertex module, and need different outputs of it. */
static void batch(struct job *job)
{
    const VkPipelineShaderStageCreateInfo *stages = job->state.stages;
    const VkPipelineShaderStageCreateInfo with_fog[] = {stages[2], stages[0]};
    VkGraphicsPipelineCreateInfo infos[] = {job->state.info, job->state.info};
    VkPipeline pipelines[2];

    infos[0].stageCount = infos[1].stageCount = 2;
    infos[0].pStages = with_fog;
    infos[0].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
    infos[1].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    CHECK_VK(vkCreateGraphicsPipelines(job->vk.device, VK_NULL_HANDLE, 2, infos, NULL, pipelines));
    draw_both_and_destroy(job, pipelines, 2);
}

#ifdef VK_EXT_shader_object
static void set_all_state(const struct job *job)
{
    VkCommandBuffer commands = job->vk.commands;

    vkCmdSetViewportWithCount(commands, 1, &job->state.viewport);
    vkCmdSetScissorWithCount(commands, 1, &job->state.scissor);
    vkCmdSetRasterizerDiscardEnable(commands, VK_FALSE);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(commands, VK_TRUE);
    vkCmdSetDepthWriteEnable(commands, VK_TRUE);
    vkCmdSetDepthCompareOp(commands, VK_COMPARE_OP_LESS);
    vkCmdSetDepthBiasEnable(commands, VK_FALSE);
    vkCmdSetDepthBoundsTestEnable(commands, VK_FALSE);
    vkCmdSetStencilTestEnable(commands, VK_FALSE);
    DEVICE_COMMAND(job, vkCmdSetVertexInputEXT)(commands, 0, NULL, 0, NULL);
    DEVICE_COMMAND(job, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
    DEVICE_COMMAND(job, vkCmdSetDepthClampEnableEXT)(commands, VK_FALSE);
    DEVICE_COMMAND(job, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
    DEVICE_COMMAND(job, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &(VkSampleMask){1});
    DEVICE_COMMAND(job, vkCmdSetAlphaToCoverageEnableEXT)(commands, VK_FALSE);
    DEVICE_COMMAND(job, vkCmdSetAlphaToOneEnableEXT)(commands, VK_FALSE);
    DEVICE_COMMAND(job, vkCmdSetLogicOpEnableEXT)(commands, VK_FALSE);
    DEVICE_COMMAND(job, vkCmdSetColorBlendEnableEXT)(commands, 0, 2, (VkBool32[]){0, 0});
    DEVICE_COMMAND(job, vkCmdSetColorWriteMaskEXT)(commands, 0, 2, (VkFlags[]){0xf, 0xf});
}

/* Links the first `linked_count` of the scene's stages, and creates the rest one by one. */
static void draw_shader_objects(struct job *job, uint32_t linked_count)
{
    const VkShaderStageFlagBits unused[] = {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                            VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                            VK_SHADER_STAGE_GEOMETRY_BIT};
    PFN_vkCreateShadersEXT create = DEVICE_COMMAND(job, vkCreateShadersEXT);
    PFN_vkCmdBindShadersEXT bind = DEVICE_COMMAND(job, vkCmdBindShadersEXT);
    uint32_t count = job->state.info.stageCount;
    VkShaderCreateInfoEXT infos[MAX_STAGES];
    VkShaderEXT shaders[MAX_STAGES];

    for (uint32_t i = 0; i < count; i++) {
        spvlink_vk_code code = shader_code(job->scene->shaders[i]);

        infos[i] = (VkShaderCreateInfoEXT){
            .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
            .flags = i < linked_count ? VK_SHADER_CREATE_LINK_STAGE_BIT_EXT : 0,
            .stage = job->state.stages[i].stage,
            .nextStage = job->state.stages[i + 1].stage,
            .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
            .codeSize = code.word_count * sizeof(uint32_t),
            .pCode = code.words,
            .pName = "main"};
    }
    if (linked_count)
        CHECK_VK(create(job->vk.device, linked_count, infos, NULL, shaders));
    for (uint32_t i = linked_count; i < count; i++)
        CHECK_VK(create(job->vk.device, 1, &infos[i], NULL, &shaders[i]));

    begin_drawing(job, VK_NULL_HANDLE);
    set_all_state(job);
    bind(job->vk.commands, COUNT_OF(unused), unused, NULL);
    for (uint32_t i = 0; i < count; i++)
        bind(job->vk.commands, 1, &infos[i].stage, &shaders[i]);
    end_drawing(job, VK_NULL_HANDLE);
    for (uint32_t i = 0; i < count; i++)
        DEVICE_COMMAND(job, vkDestroyShaderEXT)(job->vk.device, shaders[i], NULL);
}

static void two_linked_objects(struct job *job)
{
    draw_shader_objects(job, 2);
}

static void unlinked_objects(struct job *job)
{
    draw_shader_objects(job, 0);
}

static VkPhysicalDeviceShaderObjectFeaturesEXT object_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT};
#define OBJECT_SCENE(name, run, ...)                                                               \
    {                                                                                              \
        name, run, {__VA_ARGS__},                                                                  \
        {                                                                                          \
            {                                                                                      \
                "VK_EXT_shader_object", &object_features                                           \
            }                                                                                      \
        }                                                                                          \
    }
#else
#define OBJECT_SCENE(name, run, ...)                                                               \
    {                                                                                              \
        name, NULL, .shaders = { __VA_ARGS__ }                                                     \
    }
#endif

static VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT library_features = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT};
#define LIBRARY_SCENE(name, run, ...)                                                              \
    {                                                                                              \
        name, run, {__VA_ARGS__},                                                                  \
        {                                                                                          \
            {"VK_KHR_pipeline_library", NULL},                                                     \
            {                                                                                      \
                "VK_EXT_graphics_pipeline_library", &library_features                              \
            }                                                                                      \
        }                                                                                          \
    }

const struct scene creation_scenes[] = {
    LIBRARY_SCENE("separate-libraries", separate_libraries, MATERIAL),
    LIBRARY_SCENE("geometry-library", separate_libraries, "material.vert", "points.geom",
                  "fog.frag"),
    LIBRARY_SCENE("one-shader-library", one_shader_library, MATERIAL),
    LIBRARY_SCENE("inline-modules", inline_modules, MATERIAL),
    {"modules-destroyed-early", modules_destroyed_early, .shaders = {MATERIAL}},
    {"many-threads", many_threads, .shaders = {MATERIAL}},
    {"batch", batch, .shaders = {MATERIAL, "fog.frag"}},
    OBJECT_SCENE("linked-objects", two_linked_objects, MATERIAL),
    OBJECT_SCENE("open-ended-objects", two_linked_objects, "material.vert", "points.geom",
                 "fog.frag"),
    OBJECT_SCENE("unlinked-objects", unlinked_objects, MATERIAL),
    {0},
};
