/* Links the same words from several threads at once; most telling under ThreadSanitizer. */
#include "support/support.h"

#include <pthread.h>

enum { THREAD_COUNT = 4, FLAGS = SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE };

struct worker {
    pthread_t thread;
    const struct pipeline *pipelines;
    size_t count;
    spvlink_result **results;
};

static void *link_all(void *argument)
{
    const struct worker *worker = argument;
    spvlink_options options = options_with(FLAGS);
    for (size_t i = 0; i < worker->count; i++) {
        const struct pipeline *pipeline = &worker->pipelines[i];
        spvlink_link(pipeline->stages, pipeline->count, &options, &worker->results[i]);
    }
    return NULL;
}

START_TEST(threads_get_the_same_bytes_as_one)
{
    size_t count = 0;
    const struct pipeline *pipelines = corpus_pipelines(&count);
    struct worker workers[THREAD_COUNT];
    for (size_t t = 0; t < THREAD_COUNT; t++) {
        workers[t] = (struct worker){.pipelines = pipelines,
                                     .count = count,
                                     .results = test_allocate(count * sizeof(spvlink_result *))};
        ck_assert_int_eq(pthread_create(&workers[t].thread, NULL, link_all, &workers[t]), 0);
    }
    for (size_t t = 0; t < THREAD_COUNT; t++)
        pthread_join(workers[t].thread, NULL);

    for (size_t i = 0; i < count; i++) {
        const spvlink_result *alone =
            link_stages(pipelines[i].stages, pipelines[i].count, options_with(FLAGS));
        for (size_t t = 0; t < THREAD_COUNT; t++) {
            destroy_with_test(workers[t].results[i]);
            for (size_t k = 0; k < pipelines[i].count; k++)
                ck_assert(
                    same_words(result_module(alone, k), result_module(workers[t].results[i], k)));
        }
    }
}
END_TEST

enum { VARIANT_COUNT = 256 };

struct specializer {
    pthread_t thread;
    const spvlink_result *prepared;
    spvlink_result *results[VARIANT_COUNT];
};

static void *specialize_all(void *argument)
{
    struct specializer *worker = argument;
    for (uint32_t i = 0; i < VARIANT_COUNT; i++) {
        const spvlink_spec specs[] = {{.id = 0, .as.bits = i % 2}, {.id = 1, .as.bits = i / 2}};
        const spvlink_options options = {.specs = specs, .spec_count = COUNT_OF(specs)};
        spvlink_specialize(worker->prepared, &options, &worker->results[i]);
    }
    return NULL;
}

START_TEST(threads_share_one_prepared_result)
{
    const spvlink_stage stages[] = {
        vertex_stage("L(0) in vec4 p; L(0) out vec4 v; void main() { v = sinh(p); }"),
        fragment_stage("layout(constant_id=0) const bool ON = true;"
                       "layout(constant_id=1) const int N = 1; L(0) in vec4 v; L(0) out vec4 color;"
                       "void main() { color = vec4(N); if (ON) color += tan(v); }")};
    const spvlink_result *prepared =
        link_stages(stages, 2, options_with(SPVLINK_OPTIMIZE | SPVLINK_PREPARE));
    struct specializer *workers = test_allocate((THREAD_COUNT + 1) * sizeof *workers);
    for (size_t t = 0; t < THREAD_COUNT; t++) {
        workers[t].prepared = prepared;
        ck_assert_int_eq(pthread_create(&workers[t].thread, NULL, specialize_all, &workers[t]), 0);
    }
    for (size_t t = 0; t < THREAD_COUNT; t++)
        pthread_join(workers[t].thread, NULL);

    struct specializer *alone = &workers[THREAD_COUNT];
    alone->prepared = prepared;
    specialize_all(alone);
    for (size_t t = 0; t <= THREAD_COUNT; t++) {
        for (size_t i = 0; i < VARIANT_COUNT; i++) {
            destroy_with_test(workers[t].results[i]);
            for (size_t k = 0; k < 2; k++)
                ck_assert(same_words(result_module(alone->results[i], k),
                                     result_module(workers[t].results[i], k)));
        }
    }
    assert_lacks(result_module(alone->results[0], 0), "Sinh");
    assert_holds(result_module(alone->results[1], 0), "Sinh");
}
END_TEST

int main(void)
{
    const TTest *tests[] = {threads_get_the_same_bytes_as_one, threads_share_one_prepared_result};
    return run_tests("threads", tests, COUNT_OF(tests));
}
