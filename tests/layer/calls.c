/* What the layer passes down, over a mock driver. */
#define _POSIX_C_SOURCE 200809L

#include "mock_driver.h"

#include "layer/names.h"
#include "platform/platform.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct pipeline_state state;
static spvlink_vk_code code[2];

static void open_with(const char *extension, const void *settings)
{
    mock_open(extension, settings);
    code[0] = shader_code("material.vert");
    code[1] = shader_code("material.frag");
    pipeline_state_init(&state, VK_NULL_HANDLE, COLOR_COUNT);
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_VERTEX_BIT, mock_create_module(code[0], NULL));
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_FRAGMENT_BIT,
                             mock_create_module(code[1], NULL));
}

static void set_up(void)
{
    open_with(NULL, NULL);
}

static void tear_down(void)
{
    ck_assert_int_eq(mock.live_modules, 2);
    ck_assert_int_eq(mock.live_pipelines, 0);
    mock_close();
}

static VkResult create_two(const VkAllocationCallbacks *allocator, VkPipeline pipelines[2])
{
    const VkGraphicsPipelineCreateInfo infos[] = {state.info, state.info};

    return LAYER_COMMAND(vkCreateGraphicsPipelines)(mock.device, VK_NULL_HANDLE, 2, infos,
                                                    allocator, pipelines);
}

/* Returns what the driver got for the second of two equal pipelines. */
static struct mock_pipeline passed_down(const VkAllocationCallbacks *allocator)
{
    VkPipeline pipelines[2];

    ck_assert_int_eq(create_two(allocator, pipelines), VK_SUCCESS);
    mock_take_pipeline(pipelines[0]);
    return mock_take_pipeline(pipelines[1]);
}

static bool is_original(struct mock_pipeline pipeline)
{
    return pipeline.sizes[0] == code[0].word_count * 4 &&
           pipeline.sizes[1] == code[1].word_count * 4;
}

START_TEST(linked_modules_last_for_one_call)
{
    ck_assert_uint_lt(passed_down(NULL).sizes[0], code[0].word_count * 4);
    ck_assert_int_eq(mock.pipeline_calls, 1);
}
END_TEST

/* The size of what the driver gets for tuned.comp. */
static size_t compute_size(VkShaderModule module, VkBool32 is_costly)
{
    const VkSpecializationInfo values = {1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &is_costly};
    const VkComputePipelineCreateInfo info = {.stage = {.stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                        .module = module,
                                                        .pName = "main",
                                                        .pSpecializationInfo = &values}};
    VkPipeline pipeline;

    CHECK_VK(LAYER_COMMAND(vkCreateComputePipelines)(mock.device, VK_NULL_HANDLE, 1, &info, NULL,
                                                     &pipeline));
    return mock_take_pipeline(pipeline).sizes[0];
}

START_TEST(variants_do_not_depend_on_what_the_cache_holds)
{
    enum { MORE_THAN_IT_HOLDS = 300, GENERATOR_WORD = 2 };
    const spvlink_vk_code tuned = shader_code("tuned.comp");
    uint32_t words[1024];

    mock_close();
    ck_assert(!os_set_environment("VK_SPVLINK_OPTIMIZE_OPTIMIZE", _i ? "true" : "false"));
    set_up();
    VkShaderModule module = mock_create_module(tuned, NULL);
    const size_t cheap = compute_size(module, VK_FALSE);
    ck_assert_uint_lt(cheap, compute_size(module, VK_TRUE));
    ck_assert_uint_lt(compute_size(module, VK_TRUE), tuned.word_count * 4);

    ck_assert_uint_le(tuned.word_count, COUNT_OF(words));
    memcpy(words, tuned.words, tuned.word_count * 4);
    for (uint32_t i = 0; i < MORE_THAN_IT_HOLDS; i++) {
        words[GENERATOR_WORD] = i;
        VkShaderModule other = mock_create_module((spvlink_vk_code){words, tuned.word_count}, NULL);
        ck_assert_uint_eq(compute_size(other, VK_FALSE), cheap);
        mock_destroy_module(other, NULL);
    }
    ck_assert_uint_eq(compute_size(module, VK_FALSE), cheap);
    mock_destroy_module(module, NULL);
}
END_TEST

START_TEST(ray_tracing_stages_are_linked_unless_the_call_is_deferred)
{
    const spvlink_vk_code miss = shader_code("sky.rmiss");
    const VkPipelineShaderStageCreateInfo stage = {.stage = VK_SHADER_STAGE_MISS_BIT_KHR,
                                                   .module = mock_create_module(miss, NULL),
                                                   .pName = "main"};
    const VkRayTracingPipelineCreateInfoKHR info = {.stageCount = 1, .pStages = &stage};
    VkPipeline pipeline;

    CHECK_VK(LAYER_COMMAND(vkCreateRayTracingPipelinesKHR)(
        mock.device, (VkDeferredOperationKHR)(uintptr_t)_i, VK_NULL_HANDLE, 1, &info, NULL,
        &pipeline));
    ck_assert_int_eq(mock_take_pipeline(pipeline).sizes[0] == miss.word_count * 4, _i);
    mock_destroy_module(stage.module, NULL);
}
END_TEST

START_TEST(a_failing_driver_gets_the_original_call)
{
    mock.next_result = VK_ERROR_UNKNOWN;
    ck_assert(is_original(passed_down(NULL)));
    ck_assert_int_eq(mock.pipeline_calls, 2);

    mock.refuses_modules = true;
    ck_assert(is_original(passed_down(NULL)));
}
END_TEST

START_TEST(compile_required_is_returned_and_not_retried)
{
    VkPipeline pipelines[2];

    state.info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    mock.next_result = VK_PIPELINE_COMPILE_REQUIRED;
    ck_assert_int_eq(create_two(NULL, pipelines), VK_PIPELINE_COMPILE_REQUIRED);
    ck_assert_int_eq(mock.pipeline_calls, 1);
    ck_assert(!is_original(mock_take_pipeline(pipelines[0])));
    ck_assert(pipelines[1] == VK_NULL_HANDLE);
}
END_TEST

START_TEST(a_reused_handle_means_its_new_code)
{
    VkShaderModule old = state.stages[1].module;

    mock_destroy_module(old, NULL);
    code[1].word_count /= 2;
    ck_assert(mock_create_module(code[1], NULL) == old);
    ck_assert(is_original(passed_down(NULL)));
}
END_TEST

START_TEST(a_shared_handle_outlives_its_first_destruction)
{
    mock.shares_handles = true;
    ck_assert(mock_create_module(code[0], NULL) == state.stages[0].module);
    mock_destroy_module(state.stages[0].module, NULL);
    ck_assert(!is_original(passed_down(NULL)));
}
END_TEST

START_TEST(without_memory_all_stages_are_linked_or_none)
{
    struct mock_pipeline whole = passed_down(NULL), got;
    struct counting_allocator allocator;
    int failing = 0, forwarded = 0;

    mock_destroy_module(state.stages[1].module, NULL);
    do {
        counting_allocator_init(&allocator, failing++);
        state.stages[1].module = mock_create_module(code[1], &allocator.callbacks);
        got = passed_down(&allocator.callbacks);
        mock_destroy_module(state.stages[1].module, &allocator.callbacks);
        ck_assert_int_eq(allocator.live, 0);
        if (is_original(got))
            forwarded++;
        else
            ck_assert_mem_eq(&got, &whole, sizeof got);
    } while (allocator.until_failure < 0);
    ck_assert_int_gt(forwarded, 3);
    mock_create_module(code[1], NULL);
}
END_TEST

START_TEST(a_subpass_that_may_redirect_outputs_keeps_them)
{
    const VkAttachmentReference2 unused[] = {{.attachment = VK_ATTACHMENT_UNUSED},
                                             {.attachment = VK_ATTACHMENT_UNUSED}};
    const VkAttachmentReference2 both[] = {{.attachment = 0}, {.attachment = 1}};
    const VkSubpassDescription2 subpasses[] = {
        {.colorAttachmentCount = 2, .pColorAttachments = unused},
        {.colorAttachmentCount = 2, .pColorAttachments = both},
        {.colorAttachmentCount = 2, .pColorAttachments = unused, .pResolveAttachments = both},
        {.colorAttachmentCount = 1,
         .pColorAttachments = both,
         .inputAttachmentCount = 1,
         .pInputAttachments = both},
        {.flags = VK_SUBPASS_DESCRIPTION_SHADER_RESOLVE_BIT_QCOM}};
    const VkRenderPassCreateInfo2 info = {.subpassCount = COUNT_OF(subpasses),
                                          .pSubpasses = subpasses};
    size_t whole = passed_down(NULL).sizes[1];

    CHECK_VK(LAYER_COMMAND(vkCreateRenderPass2)(mock.device, &info, NULL, &state.info.renderPass));
    ck_assert_uint_lt(passed_down(NULL).sizes[1], whole);
    while (++state.info.subpass < info.subpassCount)
        ck_assert_uint_eq(passed_down(NULL).sizes[1], whole);
}
END_TEST

START_TEST(commands_that_the_driver_lacks_are_null)
{
    ck_assert(!LAYER_COMMAND(vkCreateRenderPass2KHR));
    ck_assert(!mock.get_command(mock.device, "vkCreateShadersEXT"));
}
END_TEST

START_TEST(keys_made_from_the_programs_code_make_the_layer_stand_aside)
{
    const char *extension = _i ? "VK_EXT_shader_module_identifier" : "VK_KHR_pipeline_binary";
    char said[200] = "";
    FILE *errors = tmpfile();

    mock_close();
    ck_assert_int_ne(dup2(fileno(errors), STDERR_FILENO), -1);
    open_with(extension, NULL);
    ck_assert(is_original(passed_down(NULL)));
    fflush(stderr);
    rewind(errors);
    ck_assert(fgets(said, sizeof said, errors) && strstr(said, extension));
    fclose(errors);
}
END_TEST

#ifdef VK_EXT_layer_settings
START_TEST(a_program_can_give_settings)
{
    const VkLayerSettingEXT setting = {LAYER_NAME, "optimize", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1,
                                       &(VkBool32){VK_TRUE}};
    const VkLayerSettingsCreateInfoEXT settings = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                                   NULL, 1, &setting};
    size_t plain = passed_down(NULL).sizes[1];

    mock_close();
    open_with(NULL, &settings);
    ck_assert_uint_lt(passed_down(NULL).sizes[1], plain);
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, linked_modules_last_for_one_call);
    tcase_add_loop_test(tests, ray_tracing_stages_are_linked_unless_the_call_is_deferred, 0, 2);
    tcase_add_test(tests, a_failing_driver_gets_the_original_call);
    tcase_add_test(tests, compile_required_is_returned_and_not_retried);
    tcase_add_test(tests, a_reused_handle_means_its_new_code);
    tcase_add_test(tests, a_shared_handle_outlives_its_first_destruction);
    tcase_add_test(tests, without_memory_all_stages_are_linked_or_none);
    tcase_add_test(tests, a_subpass_that_may_redirect_outputs_keeps_them);
    tcase_add_test(tests, commands_that_the_driver_lacks_are_null);
    tcase_add_loop_test(tests, keys_made_from_the_programs_code_make_the_layer_stand_aside, 0, 2);
#ifdef VK_EXT_layer_settings
    tcase_add_test(tests, a_program_can_give_settings);
#endif
    /* Last, since on Windows the environment outlives a test. */
    tcase_add_loop_test(tests, variants_do_not_depend_on_what_the_cache_holds, 0, 2);
}
