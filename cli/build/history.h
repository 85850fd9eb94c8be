/* What earlier builds left in the output folder, so that this one redoes only what changed. */
#ifndef SPVLINK_CLI_HISTORY_H
#define SPVLINK_CLI_HISTORY_H

#include "build.h"
#include "groups.h"

struct history {
    struct build *build;
    char *text;
    json_t *files;       /* each module's digest, by its name */
    struct map results;  /* by key: where in `text` the results of a unit are */
    struct groups units; /* the pipelines that are linked together */
    struct unit_state {
        char key[DIGEST_SIZE];
        const char *results; /* if they are used again */
    } * states;
    char program[DIGEST_SIZE];
};

/* Marks the pipelines whose results still hold, and fills in their records. */
void history_reuse(struct history *history, struct build *build);

/* Adds the history to the build's outputs. Call it before the pipelines' messages are cleared. */
void history_save(struct history *history);

/* Removes the modules of earlier builds that this one lacks. Returns how many. */
size_t history_clean(const struct history *history, struct messages *messages);

void history_close(struct history *history);

#endif
