/* What a link found and did.
 *
 * The library owns these structs and may add fields at their ends, so each is
 * fetched by index. An accessor returns NULL past the last item. Diagnostics
 * are always there, after a failure too; the rest needs SPVLINK_DESCRIBE and
 * success. Names come from the modules and need not be valid UTF-8.
 */
#ifndef SPVLINK_DESCRIBE_H
#define SPVLINK_DESCRIBE_H

#include <spvlink/spvlink.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvlink_source {
    const char *file; /* NULL if the module has no line information */
    uint32_t line;
} spvlink_source;

typedef enum spvlink_diagnostic_kind {
    SPVLINK_DIAGNOSTIC_MISMATCH,   /* an input without its output; the link is refused */
    SPVLINK_DIAGNOSTIC_BENT_MATCH, /* slots and scalar types match, declarations do not */
    SPVLINK_DIAGNOSTIC_UNWRITTEN,  /* a live input that is never written (SPVLINK_DESCRIBE) */
    SPVLINK_DIAGNOSTIC_LEFT_ALONE  /* a module holds something that is not understood */
} spvlink_diagnostic_kind;

typedef struct spvlink_diagnostic {
    spvlink_diagnostic_kind kind;
    const char *message;
    uint32_t stage;    /* as passed; the consumer, where two are concerned */
    uint32_t producer; /* or SPVLINK_NONE */
    uint32_t location; /* or SPVLINK_NONE */
    spvlink_source source;
} spvlink_diagnostic;

SPVLINK_API const spvlink_diagnostic *spvlink_result_diagnostic(const spvlink_result *result,
                                                                size_t index);

/* Locations and components are those declared, without built-ins. */
typedef struct spvlink_sizes {
    size_t bytes;
    uint32_t instructions; /* in functions, less labels, variables, parameters and debug records */
    uint32_t input_locations, input_components;
    uint32_t output_locations, output_components;
    uint32_t input_span, output_span; /* the highest location plus 1; 0 if there is none */
} spvlink_sizes;

typedef struct spvlink_stage_info {
    spvlink_stage_kind kind;
    const char *entry;
    const char *left_alone; /* why the module is unchanged, or NULL */
    const spvlink_sizes *before, *after;
} spvlink_stage_info;

SPVLINK_API const spvlink_stage_info *spvlink_result_stage(const spvlink_result *result,
                                                           size_t stage);

typedef enum spvlink_fate {
    SPVLINK_FATE_KEPT,
    SPVLINK_FATE_NARROWED, /* variables only: some components stay, at their locations */
    SPVLINK_FATE_REMOVED,
    SPVLINK_FATE_CONSTANT,  /* the consumer holds the value itself */
    SPVLINK_FATE_DUPLICATE, /* the consumer reads the same value at the new place */
    SPVLINK_FATE_MOVED,
    SPVLINK_FATE_RECOMPUTED /* the consumer computes it from uniforms or another input */
} spvlink_fate;

/* One 32-bit slot of a variable, in its original place. This struct never grows. */
typedef struct spvlink_component {
    uint32_t location, component;
    bool live; /* an input that is needed; an output that something consumes */
    spvlink_fate fate;
    uint32_t new_location, new_component; /* SPVLINK_NONE if it has no place */
    uint32_t constant;                    /* the bits, if constant */
} spvlink_component;

/* An input or output of the original entry point. Each member of a block of
 * built-ins is listed on its own. */
typedef struct spvlink_variable {
    const char *name;    /* "" if it has none */
    const char *type;    /* as GLSL spells it, without the per-vertex array */
    const char *builtin; /* "Position"; NULL for a variable with a location */
    bool is_output, patch, per_primitive;
    bool live; /* any part of it */
    spvlink_fate fate;
    uint32_t location; /* its lowest; SPVLINK_NONE for a built-in */
    const spvlink_component *components;
    size_t component_count;
    spvlink_source source;
} spvlink_variable;

SPVLINK_API const spvlink_variable *spvlink_result_variable(const spvlink_result *result,
                                                            size_t stage, size_t index);

/* A descriptor or push-constant block of the original module, or one that the stage gained. */
typedef struct spvlink_binding {
    const char *name;
    uint32_t set, binding; /* SPVLINK_NONE for push constants */
    bool used;             /* by the linked stage */
    bool gained;           /* the original did not use it, so the layout has to show it too */
} spvlink_binding;

SPVLINK_API const spvlink_binding *spvlink_result_binding(const spvlink_result *result,
                                                          size_t stage, size_t index);

/* One link of the chain from an input to the effect that needs it. */
typedef struct spvlink_step {
    uint32_t stage; /* as passed */
    const char *text;
    spvlink_source source;
} spvlink_step;

/* Finds the shortest chain that keeps an input location of a stage alive, in
 * the modules as given. The result holds steps, none if the input is dead, and
 * no words. SPVLINK_ERROR_OPTION if there is no such input. */
SPVLINK_API spvlink_status spvlink_why(const spvlink_stage *stages, size_t stage_count,
                                       const spvlink_options *options, spvlink_stage_kind kind,
                                       uint32_t location, spvlink_result **result);

SPVLINK_API const spvlink_step *spvlink_result_step(const spvlink_result *result, size_t index);

#ifdef __cplusplus
}
#endif

#endif
