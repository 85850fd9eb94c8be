/* "sharing": "split". Each pipeline is linked alone, and a module is named after its bytes, so
 * equal ones are stored once whichever thread comes first. */
#include "sharing.h"

#include <stdlib.h>

static void split_pipeline(void *user, size_t index)
{
    struct build *build = user;
    struct pipeline *pipeline = &build->manifest.pipelines[index].pipeline;
    if (!build->manifest.pipelines[index].splits || build->manifest.pipelines[index].is_reused)
        return;
    struct linkage linkage = {.pipelines = &pipeline,
                              .pipeline_count = 1,
                              .flags =
                                  SPVLINK_DESCRIBE | SPVLINK_CANONICAL_IDS | SPVLINK_COMPACT_IDS,
                              .trusts_inputs = true};
    char *names[STAGE_KIND_COUNT] = {NULL};

    bool ok = !pipeline->messages.failed && !outputs_have_failed(&build->outputs) &&
              linkage_run(&linkage, &pipeline->messages) && build_verify(build, &linkage, 0);
    for (size_t i = 0; ok && i < pipeline->stage_count; i++) {
        spvlink_stage linked = linkage_output(&linkage, i);
        char digest[DIGEST_SIZE];
        words_digest(linked.words, linked.word_count, digest);
        names[i] = format("%s.%s.spv", digest, spvlink_stage_name(pipeline->entries[i]->kind));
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
    size_t count = manifest_count_sharing(&build->manifest, true);
    progress_start(&build->progress, "linking", count, build->arguments->quiet || build->to_draw);
    manifest_for_each_pipeline(&build->manifest, split_pipeline, build);
    progress_finish(&build->progress);
}
