/* One set of functions both writes and reads: each takes a value, and returns the one in the file.
 * In reading, what they are given is zero-filled. */
#include "call.h"

#include <stdlib.h>
#include <string.h>

static FILE *stream;
static bool is_reading;

static union block {
    union block *next;
    uint64_t alignment;
} * blocks;

static void release_blocks(void)
{
    for (union block *block; (block = blocks); free(block))
        blocks = block->next;
}

/* A copy of `source`, if there is one, and a zero byte. */
static void *duplicate(const void *source, size_t size)
{
    union block *block = calloc(1, sizeof *block + size + 1);

    if (!block)
        abort();
    block->next = blocks;
    blocks = block;
    return source ? memcpy(block + 1, source, size) : block + 1;
}

static void bytes(void *data, size_t size)
{
    if ((is_reading ? fread(data, 1, size, stream) : fwrite(data, 1, size, stream)) != size)
        abort();
}

static uint32_t word(size_t value)
{
    uint32_t narrow = (uint32_t)value;

    bytes(&narrow, sizeof narrow);
    return narrow;
}

/* Passes the count, and gives a copy of the items to pass. */
static void *list(const void *items, size_t *count, size_t item_size)
{
    *count = word(items ? *count : 0);
    return *count ? duplicate(items, *count * item_size) : NULL;
}

/* For items that are laid out alike everywhere. */
static const void *plain_list(const void *items, size_t *count, size_t item_size)
{
    void *copy = list(items, count, item_size);

    if (copy)
        bytes(copy, *count * item_size);
    return copy;
}

static const char *text(const char *string)
{
    return plain_list(string, &(size_t){string ? strlen(string) + 1 : 0}, 1);
}

static const spvlink_spec *specs(const spvlink_spec *given, size_t *count)
{
    spvlink_spec *copy = list(given, count, sizeof *copy);

    for (size_t i = 0; i < *count; i++) {
        copy[i].stage = (spvlink_stage_kind)word((size_t)copy[i].stage);
        copy[i].id = word(copy[i].id);
        copy[i].kind = (spvlink_value_kind)word((size_t)copy[i].kind);
        bytes(&copy[i].as, sizeof copy[i].as);
    }
    return copy;
}

/* Of a struct that starts with its own size, or NULL. */
static void *sized(const void *given, size_t size)
{
    if (!word(given != NULL))
        return NULL;

    size_t *copy = duplicate(NULL, size), known = given ? *(const size_t *)given : 0;
    if (given)
        memcpy(copy, given, known && known < size ? known : size);
    *copy = size;
    return copy;
}

static const spvlink_options *options(const spvlink_options *given)
{
    spvlink_options *copy = sized(given, sizeof *copy);

    if (!copy)
        return NULL;
    copy->flags = word(copy->flags);
    copy->topology = (spvlink_topology)word((size_t)copy->topology);
    copy->specs = specs(copy->specs, &copy->spec_count);
    copy->keeps = plain_list(copy->keeps, &copy->keep_count, sizeof *copy->keeps);
    copy->color_targets =
        plain_list(copy->color_targets, &copy->color_target_count, sizeof *copy->color_targets);
    copy->disabled_passes = text(copy->disabled_passes);
    return copy;
}

static void stage(spvlink_stage *copy)
{
    spvlink_stage_options *own = sized(copy->options, sizeof *own);

    if (own) {
        own->name = text(own->name);
        own->specs = specs(own->specs, &own->spec_count);
    }
    copy->options = own;
    copy->words = plain_list(copy->words, &copy->word_count, sizeof *copy->words);
    copy->entry = text(copy->entry);
    copy->kind = (spvlink_stage_kind)word((size_t)copy->kind);
}

static void whole_call(struct call *call)
{
    spvlink_stage *stages = list(call->stages, &call->stage_count, sizeof *stages);
    spvlink_pipeline *pipelines = list(call->pipelines, &call->pipeline_count, sizeof *pipelines);

    for (size_t i = 0; i < call->stage_count; i++)
        stage(&stages[i]);
    for (size_t i = 0; i < call->pipeline_count; i++) {
        pipelines[i].stages =
            plain_list(pipelines[i].stages, &pipelines[i].stage_count, sizeof(uint32_t));
        pipelines[i].options = options(pipelines[i].options);
    }
    call->stages = stages;
    call->pipelines = pipelines;
    call->options = options(call->options);
}

void call_write(FILE *file, struct call call)
{
    stream = file;
    is_reading = false;
    whole_call(&call);
    release_blocks();
}

bool call_read(FILE *file, struct call *call)
{
    release_blocks();
    if (ungetc(getc(file), file) == EOF)
        return false;
    stream = file;
    is_reading = true;
    *call = (struct call){0};
    whole_call(call);
    return true;
}
