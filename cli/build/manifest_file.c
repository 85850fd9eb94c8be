/* Reads a manifest. Any mistake in it refuses the whole file: a pipeline that was skipped for a
 * slip of the keyboard would lose the varyings that only it reads. */
#include "sources.h"

#include "cli/base/paths.h"
#include "cli/base/suggestion.h"
#include "cli/files/document.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    struct document document;
    struct manifest *manifest;
    const char *output; /* the build's folder, or NULL */
    struct map name_lines;
};

/* `known` ends with NULL. */
static void check_keys(struct reader *reader, struct node object, const char *const *known)
{
    node_for_each (member, object) {
        const char *const *key = known;
        while (*key && strcmp(*key, member.key) != 0)
            key++;
        if (*key)
            continue;
        struct suggestion suggestion = {.typed = member.key};
        struct text list = {0};
        for (key = known; *key; key++) {
            suggestion_offer(&suggestion, *key);
            text_add(&list, "%s\"%s\"", key == known ? "; the keys here are " : ", ", *key);
        }
        text_add(&list, "; put keys of your own inside \"user\"");
        const char *hint = suggestion_hint(&suggestion);
        if (option_with_key(member.key))
            hint = "; it belongs inside the \"options\" of a pipeline or of the manifest";
        document_mistake(&reader->document, member,
                         format("unknown key \"%s\"%s", member.key, *hint ? hint : list.data));
        free(list.data);
    }
}

/* A member that is there, not null, and of the type; otherwise a node without a value. */
static struct node optional(struct reader *reader, struct node object, const char *key,
                            json_type type)
{
    struct node member = node_member(object, key);
    if (!member.value || json_is_null(member.value) ||
        !document_expect(&reader->document, member, type))
        return (struct node){0};
    return member;
}

static struct node required(struct reader *reader, struct node object, const char *key,
                            json_type type)
{
    struct node member = node_member(object, key);
    if (member.value && document_expect(&reader->document, member, type))
        return member;
    if (!member.value && !reader->document.mistake_count)
        document_mistake(&reader->document, object, format("\"%s\" is missing", key));
    return (struct node){0};
}

static void apply(struct reader *reader, struct node node, const struct option *setting,
                  const char *value, struct settings *settings)
{
    const char *expected = setting->apply(settings, value);
    settings->flags |= setting->flag;
    if (expected) {
        document_mistake(&reader->document, node,
                         format("\"%s\" expects %s, not \"%s\"", setting->key, expected, value));
    }
}

/* {"frag:7": 1.5} is read as the command line reads "frag:7=1.5". */
static void apply_pairs(struct reader *reader, struct node pairs, const struct option *setting,
                        struct settings *settings)
{
    node_for_each (pair, pairs) {
        struct text text = {0};
        text_add(&text, "%s=", pair.key);
        if (json_is_string(pair.value))
            text_add(&text, "%s", json_string_value(pair.value));
        else
            text_add_json(&text, pair.value, JSON_COMPACT);
        apply(reader, pair, setting, text.data, settings);
        free(text.data);
    }
}

/* The colour targets are one value; any other list is its option, repeated. */
static void apply_list(struct reader *reader, struct node list, const struct option *setting,
                       struct settings *settings)
{
    bool is_one_value = setting->flag == SPVLINK_KNOWN_TARGETS;
    struct text joined = {0};
    node_for_each (item, list) {
        if (!document_expect(&reader->document, item, JSON_STRING))
            continue;
        if (is_one_value)
            text_add(&joined, "%s%s", item.index ? "," : "", json_string_value(item.value));
        else
            apply(reader, item, setting, json_string_value(item.value), settings);
    }
    if (is_one_value)
        apply(reader, list, setting, joined.data ? joined.data : "none", settings);
    free(joined.data);
}

static void read_setting(struct reader *reader, struct node node, const struct option *setting,
                         struct settings *settings)
{
    if (json_is_null(node.value))
        return;
    if (!setting->apply) {
        if (document_expect(&reader->document, node, JSON_TRUE))
            *(json_is_true(node.value) ? &settings->flags : &settings->cleared) |= setting->flag;
        if (settings->cleared & SPVLINK_OPTIMIZE)
            settings->cleared |= SPVLINK_OPTIMIZE_SIZE;
    } else if (json_is_object(node.value) && strchr(setting->value, '=')) {
        apply_pairs(reader, node, setting, settings);
    } else if (json_is_array(node.value)) {
        apply_list(reader, node, setting, settings);
    } else if (document_expect(&reader->document, node, JSON_STRING)) {
        apply(reader, node, setting, json_string_value(node.value), settings);
    }
}

/* Nothing that a manifest says may write outside the build's folder. */
static void confine_dumps(struct reader *reader, struct node options, struct settings *settings)
{
    char *name = settings->dump_folder;
    if (!name)
        return;
    if (strpbrk(name, "/\\:") || strcmp(name, "..") == 0) {
        document_mistake(
            &reader->document, node_member(options, "dump_passes"),
            format("\"dump_passes\" must be the plain name of a folder in the output folder"));
    }
    settings->dump_folder = reader->output ? path_join(reader->output, name) : NULL;
    free(name);
}

static void read_options(struct reader *reader, struct node owner, struct settings *settings)
{
    struct node options = optional(reader, owner, "options", JSON_OBJECT);
    node_for_each (member, options) {
        const struct option *setting = option_with_key(member.key);
        if (setting) {
            read_setting(reader, member, setting, settings);
            continue;
        }
        struct suggestion suggestion = {.typed = member.key + strspn(member.key, "-")};
        for (setting = option_table; setting->name; setting++) {
            if (option_is_setting(setting))
                suggestion_offer(&suggestion, setting->key);
        }
        const char *hint = suggestion_hint(&suggestion);
        document_mistake(&reader->document, member,
                         *hint ? format("unknown option \"%s\"%s", member.key, hint)
                               : format("unknown option \"%s\"; the nearest is \"%s\"", member.key,
                                        suggestion.nearest));
    }
    confine_dumps(reader, options, settings);
}

/* Reads backslashes as separators, unless a file has that very name. In "shaders\new.spv", JSON
 * has already made a newline of one. */
static char *mend_path(const struct manifest *manifest, const char *path)
{
    static const char escaped[] = "\\\b\f\n\r\t", letters[] = " bfnrt";
    if (!strpbrk(path, escaped))
        return copy_string(path);
    char *literal = OS_HAS_DRIVES ? NULL : path_join(manifest->folder, path);
    bool exists = literal && os_inspect(literal).kind != OS_MISSING;
    free(literal);
    if (exists)
        return copy_string(path);

    char *mended = allocate(strlen(path) + 1, 2), *to = mended;
    for (; *path; path++) {
        const char *escape = strchr(escaped, *path);
        *to++ = (char)(escape ? '/' : *path);
        if (escape && escape != escaped)
            *to++ = letters[escape - escaped];
    }
    return mended;
}

static struct module *read_file_name(struct reader *reader, struct node file)
{
    const char *written = json_string_value(file.value);
    if (!written)
        return NULL;
    if (!*written) {
        document_mistake(&reader->document, file, format("a stage's file name is empty"));
        return NULL;
    }
    char *path = mend_path(reader->manifest, written);
    struct module *module = manifest_module(reader->manifest, path);
    if (!module) {
        document_mistake(&reader->document, file,
                         format("through a symbolic link, \"%s\" is another file than it seems; "
                                "name it without \"..\"",
                                path));
    }
    free(path);
    return module;
}

static struct input read_stage_object(struct reader *reader, struct node object)
{
    static const char *const keys[] = {"file", "stage", "entry", "spec", "user", NULL};
    check_keys(reader, object, keys);
    struct input input = {
        .module = read_file_name(reader, required(reader, object, "file", JSON_STRING)),
        .entry =
            copy_string(json_string_value(optional(reader, object, "entry", JSON_STRING).value)),
    };
    struct node stage = optional(reader, object, "stage", JSON_STRING);
    if (stage.value) {
        input.kind = parse_stage(json_string_value(stage.value), json_string_length(stage.value));
        if (!input.kind)
            document_mistake(&reader->document, stage, format("\"stage\" must be " STAGE_NAMES));
    }
    struct node spec = node_member(object, "spec");
    if (spec.value) {
        struct settings values = {0};
        read_setting(reader, spec, option_with_key("spec"), &values);
        input.specs = values.specs;
        input.spec_count = values.spec_count;
    }
    return input;
}

static void read_stages(struct reader *reader, struct node object, struct pipeline *pipeline)
{
    struct node stages = required(reader, object, "stages", JSON_ARRAY);
    if (stages.value && !json_array_size(stages.value))
        document_mistake(&reader->document, stages, format("\"stages\" is empty"));
    node_for_each (stage, stages) {
        if (json_is_object(stage.value))
            pipeline_add_input(pipeline, read_stage_object(reader, stage));
        else if (document_expect(&reader->document, stage, JSON_STRING))
            pipeline_add_input(pipeline, (struct input){.module = read_file_name(reader, stage)});
    }
}

/* Returns whether the object has the key. */
static bool read_sharing(struct reader *reader, struct node object, bool *splits)
{
    struct node sharing = optional(reader, object, "sharing", JSON_STRING);
    const char *mode = sharing.value ? json_string_value(sharing.value) : "keep";
    *splits = strcmp(mode, "split") == 0;
    if (!*splits && strcmp(mode, "keep") != 0)
        document_mistake(&reader->document, sharing,
                         format("\"sharing\" must be \"keep\" or \"split\", not \"%s\"", mode));
    return sharing.value;
}

static void keep_user_values(const json_t *object, struct listed_pipeline *listed)
{
    size_t i;
    json_t *stage;
    listed->user = json_incref(json_object_get(object, "user"));
    json_array_foreach (json_object_get(object, "stages"), i, stage) {
        if (json_object_get(stage, "user") && !listed->stage_users)
            listed->stage_users = json_incref(json_object_get(object, "stages"));
    }
}

/* `otherwise` is its name if it has none, and is taken over. */
static struct listed_pipeline *add_listed(struct reader *reader, struct node object,
                                          char *otherwise)
{
    size_t line = document_line(&reader->document, object);
    struct node given = optional(reader, object, "name", JSON_STRING);
    char *name = otherwise;
    replace_string(&name, json_string_value(given.value));

    size_t *earlier = &map_item(&reader->name_lines, name)->number;
    if (*earlier) {
        document_mistake(&reader->document, given.value ? given : object,
                         format("duplicate name: the pipeline at line %zu is already called \"%s\"",
                                *earlier, name));
    }
    *earlier = line;

    struct listed_pipeline *listed = manifest_add_pipeline(reader->manifest, name, line);
    read_options(reader, object, &listed->pipeline.settings);
    listed->has_own_sharing = read_sharing(reader, object, &listed->splits);
    keep_user_values(object.value, listed);
    return listed;
}

static void read_pipeline(struct reader *reader, struct node object)
{
    static const char *const keys[] = {"name", "stages", "options", "sharing", "user", NULL};
    if (!document_expect(&reader->document, object, JSON_OBJECT))
        return;
    check_keys(reader, object, keys);
    read_stages(reader, object,
                &add_listed(reader, object, format("#%zu", object.index))->pipeline);
}

static void read_lone_module(struct reader *reader, struct node node)
{
    static const char *const keys[] = {"name", "file", "options", "sharing", "user", NULL};
    struct node file = node;
    if (json_is_object(node.value)) {
        check_keys(reader, node, keys);
        file = required(reader, node, "file", JSON_STRING);
    } else if (!document_expect(&reader->document, node, JSON_STRING)) {
        return;
    }
    struct module *module = read_file_name(reader, file);
    if (!module)
        return;
    struct listed_pipeline *listed =
        add_listed(reader, node, copy_string(json_string_value(file.value)));
    listed->pipeline.is_lone = true;
    pipeline_add_input(&listed->pipeline, (struct input){.module = module});
}

static void read_root(struct reader *reader, struct node root)
{
    static const char *const keys[] = {"format", "options", "sharing", "pipelines", "modules",
                                       "user",   "files",   "$schema", NULL};
    check_keys(reader, root, keys);
    read_options(reader, root, &reader->manifest->shared);
    read_sharing(reader, root, &reader->manifest->splits);
    reader->manifest->user = json_incref(json_object_get(root.value, "user"));

    struct node modules = optional(reader, root, "modules", JSON_ARRAY);
    node_for_each (pipeline,
                   (modules.value ? optional : required)(reader, root, "pipelines", JSON_ARRAY))
        read_pipeline(reader, pipeline);
    node_for_each (module, modules)
        read_lone_module(reader, module);
}

bool manifest_read_file(struct manifest *manifest, const char *output, struct messages *messages)
{
    struct reader reader = {.manifest = manifest, .output = output};
    if (document_open(&reader.document, manifest->path, manifest->threads, messages))
        read_root(&reader, reader.document.root);
    document_close(&reader.document);
    map_clear(&reader.name_lines);
    return !messages->failed;
}
