/* Whatever the report does not say is taken to be needed. */
#include "live_report.h"

#include "cli/options/settings.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_COMPONENTS = 15, LOCATION_COUNT_LIMIT = 1 << 14 };

/* The entry for a location, or NULL after a mistake. */
static spvlink_consumer_location *location_entry(struct live_report *report, struct node node,
                                                 uint32_t location)
{
    size_t *count = &report->consumer.location_count;
    for (size_t i = 0; i < *count; i++) {
        if (report->locations[i].location == location)
            return &report->locations[i];
    }
    if (*count == LOCATION_COUNT_LIMIT) {
        document_mistake(&report->document, node,
                         format("more than %d locations", LOCATION_COUNT_LIMIT));
        return NULL;
    }
    report->locations = with_room(report->locations, *count, sizeof *report->locations);
    report->locations[*count] = (spvlink_consumer_location){.location = location};
    return &report->locations[(*count)++];
}

static bool read_components(struct live_report *report, struct node components, bool are_live)
{
    static const char lanes[] = "xyzw";
    struct document *document = &report->document;
    if (components.value && !document_expect(document, components, JSON_OBJECT))
        return false;
    node_for_each (member, components) {
        const char *letters = json_string_value(member.value);
        uint32_t location;
        if (!parse_number(member.key, SIZE_MAX, &location) || !letters ||
            letters[strspn(letters, lanes)])
            return document_mistake(
                document, member,
                format("expected a location and its components, such as \"2\": \"xyw\""));
        spvlink_consumer_location *entry = location_entry(report, member, location);
        if (!entry)
            return false;
        for (; *letters; letters++) {
            uint8_t bit = (uint8_t)(1U << (strchr(lanes, *letters) - lanes));
            entry->declared |= bit;
            if (are_live)
                entry->live |= bit;
        }
    }
    return true;
}

/* A live location whose components are not listed is needed whole. */
static bool read_locations(struct live_report *report, struct node locations)
{
    struct document *document = &report->document;
    if (locations.value && !document_expect(document, locations, JSON_ARRAY))
        return false;
    node_for_each (item, locations) {
        json_int_t location = json_integer_value(item.value);
        if (!json_is_integer(item.value) || location < 0 || location > UINT32_MAX)
            return document_mistake(document, item, format("expected a location's number"));
        spvlink_consumer_location *entry = location_entry(report, item, (uint32_t)location);
        if (!entry)
            return false;
        if (!entry->live)
            entry->live = entry->declared = ALL_COMPONENTS;
    }
    return true;
}

static bool read_builtins(struct live_report *report, struct node builtins)
{
    static const char *const passed_on[] = {"Position",      "PointSize",      "ClipDistance",
                                            "CullDistance",  "PrimitiveId",    "Layer",
                                            "ViewportIndex", "TessLevelOuter", "TessLevelInner"};
    if (!builtins.value) {
        report->consumer.live_builtins = passed_on;
        report->consumer.live_builtin_count = COUNT_OF(passed_on);
        return true;
    }
    if (!document_expect(&report->document, builtins, JSON_ARRAY))
        return false;
    report->builtins = allocate(json_array_size(builtins.value), sizeof *report->builtins);
    report->consumer.live_builtins = report->builtins;
    node_for_each (item, builtins) {
        if (!document_expect(&report->document, item, JSON_STRING))
            return false;
        report->builtins[report->consumer.live_builtin_count++] = json_string_value(item.value);
    }
    return true;
}

static struct node find_consumer(struct live_report *report, spvlink_stage_kind producer)
{
    struct document *document = &report->document;
    struct node stages = node_member(document->root, "stages"), found = {0};
    if (!json_is_array(stages.value)) {
        document_mistake(
            document, document->root,
            format("no list of \"stages\"; \"spvlink analyze CONSUMER.spv\" writes this report"));
        return found;
    }
    node_for_each (stage, stages) {
        const char *name = json_string_value(json_object_get(stage.value, "stage"));
        spvlink_stage_kind kind = name ? parse_stage(name, strlen(name)) : SPVLINK_STAGE_ANY;
        if (!kind) {
            document_mistake(document, stage, format("\"stage\" must be " STAGE_NAMES));
            return (struct node){0};
        }
        if (kind > producer && (!found.value || kind < report->consumer.kind)) {
            found = stage;
            report->consumer.kind = kind;
        }
    }
    if (!found.value)
        document_mistake(
            document, stages,
            format("none of these stages can follow a %s stage", spvlink_stage_name(producer)));
    return found;
}

bool live_report_open(struct live_report *report, const char *path, spvlink_stage_kind producer,
                      struct messages *messages)
{
    struct document *document = &report->document;
    *report = (struct live_report){.consumer.struct_size = sizeof report->consumer};
    if (!document_open(document, path, 1, messages))
        return false;
    struct node stage = find_consumer(report, producer);
    if (!stage.value)
        return false;

    /* There, an input may be dead only because its own producer's constant was moved in. */
    if (stage.index > 0 && json_is_true(json_object_get(document->root.value, "optimized")))
        return document_mistake(
            document, stage,
            format(
                "this stage was optimized with another producer; analyze the consumer on its own"));

    struct node components = node_member(stage, "live_components");
    struct node locations = node_member(stage, "live_locations");
    struct node declared = node_member(stage, "declared_components");
    if (!components.value && !locations.value)
        return document_mistake(
            document, stage,
            format("this stage has neither \"live_components\" nor \"live_locations\""));
    bool read = read_components(report, components, true) && read_locations(report, locations) &&
                read_components(report, declared, false) &&
                read_builtins(report, node_member(stage, "live_builtins"));
    report->consumer.locations = report->locations;
    report->consumer.declares_everything = !declared.value;
    report->left_alone = json_string_value(json_object_get(stage.value, "left_alone"));
    return read;
}

void live_report_close(struct live_report *report)
{
    document_close(&report->document);
    free(report->locations);
    free(report->builtins);
}
