/* spvlink diff: what differs between the results that two reports describe. */
#include "cli/files/document.h"
#include "cli/present/present.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>

enum { OLD, NEW };

static const char *const totalled[] = {"locations", "components", "instructions", "bytes"};

struct side {
    struct document document;
    json_t *pipelines; /* by name */
    size_t totals[COUNT_OF(totalled)];
};

static bool is_pipeline(const json_t *value)
{
    const json_t *first = json_array_get(json_object_get(value, "stages"), 0);
    return json_is_string(json_object_get(value, "error")) ||
           json_is_object(json_object_get(first, "after"));
}

/* The report of one link is a pipeline without a name. */
static bool open_report(struct side *side, const char *path, struct messages *messages)
{
    side->pipelines = json_object();
    if (!document_open(&side->document, path, os_processor_count(), messages))
        return false;
    json_t *root = side->document.root.value, *list = json_object_get(root, "pipelines"), *item;
    size_t i;
    bool is_report =
        list ? json_is_array(list) && json_object_get(root, "after") : is_pipeline(root);
    if (!list)
        json_object_set(side->pipelines, "", root);
    json_array_foreach (list, i, item) {
        is_report &= is_pipeline(item);
        json_object_set(side->pipelines, string_at(item, "name"), item);
    }
    return is_report ||
           fail(messages, "%s: it is not a report; --report of a link or a build writes one", path);
}

static size_t after(const json_t *owner, const char *key)
{
    return number_at(json_object_get(owner, "after"), key);
}

static void add_up(struct side *side)
{
    const char *name;
    json_t *pipeline, *part;
    size_t i;
    json_object_foreach (side->pipelines, name, pipeline) {
        for (size_t key = 0; key < COUNT_OF(totalled); key++) {
            json_array_foreach (json_object_get(pipeline, key < 2 ? "boundaries" : "stages"), i,
                                part)
                side->totals[key] += after(part, totalled[key]);
        }
    }
}

/* Each item of a list in an object, under the name that `label` gives it. */
static json_t *by_label(const json_t *owner, const char *key, json_t *(*label)(const json_t *item))
{
    json_t *items = json_object(), *item;
    size_t i;
    json_array_foreach (json_object_get(owner, key), i, item) {
        json_t *name = checked(label(item));
        json_object_set(items, json_string_value(name), item);
        json_decref(name);
    }
    return items;
}

static json_t *label_stage(const json_t *stage)
{
    return json_string(string_at(stage, "stage"));
}

static json_t *label_variable(const json_t *variable)
{
    if (json_object_get(variable, "builtin"))
        return json_string(string_at(variable, "builtin"));
    return json_sprintf("%s at location %u", variable_label(variable),
                        (unsigned)number_at(variable, "location"));
}

/* Calls `compare` for each name that either has; an item that one lacks is NULL. Frees both. */
static void compare_each(struct text *lines, const char *where, json_t *old, json_t *new,
                         void (*compare)(struct text *lines, const char *label, const json_t *old,
                                         const json_t *new))
{
    json_t *all = json_copy(old), *item;
    const char *name;
    json_object_update(all, new);
    json_object_foreach (all, name, item) {
        char *label = format("%s%s", where, name);
        if (!json_object_get(old, name) || !json_object_get(new, name))
            text_add(lines, "  %s: %s\n", label, json_object_get(old, name) ? "gone" : "new");
        else if (compare)
            compare(lines, label, json_object_get(old, name), json_object_get(new, name));
        free(label);
    }
    json_decref(all);
    json_decref(old);
    json_decref(new);
}

static size_t live_components(const json_t *variable)
{
    size_t i, count = 0;
    const json_t *component;
    json_array_foreach (json_object_get(variable, "components"), i, component)
        count += json_is_true(json_object_get(component, "live"));
    return count;
}

static void compare_variables(struct text *lines, const char *label, const json_t *old,
                              const json_t *new)
{
    static const char *const keys[] = {"type", "fate"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(string_at(old, keys[i]), string_at(new, keys[i])) != 0)
            text_add(lines, "  %s: %s -> %s\n", label, string_at(old, keys[i]),
                     string_at(new, keys[i]));
    }
    if (live_components(old) != live_components(new))
        text_add(lines, "  %s: %zu -> %zu live components\n", label, live_components(old),
                 live_components(new));
}

static void compare_stages(struct text *lines, const char *label, const json_t *old,
                           const json_t *new)
{
    static const char *const sizes[] = {"instructions",     "bytes",
                                        "input_locations",  "input_components",
                                        "output_locations", "output_components"};
    static const char *const sides[] = {"input", "output"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t was = after(old, sizes[i]), is = after(new, sizes[i]);
        if (was != is)
            text_add(lines, "  %s: %zu -> %zu %s (%+.0f)\n", label, was, is, sizes[i],
                     (double)is - (double)was);
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        char *hash = format("%s_hash", sides[i]), *list = format("%ss", sides[i]);
        char *where = format("%s %s ", label, sides[i]);
        /* A report of version 0.1 has no hashes. */
        if (*string_at(old, hash) && *string_at(new, hash) &&
            strcmp(string_at(old, hash), string_at(new, hash)) != 0)
            text_add(lines, "  %s: the interface of its %s changed\n", label, list);
        compare_each(lines, where, by_label(old, list, label_variable),
                     by_label(new, list, label_variable), compare_variables);
        free(where);
        free(list);
        free(hash);
    }
}

static json_t *label_warning(const json_t *warning)
{
    return json_sprintf("%s in %s, location %u", string_at(warning, "kind"),
                        string_at(warning, "stage"), (unsigned)number_at(warning, "location"));
}

static struct text compare_pipelines(const json_t *old, const json_t *new)
{
    struct text lines = {0};
    const char *was = string_at(old, "error"), *is = string_at(new, "error");
    if (!old || !new) {
        text_add(&lines, "  %s\n", old ? "gone" : "new");
    } else if (*is && strcmp(was, is) != 0) {
        text_add(&lines, "  now fails: %s\n", is);
    } else if (*was && !*is) {
        text_add(&lines, "  no longer fails\n");
    } else {
        compare_each(&lines, "", by_label(old, "stages", label_stage),
                     by_label(new, "stages", label_stage), compare_stages);
        compare_each(&lines, "warning ", by_label(old, "warnings", label_warning),
                     by_label(new, "warnings", label_warning), NULL);
    }
    return lines;
}

static void print_differences(struct side sides[2])
{
    json_t *all = json_copy(sides[OLD].pipelines), *item;
    const char *name;
    size_t changed = 0;
    json_object_update(all, sides[NEW].pipelines);
    json_object_foreach (all, name, item) {
        struct text lines = compare_pipelines(json_object_get(sides[OLD].pipelines, name),
                                              json_object_get(sides[NEW].pipelines, name));
        if (lines.size)
            say(stdout, "pipeline%s%s%s\n%s", *name ? " \"" : "", name, *name ? "\"" : "",
                lines.data);
        changed += lines.size > 0;
        free(lines.data);
    }
    size_t count = json_object_size(all);
    json_decref(all);
    if (!changed) {
        say(stdout, "no differences in %zu pipeline%s\n", count, plural(count));
        return;
    }
    add_up(&sides[OLD]);
    add_up(&sides[NEW]);
    say(stdout, "%zu of %zu pipeline%s changed", changed, count, plural(count));
    for (size_t key = 0; key < COUNT_OF(totalled); key++) {
        say(stdout, key ? ", " : ": ");
        print_change(stdout, sides[OLD].totals[key], sides[NEW].totals[key], totalled[key]);
    }
    say(stdout, "\n");
}

int command_diff(const struct arguments *arguments)
{
    struct messages messages = {0};
    struct side sides[2] = {0};
    if (open_report(&sides[OLD], arguments->operands[OLD], &messages) &&
        open_report(&sides[NEW], arguments->operands[NEW], &messages))
        print_differences(sides);
    for (int side = OLD; side <= NEW; side++) {
        document_close(&sides[side].document);
        json_decref(sides[side].pipelines);
    }
    return messages_flush(&messages);
}
