/* Runs suites, and owns what a test allocates. */
#include "support.h"

#include <stdlib.h>

enum { TIMEOUT_SECONDS = 120, MESSAGE_BYTES = 1 << 16 };

struct owned {
    struct owned *next;
    spvlink_result *result;
    max_align_t data[];
};

/* Newest first; from `owned_by_suite` on, it was allocated before the tests began. */
static struct owned *owned_by_test, *owned_by_suite;

void *test_allocate(size_t size)
{
    struct owned *owned = calloc(1, sizeof *owned + size);
    if (!owned)
        abort();
    owned->next = owned_by_test;
    owned_by_test = owned;
    return owned->data;
}

void destroy_with_test(spvlink_result *result)
{
    test_allocate(0);
    owned_by_test->result = result;
}

static void end_test(void)
{
    while (owned_by_test != owned_by_suite) {
        struct owned *owned = owned_by_test;
        owned_by_test = owned->next;
        spvlink_result_destroy(owned->result);
        free(owned);
    }
}

int run_suite(Suite *suite)
{
    prepare_compiler();
    owned_by_suite = owned_by_test;
    check_set_max_msg_size(MESSAGE_BYTES);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_tests(const char *name, const TTest *const *tests, size_t count)
{
    Suite *suite = suite_create(name);
    for (size_t i = 0; i < count; i++)
        tcase_add_test(add_case(suite, tests[i]->name), tests[i]);
    return run_suite(suite);
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *test_case = tcase_create(name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(test_case, NULL, end_test);
    suite_add_tcase(suite, test_case);
    return test_case;
}

uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525U + 1013904223U;
    return *state >> 10;
}
