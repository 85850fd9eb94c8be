/* Small Vulkan programs that know nothing of spvlink, each using one way to create shaders. */
#ifndef SPVLINK_TESTS_LAYER_SCENES_H
#define SPVLINK_TESTS_LAYER_SCENES_H

#include "headless.h"
#include "shader_files.h"
#include "vulkan/chain.h"

#define DEVICE_COMMAND(job, name) ((PFN_##name)vkGetDeviceProcAddr((job)->vk.device, #name))

struct job {
    const struct scene *scene;
    struct headless vk;
    struct pipeline_state state; /* with the scene's stages; their modules are destroyed after it */
    struct picture picture;
};

struct scene {
    const char *name;
    void (*run)(struct job *job);
    const char *shaders[MAX_STAGES];
    struct device_extension extensions[2];
};

#define MATERIAL "material.vert", "material.frag"

/* Each list ends with a scene that has no name. */
extern const struct scene state_scenes[], creation_scenes[];

VkPipeline create_pipeline(const struct job *job, const VkGraphicsPipelineCreateInfo *info);

/* Binding nothing is allowed. Commands may be recorded between the two. */
void begin_drawing(struct job *job, VkPipeline pipeline);

/* Draws a triangle, unless the scene has no vertex stage, and destroys the pipeline. */
void end_drawing(struct job *job, VkPipeline pipeline);

/* Creates the job's pipeline as its state stands, and draws with it. */
void draw_state(struct job *job);

#endif
