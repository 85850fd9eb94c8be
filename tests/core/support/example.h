/* One example from a file in tests/core/examples; docs/testing.md gives the format. */
#ifndef SPVLINK_TESTS_EXAMPLE_H
#define SPVLINK_TESTS_EXAMPLE_H

#include "support.h"

enum { MAX_SETTINGS = 8 };

struct example_stage {
    spvlink_stage_kind kind;
    bool is_assembly;
    const char *source;
    const char *edits; /* NULL: none */
};

struct example {
    struct example_stage stages[MAX_STAGES];
    size_t stage_count;
    const char *title, *expectations;
    const char *needed_op; /* it is skipped if the assembler is older than that; NULL: never */
    unsigned compile_flags;
    bool input_is_invalid, is_undrawable;
    bool is_variant; /* its result comes from spvlink_specialize */
    spvlink_options options;
    spvlink_spec specs[MAX_SETTINGS];
    spvlink_keep keeps[MAX_SETTINGS];
    spvlink_color_target targets[MAX_SETTINGS];
};

/* Adds a case for each example in the file. `test` gets its example from example_at(_i). */
void add_examples(Suite *suite, const char *path, const TTest *test);
const struct example *example_at(int index);
/* Prepares with all but the constants and the state, which the variant is given. */
const spvlink_result *specialize_example(const struct example *example,
                                         const spvlink_stage *inputs);
bool is_refusal(const struct example *example);
spvlink_stage build_stage(const struct example_stage *stage, unsigned compile_flags);
spvlink_stage_kind stage_named(const char *name); /* 0 if there is none */

/* Returns what comes before `separator` or the end, and moves `*text` past it. */
char *take_until(const char **text, const char *separator);

#endif
