/* Each module on its own with all its entry points, legalized or not, and the flags of `opt`. */
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t extras[] = {SPVLINK_LEGALIZE_HLSL,     SPVLINK_CANONICAL_IDS,
                                      SPVLINK_COMPACT_IDS,       SPVLINK_UNLIST_UNUSED,
                                      SPVLINK_STRIP_NONSEMANTIC, SPVLINK_FAST_MATH,
                                      SPVLINK_PRUNE_BINDINGS,    SPVLINK_FIX_SPEC_DEFAULTS};
    struct fuzz_input input;
    fuzz_split(&input, data, size);
    spvlink_options options = {.struct_size = sizeof options,
                               .flags = SPVLINK_OPTIMIZE | SPVLINK_LEGALIZE_HLSL};
    for (size_t i = 0; i < sizeof extras / sizeof *extras; i++)
        options.flags ^= (input.settings >> i * 3 & 7) == 1 ? extras[i] : 0;
    for (size_t i = 0; i < input.stage_count; i++) {
        spvlink_stage module = input.stages[i];
        module.entry = NULL;
        spvlink_result *result = NULL;
        spvlink_status status = spvlink_optimize(&module, &options, &result);
        fuzz_consume(status, result);
    }
    fuzz_release(&input);
    return 0;
}
