/* Fails every allocation of every entry point in turn, on the whole corpus. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

struct ledger {
    size_t requests, outstanding, failing_request;
};

static void *allocate(void *user, size_t size)
{
    struct ledger *ledger = user;
    if (++ledger->requests == ledger->failing_request)
        return NULL;
    ledger->outstanding++;
    void *memory = malloc(size);
    return memory ? memset(memory, 0xA5, size) : NULL;
}

static void release(void *user, void *memory)
{
    struct ledger *ledger = user;
    ledger->outstanding -= memory != NULL;
    free(memory);
}

typedef spvlink_status call(const struct pipeline *, const spvlink_options *, spvlink_result **);

static spvlink_status call_link(const struct pipeline *pipeline, const spvlink_options *options,
                                spvlink_result **result)
{
    return spvlink_link(pipeline->stages, pipeline->count, options, result);
}

static spvlink_status call_link_set(const struct pipeline *pipeline, const spvlink_options *options,
                                    spvlink_result **result)
{
    static const uint32_t all[MAX_STAGES] = {0, 1, 2, 3, 4};
    const spvlink_pipeline twice[] = {{all, pipeline->count, NULL}, {all, pipeline->count, NULL}};
    return spvlink_link_set(pipeline->stages, pipeline->count, twice, 2, options, result);
}

static spvlink_status call_eliminate(const struct pipeline *pipeline,
                                     const spvlink_options *options, spvlink_result **result)
{
    const spvlink_consumer consumer = {sizeof consumer, .kind = SPVLINK_STAGE_FRAGMENT};
    return spvlink_eliminate(&pipeline->stages[pipeline->count - 1], &consumer, options, result);
}

static spvlink_status call_why(const struct pipeline *pipeline, const spvlink_options *options,
                               spvlink_result **result)
{
    return spvlink_why(pipeline->stages, pipeline->count, options, SPVLINK_STAGE_FRAGMENT, 0,
                       result);
}

static spvlink_status call_specialize(const struct pipeline *pipeline,
                                      const spvlink_options *options, spvlink_result **result)
{
    spvlink_options once = *options;
    const spvlink_options variant = {.flags = SPVLINK_FIX_SPEC_DEFAULTS,
                                     .allocator = options->allocator};
    spvlink_result *prepared = NULL;
    once.flags |= SPVLINK_PREPARE;
    spvlink_status status = call_link(pipeline, &once, &prepared);
    if (status == SPVLINK_OK)
        status = spvlink_specialize(prepared, &variant, result);
    spvlink_result_destroy(prepared);
    return status;
}

static spvlink_status call_optimize(const struct pipeline *pipeline, const spvlink_options *options,
                                    spvlink_result **result)
{
    return spvlink_optimize(&(spvlink_stage){.words = pipeline->stages->words,
                                             .word_count = pipeline->stages->word_count},
                            options, result);
}

static void assert_same_modules(const spvlink_result *a, const spvlink_result *b)
{
    size_t word_count = 0;
    for (size_t i = 0; spvlink_result_words(a, i, &word_count); i++)
        ck_assert(same_words(result_module(a, i), result_module(b, i)));
}

static void fail_each_allocation(call *function, const struct pipeline *pipeline, uint32_t flags)
{
    spvlink_options options = options_with(flags);
    spvlink_result *reference = NULL;
    spvlink_status usual = function(pipeline, &options, &reference);
    destroy_with_test(reference);

    for (size_t failing = 1;; failing++) {
        struct ledger ledger = {.failing_request = failing};
        options.allocator = &(spvlink_allocator){allocate, release, &ledger};
        spvlink_result *result = NULL;
        spvlink_status status = function(pipeline, &options, &result);
        bool failed = ledger.requests >= failing;
        ck_assert_msg(status == (failed ? SPVLINK_ERROR_MEMORY : usual),
                      "%s: status %d when allocation %zu fails", pipeline->name, status, failing);
        ck_assert_ptr_nonnull(spvlink_result_message(result));
        if (!failed)
            assert_same_modules(reference, result);
        spvlink_result_destroy(result);
        ck_assert_uint_eq(ledger.outstanding, 0);
        if (!failed) {
            ck_assert_uint_gt(ledger.requests, 0);
            return;
        }
    }
}

static void fail_on_corpus(call *function)
{
    size_t count = 0;
    const struct pipeline *pipelines = corpus_pipelines(&count);
    for (size_t i = 0; i < count; i++) {
        fail_each_allocation(function, &pipelines[i], 0);
        fail_each_allocation(function, &pipelines[i], SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE);
        fail_each_allocation(function, &pipelines[i], SPVLINK_OPTIMIZE_SIZE | SPVLINK_CHECK_PASSES);
    }
}

START_TEST(link_runs_out_of_memory)
{
    fail_on_corpus(call_link);
}
END_TEST

START_TEST(link_set_runs_out_of_memory)
{
    fail_on_corpus(call_link_set);
}
END_TEST

START_TEST(eliminate_runs_out_of_memory)
{
    fail_on_corpus(call_eliminate);
}
END_TEST

START_TEST(why_runs_out_of_memory)
{
    fail_on_corpus(call_why);
}
END_TEST

START_TEST(specialize_runs_out_of_memory)
{
    fail_on_corpus(call_specialize);
}
END_TEST

START_TEST(optimize_runs_out_of_memory)
{
    fail_on_corpus(call_optimize);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {link_runs_out_of_memory,       link_set_runs_out_of_memory,
                            eliminate_runs_out_of_memory,  why_runs_out_of_memory,
                            specialize_runs_out_of_memory, optimize_runs_out_of_memory};
    return run_tests("allocation", tests, COUNT_OF(tests));
}
