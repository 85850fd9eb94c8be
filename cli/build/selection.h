/* The pipelines that why, verify and measure look at: some stages, or some of a manifest's. */
#ifndef SPVLINK_CLI_SELECTION_H
#define SPVLINK_CLI_SELECTION_H

#include "manifest.h"

struct selection {
    struct manifest manifest;
    struct listed_pipeline **chosen;
    size_t count;
    const char *against;
    struct manifest results; /* the one in that folder; without a path if there is none */
};

/* Returns an exit_status, and has said why. Either way, call selection_close. */
int selection_open(struct selection *selection, const struct arguments *arguments,
                   char *const *operands, size_t count);

/* Prints the chosen pipelines' messages. Returns EXIT_REFUSED if one has failed. */
int selection_close(struct selection *selection);

/* A pipeline beside its counterpart in the folder of --against. */
struct pairing {
    struct stages original;
    spvlink_stage linked[STAGE_KIND_COUNT];
    struct module *modules[STAGE_KIND_COUNT];
    spvlink_options options;
};

/* On failure the pipeline's messages say why. Either way, call pairing_close. */
bool pairing_open(struct pairing *pairing, const struct selection *selection,
                  struct listed_pipeline *listed);
void pairing_close(struct pairing *pairing);

#endif
