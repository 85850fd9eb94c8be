/* Takes the part of spvlink's command line that run.py uses, but prepares and then specializes. */
#include "platform/platform.h"

#include <spvlink/spvlink.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STAGES = 8, SIZE_LIMIT = 1 << 24 };

static int write_stages(const spvlink_result *result, char **paths, size_t count,
                        const char *folder)
{
    int error = os_make_folders(folder);
    for (size_t i = 0, words; i < count && !error; i++) {
        char path[4096];
        const uint32_t *code = spvlink_result_words(result, i, &words);
        snprintf(path, sizeof path, "%s%s", folder, strrchr(paths[i], '/'));
        error = os_write_file(path, code, words * sizeof *code);
    }
    return error;
}

int main(int argc, char **argv)
{
    spvlink_stage stages[MOST_STAGES] = {0};
    spvlink_spec spec = {0};
    spvlink_options once = {.flags = SPVLINK_OPTIMIZE | SPVLINK_PREPARE};
    spvlink_options variant = {.flags = SPVLINK_FIX_SPEC_DEFAULTS, .specs = &spec};
    char *paths[MOST_STAGES], *folder = NULL, *value;
    size_t count = 0, size;
    for (int i = 1; i < argc; i++) {
        void *words;
        if (strcmp(argv[i], "-o") == 0) {
            folder = argv[++i];
        } else if (strcmp(argv[i], "--spec") == 0) {
            spec.id = (uint32_t)strtoul(argv[++i], &value, 10);
            spec.as.bits = value[1] == 't' ? 1 : strtoul(value + 1, NULL, 10);
            variant.spec_count = 1;
        } else if (strcmp(argv[i], "triangles") == 0) {
            variant.topology = SPVLINK_TOPOLOGY_TRIANGLES;
        } else if (strcmp(argv[i], "--no-fragment") == 0) {
            once.flags |= SPVLINK_NO_FRAGMENT;
        } else if (argv[i][0] == '/' && count < MOST_STAGES &&
                   os_read_file(argv[i], SIZE_LIMIT, &words, &size) == 0) {
            paths[count] = argv[i];
            stages[count++] =
                (spvlink_stage){.words = words, .word_count = size / sizeof(uint32_t)};
        }
    }
    spvlink_result *prepared = NULL, *result = NULL;
    bool failed = spvlink_link(stages, count, &once, &prepared) != SPVLINK_OK ||
                  spvlink_specialize(prepared, &variant, &result) != SPVLINK_OK ||
                  write_stages(result, paths, count, folder) != 0;
    if (failed)
        fprintf(stderr, "%s\n", spvlink_result_message(result ? result : prepared));
    spvlink_result_destroy(result);
    spvlink_result_destroy(prepared);
    for (size_t i = 0; i < count; i++)
        free((void *)stages[i].words);
    return failed;
}
