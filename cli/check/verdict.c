#include "verdict.h"

#include "report/report.h"

#include <stdlib.h>

void verdict_count(struct verdict *verdict)
{
    size_t count = verdict->manifest->pipeline_count;
    enum level *worst = allocate(count, sizeof *worst);
    for (size_t i = 0; i < verdict->findings->count; i++) {
        const struct finding *finding = &verdict->findings->items[i];
        verdict->accepted += finding->is_accepted;
        for (size_t j = 0; j < finding->pipeline_count && !finding->is_accepted; j++) {
            size_t index = finding->pipelines[j];
            enum level level = settings_level(
                &verdict->manifest->pipelines[index].pipeline.settings, finding->code);
            worst[index] = level > worst[index] ? level : worst[index];
        }
    }
    for (size_t i = 0; i < count; i++) {
        verdict->failed += worst[i] == LEVEL_ERROR;
        verdict->remarked += worst[i] == LEVEL_NOTE || worst[i] == LEVEL_WARNING;
    }
    free(worst);
}

void verdict_print_findings(const struct verdict *verdict)
{
    static const enum severity severities[] = {[LEVEL_NOTE] = SEVERITY_NOTE,
                                               [LEVEL_WARNING] = SEVERITY_WARNING,
                                               [LEVEL_ERROR] = SEVERITY_ERROR};
    const char *module = NULL;
    for (size_t i = 0; i < verdict->findings->count; i++) {
        const struct finding *finding = &verdict->findings->items[i];
        if (finding->is_accepted)
            continue;
        /* Many modules may come from one source file. */
        if (finding->module != module && verdict->manifest->pipelines[0].name)
            say(stderr, "In %s:\n", finding->module);
        module = finding->module;
        char *place = finding->source
                          ? format("%s:%zu", finding->source, finding->line)
                          : copy_string(finding->code == CODE_REFUSED ? NULL : finding->module);
        char *text = finding_text(finding, verdict->manifest);
        char *line = format("%s [%s]", text, code_table[finding->code].name);
        print_message(severities[finding->level], place, line);
        free(line);
        free(text);
        free(place);
    }
}

void verdict_print_summary(const struct verdict *verdict, FILE *stream)
{
    size_t count = verdict->manifest->pipeline_count;
    say(stream, "checked %zu pipeline%s: %zu failed, %zu passed with remarks\n", count,
        plural(count), verdict->failed, verdict->remarked);
    if (verdict->has_baseline)
        say(stream, "the baseline accepts %zu finding%s", verdict->accepted,
            plural(verdict->accepted));
    if (verdict->unmet)
        say(stream, ", and lists %zu that did not occur", verdict->unmet);
    say(stream, "%s", verdict->has_baseline ? "\n" : "");
}

json_t *verdict_pipeline_names(const struct verdict *verdict, const struct finding *finding)
{
    json_t *names = json_array();
    for (size_t i = 0; i < finding->pipeline_count; i++) {
        const char *name = verdict->manifest->pipelines[finding->pipelines[i]].name;
        if (name)
            json_array_append_new(names, report_string(name));
    }
    return names;
}

static json_t *describe_finding(const struct verdict *verdict, const struct finding *finding)
{
    json_t *source = finding->source ? json_pack("{so sI}", "file", report_string(finding->source),
                                                 "line", (json_int_t)finding->line)
                                     : NULL;
    /* clang-format off */
    return json_pack("{ss ss ss* so so* so* so so* so sb ss*}",
                     "code", code_table[finding->code].name,
                     "severity", level_names[finding->level],
                     "stage", finding->stage ? spvlink_stage_name(finding->stage) : NULL,
                     "subject", report_string(finding->subject),
                     "partner", finding->partner ? report_string(finding->partner) : NULL,
                     "amount", finding->amount ? json_integer((json_int_t)finding->amount) : NULL,
                     "message", report_string(finding->message),
                     "source", source,
                     "pipelines", verdict_pipeline_names(verdict, finding),
                     "accepted", finding->is_accepted,
                     "reason", finding->reason);
    /* clang-format on */
}

json_t *verdict_report(const struct verdict *verdict)
{
    json_t *modules = json_array(), *list = NULL;
    for (size_t i = 0; i < verdict->findings->count; i++) {
        const struct finding *finding = &verdict->findings->items[i];
        if (!i || finding->module != finding[-1].module) {
            list = json_array();
            json_array_append_new(
                modules,
                json_pack("{so so}", "file", report_string(finding->module), "findings", list));
        }
        json_array_append_new(list, describe_finding(verdict, finding));
    }
    return json_pack("{si sI sI sI sI so}", "format", REPORT_FORMAT, "checked",
                     (json_int_t)verdict->manifest->pipeline_count, "failed",
                     (json_int_t)verdict->failed, "remarked", (json_int_t)verdict->remarked,
                     "accepted", (json_int_t)verdict->accepted, "modules", modules);
}
