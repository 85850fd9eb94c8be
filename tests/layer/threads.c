/* Many threads create modules and pipelines through the layer while handles are being reused.
 * The driver is a mock, so that a thread sanitizer sees all that happens. */
#include "mock_driver.h"

#include "layer/names.h"
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>

enum { THREAD_COUNT = 8, PIPELINE_COUNT = 400, VARIANT_COUNT = 32 };

static spvlink_vk_code vertex, fragments[2];
static struct mock_pipeline created[PIPELINE_COUNT];

static void load_shaders(void)
{
    vertex = shader_code("material.vert");
    fragments[0] = shader_code("fog.frag");
    fragments[1] = shader_code("material.frag");
}

static void create_variant(void *user, size_t index)
{
    struct pipeline_state state;
    VkPipeline pipeline;

    (void)user;
    pipeline_state_init(&state, VK_NULL_HANDLE, COLOR_COUNT);
    state.attachments[0].colorWriteMask = index / 2 % 16;
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_VERTEX_BIT, mock_create_module(vertex, NULL));
    pipeline_state_add_stage(&state, VK_SHADER_STAGE_FRAGMENT_BIT,
                             mock_create_module(fragments[index % 2], NULL));
    CHECK_VK(LAYER_COMMAND(vkCreateGraphicsPipelines)(mock.device, VK_NULL_HANDLE, 1, &state.info,
                                                      NULL, &pipeline));
    mock_destroy_module(state.stages[0].module, NULL);
    mock_destroy_module(state.stages[1].module, NULL);
    created[index] = mock_take_pipeline(pipeline);
}

static size_t count_captured(const char *folder)
{
    char path[4096];
    void *text;
    size_t size, count = 0;

    snprintf(path, sizeof path, "%s/" LAYER_CAPTURE_MANIFEST, folder);
    ck_assert_int_eq(os_read_file(path, SIZE_MAX, &text, &size), 0);
    for (const char *at = text; (at = strstr(at + 1, "\n{\"name\""));)
        count++;
    free(text);
    return count;
}

static size_t removed_files;

static void remove_file(void *folder, const char *name)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    removed_files += os_remove(path) == 0;
}

START_TEST(threads_get_what_one_thread_gets)
{
    struct mock_pipeline expected[VARIANT_COUNT];
    char *folder = os_make_temporary_folder();

    load_shaders();
    os_set_environment(LAYER_VARIABLE_PREFIX "OPTIMIZE", "true");
    os_set_environment(LAYER_VARIABLE_PREFIX "REPORT_DIR", folder);
    os_set_environment(LAYER_VARIABLE_PREFIX "CAPTURE_DIR", folder);
    mock_open(NULL, NULL);
    os_parallel_for(PIPELINE_COUNT, THREAD_COUNT, create_variant, NULL);
    ck_assert_uint_eq(count_captured(folder), VARIANT_COUNT);

    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        struct mock_pipeline threaded = created[i];

        create_variant(NULL, i);
        expected[i] = created[i];
        created[i] = threaded;
        ck_assert_uint_lt(expected[i].sizes[0], vertex.word_count * 4);
    }
    for (size_t i = 0; i < PIPELINE_COUNT; i++)
        ck_assert_mem_eq(&created[i], &expected[i % VARIANT_COUNT], sizeof created[i]);
    ck_assert_int_eq(mock.live_modules, 0);
    mock_close();

    /* A report for each pipeline, three modules and the manifest. */
    os_list_folder(folder, remove_file, folder);
    ck_assert_uint_eq(removed_files, PIPELINE_COUNT + VARIANT_COUNT + 4);
    os_remove(folder);
    free(folder);
}
END_TEST

/* The bytes that this process has read, where Linux counts them. Wine's would hold its own. */
static long long bytes_read(void)
{
    char line[64] = "";
#ifdef _WIN32
    FILE *counts = NULL;
#else
    FILE *counts = fopen("/proc/self/io", "r");
#endif

    if (!counts)
        return 0;
    ck_assert(fgets(line, sizeof line, counts));
    fclose(counts);
    return strtoll(line + strlen("rchar:"), NULL, 10);
}

START_TEST(a_capture_is_read_once_and_may_be_removed_meanwhile)
{
    char *folder = os_make_temporary_folder();

    load_shaders();
    os_set_environment(LAYER_VARIABLE_PREFIX "CAPTURE_DIR", folder);
    for (int run = 0; run < 2; run++) {
        mock_open(NULL, NULL);

        long long before = bytes_read();
        os_parallel_for(PIPELINE_COUNT, 1, create_variant, NULL);
        ck_assert_int_lt(bytes_read() - before, VARIANT_COUNT * 1000);
        ck_assert_uint_eq(count_captured(folder), VARIANT_COUNT);
        if (!run)
            mock_close();
    }
    os_list_folder(folder, remove_file, folder);
    create_variant(NULL, 0);
    ck_assert_uint_eq(count_captured(folder), 1);
    mock_close();
    os_list_folder(folder, remove_file, folder);
    os_remove(folder);
    free(folder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, threads_get_what_one_thread_gets);
    tcase_add_test(tests, a_capture_is_read_once_and_may_be_removed_meanwhile);
}
