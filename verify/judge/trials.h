/* Draws both sides in one variant, trial after trial, and keeps the score. */
#ifndef VERIFY_TRIALS_H
#define VERIFY_TRIALS_H

#include "compare.h"
#include "harness/target.h"

struct vf_score {
    const verify_settings *settings;
    verify_report *report;
    struct vf_evidence evidence;
    struct vf_tally tally;
    uint32_t next_draw; /* numbers the original's draws alike in every child */
    uint32_t trials, unsteady_trials;
    const char *steadying; /* for the verdict, if some trial counted only when steadied */
    bool saw_own_pixels;   /* at positions that the shaders computed */
};

enum vf_contestant { VF_BEFORE, VF_AFTER, VF_SHAKEN, VF_CONTESTANTS };

/* Fill in `variant` and the first two of `stages`. The rest is made when it is first needed. */
struct vf_match {
    struct vf_variant variant;
    struct vf_stages stages[VF_CONTESTANTS];
    VkPipeline pipelines[VF_CONTESTANTS];
    struct vf_picture before, after, spares[2];
    struct vf_match *steadied; /* the same, with no choice left to the driver in how to round */
};

/* Draws the original alone, to see whether its own positions give telling pictures. */
bool vf_scout(struct vf_score *score, struct vf_match *match);

/* Concludes if a difference is plain. */
void vf_run_trials(struct vf_score *score, struct vf_match *match);

_Noreturn void vf_give_verdict(const struct vf_score *score, const struct vf_shape *shape);

#endif
