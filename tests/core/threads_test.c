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

int main(void)
{
    return run_tests("threads", &threads_get_the_same_bytes_as_one, 1);
}
