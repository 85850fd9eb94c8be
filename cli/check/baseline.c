#include "baseline.h"

#include "cli/base/paths.h"
#include "cli/base/suggestion.h"
#include "cli/files/document.h"
#include "cli/present/present.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

/* Those that tell findings apart come first. */
static const char *const keys[] = {"code",    "module", "partner", "stage",
                                   "subject", "reason", "amount",  NULL};
enum { IDENTITY_KEYS = 5 };

/* One text for each way to spell an identity. The caller frees it. */
static char *key_of(const struct baseline *baseline, const json_t *identity)
{
    struct text key = {0};
    for (size_t i = 0; i < IDENTITY_KEYS; i++) {
        char *value = copy_string(string_at(identity, keys[i]));
        bool is_path =
            *value && (strcmp(keys[i], "module") == 0 || strcmp(keys[i], "partner") == 0);
        for (char *at = value; is_path && *at; at++)
            *at = (char)(*at == '\\' ? '/' : *at);
        char *joined = is_path ? path_join(baseline->folder, value) : NULL;
        char *place = is_path ? path_normalize(joined) : NULL;
        text_add(&key, "%s\n", is_path ? place : value);
        free(place);
        free(joined);
        free(value);
    }
    return key.data;
}

static void check_code(struct document *document, struct node code)
{
    const char *name = json_string_value(code.value);
    enum code known = name ? parse_code(name, strlen(name)) : CODE_MISMATCH;
    struct suggestion suggestion = {.typed = name};
    if (known == CODE_REFUSED)
        document_mistake(document, code, format("a pipeline that was refused cannot be accepted"));
    if (known != CODE_COUNT)
        return;
    for (size_t i = 0; i < CODE_COUNT; i++)
        suggestion_offer(&suggestion, code_table[i].name);
    document_mistake(document, code,
                     format("unknown code \"%s\"%s", name, suggestion_hint(&suggestion)));
}

static void check_member(struct document *document, struct node member)
{
    struct suggestion suggestion = {.typed = member.key};
    const char *const *key = keys;
    for (; *key && strcmp(*key, member.key) != 0; key++)
        suggestion_offer(&suggestion, *key);
    bool is_amount = *key && !key[1];
    if (!*key)
        document_mistake(document, member,
                         format("unknown key \"%s\"%s", member.key, suggestion_hint(&suggestion)));
    if (!*key || json_is_null(member.value))
        return;
    if (!is_amount)
        document_expect(document, member, JSON_STRING);
    else if (!json_is_number(member.value) || json_number_value(member.value) < 0)
        document_mistake(document, member, format("\"amount\" must be a number, 0 or more"));
}

static void read_entry(struct baseline *baseline, struct document *document, struct node entry)
{
    if (!document_expect(document, entry, JSON_OBJECT))
        return;
    node_for_each (member, entry)
        check_member(document, member);
    check_code(document, node_member(entry, "code"));
    if (!document->mistake_count &&
        (!*string_at(entry.value, "code") || !*string_at(entry.value, "module")))
        document_mistake(document, entry,
                         format("an accepted finding needs \"code\" and \"module\""));
    char *key = key_of(baseline, entry.value);
    json_object_set_nocheck(baseline->entries, key, entry.value);
    free(key);
}

bool baseline_open(struct baseline *baseline, const char *path, bool may_be_missing,
                   struct messages *messages)
{
    *baseline = (struct baseline){path_folder(path), json_object()};
    if (os_inspect(path).kind == OS_MISSING)
        return may_be_missing ||
               fail(messages, "%s: there is no such baseline; --update-baseline makes one", path);

    struct document document;
    if (document_open(&document, path, 1, messages)) {
        struct node accepted = node_member(document.root, "accepted");
        if (!accepted.value)
            document_mistake(
                &document, document.root,
                format("this is not a baseline: it has no list of \"accepted\" findings"));
        else if (document_expect(&document, accepted, JSON_ARRAY)) {
            node_for_each (entry, accepted)
                read_entry(baseline, &document, entry);
        }
    }
    document_close(&document);
    return !messages->failed;
}

void baseline_close(struct baseline *baseline)
{
    json_decref(baseline->entries);
    free(baseline->folder);
}

static const json_t *entry_of(const struct baseline *baseline, const struct finding *finding)
{
    json_t *identity = finding_identity(finding, baseline->folder);
    char *key = key_of(baseline, identity);
    const json_t *entry = json_object_get(baseline->entries, key);
    free(key);
    json_decref(identity);
    return entry;
}

size_t baseline_apply(const struct baseline *baseline, struct findings *findings)
{
    size_t unmet = json_object_size(baseline->entries);
    for (size_t i = 0; i < findings->count && baseline->entries; i++) {
        struct finding *finding = &findings->items[i];
        const json_t *entry = entry_of(baseline, finding),
                     *amount = json_object_get(entry, "amount");
        if (!entry)
            continue;
        unmet -= unmet > 0;
        finding->reason = json_string_value(json_object_get(entry, "reason"));
        finding->is_accepted =
            !json_is_number(amount) || (double)finding->amount <= json_number_value(amount);
        if (!finding->is_accepted) {
            char *message = format("%s; the baseline accepts %.0f, not %zu", finding->message,
                                   json_number_value(amount), finding->amount);
            free(finding->message);
            finding->message = message;
        }
    }
    return unmet;
}

struct text baseline_renew(const struct baseline *baseline, struct findings *findings)
{
    /* An entry to a line, in an order that no edit to a shader changes, for version control. */
    struct map lines = {0};
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        json_t *entry = finding_identity(finding, baseline->folder);
        json_t *reason = json_object_get(entry_of(baseline, finding), "reason");
        if (finding->amount)
            json_object_set_new(entry, "amount", json_integer((json_int_t)finding->amount));
        if (reason)
            json_object_set(entry, "reason", reason);
        finding->is_accepted = true;
        finding->reason = json_string_value(reason);
        struct text line = {0};
        text_add_json(&line, entry, 0);
        map_add(&lines, line.data);
        free(line.data);
        json_decref(entry);
    }
    struct text text = {0};
    const char **sorted = map_sorted_keys(&lines);
    text_add(&text, "{\"format\": %d,\n \"accepted\": [", REPORT_FORMAT);
    for (size_t i = 0; i < map_count(&lines); i++)
        text_add(&text, "%s\n  %s", i ? "," : "", sorted[i]);
    text_add(&text, "\n ]}\n");
    free(sorted);
    map_clear(&lines);
    return text;
}
