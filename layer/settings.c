#include "settings.h"

#include "log.h"
#include "names.h"
#include "vulkan/chain.h"

#include <ctype.h>
#include <errno.h>
#include <spvlink/spvlink.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "vk_layer_settings.txt"
#define FILE_KEY_PREFIX "spvlink_optimize."

enum { FILE_SIZE_LIMIT = 16 << 20 };

bool join_path(char path[PATH_SIZE], const char *folder, const char *name)
{
    int length = snprintf(path, PATH_SIZE, "%s/%s", folder, name);

    return length > 0 && length < PATH_SIZE;
}

/* What follows `prefix` in `text`, whatever their case; NULL if it does not start so. */
static const char *after_prefix(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (tolower((unsigned char)*text) != tolower((unsigned char)*prefix))
            return NULL;
    return text;
}

static bool is_word(const char *text, const char *word)
{
    const char *rest = after_prefix(text, word);

    return rest && !*rest;
}

static bool parse_boolean(const char *text, bool *value)
{
    static const char *const words[] = {"false", "true", "0", "1", "off", "on", "no", "yes", ""};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is_word(text, words[i])) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

/* Each setter returns NULL, or what it expected. */
static const char *set_path(char path[PATH_SIZE], const char *value)
{
    /* "C:name" starts from that drive's own current folder. */
    bool is_relative = value[0] && !os_root_length(value) && !(OS_HAS_DRIVES && value[1] == ':');
    char *current = is_relative ? os_current_folder() : NULL;
    bool fits = current ? join_path(path, current, value)
                        : snprintf(path, PATH_SIZE, "%s", value) < PATH_SIZE;

    free(current);
    if (fits)
        return NULL;
    path[0] = 0;
    return "a shorter path";
}

static const char *set_flag(struct layer_settings *settings, uint32_t flag, const char *value)
{
    bool is_on;

    if (!parse_boolean(value, &is_on))
        return "true or false";
    settings->flags = is_on ? settings->flags | flag : settings->flags & ~flag;
    return NULL;
}

static const char *set_report_dir(struct layer_settings *settings, const char *value)
{
    return set_path(settings->report_dir, value);
}

static const char *set_capture_dir(struct layer_settings *settings, const char *value)
{
    return set_path(settings->capture_dir, value);
}

static const char *set_log(struct layer_settings *settings, const char *value)
{
    settings->log = true;
    settings->log_file[0] = 0;
    if (parse_boolean(value, &settings->log) || is_word(value, "stderr"))
        return NULL;
    return set_path(settings->log_file, value);
}

static const struct {
    const char *name;
    const char *(*set)(struct layer_settings *settings, const char *value);
    uint32_t flag;
} known_settings[] = {
#define LAYER_FLAG(key, spelling, value, commands, help, flag) {#key, NULL, flag},
#define LAYER_OPTION(key, ...) {#key, set_##key, 0},
#include "options/options.def"
};

static const char known_names[] =
#define LAYER_FLAG(key, ...) " " #key
#define LAYER_OPTION(key, ...) " " #key
#include "options/options.def"
    ;

static void apply(struct layer_settings *settings, const char *place, const char *name,
                  const char *value)
{
    for (size_t i = 0; i < COUNT_OF(known_settings); i++) {
        if (!is_word(name, known_settings[i].name))
            continue;

        const char *expected = known_settings[i].set
                                   ? known_settings[i].set(settings, value)
                                   : set_flag(settings, known_settings[i].flag, value);
        if (expected)
            layer_warn("%s: expected %s for %s, not '%s'", place, expected, name, value);
        return;
    }
    layer_warn("%s: no setting '%s'; there are:%s", place, name, known_names);
}

#ifdef VK_EXT_layer_settings
static void read_program_setting(struct layer_settings *settings, const VkLayerSettingEXT *setting)
{
    const char *place = "VK_EXT_layer_settings", *name = setting->pSettingName;

    if (strcmp(setting->pLayerName, LAYER_NAME) != 0 || !setting->valueCount)
        return;
    if (setting->type == VK_LAYER_SETTING_TYPE_BOOL32_EXT)
        apply(settings, place, name, *(const VkBool32 *)setting->pValues ? "true" : "false");
    else if (setting->type == VK_LAYER_SETTING_TYPE_STRING_EXT)
        apply(settings, place, name, *(const char *const *)setting->pValues);
    else
        layer_warn("%s: expected a boolean or a string for %s", place, name);
}

static void read_program_settings(struct layer_settings *settings, const void *chain)
{
    const VkLayerSettingsCreateInfoEXT *given;

    for (; (given = chain_find(chain, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT));
         chain = given->pNext)
        for (uint32_t i = 0; i < given->settingCount; i++)
            read_program_setting(settings, &given->pSettings[i]);
}
#endif

static char *trim(char *text)
{
    size_t length = strlen(text += strspn(text, " \t"));

    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    text[length] = 0;
    return text;
}

/* A value ends at its closing quote, or at a '#' that follows a blank. */
static const char *read_value(char *text)
{
    char *value = text + strspn(text, " \t");
    char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

    if (closing) {
        *closing = 0;
        return value + 1;
    }
    for (char *at = value; *at; at++) {
        if (*at == '#' && at > text && (at[-1] == ' ' || at[-1] == '\t')) {
            *at = 0;
            break;
        }
    }
    return trim(value);
}

static void read_line(struct layer_settings *settings, const char *path, unsigned number,
                      char *line)
{
    char place[PATH_SIZE + 16], *equals = strchr(line, '=');

    if (equals)
        *equals = 0;

    const char *name = after_prefix(trim(line), FILE_KEY_PREFIX);
    if (!name)
        return;
    snprintf(place, sizeof place, "%s:%u", path, number);
    if (equals)
        apply(settings, place, name, read_value(equals + 1));
    else
        layer_warn("%s: expected NAME = VALUE", place);
}

static void read_file(struct layer_settings *settings, const char *path)
{
    char *text = NULL;
    int error = os_read_text(path, FILE_SIZE_LIMIT, &text);

    if (error) {
        layer_warn("%s: %s", path,
                   error == EILSEQ ? "not text; save it as UTF-8" : strerror(error));
        return;
    }

    char *line = text;
    for (unsigned number = 1; *line; number++) {
        char *end = line + strcspn(line, "\r\n");
        char *next = !*end ? end : end[0] == '\r' && end[1] == '\n' ? end + 2 : end + 1;

        *end = 0;
        read_line(settings, path, number, line);
        line = next;
    }
    free(text);
}

static bool has_file(char path[PATH_SIZE], const char *folder, const char *name)
{
    return folder && *folder && join_path(path, folder, name) && os_inspect(path).kind == OS_FILE;
}

static bool has_users_file(char path[PATH_SIZE])
{
    char *data = os_environment("XDG_DATA_HOME"), *home = os_environment("HOME");
    bool is_found = data && *data
                        ? has_file(path, data, "vulkan/settings.d/" FILE_NAME)
                        : has_file(path, home, ".local/share/vulkan/settings.d/" FILE_NAME);

    free(home);
    free(data);
    return is_found;
}

/* In the order of Khronos's layers, so that one file serves them all: the user's own, which Vulkan
 * Configurator writes, then the one that is `named`, then the current folder. */
static bool find_file(char path[PATH_SIZE], const char *named)
{
    if (has_users_file(path))
        return true;
    if (named && *named) {
        enum os_file_kind kind = os_inspect(named).kind;

        if (kind == OS_FOLDER)
            return has_file(path, named, FILE_NAME);
        if (kind != OS_MISSING)
            return !set_path(path, named);
        layer_warn("VK_LAYER_SETTINGS_PATH: %s: %s", named, strerror(ENOENT));
    }
    return has_file(path, ".", FILE_NAME);
}

static void read_environment(struct layer_settings *settings)
{
    for (size_t i = 0; i < COUNT_OF(known_settings); i++) {
        char variable[64];
        snprintf(variable, sizeof variable, LAYER_VARIABLE_PREFIX "%s", known_settings[i].name);
        for (char *at = variable; *at; at++)
            *at = (char)toupper((unsigned char)*at);

        char *value = os_environment(variable);
        if (value)
            apply(settings, variable, known_settings[i].name, value);
        free(value);
    }
}

/* Empties `path` if it cannot be used. */
static void drop_on_error(char *path, int error)
{
    if (!error)
        return;
    layer_warn("cannot write to %s: %s", path, strerror(error));
    path[0] = 0;
}

void layer_settings_load(struct layer_settings *settings, const VkInstanceCreateInfo *info)
{
    char path[PATH_SIZE], *named = os_environment("VK_LAYER_SETTINGS_PATH");

    *settings = (struct layer_settings){0};
#ifdef VK_EXT_layer_settings
    read_program_settings(settings, info->pNext);
#else
    (void)info;
#endif
    if (find_file(path, named))
        read_file(settings, path);
    free(named);
    read_environment(settings);

    if (settings->report_dir[0])
        drop_on_error(settings->report_dir, os_make_folders(settings->report_dir));
    if (settings->capture_dir[0])
        drop_on_error(settings->capture_dir, os_make_folders(settings->capture_dir));
    if (settings->log_file[0]) {
        FILE *file = os_open(settings->log_file, "ab");
        drop_on_error(settings->log_file, file ? fclose(file) : errno);
    }
}
