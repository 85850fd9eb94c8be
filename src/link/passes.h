/* The passes, and when each of them runs. */
#ifndef SL_PASSES_H
#define SL_PASSES_H

#include "analyze/view.h"

enum sl_phase {
    SL_PREPARE,    /* once */
    SL_CLEAN,      /* in turn, until none of them changes anything */
    SL_RULE,       /* on each instruction, as part of "fold" */
    SL_SETTLE,     /* after those */
    SL_CROSS,      /* on each boundary, while the stages still change */
    SL_RESHAPE,    /* on each boundary, once they do not */
    SL_LAST_CROSS, /* on each boundary, once */
    SL_FINISH,     /* once */
    SL_PHASES
};

enum sl_trait {
    SL_ALWAYS = 0,
    SL_ONLY_O = 1,       /* it runs only under -O */
    SL_REPEATS = 2,      /* straight away, until it changes nothing */
    SL_ANALYZES = 4,     /* it has nothing to do while SL_NEEDS holds */
    SL_SWEEPS = 8,       /* it removes dead code, without which no boundary can change */
    SL_MENDS = 16,       /* without -O it still runs once after SL_RESHAPE has changed the stage */
    SL_ON_ACCESSES = 32, /* it looks only at how the stage's own variables are accessed */
    SL_ADDS_LATE = 64,   /* it adds code after the clean-up, which a second link would share */
    SL_SHARES = 128      /* it runs again after a change by such a pass */
};

/* A pass has one of the three functions. */
struct sl_pass {
    const char *name;
    enum sl_phase phase;
    unsigned traits;
    bool (*on_stage)(struct sl_view *view);
    sl_rule *on_inst;
    enum sl_subject subject; /* of `on_inst` */
    bool (*on_boundary)(const struct sl_boundary *boundary);
};

/* Bit n stands for the nth pass of the table. */
typedef uint64_t sl_pass_set;
enum { SL_MOST_PASSES = 64 };

/* The passes that are not disabled. */
struct sl_pass_choice {
    sl_pass_set by_phase[SL_PHASES];
    sl_pass_set only_optimizing, mending, on_accesses, sharing;
    bool sweeps, runs_any;
};

extern const struct sl_pass sl_passes[];

/* `disabled_names` is spvlink_options' `disabled_passes`. */
struct sl_pass_choice sl_choose_passes(struct sl_context *context, const char *disabled_names);

static inline bool sl_disables_passes(const spvlink_options *options)
{
    return options->disabled_passes && *options->disabled_passes;
}

/* Takes the first pass out of a set that is not empty. */
static inline const struct sl_pass *sl_take_pass(sl_pass_set *set)
{
    const struct sl_pass *pass = &sl_passes[sl_lowest_bit(*set)];
    *set &= *set - 1;
    return pass;
}

#endif
