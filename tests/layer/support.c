#include "support.h"

#include <stdlib.h>

static VKAPI_ATTR void *VKAPI_CALL allocate(void *user, size_t size, size_t alignment,
                                            VkSystemAllocationScope scope)
{
    struct counting_allocator *allocator = user;

    (void)alignment;
    (void)scope;
    if (allocator->until_failure-- == 0)
        return NULL;
    allocator->live++;
    return malloc(size);
}

static VKAPI_ATTR void VKAPI_CALL release(void *user, void *memory)
{
    struct counting_allocator *allocator = user;

    allocator->live -= memory != NULL;
    free(memory);
}

void counting_allocator_init(struct counting_allocator *allocator, int until_failure)
{
    *allocator = (struct counting_allocator){
        .callbacks = {.pUserData = allocator, .pfnAllocation = allocate, .pfnFree = release},
        .until_failure = until_failure};
}

int main(void)
{
    Suite *suite = suite_create("layer");
    TCase *tests = tcase_create("all");
    SRunner *runner = srunner_create(suite);

    tcase_set_timeout(tests, 0);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    srunner_run_all(runner, CK_ENV);

    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
