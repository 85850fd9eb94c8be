/* Fills page.html with its data. The page's script shows every string as text. */
#include "present.h"

#include "report/report.h"

#include <stdlib.h>
#include <string.h>

static const unsigned char template_bytes[] = {
#include "page.inc"
    0};
static const char marker[] = "DATA_GOES_HERE";

/* [before, after], summed over a list of the report. */
static json_t *total(const json_t *report, const char *list, const char *key)
{
    size_t before = 0, after = 0, i;
    const json_t *item;
    json_array_foreach (json_object_get(report, list), i, item) {
        before += number_at(json_object_get(item, "before"), key);
        after += number_at(json_object_get(item, "after"), key);
    }
    return json_pack("[II]", (json_int_t)before, (json_int_t)after);
}

static json_t *both_sides(const json_t *stage, const char *key)
{
    return json_pack("[II]", (json_int_t)number_at(json_object_get(stage, "before"), key),
                     (json_int_t)number_at(json_object_get(stage, "after"), key));
}

static json_t *stage_records(const json_t *report)
{
    json_t *records = json_array(), *stage;
    size_t i;
    json_array_foreach (json_object_get(report, "stages"), i, stage) {
        json_t *record = json_pack("{ss ss so so}", "stage", string_at(stage, "stage"), "file",
                                   string_at(stage, "file"), "bytes", both_sides(stage, "bytes"),
                                   "instructions", both_sides(stage, "instructions"));
        bool reads = strcmp(string_at(stage, "stage"), "frag") == 0;
        json_object_set_new(record, "locations",
                            both_sides(stage, reads ? "input_locations" : "output_locations"));
        json_object_set_new(record, "components",
                            both_sides(stage, reads ? "input_components" : "output_components"));
        json_object_set(record, "empty", json_object_get(stage, "empty"));
        json_object_set(record, "attributes", json_object_get(stage, "unused_attributes"));
        json_object_set(record, "bindings", json_object_get(stage, "unused_bindings"));
        json_array_append_new(records, record);
    }
    return records;
}

char *page_record(const char *name, const json_t *report, const char *error)
{
    json_t *record = json_pack("{so}", "name", report_string(name));
    if (error) {
        json_object_set_new(record, "error", report_string(error));
    } else {
        json_object_set_new(record, "locations", total(report, "boundaries", "locations"));
        json_object_set_new(record, "components", total(report, "boundaries", "components"));
        json_object_set_new(record, "instructions", total(report, "stages", "instructions"));
        json_object_set_new(record, "bytes", total(report, "stages", "bytes"));
        json_object_set_new(record, "stages", stage_records(report));
        json_object_set_new(record, "grids", grids_of(report));
        json_object_set(record, "warnings", json_object_get(report, "warnings"));
    }
    struct text text = {0};
    text_add_json(&text, record, JSON_COMPACT);
    json_decref(record);
    return text.data;
}

/* Without a "<", nothing in the JSON can end its script element. */
static void add_escaped(struct text *page, const char *json)
{
    while (*json) {
        size_t length = strcspn(json, "<");
        text_append(page, json, length);
        if (json[length])
            text_add(page, "\\u003c");
        json += length + (json[length] != 0);
    }
}

void page_begin(struct text *page, const char *title, const size_t bytes[2])
{
    const char *template = (const char *)template_bytes;
    json_t *head =
        json_pack("{so so*}", "title", report_string(title), "bytes",
                  bytes ? json_pack("[II]", (json_int_t)bytes[0], (json_int_t)bytes[1]) : NULL);
    struct text json = {0};
    text_add_json(&json, head, 0);
    text_append(page, template, (size_t)(strstr(template, marker) - template));
    text_add(page, "[");
    add_escaped(page, json.data);
    free(json.data);
    json_decref(head);
}

void page_add(struct text *page, const char *record)
{
    text_add(page, ",\n");
    add_escaped(page, record);
}

void page_end(struct text *page)
{
    text_add(page, "]%s", strstr((const char *)template_bytes, marker) + strlen(marker));
}

struct text page_of(const char *template, const json_t *data)
{
    struct text page = {0}, json = {0};
    const char *place = strstr(template, marker);
    text_add_json(&json, data, JSON_COMPACT);
    text_append(&page, template, (size_t)(place - template));
    add_escaped(&page, json.data);
    text_add(&page, "%s", place + strlen(marker));
    free(json.data);
    return page;
}
