/* Memory, text and messages for the command. When memory runs out, it says so and exits. */
#ifndef SPVLINK_CLI_SUPPORT_H
#define SPVLINK_CLI_SUPPORT_H

#include "platform/platform.h"

#include <jansson.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum exit_status { EXIT_DONE, EXIT_REFUSED, EXIT_USAGE, EXIT_CANNOT_JUDGE };

/* Returns `pointer`, the result of an allocation, unless it is NULL. */
void *checked(void *pointer);

/* Zero-filled. */
void *allocate(size_t count, size_t size);
void *duplicate(const void *data, size_t size);

/* Makes room for one more item in an array that only this function has ever sized. */
void *with_room(void *items, size_t count, size_t size);

char *copy_string(const char *string); /* NULL for NULL */
char *format(const char *pattern, ...) OS_PRINTF(1, 2);

/* A string that grows. Zero-filled is empty, with NULL for `data`, which its user frees. */
struct text {
    char *data;
    size_t size, capacity;
};

void text_append(struct text *text, const char *data, size_t size);
void text_add(struct text *text, const char *pattern, ...) OS_PRINTF(2, 3);

/* As fprintf, but control characters other than a newline cannot reach the terminal. */
void say(FILE *stream, const char *pattern, ...) OS_PRINTF(2, 3);

/* Whether to colour what goes to the stream; honours NO_COLOR. */
bool wants_color(FILE *stream);

/* "s", unless the count is 1. */
const char *plural(size_t count);

/* Reads a decimal number that is all of `text`, up to `length` bytes. */
bool parse_number(const char *text, size_t length, uint32_t *number);

/* A map is a JSON object whose keys need not be UTF-8. */
json_t *map_create(void);
void map_put(json_t *map, const char *key, json_t *value);

/* Adds a key to a map that is used as a set. False if it was there already. */
bool map_add(json_t *map, const char *key);

void text_add_json(struct text *text, const json_t *value, size_t flags);

/* Finds the known word nearest to a mistyped one. Fill in `typed`, then offer each. */
struct suggestion {
    const char *typed, *nearest;
    size_t distance;
    char hint[64];
};

void suggestion_offer(struct suggestion *suggestion, const char *known);

/* "; did you mean \"NEAREST\"?", or "" if nothing offered was near. */
const char *suggestion_hint(struct suggestion *suggestion);

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

struct message {
    enum severity severity;
    char *place; /* such as "file:line"; may be NULL */
    char *text;
};

/* Collected, not printed, so that their order does not depend on threads. Zero-filled is empty. */
struct messages {
    struct message *items;
    size_t count;
    bool failed; /* an error was added, even if it has been printed since */
};

void messages_add(struct messages *messages, enum severity severity, const char *place,
                  const char *pattern, ...) OS_PRINTF(4, 5);

/* Adds an error, and returns false. */
bool fail(struct messages *messages, const char *pattern, ...) OS_PRINTF(2, 3);

/* Prints "PLACE: SEVERITY: TEXT" to standard error. */
void print_message(enum severity severity, const char *place, const char *text);

void messages_clear(struct messages *messages);

/* Prints and clears them. Returns EXIT_REFUSED if there ever was an error, or EXIT_DONE. */
int messages_flush(struct messages *messages);

/* Says what is wrong with the command line, and returns EXIT_USAGE. */
int usage_error(const char *pattern, ...) OS_PRINTF(1, 2);

#endif
