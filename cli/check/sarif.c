/* The findings as a log in SARIF 2.1.0. */
#include "verdict.h"

#include "cli/base/paths.h"
#include "report/report.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* In a message, "{0}" is a placeholder and "[text](target)" a link, unless they are escaped. */
static json_t *message_of(const char *plain)
{
    const char *escaped = strstr(plain, "](") ? "\\[]" : "";
    struct text text = {0};
    text_add(&text, "%s", "");
    for (const char *at = plain; *at; at++) {
        if (*at == '{' || *at == '}')
            text_append(&text, at, 1);
        else if (strchr(escaped, *at))
            text_append(&text, "\\", 1);
        text_append(&text, at, 1);
    }
    json_t *message = json_pack("{so}", "text", report_string(text.data));
    free(text.data);
    return message;
}

/* Relative for a file under the current folder, which is the checkout's root in CI. A source's name
 * is as its compiler was given it, perhaps on another system. */
static json_t *artifact_at(const char *spelling)
{
    char *path = copy_string(spelling);
    for (char *at = path; *at; at++)
        *at = (char)(*at == '\\' ? '/' : *at);
    bool has_drive = isalpha((unsigned char)path[0]) && path[1] == ':' && path[2] == '/';
    char *place = has_drive && !OS_HAS_DRIVES ? copy_string(path) : path_relative("", path);
    if (strncmp(place, "../", strlen("../")) == 0) {
        free(place);
        place = path_normalize(path);
    }
    has_drive = isalpha((unsigned char)place[0]) && place[1] == ':' && place[2] == '/';

    struct text uri = {0};
    text_add(&uri, "%s",
             has_drive         ? "file:///"
             : place[0] != '/' ? ""
             : place[1] == '/' ? "file:"
                               : "file://");
    for (const char *at = place; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool is_plain = (byte < 128 && isalnum(byte)) || strchr("/-._~", byte) ||
                        (has_drive && at == place + 1);
        text_add(&uri, is_plain ? "%c" : "%%%02X", byte);
    }
    json_t *artifact = json_pack("{ss}", "uri", uri.data);
    free(uri.data);
    free(place);
    free(path);
    return artifact;
}

static json_t *location_of(const struct finding *finding)
{
    json_t *region =
        finding->line ? json_pack("{sI}", "startLine", (json_int_t)finding->line) : NULL;
    return json_pack("{s{so so*}}", "physicalLocation", "artifactLocation",
                     artifact_at(finding->source ? finding->source : finding->module), "region",
                     region);
}

static json_t *fingerprint_of(const struct finding *finding)
{
    struct text text = {0};
    json_t *identity = finding_identity(finding, "");
    text_add_json(&text, identity, JSON_COMPACT);
    json_t *fingerprint = json_sprintf("%016" PRIx64, (uint64_t)XXH3_64bits(text.data, text.size));
    json_decref(identity);
    free(text.data);
    return fingerprint;
}

static json_t *suppressions_of(const struct finding *finding)
{
    return finding->is_accepted
               ? json_pack("[{ss ss*}]", "kind", "external", "justification", finding->reason)
               : json_array();
}

static json_t *result_of(const struct verdict *verdict, const struct finding *finding)
{
    char *text = finding_text(finding, verdict->manifest);
    /* clang-format off */
    json_t *result = json_pack("{ss si ss so s[o] so s{so} so* s{so}}",
        "ruleId", code_table[finding->code].name,
        "ruleIndex", (int)finding->code,
        "level", level_names[finding->level],
        "message", message_of(text),
        "locations", location_of(finding),
        "analysisTarget", artifact_at(finding->module),
        "partialFingerprints", "spvlinkFinding/v1", fingerprint_of(finding),
        "suppressions", verdict->has_baseline ? suppressions_of(finding) : NULL,
        "properties", "pipelines", verdict_pipeline_names(verdict, finding));
    /* clang-format on */
    free(text);
    return result;
}

static json_t *rule_of(const struct code_row *code)
{
    bool is_on = code->level != LEVEL_OFF;
    /* clang-format off */
    return json_pack("{ss s{ss} s{ss++} s{ss} s{sb ss}}",
        "id", code->name,
        "shortDescription", "text", code->meaning,
        "fullDescription", "text", code->meaning, " ", code->remedy,
        "help", "text", code->remedy,
        "defaultConfiguration", "enabled", is_on,
                                "level", level_names[is_on ? code->level : LEVEL_NOTE]);
    /* clang-format on */
}

json_t *verdict_sarif(const struct verdict *verdict)
{
    json_t *rules = json_array(), *results = json_array();
    for (size_t i = 0; i < CODE_COUNT; i++)
        json_array_append_new(rules, rule_of(&code_table[i]));
    for (size_t i = 0; i < verdict->findings->count; i++)
        json_array_append_new(results, result_of(verdict, &verdict->findings->items[i]));
    json_t *tool = json_pack("{s{ss ss so}}", "driver", "name", "spvlink", "version",
                             spvlink_version(), "rules", rules);
    return json_pack("{ss ss s[{so so}]}", "$schema",
                     "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                     "sarif-schema-2.1.0.json",
                     "version", "2.1.0", "runs", "tool", tool, "results", results);
}
