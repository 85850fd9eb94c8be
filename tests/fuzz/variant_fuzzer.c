/* A prepared link, and two variants of it. */
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzz_input input;
    fuzz_split(&input, data, size);
    const spvlink_options once = {.struct_size = sizeof once,
                                  .flags = SPVLINK_PREPARE | SPVLINK_OPTIMIZE};
    spvlink_result *prepared = NULL;
    const spvlink_status status = spvlink_link(input.stages, input.stage_count, &once, &prepared);
    for (int i = 0; status == SPVLINK_OK && i < 2; i++) {
        spvlink_options options = input.options;
        options.flags &= SPVLINK_KNOWN_TARGETS | SPVLINK_ALPHA_TO_COVERAGE;
        options.flags |= i ? SPVLINK_FIX_SPEC_DEFAULTS : 0;
        options.keep_count = 0;
        options.spec_count = i ? options.spec_count : 2;
        spvlink_result *variant = NULL;
        const spvlink_status outcome = spvlink_specialize(prepared, &options, &variant);
        fuzz_consume(outcome, variant);
    }
    fuzz_consume(status, prepared);
    fuzz_release(&input);
    return 0;
}
