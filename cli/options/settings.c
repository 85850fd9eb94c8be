#include "settings.h"

#include "cli/files/spirv_tools.h"
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static void replace_string(char **string, const char *value)
{
    if (value) {
        free(*string);
        *string = copy_string(value);
    }
}

spvlink_stage_kind parse_stage(const char *text, size_t length)
{
    for (spvlink_stage_kind kind = SPVLINK_STAGE_VERTEX; kind <= SPVLINK_STAGE_FRAGMENT; kind++) {
        if (is_word(text, length, spvlink_stage_name(kind)))
            return kind;
    }
    return SPVLINK_STAGE_ANY;
}

bool parse_stage_location(const char *text, spvlink_keep *place)
{
    size_t length = strcspn(text, ":");
    place->stage = parse_stage(text, length);
    return place->stage && text[length] &&
           parse_number(text + length + 1, SIZE_MAX, &place->location);
}

/* Decimal, or hexadecimal after "0x". A leading zero does not mean octal. */
static bool parse_magnitude(const char *text, uint64_t *value)
{
    bool is_hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *digits = is_hex ? text + 2 : text;
    if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, is_hex ? 16 : 10);
    return errno == 0;
}

static bool parse_value(const char *text, spvlink_spec *spec)
{
    uint64_t magnitude;
    char *end;
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        spec->kind = SPVLINK_VALUE_BOOL;
        spec->as.bits = text[0] == 't';
    } else if (strncmp(text, "bits:", strlen("bits:")) == 0) {
        spec->kind = SPVLINK_VALUE_BITS;
        return parse_magnitude(text + strlen("bits:"), &spec->as.bits);
    } else if (parse_magnitude(text + (text[0] == '+'), &magnitude)) {
        spec->kind = SPVLINK_VALUE_UNSIGNED;
        spec->as.bits = magnitude;
    } else if (text[0] == '-' && parse_magnitude(text + 1, &magnitude)) {
        spec->kind = SPVLINK_VALUE_SIGNED;
        spec->as.bits = 0 - magnitude;
        return magnitude <= (uint64_t)INT64_MAX + 1;
    } else {
        errno = 0;
        spec->kind = SPVLINK_VALUE_FLOAT;
        spec->as.real = strtod(text, &end);
        return end != text && errno == 0 && (!*end || strcmp(end, "f") == 0);
    }
    return true;
}

/* Reads "[STAGE:]ID=VALUE". Returns NULL, or what it expected. */
static const char *parse_spec(const char *text, spvlink_spec *spec)
{
    size_t length = strcspn(text, ":=");
    *spec = (spvlink_spec){0};
    if (text[length] == ':') {
        spec->stage = parse_stage(text, length);
        if (!spec->stage)
            return "[STAGE:]ID=VALUE, where STAGE is " STAGE_NAMES;
        text += length + 1;
        length = strcspn(text, "=");
    }
    if (!text[length] || !parse_number(text, length, &spec->id))
        return "[STAGE:]ID=VALUE, where ID is the constant's number";
    if (!parse_value(text + length + 1, spec))
        return "a value such as true, -3, 0x10, 1.5 or bits:0x3fc00000";
    return NULL;
}

void settings_add_spec(struct settings *settings, spvlink_spec spec)
{
    size_t i = 0;
    while (i < settings->spec_count &&
           (settings->specs[i].stage != spec.stage || settings->specs[i].id != spec.id))
        i++;
    if (i == settings->spec_count)
        settings->specs = with_room(settings->specs, settings->spec_count++, sizeof spec);
    settings->specs[i] = spec;
}

static const char *apply_spec(struct settings *settings, const char *value)
{
    spvlink_spec spec;
    const char *expected = parse_spec(value, &spec);
    if (!expected)
        settings_add_spec(settings, spec);
    return expected;
}

void settings_add_keep(struct settings *settings, spvlink_keep keep)
{
    settings->keeps = with_room(settings->keeps, settings->keep_count, sizeof keep);
    settings->keeps[settings->keep_count++] = keep;
}

static const char *apply_keep(struct settings *settings, const char *value)
{
    spvlink_keep keep;
    if (!parse_stage_location(value, &keep))
        return "STAGE:LOCATION, where STAGE is " STAGE_NAMES;
    settings_add_keep(settings, keep);
    return NULL;
}

static const char *apply_entry(struct settings *settings, const char *value)
{
    size_t length = strcspn(value, "=");
    spvlink_stage_kind kind = parse_stage(value, length);
    if (!kind || !value[length])
        return "STAGE=NAME, where STAGE is " STAGE_NAMES;
    replace_string(&settings->entries[kind], value + length + 1);
    return NULL;
}

static const char *apply_topology(struct settings *settings, const char *value)
{
    for (spvlink_topology known = SPVLINK_TOPOLOGY_POINTS; report_topology_name(known); known++) {
        if (strcmp(value, report_topology_name(known)) == 0) {
            settings->topology = known;
            return NULL;
        }
    }
    return "points, lines or triangles";
}

static bool parse_color_target(const char *text, size_t length, spvlink_color_target *target)
{
    static const char channels[] = "rgba";
    size_t mask_length = strcspn(text, "+,");
    *target = (spvlink_color_target){.blends = mask_length < length};
    if (target->blends && !is_word(text + mask_length, length - mask_length, "+blend"))
        return false;
    if (is_word(text, mask_length, "none"))
        return true;
    for (size_t i = 0; i < mask_length; i++) {
        const char *channel = strchr(channels, text[i]);
        if (!channel)
            return false;
        target->write_mask |= 1U << (channel - channels);
    }
    return mask_length > 0;
}

static void set_color_targets(struct settings *settings, const spvlink_color_target *targets,
                              size_t count)
{
    free(settings->color_targets);
    settings->color_targets = duplicate(targets, count * sizeof *targets);
    settings->color_target_count = count;
}

static const char *apply_color_targets(struct settings *settings, const char *value)
{
    spvlink_color_target targets[COLOR_TARGET_LIMIT];
    size_t count = 0;
    do {
        size_t length = strcspn(value, ",");
        if (count == COLOR_TARGET_LIMIT || !parse_color_target(value, length, &targets[count++]))
            return "a write mask for each of up to 32 locations, such as rgba+blend,none,rg";
        value += length;
    } while (*value++);
    set_color_targets(settings, targets, count);
    return NULL;
}

static const char *apply_target_env(struct settings *settings, const char *value)
{
    if (!is_target_env(value))
        return "an environment that spirv-val knows, such as vulkan1.2 or spv1.5";
    replace_string(&settings->target_env, value);
    return NULL;
}

static bool list_has(const char *list, const char *name)
{
    while (list && !is_word(list, strcspn(list, ","), name)) {
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    return list != NULL;
}

static void add_disabled_passes(struct settings *settings, const char *names)
{
    struct text list = {0};
    const char *pass;
    for (size_t i = 0; (pass = spvlink_pass_name(i)); i++) {
        if (list_has(names, pass) || list_has(settings->disabled_passes, pass))
            text_add(&list, "%s%s", list.size ? "," : "", pass);
    }
    free(settings->disabled_passes);
    settings->disabled_passes = list.data;
}

static const char *apply_disable_pass(struct settings *settings, const char *value)
{
    const char *name = value;
    do {
        size_t length = strcspn(name, ","), pass = 0;
        while (spvlink_pass_name(pass) && !is_word(name, length, spvlink_pass_name(pass)))
            pass++;
        if (!spvlink_pass_name(pass))
            return "names that \"spvlink --list-passes\" prints";
        name += length;
    } while (*name++);
    add_disabled_passes(settings, value);
    return NULL;
}

static const char *apply_dump_passes(struct settings *settings, const char *value)
{
    replace_string(&settings->dump_folder, value);
    return *value ? NULL : "a folder";
}

static const struct setting table[] = {
    {"-O", "optimize", NULL, "also clean up each stage, move constants, merge, pack",
     SPVLINK_OPTIMIZE, NULL},
    {"-Os", "optimize_size", NULL, "the same, but no module grows", SPVLINK_OPTIMIZE_SIZE, NULL},
    {"--no-pack", "no_pack", NULL, "with -O, keep locations", SPVLINK_NO_PACK, NULL},
    {"--no-fragment", "no_fragment", NULL, "the last stage feeds only the rasterizer",
     SPVLINK_NO_FRAGMENT, NULL},
    {"--topology", "topology", "KIND", "points, lines or triangles; unknown by default", 0,
     apply_topology},
    {"--spec", "spec", "[STAGE:]ID=VALUE", "fix a specialization constant", 0, apply_spec},
    {"--fix-spec-defaults", "fix_spec_defaults", NULL, "fix the other constants at their defaults",
     SPVLINK_FIX_SPEC_DEFAULTS, NULL},
    {"--keep", "keep", "STAGE:LOCATION", "keep that output, and its place", 0, apply_keep},
    {"--entry", "entry", "STAGE=NAME", "choose among entry points", 0, apply_entry},
    {"--color-targets", "color_targets", "LIST", "write masks by location: rgba+blend,none,rg",
     SPVLINK_KNOWN_TARGETS, apply_color_targets},
    {"--alpha-to-coverage", "alpha_to_coverage", NULL,
     "with --color-targets, alpha decides coverage", SPVLINK_ALPHA_TO_COVERAGE, NULL},
    {"--prune-attributes", "prune_attributes", NULL, "also drop unused vertex inputs",
     SPVLINK_PRUNE_ATTRIBUTES, NULL},
    {"--prune-bindings", "prune_bindings", NULL, "also drop unused resources",
     SPVLINK_PRUNE_BINDINGS, NULL},
    {"--strip-debug", "strip_debug", NULL, "drop names, lines, source and debug records",
     SPVLINK_STRIP_DEBUG, NULL},
    {"--target-env", "target_env", "ENV", "validate for ENV, not by the module's version", 0,
     apply_target_env},
    {"--no-validate", "no_validate", NULL, "validate neither inputs nor outputs",
     SETTING_NO_VALIDATE, NULL},
    {"--strict", "strict", NULL, "refuse invalid inputs and inexact matches", SETTING_STRICT, NULL},
    {"--verify", "verify", NULL, "draw before and after, and write only if they agree",
     SETTING_VERIFY, NULL},
    {"--disable-pass", "disable_pass", "NAMES", "switch passes off; --list-passes names them", 0,
     apply_disable_pass},
    {"--check-passes", "check_passes", NULL, "check and validate after each pass",
     SPVLINK_CHECK_PASSES, NULL},
    {"--dump-passes", "dump_passes", "DIR", "write each module after each pass that changes it", 0,
     apply_dump_passes},
};

const struct setting *setting_at(size_t index)
{
    return index < COUNT_OF(table) ? &table[index] : NULL;
}

void settings_merge(struct settings *settings, const struct settings *above)
{
    settings->flags = (settings->flags & ~above->cleared) | above->flags;
    if (above->topology)
        settings->topology = above->topology;
    for (size_t i = 0; i < above->spec_count; i++)
        settings_add_spec(settings, above->specs[i]);
    for (size_t i = 0; i < above->keep_count; i++)
        settings_add_keep(settings, above->keeps[i]);
    if (above->color_targets)
        set_color_targets(settings, above->color_targets, above->color_target_count);
    for (size_t kind = 0; kind < STAGE_KIND_COUNT; kind++)
        replace_string(&settings->entries[kind], above->entries[kind]);
    replace_string(&settings->target_env, above->target_env);
    replace_string(&settings->dump_folder, above->dump_folder);
    if (above->disabled_passes)
        add_disabled_passes(settings, above->disabled_passes);
}

void settings_free(struct settings *settings)
{
    free(settings->specs);
    free(settings->keeps);
    free(settings->color_targets);
    for (size_t kind = 0; kind < STAGE_KIND_COUNT; kind++)
        free(settings->entries[kind]);
    free(settings->target_env);
    free(settings->disabled_passes);
    free(settings->dump_folder);
    *settings = (struct settings){0};
}

spvlink_options settings_options(const struct settings *settings)
{
    return (spvlink_options){
        .struct_size = sizeof(spvlink_options),
        .flags = settings->flags & ~(uint32_t)SETTING_OWN_FLAGS,
        .topology = settings->topology,
        .specs = settings->specs,
        .spec_count = settings->spec_count,
        .keeps = settings->keeps,
        .keep_count = settings->keep_count,
        .color_targets = settings->color_targets,
        .color_target_count = settings->color_target_count,
        .disabled_passes = settings->disabled_passes,
    };
}
