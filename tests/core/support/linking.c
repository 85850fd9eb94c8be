/* Calls the library, and checks what every result must satisfy. */
#include "support.h"

#include <glob.h>
#include <string.h>

enum { MAX_LOCATIONS = 64 };

spvlink_options options_with(uint32_t flags)
{
    return (spvlink_options){.struct_size = sizeof(spvlink_options), .flags = flags};
}

spvlink_stage result_module(const spvlink_result *result, size_t stage)
{
    spvlink_stage module = {0};
    module.words = spvlink_result_words(result, stage, &module.word_count);
    ck_assert_msg(module.words != NULL, "stage %zu has no module", stage);
    return module;
}

void assert_linked(spvlink_status status, const spvlink_result *result, size_t count)
{
    ck_assert_msg(status == SPVLINK_OK, "status %d: %s", status, spvlink_result_message(result));
    for (size_t i = 0; i < count; i++) {
        const char *error = validation_error(result_module(result, i));
        ck_assert_msg(!error, "stage %zu is invalid: %s", i, error);
    }
}

const spvlink_result *link_stages(const spvlink_stage *stages, size_t count,
                                  spvlink_options options)
{
    spvlink_result *result = NULL;
    spvlink_status status = spvlink_link(stages, count, &options, &result);
    destroy_with_test(result);
    assert_linked(status, result, count);
    return result;
}

const char *link_refusal(const spvlink_stage *stages, size_t count, spvlink_options options,
                         spvlink_status expected)
{
    spvlink_result *result = NULL;
    spvlink_status status = spvlink_link(stages, count, &options, &result);
    destroy_with_test(result);
    const char *message = spvlink_result_message(result);
    ck_assert_msg(status == expected, "status %d, not %d: %s", status, expected, message);
    ck_assert_str_ne(message, "");
    size_t word_count = 0;
    ck_assert_ptr_null(spvlink_result_words(result, 0, &word_count));
    return message;
}

const char *input_components(const spvlink_result *result, size_t stage, bool live_only)
{
    bool listed[MAX_LOCATIONS][4] = {0};
    const spvlink_variable *variable = NULL;
    for (size_t i = 0; (variable = spvlink_result_variable(result, stage, i)); i++) {
        for (size_t k = 0; !variable->is_output && k < variable->component_count; k++) {
            const spvlink_component *slot = &variable->components[k];
            ck_assert(slot->location < MAX_LOCATIONS && slot->component < 4);
            listed[slot->location][slot->component] |= slot->live || !live_only;
        }
    }
    const char *text = "";
    for (int location = 0; location < MAX_LOCATIONS; location++) {
        const char *letters = "";
        for (int component = 0; component < 4; component++)
            letters =
                text_format("%s%.*s", letters, listed[location][component], &"xyzw"[component]);
        if (*letters)
            text = text_format("%s %d:%s", text, location, letters);
    }
    return *text ? text + 1 : "none";
}

static bool load_pipeline(struct pipeline *pipeline, const char *folder)
{
    glob_t files;
    *pipeline = (struct pipeline){.name = text_format("%s", folder)};
    if (glob(text_format("%s*.spv", folder), 0, NULL, &files) != 0)
        return false;
    for (; pipeline->count < files.gl_pathc && pipeline->count < MAX_STAGES; pipeline->count++) {
        size_t size = 0;
        const void *bytes = read_file(files.gl_pathv[pipeline->count], &size);
        pipeline->stages[pipeline->count] =
            (spvlink_stage){.words = bytes, .word_count = size / sizeof(uint32_t), .entry = "main"};
    }
    globfree(&files);
    return !strstr(folder, "/refuse-");
}

const struct pipeline *corpus_pipelines(size_t *count)
{
    glob_t folders;
    ck_assert_int_eq(glob(CORPUS_DIR "/*/", 0, NULL, &folders), 0);
    struct pipeline *pipelines = test_allocate(folders.gl_pathc * sizeof *pipelines);
    *count = 0;
    for (size_t i = 0; i < folders.gl_pathc; i++)
        *count += load_pipeline(&pipelines[*count], folders.gl_pathv[i]);
    globfree(&folders);
    ck_assert_uint_gt(*count, 0);
    return pipelines;
}
