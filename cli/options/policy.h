/* What `check` looks for, how much each finding weighs, and the budgets. */
#ifndef SPVLINK_CLI_POLICY_H
#define SPVLINK_CLI_POLICY_H

#include <stdbool.h>
#include <stddef.h>

enum code {
    CODE_REFUSED,
    CODE_MISMATCH,
    CODE_INEXACT_MATCH,
    CODE_BUDGET,
    CODE_INVALID,
    CODE_UNWRITTEN,
    CODE_LEFT_ALONE,
    CODE_WASTE,
    CODE_SHARED_WASTE,
    CODE_SHARING_COST,
    CODE_EMPTY_FRAGMENT,
    CODE_UNUSED_ATTRIBUTE,
    CODE_UNUSED_BINDING,
    CODE_COUNT
};

enum level { LEVEL_UNSET, LEVEL_OFF, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR, LEVEL_COUNT };

struct code_row {
    const char *name;
    enum level level;
    bool is_strict; /* --strict makes it an error */
    const char *meaning, *remedy;
};

extern const struct code_row code_table[CODE_COUNT];
extern const char *const level_names[LEVEL_COUNT];

/* CODE_COUNT if the first `length` bytes are no code. */
enum code parse_code(const char *text, size_t length);

/* What a linked stage or pipeline costs. The names are those of the report. */
enum cost_kind { COST_LOCATIONS, COST_COMPONENTS, COST_INSTRUCTIONS, COST_BYTES, COST_COUNT };

struct cost {
    size_t of[COST_COUNT];
};

extern const char *const cost_names[COST_COUNT];

#endif
