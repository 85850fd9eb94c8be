/* Wraps the library in the core's tests. Where SPVLINK_RECORD names a folder, each different call
 * that they make becomes a file there. */
#define _POSIX_C_SOURCE 200809L

#include "call.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <xxhash.h>

enum { LARGEST_CALL = 2 << 20 }; /* emulators are slow */

typedef spvlink_status link_function(const spvlink_stage *, size_t, const spvlink_options *,
                                     spvlink_result **);
typedef spvlink_status set_function(const spvlink_stage *, size_t, const spvlink_pipeline *, size_t,
                                    const spvlink_options *, spvlink_result **);

link_function __real_spvlink_link, __wrap_spvlink_link;
set_function __real_spvlink_link_set, __wrap_spvlink_link_set;

/* The arguments of a call that was refused for them may point anywhere. */
static spvlink_status record(spvlink_status status, struct call call)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const char *folder = getenv("SPVLINK_RECORD");
    char *data, path[4096];
    size_t size;

    if (!folder || status == SPVLINK_ERROR_ARGUMENT || status == SPVLINK_ERROR_MEMORY)
        return status;

    FILE *file = open_memstream(&data, &size);
    pthread_mutex_lock(&lock);
    call_write(file, call);
    pthread_mutex_unlock(&lock);
    fclose(file);

    snprintf(path, sizeof path, "%s/%016" PRIx64, folder, (uint64_t)XXH3_64bits(data, size));
    file = size <= LARGEST_CALL ? fopen(path, "wbx") : NULL;
    if (file && (fwrite(data, 1, size, file) != size || fclose(file) != 0))
        abort();
    free(data);
    return status;
}

spvlink_status __wrap_spvlink_link(const spvlink_stage *stages, size_t stage_count,
                                   const spvlink_options *options, spvlink_result **result)
{
    return record(__real_spvlink_link(stages, stage_count, options, result),
                  (struct call){stages, stage_count, NULL, 0, options});
}

spvlink_status __wrap_spvlink_link_set(const spvlink_stage *stages, size_t stage_count,
                                       const spvlink_pipeline *pipelines, size_t pipeline_count,
                                       const spvlink_options *options, spvlink_result **result)
{
    return record(
        __real_spvlink_link_set(stages, stage_count, pipelines, pipeline_count, options, result),
        (struct call){stages, stage_count, pipelines, pipeline_count, options});
}
