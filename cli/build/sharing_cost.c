/* A shared stage follows an option only if all its pipelines ask for the same. What each asks is
 * reduced to a number, and a stage remembers the first two that differ, so the search is linear. */
#include "sharing_cost.h"

#include "cli/present/present.h"
#include "report/report.h"

#include <stdlib.h>
#include <xxhash.h>

struct cost cost_of_stage(const spvlink_stage_info *info)
{
    const spvlink_sizes *sizes = info->after;
    bool reads = info->kind == SPVLINK_STAGE_FRAGMENT;
    return (struct cost){{
        [COST_LOCATIONS] = reads ? sizes->input_locations : sizes->output_locations,
        [COST_COMPONENTS] = reads ? sizes->input_components : sizes->output_components,
        [COST_INSTRUCTIONS] = sizes->instructions,
        [COST_BYTES] = sizes->bytes,
    }};
}

struct cost cost_of_pipeline(const struct linkage *linkage, size_t pipeline)
{
    const spvlink_pipeline *view = &linkage->views[pipeline];
    struct cost sum = {0};
    for (size_t i = 0; i < view->stage_count; i++) {
        const spvlink_stage_info *info = spvlink_result_stage(linkage->result, view->stages[i]);
        if (!info)
            continue;
        size_t first = info->kind == SPVLINK_STAGE_FRAGMENT ? COST_INSTRUCTIONS : 0;
        for (size_t kind = first; kind < COST_COUNT; kind++)
            sum.of[kind] += cost_of_stage(info).of[kind];
    }
    return sum;
}

/* One stage of one pipeline. */
struct use {
    const struct settings *settings;
    const struct entry *entry;
    bool rasterizes; /* it is the last stage before the rasterizer */
};

static uint64_t wish_spec(struct use use)
{
    const struct module *module = use.entry->module;
    uint64_t wish = 0;
    for (size_t i = 0; i < use.settings->spec_count; i++) {
        const spvlink_spec *spec = &use.settings->specs[i];
        if ((!spec->stage || spec->stage == use.entry->kind) &&
            has_id(module->spec_ids, module->spec_id_count, spec->id))
            wish += XXH64(&spec->as.bits, sizeof spec->as.bits, spec->id);
    }
    return wish;
}

/* A constant that another pipeline gives a value is not fixed at its default either. */
static uint64_t wish_defaults(struct use use)
{
    return use.entry->module->spec_id_count ? wish_spec(use) + 1 : 0;
}

static uint64_t wish_targets(struct use use)
{
    const struct settings *settings = use.settings;
    if (use.entry->kind != SPVLINK_STAGE_FRAGMENT)
        return 0;
    return XXH64(settings->color_targets,
                 settings->color_target_count * sizeof *settings->color_targets,
                 settings->flags & SPVLINK_ALPHA_TO_COVERAGE);
}

static uint64_t wish_topology(struct use use)
{
    return use.rasterizes && use.settings->topology > SPVLINK_TOPOLOGY_POINTS;
}

static uint64_t wish_last(struct use use)
{
    return use.rasterizes;
}

static uint64_t wish_vertex(struct use use)
{
    return use.entry->kind == SPVLINK_STAGE_VERTEX;
}

/* A pipeline asks for an option if it has one of the `flags` and `wish` is not 0, where given. */
static const struct shared_option {
    const char *key;
    uint64_t flags;
    uint64_t (*wish)(struct use use);
} shared_options[] = {
    {"no_fragment", SPVLINK_NO_FRAGMENT, wish_last},
    {"color_targets", SPVLINK_KNOWN_TARGETS, wish_targets},
    {"spec", 0, wish_spec},
    {"fix_spec_defaults", SPVLINK_FIX_SPEC_DEFAULTS, wish_defaults},
    {"topology", 0, wish_topology},
    {"optimize", SPVLINK_OPTIMIZE | SPVLINK_OPTIMIZE_SIZE, NULL},
    {"prune_attributes", SPVLINK_PRUNE_ATTRIBUTES, wish_vertex},
    {"prune_bindings", SPVLINK_PRUNE_BINDINGS, NULL},
    {"strip_debug", SPVLINK_STRIP_DEBUG, NULL},
};

static uint64_t wish_of(const struct pipeline *pipeline, size_t stage, size_t option)
{
    const struct shared_option *row = &shared_options[option];
    bool is_last = stage + 1 == pipeline->stage_count;
    struct use use = {&pipeline->settings, pipeline->entries[stage],
                      is_last ? pipeline->entries[stage]->kind != SPVLINK_STAGE_FRAGMENT
                              : pipeline->entries[stage + 1]->kind == SPVLINK_STAGE_FRAGMENT};
    if (row->flags && !(pipeline->settings.flags & row->flags))
        return 0;
    return row->wish ? row->wish(use) : 1;
}

/* The first two users of a stage that differ in something. */
struct dispute {
    const struct listed_pipeline *first, *second;
    uint64_t first_wish;
};

struct shared_stage {
    struct dispute users, options[COUNT_OF(shared_options)];
};

static struct shared_stage *shared_stage_of(struct map *stages, const struct entry *entry)
{
    char key[32];
    snprintf(key, sizeof key, "%p", (const void *)entry);
    struct map_item *item = map_item(stages, key);
    if (!item->value)
        item->value = allocate(1, sizeof(struct shared_stage));
    return item->value;
}

/* Returns a user that differs, if one is known yet. */
static const struct listed_pipeline *join(struct dispute *dispute,
                                          const struct listed_pipeline *user, uint64_t wish)
{
    if (!dispute->first)
        *dispute = (struct dispute){.first = user, .first_wish = wish};
    if (wish == dispute->first_wish)
        return dispute->second;
    dispute->second = dispute->second ? dispute->second : user;
    return dispute->first;
}

static void join_stages(struct map *stages, const struct listed_pipeline *listed,
                        struct rivalry *rivalry)
{
    const struct pipeline *pipeline = &listed->pipeline;
    *rivalry = (struct rivalry){0};
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        struct shared_stage *stage = shared_stage_of(stages, pipeline->entries[i]);
        const struct listed_pipeline *other = join(&stage->users, listed, (uintptr_t)listed);
        if (other && !rivalry->rival)
            *rivalry = (struct rivalry){other, pipeline->entries[i], 0};
        for (size_t option = 0; option < COUNT_OF(shared_options); option++) {
            uint64_t wish = wish_of(pipeline, i, option);
            other = join(&stage->options[option], listed, wish);
            if (other && wish && !rivalry->cancelled)
                *rivalry = (struct rivalry){other, pipeline->entries[i], 0};
            rivalry->cancelled |= other && wish ? 1U << option : 0;
        }
    }
}

struct rivalry *find_rivalries(const struct manifest *manifest)
{
    struct rivalry *rivalries = allocate(manifest->pipeline_count, sizeof *rivalries);
    struct map stages = {0};
    /* In the second round, every pipeline is known. */
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < manifest->pipeline_count; i++) {
            const struct listed_pipeline *listed = &manifest->pipelines[i];
            if (!listed->splits && !listed->pipeline.messages.failed)
                join_stages(&stages, listed, &rivalries[i]);
        }
    }
    map_clear(&stages);
    return rivalries;
}

static json_t *cost_to_json(struct cost cost)
{
    json_t *object = json_object();
    for (size_t kind = 0; kind < COST_COUNT; kind++)
        json_object_set_new(object, cost_names[kind], json_integer((json_int_t)cost.of[kind]));
    return object;
}

json_t *sharing_loss(const struct listed_pipeline *listed, const struct rivalry *rivalry,
                     struct cost shared, struct cost alone)
{
    bool loses = false;
    for (size_t kind = 0; kind < COST_COUNT; kind++)
        loses |= shared.of[kind] > alone.of[kind] && (kind != COST_BYTES || rivalry->cancelled);
    if (!loses || !rivalry->rival)
        return NULL;
    json_t *cancelled = json_array();
    for (size_t option = 0; option < COUNT_OF(shared_options); option++) {
        if (rivalry->cancelled >> option & 1)
            json_array_append_new(cancelled, json_string(shared_options[option].key));
    }
    return json_pack("{so so so so so so}", "pipeline", report_string(listed->name), "cancelled",
                     cancelled, "file", report_string(rivalry->entry->module->path), "with",
                     report_string(rivalry->rival->name), "shared", cost_to_json(shared), "alone",
                     cost_to_json(alone));
}

char *describe_sharing_loss(const json_t *loss)
{
    struct text text = {0};
    size_t i, shown = 0;
    const json_t *option;
    text_add(&text, "sharing %s with \"%s\"", string_at(loss, "file"), string_at(loss, "with"));
    json_array_foreach (json_object_get(loss, "cancelled"), i, option)
        text_add(&text, "%s%s", i ? ", " : " cancels ", json_string_value(option));
    for (size_t kind = 0; kind < COST_COUNT; kind++) {
        size_t shared = number_at(json_object_get(loss, "shared"), cost_names[kind]);
        size_t alone = number_at(json_object_get(loss, "alone"), cost_names[kind]);
        bool says_more = kind != COST_BYTES || !shown;
        if (shared > alone && says_more)
            text_add(&text, "%s%zu %s instead of %zu", shown++ ? ", " : ": ", shared,
                     cost_names[kind], alone);
    }
    return text.data;
}
