/* scenes NAME PICTURE [LAYER...]: draws a scene under the layers, the first on top, and saves
 * its images. Exits with 77 if this build or the driver cannot draw it. */
#include "scenes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

VkPipeline create_pipeline(const struct job *job, const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;

    CHECK_VK(vkCreateGraphicsPipelines(job->vk.device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    return pipeline;
}

void begin_drawing(struct job *job, VkPipeline pipeline)
{
    headless_begin(&job->vk);
    headless_begin_rendering(&job->vk, job->state.rendering.colorAttachmentCount);
    if (pipeline)
        vkCmdBindPipeline(job->vk.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

void end_drawing(struct job *job, VkPipeline pipeline)
{
    if (job->state.stages[0].stage == VK_SHADER_STAGE_VERTEX_BIT)
        vkCmdDraw(job->vk.commands, 3, 1, 0, 0);
    vkCmdEndRendering(job->vk.commands);
    headless_finish(&job->vk, &job->picture);
    vkDestroyPipeline(job->vk.device, pipeline, NULL);
}

void draw_state(struct job *job)
{
    VkPipeline pipeline = create_pipeline(job, &job->state.info);

    begin_drawing(job, pipeline);
    end_drawing(job, pipeline);
}

static const struct scene *find_scene(const struct scene *scenes, const char *name)
{
    while (scenes->name && strcmp(scenes->name, name) != 0)
        scenes++;
    return scenes->name ? scenes : NULL;
}

static void run_scene(struct job *job)
{
    VkShaderModule modules[MAX_STAGES] = {VK_NULL_HANDLE};

    pipeline_state_init(&job->state, job->vk.layout, COLOR_COUNT);
    for (size_t i = 0; job->scene->shaders[i]; i++) {
        spvlink_vk_code code = shader_code(job->scene->shaders[i]);

        modules[i] = create_module(job->vk.device, code.words, code.word_count);
        pipeline_state_add_stage(&job->state, shader_stage(job->scene->shaders[i]), modules[i]);
    }
    job->scene->run(job);
    for (size_t i = 0; i < MAX_STAGES; i++)
        vkDestroyShaderModule(job->vk.device, modules[i], NULL);
}

int main(int argc, char **argv)
{
    static struct job job;

    if (argc < 3)
        return EXIT_FAILURE;
    job.scene = find_scene(state_scenes, argv[1]);
    if (!job.scene)
        job.scene = find_scene(creation_scenes, argv[1]);
    if (!job.scene)
        return EXIT_FAILURE;

    struct headless_request request = {(const char *const *)argv + 3, (uint32_t)argc - 3,
                                       job.scene->extensions, 0};
    for (size_t i = 0; i < COUNT_OF(job.scene->extensions); i++)
        request.extension_count += job.scene->extensions[i].name != NULL;
    if (!job.scene->run || !headless_open(&job.vk, &request))
        return EXIT_SKIPPED;
    run_scene(&job);
    headless_close(&job.vk);

    FILE *file = fopen(argv[2], "wb");
    return file && fwrite(&job.picture, sizeof job.picture, 1, file) == 1 && fclose(file) == 0
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
