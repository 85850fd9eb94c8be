/* spvlink check: links each pipeline alone, writes nothing, and says what was wrong or wasted. */
#include "cli/build/manifest_open.h"
#include "cli/link/linkage.h"
#include "cli/present/progress.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>

static bool is_wasted(const spvlink_component *component)
{
    return !component->live && component->fate == SPVLINK_FATE_REMOVED;
}

/* Lists the wasted components as "2.zw, 3.x", and counts them. */
static size_t list_waste(const spvlink_variable *variable, struct text *list)
{
    size_t count = 0;
    uint32_t location = SPVLINK_NONE;
    for (size_t i = 0; i < variable->component_count; i++) {
        const spvlink_component *component = &variable->components[i];
        if (!is_wasted(component))
            continue;
        if (component->location != location)
            text_add(list, "%s%u.", count ? ", " : "", (unsigned)component->location);
        text_add(list, "%c", "xyzw"[component->component & 3]);
        location = component->location;
        count++;
    }
    return count;
}

static void report_waste(struct pipeline *pipeline, size_t stage, const spvlink_variable *variable)
{
    struct text list = {0};
    size_t count = list_waste(variable, &list);
    if (!count)
        return;
    const struct entry *entry = pipeline->entries[stage];
    const char *reader = stage + 1 < pipeline->stage_count
                             ? pipeline->entries[stage + 1]->module->path
                             : "the rasterizer";
    enum severity severity =
        pipeline->settings.flags & SETTING_STRICT ? SEVERITY_ERROR : SEVERITY_WARNING;
    char *place = source_place(variable->source, entry->module->path);
    char *output =
        format("%s output %s%s%s at location %u", spvlink_stage_name(entry->kind), variable->type,
               *variable->name ? " " : "", variable->name, (unsigned)variable->location);
    if (count == variable->component_count)
        messages_add(&pipeline->messages, severity, place, "%s is unused by %s [waste]", output,
                     reader);
    else
        messages_add(&pipeline->messages, severity, place, "%s is partly unused by %s: %s [waste]",
                     output, reader, list.data);
    free(output);
    free(place);
    free(list.data);
}

static void check_pipeline(struct pipeline *pipeline)
{
    struct linkage linkage = {
        .pipelines = &pipeline, .pipeline_count = 1, .flags = SPVLINK_DESCRIBE, .is_check = true};
    linkage_run(&linkage, &pipeline->messages);
    for (size_t stage = 0; linkage.result && stage < pipeline->stage_count; stage++) {
        const spvlink_variable *variable;
        for (size_t i = 0; (variable = spvlink_result_variable(linkage.result, stage, i)); i++) {
            if (variable->is_output && !variable->builtin &&
                pipeline->entries[stage]->kind != SPVLINK_STAGE_FRAGMENT)
                report_waste(pipeline, stage, variable);
        }
    }
    linkage_close(&linkage);
}

struct checking {
    struct manifest manifest;
    struct progress progress;
};

static void check_listed(void *user, size_t index)
{
    struct checking *checking = user;
    struct pipeline *pipeline = &checking->manifest.pipelines[index].pipeline;
    if (!pipeline->messages.failed)
        check_pipeline(pipeline);
    progress_advance(&checking->progress, 1);
}

static bool has_warning(const struct messages *messages)
{
    return messages->count && !messages->failed;
}

static void print_outcome(const struct arguments *arguments, size_t count, size_t failed,
                          size_t warned)
{
    if (!arguments->quiet)
        say(stdout, "checked %zu pipeline%s: %zu failed, %zu passed with remarks\n", count,
            plural(count), failed, warned);
}

static int check_manifest(const struct arguments *arguments)
{
    struct checking checking;
    struct messages messages = {0};
    struct manifest *manifest = &checking.manifest;
    int status = manifest_open(manifest, arguments, &messages);
    if (status == EXIT_DONE) {
        progress_start(&checking.progress, "checking", manifest->pipeline_count, arguments->quiet);
        manifest_for_each_pipeline(manifest, check_listed, &checking);
        progress_finish(&checking.progress);
        size_t failed = manifest_print_messages(manifest), warned = 0;
        for (size_t i = 0; i < manifest->pipeline_count; i++)
            warned += has_warning(&manifest->pipelines[i].pipeline.messages);
        print_outcome(arguments, manifest->pipeline_count, failed, warned);
        status = failed ? EXIT_REFUSED : EXIT_DONE;
    }
    manifest_close(manifest);
    return status;
}

/* A folder, a file named like JSON, or one that starts like it. */
static bool names_many(const char *path)
{
    enum os_file_kind kind = os_inspect(path).kind;
    const char *extension = strrchr(path, '.');
    if (kind == OS_FOLDER || (extension && strncmp(extension, ".json", strlen(".json")) == 0))
        return true;
    FILE *file = kind == OS_FILE ? os_open(path, "rb") : NULL;
    int first = file ? fgetc(file) : EOF;
    if (file)
        fclose(file);
    return first > 0 && strchr("{\xef\xfe\xff", first);
}

int command_check(const struct arguments *arguments)
{
    if (arguments->operand_count == 1 && names_many(arguments->operands[0]))
        return check_manifest(arguments);

    struct loaded loaded;
    if (loaded_open(&loaded, arguments->operands, arguments->operand_count, &arguments->settings))
        check_pipeline(&loaded.pipeline);
    bool warned = has_warning(&loaded.pipeline.messages);
    int status = loaded_close(&loaded);
    print_outcome(arguments, 1, status != EXIT_DONE, warned);
    return status;
}
