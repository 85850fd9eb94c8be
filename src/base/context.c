#include "base/context.h"

#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_CHUNK = 4096 };

struct sl_chunk {
    struct sl_chunk *previous;
    size_t size;    /* of the memory after this header */
    size_t is_part; /* of the working memory, and freed with that */
    size_t unused;  /* keeps what follows aligned */
};

static void *default_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

void sl_context_init(struct sl_context *context, const spvlink_allocator *allocator)
{
    const struct sl_arena empty = {.chunk_size = SMALLEST_CHUNK, .context = context};
    context->allocator =
        allocator ? *allocator : (spvlink_allocator){default_allocate, default_release, NULL};
    context->lasting = context->scratch = context->edits = context->result = empty;
    context->working_memory = NULL;
    context->message = "";
    context->status = SPVLINK_OK;
    context->checks_own_work = false;
}

void sl_fail(struct sl_context *context, spvlink_status status, const char *message)
{
    const bool is_ours = context->checks_own_work && status == SPVLINK_ERROR_MODULE;
    context->status = is_ours ? SPVLINK_ERROR_INTERNAL : status;
    context->message = message;
    longjmp(context->escape, 1);
}

const char *sl_vformat(struct sl_arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        return "";
    char *text = sl_alloc(arena, (size_t)length + 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *sl_format(struct sl_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sl_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

static char *chunk_start(struct sl_chunk *chunk)
{
    return (char *)(chunk + 1);
}

static void release_chunks(struct sl_chunk *chunk, spvlink_allocator allocator)
{
    while (chunk) {
        struct sl_chunk *previous = chunk->previous;
        sl_open_memory(chunk_start(chunk), chunk->size);
        if (!chunk->is_part)
            allocator.release(allocator.user, chunk);
        chunk = previous;
    }
}

void sl_release_spare(struct sl_arena *arena)
{
    release_chunks(arena->spare, arena->context->allocator);
    arena->spare = NULL;
}

static struct sl_chunk *take_spare(struct sl_arena *arena, size_t size)
{
    for (struct sl_chunk **link = &arena->spare; *link; link = &(*link)->previous) {
        struct sl_chunk *chunk = *link;
        if (chunk->size > size) {
            *link = chunk->previous;
            return chunk;
        }
    }
    sl_release_spare(arena);
    return NULL;
}

void *sl_arena_grow(struct sl_arena *arena, size_t size)
{
    struct sl_chunk *chunk = take_spare(arena, size);
    if (!chunk) {
        const spvlink_allocator *allocator = &arena->context->allocator;
        const bool is_large = size > arena->chunk_size / 4; /* it gets a chunk to itself */
        const size_t chunk_size = is_large ? size + 8 : arena->chunk_size;
        if (size < SIZE_MAX / 2)
            chunk = allocator->allocate(allocator->user, sizeof *chunk + chunk_size);
        if (!chunk)
            sl_fail(arena->context, SPVLINK_ERROR_MEMORY, "out of memory");
        *chunk = (struct sl_chunk){.size = chunk_size};
        sl_close_memory(chunk_start(chunk), chunk_size);
        if (!is_large)
            arena->chunk_size += arena->chunk_size / 4;
    }
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    if (chunk->size - size > (uintptr_t)arena->end - (uintptr_t)arena->next) {
        arena->next = chunk_start(chunk) + size;
        arena->end = chunk_start(chunk) + chunk->size;
    }
    return chunk_start(chunk);
}

static char *give_chunk(struct sl_arena *arena, char *memory)
{
    struct sl_chunk *chunk = arena->spare = (void *)memory;
    *chunk = (struct sl_chunk){.size = arena->chunk_size, .is_part = true};
    sl_close_memory(chunk_start(chunk), chunk->size);
    (void)sl_arena_grow(arena, 0);
    /* Later chunks are modest, but grow enough to stay few. */
    arena->chunk_size = arena->chunk_size / 64 + (size_t)4 * SMALLEST_CHUNK;
    return arena->end;
}

/* One allocation, because a large one that is freed and asked for again is kept by
 * common allocators, where several would be given back and faulted in anew. */
void sl_reserve_working_memory(struct sl_context *context)
{
    context->lasting.chunk_size &= ~(size_t)15;
    const size_t size =
        context->lasting.chunk_size + context->scratch.chunk_size + 2 * sizeof(struct sl_chunk);
    context->working_memory = context->allocator.allocate(context->allocator.user, size);
    if (!context->working_memory)
        sl_fail(context, SPVLINK_ERROR_MEMORY, "out of memory");
    (void)give_chunk(&context->scratch, give_chunk(&context->lasting, context->working_memory));
}

void sl_free_working_memory(struct sl_context *context)
{
    sl_arena_free(context->lasting, context->allocator);
    sl_arena_free(context->scratch, context->allocator);
    sl_arena_free(context->edits, context->allocator);
    if (context->working_memory)
        context->allocator.release(context->allocator.user, context->working_memory);
}

void sl_rewind(struct sl_arena *arena, struct sl_mark mark)
{
    while (arena->chunk != mark.chunk) {
        struct sl_chunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        chunk->previous = arena->spare;
        arena->spare = chunk;
        sl_close_memory(chunk_start(chunk), chunk->size);
    }
    arena->next = mark.next;
    arena->end = mark.end;
    sl_close_memory(arena->next, (uintptr_t)arena->end - (uintptr_t)arena->next);
}

void sl_arena_free(struct sl_arena arena, spvlink_allocator allocator)
{
    release_chunks(arena.spare, allocator);
    release_chunks(arena.chunk, allocator);
}

void *sl_regrow(struct sl_arena *arena, const void *items, size_t item_size, uint32_t count,
                uint32_t *capacity, size_t wanted)
{
    const size_t grown = SL_MAX(wanted, (size_t)*capacity + *capacity / 2 + 8);
    if (grown > UINT32_MAX || (uint64_t)grown * item_size > SIZE_MAX / 2)
        sl_fail(arena->context, SPVLINK_ERROR_MEMORY, "out of memory");
    void *copy = sl_alloc(arena, grown * item_size);
    if (count)
        memcpy(copy, items, count * item_size);
    *capacity = (uint32_t)grown;
    return copy;
}
