/* <spvlink/vulkan.h>: the options that it derives, and the stages that it returns. No device. */
#include "support.h"
#include "vulkan/newer.h"

#include <spvlink/describe.h>
#include <stdio.h>
#include <string.h>

/* Reading through it ends the test. */
#define DANGLING ((const void *)8)

#define STATE_FLAGS (SPVLINK_NO_FRAGMENT | SPVLINK_KNOWN_TARGETS | SPVLINK_ALPHA_TO_COVERAGE)

static struct pipeline_state state;
static spvlink_vk_code code[2];
static spvlink_vk_options options;
static spvlink_vk_result *result;
static VkDynamicState dynamic_states[4];
static VkPipelineDynamicStateCreateInfo dynamic;
static VkGraphicsPipelineLibraryCreateInfoEXT library;

static void set_up(void)
{
    pipeline_state_init(&state, VK_NULL_HANDLE, COLOR_COUNT);
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_VERTEX_BIT, VK_NULL_HANDLE);
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_FRAGMENT_BIT, VK_NULL_HANDLE);
    code[0] = shader_code("material.vert");
    code[1] = shader_code("material.frag");
    options = (spvlink_vk_options){0};
    dynamic = (VkPipelineDynamicStateCreateInfo){.pDynamicStates = dynamic_states};
    state.info.pDynamicState = &dynamic;
}

static void tear_down(void)
{
    spvlink_vk_destroy(result);
    result = NULL;
}

static void make_dynamic(VkDynamicState which)
{
    dynamic_states[dynamic.dynamicStateCount++] = which;
}

static void make_library(VkGraphicsPipelineLibraryFlagsEXT subsets)
{
    library = (VkGraphicsPipelineLibraryCreateInfoEXT){
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &state.rendering, subsets};
    state.info.pNext = &library;
    state.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
}

static spvlink_status try_link(void)
{
    tear_down();
    return spvlink_vk_link_pipeline(&state.info, code, &options, &result);
}

static const spvlink_vk_link *linked(void)
{
    spvlink_status status = try_link();

    ck_assert_msg(status == SPVLINK_OK, "%s", spvlink_vk_message(result));
    return spvlink_vk_details(result);
}

static void expect_refusal(spvlink_status status, const char *reason)
{
    ck_assert_int_eq(try_link(), status);
    ck_assert_msg(strstr(spvlink_vk_message(result), reason), "%s", spvlink_vk_message(result));
    ck_assert_ptr_null(spvlink_vk_stages(result));
    ck_assert_ptr_null(spvlink_vk_details(result));
}

/* Such as "[ f+ 1 ] coverage": each write mask, with a plus where blending reads more. */
static const char *targets(void)
{
    static char text[64];
    const spvlink_options *derived = linked()->options;
    int length = sprintf(text, "[");

    if (!(derived->flags & SPVLINK_KNOWN_TARGETS))
        return "unknown";
    for (size_t i = 0; i < derived->color_target_count; i++)
        length += sprintf(text + length, " %x%s", derived->color_targets[i].write_mask,
                          derived->color_targets[i].blends ? "+" : "");
    sprintf(text + length, " ]%s", derived->flags & SPVLINK_ALPHA_TO_COVERAGE ? " coverage" : "");
    return text;
}

static const VkShaderModuleCreateInfo *chained_code(size_t stage)
{
    return chain_find(spvlink_vk_stages(result)[stage].pNext,
                      VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

START_TEST(topology_needs_static_state_and_no_point_polygons)
{
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_TRIANGLES);
    state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_POINTS);
    state.assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_LINES);
    state.rasterization.polygonMode = VK_POLYGON_MODE_POINT;
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_UNKNOWN);

    state.rasterization.polygonMode = VK_POLYGON_MODE_FILL;
    make_dynamic(VK_DYNAMIC_STATE_POLYGON_MODE_EXT);
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_UNKNOWN);
    dynamic_states[0] = VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY;
    state.info.pInputAssemblyState = DANGLING;
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_UNKNOWN);
}
END_TEST

START_TEST(absent_attachments_and_static_masks_are_dead)
{
    const VkBool32 enables[] = {VK_TRUE, VK_FALSE};
    const VkPipelineColorWriteCreateInfoEXT writes = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT, NULL, 2, enables};

    state.attachments[0].colorWriteMask = 0x5;
    ck_assert_str_eq(targets(), "[ 5 f ]");
    state.blend.pNext = &writes;
    ck_assert_str_eq(targets(), "[ 5 0 ]");
    make_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
    ck_assert_str_eq(targets(), "[ 5 f ]");
    make_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    ck_assert_str_eq(targets(), "[ f f ]");
    state.formats[0] = VK_FORMAT_UNDEFINED;
    ck_assert_str_eq(targets(), "[ 0 f ]");

    state.formats[1] = VK_FORMAT_UNDEFINED;
    state.info.pColorBlendState = DANGLING;
    ck_assert_str_eq(targets(), "[ ]");
    state.info.pNext = NULL;
    ck_assert_str_eq(targets(), "[ ]");
}
END_TEST

START_TEST(blending_keeps_what_it_may_read)
{
    VkPipelineColorBlendAttachmentState *first = &state.attachments[0];

    *first = (VkPipelineColorBlendAttachmentState){.blendEnable = VK_TRUE, .colorWriteMask = 1};
    state.attachments[1].colorWriteMask = 0;
    ck_assert_str_eq(targets(), "[ 1 0 ]");
    first->dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    ck_assert_str_eq(targets(), "[ 1+ 0 ]");
    first->dstColorBlendFactor = VK_BLEND_FACTOR_SRC1_COLOR;
    ck_assert_str_eq(targets(), "[ 1+ 0 ]");
    first->colorBlendOp = VK_BLEND_OP_HSL_HUE_EXT;
    ck_assert_str_eq(targets(), "[ f+ 0 ]");

    first->colorBlendOp = VK_BLEND_OP_ADD;
    first->blendEnable = VK_FALSE;
    ck_assert_str_eq(targets(), "[ 1 0 ]");
    state.blend.logicOpEnable = VK_TRUE;
    ck_assert_str_eq(targets(), "[ f+ 0 ]");
    state.blend.logicOpEnable = VK_FALSE;
    make_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT);
    ck_assert_str_eq(targets(), "[ 1+ 0 ]");
    make_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT);
    ck_assert_str_eq(targets(), "[ f+ 0 ]");
    make_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    state.info.pColorBlendState = DANGLING;
    ck_assert_str_eq(targets(), "[ f+ f+ ]");
}
END_TEST

START_TEST(alpha_to_coverage_counts_without_attachments)
{
    state.rendering.colorAttachmentCount = 0;
    state.multisample.alphaToCoverageEnable = VK_TRUE;
    ck_assert_str_eq(targets(), "[ ] coverage");
    make_dynamic(VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT);
    state.info.pMultisampleState = DANGLING;
    ck_assert_str_eq(targets(), "[ ] coverage");
}
END_TEST

START_TEST(unusual_output_state_claims_nothing)
{
    const VkBaseInStructure remapping = {(VkStructureType)1000232001, NULL};
    const VkBaseInStructure to_color = {
        VK_STRUCTURE_TYPE_PIPELINE_COVERAGE_TO_COLOR_STATE_CREATE_INFO_NV, NULL};

    state.info.flags = VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
    ck_assert_str_eq(targets(), "unknown");
    set_up();
    state.blend.flags =
        VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT;
    ck_assert_str_eq(targets(), "unknown");
    set_up();
    state.multisample.pNext = &to_color;
    ck_assert_str_eq(targets(), "unknown");
    set_up();
    make_dynamic((VkDynamicState)1999999999);
    ck_assert_str_eq(targets(), "unknown");
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_UNKNOWN);
    set_up();
    state.rendering.pNext = &remapping;
    ck_assert_str_eq(targets(), "unknown");
}
END_TEST

START_TEST(dynamic_state_that_shaders_cannot_see_costs_nothing)
{
    /* Viewports, scissors, shading rates, coverage, depth clamping: by number, for old headers. */
    static const uint32_t harmless[] = {1000087000, 1000099001, 1000099002, 1000347000, 1000164004,
                                        1000164006, 1000205000, 1000205001, 1000455023, 1000455024,
                                        1000455026, 1000455027, 1000455028, 1000455029, 1000455030,
                                        1000455031, 1000455032, 1000582000};
    static const uint32_t coverage_to_color_and_feedback[] = {1000455025, 1000524000};

    state.attachments[0].colorWriteMask = 0x5;
    dynamic.dynamicStateCount = 1;
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        dynamic_states[0] = (VkDynamicState)harmless[i];
        ck_assert_str_eq(targets(), "[ 5 f ]");
        ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_TRIANGLES);
    }
    for (size_t i = 0; i < COUNT_OF(coverage_to_color_and_feedback); i++) {
        dynamic_states[0] = (VkDynamicState)coverage_to_color_and_feedback[i];
        ck_assert_str_eq(targets(), "unknown");
        ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_TRIANGLES);
    }
}
END_TEST

START_TEST(binaries_and_indirect_binding_are_forwarded)
{
    struct slvk_list binaries = {.type = SLVK_TYPE_PIPELINE_BINARIES};
    const struct slvk_create_flags_2 flags = {SLVK_TYPE_CREATE_FLAGS_2, NULL, 1ull << 38};

    state.rendering.pNext = &binaries;
    ck_assert(linked()->changed);
    binaries.count = 1;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "binaries");
    state.rendering.pNext = &flags;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "indirectly bindable");
}
END_TEST

START_TEST(a_render_pass_counts_only_if_described)
{
    state.info.renderPass = (VkRenderPass)1;
    state.rendering.pColorAttachmentFormats = DANGLING;
    state.info.pColorBlendState = DANGLING;
    ck_assert_str_eq(targets(), "unknown");
    options.knows_subpass = true;
    ck_assert_str_eq(targets(), "[ ]");
    options.subpass_color_mask = 0x2;
    state.info.pColorBlendState = &state.blend;
    ck_assert_str_eq(targets(), "[ 0 f ]");
}
END_TEST

START_TEST(static_discard_empties_the_fragment_stage)
{
    state.rasterization.rasterizerDiscardEnable = VK_TRUE;
    state.info.pColorBlendState = DANGLING;
    state.info.pMultisampleState = DANGLING;
    state.stages[1].pName = "lit";

    const spvlink_vk_link *link = linked();
    ck_assert_uint_eq(link->stage_count, 1);
    ck_assert_uint_eq(link->options->flags & STATE_FLAGS, SPVLINK_NO_FRAGMENT);
    ck_assert_str_eq(spvlink_vk_stages(result)[1].pName, "main");
    ck_assert_uint_lt(chained_code(1)->codeSize, 160);
}
END_TEST

START_TEST(a_library_reads_only_its_own_subsets)
{
    make_library(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT);
    state.info.stageCount = 1;
    state.info.pInputAssemblyState = DANGLING;
    state.info.pMultisampleState = DANGLING;
    state.info.pColorBlendState = DANGLING;
    ck_assert_uint_eq(linked()->options->flags & STATE_FLAGS, 0);
    ck_assert_int_eq(linked()->options->topology, SPVLINK_TOPOLOGY_UNKNOWN);

    library.flags |= VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    ck_assert_uint_eq(linked()->options->flags & STATE_FLAGS, SPVLINK_NO_FRAGMENT);

    library.flags = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    state.info.stageCount = 2;
    state.info.pRasterizationState = DANGLING;
    ck_assert_str_eq(targets(), "unknown");
    ck_assert_uint_eq(linked()->stage_count, 1);
    ck_assert_ptr_null(chained_code(0));

    library.flags = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
    state.info.pStages = DANGLING;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "no shader stages");
}
END_TEST

START_TEST(chained_flags_replace_the_plain_ones)
{
    struct {
        VkBaseInStructure base;
        uint64_t flags;
    } flags_2 = {{(VkStructureType)1000470005, NULL}, 0};

    state.rendering.pNext = &flags_2;
    state.info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    ck_assert_uint_eq(linked()->stage_count, 2);
    flags_2.flags = state.info.flags;
    state.info.flags = 0;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "no shader stages");
}
END_TEST

START_TEST(specialization_values_are_read_by_size)
{
    const struct {
        uint64_t wide;
        float cutoff;
        uint16_t narrow;
    } data = {0x0123456789abcdef, 0.5f, 0xfffe};
    VkSpecializationMapEntry entries[] = {{9, 0, 8}, {0, 8, 4}, {3, 12, 2}};
    const VkSpecializationInfo info = {COUNT_OF(entries), entries, 14, &data};

    state.stages[1].pSpecializationInfo = &info;

    const spvlink_vk_link *link = linked();
    const spvlink_spec *specs = link->stages[1].options->specs;
    ck_assert(link->options->flags & SPVLINK_FIX_SPEC_DEFAULTS);
    ck_assert_uint_eq(link->stages[0].options->spec_count, 0);
    ck_assert_uint_eq(specs[0].as.bits, data.wide);
    ck_assert_uint_eq(specs[1].as.bits, 0x3f000000);
    ck_assert_uint_eq(specs[2].as.bits, 0xfffe);
    ck_assert_uint_eq(specs[2].id, 3);
    ck_assert_ptr_eq(spvlink_vk_stages(result)[1].pSpecializationInfo, &info);

    entries[2].offset = 13;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "frag: specialization constant 3");
}
END_TEST

static size_t linked_size(size_t stage)
{
    size_t count = 0;

    ck_assert_ptr_nonnull(spvlink_result_words(spvlink_vk_details(result)->result, stage, &count));
    return count;
}

START_TEST(a_compute_stage_is_specialized_with_or_without_preparing)
{
    const spvlink_vk_code compute = shader_code("tuned.comp");
    VkBool32 is_costly = VK_TRUE;
    const VkSpecializationInfo values = {1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &is_costly};
    const VkPipelineShaderStageCreateInfo stage = {
        .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main", .pSpecializationInfo = &values};
    spvlink_vk_result *prepared = NULL;
    size_t sizes[2];

    options = (spvlink_vk_options){.struct_size = sizeof options, .flags = SPVLINK_OPTIMIZE};
    if (_i)
        ck_assert_int_eq(spvlink_vk_prepare_stage(&stage, &compute, &options, &prepared),
                         SPVLINK_OK);
    options.prepared = prepared;
    for (is_costly = 0; is_costly < 2; is_costly++) {
        ck_assert_int_eq(spvlink_vk_link_stage(&stage, &compute, &options, &result), SPVLINK_OK);
        ck_assert_int_eq(spvlink_vk_details(result)->is_variant, _i);
        sizes[is_costly] = linked_size(0);
        tear_down();
    }
    ck_assert_uint_lt(sizes[0], sizes[1]);
    ck_assert_uint_lt(sizes[1], compute.word_count);
    spvlink_vk_destroy(prepared);
}
END_TEST

START_TEST(what_was_prepared_for_other_code_is_passed_over)
{
    spvlink_vk_result *prepared = NULL;

    options = (spvlink_vk_options){.struct_size = sizeof options, .flags = SPVLINK_OPTIMIZE};
    ck_assert_int_eq(spvlink_vk_prepare_pipeline(&state.info, code, &options, &prepared),
                     SPVLINK_OK);
    options.prepared = prepared;
    ck_assert(linked()->is_variant);
    options.flags |= SPVLINK_NO_PACK;
    ck_assert(!linked()->is_variant);
    options.flags = SPVLINK_OPTIMIZE;
    code[1] = shader_code("fog.frag");
    ck_assert(!linked()->is_variant);
    spvlink_vk_destroy(prepared);
}
END_TEST

START_TEST(a_uniform_moves_only_where_the_layout_shows_it)
{
    VkDescriptorSetLayoutBinding binding = {2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
                                            VK_SHADER_STAGE_VERTEX_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo sets[] = {{0},
                                                    {.bindingCount = 1, .pBindings = &binding}};

    code[0] = shader_code("tinted.vert");
    code[1] = shader_code("tinted.frag");
    options = (spvlink_vk_options){.struct_size = sizeof options,
                                   .flags = SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE,
                                   .set_layouts = sets,
                                   .set_layout_count = 2};
    ck_assert_uint_eq(spvlink_result_stage(linked()->result, 1)->after->input_locations, 1);
    binding.stageFlags |= VK_SHADER_STAGE_FRAGMENT_BIT;
    ck_assert_uint_eq(spvlink_result_stage(linked()->result, 1)->after->input_locations, 0);
    binding.binding = 3;
    ck_assert_uint_eq(spvlink_result_stage(linked()->result, 1)->after->input_locations, 1);
}
END_TEST

START_TEST(an_unused_specialization_entry_may_have_any_size)
{
    const float data[] = {0.5f, 1, 2, 3};
    VkSpecializationMapEntry entries[] = {{7, 4, 12}, {8, 1, 3}, {9, 0, 0}, {0, 0, 4}};
    const VkSpecializationInfo info = {COUNT_OF(entries), entries, sizeof data, data};

    state.stages[1].pSpecializationInfo = &info;

    const spvlink_stage_options *fragment = linked()->stages[1].options;
    ck_assert_uint_eq(fragment->spec_count, 1);
    ck_assert_uint_eq(fragment->specs[0].as.bits, 0x3f000000);

    entries[3].size = 3;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "frag: specialization constant 0");
}
END_TEST

START_TEST(chained_code_is_replaced_and_its_neighbours_stay)
{
    const VkBaseInStructure behind = {(VkStructureType)1999999999, NULL};
    VkShaderModuleCreateInfo module = shader_module_info(code[0]);
    VkDebugUtilsObjectNameInfoEXT ahead = {.sType =
                                               VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                           .pNext = &module,
                                           .pObjectName = "mesh"};

    module.pNext = &behind;
    state.stages[0].pNext = &ahead;
    code[0].words = NULL;
    ck_assert(linked()->changed);

    const VkDebugUtilsObjectNameInfoEXT *copy = chained_code(0)->pNext;
    ck_assert_uint_lt(chained_code(0)->codeSize, module.codeSize);
    ck_assert_str_eq(copy->pObjectName, "mesh");
    ck_assert_ptr_eq(copy->pNext, &behind);
    ck_assert_ptr_eq(ahead.pNext, &module);

    ahead.sType = behind.sType;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "1999999999 ahead of its code");
}
END_TEST

START_TEST(what_cannot_be_linked_says_why)
{
    const VkBaseInStructure groups = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV, NULL};
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT identifier = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
        .identifierSize = 16};

    state.rendering.pNext = &groups;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "not understood");
    set_up();
    state.stages[1].pNext = &identifier;
    expect_refusal(SPVLINK_ERROR_PIPELINE, "frag: the code is not at hand");
    set_up();
    code[1].word_count /= 2;
    expect_refusal(SPVLINK_ERROR_MODULE, "frag");
    set_up();
    state.stages[0].pName = "absent";
    expect_refusal(SPVLINK_ERROR_PIPELINE, "absent");
    set_up();
    options.flags = SPVLINK_NO_FRAGMENT;
    expect_refusal(SPVLINK_ERROR_ARGUMENT, "derived from the pipeline's state");
    set_up();
    options.device = (VkDevice)1;
    expect_refusal(SPVLINK_ERROR_ARGUMENT, "create_module");
}
END_TEST

START_TEST(running_out_of_memory_is_a_result)
{
    struct counting_allocator allocator;
    spvlink_status status;
    int failing = 0;

    options = (spvlink_vk_options){.flags = SPVLINK_OPTIMIZE, .allocator = &allocator.callbacks};
    do {
        counting_allocator_init(&allocator, failing++);
        status = try_link();
        ck_assert(status == SPVLINK_OK || *spvlink_vk_message(result));
        tear_down();
        ck_assert_int_eq(allocator.live, 0);
    } while (status == SPVLINK_ERROR_MEMORY);
    ck_assert_int_eq(status, SPVLINK_OK);
    ck_assert_int_gt(failing, 4);
}
END_TEST

#ifdef VK_EXT_shader_object
START_TEST(only_flagged_spirv_shader_objects_are_linked)
{
    VkShaderCreateInfoEXT infos[2];

    for (size_t i = 0; i < COUNT_OF(infos); i++)
        infos[i] = (VkShaderCreateInfoEXT){.flags = VK_SHADER_CREATE_LINK_STAGE_BIT_EXT,
                                           .stage = state.stages[i].stage,
                                           .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                           .codeSize = code[i].word_count * sizeof(uint32_t),
                                           .pCode = code[i].words,
                                           .pName = "main"};
    ck_assert_int_eq(spvlink_vk_link_shaders(infos, 2, NULL, &result), SPVLINK_OK);
    ck_assert_uint_lt(spvlink_vk_shaders(result)[0].codeSize, infos[0].codeSize);
    ck_assert_uint_eq(spvlink_vk_details(result)->options->flags & STATE_FLAGS, 0);
    tear_down();

    infos[0].codeType = infos[1].codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    ck_assert_int_eq(spvlink_vk_link_shaders(infos, 2, NULL, &result), SPVLINK_ERROR_PIPELINE);
    ck_assert_ptr_null(spvlink_vk_shaders(result));
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, topology_needs_static_state_and_no_point_polygons);
    tcase_add_test(tests, absent_attachments_and_static_masks_are_dead);
    tcase_add_test(tests, blending_keeps_what_it_may_read);
    tcase_add_test(tests, alpha_to_coverage_counts_without_attachments);
    tcase_add_test(tests, unusual_output_state_claims_nothing);
    tcase_add_test(tests, dynamic_state_that_shaders_cannot_see_costs_nothing);
    tcase_add_test(tests, binaries_and_indirect_binding_are_forwarded);
    tcase_add_test(tests, a_render_pass_counts_only_if_described);
    tcase_add_test(tests, static_discard_empties_the_fragment_stage);
    tcase_add_test(tests, a_library_reads_only_its_own_subsets);
    tcase_add_test(tests, chained_flags_replace_the_plain_ones);
    tcase_add_test(tests, specialization_values_are_read_by_size);
    tcase_add_loop_test(tests, a_compute_stage_is_specialized_with_or_without_preparing, 0, 2);
    tcase_add_test(tests, what_was_prepared_for_other_code_is_passed_over);
    tcase_add_test(tests, a_uniform_moves_only_where_the_layout_shows_it);
    tcase_add_test(tests, an_unused_specialization_entry_may_have_any_size);
    tcase_add_test(tests, chained_code_is_replaced_and_its_neighbours_stay);
    tcase_add_test(tests, what_cannot_be_linked_says_why);
    tcase_add_test(tests, running_out_of_memory_is_a_result);
#ifdef VK_EXT_shader_object
    tcase_add_test(tests, only_flagged_spirv_shader_objects_are_linked);
#endif
}
