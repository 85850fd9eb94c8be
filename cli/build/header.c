/* Identifiers come from the header's own file name. Users' names appear in string literals alone.
 */
#include "header.h"

#include "cli/base/paths.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WORDS_PER_LINE = 8 };

/* "@" stands for the prefix. */
static const char opening[] = "/* Written by spvlink build. For C99 and C++. */\n"
                              "#ifndef @_INCLUDED\n"
                              "#define @_INCLUDED\n\n"
                              "#include <stddef.h>\n#include <stdint.h>\n#include <string.h>\n\n"
                              "typedef struct @_stage {\n"
                              "    const char *stage; /* \"vert\", \"frag\", ... */\n"
                              "    uint32_t vk_stage; /* a VkShaderStageFlagBits */\n"
                              "    const char *entry;\n"
                              "    const uint32_t *words;\n"
                              "    size_t size; /* in bytes */\n"
                              "    uint64_t input_hash, output_hash;\n"
                              "} @_stage;\n\n"
                              "typedef struct @_pipeline {\n"
                              "    const char *name;\n"
                              "    const @_stage *stages;\n"
                              "    size_t stage_count;\n"
                              "} @_pipeline;\n";

static const char closing[] = "/* NULL if no pipeline has that name. */\n"
                              "static inline const @_pipeline *@_find(const char *name)\n"
                              "{\n"
                              "    size_t low = 0, high = @_pipeline_count;\n"
                              "    while (low < high) {\n"
                              "        size_t middle = low + (high - low) / 2;\n"
                              "        int order = strcmp(name, @_pipelines[middle].name);\n"
                              "        if (order == 0)\n"
                              "            return &@_pipelines[middle];\n"
                              "        if (order < 0)\n"
                              "            high = middle;\n"
                              "        else\n"
                              "            low = middle + 1;\n"
                              "    }\n"
                              "    return NULL;\n"
                              "}\n\n#endif\n";

static const unsigned vulkan_stages[STAGE_KIND_COUNT] = {[SPVLINK_STAGE_VERTEX] = 0x1,
                                                         [SPVLINK_STAGE_TESS_CONTROL] = 0x2,
                                                         [SPVLINK_STAGE_TESS_EVALUATION] = 0x4,
                                                         [SPVLINK_STAGE_GEOMETRY] = 0x8,
                                                         [SPVLINK_STAGE_FRAGMENT] = 0x10,
                                                         [SPVLINK_STAGE_COMPUTE] = 0x20,
                                                         [SPVLINK_STAGE_TASK] = 0x40,
                                                         [SPVLINK_STAGE_MESH] = 0x80,
                                                         [SPVLINK_STAGE_RAY_GENERATION] = 0x100,
                                                         [SPVLINK_STAGE_ANY_HIT] = 0x200,
                                                         [SPVLINK_STAGE_CLOSEST_HIT] = 0x400,
                                                         [SPVLINK_STAGE_MISS] = 0x800,
                                                         [SPVLINK_STAGE_INTERSECTION] = 0x1000,
                                                         [SPVLINK_STAGE_CALLABLE] = 0x2000};

struct writer {
    const struct build *build;
    struct text text;
    char *prefix;
    struct map numbers; /* of the modules, by name */
};

static bool is_letter(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static char *prefix_of(const char *path)
{
    char *stem = path_stem(path_name(path));
    char *prefix = format("%s%s", is_letter(*stem) ? "" : "shaders", stem);
    for (char *at = prefix; *at; at++) {
        if (!is_letter(*at) && (*at < '0' || *at > '9'))
            *at = '_';
    }
    free(stem);
    return prefix;
}

static void add_template(struct writer *writer, const char *template)
{
    while (*template) {
        size_t length = strcspn(template, "@");
        text_append(&writer->text, template, length);
        text_add(&writer->text, "%s", template[length] ? writer->prefix : "");
        template += length + (template[length] != 0);
    }
}

/* Three octal digits end an escape whatever follows, and "?" could start a trigraph. */
static void add_literal(struct text *text, const char *string)
{
    text_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        text_add(text, *at < ' ' || *at > '~' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    text_add(text, "\"");
}

static void add_module(struct writer *writer, const char *name, size_t number)
{
    const struct stored_module *module = map_find(&writer->build->stored, name)->value;
    size_t count = module->size / sizeof *module->words;
    uint32_t *words = words_in_host_order(module->words, count);
    map_item(&writer->numbers, name)->number = number;
    text_add(&writer->text, "\nstatic const uint32_t %s_words_%zu[] = {", writer->prefix, number);
    for (size_t i = 0; i < count; i++)
        text_add(&writer->text, "%s0x%" PRIx32 ",", i % WORDS_PER_LINE ? " " : "\n    ", words[i]);
    text_add(&writer->text, "\n};\n");
    free(words);
}

/* A lone module has a row for each entry point. Returns the number of rows. */
static size_t add_stages(struct writer *writer, size_t index)
{
    const struct pipeline *pipeline = &writer->build->manifest.pipelines[index].pipeline;
    const struct record *record = &writer->build->records[index];
    const struct module *first = pipeline->entries[0]->module;
    json_t *files = json_loads(record->files, 0, NULL),
           *hashes = json_loads(record->hashes, 0, NULL);
    size_t count = pipeline->is_lone ? first->entry_count : pipeline->stage_count;
    const char *prefix = writer->prefix;
    text_add(&writer->text, "\nstatic const %s_stage %s_stages_%zu[] = {\n", prefix, prefix, index);
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = pipeline->is_lone ? &first->entries[i] : pipeline->entries[i];
        size_t stage = pipeline->is_lone ? 0 : i;
        size_t number =
            map_item(&writer->numbers, json_string_value(json_array_get(files, stage)))->number;
        text_add(&writer->text, "    {\"%s\", 0x%x, ", spvlink_stage_name(entry->kind),
                 vulkan_stages[entry->kind]);
        add_literal(&writer->text, entry->name ? entry->name : "");
        text_add(&writer->text,
                 ", %s_words_%zu, sizeof %s_words_%zu,\n     UINT64_C(0x%s), UINT64_C(0x%s)},\n",
                 prefix, number, prefix, number,
                 json_string_value(json_array_get(hashes, stage * 2)),
                 json_string_value(json_array_get(hashes, stage * 2 + 1)));
    }
    text_add(&writer->text, "};\n");
    json_decref(files);
    json_decref(hashes);
    return count;
}

static void add_table(struct writer *writer)
{
    const struct manifest *manifest = &writer->build->manifest;
    struct map built = {0};
    size_t *row_counts = allocate(manifest->pipeline_count, sizeof *row_counts);
    for (size_t i = 0; i < manifest->pipeline_count; i++) {
        if (manifest->pipelines[i].pipeline.messages.failed)
            continue;
        map_item(&built, manifest->pipelines[i].name)->number = i;
        row_counts[i] = add_stages(writer, i);
    }
    const char **names = map_sorted_keys(&built);
    add_template(writer, "\n/* In the order of strcmp, and then a row of zeros. */\n"
                         "static const @_pipeline @_pipelines[] = {\n");
    for (size_t i = 0; i < map_count(&built); i++) {
        size_t index = map_item(&built, names[i])->number;
        text_add(&writer->text, "    {");
        add_literal(&writer->text, names[i]);
        text_add(&writer->text, ", %s_stages_%zu, %zu},\n", writer->prefix, index,
                 row_counts[index]);
    }
    text_add(&writer->text, "    {NULL, NULL, 0}\n};\n\nenum { %s_pipeline_count = %zu };\n\n",
             writer->prefix, map_count(&built));
    free(names);
    free(row_counts);
    map_clear(&built);
}

struct text make_header(const struct build *build)
{
    struct writer writer = {.build = build, .prefix = prefix_of(build->arguments->header)};
    const char **names = map_sorted_keys(&build->stored);
    add_template(&writer, opening);
    for (size_t i = 0; i < map_count(&build->stored); i++)
        add_module(&writer, names[i], i);
    add_table(&writer);
    add_template(&writer, closing);
    map_clear(&writer.numbers);
    free(names);
    free(writer.prefix);
    return writer.text;
}
