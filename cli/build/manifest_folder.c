/* Pairs the modules under a folder by stem: the path, less ".spv" and the word for the stage. */
#include "sources.h"

#include "cli/base/paths.h"
#include "cli/present/present.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FOLDER_DEPTH_LIMIT = 64 };

/* Longer words come first. */
static const char *const stage_words[STAGE_KIND_COUNT][8] = {
    [SPVLINK_STAGE_VERTEX] = {"vertex", "vert", "vsh", "vs"},
    [SPVLINK_STAGE_TESS_CONTROL] = {"hull", "tesc", "tcs", "hs"},
    [SPVLINK_STAGE_TESS_EVALUATION] = {"domain", "tese", "tes", "ds"},
    [SPVLINK_STAGE_GEOMETRY] = {"geometry", "geom", "gs"},
    [SPVLINK_STAGE_TASK] = {"task", "as", "ts"},
    [SPVLINK_STAGE_MESH] = {"mesh", "ms"},
    [SPVLINK_STAGE_FRAGMENT] = {"fragment", "pixel", "frag", "fsh", "fs", "ps"},
};

static void add_name(void *names, const char *name)
{
    map_add(names, name);
}

static bool starts_with_any_case(const char *text, const char *lower_word)
{
    while (*lower_word && tolower((unsigned char)*text) == *lower_word)
        text++, lower_word++;
    return !*lower_word;
}

struct search {
    struct manifest *manifest;
    struct messages *messages;
    bool needs_match; /* stages that do not fit each other are not paired */
    struct os_file output;
    char **files; /* relative, in the order of the manifest's modules */
};

static bool is_output(const struct search *search, struct os_file folder)
{
    return search->output.kind == OS_FOLDER && folder.volume == search->output.volume &&
           folder.index == search->output.index;
}

static void search_folder(struct search *search, const char *relative, unsigned depth)
{
    struct manifest *manifest = search->manifest;
    struct map names = {0};
    char *folder =
        *relative ? path_join(manifest->folder, relative) : copy_string(manifest->folder);
    manifest->searched = with_room(manifest->searched, manifest->searched_count, sizeof folder);
    manifest->searched[manifest->searched_count++] = folder;
    int error = os_list_folder(folder, add_name, &names);
    if (error)
        fail(search->messages, "%s: cannot list it: %s", folder, strerror(error));
    else if (depth > FOLDER_DEPTH_LIMIT)
        fail(search->messages, "%s: deeper than the limit of %d folders", folder,
             FOLDER_DEPTH_LIMIT);

    const char **sorted = map_sorted_keys(&names);
    for (size_t i = 0; i < map_count(&names); i++) {
        const char *name = sorted[i], *extension = strrchr(name, '.');
        char *path = path_join(folder, name), *inner = path_join(relative, name);
        struct os_file file = os_inspect(path);
        if (name[0] == '.' || search->messages->failed) {
            /* Hidden files belong to other tools. */
        } else if (file.kind == OS_FOLDER) {
            if (!file.is_link && !is_output(search, file))
                search_folder(search, inner, depth + 1);
        } else if (file.kind != OS_DEVICE && extension && starts_with_any_case(extension, ".spv") &&
                   !extension[strlen(".spv")]) {
            search->files = with_room(search->files, manifest->module_count, sizeof inner);
            search->files[manifest->module_count] = copy_string(inner);
            manifest_module(manifest, inner);
        }
        free(inner);
        free(path);
    }
    free(sorted);
    map_clear(&names);
}

static bool is_separator(char character)
{
    return character == '.' || character == '_' || character == '-' || character == ' ';
}

/* Whether a word can begin or end between two characters, as in "sky.vert" or "skyVS". */
static bool is_word_edge(const char *name, const char *at)
{
    return at == name || !*at || is_separator(*at) || is_separator(at[-1]) ||
           (isupper((unsigned char)*at) &&
            (!isupper((unsigned char)at[-1]) || islower((unsigned char)at[1])));
}

/* The last such word in the name; an upper-case one may also follow capitals, as in "FXAAPS". */
static char *find_word(char *name, const char *word)
{
    size_t length = strlen(word);
    for (char *at = name + strlen(name); at-- > name;) {
        if (starts_with_any_case(at, word) && is_word_edge(name, at + length) &&
            (is_word_edge(name, at) || (isupper((unsigned char)*at) && !at[length])))
            return at;
    }
    return NULL;
}

static char *stem_of(const char *path, spvlink_stage_kind kind)
{
    char *stem = path_stem(path), *name = stem + (path_name(stem) - stem), *start = NULL,
         *end = NULL;
    for (const char *const *word = stage_words[kind]; *word; word++) {
        char *found = find_word(name, *word);
        if (found && (!start || found > start)) {
            start = found;
            end = found + strlen(*word);
        }
    }
    if (!start)
        return stem;
    if (start > name && is_separator(start[-1]))
        start--;
    else if (start == name && is_separator(*end))
        end++;
    memmove(start, end, strlen(end) + 1);
    if (!*name && name > stem)
        name[-1] = 0; /* "sky/vert.spv" is named after its folder */
    return stem;
}

/* A group is the indices of the modules that have one stem. */
static size_t member(const struct map_item *group, size_t index)
{
    return ((const size_t *)group->value)[index];
}

static bool has_graphics(const struct module *module)
{
    for (size_t i = 0; i < module->entry_count; i++) {
        if (is_graphics(module->entries[i].kind))
            return true;
    }
    return false;
}

/* Why the modules of one stem are no pipeline, or NULL. Otherwise `entries` are its stages. */
static const char *why_unpaired(const struct manifest *manifest, const struct map_item *group,
                                struct entry **entries, size_t *count)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < group->number; i++) {
        const struct module *module = manifest->modules[member(group, i)];
        for (struct entry *entry = module->entries; entry < module_whole(module); entry++) {
            if (!is_graphics(entry->kind))
                continue;
            if (kinds >> entry->kind & 1)
                return "its stem has two stages of one kind";
            kinds |= 1U << entry->kind;
            entries[(*count)++] = entry;
        }
    }
    if (!(kinds & (1U << SPVLINK_STAGE_VERTEX | 1U << SPVLINK_STAGE_MESH)))
        return "no vertex or mesh stage has its stem";
    return kinds >> SPVLINK_STAGE_FRAGMENT ? NULL : "no fragment stage has its stem";
}

/* Names are only a guess. Any other fault is left for the link to report. */
static bool fit_together(struct search *search, struct entry *const *entries, size_t count)
{
    const spvlink_options options = {.struct_size = sizeof options, .flags = SPVLINK_MATCH_ONLY};
    struct stages stages;
    spvlink_result *result = NULL;
    spvlink_status status = stages_open(&stages, entries, count, search->messages)
                                ? spvlink_link(stages.items, count, &options, &result)
                                : SPVLINK_OK;
    bool fit = status != SPVLINK_ERROR_MISMATCH && status != SPVLINK_ERROR_PIPELINE;
    if (!fit)
        messages_add(search->messages, SEVERITY_WARNING, NULL,
                     "%s\nThese stages are not paired, and each is optimized alone.",
                     spvlink_result_message(result));
    spvlink_result_destroy(result);
    stages_close(&stages);
    return fit;
}

static void add_lone(struct search *search, size_t index, const char *reason, FILE *log)
{
    struct listed_pipeline *listed =
        manifest_add_pipeline(search->manifest, copy_string(search->files[index]), 0);
    listed->pipeline.is_lone = true;
    pipeline_add_input(&listed->pipeline,
                       (struct input){.module = search->manifest->modules[index]});
    if (log && reason)
        say(log, "alone %s: %s\n", listed->name, reason);
}

/* The entry points that share a file with a pipeline's stages, but are no part of it. */
static void add_other_entries(struct search *search, size_t index)
{
    struct module *module = search->manifest->modules[index];
    for (const struct entry *entry = module->entries; entry < module_whole(module); entry++) {
        if (is_graphics(entry->kind))
            continue;
        char *name =
            format("%s:%s=%s", search->files[index], spvlink_stage_name(entry->kind), entry->name);
        pipeline_add_input(&manifest_add_pipeline(search->manifest, name, 0)->pipeline,
                           (struct input){.module = module,
                                          .kind = entry->kind,
                                          .entry = copy_string(entry->name)});
    }
}

static struct map group_by_stem(struct search *search)
{
    struct map groups = {0};
    for (size_t i = 0; i < search->manifest->module_count; i++) {
        struct module *module = search->manifest->modules[i];
        if (module->error || !has_graphics(module)) {
            add_lone(search, i, NULL, NULL); /* a bad one fails, and stops no other */
        } else {
            spvlink_stage_kind kind =
                module->entry_count == 1 ? module->entries[0].kind : SPVLINK_STAGE_ANY;
            char *stem = stem_of(search->files[i], kind);
            struct map_item *group = map_item(&groups, stem);
            size_t *members = group->value = with_room(group->value, group->number, sizeof i);
            members[group->number++] = i;
            free(stem);
        }
    }
    return groups;
}

static void add_pipeline(struct search *search, const struct map_item *group, FILE *log)
{
    struct listed_pipeline *listed =
        manifest_add_pipeline(search->manifest, copy_string(*group->key ? group->key : "."), 0);
    struct text files = {0};
    for (size_t i = 0; i < group->number; i++) {
        size_t index = member(group, i);
        pipeline_add_input(&listed->pipeline,
                           (struct input){.module = search->manifest->modules[index]});
        text_add(&files, "%s%s", i ? " + " : "", search->files[index]);
    }
    if (log)
        say(log, "paired %s: %s\n", listed->name, files.data);
    free(files.data);
    for (size_t i = 0; i < group->number; i++)
        add_other_entries(search, member(group, i));
}

static void pair_modules(struct search *search, FILE *log)
{
    struct map groups = group_by_stem(search);
    bool has_pairs = false, has_leftovers = false;
    map_for_each (group, &groups) {
        struct entry *entries[STAGE_KIND_COUNT];
        size_t count = 0;
        const char *reason = why_unpaired(search->manifest, group, entries, &count);
        if (!reason && search->needs_match && !fit_together(search, entries, count))
            reason = "the stages of its stem do not fit each other";
        if (!reason)
            add_pipeline(search, group, log);
        *(reason ? &has_leftovers : &has_pairs) = true;
        for (size_t i = 0; reason && i < group->number; i++)
            add_lone(search, member(group, i), reason, log);
    }
    map_clear(&groups);
    if (!search->manifest->pipeline_count) {
        fail(search->messages, "%s: it holds no .spv files", search->manifest->folder);
    } else if (has_pairs && has_leftovers) {
        messages_add(search->messages, SEVERITY_NOTE, NULL,
                     "linked stages work only with each other; if an unpaired stage is used with a "
                     "paired one, list the pipelines in a manifest");
    }
}

bool manifest_pair_folder(struct manifest *manifest, const struct arguments *arguments,
                          struct messages *messages)
{
    struct search search = {.manifest = manifest,
                            .messages = messages,
                            .needs_match = arguments->command != FOR_CHECK &&
                                           !(arguments->settings.flags & SETTING_STRICT)};
    if (arguments->output) {
        char *place = path_resolve(arguments->output);
        search.output = os_inspect(place);
        free(place);
    }
    if (is_output(&search, os_inspect(manifest->folder))) {
        return fail(
            messages,
            "%s: the results would overwrite the inputs in %s, or hide them behind a " MANIFEST_NAME
            "; choose another place",
            arguments->output, manifest->folder);
    }
    search_folder(&search, "", 0);
    if (!messages->failed) {
        manifest_load_modules(manifest);
        pair_modules(&search, arguments->quiet ? NULL : summary_stream(arguments));
    }
    for (size_t i = 0; i < manifest->module_count; i++)
        free(search.files[i]);
    free(search.files);
    return !messages->failed;
}
