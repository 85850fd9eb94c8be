/* The findings that a project has accepted. */
#ifndef SPVLINK_CLI_BASELINE_H
#define SPVLINK_CLI_BASELINE_H

#include "findings.h"

/* Zero-filled accepts nothing. */
struct baseline {
    char *folder;    /* that its paths start from */
    json_t *entries; /* by identity */
};

/* Either way, call baseline_close. */
bool baseline_open(struct baseline *baseline, const char *path, bool may_be_missing,
                   struct messages *messages);
void baseline_close(struct baseline *baseline);

/* Marks the findings that are listed and have not grown. Returns how many entries met no finding.
 */
size_t baseline_apply(const struct baseline *baseline, struct findings *findings);

/* Accepts them all. Returns the file that lists them, with the reasons that it had. */
struct text baseline_renew(const struct baseline *baseline, struct findings *findings);

#endif
