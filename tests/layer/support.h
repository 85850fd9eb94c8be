/* What the Check programs of this folder share. */
#ifndef SPVLINK_TESTS_LAYER_SUPPORT_H
#define SPVLINK_TESTS_LAYER_SUPPORT_H

#include "headless.h"
#include "shader_files.h"
#include "vulkan/chain.h"

#include <check.h>

/* Each program defines this; support.c runs it. */
void add_tests(TCase *tests);

/* Refuses the allocation that comes when `until_failure` is 0; never, if it starts below that. */
struct counting_allocator {
    VkAllocationCallbacks callbacks;
    int live, until_failure;
};

void counting_allocator_init(struct counting_allocator *allocator, int until_failure);

#endif
