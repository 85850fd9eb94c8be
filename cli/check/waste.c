#include "waste.h"

#include <stdlib.h>
#include <string.h>

/* One pipeline of an output's stage. */
struct user {
    size_t pipeline, wasted;
    const char *reader;
};

struct wasted_output {
    const struct entry *entry;
    char *subject, *title, *source;
    uint32_t line;
    spvlink_component *components; /* `live` if any pipeline has a use for it */
    size_t component_count;
    struct user *users;
    size_t user_count;
};

char *variable_subject(const spvlink_result *result, size_t stage, const spvlink_variable *variable)
{
    bool is_unique = *variable->name;
    const spvlink_variable *other;
    for (size_t i = 0; is_unique && (other = spvlink_result_variable(result, stage, i)); i++)
        is_unique = other == variable || other->is_output != variable->is_output ||
                    strcmp(other->name, variable->name) != 0;
    if (is_unique)
        return copy_string(variable->name);
    uint32_t first = variable->component_count ? variable->components->component & 3 : 0;
    return format("%slocation %u%s", variable->patch ? "patch " : "", (unsigned)variable->location,
                  (const char *[]){"", ".y", ".z", ".w"}[first]);
}

static struct wasted_output *find_output(struct waste *waste, const struct linkage *linkage,
                                         size_t stage, size_t index)
{
    const struct entry *entry = linkage->pipelines[0]->entries[stage];
    const spvlink_variable *variable = spvlink_result_variable(linkage->result, stage, index);
    /* A specialization constant can give an array another length in another pipeline. */
    char *key = format("%p %zu %zu", (const void *)entry, index, variable->component_count);
    struct map_item *item = map_item(&waste->outputs, key);
    free(key);
    if (item->value)
        return item->value;
    struct wasted_output output = {
        .entry = entry,
        .subject = variable_subject(linkage->result, stage, variable),
        .title = format("%s output %s%s%s at location %u", spvlink_stage_name(entry->kind),
                        variable->type, *variable->name ? " " : "", variable->name,
                        (unsigned)variable->location),
        .source = copy_string(variable->source.file),
        .line = variable->source.line,
        .components = duplicate(variable->components,
                                variable->component_count * sizeof *variable->components),
        .component_count = variable->component_count,
    };
    return item->value = duplicate(&output, sizeof output);
}

static void add_user(struct wasted_output *output, const spvlink_variable *variable,
                     struct user user)
{
    for (size_t i = 0; i < variable->component_count; i++) {
        const spvlink_component *component = &variable->components[i];
        bool is_wasted = !component->live && component->fate == SPVLINK_FATE_REMOVED;
        output->components[i].live |= !is_wasted;
        user.wasted += is_wasted;
    }
    output->users = with_room(output->users, output->user_count, sizeof user);
    output->users[output->user_count++] = user;
}

void waste_note(struct waste *waste, const struct linkage *linkage, size_t index)
{
    const struct pipeline *pipeline = linkage->pipelines[0];
    for (size_t stage = 0; stage < pipeline->stage_count; stage++) {
        const struct entry *entry = pipeline->entries[stage];
        struct user user = {.pipeline = index,
                            .reader = stage + 1 < pipeline->stage_count
                                          ? pipeline->entries[stage + 1]->module->path
                                          : "the rasterizer"};
        const spvlink_variable *variable;
        for (size_t i = 0; (variable = spvlink_result_variable(linkage->result, stage, i)); i++) {
            if (variable->is_output && !variable->builtin && entry->kind != SPVLINK_STAGE_FRAGMENT)
                add_user(find_output(waste, linkage, stage, i), variable, user);
        }
    }
}

/* Lists the components that no pipeline needs as "2.zw, 3.x", and counts them. */
static size_t list_waste(const struct wasted_output *output, struct text *list)
{
    size_t count = 0;
    uint32_t location = SPVLINK_NONE;
    for (size_t i = 0; i < output->component_count; i++) {
        const spvlink_component *component = &output->components[i];
        if (component->live)
            continue;
        if (component->location != location)
            text_add(list, "%s%u.", count ? ", " : "", (unsigned)component->location);
        text_add(list, "%c", "xyzw"[component->component & 3]);
        location = component->location;
        count++;
    }
    return count;
}

static const char *common_reader(const struct wasted_output *output)
{
    for (size_t i = 1; i < output->user_count; i++) {
        if (output->users[i].reader != output->users[0].reader)
            return "the stages that follow it";
    }
    return output->users[0].reader;
}

static void report_output(const struct wasted_output *output, const struct manifest *manifest,
                          struct findings *by_pipeline)
{
    struct text list = {0};
    size_t common = list_waste(output, &list), wasters = 0;
    for (size_t i = 0; i < output->user_count; i++)
        wasters += output->users[i].wasted > common;
    char *by_all = common == output->component_count
                       ? format("%s is unused by %s", output->title, common_reader(output))
                       : format("%s is partly unused by %s: %s", output->title,
                                common_reader(output), common ? list.data : "");
    char *by_some = format("%s has components that %zu of its %zu pipelines can do without",
                           output->title, wasters, output->user_count);

    for (size_t i = 0; i < output->user_count; i++) {
        const struct user *user = &output->users[i];
        for (enum code code = CODE_WASTE; code <= CODE_SHARED_WASTE; code++) {
            bool is_common = code == CODE_WASTE;
            if (is_common ? !common : user->wasted == common)
                continue;
            findings_add(&by_pipeline[user->pipeline],
                         &manifest->pipelines[user->pipeline].pipeline.settings,
                         (struct finding){.code = code,
                                          .module = output->entry->module->path,
                                          .stage = output->entry->kind,
                                          .subject = copy_string(output->subject),
                                          .amount = is_common ? common : 0,
                                          .message = copy_string(is_common ? by_all : by_some)},
                         (spvlink_source){output->source, output->line});
        }
    }
    free(by_some);
    free(by_all);
    free(list.data);
}

/* Threads noted the outputs in any order. */
static int compare_outputs(const void *left, const void *right)
{
    return strcmp((*(struct wasted_output *const *)left)->title,
                  (*(struct wasted_output *const *)right)->title);
}

void waste_finish(struct waste *waste, const struct manifest *manifest,
                  struct findings *by_pipeline)
{
    size_t count = 0;
    struct wasted_output **outputs = allocate(map_count(&waste->outputs), sizeof *outputs);
    map_for_each (item, &waste->outputs)
        outputs[count++] = item->value;
    qsort(outputs, count, sizeof *outputs, compare_outputs);
    for (size_t i = 0; i < count; i++) {
        report_output(outputs[i], manifest, by_pipeline);
        free(outputs[i]->subject);
        free(outputs[i]->title);
        free(outputs[i]->source);
        free(outputs[i]->components);
        free(outputs[i]->users);
    }
    free(outputs);
    map_clear(&waste->outputs);
}
