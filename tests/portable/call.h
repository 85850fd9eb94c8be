/* A call of the library as words, which any little-endian machine can read and repeat. */
#ifndef SPVLINK_TESTS_PORTABLE_CALL_H
#define SPVLINK_TESTS_PORTABLE_CALL_H

#include <spvlink/spvlink.h>

#include <stdio.h>

/* Without pipelines it is spvlink_link's. The allocator and the pass hook are left out. */
struct call {
    const spvlink_stage *stages;
    size_t stage_count;
    const spvlink_pipeline *pipelines;
    size_t pipeline_count;
    const spvlink_options *options;
};

void call_write(FILE *file, struct call call);

/* False at the file's end. The call lasts until the next one is read. */
bool call_read(FILE *file, struct call *call);

#endif
