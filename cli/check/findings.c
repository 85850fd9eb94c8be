#include "findings.h"

#include "cli/base/paths.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

enum { NAMED_PIPELINES = 2 };

static void finding_free(struct finding *finding)
{
    free(finding->subject);
    free(finding->message);
    free(finding->source);
    free(finding->pipelines);
}

static void append(struct findings *findings, struct finding finding)
{
    findings->items = with_room(findings->items, findings->count, sizeof finding);
    findings->items[findings->count++] = finding;
}

void findings_add(struct findings *findings, const struct settings *settings,
                  struct finding finding, spvlink_source source)
{
    finding.level = settings_level(settings, finding.code);
    finding.subject = finding.subject ? finding.subject : copy_string("");
    finding.source = source.file && *source.file ? copy_string(source.file) : NULL;
    finding.line = finding.source ? source.line : 0;
    if (finding.level == LEVEL_OFF)
        finding_free(&finding);
    else
        append(findings, finding);
}

void findings_move(struct findings *to, struct findings *from)
{
    for (size_t i = 0; i < from->count; i++)
        append(to, from->items[i]);
    free(from->items);
    *from = (struct findings){0};
}

/* The worst case speaks for all. Frees `other`. */
static void absorb(struct finding *merged, struct finding *other)
{
    if (other->level > merged->level ||
        (other->level == merged->level && other->amount > merged->amount)) {
        char *message = merged->message;
        merged->message = other->message;
        other->message = message;
        merged->level = other->level;
    }
    if (other->amount > merged->amount)
        merged->amount = other->amount;
    finding_free(other);
}

static void add_pipeline(struct finding *finding, size_t index)
{
    if (finding->pipeline_count && finding->pipelines[finding->pipeline_count - 1] == index)
        return;
    finding->pipelines = with_room(finding->pipelines, finding->pipeline_count, sizeof index);
    finding->pipelines[finding->pipeline_count++] = index;
}

static int compare_numbers(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = strcmp(a->module, b->module);
    order = order ? order : compare_numbers(a->stage, b->stage);
    order = order ? order : compare_numbers(a->line, b->line);
    order = order ? order : compare_numbers(a->code, b->code);
    order = order ? order : strcmp(a->subject, b->subject);
    return order ? order : strcmp(a->partner ? a->partner : "", b->partner ? b->partner : "");
}

struct findings findings_merge(struct findings *by_pipeline, size_t pipeline_count)
{
    struct findings merged = {0};
    struct map known = {0}; /* an index into `merged`, plus 1 */
    for (size_t i = 0; i < pipeline_count; i++) {
        for (size_t j = 0; j < by_pipeline[i].count; j++) {
            struct finding *found = &by_pipeline[i].items[j];
            char *key = format("%d %d %s\n%s\n%s", found->code, found->stage, found->module,
                               found->partner ? found->partner : "", found->subject);
            size_t *number = &map_item(&known, key)->number;
            if (*number) {
                absorb(&merged.items[*number - 1], found);
            } else {
                append(&merged, *found);
                *number = merged.count;
            }
            add_pipeline(&merged.items[*number - 1], i);
            free(key);
        }
        free(by_pipeline[i].items);
        by_pipeline[i] = (struct findings){0};
    }
    map_clear(&known);
    if (merged.count)
        qsort(merged.items, merged.count, sizeof *merged.items, compare_findings);
    return merged;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    free(findings->items);
}

static json_t *path_from(const char *folder, const char *path)
{
    char *relative = path ? path_relative(folder, path) : NULL;
    json_t *string = relative ? report_string(relative) : NULL;
    free(relative);
    return string;
}

json_t *finding_identity(const struct finding *finding, const char *folder)
{
    return json_pack("{ss so ss* so* so*}", "code", code_table[finding->code].name, "module",
                     path_from(folder, finding->module), "stage",
                     finding->stage ? spvlink_stage_name(finding->stage) : NULL, "subject",
                     *finding->subject ? report_string(finding->subject) : NULL, "partner",
                     path_from(folder, finding->partner));
}

char *finding_text(const struct finding *finding, const struct manifest *manifest)
{
    struct text text = {0};
    size_t count = finding->pipeline_count;
    text_add(&text, "%s", finding->message);
    if (!manifest->pipelines[finding->pipelines[0]].name)
        return text.data;
    text_add(&text, " (pipeline%s ", plural(count));
    for (size_t i = 0; i < count && i < NAMED_PIPELINES; i++)
        text_add(&text, "%s\"%s\"", i ? ", " : "", manifest->pipelines[finding->pipelines[i]].name);
    if (count > NAMED_PIPELINES)
        text_add(&text, " and %zu more", count - NAMED_PIPELINES);
    text_add(&text, ")");
    return text.data;
}
