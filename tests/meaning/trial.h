/* One link of a pipeline, with options drawn from a seed, and what the interpreter makes of it. */
#ifndef MEANING_TRIAL_H
#define MEANING_TRIAL_H

#include "program.h"

enum { MOST_STAGES = 5 };

struct pipeline {
    struct module stages[MOST_STAGES];
    size_t count;
};

struct trial {
    uint64_t seed, worlds;
    uint32_t flags;
    uint32_t masked;  /* as in a world */
    bool has_sibling; /* it is linked in a set, with a pipeline that differs in one stage */
    bool is_alone;    /* each module goes through spvlink_optimize */
    uint32_t cut;     /* the stages from there on are linked apart from those before */
    char disabled[128];
    struct specs specs; /* for the run; the link fixes the first `fixed` of them */
    size_t fixed;
    struct pipeline linked;
    bool is_compute;
    char fault[256];
};

enum verdict { SAME, NOT_JUDGED, FAULT };

struct trial draw_trial(const struct pipeline *pipeline, uint64_t seed);

/* Fills in `linked`, which the caller frees, and `fault`. */
enum verdict judge(struct trial *trial, const struct pipeline *pipeline);
enum verdict compare(struct trial *trial, const struct pipeline *before,
                     const struct pipeline *after);

/* Otherwise `why`, which may be NULL, gets the reason. */
bool is_valid(const struct pipeline *pipeline, char *why, size_t size);
void free_pipeline(struct pipeline *pipeline);

#endif
