/* The whole link and its description: as it is, and with -O or -Os. */
#include "input.h"

enum { FOR_SIZE = 1 << 16, AS_SET = 1 << 17, MOVES_WORK = 1 << 18, PORTABLE = 1 << 19 };

static spvlink_status link_input(const struct fuzz_input *input)
{
    /* As a set, the first stage also stands alone, as a depth pass. */
    static const uint32_t order[FUZZ_MAX_STAGES] = {0, 1, 2, 3, 4, 5};
    spvlink_options depth_only = input->options;
    depth_only.flags |= SPVLINK_NO_FRAGMENT;
    const spvlink_pipeline pipelines[] = {{order, input->stage_count, NULL},
                                          {order, 1, &depth_only}};

    spvlink_result *result = NULL;
    spvlink_status status =
        input->settings & AS_SET
            ? spvlink_link_set(input->stages, input->stage_count, pipelines, 2, &input->options,
                               &result)
            : spvlink_link(input->stages, input->stage_count, &input->options, &result);
    fuzz_consume(status, result);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzz_input input;
    fuzz_split(&input, data, size);
    if (link_input(&input) == SPVLINK_OK) {
        input.options.flags |= input.settings & FOR_SIZE ? SPVLINK_OPTIMIZE_SIZE : SPVLINK_OPTIMIZE;
        if (input.settings & MOVES_WORK)
            input.options.flags |= SPVLINK_SHARED_BINDINGS | SPVLINK_FAST_MATH;
        if (input.settings & PORTABLE)
            input.options.flags |= SPVLINK_PORTABLE;
        link_input(&input);
    }
    fuzz_release(&input);
    return 0;
}
