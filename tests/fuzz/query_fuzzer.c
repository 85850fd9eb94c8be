/* spvlink_why on the pipeline, and spvlink_eliminate on its first stage. */
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzz_input input;
    fuzz_split(&input, data, size);
    uint32_t location = input.settings >> 16 & 3;
    spvlink_result *result = NULL;
    spvlink_status status = SPVLINK_OK;
    for (spvlink_stage_kind kind = SPVLINK_STAGE_VERTEX;
         kind <= SPVLINK_STAGE_FRAGMENT && status != SPVLINK_ERROR_MODULE; kind++) {
        status =
            spvlink_why(input.stages, input.stage_count, &input.options, kind, location, &result);
        fuzz_consume(status, result);
    }

    const spvlink_consumer_location needed = {location, .live = 0x5, .declared = 0x7};
    const spvlink_consumer consumer = {sizeof consumer, SPVLINK_STAGE_FRAGMENT,
                                       .locations = &needed, .location_count = 1};
    status = spvlink_eliminate(input.stages, &consumer, &input.options, &result);
    fuzz_consume(status, result);
    fuzz_release(&input);
    return 0;
}
