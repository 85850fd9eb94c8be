/* replay CALLS RESULTS: repeats recorded calls, and writes each status, module and message.
 * They must be the same on every machine. It fails if a call that runs out of memory leaks or
 * says otherwise, or if the library takes more stack than docs/library.md says. */
#include "call.h"

#include <stdlib.h>
#include <string.h>

enum { STACK_PROMISED = 128 << 10, STACK_WATCHED = 256 << 10, PAINT = 0xa5, STARVED_EVERY = 16 };

struct heap {
    long live, until_failure;
};

static void *allocate(void *user, size_t size)
{
    struct heap *heap = user;
    void *memory = heap->until_failure-- == 0 ? NULL : malloc(size);

    heap->live += memory != NULL;
    return memory;
}

static void release(void *user, void *memory)
{
    ((struct heap *)user)->live--;
    free(memory);
}

static spvlink_status run(const struct call *call, struct heap *heap, spvlink_result **result)
{
    spvlink_options options = call->options ? *call->options : (spvlink_options){0};

    options.allocator = &(spvlink_allocator){allocate, release, heap};
    if (!call->pipelines)
        return spvlink_link(call->stages, call->stage_count, &options, result);
    return spvlink_link_set(call->stages, call->stage_count, call->pipelines, call->pipeline_count,
                            &options, result);
}

static void describe(FILE *results, const struct call *call)
{
    struct heap heap = {.until_failure = -1};
    spvlink_result *result;

    fprintf(results, "%d", (int)run(call, &heap, &result));
    for (size_t i = 0; i < call->stage_count; i++) {
        size_t count = 0;
        const uint32_t *words = spvlink_result_words(result, i, &count);

        fprintf(results, " %lu:", (unsigned long)count);
        if (words)
            fwrite(words, sizeof *words, count, results);
    }
    fprintf(results, " %s\n", spvlink_result_message(result));
    spvlink_result_destroy(result);
}

/* Each failure leaves by longjmp, which systems do in their own ways. */
static bool survives_starving(const struct call *call)
{
    for (long failing = 0;; failing = failing * 2 + 1) {
        struct heap heap = {.until_failure = failing};
        spvlink_result *result;
        bool ran_out = run(call, &heap, &result) == SPVLINK_ERROR_MEMORY;

        spvlink_result_destroy(result);
        if (heap.live || ran_out != (heap.until_failure < 0))
            return false;
        if (!ran_out)
            return true;
    }
}

/* Paints the stack below the caller, and returns the lowest address. */
static uintptr_t paint_stack(void)
{
    volatile unsigned char area[STACK_WATCHED];
    volatile uintptr_t lowest = (uintptr_t)area;

    for (size_t i = 0; i < sizeof area; i++)
        area[i] = PAINT;
    return lowest;
}

static size_t stack_used(uintptr_t lowest)
{
    size_t untouched = 0;

    while (untouched < STACK_WATCHED && ((volatile unsigned char *)lowest)[untouched] == PAINT)
        untouched++;
    return STACK_WATCHED - untouched;
}

int main(int argc, char **argv)
{
    FILE *calls = argc == 3 ? fopen(argv[1], "rb") : NULL;
    FILE *results = calls ? fopen(argv[2], "wb") : NULL;
    uintptr_t (*volatile never_inlined)(void) = paint_stack;
    unsigned long count = 0;

    if (!results) {
        fputs("usage: replay CALLS RESULTS\n", stderr);
        return EXIT_FAILURE;
    }

    uintptr_t lowest = never_inlined();
    for (struct call call; call_read(calls, &call); count++) {
        describe(results, &call);
        if (count % STARVED_EVERY == 0 && !survives_starving(&call)) {
            fprintf(stderr, "call %lu does not survive running out of memory\n", count);
            return EXIT_FAILURE;
        }
    }

    size_t stack = stack_used(lowest);
    printf("%lu calls, in %lu bytes of stack\n", count, (unsigned long)stack);
    return count && fclose(results) == 0 && stack <= STACK_PROMISED ? EXIT_SUCCESS : EXIT_FAILURE;
}
