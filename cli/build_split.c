/* "sharing": "split". Each pipeline is linked alone, and a module is named after its bytes, so
 * equal ones are stored once whichever thread comes first. */
#include "build.h"
#include "map.h"
#include "outputs.h"

#include <stdlib.h>

struct splitting {
    struct build *build;
    json_t *stored; /* under the build's lock */
};

static bool store(struct splitting *splitting, const char *name, spvlink_stage stage,
                  struct messages *messages)
{
    struct build *build = splitting->build;
    size_t size = stage.word_count * sizeof *stage.words;
    os_lock(build->lock);
    bool is_stored = json_object_get(splitting->stored, name);
    os_unlock(build->lock);
    if (is_stored)
        return true;

    struct outputs outputs = {.skips_unchanged = true};
    outputs_add(&outputs, build->arguments->output, name, stage.words, size);
    if (!outputs_commit(&outputs, messages))
        return false;

    os_lock(build->lock);
    if (map_add(splitting->stored, name)) {
        build->module_count++;
        build->byte_count += size;
    }
    if (outputs.written && json_is_true(json_object_get(splitting->stored, name))) {
        map_put(splitting->stored, name, json_false()); /* counted as written */
        build->written_count++;
    }
    os_unlock(build->lock);
    return true;
}

static void split_pipeline(void *user, size_t index)
{
    struct splitting *splitting = user;
    struct build *build = splitting->build;
    struct pipeline *pipeline = &build->manifest.pipelines[index].pipeline;
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = SPVLINK_DESCRIBE};
    char *names[STAGE_KIND_COUNT] = {NULL};

    bool ok = !pipeline->messages.failed && linkage_run(&linkage, &pipeline->messages) &&
              linkage_verify(&linkage, 0, build->arguments) == EXIT_DONE;
    for (size_t i = 0; ok && i < pipeline->stage_count; i++) {
        spvlink_stage linked = linkage_output(&linkage, i);
        char digest[DIGEST_SIZE];
        words_digest(linked.words, linked.word_count, digest);
        names[i] = format("%s.%s.spv", digest, spvlink_stage_name(linked.kind));
        ok = store(splitting, names[i], linked, &pipeline->messages);
    }
    if (ok)
        build_record(build, &linkage, 0, names);

    for (size_t i = 0; i < pipeline->stage_count; i++)
        free(names[i]);
    linkage_close(&linkage);
    progress_advance(&build->progress, 1);
}

void build_split(struct build *build)
{
    struct splitting splitting = {build, map_create()};
    size_t count = build->manifest.pipeline_count;
    progress_start(&build->progress, "linking", count, build->arguments->quiet);
    manifest_for_each_pipeline(&build->manifest, split_pipeline, &splitting);
    progress_finish(&build->progress);
    json_decref(splitting.stored);
}
