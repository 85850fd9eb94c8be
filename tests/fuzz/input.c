#include "input.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum {
    FREE_FLAGS = SPVLINK_NO_PACK | SPVLINK_NO_FRAGMENT | SPVLINK_PRUNE_ATTRIBUTES |
                 SPVLINK_PRUNE_BINDINGS | SPVLINK_STRIP_DEBUG | SPVLINK_FIX_SPEC_DEFAULTS |
                 SPVLINK_KNOWN_TARGETS | SPVLINK_ALPHA_TO_COVERAGE | SPVLINK_PARTIAL
};

static spvlink_options options_from(uint32_t settings)
{
    static const spvlink_spec specs[] = {{.id = 0, .as.bits = 0}, {.id = 1, .as.bits = 3}};
    static const spvlink_keep keep = {SPVLINK_STAGE_VERTEX, 1};
    static const spvlink_color_target targets[] = {{0x5, 1}, {0x2, 0}};
    return (spvlink_options){.struct_size = sizeof(spvlink_options),
                             .flags = (settings & FREE_FLAGS) | SPVLINK_DESCRIBE,
                             .topology = (spvlink_topology)(settings >> 11 & 3),
                             .specs = specs,
                             .spec_count = settings >> 13 & 2,
                             .keeps = &keep,
                             .keep_count = settings >> 15 & 1,
                             .color_targets = targets,
                             .color_target_count = 2};
}

static void add_stage(struct fuzz_input *input, const uint8_t *data, size_t size)
{
    uint32_t *words = malloc(size);
    if (!words)
        abort();
    input->stages[input->stage_count++] = (spvlink_stage){
        .words = memcpy(words, data, size), .word_count = size / 4, .entry = "main"};
}

void fuzz_split(struct fuzz_input *input, const uint8_t *data, size_t size)
{
    *input = (struct fuzz_input){0};
    for (; size % 4; size--)
        input->settings = input->settings << 8 | data[size - 1];
    input->options = options_from(input->settings);

    size_t start = 0;
    for (size_t at = 4; at < size && input->stage_count + 1 < FUZZ_MAX_STAGES; at += 4) {
        if (memcmp(data + at, &SpvMagicNumber, 4) == 0) {
            add_stage(input, data + start, at - start);
            start = at;
        }
    }
    if (size > 0)
        add_stage(input, data + start, size - start);
}

void fuzz_release(struct fuzz_input *input)
{
    for (size_t i = 0; i < input->stage_count; i++)
        free((void *)input->stages[i].words);
}

static volatile size_t sink;

static void read_text(const char *text)
{
    sink += text ? strlen(text) : 0;
}

static void read_stage(const spvlink_result *result, size_t stage)
{
    size_t word_count = 0;
    const uint32_t *words = spvlink_result_words(result, stage, &word_count);
    if (words)
        sink += words[word_count - 1];
    const spvlink_stage_info *info = spvlink_result_stage(result, stage);
    if (info) {
        read_text(info->entry);
        read_text(info->left_alone);
    }
    const spvlink_variable *variable = NULL;
    for (size_t i = 0; (variable = spvlink_result_variable(result, stage, i)); i++) {
        sink += strlen(variable->name) + strlen(variable->type);
        read_text(variable->builtin);
        read_text(variable->source.file);
        for (size_t k = 0; k < variable->component_count; k++)
            sink += variable->components[k].new_location;
    }
    const spvlink_binding *binding = NULL;
    for (size_t i = 0; (binding = spvlink_result_binding(result, stage, i)); i++)
        sink += strlen(binding->name);
}

void fuzz_consume(spvlink_status status, spvlink_result *result)
{
    if ((status == SPVLINK_OK) != (*spvlink_result_message(result) == '\0'))
        abort();
    if (!result)
        return;
    for (size_t stage = 0; stage < FUZZ_MAX_STAGES; stage++)
        read_stage(result, stage);
    const spvlink_diagnostic *diagnostic = NULL;
    for (size_t i = 0; (diagnostic = spvlink_result_diagnostic(result, i)); i++) {
        sink += strlen(diagnostic->message);
        read_text(diagnostic->source.file);
    }
    const spvlink_step *step = NULL;
    for (size_t i = 0; (step = spvlink_result_step(result, i)); i++) {
        sink += strlen(step->text);
        read_text(step->source.file);
    }
    spvlink_result_destroy(result);
}
