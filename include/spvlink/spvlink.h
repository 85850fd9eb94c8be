/* spvlink: links the SPIR-V stages of a graphics pipeline as one program.
 *
 * Every function may be called from any thread. The library has no global
 * state, never prints or aborts, and gives the same bytes for the same input.
 * Whatever is passed in is borrowed for the call; whatever is returned lives as
 * long as its result. Input structs work zero-filled.
 */
#ifndef SPVLINK_SPVLINK_H
#define SPVLINK_SPVLINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(SPVLINK_BUILDING_SHARED)
#define SPVLINK_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SPVLINK_API __attribute__((visibility("default")))
#else
#define SPVLINK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define SPVLINK_VERSION "0.2.0"

/* Stands for an index or location that does not apply. */
#define SPVLINK_NONE UINT32_MAX

typedef enum spvlink_status {
    SPVLINK_OK = 0,
    SPVLINK_ERROR_ARGUMENT, /* a null pointer, an unknown flag, an index out of range */
    SPVLINK_ERROR_MODULE,   /* not SPIR-V, or damaged */
    SPVLINK_ERROR_PIPELINE, /* the stages or entry points do not form a pipeline */
    SPVLINK_ERROR_MISMATCH, /* an input has no matching output */
    SPVLINK_ERROR_OPTION,   /* an option names what the stages do not have */
    SPVLINK_ERROR_LIMIT,    /* past one of the documented limits */
    SPVLINK_ERROR_MEMORY,
    SPVLINK_ERROR_INTERNAL /* SPVLINK_CHECK_PASSES found a fault in a pass */
} spvlink_status;

/* Within one pipeline, a stage with a lower value runs earlier. */
typedef enum spvlink_stage_kind {
    SPVLINK_STAGE_ANY = 0,
    SPVLINK_STAGE_VERTEX,
    SPVLINK_STAGE_TESS_CONTROL,
    SPVLINK_STAGE_TESS_EVALUATION,
    SPVLINK_STAGE_GEOMETRY,
    SPVLINK_STAGE_TASK,
    SPVLINK_STAGE_MESH,
    SPVLINK_STAGE_FRAGMENT,
    /* Each of these is a pipeline of one stage. */
    SPVLINK_STAGE_COMPUTE,
    SPVLINK_STAGE_RAY_GENERATION,
    SPVLINK_STAGE_INTERSECTION,
    SPVLINK_STAGE_ANY_HIT,
    SPVLINK_STAGE_CLOSEST_HIT,
    SPVLINK_STAGE_MISS,
    SPVLINK_STAGE_CALLABLE
} spvlink_stage_kind;

/* Stating a topology also promises a fill or line polygon mode. */
typedef enum spvlink_topology {
    SPVLINK_TOPOLOGY_UNKNOWN = 0,
    SPVLINK_TOPOLOGY_POINTS,
    SPVLINK_TOPOLOGY_LINES,
    SPVLINK_TOPOLOGY_TRIANGLES
} spvlink_topology;

enum spvlink_flags {
    /* Also clean up each stage, move constants across, merge duplicates, pack. */
    SPVLINK_OPTIMIZE = 1 << 0,
    /* Implies SPVLINK_OPTIMIZE, but no module grows. */
    SPVLINK_OPTIMIZE_SIZE = 1 << 1,
    SPVLINK_NO_PACK = 1 << 2,
    /* The last stage given feeds only the rasterizer. An error with a fragment stage. */
    SPVLINK_NO_FRAGMENT = 1 << 3,
    SPVLINK_PRUNE_ATTRIBUTES = 1 << 4,
    SPVLINK_PRUNE_BINDINGS = 1 << 5,
    SPVLINK_STRIP_DEBUG = 1 << 6,
    /* Specialization constants that are given no value are fixed at their defaults. */
    SPVLINK_FIX_SPEC_DEFAULTS = 1 << 7,
    /* `color_targets` lists every attachment; other colour outputs reach nothing. */
    SPVLINK_KNOWN_TARGETS = 1 << 8,
    /* With SPVLINK_KNOWN_TARGETS: alpha at location 0 decides coverage. */
    SPVLINK_ALPHA_TO_COVERAGE = 1 << 9,
    /* Accept half a tessellation pair; the gap is an open end. */
    SPVLINK_PARTIAL = 1 << 10,
    /* Fill in what <spvlink/describe.h> returns. */
    SPVLINK_DESCRIBE = 1 << 11,
    /* Only read the stages and match their interfaces; the result has no words. */
    SPVLINK_MATCH_ONLY = 1 << 12,
    /* Write and read back each module after every pass that changes it. Slow. */
    SPVLINK_CHECK_PASSES = 1 << 13,
    /* spvlink_link alone: the result also holds what spvlink_specialize needs. */
    SPVLINK_PREPARE = 1 << 14,
    /* A promise: every binding and push constant that a stage of the pipeline declares is
     * visible to all of its stages. With SPVLINK_OPTIMIZE a stage may then gain one. */
    SPVLINK_SHARED_BINDINGS = 1 << 15,
    /* With SPVLINK_OPTIMIZE: floating-point arithmetic may be regrouped, and moved between
     * stages. Never what feeds an Invariant output or is marked NoContraction. */
    SPVLINK_FAST_MATH = 1 << 16,
    /* The results also match after translation to HLSL, by position, and to GLSL ES, by name. */
    SPVLINK_PORTABLE = 1 << 17,
    /* First make the unoptimized output of an HLSL compiler valid for Vulkan, or fail with
     * SPVLINK_ERROR_MODULE and name the variable that prevents it. */
    SPVLINK_LEGALIZE_HLSL = 1 << 18,
    /* Drop every NonSemantic instruction, DebugPrintf too. Implies SPVLINK_STRIP_REFLECT. */
    SPVLINK_STRIP_NONSEMANTIC = 1 << 19,
    /* Drop HLSL's semantics, user types and counter buffer decorations. */
    SPVLINK_STRIP_REFLECT = 1 << 20,
    /* Ids run from 1 without a gap. */
    SPVLINK_COMPACT_IDS = 1 << 21,
    /* Ids and the order of declarations follow from the content: equal code gives equal bytes. */
    SPVLINK_CANONICAL_IDS = 1 << 22,
    /* Also drop unused specialization constants. */
    SPVLINK_PRUNE_SPEC_CONSTANTS = 1 << 23,
    /* `specs` only change their constants' defaults, unless SPVLINK_FIX_SPEC_DEFAULTS is set. */
    SPVLINK_SET_SPEC_DEFAULTS = 1 << 24,
    /* spvlink_optimize alone: an entry point lists only the variables that its code names. */
    SPVLINK_UNLIST_UNUSED = 1 << 25,
    /* spvlink_optimize alone: every input, output and resource that is listed stays. */
    SPVLINK_PRESERVE_INTERFACE = 1 << 26,
    /* Fail if two entry points share a built-in that only one of them needs to be volatile. */
    SPVLINK_SPREAD_VOLATILE = 1 << 27,
    /* SPVLINK_FAST_MATH leaves positions as they are, to agree with pipelines that lack it. */
    SPVLINK_EXACT_POSITION = 1 << 28
};

/* `allocate` returns memory aligned as malloc's is, or NULL. The struct is
 * copied; `release` is last called from spvlink_result_destroy. */
typedef struct spvlink_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} spvlink_allocator;

typedef enum spvlink_value_kind {
    /* `as.bits` as VkSpecializationInfo holds them. An id that no stage has is ignored. */
    SPVLINK_VALUE_BITS = 0,
    SPVLINK_VALUE_BOOL,     /* `as.bits`, 0 or 1; fits a bool constant */
    SPVLINK_VALUE_SIGNED,   /* `as.integer`; fits any constant that can hold it */
    SPVLINK_VALUE_UNSIGNED, /* `as.bits`; likewise */
    SPVLINK_VALUE_FLOAT     /* `as.real`; fits a floating-point constant */
} spvlink_value_kind;

/* Fixes a specialization constant. A value in a stage's own options wins over
 * one that names the stage, which wins over one for every stage. */
typedef struct spvlink_spec {
    spvlink_stage_kind stage; /* 0: every stage that has the id */
    uint32_t id;
    spvlink_value_kind kind;
    union {
        uint64_t bits;
        int64_t integer;
        double real;
    } as;
} spvlink_spec;

/* An output that stays, whole and in its place. */
typedef struct spvlink_keep {
    spvlink_stage_kind stage;
    uint32_t location;
} spvlink_keep;

/* The colour attachment behind one fragment output location. */
typedef struct spvlink_color_target {
    uint32_t write_mask; /* bit 0 is red, bit 3 alpha; 0 if the attachment is absent */
    uint32_t blends;     /* nonzero: blending may read alpha and the second source */
} spvlink_color_target;

/* What the pipeline layout shows to a stage: a uniform buffer or, with SPVLINK_NONE for both
 * numbers, its range of push constants. With SPVLINK_OPTIMIZE the stage may gain it. */
typedef struct spvlink_visible_binding {
    uint32_t set, binding;
    uint32_t offset, size; /* in bytes; only for push constants */
} spvlink_visible_binding;

typedef struct spvlink_stage_options {
    size_t struct_size;
    const char *name; /* what messages call the module, such as its path */
    const spvlink_spec *specs;
    size_t spec_count;
    /* These need `struct_size` to be set. In a set, they hold in all the stage's pipelines. */
    const spvlink_visible_binding *visible_bindings;
    size_t visible_binding_count;
} spvlink_stage_options;

typedef struct spvlink_stage {
    const uint32_t *words; /* in either byte order */
    size_t word_count;
    const char *entry;                    /* NULL: the only entry point of that kind */
    spvlink_stage_kind kind;              /* 0: whichever it has; graphics first */
    const spvlink_stage_options *options; /* NULL: none */
} spvlink_stage;

/* Receives a stage's module after each pass that changed it. */
typedef void spvlink_pass_hook(void *user, size_t stage, const char *pass, const uint32_t *words,
                               size_t word_count);

typedef struct spvlink_options {
    size_t struct_size;
    uint32_t flags;                     /* spvlink_flags; 0 assumes nothing about state */
    const spvlink_allocator *allocator; /* NULL: malloc and free */
    spvlink_topology topology;
    const spvlink_spec *specs;
    size_t spec_count;
    const spvlink_keep *keeps;
    size_t keep_count;
    const spvlink_color_target *color_targets; /* by location; see SPVLINK_KNOWN_TARGETS */
    size_t color_target_count;
    const char *disabled_passes; /* from spvlink_pass_name, joined by commas; or "all" */
    spvlink_pass_hook *pass_hook;
    void *pass_hook_user;
} spvlink_options;

typedef struct spvlink_result spvlink_result;

/* Links the stages of one pipeline, given in any order. `options` may be NULL.
 * Unless memory ran out or `result` is NULL, `*result` is set even on failure,
 * and explains it. The caller destroys it. */
SPVLINK_API spvlink_status spvlink_link(const spvlink_stage *stages, size_t stage_count,
                                        const spvlink_options *options, spvlink_result **result);

/* Gives one variant of a pipeline that was linked with SPVLINK_PREPARE, far sooner than a link
 * would. `options` has the variant's constants, topology and colour targets; what it does not say
 * is as it was prepared. Any other option that it adds costs a whole link. Many threads may use one
 * prepared result at once, and a variant outlives it. */
SPVLINK_API spvlink_status spvlink_specialize(const spvlink_result *prepared,
                                              const spvlink_options *options,
                                              spvlink_result **result);

/* Works on one module by itself, with all its entry points, so that it still fits
 * every stage that it fitted. `entry` and `kind` must be 0. The flags mean what
 * they do in a link, so pass SPVLINK_OPTIMIZE for more than dead code; options
 * that name a stage or close an end are refused. The result has one stage. */
SPVLINK_API spvlink_status spvlink_optimize(const spvlink_stage *module,
                                            const spvlink_options *options,
                                            spvlink_result **result);

typedef struct spvlink_pipeline {
    const uint32_t *stages; /* indices into the set's stages */
    size_t stage_count;
    const spvlink_options *options; /* NULL: the set's; otherwise they replace the set's */
} spvlink_pipeline;

/* Links pipelines that share stages: each stage gives one module, right for
 * every pipeline that names it. A stage is optimized, pruned, stripped or
 * specialized only as far as all its pipelines agree. The allocator, the pass
 * settings, SPVLINK_DESCRIBE and SPVLINK_MATCH_ONLY come from `options` alone.
 * One bad pipeline fails the call, and so does a stage that no pipeline names. */
SPVLINK_API spvlink_status spvlink_link_set(const spvlink_stage *stages, size_t stage_count,
                                            const spvlink_pipeline *pipelines,
                                            size_t pipeline_count, const spvlink_options *options,
                                            spvlink_result **result);

typedef struct spvlink_consumer_location {
    uint32_t location;
    uint8_t live;     /* bit n: component n is needed */
    uint8_t declared; /* bit n: the consumer declares component n */
} spvlink_consumer_location;

/* What a consumer that is not at hand needs. */
typedef struct spvlink_consumer {
    size_t struct_size;
    spvlink_stage_kind kind;
    const spvlink_consumer_location *locations;
    size_t location_count;
    const char *const *live_builtins; /* as the specification spells them: "Position" */
    size_t live_builtin_count;
    bool declares_everything; /* its declarations are unknown, so no output is dropped */
} spvlink_consumer;

/* Removes from `producer` the stores that `consumer` does not need, and their
 * code. Outputs that the consumer declares stay declared as they are. */
SPVLINK_API spvlink_status spvlink_eliminate(const spvlink_stage *producer,
                                             const spvlink_consumer *consumer,
                                             const spvlink_options *options,
                                             spvlink_result **result);

/* The linked module of a stage, indexed as passed, in the host's byte order
 * unless it was left alone. NULL after a failure or for a bad index. */
SPVLINK_API const uint32_t *spvlink_result_words(const spvlink_result *result, size_t stage,
                                                 size_t *word_count);

/* Why the call failed, naming the module; "" after success. `result` may be NULL. */
SPVLINK_API const char *spvlink_result_message(const spvlink_result *result);

/* `result` may be NULL. */
SPVLINK_API void spvlink_result_destroy(spvlink_result *result);

typedef struct spvlink_entry_point {
    char name[1024];         /* cut short if it is longer */
    spvlink_stage_kind kind; /* 0: not a stage that we know */
} spvlink_entry_point;

/* Stores up to `capacity` of a module's entry points and returns how many it
 * has: 0 if it is not SPIR-V, in which case spvlink_link says why. */
SPVLINK_API size_t spvlink_entry_points(const uint32_t *words, size_t word_count,
                                        spvlink_entry_point *entries, size_t capacity);

/* "vert", "tesc", "tese", "geom", "task", "mesh", "frag", "comp", "rgen", "rint", "rahit", "rchit",
 * "rmiss" or "rcall"; "" for any other kind. */
SPVLINK_API const char *spvlink_stage_name(spvlink_stage_kind kind);

/* The passes that can be disabled; NULL past the last. */
SPVLINK_API const char *spvlink_pass_name(size_t index);

/* SPVLINK_VERSION of the library that is running. */
SPVLINK_API const char *spvlink_version(void);

#ifdef __cplusplus
}
#endif

#endif
