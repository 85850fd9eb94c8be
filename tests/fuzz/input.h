/* A fuzzer's input is modules laid end to end. Up to three bytes after the last
 * whole word choose the options, so a pipeline's files, joined, are a seed. */
#ifndef SPVLINK_FUZZ_INPUT_H
#define SPVLINK_FUZZ_INPUT_H

#include <spvlink/describe.h>

enum { FUZZ_MAX_STAGES = 6 };

struct fuzz_input {
    spvlink_stage stages[FUZZ_MAX_STAGES];
    size_t stage_count;
    uint32_t settings;
    spvlink_options options;
};

/* Gives each module a block of its own, so that reading past one is caught. */
void fuzz_split(struct fuzz_input *input, const uint8_t *data, size_t size);
void fuzz_release(struct fuzz_input *input);

/* Reads all that a result offers, aborts if it contradicts `status`, and destroys it. */
void fuzz_consume(spvlink_status status, spvlink_result *result);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
