#include "settings.h"

#include <stdlib.h>
#include <string.h>

spvlink_stage_kind parse_stage(const char *text, size_t length)
{
    for (spvlink_stage_kind kind = SPVLINK_STAGE_VERTEX; kind <= SPVLINK_STAGE_CALLABLE; kind++) {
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

void settings_add_keep(struct settings *settings, spvlink_keep keep)
{
    settings->keeps = with_room(settings->keeps, settings->keep_count, sizeof keep);
    settings->keeps[settings->keep_count++] = keep;
}

void settings_set_color_targets(struct settings *settings, const spvlink_color_target *targets,
                                size_t count)
{
    free(settings->color_targets);
    settings->color_targets = duplicate(targets, count * sizeof *targets);
    settings->color_target_count = count;
}

static bool list_has(const char *list, const char *name)
{
    while (list && !is_word(list, strcspn(list, ","), name)) {
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    return list != NULL;
}

void settings_disable_passes(struct settings *settings, const char *names)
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

static void merge_policy(struct settings *settings, const struct settings *above)
{
    for (size_t code = 0; code < CODE_COUNT; code++) {
        if (above->levels[code])
            settings->levels[code] = above->levels[code];
    }
    for (size_t kind = 0; kind < STAGE_KIND_COUNT; kind++) {
        for (size_t cost = 0; cost < COST_COUNT; cost++) {
            if (above->budgets[kind][cost].is_set)
                settings->budgets[kind][cost] = above->budgets[kind][cost];
        }
    }
}

enum level settings_level(const struct settings *settings, enum code code)
{
    if (settings->levels[code])
        return settings->levels[code];
    return settings->flags & SETTING_STRICT && code_table[code].is_strict ? LEVEL_ERROR
                                                                          : code_table[code].level;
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
        settings_set_color_targets(settings, above->color_targets, above->color_target_count);
    for (size_t kind = 0; kind < STAGE_KIND_COUNT; kind++)
        replace_string(&settings->entries[kind], above->entries[kind]);
    replace_string(&settings->target_env, above->target_env);
    replace_string(&settings->dump_folder, above->dump_folder);
    if (above->disabled_passes)
        settings_disable_passes(settings, above->disabled_passes);
    merge_policy(settings, above);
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
        .flags = (uint32_t)settings->flags,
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
