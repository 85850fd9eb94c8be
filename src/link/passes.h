/* The passes, and when each of them runs. */
#ifndef SL_PASSES_H
#define SL_PASSES_H

#include "simplify/simplify.h"

enum sl_phase {
    SL_PREPARE,    /* once */
    SL_CLEAN,      /* in turn, until none of them changes anything */
    SL_RULE,       /* on each instruction, as part of "fold" */
    SL_SETTLE,     /* after those */
    SL_CROSS,      /* on each boundary, while the stages still change */
    SL_RESHAPE,    /* on each boundary, once they do not */
    SL_LAST_CROSS, /* on each boundary, once */
    SL_FINISH      /* once */
};

enum sl_trait {
    SL_ALWAYS = 0,
    SL_ONLY_O = 1,  /* it runs only under -O */
    SL_REPEATS = 2, /* straight away, until it changes nothing */
    SL_ANALYZES = 4 /* it has nothing to do while the stage counts as analyzed */
};

/* A pass has one of the three functions; "fold", which applies the rules, has none. */
struct sl_pass {
    const char *name;
    enum sl_phase phase;
    unsigned traits;
    bool (*on_stage)(struct sl_view *view);
    sl_rule *on_inst;
    bool (*on_boundary)(const struct sl_boundary *boundary);
};

/* sl_link.disabled has a bit for each. */
enum { SL_MOST_PASSES = 64 };

extern const struct sl_pass sl_passes[];
extern const size_t sl_pass_count;

#endif
