/* Reads the options' values, and makes the table of options.def. */
#include "table.h"

#include "cli/files/spirv_tools.h"
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

static const char *apply_spec(struct settings *settings, const char *value)
{
    spvlink_spec spec;
    const char *expected = parse_spec(value, &spec);
    if (!expected)
        settings_add_spec(settings, spec);
    return expected;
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
    settings_set_color_targets(settings, targets, count);
    return NULL;
}

static const char *apply_target_env(struct settings *settings, const char *value)
{
    if (!is_target_env(value))
        return "an environment that spirv-val knows, such as vulkan1.2 or spv1.5";
    replace_string(&settings->target_env, value);
    return NULL;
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
    settings_disable_passes(settings, value);
    return NULL;
}

static const char *apply_dump_passes(struct settings *settings, const char *value)
{
    replace_string(&settings->dump_folder, value);
    return *value ? NULL : "a folder";
}

static const char *apply_severity(struct settings *settings, const char *value)
{
    size_t length = strcspn(value, "=");
    enum code code = parse_code(value, length);
    if (code == CODE_COUNT || !value[length])
        return "CODE=LEVEL, with a code that \"spvlink check --help\" lists";
    if (code == CODE_REFUSED)
        return "another code, as a pipeline that was not checked cannot pass";
    for (enum level level = LEVEL_OFF; level < LEVEL_COUNT; level++) {
        if (strcmp(value + length + 1, level_names[level]) == 0) {
            settings->levels[code] = (unsigned char)level;
            return NULL;
        }
    }
    return "CODE=LEVEL, where LEVEL is error, warning, note or off";
}

static const char *apply_budget(struct settings *settings, const char *value)
{
    spvlink_stage_kind kind = SPVLINK_STAGE_ANY;
    size_t length = strcspn(value, ":="), cost = 0;
    if (value[length] == ':') {
        if (!(kind = parse_stage(value, length)))
            return "[STAGE:]WHAT=N, where STAGE is " STAGE_NAMES;
        value += length + 1;
        length = strcspn(value, "=");
    }
    while (cost < COST_COUNT && !is_word(value, length, cost_names[cost]))
        cost++;
    if (cost == COST_COUNT || !value[length])
        return "[STAGE:]WHAT=N, where WHAT is locations, components, instructions or bytes";
    struct budget budget = {.is_set = true, .limit = UINT32_MAX};
    const char *limit = value + length + 1;
    if (strcmp(limit, "none") != 0 && !parse_number(limit, SIZE_MAX, &budget.limit))
        return "[STAGE:]WHAT=N, where N is a whole number or none";
    settings->budgets[kind][cost] = budget;
    return NULL;
}

#define ROW(key_, spelling, value_, commands_, help_)                                              \
    .key = #key_, .name = (spelling), .value = (value_), .commands = (commands_), .help = (help_)

const struct option option_table[] = {
#define LINK_FLAG(key, name, value, commands, help, bit)                                           \
    {ROW(key, name, value, commands, help), .flag = (bit)},
#define LAYER_FLAG(key, name, value, commands, help, bit)                                          \
    LINK_FLAG(key, name, value, (commands) | FOR_RUN, help, bit)
#define LINK_VALUE(key, name, value, commands, help, bit)                                          \
    {ROW(key, name, value, commands, help), .flag = (bit), .apply = apply_##key},
#define COMMAND_OPTION(key, name, value, commands, help)                                           \
    {ROW(key, name, value, commands, help), .member = offsetof(struct arguments, key)},
#define LAYER_OPTION COMMAND_OPTION
#include "options/options.def"
    {0}};

bool option_is_setting(const struct option *option)
{
    return option->flag || option->apply;
}

const struct option *option_with_key(const char *key)
{
    for (const struct option *option = option_table; option->name; option++) {
        if (option_is_setting(option) && strcmp(option->key, key) == 0)
            return option;
    }
    return NULL;
}
