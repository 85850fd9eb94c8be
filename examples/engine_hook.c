/* An engine that links its pipelines as it creates them.
 *
 *     engine_hook material.vert.spv material.frag.spv
 *
 * It draws one material as a colour pass and as a depth pre-pass, each with and without linking,
 * prints how much code was left, and fails if a pixel differs.
 */
#include "headless.h"

#include <spvlink/describe.h>
#include <spvlink/vulkan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_savings(const spvlink_vk_link *link)
{
    for (size_t i = 0; i < link->stage_count; i++) {
        const spvlink_stage_info *stage = spvlink_result_stage(link->result, i);

        printf("  %s: %u -> %u instructions\n", spvlink_stage_name(stage->kind),
               stage->before->instructions, stage->after->instructions);
    }
}

/* The hook. `code[i]` is the SPIR-V of `info.pStages[i]`. Only print_savings needs
 * SPVLINK_DESCRIBE. */
static VkResult create_linked_pipeline(VkDevice device, VkGraphicsPipelineCreateInfo info,
                                       const spvlink_vk_code *code, VkPipeline *pipeline)
{
    spvlink_vk_options options = {.struct_size = sizeof options,
                                  .flags = SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE,
                                  .device = device,
                                  .create_module = vkCreateShaderModule,
                                  .destroy_module = vkDestroyShaderModule};
    spvlink_vk_result *linked;

    if (spvlink_vk_link_pipeline(&info, code, &options, &linked) == SPVLINK_OK) {
        info.pStages = spvlink_vk_stages(linked);
        print_savings(spvlink_vk_details(linked));
    } else {
        fprintf(stderr, "not linked: %s\n", spvlink_vk_message(linked));
    }

    VkResult result = vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
    spvlink_vk_destroy(linked);
    return result;
}

static void draw_and_destroy(const struct headless *headless, VkPipeline pipeline,
                             uint32_t color_count, struct picture *picture)
{
    headless_begin(headless);
    headless_begin_rendering(headless, color_count);
    vkCmdBindPipeline(headless->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(headless->commands, 3, 1, 0, 0);
    vkCmdEndRendering(headless->commands);
    headless_finish(headless, picture);
    vkDestroyPipeline(headless->device, pipeline, NULL);
}

static bool draws_the_same(const struct headless *headless, const char *pass, uint32_t color_count,
                           const spvlink_vk_code code[2], const VkShaderModule modules[2])
{
    static struct picture original, linked;
    struct pipeline_state state;
    VkPipeline pipeline;

    pipeline_state_init(&state, headless->layout, color_count);
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_VERTEX_BIT, modules[0]);
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_FRAGMENT_BIT, modules[1]);

    printf("%s\n", pass);
    CHECK_VK(vkCreateGraphicsPipelines(headless->device, VK_NULL_HANDLE, 1, &state.info, NULL,
                                       &pipeline));
    draw_and_destroy(headless, pipeline, color_count, &original);
    CHECK_VK(create_linked_pipeline(headless->device, state.info, code, &pipeline));
    draw_and_destroy(headless, pipeline, color_count, &linked);

    bool same = memcmp(&original, &linked, sizeof linked) == 0;
    printf("  %s\n", same ? "same pixels" : "PIXELS DIFFER");
    return same;
}

int main(int argc, char **argv)
{
    struct headless headless;
    spvlink_vk_code code[2];
    VkShaderModule modules[2];

    if (argc != 3) {
        fprintf(stderr, "usage: engine_hook VERTEX.spv FRAGMENT.spv\n");
        return 2;
    }
    headless_open(&headless, &(struct headless_request){0});
    for (int i = 0; i < 2; i++) {
        code[i].words = read_spirv(argv[1 + i], &code[i].word_count);
        modules[i] = create_module(headless.device, code[i].words, code[i].word_count);
    }

    bool same = draws_the_same(&headless, "colour pass", COLOR_COUNT, code, modules);
    same &= draws_the_same(&headless, "depth pre-pass", 0, code, modules);

    for (int i = 0; i < 2; i++) {
        vkDestroyShaderModule(headless.device, modules[i], NULL);
        free((void *)code[i].words);
    }
    headless_close(&headless);
    return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
