/* Links a pipeline and mutants of it, and interprets each before and after; see docs/testing.md. */
#include "mutate.h"
#include "platform/platform.h"
#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE_LIMIT = 1 << 26, GENERATIONS = 24, PLAIN_TRIALS = 8, COMPARED_WORLDS = 96 };
enum { EXIT_FAULT = 1, EXIT_USAGE, EXIT_NOT_JUDGED };

static struct pipeline copy_pipeline(const struct pipeline *pipeline)
{
    struct pipeline copy = {.count = pipeline->count};
    for (size_t i = 0; i < copy.count; i++)
        copy.stages[i] = copy_module(pipeline->stages[i].words, pipeline->stages[i].count);
    return copy;
}

static void keep_pipeline(const struct pipeline *pipeline, const char *folder, const char *name)
{
    for (size_t i = 0; i < pipeline->count; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s%zu.spv", folder, name, i);
        if (os_make_folders(folder) || os_write_file(path, pipeline->stages[i].words,
                                                     pipeline->stages[i].count * sizeof(uint32_t)))
            fprintf(stderr, "cannot write %s\n", path);
    }
}

static void explain(const struct trial *trial, const struct pipeline *pipeline)
{
    printf("%s\nflags %#" PRIx32 "%s, masked colours %#" PRIx32 ", disabled \"%s\"", trial->fault,
           trial->flags,
           trial->is_alone      ? " on each module alone"
           : trial->has_sibling ? " in a set"
                                : "",
           trial->masked, trial->disabled);
    if (trial->cut)
        printf(", cut before stage %" PRIu32, trial->cut);
    for (size_t i = 0; i < trial->specs.count; i++)
        printf(", %s %" PRIu32 "=%" PRIu64, i < trial->fixed ? "fixed" : "run with",
               trial->specs.items[i].id, trial->specs.items[i].as.bits);
    printf("\nit goes away without:");
    for (size_t i = 0; spvlink_pass_name(i); i++) {
        struct trial again = draw_trial(pipeline, trial->seed);
        snprintf(again.disabled, sizeof again.disabled, "%s%s%.96s", spvlink_pass_name(i),
                 *trial->disabled ? "," : "", trial->disabled);
        if (judge(&again, pipeline) == SAME)
            printf(" %s", spvlink_pass_name(i));
        free_pipeline(&again.linked);
    }
    printf("\n");
}

/* Each mutant comes from the last one that could be judged. */
static int hunt(const struct pipeline *original, uint64_t random, uint64_t trials,
                const char *folder)
{
    struct pipeline parent = {0};
    uint64_t judged = 0;
    bool has_fault = false;
    for (uint64_t i = 0; i < trials && !has_fault; i++) {
        if (i % GENERATIONS == 0)
            free_pipeline(&parent);
        struct pipeline mutant = copy_pipeline(parent.count ? &parent : original);
        if (i >= PLAIN_TRIALS)
            mutate(&mutant.stages[below(&random, mutant.count)], &random);
        struct trial trial = draw_trial(&mutant, random = mix(random, i));
        const enum verdict verdict = judge(&trial, &mutant);
        has_fault = verdict == FAULT && is_valid(&mutant, NULL, 0);
        if (has_fault) {
            explain(&trial, &mutant);
            keep_pipeline(&mutant, folder, "before");
            keep_pipeline(&trial.linked, folder, "after");
        }
        free_pipeline(&trial.linked);
        judged += verdict == SAME;
        free_pipeline(verdict == NOT_JUDGED ? &mutant : &parent);
        if (verdict == SAME)
            parent = mutant;
        else
            free_pipeline(&mutant);
    }
    free_pipeline(&parent);
    printf("%" PRIu64 " links judged\n", judged);
    return has_fault ? EXIT_FAULT : judged ? 0 : EXIT_NOT_JUDGED;
}

static bool read_pipeline(struct pipeline *pipeline, char **paths, size_t count)
{
    for (size_t i = 0, size; i < count; i++) {
        void *words;
        if (os_read_file(paths[i], SIZE_LIMIT, &words, &size) != 0) {
            fprintf(stderr, "cannot read %s\n", paths[i]);
            return false;
        }
        pipeline->stages[pipeline->count++] = (struct module){words, size / sizeof(uint32_t)};
    }
    return true;
}

static int compare_two(const struct pipeline *before, const struct pipeline *after)
{
    struct trial trial = {.worlds = COMPARED_WORLDS};
    const enum verdict verdict = compare(&trial, before, after);
    puts(verdict == SAME ? "same" : verdict == FAULT ? trial.fault : "not judged");
    return verdict == SAME ? 0 : verdict == FAULT ? EXIT_FAULT : EXIT_NOT_JUDGED;
}

int main(int argc, char **argv)
{
    const size_t words = (size_t)argc;
    struct pipeline before = {0}, after = {0};
    int status = EXIT_USAGE;
    if (argc > 5 && words - 5 <= MOST_STAGES && strcmp(argv[1], "hunt") == 0) {
        if (read_pipeline(&before, argv + 5, words - 5))
            status =
                hunt(&before, strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10), argv[4]);
    } else if (argc > 2 && argc % 2 == 0 && words / 2 - 1 <= MOST_STAGES &&
               strcmp(argv[1], "compare") == 0) {
        const size_t count = words / 2 - 1;
        if (read_pipeline(&before, argv + 2, count) &&
            read_pipeline(&after, argv + 2 + count, count))
            status = compare_two(&before, &after);
    } else {
        fputs("usage: meaning hunt SEED LINKS FAULT_FOLDER STAGE...\n"
              "       meaning compare STAGE... LINKED_STAGE...\n",
              stderr);
    }
    free_pipeline(&before);
    free_pipeline(&after);
    return status;
}
