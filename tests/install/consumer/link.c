/* A user's program, both C and C++: links two stages and writes the first to a file. */
#include <spvlink/describe.h>
#include <spvlink/spvlink.h>

#include <stdio.h>
#include <string.h>

enum { STAGES = 2, MAX_WORDS = 1 << 16 };

static uint32_t code[STAGES][MAX_WORDS];
static spvlink_stage stages[STAGES];

int main(int argc, char **argv)
{
    if (argc != STAGES + 2 || strcmp(spvlink_version(), SPVLINK_VERSION) != 0)
        return 2;
    for (int i = 0; i < STAGES; i++) {
        FILE *input = fopen(argv[i + 1], "rb");
        if (!input)
            return 2;
        stages[i].words = code[i];
        stages[i].word_count = fread(code[i], sizeof(uint32_t), MAX_WORDS, input);
        fclose(input);
    }

    spvlink_result *result = NULL;
    if (spvlink_link(stages, STAGES, NULL, &result) != SPVLINK_OK ||
        spvlink_result_diagnostic(result, 0)) {
        fprintf(stderr, "%s\n", spvlink_result_message(result));
        return 1;
    }
    size_t count = 0;
    const uint32_t *words = spvlink_result_words(result, 0, &count);
    FILE *output = fopen(argv[STAGES + 1], "wb");
    bool written = output && fwrite(words, sizeof *words, count, output) == count;
    spvlink_result_destroy(result);
    return written && fclose(output) == 0 ? 0 : 1;
}
