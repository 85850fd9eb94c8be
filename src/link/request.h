/* What the caller asked for, and the checking of it. */
#ifndef SL_REQUEST_H
#define SL_REQUEST_H

#include "base/context.h"

enum { SL_MOST_STAGES = 1 << 24 };

struct sl_request {
    const spvlink_stage *stages;
    const spvlink_stage *unstripped; /* as they were given */
    size_t stage_count;
    const spvlink_pipeline *pipelines; /* NULL: all the stages are one pipeline */
    size_t pipeline_count;
    spvlink_options options;
    const spvlink_consumer *consumer; /* for spvlink_eliminate */
    spvlink_stage_kind why_stage;     /* for spvlink_why */
    uint32_t why_location;
    bool is_alone; /* for spvlink_optimize: the one stage is a module with all its entry points */
    const struct sl_prepared *prepared; /* for spvlink_specialize */
    const char *bad_argument;           /* found before there was a result to say so in */
};

/* Copies as much as the caller's version of a struct has; the rest is zero. */
void sl_copy_sized(void *to, size_t size, const void *from);
spvlink_options sl_checked_options(struct sl_context *context, const spvlink_options *options);
spvlink_stage_options sl_checked_stage_options(struct sl_context *context,
                                               const spvlink_stage *stage);
void sl_check_request(struct sl_context *context, struct sl_request *request);

#endif
