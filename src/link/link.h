/* One call of the API, from its arguments to its result. */
#ifndef SL_LINK_H
#define SL_LINK_H

#include "link/passes.h"
#include "link/request.h"

struct sl_stage_result {
    const uint32_t *words;
    size_t word_count;
    spvlink_stage_info info;
    spvlink_sizes before, after;
    SL_VECTOR(spvlink_variable) variables;
    SL_VECTOR(spvlink_binding) bindings;
    sl_words binding_ids;
    uint32_t first_new_id; /* of what the passes declare */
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
    const struct sl_prepared *prepared; /* under SPVLINK_PREPARE */
};

struct sl_pipeline {
    struct sl_stage *stages[SL_STAGE_KINDS]; /* by kind */
    spvlink_options options;
};

/* Pipelines in which a module grows too far are linked again with less. */
enum sl_fallback {
    SL_NO_FALLBACK,
    SL_NO_COPYING, /* of functions and loop bodies */
    SL_NO_PACKING,
    SL_NO_OPTIMIZING,
    SL_NO_RESHAPING,
    SL_NO_PASSES
};

/* How far the schedule has got with a stage. */
struct sl_standing {
    enum sl_fallback fallback;
    uint32_t first_faults; /* under SPVLINK_CHECK_PASSES: those of its input */
    size_t revision;       /* of its module, before the current pass on a boundary */
    bool is_used, is_prepared, is_reshaped;
};

struct sl_link {
    struct sl_context *context;
    const struct sl_request *request;
    spvlink_result *result;
    enum sl_fallback *fallbacks; /* by stage; they outlast an attempt */
    struct sl_pass_choice passes;

    struct sl_stage *stages;
    struct sl_standing *progress; /* by stage */
    uint32_t stage_count;
    struct sl_pipeline *pipelines;
    uint32_t pipeline_count;
    sl_stage_list in_order;                   /* first kinds first; none that is left alone */
    SL_VECTOR(struct sl_boundary) boundaries; /* likewise */
};

/* Each file below calls only those before it, and api.c calls them all. */

/* result.c */

void sl_add_diagnostic(struct sl_link *link, spvlink_diagnostic diagnostic);
_Noreturn void sl_fail_link(const struct sl_link *link, spvlink_status status, const char *format,
                            ...) SL_PRINTF(3, 4);

/* source.c: the results live as long as the link's. */

spvlink_source sl_source_of(const struct sl_module *m, const struct sl_inst *inst);
spvlink_source sl_variable_source(const struct sl_module *m, uint32_t variable);
const char *sl_builtin_name(struct sl_arena *arena, uint32_t builtin);

/* check.c: what SPVLINK_CHECK_PASSES does. `name` says whose fault it would be. */

struct sl_module *sl_read_back(const struct sl_module *m, const uint32_t *words, size_t count,
                               const char *name);
/* Fails if the module has a kind of fault, among those, that its input lacked. */
void sl_check_rules(const struct sl_link *link, const struct sl_stage *stage, const char *name,
                    uint32_t kinds);
/* Fails if an analysis that is said to hold would now find something else. */
void sl_check_analyses(const struct sl_link *link, struct sl_stage *stage, const char *name);

/* rewrite.c: the options that work on a module's words. */

void sl_strip_inputs(struct sl_context *context, struct sl_request *request);
void sl_rewrite_output(const struct sl_link *link, const struct sl_stage *stage);

/* output.c */

/* Shows a changed module to the pass hook, and checks it if that is asked for. */
void sl_after_pass(const struct sl_link *link, struct sl_stage *stage, const char *pass);
void sl_write_stages(struct sl_link *link);

/* match.c */

/* Adds a diagnostic for each mismatch, and returns whether there is none. */
bool sl_match(struct sl_link *link, struct sl_stage *producer, struct sl_stage *consumer);
void sl_report_unwritten(struct sl_link *link, struct sl_stage *consumer);

/* pipelines.c: reads the stages and sorts them into pipelines. */
void sl_read_pipelines(struct sl_link *link);
/* Notes the size and the faults that the result is held to. */
void sl_take_measure(const struct sl_link *link, struct sl_stage *stage);
/* specs.c: fixes specialization constants. */
void sl_fix_constants(struct sl_link *link);
/* connect.c: maps interfaces, and tells each stage what it faces. */
void sl_connect_stages(struct sl_link *link);
bool sl_may_draw_points(const struct sl_pipeline *pipeline, const struct sl_module *last);
/* variants.c */
void sl_prepare(struct sl_context *context, const struct sl_request *request,
                spvlink_result *result);
size_t sl_variant_result_size(const struct sl_prepared *prepared);
/* Fills in the result or else, returning false, the request for a link that will. */
bool sl_serve_variant(struct sl_context *context, struct sl_request *request,
                      spvlink_result *result);
/* schedule.c */
/* For a phase of passes on stages. */
void sl_run_phase(const struct sl_link *link, struct sl_stage *stage, enum sl_phase phase);
void sl_run_schedule(struct sl_link *link);
/* legalize.c: replaces each module that needs it by a legal one. */
void sl_legalize_stages(struct sl_link *link);
/* growth.c: lowers the fallbacks of pipelines that grew too far; false if there are none. */
bool sl_fall_back(const struct sl_link *link);
/* describe.c */
void sl_describe_before(struct sl_link *link, struct sl_stage *stage);
void sl_describe_after(struct sl_link *link, struct sl_stage *stage);
/* why.c */
void sl_explain(struct sl_link *link);

#endif
