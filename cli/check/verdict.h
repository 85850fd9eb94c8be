/* The findings as people and programs read them: text, JSON and SARIF. */
#ifndef SPVLINK_CLI_VERDICT_H
#define SPVLINK_CLI_VERDICT_H

#include "findings.h"

struct verdict {
    const struct manifest *manifest;
    const struct findings *findings;
    bool has_baseline;
    size_t failed, remarked; /* pipelines, by the findings that are not accepted */
    size_t accepted, unmet;  /* findings, and entries of the baseline that met none */
};

/* Fills in `failed`, `remarked` and `accepted`. */
void verdict_count(struct verdict *verdict);

void verdict_print_findings(const struct verdict *verdict);
void verdict_print_summary(const struct verdict *verdict, FILE *stream);

json_t *verdict_report(const struct verdict *verdict);
json_t *verdict_sarif(const struct verdict *verdict);

/* A list of the names of a finding's pipelines. */
json_t *verdict_pipeline_names(const struct verdict *verdict, const struct finding *finding);

#endif
