/* spvlink check: says what is wrong or wasted, less what a baseline accepts. Writes no module. */
#include "cli/build/manifest_open.h"
#include "cli/check/baseline.h"
#include "cli/check/inspect.h"
#include "cli/check/verdict.h"
#include "cli/files/outputs.h"
#include "cli/present/present.h"
#include "commands.h"

static bool has_refusal(const struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].code == CODE_REFUSED)
            return true;
    }
    return false;
}

static int check_manifest(struct manifest *manifest, const struct baseline *baseline,
                          const struct arguments *arguments, struct messages *messages)
{
    struct outputs outputs = {.skips_unchanged = true};
    struct findings findings = inspect_manifest(manifest, arguments->quiet);
    struct verdict verdict = {
        .manifest = manifest, .findings = &findings, .has_baseline = arguments->baseline};
    if (arguments->update_baseline && !has_refusal(&findings)) {
        outputs_add_named(&outputs, arguments->baseline, baseline_renew(baseline, &findings));
    } else {
        verdict.unmet = baseline_apply(baseline, &findings);
        if (arguments->update_baseline)
            messages_add(messages, SEVERITY_NOTE, arguments->baseline,
                         "not updated, since a pipeline could not be checked");
    }
    verdict_count(&verdict);
    verdict_print_findings(&verdict);
    if (arguments->report)
        outputs_add_json(&outputs, arguments->report, verdict_report(&verdict));
    if (arguments->sarif)
        outputs_add_json(&outputs, arguments->sarif, verdict_sarif(&verdict));
    if (outputs_commit(&outputs, messages) && !arguments->quiet)
        verdict_print_summary(&verdict, summary_stream(arguments));
    findings_free(&findings);
    return verdict.failed ? EXIT_REFUSED : EXIT_DONE;
}

int command_check(const struct arguments *arguments)
{
    bool has_manifest = arguments->operand_count == 1 && names_manifest(arguments->operands[0]);
    if (arguments->update_baseline && !arguments->baseline)
        return usage_error("--update-baseline needs --baseline FILE");
    if (arguments->sharing && !has_manifest)
        return usage_error("--sharing needs a manifest or a folder");

    struct messages messages = {0};
    struct manifest manifest = {0};
    struct baseline baseline = {0};
    int status = EXIT_DONE;
    if (arguments->baseline && !arguments->update_baseline)
        protect_input(arguments->baseline, os_inspect(arguments->baseline));
    if (arguments->baseline &&
        !baseline_open(&baseline, arguments->baseline, arguments->update_baseline, &messages))
        status = EXIT_REFUSED;
    else if (has_manifest)
        status = manifest_open(&manifest, arguments, &messages);
    else
        manifest_of_stages(&manifest, arguments->operands, arguments->operand_count,
                           &arguments->settings);
    if (status == EXIT_DONE)
        status = check_manifest(&manifest, &baseline, arguments, &messages);
    manifest_close(&manifest);
    baseline_close(&baseline);
    int flushed = messages_flush(&messages);
    return status == EXIT_DONE ? flushed : status;
}
