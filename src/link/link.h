/* One call of the API, from its arguments to its result. */
#ifndef SL_LINK_H
#define SL_LINK_H

#include "analyze/view.h"
#include "link/passes.h"

enum { SL_STAGE_KINDS = SPVLINK_STAGE_FRAGMENT + 1 };

struct sl_stage_result {
    const uint32_t *words;
    size_t word_count;
    spvlink_stage_info info;
    spvlink_sizes before, after;
    SL_VECTOR(spvlink_variable) variables;
    SL_VECTOR(spvlink_binding) bindings;
    sl_words binding_ids;
};

struct spvlink_result {
    struct sl_arena memory; /* holds this struct too */
    spvlink_allocator allocator;
    const char *message;
    bool is_described;
    size_t stage_count; /* 0 after a failure */
    struct sl_stage_result *stages;
    SL_VECTOR(spvlink_diagnostic) diagnostics;
    SL_VECTOR(spvlink_step) steps;
};

/* What the caller asked for. */
struct sl_request {
    const spvlink_stage *stages;
    size_t stage_count;
    const spvlink_pipeline *pipelines; /* NULL: all the stages are one pipeline */
    size_t pipeline_count;
    spvlink_options options;
    const spvlink_consumer *consumer; /* for spvlink_eliminate */
    spvlink_stage_kind why_stage;     /* for spvlink_why */
    uint32_t why_location;
};

struct sl_pipeline {
    struct sl_stage *stages[SL_STAGE_KINDS]; /* by kind */
    spvlink_options options;
};

struct sl_link {
    struct sl_context *context;
    const struct sl_request *request;
    spvlink_result *result;
    enum sl_restraint *restraints; /* by stage; they outlast an attempt */
    struct sl_pass_choice passes;
    bool runs_passes;

    struct sl_stage *stages;
    uint32_t stage_count;
    struct sl_pipeline *pipelines;
    uint32_t pipeline_count;
    sl_stage_list in_order;                   /* first kinds first; none that is left alone */
    SL_VECTOR(struct sl_boundary) boundaries; /* likewise */
};

/* api.c */

/* Copies as much as the caller's version of a struct has; the rest is zero. */
void sl_copy_sized(void *to, size_t size, const void *from);
spvlink_options sl_checked_options(struct sl_context *context, const spvlink_options *options);
_Noreturn void sl_fail_link(const struct sl_link *link, spvlink_status status, const char *format,
                            ...) SL_PRINTF(3, 4);

/* pipelines.c: reads the stages and sorts them into pipelines. */
void sl_read_pipelines(struct sl_link *link);
/* specs.c: fixes specialization constants. */
void sl_fix_constants(struct sl_link *link);
/* connect.c: maps interfaces, and tells each stage what it faces. */
void sl_connect_stages(struct sl_link *link);

/* match.c */

/* Adds a diagnostic for each mismatch, and returns whether there is none. */
bool sl_match(struct sl_link *link, struct sl_stage *producer, struct sl_stage *consumer);
void sl_report_unwritten(struct sl_link *link, struct sl_stage *consumer);
void sl_add_diagnostic(struct sl_link *link, spvlink_diagnostic diagnostic);

/* passes.c: notes which are disabled. */
void sl_choose_passes(struct sl_link *link);
/* schedule.c */
void sl_run_schedule(struct sl_link *link);

/* output.c */

/* Shows a changed module to the pass hook, and checks it if that is asked for. */
void sl_after_pass(const struct sl_link *link, const struct sl_stage *stage, const char *pass);
void sl_write_stages(struct sl_link *link);

/* growth.c: restrains the stages of pipelines that grew too far; false if there are none. */
bool sl_restrain_growth(const struct sl_link *link);

/* describe.c */

void sl_describe_before(struct sl_link *link, struct sl_stage *stage);
void sl_describe_after(struct sl_link *link, struct sl_stage *stage);

/* source.c: the results live as long as the link's. */

spvlink_source sl_source_of(const struct sl_module *m, const struct sl_inst *inst);
spvlink_source sl_variable_source(const struct sl_module *m, uint32_t variable);
const char *sl_builtin_name(struct sl_arena *arena, uint32_t builtin);

/* why.c */

void sl_explain(struct sl_link *link);

#endif
