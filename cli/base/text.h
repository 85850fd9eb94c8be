/* Building and reading strings. */
#ifndef SPVLINK_CLI_TEXT_H
#define SPVLINK_CLI_TEXT_H

#include "allocation.h"
#include "platform/platform.h"

#include <jansson.h>
#include <stdarg.h>

char *copy_string(const char *string); /* NULL for NULL */
char *format(const char *pattern, ...) OS_PRINTF(1, 2);

/* A string that grows. Zero-filled is empty, with NULL for `data`, which its user frees. */
struct text {
    char *data;
    size_t size, capacity;
};

void text_append(struct text *text, const char *data, size_t size);
void text_add(struct text *text, const char *pattern, ...) OS_PRINTF(2, 3);
void text_add_list(struct text *text, const char *pattern, va_list values) OS_PRINTF(2, 0);
void text_add_json(struct text *text, const json_t *value, size_t flags);

/* Adds the arguments of the calling function that follow `pattern`. */
#define TEXT_ADD_REST(text, pattern)                                                               \
    do {                                                                                           \
        va_list values;                                                                            \
        va_start(values, pattern);                                                                 \
        text_add_list(text, pattern, values);                                                      \
        va_end(values);                                                                            \
    } while (0)

bool is_word(const char *text, size_t length, const char *word);

/* Leaves it alone if `value` is NULL. */
void replace_string(char **string, const char *value);
bool is_utf8(const char *string);

/* "s", unless the count is 1. */
const char *plural(size_t count);

/* Reads a decimal number that is all of `text`, up to `length` bytes. */
bool parse_number(const char *text, size_t length, uint32_t *number);

#endif
