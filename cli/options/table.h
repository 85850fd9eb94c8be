/* The options of src/options/options.def, and where they go. */
#ifndef SPVLINK_CLI_TABLE_H
#define SPVLINK_CLI_TABLE_H

#include "settings.h"

enum command_bit {
    FOR_LINK = 1 << 0,
    FOR_ANALYZE = 1 << 1,
    FOR_ELIMINATE = 1 << 2,
    FOR_CHECK = 1 << 3,
    FOR_WHY = 1 << 4,
    FOR_VERIFY = 1 << 5,
    FOR_BUILD = 1 << 6,
    FOR_DIS = 1 << 7,
    FOR_RUN = 1 << 8,
    FOR_MEASURE = 1 << 9,
    FOR_DIFF = 1 << 10,
    FOR_OPT = 1 << 11 /* it has a table of its own */
};

enum {
    FOR_REPORTS = FOR_LINK | FOR_ANALYZE | FOR_ELIMINATE | FOR_BUILD,
    FOR_LINKING = FOR_REPORTS | FOR_CHECK | FOR_WHY | FOR_VERIFY | FOR_MEASURE,
    FOR_DRAWING = FOR_VERIFY | FOR_LINK | FOR_BUILD
};

/* An option's text is NULL if it was not given, and "" if it takes no value. */
struct arguments {
    enum command_bit command;
    char **operands; /* ends with NULL */
    size_t operand_count;
    struct settings settings;
#define COMMAND_OPTION(key, ...) const char *key;
#define LAYER_OPTION COMMAND_OPTION
#include "options/options.def"
};

struct option {
    const char *key, *name, *value, *help; /* the name may start with a short one: "-o, " */
    unsigned commands;
    uint64_t flag;
    /* Returns NULL, or what it expected in place of `value`. */
    const char *(*apply)(struct settings *settings, const char *value);
    size_t member; /* of the arguments, if it is not a setting */
};

/* Ends with a row that has no name. */
extern const struct option option_table[];

/* Whether it goes into struct settings, and so is a manifest's key too. */
bool option_is_setting(const struct option *option);

/* The setting with that key, or NULL. */
const struct option *option_with_key(const char *key);

#endif
