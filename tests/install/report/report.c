/* Prints the report of two modules, linked alone and then as a set. */
#include <spvlink/report.h>

#include <stdio.h>

enum { STAGES = 2, MOST_WORDS = 1 << 16 };

static bool print(char *report, spvlink_result *result)
{
    bool exists = report != NULL;
    fputs(exists ? report : "", stdout);
    spvlink_report_free(report);
    spvlink_result_destroy(result);
    return exists;
}

int main(int argc, char **argv)
{
    static uint32_t words[STAGES][MOST_WORDS];
    spvlink_stage_options named[STAGES];
    spvlink_stage stages[STAGES];
    for (int i = 0; i < STAGES; i++) {
        FILE *file = i + 1 < argc ? fopen(argv[i + 1], "rb") : NULL;
        if (!file)
            return 2;
        named[i] = (spvlink_stage_options){.struct_size = sizeof *named, .name = argv[i + 1]};
        stages[i] = (spvlink_stage){.words = words[i], .options = &named[i]};
        stages[i].word_count = fread(words[i], sizeof **words, MOST_WORDS, file);
        fclose(file);
    }

    const spvlink_options options = {.struct_size = sizeof options,
                                     .flags = SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE};
    const spvlink_pipeline pipeline = {(const uint32_t[]){1, 0}, STAGES, NULL};
    spvlink_result *alone, *set, *undescribed, *failed;
    spvlink_link(stages, STAGES, &options, &alone);
    spvlink_link_set(stages, STAGES, &pipeline, 1, &options, &set);
    spvlink_link(stages, STAGES, NULL, &undescribed);
    stages[1].word_count = 2;
    spvlink_link(stages, STAGES, &options, &failed);
    return !print(spvlink_report(alone, stages, STAGES, &options), alone) ||
           !print(spvlink_report_of_set(set, stages, &pipeline, &options), set) ||
           print(spvlink_report(undescribed, stages, STAGES, NULL), undescribed) ||
           print(spvlink_report(failed, stages, STAGES, &options), failed);
}
