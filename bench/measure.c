/* Measures the library on one pipeline, from memory to memory.
 *
 *   spvlink_measure floor|default|optimize|alone REPEATS OUTDIR STAGE.spv...
 *       prints the fastest repeat in microseconds of CPU time, the peak bytes and the
 *       allocations, and writes OUTDIR/<index>.spv
 *   spvlink_measure sizes STAGE.spv...
 *       prints a line for each: kind, bytes, instructions, output locations and components
 */
#define _POSIX_C_SOURCE 200809L

#include <spvlink/describe.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_STAGES = 5 };

struct usage {
    size_t bytes, peak, allocations;
};

union block_header {
    size_t size;
    max_align_t alignment;
};

static bool is_alone; /* one module, through spvlink_optimize */

static _Noreturn void fail(const char *subject, const char *cause)
{
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(1);
}

static void *counted_allocate(void *user, size_t size)
{
    struct usage *usage = user;
    union block_header *header = malloc(sizeof *header + size);
    if (!header)
        return NULL;
    header->size = size;
    usage->allocations++;
    usage->bytes += size;
    if (usage->bytes > usage->peak)
        usage->peak = usage->bytes;
    return header + 1;
}

static void counted_release(void *user, void *memory)
{
    struct usage *usage = user;
    if (!memory)
        return;
    union block_header *header = (union block_header *)memory - 1;
    usage->bytes -= header->size;
    free(header);
}

static double cpu_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static spvlink_stage read_stage(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint32_t *words = size > 0 ? malloc((size_t)size) : NULL;
    if (!words)
        fail(path, "cannot be read");
    rewind(file);
    size_t word_count = fread(words, sizeof *words, (size_t)size / sizeof *words, file);
    fclose(file);
    return (spvlink_stage){.words = words, .word_count = word_count};
}

static void write_stage(const spvlink_result *result, size_t stage, const char *folder)
{
    char path[4096];
    size_t count;
    const uint32_t *words = spvlink_result_words(result, stage, &count);
    snprintf(path, sizeof path, "%s/%zu.spv", folder, stage);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(words, sizeof *words, count, file) != count || fclose(file) != 0)
        fail(path, "cannot be written");
}

static spvlink_result *link_stages(const spvlink_stage *stages, size_t count,
                                   const spvlink_options *options)
{
    spvlink_result *result = NULL;
    if ((is_alone ? spvlink_optimize(stages, options, &result)
                  : spvlink_link(stages, count, options, &result)) != SPVLINK_OK)
        fail("spvlink", spvlink_result_message(result));
    return result;
}

/* Each stage is read alone, so that the peer's results are counted even where they do not match. */
static void print_sizes(const spvlink_stage *stages, size_t count)
{
    spvlink_options options = {.struct_size = sizeof options,
                               .flags = SPVLINK_DESCRIBE | SPVLINK_PARTIAL,
                               .disabled_passes = "all"};
    for (size_t i = 0; i < count; i++) {
        spvlink_result *result = link_stages(&stages[i], 1, &options);
        const spvlink_stage_info *info = spvlink_result_stage(result, 0);
        printf("%d %zu %u %u %u\n", (int)info->kind, info->before->bytes,
               info->before->instructions, info->before->output_locations,
               info->before->output_components);
        spvlink_result_destroy(result);
    }
}

static void print_cost(const spvlink_stage *stages, size_t count, const char *tier, long repeats,
                       const char *folder)
{
    spvlink_options options = {.struct_size = sizeof options};
    is_alone = strcmp(tier, "alone") == 0;
    if (strcmp(tier, "floor") == 0)
        options.disabled_passes = "all";
    else if (is_alone || strcmp(tier, "optimize") == 0)
        options.flags = SPVLINK_OPTIMIZE;
    else if (strcmp(tier, "default") != 0)
        fail(tier, "is not floor, default, optimize or alone");

    double fastest = 0;
    for (long i = 0; i < repeats; i++) {
        double start = cpu_microseconds();
        spvlink_result_destroy(link_stages(stages, count, &options));
        double took = cpu_microseconds() - start;
        if (i == 0 || took < fastest)
            fastest = took;
    }

    struct usage usage = {0};
    spvlink_allocator allocator = {counted_allocate, counted_release, &usage};
    options.allocator = &allocator;
    spvlink_result *result = link_stages(stages, count, &options);
    for (size_t i = 0; i < count; i++)
        write_stage(result, i, folder);
    spvlink_result_destroy(result);
    printf("%.2f %zu %zu\n", fastest, usage.peak, usage.allocations);
}

int main(int argc, char **argv)
{
    bool sizes = argc > 1 && strcmp(argv[1], "sizes") == 0;
    int first = sizes ? 2 : 4;
    if (argc <= first || argc > first + MAX_STAGES)
        fail("usage", "spvlink_measure (sizes | TIER REPEATS OUTDIR) STAGE.spv...");

    spvlink_stage stages[MAX_STAGES];
    size_t count = 0;
    for (int i = first; i < argc; i++)
        stages[count++] = read_stage(argv[i]);

    if (sizes)
        print_sizes(stages, count);
    else
        print_cost(stages, count, argv[1], strtol(argv[2], NULL, 10), argv[3]);

    for (size_t i = 0; i < count; i++)
        free((void *)stages[i].words);
    return 0;
}
