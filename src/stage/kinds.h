/* What each kind of stage is like. */
#ifndef SL_KINDS_H
#define SL_KINDS_H

#include "ir/binary.h"

enum { SL_STAGE_KINDS = SPVLINK_STAGE_CALLABLE + 1 };

enum sl_side { SL_INPUTS, SL_OUTPUTS };

/* What lies on one side, built-ins apart. */
enum sl_passage { SL_NOTHING, SL_ATTRIBUTES, SL_VARYINGS, SL_TASK_PAYLOAD, SL_ATTACHMENTS };

enum sl_pipeline_kind { SL_WITH_VERTICES = 1, SL_WITH_MESHES = 2 };

enum sl_kind_trait {
    SL_ARRAYED_INPUTS = 1 << 0, /* by vertex */
    SL_ARRAYED_OUTPUTS = 1 << 1,
    SL_SHARES_OUTPUTS = 1 << 2, /* among its invocations */
    SL_HAS_WORKGROUP = 1 << 3,
    SL_EMITS_VERTICES = 1 << 4, /* an emit reads its outputs, and its end does not */
    SL_RUNS_PER_FRAGMENT = 1 << 5
};

struct sl_kind {
    const char *name, *long_name;
    uint32_t model, older_model;
    unsigned pipelines; /* that it can be part of; 0: it is a pipeline by itself */
    enum sl_passage sides[2];
    unsigned consumers; /* bit n: it can feed kind n */
    unsigned traits;
};

extern const struct sl_kind sl_kinds[SL_STAGE_KINDS];

/* Of several entry points: whether any has it. */
static inline bool sl_kind_has(const struct sl_module *m, unsigned trait)
{
    return m->traits & trait;
}

static inline enum sl_passage sl_passage_of(const struct sl_module *m, enum sl_side side)
{
    return sl_kinds[m->stage].sides[side];
}

/* entry.c */
sl_entry_chooser sl_choose_entry, sl_choose_all_entries;

#endif
