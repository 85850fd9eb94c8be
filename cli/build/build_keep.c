/* "sharing": "keep". Bad pipelines are found one by one and dropped. The rest fall into groups that
 * are connected through shared stages; each group is linked as one set. */
#include "sharing.h"

#include "cli/base/map.h"
#include "cli/base/paths.h"
#include "cli/files/outputs.h"
#include "groups.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The length, with its last slash, of the deepest folder that holds the manifest and all inputs. */
static size_t common_folder_length(const struct manifest *manifest)
{
    char *inside = path_join(manifest->folder, MANIFEST_NAME), *base = path_normalize(inside);
    size_t length = (size_t)(path_name(base) - base);
    for (size_t i = 0; i < manifest->module_count; i++) {
        while (length &&
               (base[length - 1] != '/' || strncmp(base, manifest->places[i], length) != 0))
            length--;
    }
    free(base);
    free(inside);
    return length;
}

/* Inputs on several drives have no folder in common, and a drive's letter becomes one. */
static char *relative_place(const char *place, size_t common_length)
{
    if (common_length)
        return copy_string(place + common_length);
    return place[0] && place[1] == ':' ? format("%c%s", place[0], place + 2)
                                       : copy_string(place + strspn(place, "/"));
}

/* "<stem>.<STAGE>.spv", with the entry's name, and then a number, where that is not enough. */
static char *name_entry(const struct entry *entry, const char *path, bool is_alone,
                        struct map *taken)
{
    const char *stage = spvlink_stage_name(entry->kind);
    char *stem = path_stem(path), *label = format("%.100s", entry->name ? entry->name : "all"),
         *name = NULL;
    for (char *at = label; *at; at++) {
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
    }
    for (unsigned attempt = is_alone ? 0 : 1; !name || !map_add(taken, name); attempt++) {
        free(name);
        if (attempt < 2)
            name = format("%s.%s%s%s.spv", stem, stage, attempt ? "." : "", attempt ? label : "");
        else
            name = format("%s.%s.%s.%u.spv", stem, stage, label, attempt);
    }
    free(label);
    free(stem);
    return name;
}

/* Names the entries of a module whose `number` is set: in the first round if it has one such, and
 * in the second, when all plain names are taken, if it has several. */
static void name_entries(struct module *module, const char *path, bool is_first_round,
                         struct map *taken)
{
    struct entry *whole = module_whole(module);
    size_t used = whole->number, of_kind[STAGE_KIND_COUNT] = {0};
    if (whole->number && is_first_round && map_add(taken, path))
        whole->output = copy_string(path);
    else if (whole->number && !whole->output && !is_first_round)
        whole->output = name_entry(whole, path, true, taken);
    for (size_t i = 0; i < module->entry_count; i++) {
        used += module->entries[i].number;
        of_kind[module->entries[i].kind] += module->entries[i].number;
    }
    for (size_t i = 0; i < module->entry_count; i++) {
        struct entry *entry = &module->entries[i];
        if (!entry->number || entry->output)
            continue;
        if (!is_first_round)
            entry->output = name_entry(entry, path, of_kind[entry->kind] == 1, taken);
        else if (used == 1 && map_add(taken, path))
            entry->output = copy_string(path);
    }
}

void name_outputs(struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        const struct pipeline *pipeline = &manifest->pipelines[i].pipeline;
        for (size_t j = 0; j < pipeline->stage_count && !manifest->pipelines[i].splits; j++)
            pipeline->entries[j]->number = 1;
    }
    size_t common_length = common_folder_length(manifest);
    struct map taken = {0};
    map_add(&taken, MANIFEST_NAME);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < manifest->module_count; i++) {
            char *path = relative_place(manifest->places[i], common_length);
            if (manifest->modules[i]->entries)
                name_entries(manifest->modules[i], path, round == 0, &taken);
            free(path);
        }
    }
    map_clear(&taken);
}

/* Tries a pipeline on its own; its messages say how that went. */
static void try_alone(struct pipeline *pipeline, uint32_t flags)
{
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = flags, .trusts_inputs = true};
    linkage_run(&linkage, &pipeline->messages);
    linkage_close(&linkage);
}

static void screen_pipeline(void *user, size_t index)
{
    struct build *build = user;
    struct pipeline *pipeline = &build->manifest.pipelines[index].pipeline;
    if (build->manifest.pipelines[index].splits || build->manifest.pipelines[index].is_reused)
        return;
    for (size_t i = 0; i < pipeline->stage_count; i++)
        build_check_name(pipeline, pipeline->entries[i]->output);
    if (!pipeline->messages.failed)
        try_alone(pipeline, SPVLINK_MATCH_ONLY);
    progress_advance(&build->progress, 1);
}

struct grouping {
    struct build *build;
    struct groups groups;
    bool *is_large; /* by group */
};

static void finish_group(struct build *build, const struct linkage *linkage)
{
    for (size_t i = 0; i < linkage->pipeline_count; i++) {
        const struct pipeline *pipeline = linkage->pipelines[i];
        char *names[STAGE_KIND_COUNT];
        for (size_t j = 0; j < pipeline->stage_count; j++)
            names[j] = pipeline->entries[j]->output;
        if (build_verify(build, linkage, i))
            build_record(build, linkage, i, names);
    }
}

/* Finds what only a whole link shows, such as a value that does not fit its constant. */
static bool drop_bad_pipelines(struct group *group)
{
    size_t good = 0, before = group->count;
    for (size_t i = 0; i < before; i++) {
        try_alone(group->pipelines[i], 0);
        if (!group->pipelines[i]->messages.failed)
            group->pipelines[good++] = group->pipelines[i];
    }
    group->count = good;
    return good < before;
}

/* The group's first error fails each of its pipelines; the rest is said once. */
static void share_messages(const struct group *group, const struct messages *messages)
{
    size_t receivers = group->count;
    for (size_t i = 0; i < messages->count && group->count; i++) {
        const struct message *message = &messages->items[i];
        bool is_error = message->severity == SEVERITY_ERROR;
        for (size_t j = 0; j < (is_error ? receivers : 1); j++)
            messages_add(&group->pipelines[j]->messages, message->severity, message->place, "%s",
                         message->text);
        receivers = is_error ? 1 : receivers;
    }
}

static void link_group(const struct grouping *grouping, struct group *group, unsigned threads)
{
    size_t size = group->count;
    for (bool is_settled = outputs_have_failed(&grouping->build->outputs);
         !is_settled && group->count;) {
        struct messages messages = {0};
        struct linkage linkage = {.pipelines = group->pipelines,
                                  .pipeline_count = group->count,
                                  .flags = SPVLINK_DESCRIBE,
                                  .trusts_inputs = true,
                                  .threads = threads};
        bool linked = linkage_run(&linkage, &messages);
        if (linked)
            finish_group(grouping->build, &linkage);
        linkage_close(&linkage);
        is_settled = linked || !drop_bad_pipelines(group);
        if (is_settled)
            share_messages(group, &messages);
        messages_clear(&messages);
    }
    progress_advance(&grouping->build->progress, size);
}

static void link_small_group(void *user, size_t index)
{
    const struct grouping *grouping = user;
    if (!grouping->is_large[index])
        link_group(grouping, &grouping->groups.items[index], 1);
}

static size_t words_in(const struct group *group)
{
    size_t words = 0;
    for (size_t i = 0; i < group->count; i++) {
        for (size_t j = 0; j < group->pipelines[i]->stage_count; j++)
            words += group->pipelines[i]->entries[j]->module->word_count;
    }
    return words;
}

/* Most of a group's time is validation. One that would keep the other threads waiting gets them all
 * for that. */
static void link_groups(struct grouping *grouping, unsigned threads)
{
    const struct groups *groups = &grouping->groups;
    size_t total = 0;
    for (size_t i = 0; i < groups->count; i++)
        total += words_in(&groups->items[i]);
    grouping->is_large = allocate(groups->count, sizeof *grouping->is_large);
    for (size_t i = 0; i < groups->count; i++) {
        grouping->is_large[i] =
            groups->items[i].count > threads && words_in(&groups->items[i]) > total / threads;
        if (grouping->is_large[i])
            link_group(grouping, &groups->items[i], threads);
    }
    os_parallel_for(groups->count, threads, link_small_group, grouping);
    free(grouping->is_large);
}

void build_keeping_shared(struct build *build)
{
    struct manifest *manifest = &build->manifest;
    struct grouping grouping = {.build = build};
    progress_start(&build->progress, "checking", manifest_count_sharing(manifest, false),
                   build->arguments->quiet);
    manifest_for_each_pipeline(manifest, screen_pipeline, build);
    progress_finish(&build->progress);

    grouping.groups = groups_form(manifest, false);
    build->rivalries = grouping.groups.count ? find_rivalries(manifest) : NULL;
    progress_start(&build->progress, "linking", grouping.groups.pipeline_count,
                   build->arguments->quiet || build->to_draw);
    link_groups(&grouping, manifest->threads);
    progress_finish(&build->progress);
    groups_free(&grouping.groups);
}
