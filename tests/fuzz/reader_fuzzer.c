/* Each module on its own, through the reader and the interface map. */
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzz_input input;
    fuzz_split(&input, data, size);
    input.options.flags |= SPVLINK_MATCH_ONLY;
    for (size_t i = 0; i < input.stage_count; i++) {
        spvlink_stage stage = input.stages[i];
        spvlink_entry_point entries[2];
        spvlink_entry_points(stage.words, stage.word_count, entries, 2);
        stage.entry = NULL;
        spvlink_result *result = NULL;
        spvlink_status status = spvlink_link(&stage, 1, &input.options, &result);
        fuzz_consume(status, result);
    }
    fuzz_release(&input);
    return 0;
}
